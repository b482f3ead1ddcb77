package portfolio

import (
	"cmp"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// This file has the two limits that steady what a strategy wants: smoothing before it is asked, and a band after.

// smoothed gives the scores as Limits.Smooth makes them, in each stretch between changes.
func (s *Setup) smoothed() [][]framework.Score {
	scores, given := s.Scores, s.Scores
	for _, change := range append([]Change{{Step: s.First, Limits: s.Limits}}, s.Changes...) {
		from := change.Step - s.First
		if s.listsWeights() && change.Smooth != nil {
			given = withZeros(s.Scores, len(s.Market.Series))
		}
		scores = append(scores[:from:from], smooth(given, len(s.Market.Series), change.Smooth)[from:]...)
	}
	return scores
}

// withZeros gives every symbol a score on each step that has any.
func withZeros(byStep [][]framework.Score, symbols int) [][]framework.Score {
	filled := make([][]framework.Score, len(byStep))
	for step, scores := range byStep {
		if scores == nil {
			continue
		}
		filled[step] = make([]framework.Score, symbols)
		for symbol := range symbols {
			filled[step][symbol].Symbol = symbol
		}
		for _, score := range scores {
			filled[step][score.Symbol] = score
		}
	}
	return filled
}

// smooth replaces each score by a mean of its symbol's so far, whose weights halve in each half-life. A step keeps its
// number of calls, which go to the means that are furthest from neutral.
func smooth(byStep [][]framework.Score, symbols int, halfLife *float64) [][]framework.Score {
	if halfLife == nil {
		return byStep
	}
	type average struct {
		mean, weight float64
		step         int
	}
	averages := make([]average, symbols)
	decay := math.Exp2(-1 / *halfLife)
	smoothed := make([][]framework.Score, len(byStep))
	var sizes []float64
	for step, scores := range byStep {
		smoothed[step] = slices.Clone(scores)
		sizes = sizes[:0]
		calls := 0
		for i, score := range scores {
			a := &averages[score.Symbol]
			kept := decay
			if step > a.step+1 {
				kept = math.Pow(decay, float64(step-a.step))
			}
			a.weight = a.weight*kept + 1
			a.mean += (score.Value - a.mean) / a.weight
			a.step = step
			smoothed[step][i] = framework.Score{Symbol: score.Symbol, Value: a.mean}
			sizes = append(sizes, math.Abs(a.mean))
			calls += int(score.Call * score.Call)
		}
		if calls == 0 {
			continue
		}
		least := stats.Select(sizes, len(sizes)-calls)
		for i, score := range smoothed[step] {
			if math.Abs(score.Value) >= least {
				smoothed[step][i].Call = int8(cmp.Compare(score.Value, 0))
			}
		}
	}
	return smoothed
}

// band keeps a position that a strategy has dropped, for as long as its score is near those that it wants.
type band struct {
	// before is what the last decision wanted, with the band.
	before []framework.Weight
	values []float64
}

// ranked is a weight with its symbol's score, signed so that higher is better for its side.
type ranked struct {
	framework.Weight
	merit float64
}

// apply is given the width as a share of the scores. A position that stays takes the place and the weight of the
// weakest newcomer, so the strategy holds as many as it meant to.
func (b *band) apply(weights []framework.Weight, scores []framework.Score, width float64) []framework.Weight {
	wanted := map[int]bool{}
	for _, w := range weights {
		wanted[w.Symbol] = w.Weight != 0
	}
	limit := max(gross(weights), gross(b.before))
	var result []framework.Weight
	for _, side := range []float64{1, -1} {
		before := onSide(b.before, scores, side)
		now := onSide(weights, scores, side)
		least := b.leastToStay(scores, side, now, width)
		wasHeld := map[int]bool{}
		for _, r := range before {
			wasHeld[r.Symbol] = true
		}
		newcomer := len(now) - 1
		for _, r := range before {
			if wanted[r.Symbol] || r.merit < least {
				continue
			}
			for newcomer >= 0 && wasHeld[now[newcomer].Symbol] {
				newcomer--
			}
			if newcomer >= 0 {
				now[newcomer].Symbol = r.Symbol
			} else {
				result = append(result, r.Weight)
			}
		}
		for _, r := range now {
			result = append(result, r.Weight)
		}
	}
	if total := gross(result); total > limit*(1+dust) {
		for i := range result {
			result[i].Weight *= limit / total
		}
	}
	b.before = result
	return append(weights[:0], result...)
}

// onSide lists one side's weights, best first. A symbol with no score is the worst.
func onSide(weights []framework.Weight, scores []framework.Score, side float64) (list []ranked) {
	for _, w := range weights {
		if side*w.Weight <= 0 {
			continue
		}
		merit := math.Inf(-1)
		bySymbol := func(score framework.Score, symbol int) int { return score.Symbol - symbol }
		if i, scored := slices.BinarySearchFunc(scores, w.Symbol, bySymbol); scored {
			merit = side * scores[i].Value
		}
		list = append(list, ranked{w, merit})
	}
	slices.SortStableFunc(list, func(a, b ranked) int { return cmp.Compare(b.merit, a.merit) })
	return list
}

// leastToStay is the merit that lies the band's width beyond as many places as the side has.
func (b *band) leastToStay(scores []framework.Score, side float64, now []ranked, width float64) float64 {
	places := min(len(scores), len(now)+int(width*float64(len(scores))+1e-9))
	if places == 0 {
		return math.Inf(1)
	}
	b.values = b.values[:0]
	for _, score := range scores {
		b.values = append(b.values, side*score.Value)
	}
	return stats.Select(b.values, len(scores)-places)
}
