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
	holdsOn bool
	// layers is the number of tranches that are held at once.
	layers int
	// superseded says that those held are from before a change of pace.
	superseded bool
	decider
	equity float64
}

var atOpen, atClose = framework.Point{Open: true}, framework.Point{}

// Simulate runs a strategy from Setup.First to the last bar, at whose close all is sold.
func Simulate(ctx context.Context, setup Setup) (*Result, error) {
	s, err := newSimulation(ctx, setup)
	if err != nil {
		return nil, err
	}
	defer s.dismiss()
	err = s.runUntil(ctx, len(setup.Market.Calendar))
	s.result.Idle = s.limiter.idle.means()
	s.result.ReadAccount = s.readAccount
	if s.readAccount || s.stopped() || len(setup.Changes) > 0 {
		s.result.decisions = nil
	}
	return &s.result, err
}

func newSimulation(ctx context.Context, setup Setup) (*simulation, error) {
	s := &simulation{}
	s.account = account{Setup: &setup, cash: setup.Capital, positions: make([]position, len(setup.Market.Series)+1)}
	s.decision = framework.Decision{Neutral: setup.Neutral, Holdings: s.showHoldings, Account: s.showAccount}
	if err := s.engage(ctx); err != nil {
		return nil, err
	}
	setup.Scores = setup.smoothed()
	s.volumeShare = setup.VolumeShare(setup.Traits.Additive)
	s.result = Result{Steps: make([]Step, len(setup.Scores)), Costs: make([]float64, len(setup.Costs))}
	s.result.TrustedOpens = setup.TrustsOpens
	s.result.Account = stats.Account{
		Capital: setup.Capital, Equity: make([]float64, 0, len(setup.Scores)),
		BarsPerYear: setup.Market.BarsPerYear, Additive: setup.Traits.Additive,
	}
	if setup.KeepDecisions {
		s.result.decisions = map[framework.Time][]framework.Weight{}
	}
	s.absences = findAbsences(&setup)
	s.watcher = newWatcher(&setup)
	return s, nil
}

// engage builds and starts the setup's strategy.
func (s *simulation) engage(ctx context.Context) error {
	strategy, err := s.NewStrategy()
	if err != nil {
		return err
	}
	s.Traits = framework.TraitsOf(strategy)
	if planner, plans := strategy.(Planner); plans {
		if err := planner.Plan(s.Setup); err != nil {
			return err
		}
	}
	if process, starts := strategy.(framework.Process); starts {
		if err := process.Start(ctx); err != nil {
			return err
		}
	}
	s.strategy = strategy
	idle := s.limiter.idle
	s.limiter = newLimiter(s.Setup)
	s.limiter.idle = idle
	s.bans = s.limiter.bans
	if optimiser, optimises := strategy.(Optimiser); optimises {
		s.limiter.optimised = true
		optimiser.KeepWithin(Bounds{&s.limiter})
	}
	s.enter, s.leave = s.Timing.Points(s.HoldingBars())
	s.holdsOn = (s.Traits.Ranking || s.whole() || s.Rebalance.byCalendar()) && s.enter.Open == s.leave.Open
	s.layers = s.overlap()
	if s.whole() && s.holdsOn {
		s.layers = 1
	}
	return nil
}

// dismiss ends the strategy. Its decisions have all been made, so a failure to close changes nothing.
func (s *simulation) dismiss() {
	if process, started := s.strategy.(framework.Process); started {
		_ = process.Close()
	}
	s.strategy = nil
}

func (s *simulation) runUntil(ctx context.Context, end int) error {
	for step := s.First + len(s.result.Equity); step < end; step++ {
		err := ctx.Err()
		if err == nil && len(s.Changes) > 0 && s.Changes[0].Step <= step {
			err = s.change(ctx)
		}
		if err != nil {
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
		s.endSpan(true)
	}
	s.bearDoubtsInBar()
	if s.stops() {
		s.stop(true)
	}
	s.equity = s.value(atClose)
	if s.TrailingStop != nil {
		s.trail()
	}
	goesOn := s.Continues && s.ends()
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
	s.endSpan(false)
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
		s.leaveSuperseded()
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
	return !s.stopped() && s.base() > 0 && (at.Open || !s.ends() || s.Continues)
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
