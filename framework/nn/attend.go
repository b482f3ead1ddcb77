package nn

import (
	"math"

	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework/nn/simd"
)

// AttendOverTime gives a weighted mean of each sample's steps. The weights are a softmax of how well each step
// matches a query, which is a learned linear function of the last step.
func (g *Graph) AttendOverTime(x Signal) Signal {
	query := g.Linear(g.Last(x), x.Channels)
	if g.err != nil {
		return x
	}
	k := &TimeAttention{signal: x, width: x.width(), cols: query.width()}
	k.Name = g.plain("attention", x.Steps+k.cols)
	query.Node = g.Apply(k.Name, k, query.Node.Shape(), x.Node, query.Node)
	return query
}

// TimeAttention is the kernel of AttendOverTime; its inputs are a signal and the queries.
type TimeAttention struct {
	Name   string
	signal Signal
	// width is the length of the signal's rows, and cols that of the queries'.
	width, cols int
	// shares has the weight of each step of each row.
	shares []float32
}

func (k *TimeAttention) scale() float32 { return float32(1 / math.Sqrt(float64(k.signal.Channels))) }

// steps is one row of the signal, or of its gradient, with a row for each step.
func (k *TimeAttention) steps(data []float32, row int) simd.Matrix {
	x := k.signal
	return simd.Strided(data[row*k.width:], x.Steps, x.Channels, x.Pitch)
}

// dots sets each step's product with a vector.
func dots(products []float32, steps simd.Matrix, vector []float32) {
	for t := range products {
		products[t] = simd.Dot(vector[:steps.Cols], steps.Data[t*steps.Stride:])
	}
}

// weigh sets sum to the steps times their weights.
func weigh(sum, weights []float32, steps simd.Matrix) {
	simd.Gemm(simd.Dense(sum, 1, steps.Cols), simd.Dense(weights, 1, steps.Rows), steps, simd.Matrix{})
}

// Run is the forward pass.
func (k *TimeAttention) Run(out []float32, in [][]float32) {
	n, rows := k.signal.Steps, len(out)/k.cols
	if k.shares == nil {
		k.shares = simd.Make(rows * n)
	}
	for row := range rows {
		steps, shares := k.steps(in[0], row), k.shares[row*n:][:n]
		dots(shares, steps, in[1][row*k.cols:])
		simd.Scale(shares, 1/simd.Exponentials(shares, simd.Largest(shares), k.scale()))
		weigh(out[row*k.cols:], shares, steps)
	}
}

// Backward gives the gradients of the signal and the queries.
func (k *TimeAttention) Backward(g *Graph, in gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes {
	back := &TimeAttentionGrad{
		Layer:   k,
		queries: simd.Make(sizeOf(out.Shape())),
		byStep:  simd.Make(2 * k.signal.Steps),
		vectors: simd.Make(2 * k.cols),
	}
	signal := g.Apply(k.Name+".grad", back, in[0].Shape(), grad, in[0], in[1], out)
	return gorgonia.Nodes{signal, g.Apply(k.Name+".query_grad", Result{&back.queries}, out.Shape(), signal)}
}

// TimeAttentionGrad takes the attention's gradient, its inputs, and its output so that it runs after it.
type TimeAttentionGrad struct {
	Layer   *TimeAttention
	queries []float32
	// A step's gradient has two terms, since it is both weighed and matched. Each is a number times a vector.
	byStep, vectors []float32
}

// Run computes the gradient of the signal, and keeps that of the queries.
func (k *TimeAttentionGrad) Run(out []float32, in [][]float32) {
	l := k.Layer
	n := l.signal.Steps
	shares, matches := k.byStep[:n], k.byStep[n:]
	for row := range len(k.queries) / l.cols {
		steps, grad := l.steps(in[1], row), in[0][row*l.cols:][:l.cols]
		copy(shares, l.shares[row*n:])
		dots(matches, steps, grad)
		simd.SoftmaxGrad(matches, shares, simd.Dot(matches, shares), l.scale())
		weigh(k.queries[row*l.cols:], matches, steps)
		copy(k.vectors, grad)
		copy(k.vectors[l.cols:], in[2][row*l.cols:])
		vectors := simd.Strided(k.vectors, 2, steps.Cols, l.cols)
		simd.Gemm(l.steps(out, row), simd.Dense(k.byStep, 2, n).T(), vectors, simd.Matrix{})
	}
}
