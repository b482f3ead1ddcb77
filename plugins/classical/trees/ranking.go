package trees

import (
	"math"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk"
)

// This file is LambdaRank (Burges, 2010), with each date as a query.

// grades is the number of equal parts that a date's returns are sorted into.
const grades = 5

func checkRankable(train sdk.Examples) error {
	for from, to := range train.Dates {
		if to-from > 1 {
			return nil
		}
	}
	return framework.Inputf("loss: lambdarank compares the symbols of a date, and no date has more than one; " +
		"use mse, or more symbols")
}

// relevances gives each example 2^grade - 1, for the grade of its return among its date's. Equal returns share one.
func relevances(e sdk.Examples) []float32 {
	values := make([]float32, e.Len())
	for from, to := range e.Dates {
		sorted := slices.Sorted(slices.Values(e.Returns[from:to]))
		for i := from; i < to; i++ {
			below, _ := slices.BinarySearch(sorted, e.Returns[i])
			values[i] = float32(int(1)<<(grades*below/len(sorted)) - 1)
		}
	}
	return values
}

// measureRanking updates the derivatives, and returns one less the mean NDCG of the dates.
func (p *predictions) measureRanking(pool *workerPool) float64 {
	dates := len(p.dates) - 1
	ndcgs := make([]float64, dates)
	rankers := sync.Pool{New: func() any { return &ranker{top: p.top} }}
	pool.each(dates, func(date int) {
		r := rankers.Get().(*ranker)
		defer rankers.Put(r)
		from, to := p.dates[date], p.dates[date+1]
		ndcgs[date] = r.rank(p.current[from:to], p.targets[from:to])
		if !p.measuredOnly {
			r.derive(p.residuals[from:to], p.curvatures[from:to])
		}
	})
	sum := 0.0
	for _, ndcg := range ndcgs {
		sum += ndcg
	}
	return 1 - sum/float64(dates)
}

// newtonSteps gives each row's residual over its curvature, and weights in proportion to the curvatures, whose mean it
// also returns. Those near the top of a ranking are many times the others', so splits must allow for them.
func (p *predictions) newtonSteps() (steps []float32, _ wholeWeights, mean float64) {
	const least = 1e-20
	steps, weights := make([]float32, len(p.residuals)), make([]float32, len(p.residuals))
	for i, curvature := range p.curvatures {
		steps[i] = p.residuals[i] / (curvature + least)
		weights[i] = curvature + least
		if p.weights != nil {
			weights[i] *= p.weights[i]
		}
		mean += float64(weights[i]) / float64(len(weights))
	}
	whole := newWholeWeights(weights)
	whole.unit *= mean
	return steps, whole, mean
}

// ranker holds one date's examples, best score first.
type ranker struct {
	top       int
	keys      []uint64
	places    []place
	discounts []float64
	// ideal is the greatest discounted gain that any order has.
	ideal float64
}

type place struct {
	row                    int
	score, odds, relevance float64
	residual, curvature    float64
}

// rank sorts a date by its scores, and returns their NDCG:
//
//	Σ relevance / log₂(1 + place), over the top places, as a share of the most that this can be
func (r *ranker) rank(scores []float64, relevances []float32) (ndcg float64) {
	for len(r.discounts) < len(scores) {
		r.discounts = append(r.discounts, 1/math.Log2(float64(2+len(r.discounts))))
	}
	var counts [1 << grades]int
	r.keys, r.places = r.keys[:0], r.places[:0]
	for row, score := range scores {
		// These bits are in the opposite order to the scores, and plain numbers sort fastest.
		bits := math.Float32bits(float32(score))
		bits ^= ^uint32(int32(bits)>>31) >> 1
		r.keys = append(r.keys, uint64(bits)<<32|uint64(row))
		counts[int(relevances[row])]++
	}
	slices.Sort(r.keys)
	for _, key := range r.keys {
		row := int(uint32(key))
		r.places = append(r.places, place{row: row, score: scores[row], relevance: float64(relevances[row])})
	}
	gain, best := 0.0, len(counts)-1
	r.ideal = 0
	for i := range min(r.top, len(scores)) {
		for counts[best] == 0 {
			best--
		}
		counts[best]--
		r.ideal += float64(best) * r.discounts[i]
		gain += r.places[i].relevance * r.discounts[i]
	}
	if r.ideal == 0 {
		return 1
	}
	return gain / r.ideal
}

// derive gives each example the sum of its pairs' logistic derivatives, each times the change in NDCG if the two were
// swapped. One of a pair must be in the top places. Pairs and dates are damped as in LightGBM.
func (r *ranker) derive(residuals, curvatures []float32) {
	places := r.places
	for i := range places {
		places[i].odds = math.Exp(max(places[i].score-places[0].score, -700))
	}
	varied := places[0].score != places[len(places)-1].score
	total := 0.0
	for i := range min(r.top, len(places)) {
		a := &places[i]
		for j := i + 1; j < len(places); j++ {
			b := &places[j]
			if a.relevance == b.relevance {
				continue
			}
			// Swap is positive if a is rightly first.
			swap := (a.relevance - b.relevance) * (r.discounts[i] - r.discounts[j]) / r.ideal
			if varied {
				swap /= 0.01 + a.score - b.score
			}
			upset := b.odds / (a.odds + b.odds) // the chance that b is the better
			pull := swap * (upset + float64(oneIf(swap < 0))*(1-2*upset))
			curvature := math.Abs(swap) * upset * (1 - upset)
			a.residual += pull
			b.residual -= pull
			a.curvature += curvature
			b.curvature += curvature
			total += 2 * math.Abs(pull)
		}
	}
	damping := 1.0
	if total > 0 {
		damping = math.Log2(1+total) / total
	}
	for _, p := range places {
		residuals[p.row], curvatures[p.row] = float32(damping*p.residual), float32(damping*p.curvature)
	}
}
