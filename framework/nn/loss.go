package nn

import (
	"math"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework/nn/simd"
)

const classes = 2

// margins finds what the first rows of the logits predict: the log-odds of up, or a standardised return.
func margins(dst []float64, logits []float32) {
	for row := range dst {
		pair := logits[row*simd.Pad(classes):][:classes]
		dst[row] = float64(pair[1]) - float64(pair[0])
	}
}

// weighRows sets how much each of the next rows counts in the loss.
func (g *Graph) weighRows(weights []float32) { kernelOf(g.Loss).(*Loss).weights = weights }

// Loss takes logits and labels, and gives the sum of the rows' losses.
type Loss struct {
	Objective
	weights []float32 // of the rows, or nil if all count alike
	all     []float64 // the margins of the latest rows
	labelled
}

// labelled is the rows that have a label.
type labelled struct {
	rows             []int
	margins          []float64
	targets, weights []float32
}

// pick keeps the rows whose target is not NaN. Weights may be nil.
func (l *labelled) pick(margins []float64, targets, weights []float32) {
	l.rows = l.rows[:0]
	for row, target := range targets {
		if !math.IsNaN(float64(target)) {
			l.rows = append(l.rows, row)
		}
	}
	l.margins = pickInto(l.margins, margins, l.rows)
	l.targets = pickInto(l.targets, targets, l.rows)
	if weights == nil {
		l.weights = nil
	} else {
		l.weights = pickInto(l.weights, weights, l.rows)
	}
}

func pickInto[T any](dst, values []T, rows []int) []T {
	dst = slices.Grow(dst[:0], len(values))[:len(rows)]
	for i, row := range rows {
		dst[i] = values[row]
	}
	return dst
}

// Run computes the loss, and leaves its slopes in place of the margins.
func (k *Loss) Run(out []float32, in [][]float32) {
	labels := in[1]
	k.all = slices.Grow(k.all[:0], len(labels))[:len(labels)]
	margins(k.all, in[0])
	k.pick(k.all, labels, k.weights)
	out[0] = float32(k.sum(k.labelled))
}

// Backward gives the gradient of the logits.
func (k *Loss) Backward(g *Graph, in gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes {
	return gorgonia.Nodes{g.Apply("loss.grad", LossGrad{k}, in[0].Shape(), grad, out), nil}
}

// LossGrad takes the loss's gradient, and the loss so that it runs after it.
type LossGrad struct{ Loss *Loss }

// Run computes the gradient of the logits.
func (k LossGrad) Run(out []float32, in [][]float32) {
	cols, grad := simd.Pad(classes), in[0][0]
	if len(k.Loss.rows)*cols < len(out) {
		clear(out)
	}
	for i, row := range k.Loss.rows {
		up := float32(k.Loss.margins[i]) * grad
		out[row*cols], out[row*cols+1] = -up, up
	}
}
