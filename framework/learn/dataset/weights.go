package dataset

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// Weights says how much each training example counts.
type Weights struct {
	HalfLife *framework.Span `json:"half_life,omitempty" help:"an example this much older counts half as much, such as 2y or 500b"`
	Overlap  bool            `json:"overlap,omitempty" help:"an example counts less the more labels of its symbol share its bars"`
}

// uniqueness is, for each cell, the mean over its label's bars of one over the number of labels that span the bar
// (López de Prado, 2018). It is given the number of bars that each label spans.
func uniqueness(engine *formula.Engine, lives []float64) []float64 {
	weights := make([]float64, len(lives))
	for symbol, series := range engine.Market().Series {
		first := engine.Cell(symbol, 0)
		end := func(bar int) int { return min(len(series.Bars), bar+int(lives[first+bar])) }
		// Here a label spans the bars from its own to the one before its end.
		ending := make([]int, len(series.Bars)+1)
		shares := make([]float64, len(series.Bars)+1) // the sum over the bars before
		open := 0
		for bar := range series.Bars {
			if !series.Bars[bar].Excluded {
				open++
				ending[end(bar)]++
			}
			open -= ending[bar]
			shares[bar+1] = shares[bar] + 1/float64(max(1, open))
		}
		for bar := range series.Bars {
			weights[first+bar] = (shares[end(bar)] - shares[bar]) / float64(end(bar)-bar)
		}
	}
	return weights
}

// WeightsOf gives the weights of some examples, or nil if they all count alike. One that is known at the given time
// has no less weight for its age. They are not yet scaled to a mean of 1.
func (l *Labels) WeightsOf(s Set, now framework.Time) []float32 {
	if l.Weights == (Weights{}) {
		return nil
	}
	const least = 1e-9 // so that none is zero
	weights := make([]float32, s.Len())
	for i, row := range s.GridRows {
		weight := 1.0
		if l.uniqueness != nil {
			weight = l.uniqueness[row]
		}
		if halfLife := l.Weights.HalfLife; halfLife != nil {
			weight *= math.Exp2(-halfLife.Between(l.grid.Market, s.Times[i], now))
		}
		weights[i] = float32(max(weight, least))
	}
	return weights
}

// Weighted makes examples ready for a model. If it takes weights, they are scaled to a mean of 1. If not, each
// example is kept with a chance in proportion to its weight. In whole dates, the others lose only their outcomes.
func Weighted(e framework.Examples, takesWeights, wholeDates bool, seed uint64) framework.Examples {
	var weights []float32
	sum := 0.0
	for i, weight := range e.Weights {
		if e.Labelled(i) {
			weights = append(weights, weight)
			sum += float64(weight)
		}
	}
	if weights == nil {
		return e
	}
	if takesWeights {
		for i := range e.Weights {
			if e.Labelled(i) {
				e.Weights[i] *= float32(float64(len(weights)) / sum)
			}
		}
		return e
	}
	// The few examples that overlap no others must not thin out all the rest.
	slices.Sort(weights)
	sure := weights[len(weights)*99/100]
	random := rand.New(rand.NewPCG(seed, 1))
	var kept []int32
	for i, weight := range e.Weights {
		if random.Float32()*sure < weight {
			kept = append(kept, int32(i))
		} else if wholeDates {
			unlabel(e, i)
		}
	}
	e.Weights = nil
	if wholeDates {
		return e
	}
	return e.Pick(kept)
}
