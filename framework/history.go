package framework

import (
	"math"
	"sync"
	"sync/atomic"
)

// History is a market as it was known at the close of one step.
type History struct {
	market *Market
	step   int
}

// Until returns the market's history through step.
func (m *Market) Until(step int) History { return History{m, step} }

// Symbol returns a symbol's name.
func (h History) Symbol(symbol int) string { return h.market.Instrument(symbol).Symbol }

// BarsPerYear annualises returns and risk.
func (h History) BarsPerYear() float64 { return h.market.BarsPerYear }

// Bars returns a symbol's latest n bars, or as many as there are, oldest first. Do not change them.
func (h History) Bars(symbol, n int) []Bar {
	series := h.market.Instrument(symbol)
	end, found := series.Search(h.step)
	if found {
		end++
	}
	return series.Bars[max(0, end-n):end:end]
}

// Indicator is a figure of a symbol's latest bars. Its value must be comparable, since it keys a cache.
type Indicator interface {
	// Of is given all the symbol's bars so far, and there is at least one.
	Of(bars []Bar) float64
}

// Measure returns an indicator's latest value, or NaN before the symbol's first bar. Each value is worked out
// once, because a run simulates the same calls many times.
func (h History) Measure(indicator Indicator, symbol int) float64 {
	bars := h.Bars(symbol, math.MaxInt32)
	if len(bars) == 0 {
		return math.NaN()
	}
	cached, ok := h.market.measured.Load(indicator)
	if !ok {
		cached, _ = h.market.measured.LoadOrStore(indicator, make([]measurements, len(h.market.Series)+1))
	}
	m := &cached.([]measurements)[symbol]
	m.once.Do(func() { m.values = make([]atomic.Uint64, len(h.market.Instrument(symbol).Bars)) })
	slot := &m.values[len(bars)-1]
	if slot.Load() == 0 {
		slot.Store(^math.Float64bits(indicator.Of(bars)))
	}
	return math.Float64frombits(^slot.Load())
}

// measurements holds one symbol's values by bar, with their bits inverted so that zero means not yet known.
type measurements struct {
	once   sync.Once
	values []atomic.Uint64
}
