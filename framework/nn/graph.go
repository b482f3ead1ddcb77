package nn

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// Limits that keep a fit within about 1 GB.
const (
	maxWeights = 1 << 24
	maxValues  = 1 << 18 // that one sample takes in all the layers
	maxLayers  = 100
	// maxDateValues is what all the samples of a date may take.
	maxDateValues = 1 << 27
)

// Mode is what a graph is built for.
type Mode struct {
	// Rows is the number of samples that it takes at once.
	Rows int
	// Training adds dropout, the loss and its gradients.
	Training bool
	// Seed starts the dropout streams.
	Seed uint64
}

// Graph is a net built for one layout. Like a bufio.Writer, it keeps its first error and then does nothing.
type Graph struct {
	*gorgonia.ExprGraph
	Mode
	Layout framework.Layout
	// Input has a window in each row. Labels has a class or a standardised return for each, or NaN for none.
	Input, Labels *gorgonia.Node
	// Logits has two columns, and a row's score comes from the second less the first. Loss is summed over the rows.
	Logits, Loss *gorgonia.Node
	Weights      []*Weight

	size, values, layers int
	// chunk is the most rows that the net should train on at once.
	chunk int
	// wholeDates says that the rows are one date's samples, and filled is how many rows have a sample.
	wholeDates bool
	filled     int
	drops      []*dropout
	// fixed describes the layers that learn nothing.
	fixed []string
	// filters is the weights of the first convolution of the window, if there is one.
	filters *Weight
	err     error
}

// Signal is what flows between layers: a matrix with one row a sample. Channel c of step s is in column
// s*Pitch + c; every other column is padding.
type Signal struct {
	Node                   *gorgonia.Node
	Steps, Channels, Pitch int
	// Sparse says that about half the values or more are zero, and that the rows are padded.
	Sparse bool
}

// Weight is a matrix that training changes.
type Weight struct {
	// Node holds it and Grad, in training, its gradient.
	Node, Grad *gorgonia.Node
	// Offset is its place in the net's one vector of weights.
	Offset int
	// Learned lists the elements that are not padding. They start uniform between -Limit and Limit.
	Learned Block
	Limit   float64
}

// Block is part of a matrix: the first Cols columns of rows s*Pitch + c, for each step s and channel c.
type Block struct{ Steps, Channels, Pitch, Cols int }

// Gorgonia shares constants between graphs without a lock.
var building sync.Mutex

// Graph builds the net for a layout.
func (n Net) Graph(layout framework.Layout, mode Mode) (*Graph, error) {
	if err := simd.Err(); err != nil {
		return nil, err
	}
	if err := n.check(); err != nil {
		return nil, err
	}
	building.Lock()
	defer building.Unlock()

	g := &Graph{ExprGraph: gorgonia.NewGraph(), Mode: mode, Layout: layout, chunk: chunkRows, filled: mode.Rows}
	if layout.Width() < 1 {
		return nil, framework.Inputf("a net needs a window of at least one bar and one channel")
	}
	g.Input = g.variable("window", mode.Rows, layout.Width())
	g.Labels = g.variable("labels", mode.Rows)
	g.values = layout.Width()
	x := Signal{Node: g.Input, Steps: layout.Window, Channels: len(layout.Channels), Pitch: len(layout.Channels)}
	if n.Front != nil {
		x = n.Front(g, x)
	}
	for _, units := range n.Hidden {
		x = n.Link(g, x, g.Dense(x, units, n.Dropout))
	}
	before := len(g.Weights)
	g.Logits = g.Linear(x, classes).Node
	// The net starts at even odds. Random odds are most quickly cured by silencing the hidden units, which
	// leaves it stranded when the signal is faint.
	for _, w := range g.Weights[before:] {
		w.Limit = 0
	}
	if n.Output == framework.Return {
		g.fixed = append(g.fixed, "return")
	}
	if g.values*g.Rows > maxDateValues && g.wholeDates {
		g.Fail(framework.Inputf("the net takes at most %s symbols on a date; use narrower layers, "+
			"a shorter features.window (now %d) or a smaller universe",
			framework.Commas(maxDateValues/g.values), layout.Window))
	}
	if mode.Training {
		g.differentiate(n.Objective)
	}
	if g.err != nil {
		return nil, g.err
	}
	return g, nil
}

func (g *Graph) differentiate(o Objective) {
	g.Loss = g.Apply("loss", &Loss{Objective: o}, nil, g.Logits, g.Labels)
	if g.err != nil {
		return
	}
	var nodes gorgonia.Nodes
	for _, w := range g.Weights {
		nodes = append(nodes, w.Node)
	}
	grads, err := gorgonia.Grad(g.Loss, nodes...)
	g.Fail(err)
	for i, grad := range grads {
		g.Weights[i].Grad = grad
	}
}

