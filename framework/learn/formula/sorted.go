package formula

import (
	"fmt"
	"math"
)

// longestCounted is the longest window in which a value's place is found by comparing it with all the others, many
// bars at a time. Up to that length it is quicker than a search.
const longestCounted = 100

// twiceRank is twice the number of the last n values that are below another, plus the number that equal it.
func twiceRank(x, other *node, n int) *node { return overLags("rank", fast.AddRank, x, other, n) }

func isCounted(n int) bool { return n > 0 && n <= longestCounted }

func rank(x *node, n int) *node {
	if !isCounted(n) {
		along := func(_ *stretch, x [][]float64) { longRanks(x[0], n, x[1]) }
		return alongBars(fmt.Sprint("Rank ", n), reach(n), along, finite(x))
	}
	twice := subtract(twiceRank(x, finite(x), n), constant(-1))
	return choose(present(x), divide(twice, multiply(constant(2), moments(x).over(n)[0])), missing)
}

// quantileOf says which quantile of which window a node is. Those of one window are computed together.
type quantileOf struct {
	window int
	level  float64
}

func quantile(x *node, of quantileOf) *node {
	x = finite(x)
	args := []*node{x}
	if n := of.window; isCounted(n) {
		args = append(args, twiceRank(x, x, n), twiceRank(ref(x, 1), ref(x, n), n))
	}
	n := alongBars(fmt.Sprint("quantile ", of), 0, nil, args...)
	n.lag = reach(of.window)
	n.back = min(Unlimited, x.back+n.lag)
	n.quantile = &of
	return n
}

// quantiles fills an array for each of some levels.
func quantiles(n int, levels []float64) func(*stretch, [][]float64) {
	return func(_ *stretch, x [][]float64) {
		out, args := x[:len(levels)], x[len(levels):]
		if isCounted(n) {
			shortQuantiles(out, levels, n, args[0], args[1], args[2])
		} else {
			longQuantiles(out, levels, n, args[0])
		}
	}
}

// shortQuantiles keeps the window as a sorted list. It is given the twiceRank of the value that enters at each bar,
// and that of the one that leaves.
func shortQuantiles(out [][]float64, levels []float64, n int, values, entering, leaving []float64) {
	list := make([]float64, n+1)
	count := 0
	for k, value := range values {
		// Only the values between the gap that one leaves and the place of the other need to move.
		gap := count
		if k >= n && !math.IsNaN(values[k-n]) {
			gap = int(leaving[k]-1) >> 1
			count--
		}
		at := count
		if !math.IsNaN(value) {
			at = int(entering[k]-1) >> 1
			count++
		}
		if gap < at {
			copy(list[gap:at], list[gap+1:])
		} else {
			copy(list[at+1:gap+1], list[at:])
		}
		list[at] = value
		for i, level := range levels {
			// This is stats.Quantile. With no values, the first place holds a missing one.
			last := max(0, count-1)
			place := float64(last) * level
			low := int(place)
			out[i][k] = list[low] + (place-float64(low))*(list[min(low+1, last)]-list[low])
		}
	}
}
