package experiment

import (
	"context"
	"fmt"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// trade simulates a model's calls, and fills in its figures for calls and for the account.
func (e *evaluator) trade(ctx context.Context, m *evaluated) (err error) {
	setup := e.simulationOf(m.ModelScores, e.scores.Folds)
	recorded := setup
	recorded.KeepTrades, recorded.KeepEntries = true, true
	recorded.KeepDecisions = true
	attribute := e.watch(m, &recorded)
	start := time.Now()
	m.account, err = portfolio.Simulate(ctx, recorded)
	if err != nil {
		return fmt.Errorf("trading %s: %w", m.Name, err)
	}
	m.summary.Seconds.Simulate = time.Since(start).Seconds()
	attribute()

	var positions bool
	m.calls, positions = e.listCalls(m, setup.Scores)
	m.account.Entered = nil // there may be millions, and the calls have all that is wanted of them
	m.summary.Calls = e.describeCalls(m, positions)

	setup = setup.Replay(m.account)
	sweep := portfolio.NewCostSweep(setup)
	var breakEven float64
	rest := simulations{func() (err error) {
		breakEven, err = sweep.BreakEven(ctx)
		return err
	}}
	if e.rival == "" {
		rest = append(rest, e.breakDown(ctx, m, setup, sweep)...)
	}
	err = rest.run(ctx)
	m.summary.Portfolio = e.describeAccount(m.account, breakEven)
	return err
}

// relative compares the excess returns of the whole test with the benchmark's.
func (e *evaluator) relative(excess []float64) result.Relative {
	ours, theirs := e.benchmark.Align(excess, e.tested.From)
	return stats.Compare(ours, theirs, e.benchmark.AlignedPerYear())
}

func (e *evaluator) describeAccount(account *portfolio.Result, breakEvenBPS float64) result.Portfolio {
	periods := float64(len(account.Equity) - 1)
	paid := floats.Sum(account.Costs)
	exposure := stats.Ratio(account.Sum(func(s portfolio.Step) float64 { return s.Gross }), periods)
	described := result.Portfolio{
		Performance:  account.Performance(),
		Relative:     e.relative(account.Excess()),
		Exposure:     exposure,
		MaxExposure:  result.Figure(account.MaxExposure()),
		Turnover:     stats.Ratio(account.Turnover()*e.market.BarsPerYear, periods),
		CostsPaid:    result.Figure(paid),
		Interest:     result.Figure(account.Interest),
		Dividends:    result.Figure(account.Dividends),
		BreakEvenBPS: result.Figure(breakEvenBPS),
		Ruined:       account.Ruined,
		Unfilled:     account.Unfilled,
		Suspect:      account.Suspect.Suspect,
		Stopped:      account.Stopped.Stopped,
		InCash:       e.whyInCash(account, float64(exposure)),
	}
	for i, entry := range e.config.Costs {
		cost := account.Costs[i]
		described.Costs.Add(entry.Name, result.CostPaid{Paid: result.Figure(cost), Share: stats.Ratio(cost, paid)})
	}
	return described
}
