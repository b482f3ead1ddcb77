package portfolio

import (
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// book is the positions that decisions have asked for, each with when it is to be entered and left.
// A symbol keeps its own calendar: it is entered at its own next bar, and held for its own bars.
type book struct {
	// weights are those of the latest decision, and decided says that they have yet to be entered.
	weights []framework.Weight
	decided bool
	// tranches are those that are held, oldest first.
	tranches []tranche
	// overdue are the legs that have outlasted their tranches, because their symbols have had fewer bars than the
	// market.
	overdue []leg
	// waiting are the entries whose symbols had no bar, and late those whose symbols have a stale open today.
	waiting, late []entry
	// due is the entries of one open or close, and spare a tranche's memory. Both are reused.
	due   []entry
	spare []leg
}

// tranche is one decision's positions. Their units stay fixed until they are left.
type tranche struct {
	decided int
	legs    []leg
}

type leg struct {
	symbol, generation int32
	// bars is how many its symbol must have had before it is left.
	bars  int32
	units float64
}

// entry is a share of equity that was decided on at a step.
type entry struct {
	symbol, decided int
	weight          float64
	// deferred says that it is what was left of an entry for want of room.
	deferred bool
}

// longestWait is how long an entry waits for its symbol's next bar. That outlasts any run of holidays.
const longestWait = 14 * framework.Day

// leaveDue leaves the tranches and legs whose time has come, or will have come some steps ahead.
func (s *simulation) leaveDue(ahead int) {
	s.overdue = slices.DeleteFunc(s.overdue, func(l leg) bool { return s.release(l, ahead) })
	for len(s.tranches) > 0 {
		oldest := s.tranches[0]
		due := oldest.decided+s.leave.Ahead <= s.step+ahead
		if s.holdsOn {
			due = s.decided && len(s.tranches) >= s.layers
		}
		if s.Rebalance.byCalendar() && !s.holdsOn { // It is left at the close of the bar that decides the next.
			due = len(s.tranches) >= s.layers && s.Rebalance.due(s.Market, s.First, s.step)
		}
		if !due {
			return
		}
		for _, l := range oldest.legs {
			if !s.release(l, ahead) {
				s.overdue = append(s.overdue, l)
			}
		}
		s.tranches, s.spare = s.tranches[1:], oldest.legs[:0]
	}
}

// release takes a leg out of its position's target, and reports false if it must be held for more bars.
func (s *simulation) release(l leg, ahead int) bool {
	p := &s.positions[l.symbol]
	if p.generation != l.generation {
		return true
	}
	if len(p.bars)+ahead < int(l.bars) {
		return false
	}
	p.target -= l.units
	p.legs--
	if p.legs == 0 {
		p.target = 0
	}
	return true
}

// enterDue enters the latest decision, and whatever earlier ones are waiting for a bar that has now come.
func (s *simulation) enterDue(at framework.Point) {
	s.late = s.late[:0]
	s.gather(s.step, at)
	s.waiting = s.waiting[:0]
	if s.whole() && s.holdsOn && s.held != nil {
		s.due = s.keep(s.due)
	}
	ready := s.due[:0]
	for _, e := range s.due {
		if p := &s.positions[e.symbol]; p.trading {
			ready = append(ready, e)
		} else {
			s.waiting = append(s.waiting, e)
			p.waits = true
		}
	}
	for _, rest := range s.makeRoom(ready, s.step, s.unsold(at), s.missing()) {
		// Unless the next decision is near, the capital would lie idle long after the holdings had been sold.
		if s.layers == 1 {
			s.waiting = append(s.waiting, rest)
			s.positions[rest.symbol].waits = true
		}
	}
	for _, e := range ready {
		if e.weight == 0 {
			continue
		}
		if at.Open && s.stale(s.positions[e.symbol].bar()) {
			s.late = append(s.late, e)
			s.putOff = true
		} else {
			s.size(e)
		}
	}
}

// gather lists as due the entries for a step: the latest decision's, and those that still wait.
func (s *simulation) gather(step int, at framework.Point) {
	s.due = s.due[:0]
	if s.decided {
		s.decided = false
		s.result.Entries += len(s.weights)
		s.tranches = append(s.tranches, tranche{decided: step - s.enter.Ahead, legs: s.spare})
		s.spare = nil
		share := 1 / float64(s.layers)
		for _, w := range s.weights {
			p := &s.positions[w.Symbol]
			if !p.open {
				s.track(w.Symbol, at)
			}
			p.waits = false // the newer weight replaces any that was waiting
			if w.Weight != 0 {
				s.due = append(s.due, entry{symbol: w.Symbol, decided: step - s.enter.Ahead, weight: w.Weight * share})
			}
		}
	}
	for _, e := range s.waiting {
		p := &s.positions[e.symbol]
		wanted := s.Market.TimeOf(step)-s.Market.Calendar[e.decided] <= longestWait &&
			(s.ownClock() || s.trancheOf(e) != nil)
		if e.deferred {
			wanted = s.trancheOf(e) != nil
		}
		if p.waits && wanted {
			s.due = append(s.due, e)
		} else if !e.deferred {
			s.result.Unfilled++
			s.limiter.idle.Idle[NoBar] += math.Abs(e.weight) * float64(s.layers)
		}
		p.waits = false
	}
}

// trancheOf is nil if an entry's tranche has been left.
func (s *simulation) trancheOf(e entry) *tranche {
	for i := len(s.tranches) - 1; i >= 0 && s.tranches[i].decided >= e.decided; i-- {
		if s.tranches[i].decided == e.decided {
			return &s.tranches[i]
		}
	}
	return nil
}

// size turns an entry into units, at its position's mark.
func (s *simulation) size(e entry) {
	p := &s.positions[e.symbol]
	units := e.weight * s.base() / p.mark
	if s.LotSize > 0 {
		units = s.WholeLots(units*p.shares) / p.shares
		s.limiter.idle.Idle[WholeLots] += math.Abs(e.weight-units*p.mark/s.base()) * float64(s.layers)
	}
	s.addLeg(e, units)
}

func (s *simulation) addLeg(e entry, units float64) {
	p := &s.positions[e.symbol]
	p.target += units
	p.legs++
	l := leg{symbol: int32(e.symbol), generation: p.generation, units: units}
	if s.ownClock() {
		l.bars = int32(len(p.bars) + s.leave.Ahead - s.enter.Ahead)
	}
	if t := s.trancheOf(e); t != nil {
		t.legs = append(t.legs, l)
	} else {
		s.overdue = append(s.overdue, l)
	}
	if s.KeepEntries && units != 0 && !e.deferred && e.symbol < len(s.Market.Series) {
		// The symbol may have had no bar at the decision, and the call is then that of its last.
		called := len(p.bars) - 1
		for called > 0 && int(p.bars[called].Step) > e.decided {
			called--
		}
		side := int8(math.Copysign(1, units))
		s.result.Entered = append(s.result.Entered, Entry{p.bars[called].Step, int32(e.symbol), side})
	}
}
