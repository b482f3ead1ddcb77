package portfolio

import (
	"context"

	"github.com/candlebench/candlebench/framework"
)

// Targets simulates to the last bar, and returns the weights to hold once that bar's calls are entered, by symbol
// and then the benchmark. They include what earlier calls still hold. If holdings is not nil, the last decision
// sees those in place of the simulation's own.
func Targets(ctx context.Context, setup Setup, holdings []framework.Weight) ([]float64, error) {
	s, err := newSimulation(setup)
	if err != nil {
		return nil, err
	}
	s.continues = true
	if err := s.runUntil(ctx, len(setup.Market.Calendar)-1); err != nil {
		return nil, err
	}
	if holdings != nil {
		s.decision.Holdings = func() []framework.Weight { return holdings }
	}
	if err := s.runUntil(ctx, len(setup.Market.Calendar)); err != nil {
		return nil, err
	}
	if s.stopped() {
		return nil, framework.Inputf("the backtest's account was ruined, so it wants no positions; lower the costs or the leverage")
	}
	targets := make([]float64, len(s.positions))
	for _, w := range s.tranche(0).weights {
		targets[w.Symbol] += w.Weight / float64(s.overlap)
	}
	for ago := 1; ago < s.overlap*s.Rebalance; ago++ {
		for _, l := range s.tranche(ago).legs {
			if p := &s.positions[l.symbol]; p.generation == l.generation && p.units != 0 {
				targets[l.symbol] += l.units * p.mark / s.base()
			}
		}
	}
	return targets, nil
}
