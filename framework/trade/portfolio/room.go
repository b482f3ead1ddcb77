package portfolio

import (
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// unsold lists what should be sold at a point and cannot be, as signed shares of equity.
func (s *simulation) unsold(at framework.Point) (stuck []framework.Weight) {
	for _, symbol := range s.open {
		p := &s.positions[symbol]
		side := math.Copysign(1, p.units)
		excess := side*p.units - max(0, side*p.target)
		if excess <= dust*side*p.units || symbol == len(s.Market.Series) {
			continue
		}
		if p.trading && !s.locked(p.bars, at.Price(p.bar()), -side) {
			excess -= s.room(symbol, p) / p.shares
		}
		if excess > 0 {
			stuck = append(stuck, framework.Weight{Symbol: symbol, Weight: side * excess * p.mark / s.base()})
		}
	}
	return stuck
}

// missing lists what is wanted of the symbols that have no bar, and is not held, as signed shares of equity.
func (s *simulation) missing() (missing []framework.Weight) {
	add := func(symbol int, weight float64) {
		p := &s.positions[symbol]
		side := math.Copysign(1, weight)
		if lack := side*weight - max(0, side*p.units*p.mark/s.base()); lack > 0 && symbol < len(s.Market.Series) {
			missing = append(missing, framework.Weight{Symbol: symbol, Weight: side * lack})
		}
	}
	for _, e := range s.waiting {
		add(e.symbol, e.weight)
	}
	for _, w := range s.absences.dropped {
		if p := &s.positions[w.Symbol]; !p.waits && (!p.open || !p.trading) {
			add(w.Symbol, w.Weight/float64(s.layers))
		}
	}
	return missing
}

// exposure is the sums of some weights' sizes, and of the weights.
type exposure struct{ gross, net float64 }

func (e *exposure) add(weight float64) {
	e.gross += math.Abs(weight)
	e.net += weight
}

// makeRoom shrinks the newest of a step's entries by as much as what should have gone takes the account past its
// limits. That is the stuck holdings, the overdue legs, and the entries that come late. What is missing upsets
// the net and the hedge as much. It returns what it has cut.
func (s *simulation) makeRoom(entries []entry, step int, stuck, missing []framework.Weight) (cut []entry) {
	isNew := func(e entry) bool { return e.decided == step-s.enter.Ahead || e.deferred }
	// Late entries come after the new ones.
	if len(entries) == 0 ||
		len(stuck)+len(missing)+len(s.overdue) == 0 && entries[len(entries)-1].decided == step-s.enter.Ahead {
		return nil
	}
	var lingering, total exposure
	for _, l := range s.overdue {
		lingering.add(l.units * s.positions[l.symbol].mark / s.base())
	}
	for _, symbol := range s.open {
		if symbol < len(s.Market.Series) {
			total.add(s.positions[symbol].target * s.positions[symbol].mark / s.base())
		}
	}
	for _, w := range stuck {
		s.positions[w.Symbol].stuck = w.Weight
	}
	// The part of an entry that a stuck holding already fills takes no more room, and cannot be given up.
	fixed := make([]float64, len(entries))
	var long, short float64
	for i, e := range entries {
		if p := &s.positions[e.symbol]; p.stuck*e.weight > 0 {
			fixed[i] = math.Copysign(min(math.Abs(p.stuck), math.Abs(e.weight)), e.weight)
			p.stuck -= fixed[i]
		}
		if !isNew(e) {
			lingering.add(e.weight)
			fixed[i] = e.weight
		}
		if e.symbol < len(s.Market.Series) {
			total.add(e.weight)
			long += max(0, e.weight-fixed[i])
			short += max(0, fixed[i]-e.weight)
		}
	}
	for _, w := range stuck {
		p := &s.positions[w.Symbol]
		lingering.add(p.stuck)
		total.add(p.stuck)
		p.stuck = 0
	}
	for _, w := range missing {
		lingering.net -= w.Weight
	}

	keepLong, keepShort := s.sharesToKeep(lingering, total, long, short)
	for i, e := range entries {
		keep := keepLong
		switch {
		case e.symbol == len(s.Market.Series):
			keep = s.hedgeToKeep(e.weight, missing, step)
		case e.weight < 0:
			keep = keepShort
		}
		entries[i].weight = fixed[i] + keep*(e.weight-fixed[i])
		if keep < 1 && e.weight != fixed[i] {
			cut = append(cut, entry{e.symbol, e.decided, e.weight - entries[i].weight, true})
		}
	}
	return cut
}

// sharesToKeep says how much of the new long and short weights fit beside what lingers.
func (s *simulation) sharesToKeep(lingering, total exposure, long, short float64) (keepLong, keepShort float64) {
	var own, hedge float64
	for _, w := range s.weights {
		if w.Symbol < len(s.Market.Series) {
			own += math.Abs(w.Weight)
		} else {
			hedge = math.Abs(w.Weight)
		}
	}
	// With no limit set, a halt is still no reason to borrow.
	limit := s.limiter.maxGross - hedge
	if !s.result.Additive {
		limit = min(limit, max(1, own))
	}
	newLong, newShort := long, short
	shrink := func(fromLong, fromShort float64) {
		long -= fromLong
		short -= fromShort
		for _, e := range []*exposure{&lingering, &total} {
			e.gross -= fromLong + fromShort
			e.net -= fromLong - fromShort
		}
	}
	limitNet := func() {
		if s.MaxNet == nil || total.net*lingering.net <= 0 {
			return
		}
		switch excess := min(math.Abs(lingering.net), math.Abs(total.net)-*s.MaxNet); {
		case excess <= dust:
		case total.net > 0:
			shrink(min(excess, long), 0)
		default:
			shrink(0, min(excess, short))
		}
	}
	// The net comes first, since what it cuts may be all the room that is needed.
	limitNet()
	if excess := min(lingering.gross, total.gross-limit); excess > dust && long+short > 0 {
		share := min(1, excess/(long+short))
		shrink(share*long, share*short)
		limitNet()
	}
	return shareLeft(long, newLong), shareLeft(short, newShort)
}

func shareLeft(left, of float64) float64 {
	if of == 0 {
		return 1
	}
	return left / of
}

// hedgeToKeep leaves out the part of a hedge that is for missing positions. It is for what is held, stuck or not.
func (s *simulation) hedgeToKeep(hedge float64, missing []framework.Weight, step int) float64 {
	if len(missing) == 0 {
		return 1
	}
	hedged := s.limiter.hedge(slices.Clip(missing), step-s.enter.Ahead)
	return min(1, max(0, 1-hedged[len(hedged)-1].Weight/hedge))
}
