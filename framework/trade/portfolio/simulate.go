package portfolio

import (
	"context"
	"fmt"
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// simulation takes an account through the steps of a market, as a strategy decides.
type simulation struct {
	account
	book
	limiter      limiter
	absences     absences
	strategy     framework.Strategy
	enter, leave framework.Point
	// holdsOn says that positions are left only when new ones are entered, as a ranking strategy's are.
	holdsOn  bool
	decision framework.Decision
	equity   float64
}

var atOpen, atClose = framework.Point{Open: true}, framework.Point{}

// Simulate runs a strategy from Setup.First to the last bar, at whose close all is sold.
func Simulate(ctx context.Context, setup Setup) (*Result, error) {
	s, err := newSimulation(setup)
	if err != nil {
		return nil, err
	}
	err = s.runUntil(ctx, len(setup.Market.Calendar))
	s.result.Idle = s.limiter.idle.means()
	return &s.result, err
}

func newSimulation(setup Setup) (*simulation, error) {
	strategy, err := setup.NewStrategy()
	if err != nil {
		return nil, err
	}
	_, additive := strategy.(framework.Additive)
	_, ranks := strategy.(framework.Ranking)
	s := &simulation{strategy: strategy, limiter: newLimiter(&setup, additive)}
	s.account = account{
		Setup: &setup, cash: setup.Capital, volumeShare: setup.VolumeShare(additive),
		positions: make([]position, len(setup.Market.Series)+1),
	}
	s.result = Result{Steps: make([]Step, len(setup.Scores)), Costs: make([]float64, len(setup.Costs))}
	s.result.TrustedOpens = setup.TrustsOpens
	s.result.Account = stats.Account{
		Capital: setup.Capital, Equity: make([]float64, 0, len(setup.Scores)),
		BarsPerYear: setup.Market.BarsPerYear, Additive: additive,
	}
	s.enter, s.leave = setup.Timing.Points(setup.HoldingBars())
	s.holdsOn = ranks && s.enter.Open == s.leave.Open
	s.decision.Holdings = s.holdings
	s.absences = findAbsences(&setup)
	return s, nil
}

func (s *simulation) runUntil(ctx context.Context, end int) error {
	for step := s.First + len(s.result.Equity); step < end; step++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.run(step); err != nil {
			return fmt.Errorf("the strategy, on %v: %w", s.Market.Calendar[step], err)
		}
	}
	return nil
}

func (s *simulation) run(step int) error {
	s.advance(step)
	if s.stops() {
		s.stop(false)
	}
	if s.enter.Open {
		s.equity = s.value(atOpen)
		s.execute(atOpen)
	}
	s.bearDoubtsInBar()
	if s.stops() {
		s.stop(true)
	}
	s.equity = s.value(atClose)
	goesOn := s.continues && s.ends()
	if s.enter.Ahead == 0 {
		if err := s.decide(); err != nil || goesOn {
			return err
		}
	}
	if s.putOff {
		s.executeLate()
	}
	if !s.leave.Open || s.equity <= 0 {
		s.execute(atClose)
	}
	if !goesOn {
		s.count(s.settle())
	}
	s.result.Equity = append(s.result.Equity, s.equity)
	if s.enter.Ahead > 0 {
		return s.decide()
	}
	return nil
}

// base is what weights are shares of.
func (s *simulation) base() float64 {
	if s.result.Additive {
		return s.Capital
	}
	return s.equity
}

func (s *simulation) ends() bool { return s.step+1 == len(s.Market.Calendar) }

func (s *simulation) stopped() bool { return s.result.Ruined && !s.result.Additive }

func (s *simulation) holdings() []framework.Weight {
	var holdings []framework.Weight
	for _, symbol := range s.open {
		if p := &s.positions[symbol]; p.units != 0 && symbol < len(s.Market.Series) {
			holdings = append(holdings, framework.Weight{Symbol: symbol, Weight: p.units * p.mark / s.base()})
		}
	}
	if s.Mirrored {
		mirror(holdings)
	}
	return holdings
}

