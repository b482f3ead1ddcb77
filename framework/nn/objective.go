package nn

import (
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// The losses.
const (
	crossEntropyLoss = "cross-entropy"
	squaredLoss      = "mse"
	huberLoss        = "huber"
	correlationLoss  = "correlation"
)

func (o Objective) loss() string {
	switch {
	case o.Loss != "":
		return o.Loss
	case o.Output == framework.Return:
		return squaredLoss
	}
	return crossEntropyLoss
}

// sum adds up the weighted losses of some rows, which for a correlation are those of one date. It replaces each margin
// with the sum's slope in it.
func (o Objective) sum(l labelled) float64 {
	switch o.loss() {
	case squaredLoss:
		return l.huber(math.Inf(1))
	case huberLoss:
		return l.huber(o.HuberDelta)
	case correlationLoss:
		return l.correlation()
	}
	l.flip()
	defer l.flip()
	return weightedCrossEntropy(l.margins, l.weights)
}

func (l labelled) weight(i int) float64 {
	if l.weights == nil {
		return 1
	}
	return float64(l.weights[i])
}

// huber is e² for an error e within delta, and goes on in a straight line beyond it.
func (l labelled) huber(delta float64) (loss float64) {
	for i, margin := range l.margins {
		e := margin - float64(l.targets[i])
		held := e
		if math.Abs(e) > delta {
			held = math.Copysign(delta, e)
		}
		loss += l.weight(i) * held * (2*e - held)
		l.margins[i] = l.weight(i) * 2 * held
	}
	return loss
}

// leastVariance is added to that of a date's margins, since a new net gives every sample the same.
const leastVariance = 1e-4

// correlation is the total weight times 1 - r, where r is the weighted correlation of margins and targets.
func (l labelled) correlation() float64 {
	m := l.moments()
	if !(m.targetVariance > 0) {
		clear(l.margins)
		return m.weight
	}
	variance := m.marginVariance + leastVariance
	scale := 1 / math.Sqrt(variance*m.targetVariance)
	for i, margin := range l.margins {
		unexplained := float64(l.targets[i]) - m.target - (margin-m.margin)*m.covariance/variance
		l.margins[i] = -l.weight(i) * scale * unexplained
	}
	return m.weight * (1 - m.covariance*scale)
}

// moments are the total weight of some rows, and the weighted means and spreads of their margins and targets.
type moments struct {
	weight, margin, target                     float64
	marginVariance, targetVariance, covariance float64
}

func (l labelled) moments() (m moments) {
	if len(l.margins) == 0 {
		return m
	}
	// Sums start from the first row, so that rounding cannot make a constant seem to vary.
	margin0, target0 := l.margins[0], float64(l.targets[0])
	for i, margin := range l.margins {
		w := l.weight(i)
		x := margin - margin0
		y := float64(l.targets[i]) - target0
		m.weight += w
		m.margin += w * x
		m.target += w * y
		m.marginVariance += w * x * x
		m.targetVariance += w * y * y
		m.covariance += w * x * y
	}
	x, y := m.margin/m.weight, m.target/m.weight
	m.marginVariance = m.marginVariance/m.weight - x*x
	m.targetVariance = m.targetVariance/m.weight - y*y
	m.covariance = m.covariance/m.weight - x*y
	m.margin, m.target = margin0+x, target0+y
	return m
}

// flip turns margins into the log-odds of the wrong class, and back.
func (l labelled) flip() {
	for i, class := range l.targets {
		l.margins[i] *= 1 - 2*float64(class)
	}
}

// crossEntropy sums -log P(class) over examples, given the log-odds of the wrong class, which it replaces with
// the loss's slopes in them. It multiplies probabilities for as long as it can, because a logarithm for each
// would cost as much as a small layer.
func crossEntropy(wrong []float64) float64 {
	// Beyond this a mistake's loss is linear, and a success's slope would underflow in later layers.
	const sure = 25
	logs, product := 0.0, 1.0
	for i, x := range wrong {
		if x > sure {
			logs = logs + x - sure
			wrong[i] = sure
		} else if x < -sure {
			wrong[i] = -sure
		}
	}
	simd.Exp(wrong)
	for i, odds := range wrong {
		product *= 1 + odds
		if product > 1e250 {
			logs += math.Log(product)
			product = 1
		}
		wrong[i] = odds / (1 + odds)
	}
	return logs + math.Log(product)
}

// weightedCrossEntropy is crossEntropy with each example's loss times its weight. Nil weights are all 1.
func weightedCrossEntropy(wrong []float64, weights []float32) float64 {
	if weights == nil {
		return crossEntropy(wrong)
	}
	loss := 0.0
	for i, x := range wrong {
		loss += float64(weights[i]) * (max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))))
	}
	crossEntropy(wrong)
	for i := range wrong {
		wrong[i] *= float64(weights[i])
	}
	return loss
}
