package nn

import (
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// LSTM adds a long short-term memory layer, and gives its last state.
func (g *Graph) LSTM(x Signal, units int) Signal {
	return g.recur(x, &Recurrent{Units: units, LSTM: true})
}

// GRU adds a layer of gated recurrent units, and gives its last state. As in cuDNN, the reset gate acts after
// the state's weights.
func (g *Graph) GRU(x Signal, units int) Signal { return g.recur(x, &Recurrent{Units: units}) }

// LSTMSteps is LSTM with the state after every step, for another layer to read.
func (g *Graph) LSTMSteps(x Signal, units int) Signal {
	return g.recur(x, &Recurrent{Units: units, LSTM: true, EveryStep: true})
}

// GRUSteps is GRU with the state after every step.
func (g *Graph) GRUSteps(x Signal, units int) Signal {
	return g.recur(x, &Recurrent{Units: units, EveryStep: true})
}

// product is one matrix of weights. It turns depth rows of a frame's inputs into the sums of some gates.
type product struct {
	name               string
	gates, from, depth int
}

func (g *Graph) recur(x Signal, r *Recurrent) Signal {
	kind := "lstm"
	products := []product{{name: "gates", gates: 4, depth: x.Channels + 1 + r.Units}}
	if !r.LSTM {
		kind = "gru"
		products = []product{
			{name: "gates", gates: 2, depth: x.Channels + 1 + r.Units},
			{name: "candidate", gates: 1, depth: x.Channels + 1},
			{name: "recalled", gates: 1, from: x.Channels, depth: 1 + r.Units},
		}
	}
	if r.Units < 1 {
		g.Fail(framework.Inputf("a %s layer cannot have %d units", kind, r.Units))
	}
	if g.err != nil {
		return x
	}
	r.Rows = g.Rows
	r.Steps = x.Steps
	r.Channels = x.Channels
	r.Pitch = x.Pitch
	r.Width = x.Node.Shape()[1]
	r.products = products
	r.training = g.Training
	r.first = x.Node == g.Input
	r.lanes = (g.Rows + simd.Lanes - 1) / simd.Lanes * simd.Lanes
	// Each step keeps its input, and a state, four gates and a cell twice over.
	r.Name = g.layer(kind, x.Steps*(x.Channels+7*r.Units))
	g.chunk = recurrentRows

	inputs := gorgonia.Nodes{x.Node}
	for _, p := range products {
		learned := Block{1, p.depth, p.depth, p.gates * r.Units}
		inputs = append(inputs, g.Weight(r.Name+"."+p.name, learned, learned.glorot()))
	}
	cols := simd.Pad(r.Units)
	return Signal{
		Node:     g.Apply(r.Name, r, tensor.Shape{g.Rows, r.given() * cols}, inputs...),
		Steps:    r.given(),
		Channels: r.Units,
		Pitch:    cols,
	}
}

// Recurrent is the kernel of a whole LSTM or GRU layer; its inputs are a signal and its matrices of weights.
//
// Inside, a sample is a column, so that the vectors are full whatever the number of units.
type Recurrent struct {
	Name  string
	Units int
	// LSTM is false for a GRU.
	LSTM bool
	// EveryStep gives all the states, and not only the last.
	EveryStep bool
	// The signal has Rows rows of Width values.
	Rows, Width, Steps, Channels, Pitch int

	products []product
	// first says that the signal is the window, which needs no gradient.
	training, first bool
	lanes           int
	columns         []float32 // the signal, transposed
	// frames has one for each step in training, and in scoring one that every step overwrites.
	frames []frame
}

// frame is a step's values, in rows of lanes.
type frame struct {
	simd.Step
	// inputs is the signal's channels, a row of ones for the biases, and the state.
	inputs []float32
	// sums has the gates of each product, in a number of rows that simd.Pad gives.
	sums [][]float32
}

// given is the number of steps in the layer's output.
func (r *Recurrent) given() int {
	if r.EveryStep {
		return r.Steps
	}
	return 1
}

// output is step t's part of the layer's output, or of its gradient. It is false for a step that is not given.
func (r *Recurrent) output(data []float32, t int) (simd.Matrix, bool) {
	cols := simd.Pad(r.Units)
	place := t - (r.Steps - r.given())
	return simd.Strided(data[max(0, place)*cols:], r.Rows, r.Units, r.given()*cols), place >= 0
}

func (r *Recurrent) rows(data []float32, from, count int) simd.Matrix {
	return simd.Dense(data[from*r.lanes:], count, r.lanes)
}

// samples is rows without the lanes that are padding.
func (r *Recurrent) samples(data []float32, count int) simd.Matrix {
	return simd.Strided(data, count, r.Rows, r.lanes)
}

func (r *Recurrent) weights(p product, w []float32) simd.Matrix {
	return simd.Strided(w, p.depth, p.gates*r.Units, simd.Pad(p.gates*r.Units))
}

func (r *Recurrent) state(inputs []float32) []float32 { return inputs[(r.Channels+1)*r.lanes:] }

func (r *Recurrent) newInputs() []float32 {
	inputs := simd.Make((r.Channels + 1 + r.Units) * r.lanes)
	for lane := range r.lanes {
		inputs[r.Channels*r.lanes+lane] = 1
	}
	return inputs
}

func (r *Recurrent) allocate() {
	size := r.Units * r.lanes
	r.columns = simd.Make(r.Width * r.lanes)
	r.frames = make([]frame, 1)
	if r.training {
		r.frames = make([]frame, r.Steps)
	}
	inputs, cell := r.newInputs(), simd.Make(size)
	for t := range r.frames {
		f := &r.frames[t]
		f.inputs, f.Before = inputs, r.state(inputs)
		if r.training {
			inputs = r.newInputs()
		}
		f.After = r.state(inputs)
		if r.LSTM {
			f.CellBefore = cell
			if r.training {
				cell = simd.Make(size)
			}
			f.Cell = cell
			f.Squashed = simd.Make(size)
		}
		gates := f.Gates[:0]
		for _, p := range r.products {
			sums := simd.Make(simd.Pad(p.gates*r.Units) * r.lanes)
			f.sums = append(f.sums, sums)
			for gate := range p.gates {
				gates = append(gates, sums[gate*size:][:size])
			}
		}
	}
}

// Run is the forward pass.
func (r *Recurrent) Run(out []float32, in [][]float32) {
	if r.frames == nil {
		r.allocate()
	}
	simd.Transpose(r.samples(r.columns, r.Width), simd.Dense(in[0], r.Rows, r.Width))
	f := &r.frames[0]
	clear(f.Before)
	clear(f.CellBefore)
	for t := range r.Steps {
		f = &r.frames[min(t, len(r.frames)-1)]
		copy(f.inputs, r.columns[t*r.Pitch*r.lanes:][:r.Channels*r.lanes])
		for i, p := range r.products {
			sums := r.rows(f.sums[i], 0, p.gates*r.Units)
			simd.Gemm(sums, r.weights(p, in[1+i]).T(), r.rows(f.inputs, p.from, p.depth), simd.Matrix{})
		}
		if r.LSTM {
			f.LSTM()
		} else {
			f.GRU()
		}
		if state, given := r.output(out, t); given {
			simd.Transpose(state, r.samples(f.After, r.Units))
		}
	}
}
