package nn

import (
	"math"

	"gorgonia.org/gorgonia"
)

const classes = 2

// margin is a row's log-odds of the class up.
func margin(logits []float32, row, cols int) float64 {
	return float64(logits[row*cols+1]) - float64(logits[row*cols])
}

// crossEntropy sums -log P(class) over examples. It multiplies their probabilities instead for as long as
// it can, because a logarithm for each would cost as much as a small layer.
type crossEntropy struct{ logs, odds float64 }

// add counts an example, given the log-odds of up, and returns the slope of its loss in them.
func (c *crossEntropy) add(margin float64, class float32) float64 {
	// Beyond this a mistake's loss is linear, and a success's slope would underflow in later layers.
	const sure = 25
	sign := 1 - 2*float64(class)
	wrong := sign * margin
	if wrong > sure {
		c.logs, wrong = c.logs+wrong-sure, sure
	} else if wrong < -sure {
		wrong = -sure
	}
	odds := exp(wrong)
	if c.odds += odds * (1 + c.odds); c.odds > 1e250 {
		*c = crossEntropy{logs: c.total()}
	}
	return sign * odds / (1 + odds)
}

func (c *crossEntropy) total() float64 { return c.logs + math.Log1p(c.odds) }

// SoftmaxLoss takes two-class logits and labels, and gives the sum of the cross-entropies.
type SoftmaxLoss struct {
	slopes []float32 // of the latest rows
}

// Run computes the loss, leaving out rows whose label is negative.
func (k *SoftmaxLoss) Run(out []float32, in [][]float32) {
	logits, labels := in[0], in[1]
	cols := len(logits) / len(labels)
	var loss crossEntropy
	k.slopes = k.slopes[:0]
	for row, class := range labels {
		slope := 0.0
		if class >= 0 {
			slope = loss.add(margin(logits, row, cols), class)
		}
		k.slopes = append(k.slopes, float32(slope))
	}
	out[0] = float32(loss.total())
}

// Backward gives the gradient of the logits.
func (k *SoftmaxLoss) Backward(g *Graph, in gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes {
	return gorgonia.Nodes{g.Apply("loss.grad", LossGrad{k}, in[0].Shape(), grad, out), nil}
}

// LossGrad takes the loss's gradient, and the loss so that it runs after it.
type LossGrad struct{ Loss *SoftmaxLoss }

// Run computes the gradient of the logits.
func (k LossGrad) Run(out []float32, in [][]float32) {
	cols, grad := len(out)/len(k.Loss.slopes), in[0][0]
	for row, slope := range k.Loss.slopes {
		out[row*cols], out[row*cols+1] = -slope*grad, slope*grad
	}
}
