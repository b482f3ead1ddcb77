package nn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// program runs the nodes that some outputs need, inputs first, on buffers that are allocated once.
type program struct {
	graph *Graph
	slots map[*gorgonia.Node]*slot
	// prepare depends on no sample, and is run when the weights change; steps is run for each set of rows.
	prepare, steps []func() error
	prepared       bool
	reader         simd.Reader
	views          []simd.View // scratch for the caller
	// resized are the same thread's programs for other numbers of rows.
	resized []*program

	// Scoring fills logits. Training reads labels, fills loss and adds to grads, which may change between runs.
	logits, labels, loss, grads []float32
}

// slot holds a node's result.
type slot struct {
	data  []float32
	value gorgonia.Value // a stock operation's own result
	// varies says that it depends on the samples.
	varies bool
}

func newProgram(g *Graph, weights []float32) *program {
	p := &program{graph: g, slots: map[*gorgonia.Node]*slot{}}
	for _, node := range []*gorgonia.Node{g.Input, g.Labels} {
		p.slots[node] = &slot{data: simd.Make(sizeOf(node.Shape())), varies: true}
	}
	for _, w := range g.Weights {
		p.slots[w.Node] = &slot{data: w.in(weights)}
	}
	p.logits = p.compute(g.Logits)
	if g.Training {
		p.labels = p.compute(g.Labels)
		p.loss = p.compute(g.Loss)
		for _, w := range slices.Backward(g.Weights) {
			p.accumulate(w)
		}
	}
	return p
}

// Inputs lists a node's inputs in order.
func (g *Graph) Inputs(node *gorgonia.Node) gorgonia.Nodes {
	var inputs gorgonia.Nodes
	for children := g.From(node.ID()); children.Next(); {
		inputs = append(inputs, children.Node().(*gorgonia.Node))
	}
	return inputs
}

// compute schedules a node, if it has not been, and returns where its result will be.
func (p *program) compute(node *gorgonia.Node) []float32 {
	if s, ok := p.slots[node]; ok {
		return s.data
	}
	in, varies := p.computeInputs(node)
	s := &slot{data: simd.Make(sizeOf(node.Shape())), varies: varies}
	p.slots[node] = s
	step := p.stock(node)
	kernel := kernelOf(node)
	if p.isSum(node) {
		kernel = Sum{}
	}
	if kernel != nil {
		step = func() error {
			kernel.Run(s.data, in)
			return nil
		}
	}
	if len(in) == 0 {
		step = sync.OnceValue(step) // a constant
	}
	if varies {
		p.steps = append(p.steps, step)
	} else {
		p.prepare = append(p.prepare, step)
	}
	return s.data
}

func (p *program) computeInputs(node *gorgonia.Node) (in [][]float32, varies bool) {
	for _, input := range p.graph.Inputs(node) {
		in = append(in, p.compute(input))
		varies = varies || p.slots[input].varies
	}
	return in, varies
}

// accumulate schedules a weight's gradient and the adding of it to grads.
func (p *program) accumulate(w *Weight) {
	var in [][]float32
	add := func(sum []float32, in [][]float32) { addRows(sum, in[0]) }
	if kernel, ok := kernelOf(w.Grad).(Accumulator); ok {
		in, _ = p.computeInputs(w.Grad)
		add = kernel.Accumulate
	} else {
		in = [][]float32{p.compute(w.Grad)}
	}
	size := sizeOf(w.Node.Shape())
	p.steps = append(p.steps, func() error {
		add(p.grads[w.Offset:][:size], in)
		return nil
	})
}

// kernelOf is nil for a node that is not fused.
func kernelOf(node *gorgonia.Node) Kernel {
	if op, ok := node.Op().(*Op); ok {
		return op.Kernel
	}
	return nil
}

// isSum finds the addition with which Gorgonia joins the gradients of a node that has several uses.
// The operation's type is private, so it is known by its name.
func (p *program) isSum(node *gorgonia.Node) bool {
	inputs := p.graph.Inputs(node)
	return fmt.Sprint(node.Op()) == "+ false" && len(inputs) == 2 && inputs[0].Shape().Eq(inputs[1].Shape())
}

// stock runs one of Gorgonia's own operations, on copies because some overwrite their inputs.
func (p *program) stock(node *gorgonia.Node) func() error {
	inputs, result := p.graph.Inputs(node), p.slots[node]
	return func() (err error) {
		values := make([]gorgonia.Value, len(inputs))
		for i, input := range inputs {
			s := p.slots[input]
			values[i] = s.value
			if s.value == nil {
				values[i] = valueOf(s.data, input.Shape())
			}
			values[i], err = gorgonia.CloneValue(values[i])
			if err != nil {
				return err
			}
		}
		switch {
		case node.Op() != nil:
			result.value, err = node.Op().Do(values...)
		case node.Value() != nil:
			result.value = node.Value()
		default:
			err = errors.New("it has no value; add a learned matrix with Graph.Weight")
		}
		if err != nil {
			return fmt.Errorf("node %s: %w", node.Name(), err)
		}
		copy(result.data, floatsOf(result.value))
		return nil
	}
}

func runAll(steps []func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// run computes the graph on some of a table's windows; rows beyond them keep earlier windows. Between nodes
// it prefetches the windows that come next, a few at a time so that the cache misses overlap the arithmetic.
func (p *program) run(ctx context.Context, table *framework.Table, windows, next []simd.View) error {
	width := p.graph.Layout.Width()
	if !p.prepared {
		if err := runAll(p.prepare); err != nil {
			return err
		}
		p.prepared = true
	}
	p.graph.filled = len(windows)
	p.reader.Read(p.slots[p.graph.Input].data, table, windows)
	for i, step := range p.steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		simd.Prefetch(table.Values, next[len(next)*i/len(p.steps):len(next)*(i+1)/len(p.steps)], width)
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
