// Package formula is the language of factors, labels and filters, and the engine that computes it.
//
// A Scope compiles text into a graph of nodes (syntax.go, scope.go), by way of the operators (operators.go and
// library.go). An Engine puts the nodes of many formulas in order (plan.go), and runs them on a market (engine.go).
package formula

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// Formula is a compiled formula. It is never changed, and suits any market.
type Formula struct{ root *node }

// ID is the same for formulas that are computed in the same way, however they were spelt.
func (f Formula) ID() ID { return f.root.id }

// Back is how many bars before its own a value may read, or Unlimited.
func (f Formula) Back() int { return f.root.back }

// Ahead is how many bars after its own a value reads. Only a label's is above 0.
func (f Formula) Ahead() int { return f.root.ahead }

// Unlimited stands for all of a symbol's bars so far.
const Unlimited = 1 << 30

// Fields lists the columns of the user's files that some formulas read, in order of name.
func Fields(formulas ...Formula) []string {
	var names []string
	walk(formulas, func(_ int, n *node) {
		if n.field != "" {
			names = append(names, n.field)
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// Field is the formula of one of the user's columns, whatever its heading.
func Field(name string) Formula { return Formula{fieldNode(name)} }

// Timing finds the timing and horizon whose two prices a label reads. If there are none, they are those of the
// return from this close to the last that it reads.
func (f Formula) Timing() (framework.Timing, int) {
	read := map[ID]bool{}
	walk([]Formula{f}, func(_ int, n *node) { read[n.id] = true })
	reads := func(p framework.Point) bool {
		price := prices["close"]
		if p.Open {
			price = prices["open"]
		}
		return read[ref(price, -p.Ahead).id]
	}
	// The latest entry comes first, since a label may also read today's close, as for a volatility.
	for _, timing := range slices.Backward(framework.Timings) {
		for _, horizon := range []int{f.Ahead() - 1, f.Ahead()} {
			enter, leave := timing.Points(horizon)
			if horizon > 0 && leave.Ahead == f.Ahead() && reads(enter) && reads(leave) {
				return timing, horizon
			}
		}
	}
	return framework.SameClose, f.Ahead()
}

// walk visits each node once, arguments first, with the number of the first formula that has it.
func walk(formulas []Formula, visit func(formula int, n *node)) {
	seen := map[ID]bool{}
	var descend func(formula int, n *node)
	descend = func(formula int, n *node) {
		if seen[n.id] {
			return
		}
		seen[n.id] = true
		for _, arg := range n.args {
			descend(formula, arg)
		}
		visit(formula, n)
	}
	for i, f := range formulas {
		descend(i, f.root)
	}
}

// LongestWindow is the most bars that any part of some formulas reads before its own, apart from the parts that read
// them all.
func LongestWindow(formulas ...Formula) (bars int) {
	walk(formulas, func(_ int, n *node) {
		if n.back < Unlimited {
			bars = max(bars, n.back)
		}
	})
	return bars
}
