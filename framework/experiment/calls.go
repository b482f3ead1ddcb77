package experiment

import (
	"cmp"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// listCalls lists what a model's figures for calls describe, in order of row: the scores that passed the threshold or,
// if its strategy does not follow those, the positions that it took.
func (e *evaluator) listCalls(m *evaluated, scores [][]framework.Score) (calls []Call, positions bool) {
	notCalled := func(entry portfolio.Entry) bool {
		if int(entry.Step) < e.tested.From {
			return true
		}
		day := scores[int(entry.Step)-e.tested.From]
		i, found := slices.BinarySearchFunc(day, int(entry.Symbol), func(s framework.Score, symbol int) int {
			return s.Symbol - symbol
		})
		return !found || day[i].Call != entry.Side
	}
	positions = e.setup.Traits.Ranking || slices.ContainsFunc(m.account.Entered, notCalled)
	if !positions {
		for row, score := range m.Test.Within(e.grid.Rows(e.tested)).All {
			if side := m.Cuts[int(e.grid.Steps[row])-e.tested.From].Call(score, m.Output); side != 0 {
				calls = append(calls, NewCall(&e.setup, e.grid, row, side))
			}
		}
		return calls, false
	}
	calls = make([]Call, 0, len(m.account.Entered))
	for _, entry := range m.account.Entered {
		row, found := e.grid.Row(int(entry.Symbol), int(entry.Step))
		if found && int(entry.Step) >= e.tested.From {
			calls = append(calls, Call{Row: int32(row), Side: entry.Side})
		}
	}
	slices.SortFunc(calls, func(a, b Call) int { return cmp.Compare(a.Row, b.Row) })
	calls = slices.Compact(calls)
	for i, c := range calls {
		calls[i] = NewCall(&e.setup, e.grid, int(c.Row), c.Side)
	}
	return calls, true
}

// describeCalls marks each call right or wrong, and sums them up.
func (e *evaluator) describeCalls(m *evaluated, positions bool) result.Calls {
	calls := m.calls
	called := stats.NewOutcomes(len(calls), e.labels.Horizon)
	fold := 0
	for i := range calls {
		c, row := &calls[i], int(calls[i].Row)
		for int(e.grid.Steps[row]) >= e.scores.Folds[fold].Test.To {
			fold++
		}
		c.Right = -1
		if !e.labels.Known(row) {
			continue
		}
		class := e.labels.Class(row, e.scores.Folds[fold].Boundary)
		c.Right = 0
		if (c.Side > 0) == (class == 1) {
			c.Right = 1
		}
		score := m.Test.At(row) - m.Output.Neutral()
		if positions { // whose side need not be that of the score
			score = float64(c.Side)
		}
		called.Add(score, class, e.labels.Returns[row], e.grid.Steps[row])
	}
	t := tallyOf(calls, 0)
	return result.Calls{
		Classification: called.Classify().Classification,
		Positions:      positions,
		Count:          t.calls,
		Kept:           stats.Ratio(t.calls, m.Test.Within(e.grid.Rows(e.tested)).Count()),
		LongShare:      stats.Ratio(t.long, t.calls),
		MeanBPS:        t.meanBPS,
	}
}

type tally struct {
	calls, long       int
	accuracy, meanBPS result.Figure
}

// tallyOf counts the calls on one side, or on both if side is 0.
func tallyOf(calls []Call, side int8) tally {
	var t tally
	var right, labelled, earned, priced float64
	for _, c := range calls {
		if c.Side == -side {
			continue
		}
		t.calls++
		if c.Side > 0 {
			t.long++
		}
		if c.Right >= 0 {
			right += float64(c.Right)
			labelled++
		}
		if !math.IsNaN(c.Earned) {
			earned += c.Earned
			priced++
		}
	}
	t.accuracy = stats.Ratio(right, labelled)
	t.meanBPS = stats.Ratio(1e4*earned, priced)
	return t
}

// meanBPS is what the calls would earn on average under each of some setups. A call's bars are fetched once for all.
func (e *evaluator) meanBPS(calls []Call, setups []portfolio.Setup) []result.Figure {
	earned, priced := make([]float64, len(setups)), make([]float64, len(setups))
	for _, c := range calls {
		for i := range setups {
			if other := NewCall(&setups[i], e.grid, int(c.Row), c.Side); !math.IsNaN(other.Earned) {
				earned[i] += other.Earned
				priced[i]++
			}
		}
	}
	means := make([]result.Figure, len(setups))
	for i := range means {
		means[i] = stats.Ratio(1e4*earned[i], priced[i])
	}
	return means
}