// WholeDates is for a layer that mixes rows. It makes the graph take one date at a time, in its first rows, and
// returns a function that counts them. The other rows must not affect those, and must get a gradient of zero.
func (g *Graph) WholeDates() (filled func() int) {
	g.wholeDates = true
	return func() int { return g.filled }
}

// Fail records why the net cannot be built, if err is the first that is not nil.
func (g *Graph) Fail(err error) {
	if g.err == nil {
		g.err = err
	}
}

// Apply adds a node that the kernel computes. A nil shape is a scalar. The name must be unique in the graph.
func (g *Graph) Apply(name string, kernel Kernel, shape tensor.Shape, inputs ...*gorgonia.Node) *gorgonia.Node {
	if g.err != nil {
		return nil
	}
	op := &Op{Kernel: kernel, name: name, shape: shape}
	for _, input := range inputs {
		op.inputs = append(op.inputs, input.Type())
	}
	op.graph = g
	node, err := gorgonia.ApplyOp(op, inputs...)
	g.Fail(err)
	return node
}

// Map applies stock Gorgonia operations, such as gorgonia.Tanh. They must keep the shape and not mix rows.
func (g *Graph) Map(x Signal, operation func(*gorgonia.Node) (*gorgonia.Node, error)) Signal {
	if g.err != nil {
		return x
	}
	node, err := operation(x.Node)
	if err == nil && !node.Shape().Eq(x.Node.Shape()) {
		err = errors.New("an operation given to Map changed its input's shape")
	}
	g.Fail(err)
	x.Node, x.Sparse = node, false
	return x
}

// Weight adds a matrix to be learned, with rows of the length that simd.Pad gives.
func (g *Graph) Weight(name string, learned Block, limit float64) *gorgonia.Node {
	const line = 16 // floats in a cache line
	rows, cols := learned.rows(), simd.Pad(learned.Cols)
	w := &Weight{Node: g.variable(name, rows, cols), Offset: g.size, Learned: learned, Limit: limit}
	g.Weights = append(g.Weights, w)
	g.size += (rows*cols + line - 1) / line * line
	if g.size > maxWeights {
		g.tooLarge(maxWeights, "weights")
	}
	return w.Node
}

// layer names a new layer, and counts the values that it gives for a sample.
func (g *Graph) layer(kind string, values int) string {
	g.values += values
	if g.values > maxValues {
		g.tooLarge(maxValues, "units in all its layers")
	}
	g.layers++
	if g.layers > maxLayers {
		g.tooLarge(maxLayers, "layers")
	}
	return fmt.Sprint(kind, g.layers)
}

func (g *Graph) tooLarge(limit int, what string) {
	g.Fail(framework.Inputf("the net would have more than %d %s; use fewer or narrower layers (hidden, filters, "+
		"units) or a shorter features.window (now %d)",
		limit, what, g.Layout.Window))
}

func (g *Graph) variable(name string, shape ...int) *gorgonia.Node {
	return gorgonia.NewTensor(g.ExprGraph, tensor.Float32, len(shape), gorgonia.WithShape(shape...),
		gorgonia.WithName(name))
}

func (b Block) rows() int { return (b.Steps-1)*b.Pitch + b.Channels }

// glorot is the limit of Glorot and Bengio's uniform distribution.
func (b Block) glorot() float64 { return math.Sqrt(6 / float64(b.Steps*b.Channels+b.Cols)) }

// in returns the weight's part of a vector of weights or gradients.
func (w *Weight) in(vector []float32) []float32 { return vector[w.Offset:][:sizeOf(w.Node.Shape())] }

// places yields the index in the vector of weights of each learned element.
func (w *Weight) places(yield func(int) bool) {
	b := w.Learned
	for row := range b.rows() {
		for col := 0; col < b.Cols && row%b.Pitch < b.Channels; col++ {
			if !yield(w.Offset + row*simd.Pad(b.Cols) + col) {
				return
			}
		}
	}
}

func (g *Graph) initialWeights(random *rand.Rand) []float32 {
	weights := simd.Make(g.size)
	for _, w := range g.Weights {
		for i := range w.places {
			weights[i] = float32((2*random.Float64() - 1) * w.Limit)
		}
	}
	return weights
}

// Parameters counts the numbers that are learned.
func (g *Graph) Parameters() int {
	n := 0
	for _, w := range g.Weights {
		n += w.Learned.Steps * w.Learned.Channels * w.Learned.Cols
	}
	return n
}

func (g *Graph) describe() string {
	parts := slices.Clone(g.fixed)
	for _, w := range g.Weights {
		rows := w.Learned.Steps * w.Learned.Channels
		parts = append(parts, fmt.Sprintf("%s %d×%d", w.Node.Name(), rows, w.Learned.Cols))
	}
	return strings.Join(parts, ", ")
}

func (g *Graph) fingerprint() uint32 { return crc32.ChecksumIEEE([]byte(g.describe())) }
