package report

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/candlebench/candlebench/framework/result"
)

func (r *run) costs() *section {
	return &section{Title: "Costs", Tables: r.costTables(), Figures: []*figure{
		newFigure("cumulative-profit", "Cumulative profit before costs",
			"The calls' returns added up, with one unit staked on each. No account could follow it.", r.profitChart),
		newFigure("cost-sweep", "Growth against cost",
			"The same calls at other costs. A line crosses zero at its break-even cost."+r.ownCost(),
			r.sweep().chart),
		newFigure("timings", "Return a call by timing of the fill",
			"No real order gets same-close. A signal that is gone by next-close needs prompt fills.", r.timingsChart),
		newFigure("capacity", "Capacity",
			"The same calls with more money, paying for their impact on prices.", r.capacityChart),
	}}
}

func (r *run) profitChart() *chart {
	lines := r.eachSeries(1, func(f featured) result.Series { return f.Profit })
	return overTime("units of stake", 0, lines...).chart()
}

// ownCost says what the verdict's model paid, if that is known.
func (r *run) ownCost() string {
	lead := r.featured[0]
	if lead.CostBPS == nil {
		return ""
	}
	return fmt.Sprintf(" In the run itself, all that %s paid came to %s bp a side.", lead.Name, tenths(*lead.CostBPS))
}

func (r *run) sweep() lineChart {
	byCost := func(a, b result.SweepPoint) int { return cmp.Compare(a.BPS, b.BPS) }
	lines := r.eachLine(true, func(f featured, l *line) {
		if !moves(f.Turnover) {
			return
		}
		for _, point := range slices.SortedFunc(slices.Values(f.summary.Sweep), byCost) {
			l.add(result.Figure(point.BPS), 100*point.CAGR)
		}
	})
	c := lineChart{x: "cost a side, basis points", y: "CAGR, %", guide: level(0), lines: lines}
	c.markName = "the run's own cost"
	for _, f := range r.featured {
		own := plotter.XY{X: float64(optional(f.CostBPS)), Y: float64(100 * f.summary.Portfolio.CAGR)}
		if defined(own) {
			c.marks = append(c.marks, mark{own, f.ink})
		}
	}
	return c
}

func (r *run) timingsChart() *chart {
	var names []string
	for _, point := range r.featured[0].summary.Timings {
		names = append(names, string(point.Timing))
	}
	lines := r.eachLine(true, func(f featured, l *line) {
		for i, point := range f.summary.Timings {
			l.add(result.Figure(i), point.MeanBPS)
		}
	})
	return lineChart{y: "basis points before costs", xTicks: named(names, 1), guide: level(0), lines: lines}.chart()
}

func (r *run) capacityChart() *chart {
	var capitals []string
	for _, point := range r.featured[0].summary.Capacity {
		capitals = append(capitals, amount(result.Figure(point.Capital)))
	}
	lines := r.eachLine(true, func(f featured, l *line) {
		if !moves(f.Turnover) {
			return
		}
		for i, point := range f.summary.Capacity {
			l.add(result.Figure(i), 100*point.CAGR)
		}
	})
	ticks := named(capitals, 1)
	return lineChart{x: "starting capital", y: "CAGR, %", xTicks: ticks, guide: level(0), lines: lines}.chart()
}

// across is a table of models with a column for each of some points, which every model has.
func across[T any](
	r *run, title, help string, points func(result.Model) []T, describe func(T) (heading, cell string),
) *table {
	t := r.byModel(title, help, "", func(m result.Model) (cells []string) {
		for _, point := range points(m) {
			_, cell := describe(point)
			cells = append(cells, cell)
		}
		return cells
	})
	for _, point := range points(r.featured[0].summary) {
		heading, _ := describe(point)
		t.Header = append(t.Header, heading)
	}
	return t
}

func (r *run) costTables() []*table {
	growth := func(p result.Performance) string {
		return fmt.Sprintf("%s (%s)", percent(p.CAGR), hundredths(p.Sharpe))
	}
	swept := func(p result.SweepPoint) (string, string) {
		return fmt.Sprintf("%g bp", p.BPS), growth(p.Performance)
	}
	const byCost = "CAGR, with the Sharpe ratio in brackets, at each cost a side."
	paid := r.byModel("Exposure, turnover and costs paid",
		"Exposure and turnover are multiples of equity. Each cost is given as its share of all that was paid.",
		"|mean exposure|most exposure|turnover a year|paid", func(m result.Model) []string {
			p := m.Portfolio
			cells := []string{
				hundredths(p.Exposure), hundredths(p.MaxExposure), tenths(p.Turnover), amount(p.CostsPaid),
			}
			for _, cost := range p.Costs {
				cells = append(cells, percent(cost.Value.Share))
			}
			return cells
		})
	for _, cost := range r.featured[0].summary.Portfolio.Costs {
		paid.Header = append(paid.Header, cost.Name)
	}
	sweep := across(r, "Cost table for "+r.details.Strategy, byCost,
		func(m result.Model) []result.SweepPoint { return m.Sweep }, swept)
	sweep.Header = slices.Insert(sweep.Header, 1, "the run's own")
	for i, m := range r.Models {
		sweep.Rows[i] = slices.Insert(sweep.Rows[i], 1, growth(m.Value.Portfolio.Performance))
	}
	return []*table{
		sweep.opened(),
		across(r, "Cost table for "+r.details.Beside, byCost,
			func(m result.Model) []result.SweepPoint { return m.Beside }, swept),
		paid,
		across(r, "Timings", "Bp a call before costs; then CAGR, with the Sharpe ratio in brackets, after them.",
			func(m result.Model) []result.TimingPoint { return m.Timings },
			func(p result.TimingPoint) (string, string) {
				return string(p.Timing), tenths(p.MeanBPS) + " bp; " + growth(p.Performance)
			}),
		across(r, "Capacity", "CAGR, with the Sharpe ratio in brackets, for each starting capital.",
			func(m result.Model) []result.CapacityPoint { return m.Capacity },
			func(p result.CapacityPoint) (string, string) {
				return amount(result.Figure(p.Capital)), growth(p.Performance)
			}),
	}
}