func mirror(weights []framework.Weight) {
	for i := range weights {
		weights[i].Weight *= -1
	}
}

// decide asks the strategy for this step's weights, if a decision is due.
func (s *simulation) decide() error {
	s.decided = false
	if s.stopped() || s.base() <= 0 || (s.step-s.First)%s.Rebalance != 0 {
		return nil
	}
	// Scores may come less often than bars, and a holiday must not put every later decision between two of them.
	latest := s.step - s.First
	for s.Scores[latest] == nil && latest > max(0, s.step-s.First-s.Rebalance+1) {
		latest--
	}
	if s.holdsOn && s.Scores[latest] == nil {
		return nil
	}
	scores := s.absences.scoresAt(s.Setup, s.First+latest)
	scores, shortsHidden := s.limiter.allow(scores, s.Market.TimeOf(s.step+s.enter.Ahead))
	s.decision.Time = s.fill.Time
	s.decision.Scores = scores
	s.decision.History = s.Market.Until(s.step)
	weights, err := s.strategy.Weights(&s.decision, s.weights[:0])
	if err != nil {
		return err
	}
	s.limiter.idle.noteWanted(weights, shortsHidden)
	s.weights, err = s.limiter.apply(weights, s.step)
	if s.ownClock() { // each symbol is entered and left by the decisions at its own bars
		s.weights = s.absences.withoutAbsent(s.weights)
	}
	if s.Mirrored {
		mirror(s.weights)
	}
	s.decided = true
	return err
}

// execute leaves and enters what is due at the step's open or close, and trades the difference.
func (s *simulation) execute(at framework.Point) {
	s.paid = 0
	if s.equity <= 0 && !s.result.Ruined {
		s.result.Ruined = true
		for _, symbol := range s.open {
			if s.stopped() {
				s.positions[symbol].abandon()
			}
		}
	}
	if at.Open == s.leave.Open {
		s.leaveDue(0)
	}
	entering := at.Open == s.enter.Open && s.mayEnter(at)
	if entering {
		s.enterDue(at)
	}
	if at.Open {
		s.rebalance(at, butStaleOpens)
	} else {
		s.rebalance(at, everyOrder)
	}
	if entering && !s.putOff {
		s.expose()
	}
	s.count(-s.paid)
}

// executeLate fills at the close the orders for opens that were stale.
func (s *simulation) executeLate() {
	s.paid = 0
	// A position that would be left at this very close is not entered.
	if s.mayEnter(atClose) && s.leave.Ahead > s.enter.Ahead {
		for _, e := range s.late {
			s.size(e)
		}
	}
	s.late = s.late[:0]
	if !s.leave.Open { // so that what is entered and what is left are one order
		s.leaveDue(0)
	}
	s.rebalance(atClose, onlyStaleOpens)
	if s.base() > 0 {
		s.expose()
	}
	s.count(-s.paid)
}

// mayEnter is false at the market's last close, where what is bought could not be held for any time.
func (s *simulation) mayEnter(at framework.Point) bool {
	return !s.stopped() && s.base() > 0 && (at.Open || !s.ends() || s.continues)
}

// count notes the turnover since it was last called, and then the change in equity that came with it.
func (s *simulation) count(change float64) {
	if s.base() > 0 {
		s.now.Turnover += s.traded / s.base()
	}
	s.equity += change
	s.traded = 0
}

// expose records what is held, and how far that falls short of what is wanted.
func (s *simulation) expose() {
	var gross, net, largest, unfilled float64
	for _, symbol := range s.open {
		p := &s.positions[symbol]
		value := p.units * p.mark
		size := math.Abs(value)
		gross += size
		net += value
		if size > largest && symbol < len(s.Market.Series) {
			largest = size
		}
		if short := math.Abs(p.target)*p.mark - size; short > 0 {
			unfilled += short
		}
	}
	s.now.Gross = gross / s.base()
	s.now.Net = net / s.base()
	s.now.Largest = largest / s.base()
	s.limiter.idle.Idle[NoLiquidity] += unfilled / s.base()
	s.limiter.idle.steps++
}
