package stats

import "math/bits"

// RankSet holds whole numbers below some limit, and counts them in logarithmic time. It is a Fenwick tree.
type RankSet []int32

// NewRankSet returns an empty set.
func NewRankSet(limit int) RankSet { return make(RankSet, limit+1) }

// Add puts in one more member, which may equal an earlier one.
func (s RankSet) Add(rank int) { s.change(rank, 1) }

// Remove takes out a member.
func (s RankSet) Remove(rank int) { s.change(rank, -1) }

func (s RankSet) change(rank int, by int32) {
	for i := rank + 1; i < len(s); i += i & -i {
		s[i] += by
	}
}

// Below counts the members less than rank.
func (s RankSet) Below(rank int) int {
	n := 0
	for i := rank; i > 0; i -= i & -i {
		n += int(s[i])
	}
	return n
}

// Nth returns the member that has k members below it.
func (s RankSet) Nth(k int) int {
	rank := 0
	for stride := 1 << bits.Len(uint(len(s))); stride > 0; stride /= 2 {
		if next := rank + stride; next < len(s) && int(s[next]) <= k {
			rank, k = next, k-int(s[next])
		}
	}
	return rank
}
