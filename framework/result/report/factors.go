package report

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

// factorStudy is the folder of a study of factors.
type factorStudy struct {
	result.FactorStudy
	// charted is the few factors that the figures show. The tables have all.
	charted []result.Factor
}

func buildFactorStudy(read reader) ([]runfolder.File, error) {
	var s factorStudy
	if err := read.decode(summaryFile, &s.FactorStudy); err != nil {
		return nil, err
	}
	if len(s.Factors) == 0 || len(s.Horizons) == 0 || slices.ContainsFunc(s.Factors, s.lacksFigures) {
		return nil, fmt.Errorf("%s is damaged: it lacks some factors' figures", summaryFile)
	}
	return s.page().files("")
}

func (s factorStudy) lacksFigures(f result.Factor) bool {
	first := s.Factors[0].Tests
	if len(f.Tests) < len(s.Horizons) || len(f.Tests) != len(first) {
		return true
	}
	return slices.ContainsFunc(f.Tests, func(t result.FactorTest) bool {
		return len(t.RankICByYear) != len(s.Years) || len(t.Quantiles) != len(first[0].Quantiles)
	})
}

func (s factorStudy) page() *page {
	var which string
	s.charted, which = s.Strongest()
	p := &page{
		Header:  s.Header,
		Scope:   fmt.Sprintf("%s. Studied from %s, on %s returns.", extent(s.Data), during(&s.Studied), s.Timing),
		Verdict: s.Verdict,
		Tiles:   s.tiles(),
	}
	if s.Backtest != nil {
		p.InCash = []string{result.BacktestAdvice}
		p.ToPaste = strings.Join(s.Backtest, "\n")
	}
	intro := which + " at its clearest horizon, which follows its name in bars."
	if s.Within != "" {
		intro += " * is within each " + s.Within + "."
	}
	p.Sections = []*section{
		{Title: "Strongest", Intro: intro + " The best of many look better here than they will later.",
			Figures: s.strongest()},
		{Title: "Horizons and years", Intro: "The same factors. Blue is above zero, and orange below.",
			Figures: s.byTime()},
		{Title: "All factors", Intro: "Click a heading to sort. factors.csv has every figure.", Tables: s.tables()},
		{Title: "Clusters", Tables: []*table{clusterTable(s.Clusters())}},
		{Title: "Set aside", Tables: []*table{s.setAside()}},
	}
	return p
}

func (s factorStudy) tiles() []tile {
	if len(s.charted) == 0 {
		return nil
	}
	var tested, significant int
	for _, f := range s.Factors {
		if f.Untested == "" {
			tested++
		}
		if f.Significant && f.TooGood == "" {
			significant++
		}
	}
	first := s.charted[0]
	best := first.Best()
	tiles := []tile{
		{"Significant factors", framework.Commas(significant), "of " + framework.Commas(tested) + " tested"},
		thousandths.tile(fmt.Sprintf("Rank IC of %s, over %s", first.Name, s.describe(best)), best.RankIC),
		tenths.tile("Its top less its bottom, bp", best.Spread),
	}
	// The luckiest of many has a break-even too.
	if first.Finding() == "significant" {
		tiles = append(tiles, tenths.tile("Its break-even cost, bp a side", breakEven(best)))
	}
	return tiles
}

// breakEven has the spread's interval, in the direction of the rank IC.
func breakEven(t result.FactorTest) result.Measured {
	low, high := t.Spread.Interval[0], t.Spread.Interval[1]
	if t.RankIC.Value < 0 {
		low, high = -high, -low
	}
	trades := 4 * t.Turnover
	return result.Measured{Value: t.BreakEven, Interval: result.Interval{max(0, low) / trades, max(0, high) / trades}}
}

func (s factorStudy) describe(t result.FactorTest) string {
	if t.Within {
		return framework.Count(t.Horizon, "bar") + ", within " + s.Within
	}
	return framework.Count(t.Horizon, "bar")
}

// horizonLabel is short, for a chart.
func horizonLabel(t result.FactorTest) string {
	if t.Within {
		return fmt.Sprint(t.Horizon, "*")
	}
	return strconv.Itoa(t.Horizon)
}

func bestLabel(f result.Factor) string { return f.Name + " · " + horizonLabel(f.Best()) }

func factorInk(f result.Factor) color.NRGBA {
	switch {
	case f.TooGood != "":
		return orange
	case f.Hindsight != "":
		return inks[3]
	case f.Significant:
		return blue
	}
	return grey
}

// estimates charts one figure of each factor's best test.
func (s factorStudy) estimates(unit string, figure func(result.FactorTest) result.Measured) func() *chart {
	return func() *chart {
		c := newRows(unit)
		for _, f := range s.charted {
			if !slices.ContainsFunc(c.key, func(entry keyEntry) bool { return entry.name == f.Finding() }) {
				c.explain(f.Finding(), dot(factorInk(f), 3.2))
			}
			c.estimate(bestLabel(f), figure(f.Best()), factorInk(f))
		}
		return c.chart(0)
	}
}

// grid charts some figures of each factor, and prints them if there is room.
func (s factorStudy) grid(
	unit string, columns []string, write format, row func(result.Factor) (string, []result.Figure),
) func() *chart {
	return func() *chart {
		const mostWritten, mostLabelled = 6, 8
		h := heat{columns: slices.Clone(columns)}
		if len(columns) <= mostWritten {
			h.write = write
		}
		for i := range h.columns {
			if i%((len(columns)+mostLabelled-1)/mostLabelled) != 0 {
				h.columns[i] = " "
			}
		}
		for _, f := range s.charted {
			label, values := row(f)
			h.rows = append(h.rows, label)
			h.values = append(h.values, values)
		}
		return h.chart(unit, "")
	}
}

