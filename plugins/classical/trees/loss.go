package trees

import (
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework/sdk"
)

// objective is what boosting minimises: log loss, or the squared error of clipped returns.
type objective struct {
	link      link
	low, high float64 // the range of the targets
	base      float64 // the best constant, before the link
}

func newObjective(link link, train sdk.Examples) objective {
	o := objective{link: link, high: 1}
	n := train.Len()
	if link == identityLink {
		// Clipping each hundredth at the ends stops a few extreme returns from deciding the splits.
		sorted := slices.Sorted(slices.Values(train.Returns))
		clipped := min((n+99)/100, (n-1)/2)
		o.low = float64(sorted[clipped])
		o.high = float64(sorted[n-1-clipped])
	}
	sum, weight := 0.0, totalWeight(train)
	for i, target := range o.targets(train) {
		sum += float64(target) * train.Weight(i)
	}
	o.base = sum / weight
	if link == logisticLink {
		o.base = math.Log((sum + 0.5) / (weight - sum + 0.5)) // The halves keep it finite with one class.
	}
	return o
}

func totalWeight(examples sdk.Examples) (total float64) {
	for i := range examples.Len() {
		total += examples.Weight(i)
	}
	return total
}

func (o objective) targets(examples sdk.Examples) []float32 {
	targets := make([]float32, examples.Len())
	for i := range targets {
		if o.link == logisticLink {
			targets[i] = float32(examples.Classes[i])
		} else {
			targets[i] = max(float32(o.low), min(float32(o.high), examples.Returns[i]))
		}
	}
	return targets
}

// usualCurvature is the loss's second derivative when little can be predicted. Splits are chosen as if every row
// had it, which halves the size of a histogram; leaves take their values from the true one.
func (o objective) usualCurvature() float64 {
	if o.link == logisticLink {
		return 0.25
	}
	return 1
}

// predictions follow a set of examples as trees are added.
type predictions struct {
	objective
	matrix  *matrix
	targets []float32
	// weights are nil if all count alike.
	weights     []float32
	totalWeight float64
	// current holds returns, or the odds of up: multiplying odds spares an exponential a row and tree.
	current []float64
	// residuals and curvatures are as of the last call of measure.
	residuals, curvatures []float32
	spare                 []int32
}

func newPredictions(o objective, m *matrix, examples sdk.Examples) *predictions {
	n := m.rows
	start := o.base
	if o.link == logisticLink {
		start = math.Exp(start)
	}
	return &predictions{
		objective:   o,
		matrix:      m,
		targets:     o.targets(examples),
		weights:     examples.Weights,
		totalWeight: totalWeight(examples),
		current:     slices.Repeat([]float64{start}, n),
		residuals:   make([]float32, n),
		curvatures:  slices.Repeat([]float32{1}, n),
		spare:       make([]int32, n),
	}
}

// sum adds up the weighted derivatives of some rows. The curvature starts from a penalty.
func (p *predictions) sum(rows []int32, penalty float64) (residual, curvature float64) {
	curvature = penalty
	if p.weights == nil {
		for _, row := range rows {
			residual += float64(p.residuals[row])
			curvature += float64(p.curvatures[row])
		}
		return residual, curvature
	}
	for _, row := range rows {
		residual += float64(p.weights[row] * p.residuals[row])
		curvature += float64(p.weights[row] * p.curvatures[row])
	}
	return residual, curvature
}

// shift adds a leaf's value to the predictions of its rows.
func (p *predictions) shift(value float32, rows []int32) {
	current := p.current
	if p.link == identityLink {
		for _, row := range rows {
			current[row] += float64(value)
		}
		return
	}
	factor := math.Exp(float64(value))
	for _, row := range rows {
		current[row] *= factor
	}
}

// add applies a tree to rows that it was not grown on.
func (p *predictions) add(pool *workerPool, t tree, rows []int32) {
	t.route(0, rows, func(n node, rows []int32) int { return p.matrix.divide(pool, n, rows, p.spare) }, p.shift)
}

// measure updates the derivatives and returns the mean loss, which is NaN without rows.
func (p *predictions) measure(pool *workerPool) float64 {
	losses := make([]float64, chunks(len(p.targets)))
	pool.each(len(losses), func(i int) {
		if p.link == logisticLink {
			losses[i] = logLoss(chunkOf(p.targets, i), chunkOf(p.current, i), chunkOf(p.residuals, i),
				chunkOf(p.curvatures, i))
		} else {
			losses[i] = squaredLoss(chunkOf(p.targets, i), chunkOf(p.current, i), chunkOf(p.residuals, i), p.high-p.low)
		}
		if p.weights != nil {
			losses[i] = p.weightedLoss(chunkOf(p.targets, i), chunkOf(p.current, i), chunkOf(p.weights, i))
		}
	})
	total := 0.0
	for _, loss := range losses {
		total += loss
	}
	return total / p.totalWeight
}

// leastLikelihood keeps the log loss of a sure mistake finite.
const leastLikelihood = 1e-15

func (o objective) weightedLoss(targets []float32, current []float64, weights []float32) (loss float64) {
	for i, target := range targets {
		if o.link == logisticLink {
			residual := float64(target) - 1 + 1/(1+current[i])
			loss -= float64(weights[i]) * math.Log(1+leastLikelihood-math.Abs(residual))
		} else {
			residual := float64(target) - current[i]
			loss += float64(weights[i]) * residual * residual
		}
	}
	return loss
}

func logLoss(classes []float32, odds []float64, residuals, curvatures []float32) float64 {
	const nearUnderflow = 1e-280
	loss, likelihood := 0.0, 1.0 // One logarithm serves hundreds of rows.
	for i, class := range classes {
		down := 1 / (1 + odds[i])
		residual := float64(class) - 1 + down
		residuals[i] = float32(residual)
		curvatures[i] = float32(down * (1 - down))
		likelihood *= 1 + leastLikelihood - math.Abs(residual)
		if likelihood < nearUnderflow {
			loss -= math.Log(likelihood)
			likelihood = 1
		}
	}
	return loss - math.Log(likelihood)
}

// squaredLoss keeps each residual within span of zero, as those of classes are within 1.
func squaredLoss(targets []float32, current []float64, residuals []float32, span float64) float64 {
	loss := 0.0
	for i, target := range targets {
		residual := float64(target) - current[i]
		loss += residual * residual
		if math.Abs(residual) > span {
			residual = math.Copysign(span, residual)
		}
		residuals[i] = float32(residual)
	}
	return loss
}
