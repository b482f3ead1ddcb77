package formula

import (
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework/learn/formula/kernels"
)

// summary is what is kept of a stretch of bars, such as their sum, so that two stretches can be merged.
//
// A window is merged from stretches that lie within it. Nothing is ever taken out of a running total, so a value
// that has left the window leaves no rounding behind, however long the series.
type summary struct {
	name  string
	merge kernels.Kernel
	// single summarises one bar.
	single []*node
}

func sums(x *node) summary { return summary{"sums", fast.MergeSums, []*node{finite(x)}} }

// peaks gives the greatest value, and its place.
func peaks(x *node) summary { return summary{"peaks", fast.MergePeaks, []*node{finite(x), place}} }

// moments gives the count, the mean and the sum of squared deviations.
func moments(x *node) summary {
	return summary{"moments", fast.MergeMoments, []*node{present(x), scaffold(ifMissing(x, zero)), zero}}
}

// shapes is moments, with the sums of the third and fourth powers.
func shapes(x *node) summary {
	return summary{"shapes", fast.MergeShapes, []*node{present(x), scaffold(ifMissing(x, zero)), zero, zero, zero}}
}

// pairs gives the count, both means, both sums of squared deviations, and the sum of their products, over the bars
// that have both values.
func pairs(x, y *node) summary {
	both := scaffold(multiply(present(x), present(y)))
	single := []*node{both, scaffold(choose(both, x, zero)), scaffold(choose(both, y, zero)), zero, zero, zero}
	return summary{"pairs", fast.MergePairs, single}
}

const (
	// longestHalved is the longest window that is merged from halves. That takes at most ten merges, and so does
	// any longer window.
	longestHalved = 64
	// tile is the bars in each piece of a longer window.
	tile = 8
)

// over summarises the last n bars, or all so far if n is 0. Windows share the nodes of their common pieces.
func (s summary) over(n int) []*node {
	switch {
	case n == 1:
		return s.single
	case n == 0 || n > longestHalved:
		whole := s.tiled(n / tile)
		if n%tile == 0 {
			return whole
		}
		return s.join(s.over(n%tile), whole, n-n%tile)
	case n%2 == 0:
		half := s.over(n / 2)
		return s.join(half, half, n/2)
	default:
		return s.join(s.over(n-1), s.single, 1)
	}
}

// join merges the older summary as it was some bars ago with the newer one.
func (s summary) join(older, newer []*node, lag int) []*node {
	width := len(newer)
	along := func(_ *stretch, x [][]float64) {
		head := min(lag, len(x[0]))
		for i := range width {
			copy(x[i], x[2*width+i][:head])
			x[i] = x[i][head:]
			x[2*width+i] = x[2*width+i][head:]
		}
		s.merge(x, 0, len(x[0]))
	}
	n := newNode(fmt.Sprint(s.name, " join ", lag), slices.Concat(older, newer)...)
	n.along = along
	n.lag = lag
	for _, part := range older {
		n.back = min(Unlimited, max(n.back, part.back+lag))
	}
	return scaffold(n).parts(width)
}

// tiled summarises the last count tiles, or all so far if count is 0, by van Herk's method. The bars are cut into
// blocks as long as the window, so that a window is the end of one block and the start of the next.
func (s summary) tiled(count int) []*node {
	width := len(s.single)
	back := Unlimited
	if count > 0 {
		back = (count - 1) * tile
	}
	along := func(of *stretch, x [][]float64) {
		out := x[:width]
		ends := x[width : 2*width]
		tiles := x[2*width:]
		bars := len(out[0])
		// Blocks are counted from the bar at which windows start, even if that was skipped, or roundings would move.
		block, first := bars, 0
		if count > 0 {
			block = count * tile
			first = -(of.skipped % block)
		}
		if bars <= tile {
			copyAll(out, tiles, 0, bars)
			return
		}
		// First each bar gets the tiles from the start of its block. A kernel's element k is bar k+tile here.
		forward := slices.Concat(skip(out, tile), out, skip(tiles, tile))
		for start := first; start < bars; start += block {
			from, to := max(0, start), min(bars, start+block)
			copyAll(out, tiles, from, min(to, from+tile))
			s.merge(forward, from, max(from, to-tile))
		}
		// lag is from a window's oldest tile to its newest.
		lag := block - tile
		if bars <= lag {
			return
		}
		// Then it gets those that it still lacks, from the end of the block before.
		backward := slices.Concat(ends, tiles, skip(ends, tile))
		across := slices.Concat(skip(out, lag), ends, skip(out, lag))
		for to := first + block; to < bars; to += block {
			from := max(0, to-block)
			copyAll(ends, tiles, max(from, to-tile), to)
			for at := to - 2*tile; at+tile > from; at -= tile {
				s.merge(backward, max(from, at), at+tile)
			}
			oldest := max(0, to-lag)
			s.merge(across, oldest, max(oldest, min(to, bars-lag)))
		}
	}
	// The second half of the results is only room to work in.
	return alongBars(fmt.Sprint(s.name, " tiled ", count), back, along, s.over(tile)...).parts(2 * width)[:width]
}

func copyAll(into, arrays [][]float64, from, to int) {
	for i, array := range arrays {
		copy(into[i][from:to], array[from:to])
	}
}

// skip drops the first elements of each array.
func skip(arrays [][]float64, elements int) [][]float64 {
	rest := make([][]float64, len(arrays))
	for i, array := range arrays {
		rest[i] = array[elements:]
	}
	return rest
}

// reach is how far back a window of n bars reads.
func reach(n int) int {
	if n == 0 {
		return Unlimited
	}
	return n - 1
}
