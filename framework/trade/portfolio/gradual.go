package portfolio

import (
	"math"
	"slices"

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
	share := 1.0
	if s.TradeShare != nil {
		share = *s.TradeShare
	}
	distance := 0.0
	for symbol, held := range s.held[:symbols] {
		distance += math.Abs(target[symbol] - held)
	}
	// spare is the turnover left for closing what is too small to trade in steps.
	spare := math.Inf(1)
	if s.MaxTurnover != nil {
		const kept = 0.01
		// A strategy that keeps to the cap by itself may pass it by rounding.
		if share*distance > *s.MaxTurnover*(1+1e-6) {
			share = (1 - kept) * *s.MaxTurnover / distance
		}
		spare = *s.MaxTurnover - share*distance
	}
	weights := aim[:0]
	for symbol, held := range s.held[:symbols] {
		weight := held + share*(target[symbol]-held)
		if share == 1 {
			weight = target[symbol]
		}
		if left := math.Abs(weight); target[symbol] == 0 && left <= spare && s.isCrumb(held, share) {
			spare -= left
		} else if weight != 0 {
			weights = append(weights, framework.Weight{Symbol: symbol, Weight: weight})
		}
	}
	return s.limiter.hedge(weights, s.step)
}

// isCrumb reports whether a holding is too small to be sold a share at a time.
func (s *simulation) isCrumb(held, share float64) bool {
	size := math.Abs(held)
	return size < smallestWeight || s.MinOrder != nil && share*size*s.base() < *s.MinOrder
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

// keep holds on to the shares of each position that the latest decision leaves as it is, or cannot trade now. It
// returns the other entries. Where a decision is only a step, that is added to what a position is now worth, so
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
		case e.weight == held || s.gradual() && !p.trading:
			s.addLeg(e, p.units)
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
