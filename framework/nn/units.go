package nn

import (
	"cmp"
	"context"
	"math"

	"github.com/candlebench/candlebench/framework"
)

// units turn a margin into a return: Centre + Scale × margin. They are zero for a net that gives probabilities.
type units struct{ Centre, Scale float64 }

// unitsOf standardises returns, so that one learning rate suits any label.
func (o Objective) unitsOf(train framework.Examples) units {
	if o.Output != framework.Return {
		return units{}
	}
	var l labelled
	l.pick(make([]float64, train.Len()), train.Returns, train.Weights)
	m := l.moments()
	return units{m.target, cmp.Or(math.Sqrt(max(0, m.targetVariance)), 1)}
}

// targets is what the margins of some examples are compared with, or NaN for an example with no outcome.
func (u units) targets(e framework.Examples) []float32 {
	targets := make([]float32, e.Len())
	for i := range targets {
		switch {
		case !e.Labelled(i):
			targets[i] = float32(math.NaN())
		case u == units{}:
			targets[i] = float32(e.Classes[i])
		default:
			targets[i] = float32((float64(e.Returns[i]) - u.Centre) / u.Scale)
		}
	}
	return targets
}

// scores replaces margins with what they mean.
func (u units) scores(margins []float64) {
	if u == (units{}) {
		logistic(margins)
		return
	}
	for i, margin := range margins {
		margins[i] = u.Centre + u.Scale*margin
	}
}

// calibrate gives units to a net that has learned a correlation, which leaves the level and size of its margins open.
// It regresses returns on margins within dates, over some of the training examples.
func (s *scorer) calibrate(ctx context.Context, train framework.Examples) (units, error) {
	const enough = 50_000
	var some []int32
	date, stride := 0, ceil(train.Len(), enough)
	for from, to := range train.Dates {
		for i := from; i < to && date%stride == 0; i++ {
			some = append(some, int32(i))
		}
		date++
	}
	train = train.Pick(some)
	margins := make([]float64, train.Len())
	if err := s.run(ctx, train.Samples, margins, func([]float64) {}); err != nil {
		return units{}, err
	}
	var l labelled
	var covariance, variance float64
	for from, to := range train.Dates {
		date := train.Part(from, to)
		l.pick(margins[from:to], date.Returns, date.Weights)
		m := l.moments()
		covariance += m.weight * m.covariance
		variance += m.weight * (m.marginVariance + leastVariance)
	}
	l.pick(margins, train.Returns, train.Weights)
	all := l.moments()
	// Even a net that has learned nothing keeps the order of its scores.
	slope := 1e-6 * s.units.Scale
	if covariance > slope*variance {
		slope = covariance / variance
	}
	return units{all.target - slope*all.margin, slope}, nil
}
