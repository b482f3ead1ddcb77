package portfolio

import (
	"context"

	"github.com/candlebench/candlebench/framework"
)

// Actual is a real account.
type Actual struct {
	framework.Account
	Holdings []framework.Weight
	// Hedge is the weight of the benchmark.
	Hedge float64
}

// Targets simulates to the last bar, and returns the weights to hold once that bar's calls are entered, by symbol
// and then the benchmark. They include what earlier calls still hold, or still wait to enter. If there is an actual
// account, the last decision sees that in place of the simulation's own.
func Targets(ctx context.Context, setup Setup, actual *Actual) ([]float64, error) {
	setup.continues = true
	s, err := newSimulation(ctx, setup)
	if err != nil {
		return nil, err
	}
	defer s.dismiss()
	if err := s.runUntil(ctx, len(setup.Market.Calendar)-1); err != nil {
		return nil, err
	}
	s.actual = actual
	if err := s.runUntil(ctx, len(setup.Market.Calendar)); err != nil {
		return nil, err
	}
	if s.stopped() || s.base() <= 0 {
		return nil, framework.Inputf("the backtest's account was ruined, so it wants no positions; " +
			"lower the costs or the leverage")
	}
	targets := make([]float64, len(s.positions))
	// The strategy has not seen the actual account, so the simulation's own holdings are no guide to it.
	if actual != nil && s.whole() && s.holdsOn && !s.decided {
		for _, holding := range actual.Holdings {
			targets[holding.Symbol] = holding.Weight
		}
		targets[len(s.Market.Series)] = actual.Hedge
		return targets, nil
	}
	if s.enter.Open == s.leave.Open {
		s.leaveDue(s.enter.Ahead)
	}
	s.leaveSuperseded()
	s.gather(s.step+s.enter.Ahead, atClose)
	s.makeRoom(s.due, s.step+s.enter.Ahead, nil, nil)
	for _, e := range s.due {
		targets[e.symbol] += e.weight
	}
	for _, symbol := range s.open {
		if p := &s.positions[symbol]; p.units != 0 {
			targets[symbol] += p.target * p.mark / s.base()
		}
	}
	return targets, nil
}
