package portfolio

import (
	"context"
	"fmt"
	"math"

	"github.com/candlebench/candlebench/framework"
)

// tranche is one step's calls. Once entered, its units stay fixed until it is left.
type tranche struct {
	weights []framework.Weight
	legs    []leg
}

type leg struct {
	symbol int
	units  float64
}

type simulation struct {
	account
	strategy     framework.Strategy
	enter, leave framework.Point
	maxWeight    float64
	// tranches is a ring, indexed by the step of the decision.
	tranches []tranche
	decision framework.Decision
}

var atOpen, atClose = framework.Point{Open: true}, framework.Point{}

// Simulate runs a strategy from Setup.First to the last bar, at whose close all is sold.
func Simulate(ctx context.Context, setup Setup) (*Result, error) {
	strategy, err := setup.NewStrategy()
	if err != nil {
		return nil, err
	}
	s := &simulation{strategy: strategy, maxWeight: max(0.1, 1/float64(len(setup.Market.Series)))}
	s.account = account{Setup: &setup, cash: setup.Capital, positions: make([]position, len(setup.Market.Series))}
	s.result = Result{Equity: make([]float64, 0, len(setup.Scores)), capital: setup.Capital, barsPerYear: setup.Market.BarsPerYear}
	s.enter, s.leave = setup.Timing.Points(setup.Horizon)
	s.tranches = make([]tranche, s.leave.Ahead+1)
	if _, s.result.Additive = strategy.(framework.Additive); s.result.Additive {
		s.maxWeight = math.Inf(1)
	}
	if setup.MaxWeight != nil {
		s.maxWeight = *setup.MaxWeight
	}
	for step := setup.First; step < len(setup.Market.Calendar); step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := s.run(step); err != nil {
			return nil, fmt.Errorf("the strategy, on %v: %w", setup.Market.Calendar[step], err)
		}
	}
	return &s.result, nil
}

func (s *simulation) run(step int) error {
	s.advance(step)
	if s.enter.Open {
		s.execute(atOpen, s.value(atOpen))
	}
	equity := s.value(atClose)
	if s.enter.Ahead == 0 {
		if err := s.decide(equity); err != nil {
			return err
		}
	}
	paid := s.result.CostsPaid
	if !s.leave.Open || equity <= 0 {
		s.execute(atClose, equity)
	}
	s.count(s.settle(), equity)
	equity -= s.result.CostsPaid - paid
	s.result.Equity = append(s.result.Equity, equity)
	if s.enter.Ahead > 0 {
		return s.decide(equity)
	}
	return nil
}

// tranche returns the tranche decided the given number of steps ago.
func (s *simulation) tranche(ago int) *tranche {
	return &s.tranches[(s.step+len(s.tranches)-ago)%len(s.tranches)]
}

// decide asks the strategy for this step's weights.
func (s *simulation) decide(equity float64) error {
	t := s.tranche(0)
	t.weights = t.weights[:0]
	if s.stopped() || s.base(equity) <= 0 {
		return nil
	}
	holdings := s.decision.Holdings[:0]
	for _, symbol := range s.open {
		if p := &s.positions[symbol]; p.units != 0 {
			holdings = append(holdings, framework.Weight{Symbol: symbol, Weight: p.units * p.mark / s.base(equity)})
		}
	}
	s.decision = framework.Decision{Time: s.fill.Time, Scores: s.Scores[s.step-s.First], Holdings: holdings, History: s.Market.Until(s.step)}
	weights, err := s.strategy.Weights(&s.decision, t.weights)
	if err != nil {
		return err
	}
	for i, w := range weights {
		if w.Symbol < 0 || w.Symbol >= len(s.positions) || math.IsNaN(w.Weight) {
			return fmt.Errorf("it gave symbol number %d the weight %v", w.Symbol, w.Weight)
		}
		if math.Abs(w.Weight) > s.maxWeight {
			weights[i].Weight = math.Copysign(s.maxWeight, w.Weight)
		}
	}
	t.weights = weights
	return nil
}

// execute leaves and enters the tranches that are due at the step's open or close, and trades the difference.
func (s *simulation) execute(at framework.Point, equity float64) {
	if equity <= 0 && !s.result.Ruined {
		s.result.Ruined = true
		for i := 0; i < len(s.tranches) && s.stopped(); i++ {
			s.release(&s.tranches[i])
		}
	}
	if at.Open == s.leave.Open {
		s.release(s.tranche(s.leave.Ahead))
	}
	// What is bought at the market's last close could not be held for any time.
	entering := at.Open == s.enter.Open && !s.stopped() && (at.Open || s.step+1 < len(s.Market.Calendar))
	if entering {
		s.size(s.tranche(s.enter.Ahead), at, s.base(equity)/float64(s.Horizon))
	}
	traded, gross := s.rebalance(at)
	s.count(traded, equity)
	if entering {
		s.result.Exposure += gross / s.base(equity)
		s.result.MaxExposure = max(s.result.MaxExposure, gross/s.base(equity))
	}
}

// base is what weights are shares of.
func (s *simulation) base(equity float64) float64 {
	if s.result.Additive {
		return s.Capital
	}
	return equity
}

func (s *simulation) stopped() bool { return s.result.Ruined && !s.result.Additive }

func (s *simulation) count(traded, equity float64) {
	if base := s.base(equity); base > 0 {
		s.result.Turnover += traded / base
	}
}

// size turns a tranche's weights into units. The share of a symbol with no bar stays in cash.
func (s *simulation) size(t *tranche, at framework.Point, stake float64) {
	for _, w := range t.weights {
		if p := s.track(w.Symbol, at); p.bar != nil && w.Weight != 0 {
			units := w.Weight * stake / p.mark
			p.target += units
			p.legs++
			t.legs = append(t.legs, leg{w.Symbol, units})
		}
	}
}

func (s *simulation) release(t *tranche) {
	for _, l := range t.legs {
		p := &s.positions[l.symbol]
		p.target -= l.units
		if p.legs--; p.legs == 0 {
			p.target = 0
		}
	}
	t.legs = t.legs[:0]
}
