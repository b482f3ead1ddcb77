package report

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// falseAlarm is the greatest chance of such a verdict where nothing differs.
const falseAlarm = 0.05

// comparison is the folder of one recipe on several markets. Here colours stand for markets.
type comparison struct {
	result.Comparison
	runs []*run
}

// measure is a figure on which markets are compared.
type measure struct {
	name, title, unit string
	chance            result.Figure
	write             format
	of                func(result.Row) result.Measured
	gap               func(result.MarketDifference) result.Difference
}

var measures = []measure{
	{
		name: "auc", title: "AUC", unit: "AUC", chance: 0.5, write: thousandths,
		of:  func(r result.Row) result.Measured { return r.AUC },
		gap: func(d result.MarketDifference) result.Difference { return d.AUC },
	},
	{
		name: "return-a-call", title: "return a call", unit: "basis points before costs", write: tenths,
		of:  func(r result.Row) result.Measured { return r.MeanBPS },
		gap: func(d result.MarketDifference) result.Difference { return d.MeanBPS },
	},
	{
		name: "sharpe", title: "Sharpe ratio", unit: "Sharpe ratio after costs", write: hundredths,
		of:  func(r result.Row) result.Measured { return r.Sharpe },
		gap: func(d result.MarketDifference) result.Difference { return d.Sharpe },
	},
}

func (c *comparison) page() *page {
	p := &page{
		Header: c.Header, Verdict: c.verdict(), Failed: c.Failed, Assumptions: c.Assumptions(), Changed: c.Changed,
		Scope: fmt.Sprintf("%s, %s. Compared from %s, the dates that all the tests cover.",
			framework.Count(len(c.runs), "market"), extent(c.Data), during(&c.Common)),
		Sections: []*section{c.markets(), c.differences(), c.transfers(), c.learning()},
	}
	for _, market := range c.Markets {
		address := url.URL{Path: marketFolder(market.Name) + Page}
		p.Markets = append(p.Markets, marketLink{market.Name, address.String(), market.Value.Verdict.Headline})
	}
	for _, row := range c.Rows {
		if row.Model == cmp.Or(p.Verdict.Model, c.lead()) && len(p.Tiles) < 4 {
			label := fmt.Sprintf("Sharpe ratio of %s on %s", row.Model, row.Market)
			p.Tiles = append(p.Tiles, hundredths.tile(label, row.Sharpe))
		}
	}
	return p
}

// lead is the model that most markets feature, and most prominently.
func (c *comparison) lead() (lead string) {
	points := map[string]int{}
	for _, r := range c.runs {
		for rank, f := range r.featured {
			points[f.Name] += 100 - rank
			if points[f.Name] > points[lead] {
				lead = f.Name
			}
		}
	}
	return lead
}

func (c *comparison) verdict() result.Verdict {
	// Each p allows for the other rows, but not for the other measures.
	cutoff := falseAlarm / result.Figure(len(measures))
	tests := 0
	differing := 0
	least := result.Figure(1)
	clearest := ""
	var v result.Verdict
	for _, d := range c.Differences {
		for _, m := range measures {
			gap := m.gap(d)
			if gap.PHolm.Defined() {
				tests++
			}
			if !(gap.PHolm < cutoff) {
				continue
			}
			differing++
			if gap.PHolm < least {
				higher, lower := d.Markets[0], d.Markets[1]
				if gap.Value < 0 {
					higher, lower = lower, higher
					gap.Value = -gap.Value
					gap.Interval = result.Interval{-gap.Interval[1], -gap.Interval[0]}
				}
				least = gap.PHolm
				v.Headline = fmt.Sprintf("The markets differ: the %s of %s is higher on %s than on %s.",
					m.title, d.Model, higher, lower)
				v.Model = d.Model
				clearest = fmt.Sprintf("That gap is %s. Another seed, or other costs, might close it. ",
					m.write.within(gap.Measured))
			}
		}
	}
	v.Level = result.Found
	v.Detail = clearest +
		fmt.Sprintf("Of %s between markets, %d passed, allowing for their number (corrected p under %.3f).",
			framework.Count(tests, "test"), differing, cutoff)
	if tests == 0 {
		v = result.Verdict{
			Level:    result.TooShort,
			Headline: "The markets cannot be compared: no model has figures on two of them.",
		}
	} else if differing == 0 {
		v.Level = result.NoEdge
		v.Headline = "No difference between the markets is shown."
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
	s.Figures = append(s.Figures, equityFigure("equity", "Equity of "+c.lead()+" on each market",
		"After costs, from the first common date. Each market's own report has its benchmark.", c.equities()))
	for _, m := range measures {
		s.Figures = append(s.Figures, newFigure(m.name, "By market: "+m.title,
			"A bar is a 95% interval. Where it crosses the dotted line, luck could explain the result.",
			func() *chart { return c.byMarket(m) }))
	}
	return s
}

// byMarket has a row for each model on each market.
func (c *comparison) byMarket(m measure) *chart {
	rows := newRows(m.unit)
	for _, model := range c.models() {
		for i, market := range c.Markets {
			at := slices.IndexFunc(c.Rows, func(r result.Row) bool {
				return r.Model == model && r.Market == market.Name
			})
			if at >= 0 {
				rows.estimate(model+" on "+market.Name, m.of(c.Rows[at]), inks[i%len(inks)])
			}
		}
	}
	return rows.chart(m.chance)
}

func (c *comparison) equities() (lines []line) {
	lead := c.lead()
	for i, r := range c.runs[:min(len(c.runs), 2*len(inks))] {
		at := slices.IndexFunc(r.featured, func(f featured) bool { return f.Name == lead })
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
					gaps.estimate(d.Model+": "+pair(d), m.gap(d).Measured, slate)
				}
				return gaps.chart(0)
			}))
	}
	for _, d := range c.Differences {
		cells := []string{d.Model, pair(d)}
		for _, m := range measures {
			cells = append(cells, m.write.within(m.gap(d).Measured), significance(m.gap(d).PHolm))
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

func pair(d result.MarketDifference) string { return d.Markets[0] + " − " + d.Markets[1] }
