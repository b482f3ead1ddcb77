package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework/nn/simd"
)

// Backward gives the gradients of the signal and of each matrix of weights.
func (r *Recurrent) Backward(g *Graph, in gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes {
	k := &RecurrentGrad{Layer: r, weights: make([][]float32, len(r.products))}
	grads := gorgonia.Nodes{g.Apply(r.Name+".grad", k, in[0].Shape(), append(gorgonia.Nodes{grad, out}, in[1:]...)...)}
	for i, w := range in[1:] {
		grads = append(grads, g.Apply(w.Name()+"_grad", Result{&k.weights[i]}, w.Shape(), grads[0]))
	}
	return grads
}

// RecurrentGrad takes a recurrent layer's gradient, output and weights. It uses up the frames of the forward pass.
type RecurrentGrad struct {
	Layer *Recurrent
	// These are gradients: of one frame's inputs, cell and output, of the transposed signal, and of the weights.
	inputs, cell, output, columns []float32
	weights                       [][]float32
	flipped                       []float32
}

func (k *RecurrentGrad) allocate(weights [][]float32) {
	r := k.Layer
	k.inputs = r.newInputs()
	k.cell = simd.Make(r.Units * r.lanes)
	k.output = simd.Make(r.Units * r.lanes)
	k.columns = simd.Make(len(r.columns))
	k.flipped = simd.Make(simd.Pad(4*r.Units) * r.lanes)
	for i, w := range weights {
		k.weights[i] = simd.Make(len(w))
	}
}

// Run propagates back through time, and computes the gradient of the layer's input unless that is the window.
func (k *RecurrentGrad) Run(out []float32, in [][]float32) {
	r, weights := k.Layer, in[2:]
	if k.inputs == nil {
		k.allocate(weights)
	}
	clear(k.inputs)
	clear(k.cell)
	for _, w := range k.weights {
		clear(w)
	}
	state := r.state(k.inputs)
	signal := k.inputs[:r.Channels*r.lanes]
	for t := r.Steps - 1; t >= 0; t-- {
		f := &r.frames[t]
		if grad, given := r.output(in[0], t); given {
			simd.Transpose(r.samples(k.output, r.Units), grad)
			simd.Add(state, state, k.output)
		}
		if r.LSTM {
			f.LSTMGrad(state, k.cell)
		} else {
			f.GRUGrad(state)
		}
		for i, p := range r.products {
			k.addWeightGrad(f, i)
			w := r.weights(p, weights[i])
			delta := r.rows(f.sums[i], 0, p.gates*r.Units)
			k.addInputGrad(p, w, delta, r.Channels+1, r.Units)
			if !r.first {
				k.addInputGrad(p, w, delta, 0, r.Channels)
			}
		}
		if !r.first {
			copy(k.columns[t*r.Pitch*r.lanes:], signal)
			clear(signal)
		}
	}
	if !r.first {
		simd.Transpose(simd.Dense(out, r.Rows, r.Width), r.samples(k.columns, r.Width))
	}
}

func (k *RecurrentGrad) addWeightGrad(f *frame, index int) {
	r, p := k.Layer, k.Layer.products[index]
	cols := simd.Pad(p.gates * r.Units)
	delta := simd.Dense(k.flipped, r.lanes, cols)
	sum := simd.Dense(k.weights[index], p.depth, cols)
	simd.Transpose(delta, r.rows(f.sums[index], 0, cols))
	simd.Gemm(sum, r.rows(f.inputs, p.from, p.depth), delta, sum)
}

// addInputGrad adds a product's share of the gradient of some rows of the inputs, if it reads them.
func (k *RecurrentGrad) addInputGrad(p product, w, delta simd.Matrix, from, count int) {
	if from >= p.from && from < p.from+p.depth {
		grad := k.Layer.rows(k.inputs, from, count)
		simd.Gemm(grad, simd.Strided(w.Data[(from-p.from)*w.Stride:], count, w.Cols, w.Stride), delta, grad)
	}
}
