package formula

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// DependOnLevels reports which formulas would change if each symbol's prices and volumes were restated for a later
// split. Where the files are so restated, such a formula knows which symbols will rise enough to be split.
// It tries that on the last bars of some of the symbols.
func (e *Engine) DependOnLevels(ctx context.Context, formulas []Formula) ([]bool, error) {
	original, err := e.sample(func(int) float64 { return 1 }).Values(ctx, formulas...)
	if err != nil {
		return nil, err
	}
	splits := []float64{8, 1, 0.25, 2, 32}
	restated, err := e.sample(func(symbol int) float64 { return splits[symbol%len(splits)] }).Values(ctx, formulas...)
	if err != nil {
		return nil, err
	}
	depend := make([]bool, len(formulas))
	for i := range formulas {
		depend[i] = differ(original[i], restated[i])
	}
	return depend, nil
}

// sample is an engine on a small copy of the market, in which each symbol has had a split before its first bar.
func (e *Engine) sample(split func(symbol int) float64) *Engine {
	const symbols, bars = 30, 800
	small := &framework.Market{Calendar: e.market.Calendar, Benchmark: e.market.Benchmark}
	fields := map[string]framework.Field{}
	stride := max(1, len(e.market.Series)/symbols)
	for symbol := 0; symbol < len(e.market.Series); symbol += stride {
		series := e.market.Series[symbol]
		from := max(0, len(series.Bars)-bars)
		series.Bars = slices.Clone(series.Bars[from:])
		by := split(len(small.Series))
		for i := range series.Bars {
			bar := &series.Bars[i]
			bar.Open /= by
			bar.High /= by
			bar.Low /= by
			bar.Close /= by
			bar.Volume *= by
			bar.Excluded = false
		}
		small.Series = append(small.Series, series)
		for name, field := range e.fields {
			values := slices.Clone(field.Values[symbol][from:])
			if name == framework.RawVWAP {
				floats.Scale(1/by, values)
			}
			fields[name] = framework.Field{Categories: field.Categories, Values: append(fields[name].Values, values)}
		}
	}
	return NewEngine(small, fields)
}

// differ reports whether more than a few values have moved by more than a little of their spread.
func differ(before, after []float64) bool {
	const few, little = 0.02, 0.05
	known := slices.DeleteFunc(slices.Clone(before), func(value float64) bool { return !isFinite(value) })
	spread := stats.Quantile(known, 0.9) - stats.Quantile(known, 0.1)
	moved := 0
	for i, value := range before {
		if math.Abs(after[i]-value) > little*spread+1e-9*(1+math.Abs(value)) {
			moved++
		}
	}
	return float64(moved) > few*float64(len(known))
}
