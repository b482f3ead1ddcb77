package report

import (
	"github.com/candlebench/candlebench/framework/result"
)

func (r *run) strategies() *section {
	s := &section{Title: "Strategies"}
	if len(r.Strategies) == 0 {
		return s
	}
	t := newTable("Every strategy", result.StrategiesHelp, 3, "model|strategy|verdict|Sharpe|CAGR|max drawdown|"+
		"alpha|exposure|turnover|break-even bp|confidence that it beats luck")
	for _, row := range r.Strategies {
		p := row.Portfolio
		t.add(row.Model, row.Label(), string(row.Evidence.Level), hundredths.within(row.Evidence.Sharpe),
			percent(p.CAGR), percent(p.MaxDrawdown), percent(p.Alpha), percent(p.Exposure), tenths(p.Turnover),
			tenths(p.BreakEvenBPS), confidence(row.Evidence.DeflatedSharpe))
	}
	s.Tables = []*table{t.opened()}

	var lines []line
	for i, equity := range r.details.Strategies {
		l := r.dated(equity.Name, inks[i%len(inks)], equity.Value, 1)
		l.dashed = i/len(inks)%2 == 1
		lines = append(lines, l)
	}
	lines = append(lines, r.dated("benchmark", grey, r.details.Benchmark, 1))
	s.Figures = []*figure{equityFigure("strategies", "Equity under each strategy",
		"The scores of "+r.Verdict.Model+", after the run's costs.", lines)}
	return s
}
