package features

import (
	"cmp"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// Table has a row for every bar of a market, symbol after symbol.
type Table struct {
	framework.Table
	// First is each symbol's first row.
	First []int
	// Shift and Scale are those of the window that ends at each row.
	Shift, Scale []float32
}

// bySymbol is a value for each bar of each symbol, NaN where there is none.
type bySymbol = [][]float64

// clip is the most that an added channel can be, so that one wild value cannot swamp a net.
const clip = 5

// Build computes the features. It is given the values of each of Settings.Columns.
func Build(market *framework.Market, s Settings, columns map[string]bySymbol) *Table {
	layout := s.Layout()
	channels, rows := len(layout.Channels), market.Bars()
	t := &Table{framework.Table{Layout: layout, Values: make([]float32, rows*channels)}, []int{0}, make([]float32, rows), make([]float32, rows)}
	for symbol, series := range market.Series {
		t.First = append(t.First, t.First[symbol]+len(series.Bars))
	}
	parallel.Each(len(market.Series), func(symbol int) {
		first := t.First[symbol]
		s.encode(market.Series[symbol].Bars, t.Values[first*channels:], t.Shift[first:], t.Scale[first:])
	})

	channel := channels - layout.Unscaled
	add := func(values bySymbol) {
		parallel.Each(len(values), func(symbol int) {
			for bar, value := range values[symbol] {
				if !math.IsNaN(value) {
					t.Values[(t.First[symbol]+bar)*channels+channel] = float32(max(-clip, min(clip, value)))
				}
			}
		})
		channel++
	}
	for _, name := range s.Add {
		add(compute(market, name))
	}
	for _, name := range s.Columns {
		add(standardise(market, columns[name]))
	}
	for _, name := range s.Ranks {
		if slices.Contains(s.Columns, name) {
			add(rank(market, columns[name]))
		} else {
			add(rank(market, compute(market, name)))
		}
	}
	if channel += s.Market; s.Markets > 0 {
		add(mapBars(market, func(int, int, int32) float64 { return 1 }))
	}
	return t
}

func compute(market *framework.Market, name string) bySymbol {
	if name == marketReturn {
		return marketReturns(market)
	}
	values := make(bySymbol, len(market.Series))
	parallel.Each(len(values), func(symbol int) { values[symbol] = indicators[name].values(market.Series[symbol].Bars) })
	return values
}

// mapBars makes a value for each bar.
func mapBars(market *framework.Market, value func(symbol, bar int, step int32) float64) bySymbol {
	values := make(bySymbol, len(market.Series))
	parallel.Each(len(values), func(symbol int) {
		bars := market.Series[symbol].Bars
		values[symbol] = make([]float64, len(bars))
		for i := range bars {
			values[symbol][i] = value(symbol, i, bars[i].Step)
		}
	})
	return values
}

// eachMember visits the values of the bars that are in the universe.
func eachMember(market *framework.Market, values bySymbol, visit func(step int32, value float64)) {
	for symbol, series := range market.Series {
		for i := range series.Bars {
			if bar := &series.Bars[i]; !bar.Excluded && !math.IsNaN(values[symbol][i]) {
				visit(bar.Step, values[symbol][i])
			}
		}
	}
}

// marketReturns is the mean return of the universe, in its own volatilities.
func marketReturns(market *framework.Market) bySymbol {
	byStep, squares := market.UniverseReturns(), span(riskBars)
	for step, r := range byStep {
		byStep[step] = over(r, math.Sqrt(squares.add(r*r)))
	}
	return mapBars(market, func(_, _ int, step int32) float64 { return byStep[step] })
}

// standardise uses the mean and standard deviation of all symbols' values up to and including each step.
func standardise(market *framework.Market, values bySymbol) bySymbol {
	type moments struct{ count, mean, squares float64 }
	merge := func(a, b moments) moments {
		count, gap := a.count+b.count, b.mean-a.mean
		return moments{count, a.mean + gap*b.count/max(count, 1), a.squares + b.squares + gap*gap*a.count*b.count/max(count, 1)}
	}
	byStep := make([]moments, len(market.Calendar))
	eachMember(market, values, func(step int32, value float64) { byStep[step] = merge(byStep[step], moments{1, value, 0}) })
	for step := 1; step < len(byStep); step++ {
		byStep[step] = merge(byStep[step-1], byStep[step])
	}
	return mapBars(market, func(symbol, bar int, step int32) float64 {
		if m := byStep[step]; m.squares > 0 {
			return (values[symbol][bar] - m.mean) / math.Sqrt(m.squares/m.count)
		}
		return 0
	})
}

// rank places each value among those of the step's universe, uniformly with mean 0 and standard deviation 1.
// A symbol outside the universe is placed too, but moves no other.
func rank(market *framework.Market, values bySymbol) bySymbol {
	sorted := make([][]float64, len(market.Calendar))
	eachMember(market, values, func(step int32, value float64) { sorted[step] = append(sorted[step], value) })
	parallel.Each(len(sorted), func(step int) { slices.Sort(sorted[step]) })
	return mapBars(market, func(symbol, bar int, step int32) float64 {
		value, day := values[symbol][bar], sorted[step]
		if math.IsNaN(value) || len(day) == 0 {
			return 0
		}
		below, _ := slices.BinarySearch(day, value)
		through := below + 1
		if through > len(day) || day[below] != value || through < len(day) && day[through] == value {
			through, _ = slices.BinarySearchFunc(day, value, func(x, value float64) int { return cmp.Or(cmp.Compare(x, value), -1) })
		}
		return math.Sqrt(3) * (float64(below+through)/float64(len(day)) - 1)
	})
}
