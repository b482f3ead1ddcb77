package terminal

import (
	"fmt"
	"io"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result"
)

func printAttribution(w io.Writer, run *experiment.Result) {
	s := &run.Summary
	names := s.PartNames()
	printByModel(w, run, "Mean return a year by source, in per cent, with 95% intervals.", append(names, "total"),
		func(m result.Model) (row []string) {
			for _, name := range names {
				part, _ := m.Attribution.Parts.Get(name)
				row = append(row, percentWithin(part.Return))
			}
			return append(row, percentWithin(m.Attribution.Total.Return))
		})
	if lead, found := s.Models.Get(s.Verdict.Model); found && len(lead.Attribution.Groups) > 0 {
		printGroups(w, s.Verdict.Model, lead.Attribution)
	}
	printFactorFits(w, s)
	printRisk(w, s)
}

func percentWithin(m result.Measured) string {
	if !m.Interval[0].Defined() {
		return Decimals(100*m.Value, 1)
	}
	return plusMinus(m.Times(100), 1)
}

func printGroups(w io.Writer, model string, a *result.Attribution) {
	var rows [][]string
	for _, group := range a.Groups {
		g := group.Value
		rows = append(rows, []string{
			group.Name, Percent(g.Exposure), Percent(g.Active),
			Percent(g.Return), Percent(g.Market), Percent(g.Bet), Percent(g.Picks),
		})
	}
	PrintTitle(w, fmt.Sprintf("%s by %s. Returns are a year, before costs.", model, a.GroupedBy))
	PrintTable(w, 1, []string{
		"group", "mean\nexposure", "active\nexposure", "return", "from the\nmarket", "from\nthe bet", "from\npicks",
	}, rows)
}

func printFactorFits(w io.Writer, s *result.Summary) {
	for name, a := range s.Attributions {
		fit := a.Factors
		if fit == nil {
			continue
		}
		var rows [][]string
		for _, loading := range fit.Loadings {
			l := loading.Value
			rows = append(rows, []string{loading.Name, plusMinus(l.Beta, 2), Decimals(100*l.Contribution, 1)})
		}
		rows = append(rows,
			[]string{"alpha", "", percentWithin(fit.Alpha)},
			[]string{"excess return", "", Decimals(100*fit.Excess, 1)})
		PrintTitle(w, fmt.Sprintf("%s on the factors, after costs, over %s (%s of the test). R² is %s.", name,
			framework.Count(fit.Periods, string(fit.Frequency)), Percent(fit.Cover), Decimals(fit.RSquared, 2)))
		PrintTable(w, 1, []string{"factor", "loading", "% a year"}, rows)
	}
}

func printRisk(w io.Writer, s *result.Summary) {
	var rows [][]string
	for name, a := range s.Attributions {
		if r := a.Risk; r != nil {
			rows = append(rows, []string{name, Percent(r.Forecast), Percent(r.Realised), plusMinus(r.Ratio, 2)})
		}
	}
	if rows != nil {
		PrintTitle(w, "Volatility of the holdings, a year. A ratio above 1 says that the risk was underestimated.")
		PrintTable(w, 1, []string{"model", "forecast", "realised", "ratio"}, rows)
	}
}
