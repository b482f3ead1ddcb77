package formula

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// longestCounted is the longest window in which a value's place is found by comparing it with all the others, many
// bars at a time. Up to that length it is quicker than a search.
const longestCounted = 200

// twiceRank is twice the number of the last n values that are below another, plus the number that equal it.
func twiceRank(x, other *node, n int) *node {
	if n > 0 && n <= longestCounted {
		return overLags("rank", fast.AddRank, x, other, n)
	}
	return alongBars(fmt.Sprint("rank ", n), reach(n), func(_ *stretch, x [][]float64) {
		w := newRankedWindow(x[1], n)
		for k, value := range x[2] {
			w.slide(k)
			x[0][k] = float64(w.below(value) + w.below(math.Nextafter(value, math.Inf(1))))
		}
	}, finite(x), other)
}

func rank(x *node, n int) *node {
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
	if n := of.window; n > 0 && n <= longestCounted {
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
		if len(args) > 1 {
			shortQuantiles(out, levels, n, args[0], args[1], args[2])
			return
		}
		w := newRankedWindow(args[0], n)
		for k := range args[0] {
			w.slide(k)
			for i, level := range levels {
				out[i][k] = stats.QuantileOf(w.count, level, w.at)
			}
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

// rankedWindow is a moving window of any length, as a set of its values' ranks in the whole series.
type rankedWindow struct {
	window, count int
	// sorted has the series' values in order, and ranks each bar's place there, or -1 if it is missing.
	sorted []float64
	ranks  []int
	set    stats.RankSet
}

func newRankedWindow(series []float64, n int) *rankedWindow {
	w := &rankedWindow{window: n, ranks: slices.Repeat([]int{-1}, len(series)), set: stats.NewRankSet(len(series))}
	var bars []int32
	var known []float64
	for k, value := range series {
		if !math.IsNaN(value) {
			bars = append(bars, int32(k))
			known = append(known, value)
		}
	}
	order := stats.Order(known)
	w.sorted = framework.Pick(known, order)
	for rank, i := range order {
		w.ranks[bars[i]] = rank
	}
	return w
}

// slide moves on to a bar.
func (w *rankedWindow) slide(k int) {
	if w.window > 0 && k >= w.window && w.ranks[k-w.window] >= 0 {
		w.set.Remove(w.ranks[k-w.window])
		w.count--
	}
	if w.ranks[k] >= 0 {
		w.set.Add(w.ranks[k])
		w.count++
	}
}

func (w *rankedWindow) below(value float64) int {
	return w.set.Below(sort.SearchFloat64s(w.sorted, value))
}

func (w *rankedWindow) at(rank int) float64 { return w.sorted[w.set.Nth(rank)] }
