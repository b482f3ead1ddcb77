package experiment

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// marketBefore is the market's first steps, with the same numbers for symbols and bars. Some series may be empty.
func marketBefore(m *framework.Market, steps int) *framework.Market {
	cut := &framework.Market{
		Name:            m.Name,
		Calendar:        m.Calendar[:steps:steps],
		Series:          slices.Clone(m.Series),
		BarsPerYear:     m.BarsPerYear,
		Synthetic:       m.Synthetic,
		CloseOnly:       m.CloseOnly,
		AsTraded:        m.AsTraded,
		RestatedVolumes: m.RestatedVolumes,
	}
	shorten := func(series *framework.Series) {
		bars, _ := series.Search(steps)
		if bars < len(series.Bars) || series.Unconfirmed != nil && series.Unconfirmed.Time > cut.Calendar[steps-1] {
			series.Bars = series.Bars[:bars:bars]
			series.Continues = true
			series.Delisted, series.Unconfirmed = nil, nil
		}
	}
	for i := range cut.Series {
		shorten(&cut.Series[i])
	}
	if m.Benchmark != nil {
		benchmark := *m.Benchmark
		shorten(&benchmark)
		if len(benchmark.Bars) > 0 {
			cut.Benchmark = &benchmark
		}
	}
	if m.RiskFree != nil {
		cut.RiskFree = m.RiskFree[:steps:steps]
	}
	return cut
}
