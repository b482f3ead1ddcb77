package strategies

import (
	"cmp"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// contender is a holding, or a symbol that could be bought.
type contender struct {
	framework.Weight
	value float64
	// lot settles a tie, differently on each date and with no regard to the alphabet.
	lot uint64
}

func bestFirst(a, b contender) int {
	return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.lot, b.lot))
}

// Plan implements portfolio.Planner.
func (t *TopK) Plan(setup *portfolio.Setup) error {
	t.rescaled = setup.Rescales()
	return nil
}

// dropout holds its choices in equal weights if they are to be rescaled. To hand back the holdings as they are would
// scale them again at each decision.
func (t *TopK) dropout(day *framework.Decision, dst []framework.Weight) []framework.Weight {
	if !t.rescaled {
		return t.replaceWorst(day, dst)
	}
	// One that has lost its score may never trade again, and must not keep its place.
	t.chosen = slices.DeleteFunc(t.chosen, func(w framework.Weight) bool {
		return !slices.ContainsFunc(day.Scores, func(s framework.Score) bool { return s.Symbol == w.Symbol })
	})
	own := *day
	own.Holdings = func() []framework.Weight { return t.chosen }
	dst = t.replaceWorst(&own, dst)
	for i := range dst {
		dst[i].Weight = 1 / float64(max(len(dst), min(t.K, len(day.Scores))))
	}
	t.chosen = append(t.chosen[:0], dst...)
	return dst
}

// replaceWorst is qlib's top-k with dropout. It ranks the holdings together with the best few others, and sells
// those among the worst Drop. The cash is shared equally among the best others, up to K holdings.
func (t *TopK) replaceWorst(day *framework.Decision, dst []framework.Weight) []framework.Weight {
	held, others := t.contenders(day)
	// Another strategy may leave it too many holdings. Sold off slowly, their cash would all go into one purchase.
	if !t.started && len(held) > t.K {
		fresh := *day
		fresh.Holdings = func() []framework.Weight { return nil }
		held, others = t.contenders(&fresh)
	}
	t.started = true
	vacant := t.K - len(held)
	cash := 1.0
	keep := func(c contender) {
		dst = append(dst, c.Weight)
		cash -= c.Weight.Weight
	}
	ranked := slices.Clone(others[:min(len(others), max(0, t.Drop+vacant))])
	for _, c := range held {
		// A halted holding cannot be sold, and must not use up the day's sales for months.
		if trades(day, c.Symbol) {
			ranked = append(ranked, c)
		} else {
			keep(c)
		}
	}
	slices.SortFunc(ranked, bestFirst)
	// With too few others to take their places, fewer holdings go.
	places := max(len(ranked)-t.Drop, t.K-len(dst))
	for place, c := range ranked {
		switch {
		case c.Weight.Weight == 0:
		case place < len(ranked)-t.Drop || place < places && !math.IsInf(c.value, -1):
			keep(c)
		default:
			vacant++
		}
	}
	bought := others[:min(len(others), max(0, vacant))]
	// Where sales have been slow to fill, one purchase must not take all their cash.
	each := min(cash/float64(len(bought)), 2/float64(min(t.K, len(day.Scores))))
	for _, c := range bought {
		if each > 0 {
			dst = append(dst, framework.Weight{Symbol: c.Symbol, Weight: each})
		}
	}
	return dst
}

// trades reports whether a symbol has a bar at the decision.
func trades(day *framework.Decision, symbol int) bool {
	bars := day.History.Bars(symbol, 1)
	return len(bars) == 1 && bars[0].Time == day.Time
}

// contenders gives the holdings, of which one with no score is the worst, and the best of the other symbols in order.
func (t *TopK) contenders(day *framework.Decision) (held, others []contender) {
	holdings := day.Holdings()
	held = make([]contender, len(holdings))
	isHeld := make([]bool, len(day.Scores))
	bySymbol := func(score framework.Score, symbol int) int { return score.Symbol - symbol }
	for i, holding := range holdings {
		held[i] = contender{Weight: holding, value: math.Inf(-1)}
		if at, scored := slices.BinarySearchFunc(day.Scores, holding.Symbol, bySymbol); scored {
			held[i].value, isHeld[at] = day.Scores[at].Value, true
		}
	}
	t.unheld = t.unheld[:0]
	for i, score := range day.Scores {
		if !isHeld[i] {
			t.unheld = append(t.unheld, score)
		}
	}
	// No more than so many can be wanted, but some of the best may have no bar.
	wanted := t.Drop + max(0, t.K-len(held))
	for tried := 0; len(others) < wanted && tried < len(t.unheld); {
		tried = min(len(t.unheld), max(wanted+2, 2*tried))
		least := t.ranker.nth(t.unheld, tried-1)
		others = others[:0]
		for _, score := range t.unheld {
			if score.Value >= least && trades(day, score.Symbol) {
				others = append(others, contender{Weight: framework.Weight{Symbol: score.Symbol}, value: score.Value})
			}
		}
	}
	for _, list := range [][]contender{held, others} {
		for i := range list {
			list[i].lot = xxh3.HashStringSeed(day.History.Symbol(list[i].Symbol), uint64(day.Time))
		}
	}
	slices.SortFunc(others, bestFirst)
	return held, others
}
