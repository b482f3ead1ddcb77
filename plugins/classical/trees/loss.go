package trees

import (
	"cmp"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework/sdk"
)

// objective is what boosting minimises: log loss, the squared error of clipped returns, or a loss of ranking.
type objective struct {
	link link
	// top is the number of places that a ranking is judged on, or 0 for the other losses.
	top       int
	low, high float64 // the range of the targets
	base      float64 // the best constant, before the link
	// span is a size that few residuals pass. Newton's step runs away where odds are extreme, and stops at longestStep.
	span, longestStep float64
}

func newObjective(b boosting, train sdk.Examples) objective {
	link := b.link()
	o := objective{link: link, high: 1, span: 1, longestStep: 10}
	if b.Loss == lambdarank {
		o.top, o.span = b.Top, 4
		return o
	}
	if link == identityLink {
		sorted := slices.Sorted(slices.Values(train.Returns))
		n := len(sorted)
		within := func(share float64) (low, high float64) {
			clipped := min(int(math.Ceil(share*float64(n))), (n-1)/2)
			return float64(sorted[clipped]), float64(sorted[n-1-clipped])
		}
		// Clipping the ends stops a few extreme returns from deciding the splits.
		o.low, o.high = within(b.Clip)
		if o.low == o.high { // The label is rare, and its ends are all there is to learn.
			o.low, o.high = within(0)
		}
		low, high := within(max(b.Clip, 0.01))
		o.span = cmp.Or(high-low, o.high-o.low, 1)
		o.longestStep = math.Inf(1)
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

// unlinked turns a sum of trees into odds, or leaves it as a return.
func (o objective) unlinked(sum float64) float64 {
	if o.link == logisticLink {
		return math.Exp(sum)
	}
	return sum
}

func totalWeight(examples sdk.Examples) (total float64) {
	for i := range examples.Len() {
		total += examples.Weight(i)
	}
	return total
}

func (o objective) targets(examples sdk.Examples) []float32 {
	if o.top > 0 {
		return relevances(examples)
	}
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
	// dates has the start of each date and the end of the last, if the loss is of ranking.
	dates []int
	// measuredOnly says that no tree is grown on them, so that they need no derivatives.
	measuredOnly bool
}

func newPredictions(o objective, m *matrix, examples sdk.Examples) *predictions {
	n := m.rows
	var dates []int
	if o.top > 0 {
		for from := range examples.Dates {
			dates = append(dates, from)
		}
	}
	return &predictions{
		dates:       append(dates, n),
		objective:   o,
		matrix:      m,
		targets:     o.targets(examples),
		weights:     examples.Weights,
		totalWeight: totalWeight(examples),
		current:     slices.Repeat([]float64{o.unlinked(o.base)}, n),
		residuals:   make([]float32, n),
		curvatures:  slices.Repeat([]float32{1}, n),
		spare:       make([]int32, n),
	}
}

// scores are what the trees so far would give.
func (p *predictions) scores() []float64 {
	if p.link != logisticLink {
		return p.current
	}
	scores := make([]float64, len(p.current))
	for i, odds := range p.current {
		scores[i] = odds / (1 + odds)
	}
	return scores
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
	divide := func(n node, rows []int32) int { return p.matrix.divide(pool, n, rows, p.spare) }
	t.route(0, rows, 1, divide, func(at int32, rows []int32) { p.shift(t[at].Value, rows) })
}

// measure updates the derivatives and returns the mean loss, which is NaN without rows.
func (p *predictions) measure(pool *workerPool) float64 {
	if p.top > 0 {
		return p.measureRanking(pool)
	}
	losses := make([]float64, chunks(len(p.targets)))
	pool.each(len(losses), func(i int) {
		if p.link == logisticLink {
			losses[i] = logLoss(chunkOf(p.targets, i), chunkOf(p.current, i), chunkOf(p.residuals, i),
				chunkOf(p.curvatures, i))
		} else {
			losses[i] = squaredLoss(chunkOf(p.targets, i), chunkOf(p.current, i), chunkOf(p.residuals, i))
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
		loss += float64(weights[i]) * o.lossOf(target, current[i])
	}
	return loss
}

// lossOf is one example's loss, given its odds or its predicted return.
func (o objective) lossOf(target float32, current float64) float64 {
	if o.link == logisticLink {
		residual := float64(target) - 1 + 1/(1+current)
		return -math.Log(1 + leastLikelihood - math.Abs(residual))
	}
	residual := float64(target) - current
	return residual * residual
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

func squaredLoss(targets []float32, current []float64, residuals []float32) float64 {
	loss := 0.0
	for i, target := range targets {
		residual := float64(target) - current[i]
		loss += residual * residual
		residuals[i] = float32(residual)
	}
	return loss
}