// spreadABar and quantilesABar divide by the horizon, so that a long one's noise does not fill the chart.
func spreadABar(t result.FactorTest) result.Measured {
	m, bars := t.Spread, result.Figure(t.Horizon)
	return result.Measured{Value: m.Value / bars, Interval: result.Interval{m.Interval[0] / bars, m.Interval[1] / bars}}
}

func quantilesABar(f result.Factor) (label string, returns []result.Figure) {
	t := f.Best()
	for _, quantile := range t.Quantiles {
		returns = append(returns, quantile/result.Figure(t.Horizon))
	}
	return bestLabel(f), returns
}

func (s factorStudy) strongest() []*figure {
	var quantiles []string
	for i := range s.Factors[0].Tests[0].Quantiles {
		quantiles = append(quantiles, strconv.Itoa(i+1))
	}
	return []*figure{
		newFigure("rank-ic", "Rank IC",
			"The mean of each date's correlation of ranks with later returns, and its 95% interval.",
			s.estimates("rank IC", func(t result.FactorTest) result.Measured { return t.RankIC })),
		newFigure("spread", "Top less bottom",
			"The top quantile's return less the bottom's, for each bar held and before costs, and its 95% interval.",
			s.estimates("basis points a bar", spreadABar)),
		newFigure("quantiles", "Returns by quantile",
			"In basis points for each bar held, less the mean of all. A sound factor rises or falls steadily.",
			s.grid("quantile, from the lowest values", quantiles, tenths, quantilesABar)),
		newFigure("break-even", "Break-even cost",
			"The cost a side that would take all of the spread, if the top and bottom were renewed each horizon.",
			func() *chart {
				c := newRows("basis points a side")
				for _, f := range s.charted {
					c.bar(bestLabel(f), f.Best().BreakEven, factorInk(f))
				}
				return c.chart(0)
			}),
	}
}

func (s factorStudy) byTime() []*figure {
	var horizons, years []string
	for _, t := range s.Factors[0].Tests {
		horizons = append(horizons, horizonLabel(t))
	}
	for _, year := range s.Years {
		years = append(years, strconv.Itoa(year))
	}
	help := "A factor whose IC fades soon must be traded often."
	if s.Within != "" {
		help += " One that fades within each " + s.Within + " (*) is a bet on the groups."
	}
	return []*figure{
		newFigure("horizons", "Rank IC by horizon", help,
			s.grid("bars", horizons, thousandths, func(f result.Factor) (_ string, ics []result.Figure) {
				for _, t := range f.Tests {
					ics = append(ics, t.RankIC.Value)
				}
				return f.Name, ics
			})),
		newFigure("years", "Rank IC by year",
			"A sound factor keeps its colour from year to year. A year with few dates is blank.",
			s.grid("year", years, thousandths, func(f result.Factor) (string, []result.Figure) {
				return bestLabel(f), f.Best().RankICByYear
			})),
	}
}

func (s factorStudy) tables() []*table {
	const columns = "IC|rank IC|rank IC IR|spread, bp|turnover|break-even, bp|p"
	figures := func(t result.FactorTest) []string {
		return []string{
			thousandths(t.IC.Value), thousandths.within(t.RankIC), hundredths(t.RankICIR), tenths(t.Spread.Value),
			percent(t.Turnover), tenths(t.BreakEven), significance(t.PHolm),
		}
	}
	best := newTable("At the clearest horizon", "The strongest evidence is first. "+
		"An interval is for one factor alone. "+
		"p allows for all that were tried, and is small only if the returns bear out their ranks.",
		3, "factor|found|cluster|bars|"+columns).opened()
	years := newTable("Rank IC by year", "At the clearest horizon.", 1, "factor|bars")
	for _, year := range s.Years {
		years.Header = append(years.Header, strconv.Itoa(year))
	}
	tables := []*table{best, years}
	for _, t := range s.Factors[0].Tests {
		tables = append(tables, newTable("Over "+s.describe(t), "", 1, "factor|"+columns))
	}
	for _, f := range s.Factors {
		if f.Untested != "" {
			continue
		}
		t := f.Best()
		best.add(append([]string{f.Name, f.Finding(), f.Cluster, horizonLabel(t)}, figures(t)...)...)
		byYear := []string{f.Name, horizonLabel(t)}
		for _, ic := range t.RankICByYear {
			byYear = append(byYear, thousandths(ic))
		}
		years.add(byYear...)
		for i, t := range f.Tests {
			tables[2+i].add(append([]string{f.Name}, figures(t)...)...)
		}
	}
	for _, t := range tables {
		t.Sortable = true
	}
	return tables
}

func clusterTable(clusters [][]result.Factor) *table {
	t := newTable("Factors that say the same thing",
		"Each is listed after the strongest factor that it is like, with the correlation of their ranks.",
		3, "leader|found|others|size").opened()
	t.Sortable = true
	for _, cluster := range clusters {
		var others []string
		for _, f := range cluster[1:] {
			others = append(others, fmt.Sprintf("%s\u00a0(%s)", f.Name, hundredths(f.Correlation)))
		}
		if len(others) > 0 {
			t.add(cluster[0].Name, cluster[0].Finding(), strings.Join(others, ", "), strconv.Itoa(len(cluster)))
		}
	}
	return t
}

func (s factorStudy) setAside() *table {
	t := newTable("Factors that are untested or in doubt", "", 3, "factor|found|why").opened()
	for _, f := range s.Factors {
		if why := cmp.Or(f.Untested, f.TooGood, f.Hindsight); why != "" {
			t.add(f.Name, f.Finding(), why)
		}
	}
	return t
}
