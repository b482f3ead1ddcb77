package portfolio

import (
	"context"
	"math"

	"github.com/candlebench/candlebench/framework"
)

// Actual is a real account.
type Actual struct {
	framework.Account
	Holdings []framework.Weight
	// Hedge is the weight of the benchmark.
	Hedge float64
	// CatchUp trades it towards the simulation's positions even if no decision is due.
	CatchUp bool
}

// Plan is what a simulation wants after its last bar.
type Plan struct {
	// Targets are by symbol, and then the benchmark.
	Targets []Target
	// Decides says that the last bar made a decision. Late says that the one before did, since a holiday that nobody
	// had listed made it the last of its period.
	Decides, Late bool
	// NextDecision is the bar at whose close the strategy will next be asked.
	NextDecision framework.Time
}

// Target is one position, once the last bar's calls are entered. It includes what earlier calls still hold, or still
// wait to enter.
type Target struct {
	Weight float64
	// Closing is the share of it that is left at the next bar's close, under open-to-close.
	Closing float64
	// Kept says that the actual holding is to stay as it is. Astray adds that it is far from the simulation's own.
	Kept, Astray bool
	// StopLoss and TakeProfit are as-traded prices, or NaN. They take any new shares to be filled at the last close.
	StopLoss, TakeProfit float64
}

// Targets simulates to the last bar. If there is an actual account, the last decision sees that in place of the
// simulation's own, and the account is traded only where the simulation trades.
func Targets(ctx context.Context, setup Setup, actual *Actual) (*Plan, error) {
	setup.Continues = true
	s, err := newSimulation(ctx, setup)
	if err != nil {
		return nil, err
	}
	defer s.dismiss()
	if err := s.runUntil(ctx, len(setup.Market.Calendar)-1); err != nil {
		return nil, err
	}
	s.actual = actual
	before := append([]position(nil), s.positions...)
	if err := s.runUntil(ctx, len(setup.Market.Calendar)); err != nil {
		return nil, err
	}
	if s.stopped() || s.base() <= 0 {
		return nil, framework.Inputf("the backtest's account was ruined, so it wants no positions; " +
			"lower the costs or the leverage")
	}
	plan := &Plan{
		Decides:      s.decided,
		Late:         !s.decided && s.Rebalance.cameUnforeseen(s.Market, s.First),
		NextDecision: s.Rebalance.next(s.Market, s.First),
	}
	for symbol, wanted := range s.wanted() {
		plan.Targets = append(plan.Targets, Target{Weight: wanted, StopLoss: math.NaN(), TakeProfit: math.NaN()})
		if s.stops() && symbol < len(s.Market.Series) {
			s.placeStops(symbol, &plan.Targets[symbol])
		}
	}
	if s.enter.Open != s.leave.Open {
		s.markClosing(plan)
	}
	if actual != nil {
		s.keepActual(plan, before)
	}
	return plan, nil
}

// wanted gives each position's weight after the next fill.
func (s *simulation) wanted() []float64 {
	weights := make([]float64, len(s.positions))
	if s.enter.Open == s.leave.Open {
		s.leaveDue(s.enter.Ahead)
	}
	s.leaveSuperseded()
	s.gather(s.step+s.enter.Ahead, atClose)
	s.makeRoom(s.due, s.step+s.enter.Ahead, nil, nil)
	for _, e := range s.due {
		weights[e.symbol] += e.weight
	}
	for _, symbol := range s.open {
		if p := &s.positions[symbol]; p.target != 0 {
			weights[symbol] += p.target * p.mark / s.base()
		}
	}
	return weights
}

// markClosing finds the legs whose last bar is the next.
func (s *simulation) markClosing(plan *Plan) {
	closing := make([]float64, len(plan.Targets))
	for i, t := range s.tranches {
		due := t.decided+s.leave.Ahead <= s.step+1
		if s.Rebalance.byCalendar() {
			due = i == 0 && len(s.tranches) >= s.layers && plan.NextDecision == s.Market.TimeOf(s.step+1)
		}
		if !due {
			continue
		}
		for _, l := range t.legs {
			if p := &s.positions[l.symbol]; p.generation == l.generation {
				closing[l.symbol] += l.units * p.mark / s.base()
			}
		}
		for _, e := range s.due {
			if e.decided == t.decided {
				closing[e.symbol] += e.weight
			}
		}
	}
	for symbol, weight := range closing {
		if target := &plan.Targets[symbol]; target.Weight != 0 {
			target.Closing = weight / target.Weight
		}
	}
}

// keepActual marks the holdings that get no order. Real fills are never quite the simulation's, and trading away
// those differences would cost what the backtest never paid. Before has the positions as the last bar began.
func (s *simulation) keepActual(plan *Plan, before []position) {
	held := make([]float64, len(s.positions))
	held[len(s.Market.Series)] = s.actual.Hedge
	for _, holding := range s.actual.Holdings {
		held[holding.Symbol] = holding.Weight
	}
	for symbol := range plan.Targets {
		target, p := &plan.Targets[symbol], &s.positions[symbol]
		own := p.units * p.mark / s.base()
		// A long and a short that nearly offset leave a remainder whose size means nothing.
		const slack, remainder = 0.25, 1e-3
		gap := math.Abs(held[symbol] - own)
		follows := gap <= slack*max(math.Abs(own), math.Abs(target.Weight)) || own != 0 && gap < remainder
		trades := math.Abs(target.Weight-own) > 1e-9*math.Abs(own)
		stoppedOut := p.generation != before[symbol].generation && p.units == 0
		switch {
		case plan.Decides && s.whole(): // The strategy has seen the actual holdings.
		case plan.Decides || plan.Late || s.actual.CatchUp:
			target.Kept = follows && !trades
		default:
			isUnfinished := follows && trades
			target.Kept = !stoppedOut && !isUnfinished
			target.Astray = target.Kept && !follows
		}
		if target.Kept && held[symbol]*target.Weight <= 0 {
			target.StopLoss, target.TakeProfit = math.NaN(), math.NaN()
		}
		if target.Kept {
			target.Weight = held[symbol]
		}
	}
}

func (s *simulation) placeStops(symbol int, target *Target) {
	if target.Weight == 0 {
		return
	}
	p := s.positions[symbol]
	if p.units == 0 {
		bars := s.Market.Series[symbol].Bars
		p.mark, p.shares = bars[len(bars)-1].Close, 1
	}
	units := target.Weight * s.base() / p.mark
	p.noteEntry(units)
	p.units = units
	side, loss, profit := s.levels(&p)
	if !math.IsInf(loss, 0) {
		target.StopLoss = side * loss
	}
	if !math.IsInf(profit, 0) {
		target.TakeProfit = side * profit
	}
}
