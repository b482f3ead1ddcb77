package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/stats"
)

// The levels of the verdicts that the report itself reaches.
const (
	found      runfolder.Level = "found"
	falseAlarm                 = 0.05
)

// comparison is the folder of one recipe on several markets. Here colours stand for markets.
type comparison struct {
	runfolder.Comparison
	runs []*run
}

// measure is a figure on which markets are compared.
type measure struct {
	name, title, unit string
	chance            stats.Figure
	write             format
	of                func(runfolder.Row) stats.Measured
	gap               func(runfolder.MarketDifference) runfolder.Difference
}

var measures = []measure{
	{"auc", "AUC", "AUC", 0.5, thousandths, func(r runfolder.Row) stats.Measured { return r.AUC }, func(d runfolder.MarketDifference) runfolder.Difference { return d.AUC }},
	{"return-a-call", "return a call", "basis points before costs", 0, tenths, func(r runfolder.Row) stats.Measured { return r.MeanBPS }, func(d runfolder.MarketDifference) runfolder.Difference { return d.MeanBPS }},
	{"sharpe", "Sharpe ratio", "Sharpe ratio after costs", 0, hundredths, func(r runfolder.Row) stats.Measured { return r.Sharpe }, func(d runfolder.MarketDifference) runfolder.Difference { return d.Sharpe }},
}

func (c *comparison) page() *page {
	p := &page{
		Header: c.Header, Verdict: c.verdict(), Failed: c.Failed,
		Scope:    fmt.Sprintf("%s, %s. Compared from %s, the dates that all the tests cover.", several(len(c.runs), "market"), extent(c.Data), during(&c.Common)),
		Sections: []*section{c.markets(), c.differences(), c.transfers(), c.learning()},
	}
	for _, market := range c.Markets {
		p.Markets = append(p.Markets, marketLink{market.Name, (&url.URL{Path: marketFolder(market.Name) + Page}).String(), market.Value.Verdict.Headline})
	}
	for _, row := range c.Rows {
		if row.Model == c.lead() && len(p.Tiles) < 4 {
			p.Tiles = append(p.Tiles, hundredths.tile(fmt.Sprintf("Sharpe ratio of %s on %s", row.Model, row.Market), row.Sharpe))
		}
	}
	return p
}

// lead is the model that most markets feature, and most prominently.
func (c *comparison) lead() (lead string) {
	points := map[string]int{}
	for _, r := range c.runs {
		for rank, f := range r.featured {
			if points[f.Name] += 100 - rank; points[f.Name] > points[lead] {
				lead = f.Name
			}
		}
	}
	return lead
}

func (c *comparison) verdict() runfolder.Verdict {
	// Each p allows for the other rows, but not for the other measures.
	bar, tests, differing, least, clearest := falseAlarm/stats.Figure(len(measures)), 0, 0, stats.Figure(1), ""
	var v runfolder.Verdict
	for _, d := range c.Differences {
		for _, m := range measures {
			gap := m.gap(d)
			if gap.PHolm.Defined() {
				tests++
			}
			if !(gap.PHolm < bar) {
				continue
			}
			if differing++; gap.PHolm < least {
				higher, lower := d.Markets[0], d.Markets[1]
				if gap.Value < 0 {
					higher, lower, gap.Measured = lower, higher, stats.Measured{Value: -gap.Value, Interval: stats.Interval{-gap.Interval[1], -gap.Interval[0]}}
				}
				least, v.Headline = gap.PHolm, fmt.Sprintf("The markets differ: the %s of %s is higher on %s than on %s.", m.title, d.Model, higher, lower)
				clearest = fmt.Sprintf("That gap is %s. ", m.write.within(gap.Measured))
			}
		}
	}
	v.Level, v.Detail = found, clearest+fmt.Sprintf("Of %s between markets, %d passed, allowing for their number (corrected p under %.3f).", several(tests, "test"), differing, bar)
	if tests == 0 {
		v = runfolder.Verdict{Level: runfolder.TooShort, Headline: "The markets cannot be compared: no model has figures on two of them."}
	} else if differing == 0 {
		v.Level, v.Headline = runfolder.NoEdge, "No difference between the markets is shown."
		v.Detail += " That does not prove them alike: see how wide the intervals are."
	}
	return v
}

