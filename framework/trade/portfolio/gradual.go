package portfolio

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
)

// smallestWeight is a basis point. A position that is no longer wanted is closed once it has shrunk to that.
const smallestWeight = 1e-4

// stepTowards gives the weights to hold after a decision that changes the whole portfolio: the mean of the decisions
// that overlap, or only a part of the way to that from the holdings.
func (s *simulation) stepTowards(aim []framework.Weight) []framework.Weight {
	symbols := len(s.Market.Series)
	s.held = append(s.held[:0], make([]float64, symbols+1)...)
	for _, holding := range s.holdings() {
		s.held[holding.Symbol] = holding.Weight
	}
	if !s.gradual() && s.overlap() == s.layers {
		return aim
	}
	target := s.meanAim(aim)
	gaps := make([]float64, symbols)
	for symbol, held := range s.held[:symbols] {
		// Older decisions may be from before a ban.
		if !s.limiter.mayShort(symbol) {
			target[symbol] = max(target[symbol], min(0, held))
		}
		gaps[symbol] = target[symbol] - held
	}
	steps, spare := s.steps(gaps)
	weights := aim[:0]
	for symbol, held := range s.held[:symbols] {
		weight := held + steps[symbol]
		if steps[symbol] == gaps[symbol] {
			weight = target[symbol]
		}
		// What is too small to be sold a share at a time is closed.
		if left := math.Abs(weight); target[symbol] == 0 && left <= spare && math.Abs(held) < smallestWeight {
			spare -= left
		} else if weight != 0 {
			weights = append(weights, framework.Weight{Symbol: symbol, Weight: weight})
		}
	}
	return s.limiter.hedge(weights, s.step)
}

// steps gives the part of each gap between a holding and its target that is traded now, and the turnover that is
// left to spare.
func (s *simulation) steps(gaps []float64) (steps []float64, spare float64) {
	share, most := 1.0, math.Inf(1)
	if s.TradeShare != nil {
		share = *s.TradeShare
	}
	if s.MaxTurnover != nil {
		most = *s.MaxTurnover
	}
	// A strategy that keeps to the cap by itself may pass it by rounding.
	if distance := floats.Norm(gaps, 1); share*distance > most*(1+1e-6) {
		const kept = 0.01
		share = (1 - kept) * most / distance
	}
	steps = floats.ScaleTo(make([]float64, len(gaps)), share, gaps)
	if s.MinOrder != nil && share < 1 {
		s.pool(steps, gaps, most)
	}
	return steps, most - floats.Norm(steps, 1)
}

// pool makes steps large enough for min_order. The widest gaps get the money of the others, among the purchases and
// among the sales, so that neither outruns the other.
func (s *simulation) pool(steps, gaps []float64, most float64) {
	const margin = 1.05 // for a fall in equity before the fill
	least := margin * *s.MinOrder / s.base()
	left := map[bool]float64{}
	var symbols []int
	for symbol, step := range steps {
		if step != 0 {
			left[step > 0] += math.Abs(step)
			symbols = append(symbols, symbol)
		}
	}
	// What shrinks comes first, since it makes the room for what grows.
	grows := func(symbol int) int { return min(0, cmp.Compare(s.held[symbol]*gaps[symbol], 0)) }
	slices.SortStableFunc(symbols, func(a, b int) int {
		return cmp.Or(cmp.Compare(grows(a), grows(b)), cmp.Compare(math.Abs(gaps[b]), math.Abs(gaps[a])))
	})
	held := s.held[:len(gaps)]
	room := max(0, floats.Norm(floats.AddTo(make([]float64, len(gaps)), held, gaps), 1)-floats.Norm(held, 1))
	begun := map[bool]bool{}
	for _, symbol := range symbols {
		gap := gaps[symbol]
		buys := gap > 0
		size := min(math.Abs(gap), max(math.Abs(steps[symbol]), least))
		placeable := gap == -s.held[symbol] || !s.TooSmall(size*s.base())
		// The first order of each kind is always placed, or a portfolio could stall for good.
		affordable := !begun[buys] || size <= left[buys]+least/2
		growth := math.Abs(held[symbol]+math.Copysign(size, gap)) - math.Abs(held[symbol])
		steps[symbol] = 0
		if placeable && affordable && size <= most && growth <= room+dust {
			steps[symbol] = math.Copysign(size, gap)
			room -= growth
			left[buys] -= size
			most -= size
			begun[buys] = true
		}
	}
}

// meanAim adds a decision to those that overlap, and gives their mean by symbol.
func (s *simulation) meanAim(aim []framework.Weight) []float64 {
	overlap := s.overlap()
	s.aims = append(s.aims[max(0, len(s.aims)+1-overlap):], slices.Clone(aim))
	mean := make([]float64, len(s.held))
	for _, aim := range s.aims {
		for _, w := range aim {
			mean[w.Symbol] += w.Weight / float64(overlap)
		}
	}
	return mean
}

// keep holds on to the shares of each position that the latest decision leaves as it is, and adds to none with no bar.
// It returns the other entries. Where a decision is only a step, that is added to what a position is now worth, so
// that a move in its price since then causes no order.
func (s *simulation) keep(entries []entry) []entry {
	others := entries[:0]
	for _, e := range entries {
		p := &s.positions[e.symbol]
		held := s.held[e.symbol]
		if s.Mirrored {
			held = -held
		}
		switch {
		case held == 0 || e.decided != s.step-s.enter.Ahead:
		case e.weight == held:
			s.addLeg(e, p.units)
			continue
		case s.gradual() && !p.trading: // What it should have lost is then stuck, and takes up room.
			s.addLeg(e, p.units*max(0, min(1, e.weight/held)))
			continue
		case s.gradual():
			stepped := p.units*p.mark/s.base() + e.weight - held
			if stepped*e.weight <= 0 { // as when a stop has closed it
				continue
			}
			e.weight = stepped
		}
		others = append(others, e)
	}
	return others
}
