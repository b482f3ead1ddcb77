package report

import (
	"fmt"
	"net/url"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// comparison is the folder of one recipe on several markets. Here colours stand for markets.
type comparison struct {
	result.Comparison
	runs []*run
}

// measure is how a result.Measure is shown.
type measure struct {
	result.Measure
	name, title, unit string
	chance            result.Figure
	write             format
}

var measures = [result.Measures]measure{
	{result.MeasureAUC, "auc", "label AUC", "AUC", 0.5, thousandths},
	{result.MeasureMeanBPS, "return-a-call", "return a call", "basis points before costs", 0, tenths},
	{result.MeasureSharpe, "sharpe", "Sharpe ratio", "Sharpe ratio after costs", 0, hundredths},
}

func (c *comparison) page() *page {
	p := &page{
		Header: c.Header, Failed: c.Failed, Assumptions: c.Assumptions(), Changed: c.Changed,
		Scope: fmt.Sprintf("%s, %s. Compared from %s, the dates that all the tests cover.",
			framework.Count(len(c.runs), "market"), extent(c.Data), during(&c.Common)),
		Verdict: c.verdict(), Tiles: c.tiles(),
		Sections: []*section{c.headline(), c.markets(), c.differences(), c.transfers(), c.learning()},
	}
	for _, market := range c.Markets {
		address := url.URL{Path: marketFolder(market.Name) + Page}
		p.Markets = append(p.Markets, marketLink{market.Name, address.String(), market.Value.Verdict.Headline})
	}
	return p
}

// row is not found for a model that failed on a market.
func (c *comparison) row(model, market string) (result.Row, bool) {
	for _, row := range c.Rows {
		if row.Model == model && row.Market == market {
			return row, true
		}
	}
	return result.Row{}, false
}

func (c *comparison) models() (names []string) {
	for _, row := range c.Rows {
		if !slices.Contains(names, row.Model) {
			names = append(names, row.Model)
		}
	}
	return names
}

const intervalHelp = "A bar is a 95% interval. Where it crosses the dotted line, luck could explain the result."

const rowHeader = "|weights|AUC|calls|bp a call|Sharpe|CAGR|break-even bp"

func rowCells(row result.Row) []string {
	return []string{
		framework.Commas(row.Parameters), thousandths.within(row.AUC), framework.Commas(row.Calls),
		tenths.within(row.MeanBPS),
		hundredths.within(row.Sharpe), percent(row.CAGR), tenths(row.BreakEvenBPS),
	}
}

func (c *comparison) markets() *section {
	rows := newTable("Every model on every market",
		"With 95% intervals, clustered by date. AUC is on the label. Break-even alone is for all of a "+
			"market's test dates.", 2, "market|model"+rowHeader)
	for _, row := range c.Rows {
		rows.add(append([]string{row.Market, row.Model}, rowCells(row)...)...)
	}
	s := &section{Title: "Markets", Tables: []*table{rows.opened()}}
	model := c.Subject().Model
	lines := c.equities(model)
	help := "After costs, from the first common date. Each market's own report has its benchmark."
	if len(lines) < len(c.Markets) {
		help += fmt.Sprintf(" %d of the %d markets have a line.", len(lines), len(c.Markets))
	}
	s.Figures = append(s.Figures, equityFigure("equity", "Equity of "+model+" on each market", help, lines))
	for _, m := range measures {
		s.Figures = append(s.Figures, newFigure(m.name, "By market: "+m.title, intervalHelp,
			func() *chart { return c.byMarket(m) }))
	}
	return s
}

// byMarket has a row for each model on each market.
func (c *comparison) byMarket(m measure) *chart {
	rows := newRows(m.unit)
	for _, model := range c.models() {
		for i, market := range c.Markets {
			if row, found := c.row(model, market.Name); found {
				rows.estimate(model+" on "+market.Name, row.Of(m.Measure), inks[i%len(inks)])
			}
		}
	}
	return rows.chart(m.chance)
}

func (c *comparison) equities(model string) (lines []line) {
	for i, r := range c.runs[:min(len(c.runs), 2*len(inks))] {
		at := slices.IndexFunc(r.featured, func(f featured) bool { return f.Name == model })
		if at < 0 {
			continue
		}
		l := r.dated(c.Markets[i].Name, inks[i%len(inks)], r.featured[at].Equity, 1)
		l.dashed = i >= len(inks)
		l.points = slices.DeleteFunc(l.points, func(p plotter.XY) bool {
			return p.X < float64(c.Common[0]) || p.X > float64(c.Common[1])
		})
		if len(l.points) > 0 && l.points[0].Y > 0 {
			// Each line starts at 1. The first point is divided last, and float32 keeps the page small.
			for j := range slices.Backward(l.points) {
				l.points[j].Y = float64(float32(l.points[j].Y / l.points[0].Y))
			}
			lines = append(lines, l)
		}
	}
	return lines
}

func (c *comparison) differences() *section {
	tests := newTable("Differences between markets",
		"The first market less the second, paired by date. Each p allows for the number of rows.", 2,
		"model|markets|AUC|p|bp a call|p|Sharpe|p")
	s := &section{
		Title: "Differences",
		Intro: "The bars are 95% intervals, with no allowance for their number. The table's p has that.",
	}
	for _, m := range measures {
		s.Figures = append(s.Figures, newFigure("differences-"+m.name, "Differences in "+m.title,
			"The first market less the second.", func() *chart {
				gaps := newRows(m.unit)
				for _, d := range c.Differences {
					gaps.estimate(d.Model+": "+pair(d.Markets), d.Of(m.Measure).Measured, slate)
				}
				return gaps.chart(0)
			}))
	}
	for _, d := range c.Differences {
		cells := []string{d.Model, pair(d.Markets)}
		for _, m := range measures {
			gap := d.Of(m.Measure)
			cells = append(cells, m.write.within(gap.Measured), significance(gap.PHolm))
		}
		tests.add(cells...)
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
	s.Tables = []*table{tests.opened(), unlike.opened()}
	return s
}

func pair(markets [2]string) string { return markets[0] + " − " + markets[1] }