func (c *comparison) models() (names []string) {
	for _, row := range c.Rows {
		if !slices.Contains(names, row.Model) {
			names = append(names, row.Model)
		}
	}
	return names
}

const rowHeader = "|weights|AUC|calls|bp a call|Sharpe|CAGR|break-even bp"

func rowCells(row runfolder.Row) []string {
	return []string{whole(row.Parameters), thousandths.within(row.AUC), whole(row.Calls), tenths.within(row.MeanBPS), hundredths.within(row.Sharpe), percent(row.CAGR), tenths(row.BreakEvenBPS)}
}

func (c *comparison) markets() *section {
	rows := newTable("Every model on every market", "With 95% intervals, clustered by date. Break-even alone is for all of a market's test dates.", 2, "market|model"+rowHeader)
	for _, row := range c.Rows {
		rows.add(append([]string{row.Market, row.Model}, rowCells(row)...)...)
	}
	s := &section{Title: "Markets", Tables: []*table{rows.opened()}}
	s.Figures = append(s.Figures, equityFigure("Equity of "+c.lead()+" on each market", "After costs, from the first common date. Each market's own report has its benchmark.", c.equities()))
	for _, m := range measures {
		s.Figures = append(s.Figures, newFigure(m.name, "By market: "+m.title, "A bar is a 95% interval. Where it crosses the dotted line, luck could explain the result.", func() *chart {
			chart := newRows(m.unit)
			for _, model := range c.models() {
				for i, market := range c.Markets {
					if at := slices.IndexFunc(c.Rows, func(r runfolder.Row) bool { return r.Model == model && r.Market == market.Name }); at >= 0 {
						chart.estimate(model+" on "+market.Name, m.of(c.Rows[at]), inks[i%len(inks)])
					}
				}
			}
			return chart.chart(m.chance)
		}))
	}
	return s
}

func (c *comparison) equities() (lines []line) {
	lead := c.lead()
	for i, r := range c.runs[:min(len(c.runs), 2*len(inks))] {
		at := slices.IndexFunc(r.featured, func(f featured) bool { return f.Name == lead })
		if at < 0 {
			continue
		}
		l := r.dated(c.Markets[i].Name, inks[i%len(inks)], r.featured[at].Equity, 1)
		l.dashed, l.points = i >= len(inks), slices.DeleteFunc(l.points, func(p plotter.XY) bool { return p.X < float64(c.Common[0]) || p.X > float64(c.Common[1]) })
		if len(l.points) > 0 && l.points[0].Y > 0 {
			for j := range slices.Backward(l.points) {
				l.points[j].Y = float64(float32(l.points[j].Y / l.points[0].Y))
			}
			lines = append(lines, l)
		}
	}
	return lines
}

func (c *comparison) differences() *section {
	tests := newTable("Differences between markets", "The first market less the second, paired by date. Each p allows for the number of rows.", 2, "model|markets|AUC|p|bp a call|p|Sharpe|p")
	gaps := newRows("difference in AUC")
	for _, d := range c.Differences {
		pair := strings.Join(d.Markets[:], " − ")
		cells := []string{d.Model, pair}
		for _, m := range measures {
			cells = append(cells, m.write.within(m.gap(d).Measured), significance(m.gap(d).PHolm))
		}
		tests.add(cells...)
		gaps.estimate(d.Model+": "+pair, d.AUC.Measured, slate)
	}
	unlike := newTable("What else is unlike", "Any of these may explain a difference.", 1+len(c.Markets), "")
	for _, market := range c.Markets {
		unlike.Header = append(unlike.Header, market.Name)
	}
	for _, trait := range c.Unlike {
		cells := []string{trait.Name}
		for _, value := range trait.Value {
			cells = append(cells, value.Value)
		}
		unlike.add(cells...)
	}
	return &section{Title: "Differences", Tables: []*table{tests.opened(), unlike.opened()}, Figures: []*figure{
		newFigure("differences", "Differences in AUC", "95% intervals, with no allowance for their number. The table's p has that.", func() *chart { return gaps.chart(0) }),
	}}
}

