package experiment

import (
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/portfolio"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/stats"
)

// trade simulates a model's calls, and fills in its portfolio figures.
func (e *experiment) trade(ctx context.Context, m *model) (*portfolio.Result, error) {
	setup, err := e.setup(m)
	if err != nil {
		return nil, err
	}
	result, err := portfolio.Simulate(ctx, setup)
	if err != nil {
		return nil, err
	}
	breakEven, err := portfolio.BreakEven(ctx, setup)
	if err != nil {
		return nil, err
	}
	periods := float64(len(result.Equity) - 1)
	m.summary.Portfolio = runfolder.Portfolio{
		Performance: result.Performance(), MaxExposure: stats.Figure(result.MaxExposure),
		Exposure: stats.Ratio(result.Exposure, periods), Turnover: stats.Ratio(result.Turnover*e.market.BarsPerYear, periods),
		CostsPaid: stats.Figure(result.CostsPaid), BreakEvenBPS: stats.Figure(breakEven),
	}
	if m.summary.Sweep, err = e.sweep(ctx, setup); err == nil && e.config.Report.Beside != nil {
		m.summary.Beside, err = e.sweep(ctx, e.following(setup, *e.config.Report.Beside))
	}
	return result, err
}

func (e *experiment) sweep(ctx context.Context, setup portfolio.Setup) ([]runfolder.SweepPoint, error) {
	points := []runfolder.SweepPoint{}
	for _, bps := range e.config.Report.SweepBPS {
		setup.Costs, setup.KeepTrades = []framework.CostModel{portfolio.FlatCost(bps)}, false
		result, err := portfolio.Simulate(ctx, setup)
		if err != nil {
			return nil, err
		}
		points = append(points, runfolder.SweepPoint{BPS: bps, Performance: result.Performance()})
	}
	return points, nil
}

func (e *experiment) following(setup portfolio.Setup, strategy config.Part[portfolio.Limits]) portfolio.Setup {
	setup.Limits = strategy.Harness
	setup.NewStrategy = func() (framework.Strategy, error) { return e.Strategies.New(strategy.Use, strategy.Params) }
	return setup
}

func (e *experiment) setup(m *model) (portfolio.Setup, error) {
	c := e.config
	setup := e.following(portfolio.Setup{
		Market: e.market, Scores: e.signals(m), First: e.tested.From, Horizon: c.Label.Horizon, Execution: c.Execution, KeepTrades: true,
	}, c.Strategy)
	for _, entry := range c.Costs {
		cost, err := e.Costs.New(entry.Value.Use, entry.Value.Params)
		if err != nil {
			return setup, err
		}
		setup.Costs = append(setup.Costs, cost)
	}
	return setup, nil
}
