package factors

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
)

// sample is the rows of some evenly spaced dates, on which factors are compared with each other.
type sample struct {
	size int
	// starts gives each of its steps' first place.
	starts map[int]int
}

func (s *study) newSample() sample {
	// These give a correlation to about 0.02.
	const rowsWanted, datesWanted = 16_000, 24
	every := max(1, min(s.rows()/rowsWanted, s.Steps/datesWanted))
	out := sample{starts: map[int]int{}}
	for step := s.Steps - 1; step >= 0; step -= every {
		out.starts[step] = out.size
		out.size += s.rowsAt(step).Len()
	}
	return out
}

// keep copies a step's ranks, if it is one of the sample's.
func (s sample) keep(ranks []float64, step int, rows dataset.Range, today []ranked) {
	start, sampled := s.starts[step]
	if !sampled {
		return
	}
	for _, x := range today {
		ranks[start+int(x.row)-rows.From] = x.rank
	}
}

// cluster returns the factors from the strongest down. Each joins the leader that it is most like, if it is alike
// enough, and otherwise leads a cluster of its own. A missing rank counts as the middle one. It rescales the ranks.
func cluster(found []result.Factor, ranks [][]float64, alike float64) (sorted []result.Factor) {
	var leaders []int
	for _, i := range strongestFirst(found) {
		if length := floats.Norm(ranks[i], 2); length > 0 {
			floats.Scale(1/length, ranks[i])
		}
		f := found[i]
		f.Cluster, f.Correlation = f.Name, 1
		closest := alike - 1e-9 // so that copies are alike even at 1
		for _, leader := range leaders {
			if correlation := floats.Dot(ranks[i], ranks[leader]); math.Abs(correlation) > closest {
				closest = math.Abs(correlation)
				f.Cluster, f.Correlation = found[leader].Name, result.Figure(max(-1, min(1, correlation)))
			}
		}
		if f.Cluster == f.Name {
			leaders = append(leaders, i)
		}
		sorted = append(sorted, f)
	}
	return sorted
}
