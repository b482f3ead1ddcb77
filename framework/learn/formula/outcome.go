package formula

import "slices"

// Outcome makes a label of a formula that reads the future. It also gives the step by which each value is known.
// A value is missing unless all the bars that it reads exist.
//
// An operator across symbols would make each value wait for the slowest of them, which may be halted or may never
// trade again. So it counts only those that are known as soon as half of them are. Then no label depends on a bar
// after the step by which it is known.
func (f Formula) Outcome() (value, known Formula) {
	o := outcomes{}.of(f.root)
	return Formula{choose(present(o.known), o.value, missing)}, Formula{o.known}
}

type outcome struct{ value, known *node }

// outcomes remembers the nodes that have been done.
type outcomes map[ID]outcome

// never is later than any step.
const never = 1 << 40

func (done outcomes) of(n *node) outcome {
	if n.ahead == 0 {
		return outcome{n, step}
	}
	if o, seen := done[n.id]; seen {
		return o
	}
	args := slices.Clone(n.args)
	known := step
	for i, arg := range args {
		o := done.of(arg)
		args[i] = o.value
		known = later(known, o.known)
	}
	switch {
	case n.instrument != nil:
		known = instrument(*n.instrument, known)
	case n.grouped:
		half := upperMedian(ifMissing(known, constant(never)))
		args[1] = atLeast(half, known)
		known = choose(atLeast(half, constant(never)), missing, later(known, half))
	default:
		known = ref(known, -n.lead)
	}
	done[n.id] = outcome{n.on(args), known}
	return done[n.id]
}

// later is missing if either step is.
func later(a, b *node) *node {
	if a.id == b.id || a.id == step.id {
		return b
	}
	if b.id == step.id {
		return a
	}
	return eachBar("Greater", fast.Greater, a, b)
}
