package experiment

import (
	"context"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// simulations are run side by side. Each fills in its part of a result.
type simulations []func() error

func (all *simulations) perform(ctx context.Context, setup portfolio.Setup, into *result.Performance) {
	all.add(into, func() (*portfolio.Result, error) { return portfolio.Simulate(ctx, setup) })
}

func (all *simulations) add(into *result.Performance, simulate func() (*portfolio.Result, error)) {
	*all = append(*all, func() error {
		account, err := simulate()
		if err == nil {
			*into = account.Performance()
		}
		return err
	})
}

func (all simulations) run(ctx context.Context) error {
	return parallel.Try(ctx, len(all), func(i int) error { return all[i]() })
}

// breakDown takes a model's trading apart, and lists the simulations of the same calls with other costs, timings and
// capital that complete it.
func (e *evaluator) breakDown(
	ctx context.Context, m *evaluated, setup portfolio.Setup, atCosts *portfolio.CostSweep,
) (rest simulations) {
	sweep := func(atCosts *portfolio.CostSweep) []result.SweepPoint {
		points := make([]result.SweepPoint, len(e.config.Report.SweepBPS))
		for i, bps := range e.config.Report.SweepBPS {
			points[i].BPS = bps
			rest.add(&points[i].Performance, func() (*portfolio.Result, error) { return atCosts.At(ctx, bps) })
		}
		return points
	}
	b := &m.summary.Breakdown
	b.Sides = e.sides(m)
	b.Years = e.years(m)
	b.Sweep = sweep(atCosts)
	if e.beside != nil {
		beside := *e.beside
		beside.Scores, beside.Neutral, beside.Spacing = setup.Scores, setup.Neutral, setup.Spacing
		beside.Listed = setup.Listed
		b.Beside = sweep(portfolio.NewCostSweep(beside))
	}
	var timed []portfolio.Setup
	for _, timing := range framework.Timings {
		other := setup
		other.Timing = timing
		if other.Check() == nil {
			timed = append(timed, other)
		}
	}
	b.Timings = make([]result.TimingPoint, len(timed))
	for i, meanBPS := range e.meanBPS(m.calls, timed) {
		b.Timings[i] = result.TimingPoint{Timing: timed[i].Timing, MeanBPS: meanBPS}
		if timed[i].Timing == setup.Timing {
			b.Timings[i].Performance = m.account.Performance()
		} else {
			rest.perform(ctx, timed[i], &b.Timings[i].Performance)
		}
	}
	b.Capacity = []result.CapacityPoint{}
	if larger, ok := e.withImpact(setup); ok {
		multiples := []float64{1, 10, 100, 1000}
		b.Capacity = make([]result.CapacityPoint, len(multiples))
		for i, multiple := range multiples {
			larger.Capital = multiple * setup.Capital
			b.Capacity[i].Capital = larger.Capital
			rest.perform(ctx, larger, &b.Capacity[i].Performance)
		}
	}
	return rest
}

// withImpact adds the built-in impact model if the costs have none, or any capital would seem to earn the same.
func (e *evaluator) withImpact(setup portfolio.Setup) (portfolio.Setup, bool) {
	if slices.ContainsFunc(setup.Costs, e.growsWithSize) {
		return setup, true
	}
	impact, err := e.Costs.New("impact", nil)
	setup.Costs = append(slices.Clip(setup.Costs), impact)
	return setup, err == nil && e.market.HasVolume()
}

// growsWithSize reports whether a cost is market impact: a share of a large order pays more than one of a smaller.
// Both orders are large, so that a fee which starts above some amount does not pass for that.
func (e *evaluator) growsWithSize(cost framework.CostModel) bool {
	const smaller, larger, rounding = 1e7, 1e8, 1.001
	last := e.grid.Len() - 1
	symbol := int(e.grid.Symbols[last])
	bar := e.market.Series[symbol].Bars[e.grid.Bars[last]]
	history := e.market.Until(int(bar.Step))
	rate := func(money float64) float64 {
		return cost.FillCost(&framework.Fill{
			Time:    bar.Time,
			Symbol:  symbol,
			Shares:  money / bar.Close,
			Price:   bar.Close,
			Factor:  bar.Factor,
			History: history,
		}) / money
	}
	return rate(larger) > rounding*rate(smaller)
}

func (e *evaluator) sides(m *evaluated) (sides framework.Named[result.Side]) {
	add := func(name string, side int, calls tally) {
		returns := m.account.Contributions(side)
		sides.Add(name, result.Side{
			Calls:        calls.calls,
			Accuracy:     calls.accuracy,
			MeanBPS:      calls.meanBPS,
			Profit:       result.Figure(m.account.Sum(func(s portfolio.Step) float64 { return s.Profit[side] })),
			YearlyReturn: stats.Ratio(floats.Sum(returns)*e.market.BarsPerYear, float64(len(returns))),
			Sharpe:       stats.Sharpe(returns, e.market.BarsPerYear),
		})
	}
	add("long", portfolio.Long, tallyOf(m.calls, 1))
	add("short", portfolio.Short, tallyOf(m.calls, -1))
	if e.setup.EverHedged() {
		add("hedge", portfolio.Hedge, tallyOf(nil, 0))
	}
	return sides
}

func (e *evaluator) years(m *evaluated) (years []result.Year) {
	calls := m.calls
	for from := e.tested.From; from < e.tested.To; {
		year := e.market.Calendar[from].UTC().Year()
		to := e.market.StepAt(framework.Date(year+1, 1, 1))
		rows := e.grid.Rows(dataset.Range{From: from, To: to})
		n := sort.Search(len(calls), func(i int) bool { return int(calls[i].Row) >= rows.To })
		t := tallyOf(calls[:n], 0)
		ours := m.account.Between(from-e.tested.From, to-e.tested.From)
		theirs := e.benchmark.Between(from-e.benchmark.First, to-e.benchmark.First)
		largest := 0.0
		for _, step := range m.account.Steps[from-e.tested.From : to-e.tested.From] {
			largest = max(largest, step.Largest)
		}
		years = append(years, result.Year{
			Year:        year,
			Return:      ours.TotalReturn,
			Sharpe:      ours.Sharpe,
			MaxDrawdown: ours.MaxDrawdown,
			Benchmark:   theirs.TotalReturn,
			Calls:       t.calls,
			Kept:        stats.Ratio(t.calls, m.Test.Within(rows).Count()),
			Accuracy:    t.accuracy,
			MeanBPS:     t.meanBPS,
			MaxWeight:   result.Figure(largest),
		})
		from, calls = to, calls[n:]
	}
	return years
}