func (c *comparison) transfers() *section {
	t := newTable("Transfers", "Each model with its weights or its architecture from another market, or trained on them all. The gain is against the market's own model.",
		4, "model|what moved|from|tested on|gain in AUC|p"+rowHeader)
	s := &section{Title: "Transfer", Tables: []*table{t}}
	for _, moved := range c.Transfers {
		t.add(append([]string{moved.Model, moved.Kind, moved.From, moved.Market, fourPlaces.within(moved.Gain.Measured), significance(moved.Gain.PHolm)}, rowCells(moved.Row)...)...)
	}
	models := c.models()
	for _, model := range models[:min(len(models), mostLessons)] {
		s.Figures = append(s.Figures,
			newFigure("transfer-"+model, "Transfer matrix: "+model, "Test AUC. If a column is even, it does not matter where the model learned.",
				func() *chart { return c.matrix(model, "trained on", "weights", "pooled") }),
			newFigure("transfer-architecture-"+model, "Transfer of architecture: "+model, "Test AUC after retraining on each market with the design that another chose.",
				func() *chart { return c.matrix(model, "design chosen on", "architecture") }))
	}
	return s
}

func (c *comparison) matrix(model, origin string, kinds ...string) *chart {
	const mostMarkets = 8
	aucs, pooled := map[[2]string]stats.Figure{}, map[string]stats.Figure{}
	for _, t := range c.Transfers {
		if t.Model == model && t.Kind == "pooled" && slices.Contains(kinds, t.Kind) {
			pooled[t.Market] = t.AUC.Value
		} else if t.Model == model && slices.Contains(kinds, t.Kind) {
			aucs[[2]string{t.From, t.Market}] = t.AUC.Value
		}
	}
	if len(aucs)+len(pooled) == 0 {
		return nil
	}
	for _, row := range c.Rows {
		if row.Model == model {
			aucs[[2]string{row.Market, row.Market}] = row.AUC.Value
		}
	}
	h, markets := heat{neutral: 0.5, write: thousandths}, c.Markets[:min(len(c.Markets), mostMarkets)]
	addRow := func(label string, auc func(to string) (stats.Figure, bool)) {
		values := slices.Repeat([]stats.Figure{stats.Undefined()}, len(markets))
		for i, to := range markets {
			if value, ok := auc(to.Name); ok {
				values[i] = value
			}
		}
		h.rows, h.values = append(h.rows, fit(label, 70)), append(h.values, values)
	}
	for _, from := range markets {
		h.columns = append(h.columns, fit(from.Name, 270/vg.Length(len(markets))))
		addRow(from.Name, func(to string) (stats.Figure, bool) { value, ok := aucs[[2]string{from.Name, to}]; return value, ok })
	}
	if len(pooled) > 0 {
		addRow("all", func(to string) (stats.Figure, bool) { value, ok := pooled[to]; return value, ok })
	}
	return h.chart("tested on", origin)
}

// learning sets each model's filters side by side, with a column for each of the first markets.
func (c *comparison) learning() *section {
	const mostColumns, mostModels = 4, 6
	s, runs := &section{Title: "Learning", Intro: "What each model learned on each market, from the first seed of the last fold."}, c.runs[:min(len(c.runs), mostColumns)]
	for _, model := range c.models() {
		var grid []framework.Exhibit
		var importances []*figure
		for column, r := range runs {
			at := slices.IndexFunc(r.details.Lessons, func(l runfolder.Lesson) bool { return l.Name == model })
			if at < 0 {
				continue
			}
			market := c.Markets[column].Name
			for row, filter := range ofKind(r.details.Lessons[at], framework.Filter) {
				if len(grid) == row*len(runs) {
					grid = append(grid, make([]framework.Exhibit, len(runs))...)
				}
				filter.Name = market + ": " + filter.Name
				grid[row*len(runs)+column] = filter
			}
			importances = append(importances, importanceFigures(model+" on "+market, r.details.Lessons[at])...)
		}
		if len(grid)+len(importances) > 0 && len(s.Parts) < mostModels {
			s.Parts = append(s.Parts, &section{Title: model, Figures: append(filterFigures(model, grid, len(runs)), importances...)})
		}
	}
	return s
}
