package report

import (
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

func (r *run) paths() *section {
	spread := newTable("Spread over paths", "", 1, "model|paths|mean Sharpe|standard deviation|least|most")
	each := newTable("Every path", "", 2, "model|path|Sharpe|CAGR|max drawdown|total return|Sortino|IC")
	dots := newRows("Sharpe ratio after costs")
	for _, m := range r.Models {
		paths := m.Value.Paths
		if paths == nil {
			continue
		}
		s := paths.Sharpe
		spread.add(m.Name, framework.Commas(len(paths.Each)),
			hundredths(s.Mean), hundredths(s.Deviation), hundredths(s.Least), hundredths(s.Most))
		drawn := dots.next(m.Name)
		for i, path := range paths.Each {
			cells := append([]string{m.Name, framework.Commas(i + 1)}, performanceCells(path.Performance)...)
			each.add(append(cells, thousandths(path.IC))...)
			if drawn {
				dots.mark(path.Sharpe, dot(r.ink(m.Name), 3.2))
			}
		}
	}
	return &section{
		Title: "Paths", Intro: result.PathsHelp, Tables: []*table{spread.opened(), each},
		Figures: []*figure{newFigure("paths", "Sharpe ratio of each path",
			"The paths share their test dates, so this spread is of the training alone, and is narrower than luck's.",
			func() *chart { return dots.chart(0) })},
	}
}
