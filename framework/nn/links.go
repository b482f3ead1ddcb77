package nn

import (
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// This file has the operations that join and cut signals, and learn nothing.

func (x Signal) width() int { return x.Node.Shape()[1] }

// matches reports whether two signals have every value in the same place.
func (x Signal) matches(other Signal) bool {
	return x.Steps == other.Steps && x.Channels == other.Channels && x.Pitch == other.Pitch &&
		x.width() == other.width()
}

// plain names a layer that learns nothing, so that a saved net still knows whether it had one.
func (g *Graph) plain(kind string, values int) string {
	name := g.layer(kind, values)
	g.fixed = append(g.fixed, name)
	return name
}

// Add is a residual link: the sum of two signals of one shape.
func (g *Graph) Add(a, b Signal) Signal {
	if g.err == nil && !a.matches(b) {
		g.Fail(framework.Inputf("Add needs two signals of one shape, and has %d steps of %d channels and %d of %d; "+
			"pass one through a layer first", a.Steps, a.Channels, b.Steps, b.Channels))
	}
	if g.err != nil {
		return a
	}
	a.Node = g.Apply(g.plain("add", a.width()), Sum{}, a.Node.Shape(), a.Node, b.Node)
	a.Sparse = false
	return a
}

// Sum is the kernel of Add.
type Sum struct{}

// Run is the forward pass.
func (Sum) Run(out []float32, in [][]float32) { simd.Add(out, in[0], in[1]) }

// Backward hands the gradient to both signals.
func (Sum) Backward(_ *Graph, _ gorgonia.Nodes, _, grad *gorgonia.Node) gorgonia.Nodes {
	return gorgonia.Nodes{grad, grad}
}

// Last is a signal's last step.
func (g *Graph) Last(x Signal) Signal {
	if x.Steps == 1 {
		return x
	}
	return g.splice("last", x)
}

// Join sets the last steps of some signals side by side, as the steps of one. They must be as wide as each other.
func (g *Graph) Join(first Signal, others ...Signal) Signal {
	return g.splice("join", append([]Signal{first}, others...)...)
}

func (g *Graph) splice(kind string, signals ...Signal) Signal {
	first := signals[0]
	for _, x := range signals {
		if x.Channels != first.Channels {
			g.Fail(framework.Inputf("Join needs signals of one width, and has %d channels and %d",
				first.Channels, x.Channels))
		}
	}
	if g.err != nil {
		return first
	}
	cols := simd.Pad(first.Channels)
	width := len(signals) * cols
	k := Splice{Name: g.plain(kind, width)}
	var nodes gorgonia.Nodes
	for i, x := range signals {
		from := columns{(x.Steps - 1) * x.Pitch, x.width()}
		k.moves = append(k.moves, move{from, columns{i * cols, width}, x.Channels})
		nodes = append(nodes, x.Node)
	}
	node := g.Apply(k.Name, k, tensor.Shape{g.Rows, width}, nodes...)
	return Signal{Node: node, Steps: len(signals), Channels: first.Channels, Pitch: cols}
}

// Splice copies some columns of each of its inputs.
type Splice struct {
	Name  string
	moves []move
}

type move struct {
	from, to columns
	count    int
}

// columns start at a place in rows of some width.
type columns struct{ first, width int }

// Run is the forward pass.
func (k Splice) Run(out []float32, in [][]float32) {
	for i, m := range k.moves {
		for row := range len(out) / m.to.width {
			copy(out[row*m.to.width+m.to.first:][:m.count], in[i][row*m.from.width+m.from.first:])
		}
	}
}

// Backward copies the gradient the other way.
func (k Splice) Backward(g *Graph, in gorgonia.Nodes, _, grad *gorgonia.Node) (grads gorgonia.Nodes) {
	for i, m := range k.moves {
		back := Splice{fmt.Sprint(k.Name, ".grad", i), []move{{m.to, m.from, m.count}}}
		grads = append(grads, g.Apply(back.Name, back, in[i].Shape(), grad))
	}
	return grads
}

// Result hands on an array that its input's kernel has filled, for a kernel that finds several gradients at once.
type Result struct{ Array *[]float32 }

// Run copies the array.
func (k Result) Run(out []float32, _ [][]float32) { copy(out, *k.Array) }

// Accumulate adds it to out.
func (k Result) Accumulate(out []float32, _ [][]float32) { simd.Add(out, out, *k.Array) }
