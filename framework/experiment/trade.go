package experiment

import (
	"context"

	"github.com/candlebench/candlebench/framework"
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
	periods := float64(len(result.Equity) - 1)
	m.summary.Portfolio = runfolder.Portfolio{
		Performance: stats.Perform(setup.Capital, result.Equity, e.market.BarsPerYear),
		Exposure:    stats.Ratio(result.Exposure, periods), Turnover: stats.Ratio(result.Turnover*e.market.BarsPerYear, periods),
		CostsPaid: stats.Figure(result.CostsPaid), BreakEvenBPS: stats.Figure(breakEven),
	}
	return result, err
}

func (e *experiment) setup(m *model) (portfolio.Setup, error) {
	c := e.config
	setup := portfolio.Setup{
		Market: e.market, Scores: e.signals(m), First: e.tested.From, Horizon: c.Label.Horizon,
		Execution: c.Execution, Limits: c.Strategy.Harness, KeepTrades: true,
		NewStrategy: func() (framework.Strategy, error) { return e.Strategies.New(c.Strategy.Use, c.Strategy.Params) },
	}
	for _, entry := range c.Costs {
		cost, err := e.Costs.New(entry.Value.Use, entry.Value.Params)
		if err != nil {
			return setup, err
		}
		setup.Costs = append(setup.Costs, cost)
	}
	return setup, nil
}
