package strategies

import (
	"cmp"
	"errors"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// ranker finds the day's extreme scores without sorting them all.
type ranker struct{ values []float64 }

// nth returns the score that has n above it.
func (r *ranker) nth(scores []framework.Score, n int) float64 {
	r.values = r.values[:0]
	for _, score := range scores {
		r.values = append(r.values, score.Value)
	}
	return stats.Select(r.values, len(scores)-1-n)
}

// TopK holds the highest scores. Symbols that tie for the last places share them.
type TopK struct {
	K      int `json:"k" min:"1" max:"100000" help:"symbols held, each with 1/k of equity"`
	Buffer int `json:"buffer" min:"0" max:"100000" help:"a holding stays until it falls below rank k + buffer"`
	Drop   int `json:"drop" min:"0" max:"100000" help:"replace at most this many holdings at a decision, and never resize the rest"`

	ranker ranker
	best   []candidate
	unheld []framework.Score
	// started says that it has made a decision with Drop.
	started bool
	// Where limits rescale its weights, it ranks its own last choices in place of the holdings.
	rescaled bool
	chosen   []framework.Weight
}

// candidate is a symbol with the share of one place that it has.
type candidate struct {
	symbol int
	value  float64
	held   bool
	share  float64
}

// Validate implements part.Validator.
func (t *TopK) Validate() error {
	if t.Drop > 0 && t.Buffer > 0 {
		return errors.New("drop and buffer are two ways to keep a holding; remove one")
	}
	return nil
}

// Traits implements framework.Declarer.
func (t *TopK) Traits() framework.Traits {
	traits := framework.Traits{Ranking: true, LongOnly: true, MaxWeight: 1 / float64(t.K)}
	if t.Drop > 0 { // Its holdings are never resized, so they may grow to any weight.
		traits.Whole = true
		traits.MaxWeight = 1
	}
	return traits
}

// Weights implements framework.Strategy.
func (t *TopK) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	if t.Drop > 0 {
		return t.dropout(day, dst), nil
	}
	n := min(t.K+t.Buffer, len(day.Scores))
	if n == 0 {
		return dst, nil
	}
	least := t.ranker.nth(day.Scores, n-1)
	held := map[int]bool{}
	for _, holding := range day.Holdings() {
		held[holding.Symbol] = true
	}
	t.best = t.best[:0]
	for _, score := range day.Scores {
		if score.Value >= least {
			t.best = append(t.best, candidate{score.Symbol, score.Value, held[score.Symbol], 1})
		}
	}
	if len(t.best) > t.K && !slices.ContainsFunc(day.Scores, func(s framework.Score) bool { return s.Value != least }) {
		// Scores that are all the same pick nothing new.
		t.best = slices.DeleteFunc(t.best, func(c candidate) bool { return !c.held })
	}
	// Among equal scores a holding comes first, since swapping it would only cost.
	fill(t.best, n, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.value, a.value), heldFirst(a, b)) })
	fill(t.best, t.K, func(a, b candidate) int { return cmp.Or(heldFirst(a, b), cmp.Compare(b.value, a.value)) })
	for _, c := range t.best {
		if c.share > 0 {
			dst = append(dst, framework.Weight{Symbol: c.symbol, Weight: c.share / float64(t.K)})
		}
	}
	return dst, nil
}

func heldFirst(a, b candidate) int {
	switch {
	case a.held == b.held:
		return 0
	case a.held:
		return -1
	}
	return 1
}

// fill gives some places to the candidates in an order, and cuts their shares to what is left.
func fill(candidates []candidate, places int, order func(a, b candidate) int) {
	slices.SortFunc(candidates, order)
	left := float64(places)
	for from, to := 0, 0; from < len(candidates); from = to {
		wanted := 0.0
		for to < len(candidates) && order(candidates[from], candidates[to]) == 0 {
			wanted += candidates[to].share
			to++
		}
		for i := from; i < to && wanted > left; i++ {
			candidates[i].share *= left / wanted
		}
		left -= wanted
		if left < 1e-9 {
			left = 0
		}
	}
}

// LongShort is neutral to the market: half of equity long, and half short in as many symbols.
// Symbols that tie for a side's last places share them.
type LongShort struct {
	Quantile float64 `json:"quantile" above:"0" max:"0.5" help:"share of the day's symbols on each side; at least one"`

	ranker ranker
}

// Ranking implements framework.Ranking.
func (*LongShort) Ranking() {}

// Weights implements framework.Strategy.
func (l *LongShort) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	total := len(day.Scores)
	if total < 2 {
		return dst, nil
	}
	n := max(1, int(l.Quantile*float64(total)+1e-9))
	top := l.ranker.nth(day.Scores, n-1)
	bottom := l.ranker.nth(day.Scores, total-n)
	if top == bottom {
		// The same score would be both long and short, so only those beyond it count.
		above, _ := beyond(day.Scores, 1, top)
		below, _ := beyond(day.Scores, -1, top)
		n = min(above, below)
		if n == 0 {
			return dst, nil
		}
		top = l.ranker.nth(day.Scores, n-1)
		bottom = l.ranker.nth(day.Scores, total-n)
	}
	return takeSide(takeSide(dst, day.Scores, 1, top, n), day.Scores, -1, bottom, n), nil
}

// takeSide puts half of equity in the n scores that are furthest to one side, the last of which is edge.
func takeSide(dst []framework.Weight, scores []framework.Score, side, edge float64, n int) []framework.Weight {
	further, tied := beyond(scores, side, edge)
	place := side / float64(2*n)
	for _, score := range scores {
		if score.Value == edge {
			dst = append(dst, framework.Weight{
				Symbol: score.Symbol,
				Weight: place * (float64(n-further) / float64(tied)),
			})
		} else if side*score.Value > side*edge {
			dst = append(dst, framework.Weight{Symbol: score.Symbol, Weight: place})
		}
	}
	return dst
}

// beyond counts the scores that are further to one side than an edge, and those at it.
func beyond(scores []framework.Score, side, edge float64) (further, tied int) {
	for _, score := range scores {
		if side*score.Value > side*edge {
			further++
		} else if score.Value == edge {
			tied++
		}
	}
	return further, tied
}
