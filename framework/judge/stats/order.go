package stats

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// Order returns the places of the values from least to greatest, ties in their first order. None may be NaN.
func Order(values []float64) []int32 { return new(Sorter).Order(values) }

// Sorter keeps the memory that Order needs, for one goroutine's many calls.
type Sorter struct {
	keys, spare []uint64
	order       []int32
	counts      []int32
}

// Order is as the function, but its result lasts only until the next call.
//
// It sorts integers, each with the leading bits of a value above its place, by a radix sort. That is several times
// faster than comparing. Then it mends the few runs of values whose leading bits are the same.
func (s *Sorter) Order(values []float64) []int32 {
	const placeBits, passes = 31, 3
	n := len(values)
	s.keys = slices.Grow(s.keys[:0], n)[:n]
	s.spare = slices.Grow(s.spare[:0], n)[:n]
	s.order = slices.Grow(s.order[:0], n)[:n]
	least, most := uint64(math.MaxUint64), uint64(0)
	for i, value := range values {
		key := sortKey(value)
		s.keys[i] = key
		least = min(least, key)
		most = max(most, key)
	}
	digitBits := min(11, max(7, bits.Len(uint(n))-2))
	dropped := max(0, bits.Len64(most-least)-passes*digitBits)
	for i, key := range s.keys {
		s.keys[i] = (key-least)>>(dropped&63)<<placeBits | uint64(i)
	}
	if n < Few {
		SortFew(s.keys, s.spare)
	}
	for pass := 0; pass < passes && n >= Few; pass++ {
		s.sortByDigit(placeBits+pass*digitBits, digitBits)
	}
	for from, to := 0, 0; from < n; from = to {
		inOrder := true
		for ; to < n && s.keys[to]>>placeBits == s.keys[from]>>placeBits; to++ {
			s.order[to] = int32(s.keys[to] % (1 << placeBits))
			inOrder = inOrder && (to == from || values[s.order[to-1]] <= values[s.order[to]])
		}
		if !inOrder {
			slices.SortFunc(s.order[from:to], func(a, b int32) int {
				return cmp.Or(cmp.Compare(values[a], values[b]), int(a-b))
			})
		}
	}
	return s.order
}

// Few is the number of values that repays a radix sort's tables.
const Few = 40

// SortFew sorts distinct keys by counting those below each, which has no branch to mispredict. Spare is as long.
func SortFew(keys, spare []uint64) {
	copy(spare, keys)
	for _, key := range spare {
		var below uint64
		for _, other := range spare {
			_, borrow := bits.Sub64(other, key, 0)
			below += borrow
		}
		keys[below] = key
	}
}

func (s *Sorter) sortByDigit(shift, width int) {
	s.counts = slices.Grow(s.counts[:0], 1<<width)[:1<<width]
	next, keys, sorted := s.counts, s.keys, s.spare
	clear(next)
	shift &= 63
	mask := uint64(len(next) - 1)
	for _, key := range keys {
		next[key>>shift&mask]++
	}
	var total int32
	for digit, count := range next {
		next[digit] = total
		total += count
	}
	for _, key := range keys {
		at := &next[key>>shift&mask]
		sorted[*at] = key
		*at++
	}
	s.keys, s.spare = sorted, keys
}

// sortKey is an integer that sorts as its value does.
func sortKey(value float64) uint64 {
	key := math.Float64bits(value + 0) // adding zero turns -0 into 0
	return key ^ (uint64(int64(key)>>63) | 1<<63)
}

// Ties calls visit with each run of equal values in an order.
func Ties(values []float64, order []int32, visit func(run []int32)) {
	for from := 0; from < len(order); {
		to := from + 1
		for to < len(order) && values[order[to]] == values[order[from]] {
			to++
		}
		visit(order[from:to])
		from = to
	}
}

// Quantile is Hyndman and Fan's type 7 quantile, NumPy's default. For the values x in order, numbered from 0,
//
//	x[k] + (h - k)·(x[k+1] - x[k]),   h = (n-1)·level,   k = ⌊h⌋
//
// It is NaN if there are no values. It reorders them, and none may be NaN.
func Quantile(values []float64, level float64) float64 {
	return QuantileOf(len(values), level, func(rank int) float64 { return Select(values, rank) })
}

// QuantileOf is the type 7 quantile of n values, given the value at each rank from 0.
func QuantileOf(n int, level float64, at func(rank int) float64) float64 {
	if n == 0 {
		return math.NaN()
	}
	whole, fraction := math.Modf(float64(n-1) * level)
	low := at(int(whole))
	if fraction == 0 {
		return low
	}
	return low + fraction*(at(int(whole)+1)-low)
}

// Select returns the value at a rank from 0, and reorders the values. It is quickselect, which sorts once
// the range is short or the pivots have been bad too often.
func Select(values []float64, rank int) float64 {
	for tries := 64; len(values) > 16 && tries > 0; tries-- {
		a := values[0]
		b := values[len(values)/2]
		c := values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		i, j := 0, len(values)-1
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		switch {
		case rank <= j:
			values = values[:j+1]
		case rank >= i:
			values, rank = values[i:], rank-i
		default:
			return pivot
		}
	}
	slices.Sort(values)
	return values[rank]
}
