package framework

import (
	"math"
	"sync"
)

// History is a market as it was known at the close of one step.
type History struct {
	market *Market
	step   int
	// near is the index of a bar that is likely to be close to the step, which saves searching for it.
	near int
}

// Until returns the market's history through step.
func (m *Market) Until(step int) History { return History{market: m, step: step} }

// Near is the same history, and quicker to read for a symbol whose bar at that index is at the step or just after.
func (h History) Near(index int) History {
	h.near = index
	return h
}

// Symbol returns a symbol's name.
func (h History) Symbol(symbol int) string { return h.market.Instrument(symbol).Symbol }

// BarsPerYear annualises returns and risk.
func (h History) BarsPerYear() float64 { return h.market.BarsPerYear }

// Bars returns a symbol's latest n bars, or as many as there are, oldest first. Do not change them.
func (h History) Bars(symbol, n int) []Bar {
	if h.market.NeedBars != nil {
		h.market.NeedBars()
	}
	series := h.market.Instrument(symbol)
	end, found := series.SearchFrom(h.near-1, h.step)
	if found {
		end++
	}
	return series.Bars[max(0, end-n):end:end]
}

// Indicator is a figure of a symbol's latest bars. Its value must be comparable, since it keys a cache.
type Indicator interface {
	// Of gives it for each bar of each symbol, and then of the benchmark. No value may depend on a later bar.
	Of(market *Market) [][]float64
}

// Measure returns an indicator's latest value, or NaN before the symbol's first bar. The whole market's values are
// worked out once, because a run simulates the same calls many times.
func (h History) Measure(indicator Indicator, symbol int) float64 {
	bars := h.Bars(symbol, math.MaxInt32)
	if len(bars) == 0 {
		return math.NaN()
	}
	if once, known := h.market.measured.Load(indicator); known { // without making the closure below
		return once.(func() [][]float64)()[symbol][len(bars)-1]
	}
	return Shared(h.market, indicator, func() [][]float64 { return indicator.Of(h.market) })[symbol][len(bars)-1]
}

// Shared works something out once for a market, however many simulations ask for it. The key must be comparable.
func Shared[T any](market *Market, key any, compute func() T) T {
	once, known := market.measured.Load(key)
	if !known {
		once, _ = market.measured.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() T)()
}
