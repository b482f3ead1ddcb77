package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework/nn/simd"
)

// Norm adds layer normalisation. Each step of each sample is standardised over its channels, which then get a learned
// gain and bias.
func (g *Graph) Norm(x Signal) Signal {
	if g.err != nil {
		return x
	}
	k := &Norm{Name: g.layer("norm", x.width()), signal: x, rows: g.Rows, width: x.width()}
	// The gain is kept less one, so that it starts from zero and decays to it.
	weights := g.Weight(k.Name+".weights", Block{Steps: 1, Channels: 2, Pitch: 2, Cols: x.Channels}, 0)
	x.Node = g.Apply(k.Name, k, x.Node.Shape(), x.Node, weights)
	x.Sparse = false
	return x
}

// Norm is the kernel of layer normalisation; its inputs are a signal, and a row of gains above a row of biases.
type Norm struct {
	Name          string
	signal        Signal
	rows, width   int
	standardisers []simd.Standardiser
}

// steps yields a number and the first place for each step of each row.
func (k *Norm) steps(yield func(number, at int) bool) {
	x := k.signal
	for row := range k.rows {
		for step := range x.Steps {
			if !yield(row*x.Steps+step, row*k.width+step*x.Pitch) {
				return
			}
		}
	}
}

// Run is the forward pass.
func (k *Norm) Run(out []float32, in [][]float32) {
	n := k.signal.Channels
	if k.standardisers == nil {
		k.standardisers = make([]simd.Standardiser, k.rows*k.signal.Steps)
	}
	gain, bias := in[1], in[1][simd.Pad(n):]
	for i, at := range k.steps {
		k.standardisers[i] = simd.Normalise(out[at:][:n], in[0][at:], gain, bias)
	}
}

// Backward gives the gradients of the signal and the weights.
func (k *Norm) Backward(g *Graph, in gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes {
	back := &NormGrad{Layer: k, weights: simd.Make(sizeOf(in[1].Shape()))}
	signal := g.Apply(k.Name+".grad", back, in[0].Shape(), grad, in[0], in[1], out)
	return gorgonia.Nodes{signal, g.Apply(k.Name+".weight_grad", Result{&back.weights}, in[1].Shape(), signal)}
}

// NormGrad takes a normalisation's gradient, its inputs, and its output so that it runs after it.
type NormGrad struct {
	Layer   *Norm
	weights []float32
}

// Run computes the gradient of the signal, and keeps that of the weights.
func (k *NormGrad) Run(out []float32, in [][]float32) {
	n := k.Layer.signal.Channels
	clear(k.weights)
	gain, bias := k.weights, k.weights[simd.Pad(n):]
	for i, at := range k.Layer.steps {
		k.Layer.standardisers[i].Grad(out[at:][:n], gain, bias, in[0][at:], in[1][at:], in[2])
	}
}
