package factors

import (
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// view is the returns as they look across the whole universe, or within groups.
type view struct {
	// groups numbers each row's group from 1, with 0 for none. It is nil for the whole universe.
	groups     []int32
	groupCount int
	// outcomes goes by horizon, and barOutcomes by horizon and reading.
	outcomes    [][]outcome
	barOutcomes [][][]outcome
}

// outcome is a return less its group's mean, and its rank in the group. Both are NaN if it is missing.
type outcome struct{ excess, rank float32 }

func (o outcome) missing() bool { return math.IsNaN(float64(o.rank)) }

func (s *study) newView(groups []float64) *view {
	v := new(view)
	if groups != nil {
		v.groups = make([]int32, s.rows())
		for row, group := range groups[:s.rows()] {
			if !math.IsNaN(group) {
				v.groups[row] = int32(group) + 1
				v.groupCount = max(v.groupCount, int(group)+1)
			}
		}
	}
	// Horizons share their returns of one bar.
	made := map[*float64][]outcome{}
	outcomesOf := func(returns []float64) []outcome {
		if made[&returns[0]] == nil {
			made[&returns[0]] = s.rankReturns(v, returns)
		}
		return made[&returns[0]]
	}
	for _, horizon := range s.Horizons {
		v.outcomes = append(v.outcomes, outcomesOf(horizon.Returns))
		var readings [][]outcome
		for _, returns := range horizon.BarReturns {
			readings = append(readings, outcomesOf(returns))
		}
		v.barOutcomes = append(v.barOutcomes, readings)
	}
	return v
}

func (s *study) rankReturns(v *view, returns []float64) []outcome {
	values := make([]float32, s.rows())
	for row := range values {
		values[row] = float32(returns[row])
	}
	nan := float32(math.NaN())
	outcomes := slices.Repeat([]outcome{{nan, nan}}, len(values))
	const pieces = 16
	parallel.Each(pieces, func(piece int) {
		var r ranker
		for step := s.Steps * piece / pieces; step < s.Steps*(piece+1)/pieces; step++ {
			r.sort(values, 1, s.rowsAt(step))
			for _, x := range r.rank(v, s.Quantiles) {
				outcomes[x.row] = outcome{float32(x.excess), float32(x.rank)}
			}
		}
	})
	return outcomes
}
