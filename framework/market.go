package framework

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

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
	// RestatedVolumes says that the files' own volumes allow for later splits. The bars' are as traded.
	RestatedVolumes bool
	// Benchmark, if not nil, has bars only at times on the calendar. It is not one of Series.
	Benchmark *Series
	// RiskFree is what a riskless deposit earned from the step before to each step, or nil if that is not known.
	RiskFree []float64
	// Holidays are coming dates on which it will be shut.
	Holidays []Time
	// NeedBars, if not nil, is called before a History reads bars. A plugin's copy of a market is sent them only then.
	NeedBars func()

	// measured holds what is Shared, such as the values of each Indicator that has been used.
	measured sync.Map
}

// Instrument returns a symbol's series. The number after the last symbol's stands for the benchmark.
func (m *Market) Instrument(symbol int) *Series {
	if symbol == len(m.Series) {
		return m.Benchmark
	}
	return &m.Series[symbol]
}

// HasVolume reports whether any bar has a volume.
func (m *Market) HasVolume() bool {
	return slices.ContainsFunc(m.Series, func(s Series) bool {
		return slices.ContainsFunc(s.Bars, func(b Bar) bool { return b.Volume > 0 })
	})
}

// UniverseReturns gives, for each step, the mean return of the symbols that were in the universe at their bar before.
func (m *Market) UniverseReturns() []float64 {
	means := make([]float64, len(m.Calendar))
	counts := make([]float64, len(m.Calendar))
	for _, series := range m.Series {
		for i := 1; i < len(series.Bars); i++ {
			bar, before := &series.Bars[i], &series.Bars[i-1]
			if !before.Excluded && !bar.AfterHole {
				means[bar.Step] += bar.ReturnFrom(before)
				counts[bar.Step]++
			}
		}
	}
	for step, count := range counts {
		means[step] /= max(1, count)
	}
	return means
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

// TimeOf returns a step's time. For a step after the last it guesses, from the latest weeks and the Holidays.
func (m *Market) TimeOf(step int) Time {
	last := len(m.Calendar) - 1
	t := m.Calendar[min(step, last)]
	for range step - last {
		t = m.After(t)
	}
	return t
}

// After guesses the time of the bar that will follow the last, or a later one.
func (m *Market) After(t Time) Time {
	t = m.usuallyAfter(t)
	for slices.Contains(m.Holidays, Date(t.UTC().Date())) {
		t = m.usuallyAfter(t)
	}
	return t
}

// usuallyAfter takes the shortest gap that has lately followed the same weekday and time of day, since the longer ones
// were holidays.
func (m *Market) usuallyAfter(t Time) Time {
	const week, weeks = 7 * Day, 6
	last := len(m.Calendar) - 1
	if last == 0 {
		return t + Day
	}
	lastGap := m.Calendar[last] - m.Calendar[last-1]
	if usual := (m.Calendar[last] - m.Calendar[0]) / Time(last); usual > 26*Day {
		return t.AddMonths(int((usual + 15*Day) / (30 * Day)))
	}
	gap := Time(0)
	latest := t - ((t-m.Calendar[last])/week+1)*week
	for then := latest; then > latest-weeks*week; then -= week {
		if step, found := slices.BinarySearch(m.Calendar, then); found {
			next := m.Calendar[step+1] - then
			gap = min(cmp.Or(gap, next), next)
		}
	}
	return t + cmp.Or(gap, lastGap)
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
