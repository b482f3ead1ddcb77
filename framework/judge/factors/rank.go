package factors

import (
	"math"
	"math/bits"
	"slices"

	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
)

// ranked is a row's place among the others of its date and group.
type ranked struct {
	row, quantile int32
	// excess is the value less the group's mean. rank is from -1/2 to 1/2, and ties share the mean of theirs.
	excess, rank float64
}

// ranker ranks one date at a time, and keeps its memory from each to the next.
type ranker struct {
	// sorted has a key for the value in the high half of each number, and the row in the low half.
	sorted, spare []uint64
	ends          []int32
	ranked        []ranked
}

// sort orders the rows that have a finite value, and counts them.
func (r *ranker) sort(values []float32, stride int, rows dataset.Range) int {
	r.sorted = slices.Grow(r.sorted[:0], rows.Len())
	r.spare = slices.Grow(r.spare[:0], rows.Len())
	r.ranked = slices.Grow(r.ranked[:0], rows.Len())
	sorted := r.sorted
	for row := rows.From; row < rows.To; row++ {
		if value := values[row*stride]; value-value == 0 {
			sorted = append(sorted, uint64(keyOf(value))<<32|uint64(row))
		}
	}
	r.sorted = sorted
	sortByKey(sorted, r.spare[:len(sorted)])
	return len(sorted)
}

// keyOf is an integer that sorts as the value does.
func keyOf(value float32) uint32 {
	key := math.Float32bits(value + 0) // adding zero turns -0 into 0
	return key ^ (uint32(int32(key)>>31) | 1<<31)
}

func valueOf(item uint64) float64 {
	key := uint32(item >> 32)
	return float64(math.Float32frombits(key ^ (uint32(int32(^key)>>31) | 1<<31)))
}

// sortByKey is a radix sort on the 16 highest bits in which keys differ, and then an insertion sort of the few items
// that those leave out of order. On a few hundred items it is several times as fast as comparing them.
func sortByKey(items, spare []uint64) {
	if len(items) < stats.Few {
		stats.SortFew(items, spare)
		return
	}
	least, most := items[0], items[0]
	for _, item := range items {
		least, most = min(least, item), max(most, item)
	}
	least &^= math.MaxUint32
	shift := uint(max(32, bits.Len64(most-least)-16)) % 64
	var low, high [256]uint32
	for _, item := range items {
		digits := (item - least) >> shift
		low[uint8(digits)]++
		high[uint8(digits>>8)]++
	}
	var lows, highs uint32
	for digit := range low {
		low[digit], lows = lows, lows+low[digit]
		high[digit], highs = highs, highs+high[digit]
	}
	for _, item := range items {
		place := &low[uint8((item-least)>>shift)]
		spare[*place] = item
		*place++
	}
	for _, item := range spare {
		place := &high[uint8((item-least)>>shift>>8)]
		items[*place] = item
		*place++
	}
	// An outlier can crowd all other keys into a few digits.
	movesLeft := 16 * len(items)
	for i := 1; i < len(items); i++ {
		item, j := items[i], i
		if item >= items[i-1] {
			continue
		}
		for ; j > 0 && item < items[j-1]; j-- {
			items[j] = items[j-1]
		}
		items[j] = item
		movesLeft -= i - j
		if movesLeft < 0 {
			slices.Sort(items)
			return
		}
	}
}

// rank places the sorted rows within the view's groups. The result lasts until the next call.
func (r *ranker) rank(v *view, quantiles int) []ranked {
	if v.groups == nil {
		return rankGroup(r.ranked, r.sorted, quantiles)
	}
	// A counting sort by group, which keeps the order of the values. Group 0 is of the rows that have none.
	r.ends = append(r.ends[:0], make([]int32, v.groupCount+2)...)
	ends, byGroup := r.ends, r.spare[:len(r.sorted)]
	for _, item := range r.sorted {
		ends[v.groups[uint32(item)]+1]++
	}
	for group := 1; group < len(ends); group++ {
		ends[group] += ends[group-1]
	}
	for _, item := range r.sorted {
		group := v.groups[uint32(item)]
		byGroup[ends[group]] = item
		ends[group]++
	}
	out := r.ranked
	for group := 1; group <= v.groupCount; group++ {
		out = rankGroup(out, byGroup[ends[group-1]:ends[group]], quantiles)
	}
	return out
}

// rankGroup appends the ranks of sorted items, unless their values are all the same.
//
// Quantiles are those of pandas.qcut, but that ties stay together, at their mean rank. The lowest value is always in
// the first and the highest in the last, so that a factor of two values has a top and a bottom.
func rankGroup(out []ranked, sorted []uint64, quantiles int) []ranked {
	n := len(sorted)
	if n == 0 || sorted[0]>>32 == sorted[n-1]>>32 {
		return out
	}
	sum := 0.0
	for _, item := range sorted {
		sum += valueOf(item)
	}
	mean, perPlace := sum/float64(n), 0.5/float64(n)
	quantile := 0
	for from, to := 0, 0; from < n; from = to {
		to++
		for to < n && sorted[to]>>32 == sorted[from]>>32 {
			to++
		}
		twiceMiddle := from + to - 1
		for from > 0 && twiceMiddle*quantiles > 2*(n-1)*(quantile+1) {
			quantile++
		}
		if to == n {
			quantile = quantiles - 1
		}
		excess, rank := valueOf(sorted[from])-mean, float64(from+to-n)*perPlace
		for _, item := range sorted[from:to] {
			out = append(out, ranked{int32(uint32(item)), int32(quantile), excess, rank})
		}
	}
	return out
}
