package nn

import (
	"math"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework/nn/simd"
)

const classes = 2

// margins finds the log-odds of the class up in the first rows of the logits.
func margins(dst []float64, logits []float32) {
	for row := range dst {
		pair := logits[row*simd.Pad(classes):][:classes]
		dst[row] = float64(pair[1]) - float64(pair[0])
	}
}

// sign turns a margin into the log-odds of the wrong class.
func sign(class float32) float64 { return 1 - 2*float64(class) }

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

// weighRows sets how much each of the next rows counts in the loss.
func (g *Graph) weighRows(weights []float32) { kernelOf(g.Loss).(*SoftmaxLoss).weights = weights }

// SoftmaxLoss takes two-class logits and labels, and gives the sum of the cross-entropies.
type SoftmaxLoss struct {
	weights []float32 // of the rows, or nil if all count alike
	slopes  []float64 // of the latest rows, in their margins
}

// Run computes the loss, as far as the first row whose label is negative.
func (k *SoftmaxLoss) Run(out []float32, in [][]float32) {
	labels := in[1]
	if rows := slices.IndexFunc(labels, func(class float32) bool { return class < 0 }); rows >= 0 {
		labels = labels[:rows]
	}
	slopes := slices.Grow(k.slopes[:0], len(labels))[:len(labels)]
	margins(slopes, in[0])
	for row, class := range labels {
		slopes[row] *= sign(class)
	}
	out[0] = float32(weightedCrossEntropy(slopes, k.weights))
	for row, class := range labels {
		slopes[row] *= sign(class)
	}
	k.slopes = slopes
}

// Backward gives the gradient of the logits.
func (k *SoftmaxLoss) Backward(g *Graph, in gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes {
	return gorgonia.Nodes{g.Apply("loss.grad", LossGrad{k}, in[0].Shape(), grad, out), nil}
}

// LossGrad takes the loss's gradient, and the loss so that it runs after it.
type LossGrad struct{ Loss *SoftmaxLoss }

// Run computes the gradient of the logits.
func (k LossGrad) Run(out []float32, in [][]float32) {
	cols, grad := simd.Pad(classes), in[0][0]
	for row, slope := range k.Loss.slopes {
		up := float32(slope) * grad
		out[row*cols], out[row*cols+1] = -up, up
	}
	clear(out[len(k.Loss.slopes)*cols:])
}
