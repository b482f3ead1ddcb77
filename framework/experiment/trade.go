package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/market"
	"github.com/candlebench/candlebench/framework/portfolio"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/stats"
	"github.com/candlebench/candlebench/framework/words"
)

// prepareTrading makes the setup that every model shares. It comes before training, so that a rule which the
// market has no data for wastes no time.
func (e *experiment) prepareTrading(context.Context) error {
	c := e.config
	e.setup = e.following(portfolio.Setup{Market: e.market, First: e.tested.From, Horizon: c.Label.Horizon, Execution: c.Execution}, c.Strategy)
	problems := []error{e.setup.Check()}
	if c.Report.Beside != nil && problems[0] == nil {
		problems[0] = e.following(e.setup, *c.Report.Beside).Check()
	}
	for _, entry := range c.Costs {
		cost, err := e.NewCost(entry.Value)
		if err != nil {
			return err
		}
		if checker, ok := cost.Terms[0].(framework.MarketChecker); ok {
			caveat, err := checker.CheckMarket(e.market)
			if e.noteCaveat(caveat); err != nil {
				problems = append(problems, framework.Inputf("costs.%s: %w", entry.Name, err))
			}
		}
		e.setup.Costs = append(e.setup.Costs, cost.Simplest())
	}
	if c.Execution.LotSize > 0 {
		e.noteCaveat(portfolio.ShareCountCaveat(e.market))
	}
	known := market.NewSymbols(e.market)
	for _, ban := range c.Execution.ShortBans {
		if unknown := slices.DeleteFunc(slices.Clone(ban.Symbols), func(name string) bool { _, ok := known.Find(name); return ok }); len(unknown) > 0 {
			e.warn("execution.short_bans names %s not in the market, such as %s.", words.Count(len(unknown), "symbol"), unknown[0])
		}
	}

	problems = append(problems, e.chooseBenchmark())
	return errors.Join(problems...)
}

func (e *experiment) chooseBenchmark() error {
	e.universe = portfolio.NewUniverse(e.market, e.tested.From, e.config.Execution.CashRate)
	b, usable, err := portfolio.NewBenchmark(e.market, e.tested.From, e.config.Execution.CashRate)
	if !usable {
		b = e.universe
	}
	if e.benchmark = b; err != nil || e.market.Benchmark == nil || usable && len(b.Equity) == e.tested.Len() {
		return err
	}
	if e.setup.Hedged() {
		return framework.Inputf("strategy.hedge needs a benchmark for the whole test, from %v to %v; give a longer one, or shorten the test", e.market.Calendar[e.tested.From], e.market.Calendar[e.tested.To-1])
	}
	e.warn("The benchmark does not cover the whole test; comparisons are with %s, from %v to %v.", b.Name, e.market.Calendar[b.First], e.market.Calendar[b.First+len(b.Equity)-1])
	return nil
}

func (e *experiment) following(setup portfolio.Setup, strategy config.Part[portfolio.Limits]) portfolio.Setup {
	setup.Limits = strategy.Harness
	setup.NewStrategy = func() (framework.Strategy, error) { return e.Strategies.New(strategy.Use, strategy.Params) }
	return setup
}

// trade simulates a model's calls, and fills in its portfolio figures.
func (e *experiment) trade(ctx context.Context, m *model, j judged) (*portfolio.Result, error) {
	setup, start := e.setup, time.Now()
	setup.Scores, setup.KeepTrades = j.byStep, true
	result, err := portfolio.Simulate(ctx, setup)
	if err != nil {
		return nil, fmt.Errorf("trading %s: %w", m.name, err)
	}
	m.summary.Seconds.Simulate, setup.KeepTrades = time.Since(start).Seconds(), false
	breakEven, err := portfolio.BreakEven(ctx, setup)
	if err != nil {
		return nil, err
	}
	ours, theirs := e.benchmark.Align(result.Excess(), e.tested.From)
	periods, paid := float64(len(result.Equity)-1), floats.Sum(result.Costs)
	m.summary.Portfolio = runfolder.Portfolio{
		Performance: result.Performance(), Relative: stats.Compare(ours, theirs, e.market.BarsPerYear),
		Exposure: stats.Ratio(result.Sum(func(s portfolio.Step) float64 { return s.Gross }), periods), MaxExposure: stats.Figure(result.MaxExposure()),
		Turnover:  stats.Ratio(result.Turnover()*e.market.BarsPerYear, periods),
		CostsPaid: stats.Figure(paid), Interest: stats.Figure(result.Interest), BreakEvenBPS: stats.Figure(breakEven), Ruined: result.Ruined, Unfilled: result.Unfilled, Suspect: result.Suspect,
	}
	for i, entry := range e.config.Costs {
		cost := runfolder.CostPaid{Paid: stats.Figure(result.Costs[i]), Share: stats.Ratio(result.Costs[i], paid)}
		m.summary.Portfolio.Costs = append(m.summary.Portfolio.Costs, config.Entry[runfolder.CostPaid]{Name: entry.Name, Value: cost})
	}
	m.summary.Sides, m.summary.Years = e.sides(j, result), e.years(m, j, result)
	return result, e.vary(ctx, setup, j, &m.summary.Breakdown)
}
