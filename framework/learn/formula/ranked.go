package formula

import (
	"math"
	"math/bits"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// A long window is kept as the set of its values' ranks in the whole series, so that its length costs nothing.

// rankSeries gives the values in order, and each bar's place among them, or -1 if it is missing.
func rankSeries(series []float64) (sorted []float64, ranks []int) {
	bars := make([]int32, 0, len(series))
	for k, value := range series {
		if !math.IsNaN(value) {
			bars = append(bars, int32(k))
		}
	}
	known := framework.Pick(series, bars)
	order := stats.Order(known)
	ranks = slices.Repeat([]int{-1}, len(series))
	for rank, i := range order {
		ranks[bars[i]] = rank
	}
	return framework.Pick(known, order), ranks
}

func longRanks(out []float64, n int, series []float64) {
	sorted, ranks := rankSeries(series)
	// Equal values are in order of time, so no tie of today's has a higher rank yet.
	firstTie := make([]int, len(sorted))
	for rank := 1; rank < len(sorted); rank++ {
		firstTie[rank] = rank
		if sorted[rank] == sorted[rank-1] {
			firstTie[rank] = firstTie[rank-1]
		}
	}
	window := stats.NewRankSet(len(sorted))
	count := 0
	for k, rank := range ranks {
		if n > 0 && k >= n && ranks[k-n] >= 0 {
			window.Remove(ranks[k-n])
			count--
		}
		if rank < 0 {
			out[k] = math.NaN()
			continue
		}
		atMost := window.Below(rank)
		below := atMost
		if firstTie[rank] != rank {
			below = window.Below(firstTie[rank])
		}
		window.Add(rank)
		count++
		out[k] = float64(below+atMost+2) / float64(2*count)
	}
}

func longQuantiles(out [][]float64, levels []float64, n int, series []float64) {
	sorted, ranks := rankSeries(series)
	for i, level := range levels {
		w := rankedWindow{words: make([]uint64, len(sorted)/64+1)}
		for k, rank := range ranks {
			if n > 0 && k >= n && ranks[k-n] >= 0 {
				w.change(ranks[k-n], -1)
			}
			if rank >= 0 {
				w.change(rank, 1)
			}
			out[i][k] = stats.QuantileOf(w.count, level, func(nth int) float64 { return sorted[w.nth(nth)] })
		}
	}
}

// rankedWindow has a bit for each rank. A quantile moves little from bar to bar, so it is sought from where it was.
type rankedWindow struct {
	words []uint64
	count int
	// below counts the members that are less than cursor.
	cursor, below int
}

// change puts a rank in, by 1, or takes it out, by -1.
func (w *rankedWindow) change(rank, by int) {
	w.words[rank/64] ^= 1 << (rank % 64)
	w.count += by
	if rank < w.cursor {
		w.below += by
	}
}

// nth is the member that has n below it.
func (w *rankedWindow) nth(n int) int {
	for ; w.below > n; w.below-- {
		w.cursor = w.before(w.cursor)
	}
	for w.cursor = w.from(w.cursor); w.below < n; w.below++ {
		w.cursor = w.from(w.cursor + 1)
	}
	return w.cursor
}

// from is the least member that is at least a rank. There must be one.
func (w *rankedWindow) from(rank int) int {
	at := rank / 64
	word := w.words[at] >> (rank % 64) << (rank % 64)
	for word == 0 {
		at++
		word = w.words[at]
	}
	return 64*at + bits.TrailingZeros64(word)
}

// before is the greatest member that is less than a rank. There must be one.
func (w *rankedWindow) before(rank int) int {
	at := rank / 64
	word := w.words[at] & (1<<(rank%64) - 1)
	for word == 0 {
		at--
		word = w.words[at]
	}
	return 64*at + bits.Len64(word) - 1
}
