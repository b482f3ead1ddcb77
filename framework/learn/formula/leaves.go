package formula

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

// ofBars makes a node that reads the bars themselves.
func ofBars(name string, needs need, read func(out []float64, bars []framework.Bar)) *node {
	n := alongBars("$"+name, 0, func(s *stretch, x [][]float64) { read(x[0], s.bars()) })
	n.needs = needs
	return n
}

var (
	rawOpen = ofBars("raw_open", needsRange, func(out []float64, bars []framework.Bar) {
		for i := range bars {
			out[i] = bars[i].Open
		}
	})
	rawHigh = ofBars("raw_high", needsRange, func(out []float64, bars []framework.Bar) {
		for i := range bars {
			out[i] = bars[i].High
		}
	})
	rawLow = ofBars("raw_low", needsRange, func(out []float64, bars []framework.Bar) {
		for i := range bars {
			out[i] = bars[i].Low
		}
	})
	rawClose = ofBars("raw_close", 0, func(out []float64, bars []framework.Bar) {
		for i := range bars {
			out[i] = bars[i].Close
		}
	})
	rawVolume = ofBars("raw_volume", needsVolume, func(out []float64, bars []framework.Bar) {
		for i := range bars {
			out[i] = bars[i].Volume
			if bars[i].Has(framework.UnknownVolume) {
				out[i] = math.NaN()
			}
		}
	})
	factor = ofBars("factor", 0, func(out []float64, bars []framework.Bar) {
		for i := range bars {
			out[i] = bars[i].Factor
		}
	})
	// step is the bar's place in the market's calendar.
	step = ofBars("step", 0, func(out []float64, bars []framework.Bar) {
		for i := range bars {
			out[i] = float64(bars[i].Step)
		}
	})
	// place counts a stretch's bars from 1.
	place = alongBars("$place", 0, func(s *stretch, x [][]float64) {
		for i := range x[0] {
			x[0][i] = float64(s.skipped + i + 1)
		}
	})
	// shares is how many shares one of the symbol's first bar has become.
	shares = alongBars("$shares", 0, func(s *stretch, x [][]float64) {
		bars := s.series.Bars
		count := 1.0
		for i := range s.to {
			if i > 0 && bars[i].Factor != bars[i-1].Factor {
				if action := s.series.ActionBetween(&bars[i-1], &bars[i]); !action.Repair {
					count *= action.Split
				}
			}
			if i >= s.from {
				x[0][i-s.from] = count
			}
		}
	})
)

// prices are the names after $ that are not columns of the user's.
var prices = map[string]*node{
	"open":       multiply(rawOpen, factor),
	"high":       multiply(rawHigh, factor),
	"low":        multiply(rawLow, factor),
	"close":      multiply(rawClose, factor),
	"vwap":       multiply(fieldNode(framework.RawVWAP), factor),
	"volume":     divide(rawVolume, shares),
	"raw_open":   rawOpen,
	"raw_high":   rawHigh,
	"raw_low":    rawLow,
	"raw_close":  rawClose,
	"raw_vwap":   fieldNode(framework.RawVWAP),
	"raw_volume": rawVolume,
	"amount":     multiply(rawClose, rawVolume),
	"factor":     factor,
	"benchmark":  instrument(theBenchmark, multiply(rawClose, factor)),
}

// Prices lists the names after $ that every market has.
func Prices() []string { return slices.Sorted(maps.Keys(prices)) }

// dollar is what $name stands for.
func dollar(name string) *node {
	if price, known := prices[strings.ToLower(name)]; known {
		return price
	}
	return fieldNode(name)
}

func fieldNode(name string) *node {
	n := alongBars("field "+name, 0, func(s *stretch, x [][]float64) {
		if values := s.engine.fields[name].Values; s.symbol < len(values) {
			copy(x[0], values[s.symbol][s.from:s.to])
		} else {
			fill(x[0], math.NaN())
		}
	})
	n.field = name
	return n
}

// isText is 1 where a field has some text, in any letter case, 0 where it has another, and otherwise missing.
func isText(field *node, text string) *node {
	n := alongBars("is "+text, 0, func(s *stretch, x [][]float64) {
		categories := s.engine.fields[field.field].Categories
		last, verdict := math.NaN(), math.NaN()
		for i, code := range x[1] {
			if math.IsNaN(code) || categories == nil {
				x[0][i] = math.NaN()
				continue
			}
			if code != last {
				last, verdict = code, 0
				if strings.EqualFold(categories[int(code)], text) {
					verdict = 1
				}
			}
			x[0][i] = verdict
		}
	}, field)
	n.text = &text
	return n
}

func hasText(categories framework.Categories, text string) bool {
	return slices.ContainsFunc(categories, func(category string) bool { return strings.EqualFold(category, text) })
}
