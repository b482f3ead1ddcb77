package framework

import (
	"cmp"
	"slices"
	"time"
)

// Bar is one period of one symbol. Prices are as traded.
type Bar struct {
	Time                   Time
	Open, High, Low, Close float64
	Volume                 float64
	// Factor turns a price into an adjusted one. It is 1 at the symbol's first bar, so a later split or
	// dividend never changes an earlier number.
	Factor float64
	// Step is the bar's place in Market.Calendar.
	Step int32
	// Excluded keeps the bar from being trained on, scored or ranked: the symbol was not in the universe that
	// day. The bar still serves in windows and for exits.
	Excluded bool
	// AfterHole says that a long stretch of bars is missing before this one. No window or label spans it.
	AfterHole bool
	// Suspect marks a jump from the previous close that may be an error in the data, whether it was removed
	// or kept. Results say how much rides on such bars.
	Suspect bool
}

// Series is a symbol's bars, oldest first, with no time repeated.
type Series struct {
	Symbol string
	Bars   []Bar
	// Delisted is the as-traded price paid for a share after the last bar, if that is known.
	Delisted *float64
}

// Search returns the index of the first bar at or after step, and whether it is at step.
func (s Series) Search(step int) (int, bool) {
	if len(s.Bars) == 0 {
		return 0, false
	}
	// Most series miss no step, which makes the place a subtraction.
	if i := step - int(s.Bars[0].Step); i >= 0 && i < len(s.Bars) && int(s.Bars[i].Step) == step {
		return i, true
	}
	return slices.BinarySearchFunc(s.Bars, step, func(b Bar, step int) int { return cmp.Compare(int(b.Step), step) })
}

// Market is a set of series on one calendar. Elsewhere a symbol is its index in Series.
type Market struct {
	Name string
	// Calendar lists every time at which some symbol has a bar, in order.
	Calendar []Time
	// Series is sorted by symbol; none is empty.
	Series []Series
	// BarsPerYear annualises returns and risk.
	BarsPerYear float64
	// Synthetic marks generated prices, which every output must say.
	Synthetic bool
	// CloseOnly says that the data has no open, high or low, which bars then repeat from the close.
	CloseOnly bool
	// AsTraded says that prices and volumes are known not to be restated for later splits.
	AsTraded bool
	// Benchmark, if not nil, has bars only at times on the calendar. It is not one of Series.
	Benchmark *Series
}

// Bars counts the bars of all symbols.
func (m *Market) Bars() int {
	n := 0
	for _, s := range m.Series {
		n += len(s.Bars)
	}
	return n
}

// StepAt returns the first step at or after t, which is len(Calendar) if there is none.
func (m *Market) StepAt(t Time) int {
	step, _ := slices.BinarySearch(m.Calendar, t)
	return step
}

// Intraday reports whether bars are shorter than a day.
func (m *Market) Intraday() bool {
	return slices.ContainsFunc(m.Calendar, func(t Time) bool { return t%Day != 0 })
}

// TimeTexts spells the calendar in one form throughout: dates, or RFC 3339 for intraday bars.
func (m *Market) TimeTexts() []string {
	layout := time.DateOnly
	if m.Intraday() {
		layout = time.RFC3339
	}
	texts := make([]string, len(m.Calendar))
	for step, t := range m.Calendar {
		texts[step] = t.UTC().Format(layout)
	}
	return texts
}

// History is a market as it was known at the close of one step.
type History struct {
	market *Market
	step   int
}

// Until returns the market's history through step.
func (m *Market) Until(step int) History { return History{m, step} }

// Symbol returns a symbol's name.
func (h History) Symbol(symbol int) string { return h.market.Series[symbol].Symbol }

// BarsPerYear annualises returns and risk.
func (h History) BarsPerYear() float64 { return h.market.BarsPerYear }

// Bars returns a symbol's latest n bars, or as many as there are, oldest first. Do not change them.
func (h History) Bars(symbol, n int) []Bar {
	series := h.market.Series[symbol]
	end, found := series.Search(h.step)
	if found {
		end++
	}
	return series.Bars[max(0, end-n):end:end]
}
