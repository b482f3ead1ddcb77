package formula

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/candlebench/candlebench/framework/learn/formula/kernels"
)

// ID is a hash of an operation and its arguments. Nodes with one ID are computed once.
type ID [16]byte

// node is one operation. It has a value for each bar, or several: see parts.
type node struct {
	id ID
	// name says what it does, with any parameters.
	name string
	args []*node
	// back and ahead are how far it reads, through its arguments too. lag and lead are how far it reads those.
	back, ahead, lag, lead int

	// One of these says how it is computed. Each is given an array for every result, and then for every argument.
	along  func(s *stretch, x [][]float64)
	across func(d *day, x [][]float64)
	// results is the number of arrays that it fills.
	results int
	// A part is not computed: it is the result of that number of its one argument.
	isPart   bool
	part     int
	quantile *quantileOf
	// isScaffold marks a constant, or a piece of a window. It is quicker to make again in a later pass than to keep.
	isScaffold bool

	// constant is set if the value is the same for every bar.
	constant *float64
	// field is the user's column that it is.
	field string
	// text is what it compares a field with.
	text *string
	// instrument is set if it is its argument's value for one instrument, given to all.
	instrument *string
	// grouped says that its first argument is a group, which may be text.
	grouped bool
	needs   need
	// doubt ends a warning about a formula that may not mean what it says.
	doubt string
}

// need is what a node needs of a market's prices.
type need int

const (
	needsRange need = iota + 1
	needsVolume
)

func newNode(name string, args ...*node) *node {
	n := &node{name: name, results: 1}
	return n.on(args)
}

// on returns the same operation on other arguments.
func (n node) on(args []*node) *node {
	n.args = args
	text := binary.AppendUvarint(nil, uint64(len(args)))
	for _, arg := range args {
		text = append(text, arg.id[:]...)
		n.back = max(n.back, arg.back)
		n.ahead = max(n.ahead, arg.ahead)
	}
	n.id = xxh3.Hash128(append(text, n.name...)).Bytes()
	return &n
}

// alongBars makes a node that is computed along each symbol's bars, and reads some way back.
func alongBars(name string, back int, along func(s *stretch, x [][]float64), args ...*node) *node {
	n := newNode(name, args...)
	n.along = along
	n.lag = back
	n.back = min(Unlimited, n.back+back)
	return n
}

// parts returns a node for each of an operation's results.
func (n *node) parts(results int) []*node {
	n.results = results
	parts := make([]*node, results)
	for i := range parts {
		parts[i] = newNode(fmt.Sprint("part ", i), n)
		parts[i].isPart = true
		parts[i].part = i
	}
	return parts
}

func constant(value float64) *node {
	n := alongBars(fmt.Sprint(value), 0, func(_ *stretch, x [][]float64) { fill(x[0], value) })
	n.constant = &value
	return scaffold(n)
}

// scaffold marks a new node.
func scaffold(n *node) *node {
	n.isScaffold = true
	return n
}

var (
	missing = constant(math.NaN())
	zero    = constant(0)
)

func fill(values []float64, value float64) {
	if len(values) == 0 {
		return
	}
	values[0] = value
	for done := 1; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}

// eachBar makes a node that needs only its arguments' values at the same bar. On constants it is a constant.
func eachBar(name string, kernel kernels.Kernel, args ...*node) *node {
	values := [][]float64{{0}}
	for _, arg := range args {
		if arg.constant == nil {
			return alongBars(name, 0, func(_ *stretch, x [][]float64) { kernel(x, 0, len(x[0])) }, args...)
		}
		values = append(values, []float64{*arg.constant})
	}
	kernel(values, 0, 1)
	return constant(values[0][0])
}

var fast = kernels.Fastest

func subtract(a, b *node) *node  { return eachBar("-", fast.Subtract, a, b) }
func multiply(a, b *node) *node  { return eachBar("*", fast.Multiply, a, b) }
func divide(a, b *node) *node    { return eachBar("/", fast.Divide, a, b) }
func ifMissing(a, b *node) *node { return eachBar("IfMissing", fast.IfMissing, a, b) }
func choose(c, a, b *node) *node { return eachBar("If", fast.Choose, c, a, b) }
func atLeast(a, b *node) *node   { return eachBar(">=", fast.AtLeast, a, b) }

// finite makes an infinity missing, as every window does.
func finite(x *node) *node {
	if x.name == "IfMissing" && x.args[1].id == missing.id {
		return x
	}
	return scaffold(ifMissing(x, missing))
}

// present is 1 where a value is finite, and 0 elsewhere.
func present(x *node) *node { return scaffold(eachBar("==", fast.Equal, finite(x), x)) }

func isFinite(value float64) bool { return !math.IsNaN(value * 0) }

// ref is the value some bars ago, or ahead if that number is negative.
func ref(x *node, lag int) *node {
	if lag == 0 {
		return x
	}
	n := alongBars(fmt.Sprint("Ref ", lag), max(0, lag), func(_ *stretch, x [][]float64) {
		out, in := x[0], x[1]
		kept := max(0, len(in)-max(lag, -lag))
		if lag > 0 {
			fill(out[:len(in)-kept], math.NaN())
			copy(out[len(in)-kept:], in)
		} else {
			copy(out, in[len(in)-kept:])
			fill(out[kept:], math.NaN())
		}
	}, x)
	return n.leading(max(0, -lag))
}

// leading notes that a new node reads its arguments some bars ahead.
func (n *node) leading(bars int) *node {
	n.lead = bars
	n.ahead = min(Unlimited, n.ahead+bars)
	return n
}
