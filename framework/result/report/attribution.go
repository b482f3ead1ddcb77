package report

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// partInks keep each part one colour, whichever others the run has.
var partInks = map[string]color.NRGBA{
	"market": grey, "groups": inks[2], "picks": blue, "hedge": inks[4], "costs": orange, "interest": inks[3],
}

// attribution draws the verdict's model, and has all in its tables.
func (r *run) attribution() *section {
	s := &section{Title: "Attribution"}
	lead := r.featured[0]
	a := lead.summary.Attribution
	if a == nil {
		return s
	}
	s.Intro = fmt.Sprintf("Where the return of %s came from. "+
		"Returns are means, scaled to a year, so that they add up. Lines through dots are 95%% intervals.", lead.Name)
	picks := "Picks are what its symbols made beyond that."
	if a.GroupedBy != "" {
		picks = fmt.Sprintf("Groups are its bets by %s, and picks those within each.", a.GroupedBy)
	}
	if moves(lead.Turnover) {
		s.Figures = []*figure{
			newFigure("attribution", "Return by source",
				"The market is its net exposure times the universe's return. "+picks,
				func() *chart { return partsChart(a) }),
			newFigure("attribution-over-time", "Sources over time",
				"Each source's returns, added up without compounding.",
				func() *chart { return r.partsOverTime(lead) }),
			newFigure("attribution-groups", "Return by "+a.GroupedBy,
				"What the bet on each group made, and the picks within it, before costs.",
				func() *chart { return groupsChart(a.Groups) }),
		}
	}
	if fit := a.Factors; fit != nil {
		s.Figures = append(s.Figures,
			newFigure("factor-loadings", "Factor loadings",
				fmt.Sprintf("The factors explain %s of the variance of its returns, over %s.",
					percent(fit.RSquared), framework.Count(fit.Periods, string(fit.Frequency))),
				func() *chart { return loadingsChart(fit) }),
			newFigure("factor-returns", "Return by factor",
				"Each loading times its factor's return. Alpha is the rest of the excess return, after costs.",
				func() *chart { return contributionsChart(fit) }))
	}
	if a.Risk != nil {
		s.Figures = append(s.Figures, newFigure("risk", "Forecast and realised risk",
			fmt.Sprintf("Volatility of the holdings over the last %s. Returns were %s times their forecast size.",
				framework.Count(r.details.RiskBars, r.bar()), hundredths.within(a.Risk.Ratio)),
			func() *chart {
				return overTime("volatility, % a year", 0,
					r.dated("forecast", orange, lead.ForecastRisk, 100),
					r.dated("realised", blue, lead.RealisedRisk, 100)).chart()
			}))
	}
	s.Tables = []*table{r.partsTable(), groupsTable(lead.Name, a), r.factorsTable(), r.riskTable()}
	return s
}

func partsChart(a *result.Attribution) *chart {
	c := newRows("% a year")
	for _, part := range a.Parts {
		c.estimate(part.Name, part.Value.Return.Times(100), partInks[part.Name])
	}
	c.estimate("total", a.Total.Return.Times(100), black)
	return c.chart(0)
}

func (r *run) partsOverTime(f featured) *chart {
	var lines []line
	for _, part := range f.Parts {
		if moves(part.Value) {
			lines = append(lines, r.dated(part.Name, partInks[part.Name], part.Value, 100))
		}
	}
	return overTime("sum of returns, %", 0, lines...).chart()
}

func groupsChart(groups framework.Named[result.Group]) *chart {
	const most = 24
	byGain := func(a, b framework.Entry[result.Group]) int {
		return cmp.Compare(b.Value.Bet+b.Value.Picks, a.Value.Bet+a.Value.Picks)
	}
	groups = slices.SortedStableFunc(slices.Values(groups), byGain)
	unit := "% a year"
	if len(groups) > most {
		groups = slices.Delete(groups, most/2, len(groups)-most/2)
		unit += fmt.Sprintf("; the best and worst %d", most/2)
	}
	c := newRows(unit)
	bet, picks := dot(partInks["groups"], 4), dot(partInks["picks"], 2.8)
	for _, group := range groups {
		c.next(group.Name)
		c.mark(100*group.Value.Bet, bet)
		c.mark(100*group.Value.Picks, picks)
	}
	c.explain("bet on the group", bet)
	c.explain("picks within it", picks)
	return c.chart(0)
}

func loadingsChart(fit *result.Regression) *chart {
	c := newRows("loading")
	for _, loading := range fit.Loadings {
		c.estimate(loading.Name, loading.Value.Beta, slate)
	}
	return c.chart(0)
}

func contributionsChart(fit *result.Regression) *chart {
	c := newRows("% a year")
	c.estimate("alpha", fit.Alpha.Times(100), blue)
	for _, loading := range fit.Loadings {
		c.bar(loading.Name, 100*loading.Value.Contribution, slate)
	}
	return c.chart(0)
}

func (r *run) partsTable() *table {
	names := r.PartNames()
	t := newTable("Return by source", "Mean returns a year. Picks have their 95% interval in brackets.", 1, "model")
	t.Header = append(append(t.Header, names...), "total")
	for name, a := range r.Attributions {
		row := []string{name}
		for _, partName := range names {
			part, _ := a.Parts.Get(partName)
			if partName == "picks" {
				row = append(row, format(percent).within(part.Return))
			} else {
				row = append(row, percent(part.Return.Value))
			}
		}
		t.add(append(row, percent(a.Total.Return.Value))...)
	}
	return t.opened()
}

func groupsTable(model string, a *result.Attribution) *table {
	t := newTable(fmt.Sprintf("%s by %s", model, a.GroupedBy),
		"Active exposure is beyond what the universe has at the same net exposure. Returns are a year, before costs.",
		1, "group|mean exposure|active exposure|return|from the market|from the bet|from picks")
	finely := func(f result.Figure) string { return hundredths(100*f) + "%" }
	for _, group := range a.Groups {
		g := group.Value
		t.add(group.Name, percent(g.Exposure), percent(g.Active),
			finely(g.Return), finely(g.Market), finely(g.Bet), finely(g.Picks))
	}
	t.Sortable = true
	return t
}

func (r *run) factorsTable() *table {
	t := newTable("Factors", "Alpha is a year, with its 95% interval. "+
		"Each factor has its loading, and in brackets the return a year that this brought.",
		1, "model|alpha|R²|test covered")
	for name, a := range r.Attributions {
		if a.Factors == nil {
			continue
		}
		if len(t.Rows) == 0 {
			t.Header = append(t.Header, a.Factors.Loadings.Names()...)
		}
		row := []string{
			name, format(percent).within(a.Factors.Alpha), hundredths(a.Factors.RSquared), percent(a.Factors.Cover),
		}
		for _, loading := range a.Factors.Loadings.Values() {
			row = append(row, fmt.Sprintf("%s (%s)", hundredths(loading.Beta.Value), percent(loading.Contribution)))
		}
		t.add(row...)
	}
	return t.opened()
}

func (r *run) riskTable() *table {
	t := newTable("Forecast and realised risk", "Volatility a year, while anything was held. "+
		"The ratio is of each return to its own forecast. Above 1, the risk was underestimated.",
		1, "model|forecast|realised|ratio")
	for name, a := range r.Attributions {
		if a.Risk != nil {
			t.add(name, percent(a.Risk.Forecast), percent(a.Risk.Realised), hundredths.within(a.Risk.Ratio))
		}
	}
	return t
}
