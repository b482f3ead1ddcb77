// Package gpu compiles a net into one CUDA kernel, and trains and scores many nets at once on an NVIDIA card.
// Package nn lowers its graphs to this package's Net, and checks each kernel against the CPU.
package gpu

import (
	"cmp"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// Net is a chain of layers, from a window to the two logits.
type Net struct {
	Layout framework.Layout
	Layers []Layer
	// Batch only decides how many samples go through the net at once.
	Batch int
}

// Kind is what a layer computes.
type Kind int

// The kinds of layer.
const (
	Linear    Kind = iota
	Rectified      // Linear, then ReLU and dropout
	Fixed          // Linear, on weights that are not learned
	LSTM
	GRU
)

// Layer turns each run of Span steps into one step of some units. A dense or recurrent layer spans all the steps.
type Layer struct {
	Kind        Kind
	Span, Units int
	Dropout     float64
}

func (l Layer) recurrent() bool { return l.Kind == LSTM || l.Kind == GRU }

// Matrix is a place in the vector of weights.
type Matrix struct{ offset, units, depth, stride int }

// Weight is the index of the weight from an input to a unit. Inputs are numbered as the columns of an nn.Signal.
func (m Matrix) Weight(input, unit int) int { return m.offset + storedRow(unit)*m.stride + input }

// storedRow is that of block.cuh, which says why some rows are swapped.
func storedRow(unit int) int { return unit ^ (unit >> 2 & 1) }

// Bias is the index of a unit's bias.
func (m Matrix) Bias(unit int) int { return m.Weight(unit, m.units) }

// Placed is a layer with its memory. In a recurrent one, unit u of gate g is unit g*simd.Pad(Units) + u of both
// matrices.
type Placed struct {
	Layer
	Input, State Matrix

	in, out signal
	// These are a recurrent layer's. Its out is the last of the states.
	gates, states, carries signal
}

// buffer is memory that one block has to itself.
type buffer struct {
	// It takes fixed floats, and stride for each sample in hand.
	fixed, stride int
	shared        bool
	offset        int
}

// signal is steps that lie pitch apart in each row of a buffer, from the column first.
type signal struct {
	*buffer
	first, steps, channels, pitch int
}

// Plan lays out a net's weights and activations for a card.
type Plan struct {
	Layout framework.Layout
	Layers []Placed
	// Weights is the length of the vector of weights.
	Weights int

	// rows is the number of samples that go through the net at once.
	rows int
	// shared and workspace are the floats that a block takes in shared and in global memory.
	shared, workspace int
	own               *buffer // the block's copy of the weights
	buffers           []*buffer
}

const (
	threads  = 256
	mostRows = 128
	// leastRows is the height of a tile.
	leastRows = 16
	// spilledRows is for a net that does not fit in shared memory. More would not stay in the card's cache.
	spilledRows = 64
	// Shared memory starts with scratch for sums that warps share, and a view of each sample in hand.
	scratchFloats, viewFloats = 8 * threads, 4
	// slack follows each buffer, since a tile may read 8 values beyond the last row.
	slack = 8
)

// strideOf pads a row so that tiles meet no bank of shared memory twice.
func strideOf(width int) int { return (width+7)/16*16 + 8 }

func ceil(a, b int) int { return (a + b - 1) / b }

// NewPlan takes as many samples at once as a block's shared memory holds, with the weights. If that is too few
// to keep it busy, what does not fit goes to global memory.
func NewPlan(net Net, sharedBytes int) *Plan {
	p := &Plan{Layout: net.Layout}
	p.arrange(net)
	most := leastRows
	for most < min(net.Batch, mostRows) {
		most *= 2
	}
	for rows := most; rows >= min(most, 2*leastRows); rows /= 2 {
		p.place(rows, sharedBytes/4)
		if p.workspace == 0 {
			return p
		}
	}
	p.place(min(most, spilledRows), sharedBytes/4)
	return p
}

func (p *Plan) arrange(net Net) {
	channels := len(net.Layout.Channels)
	// A patch is read in eights, so the last may reach 7 values beyond the window.
	x := signal{p.buffer(net.Layout.Width() + 7), 0, net.Layout.Window, channels, channels}
	for _, layer := range net.Layers {
		l := Placed{Layer: layer, in: x}
		units := simd.Pad(layer.Units)
		if layer.recurrent() {
			l.Input = p.matrix(x.channels, 4*units)
			l.State = p.matrix(units, 4*units)
			l.gates = p.signal(x.steps, 4*units)
			l.states = p.signal(x.steps+1, units)
			l.carries = p.signal(x.steps+1, units)
			l.out = signal{l.states.buffer, x.steps * units, 1, layer.Units, units}
		} else {
			l.Input = p.matrix((layer.Span-1)*x.pitch+x.channels, units)
			l.out = p.signal(x.steps-layer.Span+1, layer.Units)
		}
		p.Layers = append(p.Layers, l)
		x = l.out
	}
	p.own = &buffer{fixed: p.Weights}
	p.buffers = append(p.buffers, p.own)
}

func (p *Plan) buffer(width int) *buffer {
	p.buffers = append(p.buffers, &buffer{stride: strideOf(width)})
	return p.buffers[len(p.buffers)-1]
}

func (p *Plan) signal(steps, channels int) signal {
	return signal{p.buffer(steps * simd.Pad(channels)), 0, steps, channels, simd.Pad(channels)}
}

func (p *Plan) matrix(depth, units int) Matrix {
	m := Matrix{p.Weights, units, simd.Pad(depth), strideOf(depth)}
	p.Weights = m.Bias(units)
	return m
}

// place gives shared memory to the smallest buffers first, for as long as it lasts.
func (p *Plan) place(rows, room int) {
	p.rows = rows
	p.shared = scratchFloats + rows*viewFloats
	p.workspace = 0
	size := func(b *buffer) int { return b.fixed + rows*b.stride + slack }
	bySize := func(a, b *buffer) int { return cmp.Compare(size(a), size(b)) }
	for _, b := range slices.SortedStableFunc(slices.Values(p.buffers), bySize) {
		used := &p.workspace
		b.shared = p.shared+size(b) <= room
		if b.shared {
			used = &p.shared
		}
		b.offset = *used
		*used += size(b)
	}
}
