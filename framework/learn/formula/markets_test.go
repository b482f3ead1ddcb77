package formula

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

var nan = math.NaN()

// world is a market with the columns $a, $b and $c, and the group $g.
type world struct {
	market *framework.Market
	fields map[string]framework.Field
}

// untidy has halts, long holes, late listings, delistings, a weekly symbol and bars outside the universe.
// Its columns have gaps, infinities, ties and constant runs. The first symbol has every bar.
func untidy(seed uint64, symbols, steps int) world {
	random := rand.New(rand.NewPCG(seed, 18))
	w := world{&framework.Market{BarsPerYear: 252}, map[string]framework.Field{}}
	for step := range steps {
		w.market.Calendar = append(w.market.Calendar, framework.Date(2000, 1, 1)+framework.Time(step)*framework.Day)
	}
	for symbol := range symbols {
		series := untidySeries(random, w.market.Calendar, symbol)
		w.market.Series = append(w.market.Series, series)
		for _, name := range []string{"a", "b", "c", "g"} {
			column := untidyColumn(random, len(series.Bars), name == "g")
			w.fields[name] = framework.Field{Values: append(w.fields[name].Values, column)}
		}
	}
	benchmark := untidySeries(random, w.market.Calendar, 6)
	benchmark.Symbol = "INDEX"
	w.market.Benchmark = &benchmark
	return w
}

func untidySeries(random *rand.Rand, calendar []framework.Time, symbol int) framework.Series {
	series := framework.Series{Symbol: string(rune('A' + symbol))}
	steps := len(calendar)
	price := 50.0
	factor := 1.0
	excluded, afterHole := false, false
	for step, time := range calendar {
		absent := symbol > 0 && random.IntN(15) == 0
		switch symbol {
		case 1:
			hole := step >= steps/2 && step < steps/2+8
			absent, afterHole = absent || hole, afterHole || hole
		case 2:
			absent = absent || step < steps/3
		case 3:
			absent = absent || step > steps*2/3
		case 4:
			absent = step%5 != 0
		}
		if absent {
			continue
		}
		if len(series.Bars) > 0 && random.IntN(60) == 0 {
			price, factor = price/2, factor*2
		}
		excluded = excluded != (random.IntN(25) == 0 || excluded && random.IntN(5) == 0)
		open := price * math.Exp(0.01*random.NormFloat64())
		price = open * math.Exp(0.02*random.NormFloat64())
		series.Bars = append(series.Bars, framework.Bar{
			Time: time, Step: int32(step), Factor: factor, Excluded: excluded, AfterHole: afterHole,
			Open: open, High: max(open, price) * (1 + random.Float64()/50), Low: min(open, price) * 0.99, Close: price,
			Volume: float64(100 + random.IntN(900)),
		})
		afterHole = false
	}
	return series
}

func untidyColumn(random *rand.Rand, bars int, isGroup bool) (column []float64) {
	for len(column) < bars {
		kind := random.IntN(8)
		level := float64(random.IntN(30)) / 10
		for range 1 + random.IntN(12) {
			value := random.NormFloat64()
			switch {
			case kind == 0:
				value = nan
			case isGroup:
				value = math.Floor(level / 1.5)
			case kind == 1:
				value = level
			case kind <= 3:
				value = math.Round(value)
			case random.IntN(12) == 0:
				value = []float64{nan, math.Inf(1), math.Inf(-1)}[random.IntN(3)]
			}
			column = append(column, value)
		}
	}
	return column[:bars]
}

// until keeps the steps before cut. A symbol that is not yet listed is left out, as it is from files that end there.
func (w world) until(cut int) world {
	short := world{&framework.Market{Calendar: w.market.Calendar[:cut]}, map[string]framework.Field{}}
	trim := func(series framework.Series) framework.Series {
		bars, _ := series.Search(cut)
		return framework.Series{Symbol: series.Symbol, Bars: series.Bars[:bars]}
	}
	for symbol, series := range w.market.Series {
		series = trim(series)
		if len(series.Bars) > 0 {
			short.market.Series = append(short.market.Series, series)
			for name, field := range w.fields {
				column := field.Values[symbol][:len(series.Bars)]
				short.fields[name] = framework.Field{Values: append(short.fields[name].Values, column)}
			}
		}
	}
	benchmark := trim(*w.market.Benchmark)
	short.market.Benchmark = &benchmark
	return short
}

// altered changes everything about the bars at some steps, save that they exist.
func (w world) altered(at func(step int) bool) world {
	other := world{&framework.Market{Calendar: w.market.Calendar}, map[string]framework.Field{}}
	alter := func(series framework.Series) framework.Series {
		series.Bars = slices.Clone(series.Bars)
		for i := range series.Bars {
			if bar := &series.Bars[i]; at(int(bar.Step)) {
				by := 2 + float64(i%7)
				bar.Open *= by
				bar.High = bar.High * by * 2
				bar.Low = bar.Low * by / 2
				bar.Close *= by
				bar.Volume *= by
				bar.Factor *= 3
				bar.Excluded = !bar.Excluded
			}
		}
		return series
	}
	for symbol, series := range w.market.Series {
		other.market.Series = append(other.market.Series, alter(series))
		for name, field := range w.fields {
			column := slices.Clone(field.Values[symbol])
			for i, bar := range series.Bars {
				if at(int(bar.Step)) {
					column[i] = []float64{1e9, -7, nan, 0}[(i+symbol)%4]
				}
			}
			other.fields[name] = framework.Field{Values: append(other.fields[name].Values, column)}
		}
	}
	benchmark := alter(*w.market.Benchmark)
	other.market.Benchmark = &benchmark
	return other
}

// values gives each formula's values by the symbol's name and bar.
func (w world) values(t testing.TB, formulas ...Formula) []map[string][]float64 {
	t.Helper()
	engine := NewEngine(w.market, w.fields)
	cells, err := engine.Values(t.Context(), formulas...)
	if err != nil {
		t.Fatal(err)
	}
	all := make([]map[string][]float64, len(formulas))
	for i := range all {
		all[i] = map[string][]float64{}
		for symbol, values := range engine.BySymbol(cells[i])[:len(w.market.Series)] {
			all[i][w.market.Series[symbol].Symbol] = values
		}
	}
	return all
}

// stretchOf gives the first bar after the last long hole, and the next such bar or the end.
func stretchOf(bars []framework.Bar, bar int) (from, to int) {
	for from = bar; from > 0 && !bars[from].AfterHole; {
		from--
	}
	for to = bar + 1; to < len(bars) && !bars[to].AfterHole; {
		to++
	}
	return from, to
}

func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func closeTo(got, want, tolerance float64) bool {
	if !isNumber(want) {
		return sameBits(got, want)
	}
	return math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}

func labelsOf(t testing.TB, texts ...string) (formulas []Formula) {
	t.Helper()
	for _, text := range texts {
		f, err := (*Scope)(nil).CompileLabel(text)
		if err != nil {
			t.Fatal(err)
		}
		formulas = append(formulas, f)
	}
	return formulas
}
