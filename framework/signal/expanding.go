package signal

import (
	"math/bits"
	"sort"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/stats"
)

// KeepEarlier returns, for each of a list of consecutive periods, the cut that keeps a share of the scores of
// all the periods before it. It serves scores made elsewhere, which have no training or validation part.
func KeepEarlier(periods []Column, output framework.Output, share float64) []Cut {
	var confidences []float64
	ends := make([]int, len(periods))
	for i, period := range periods {
		for _, score := range period.All {
			confidences = append(confidences, Confidence(score, output))
		}
		ends[i] = len(confidences)
	}
	order := stats.Order(confidences)
	sorted, ranks := framework.Pick(confidences, order), make([]int32, len(order))
	for rank, i := range order {
		ranks[i] = int32(rank)
	}

	seen, n := make(rankSet, len(order)+1), 0
	cuts := make([]Cut, len(periods))
	for i, end := range ends {
		alpha := stats.QuantileOf(n, 1-share, func(k int) float64 { return sorted[seen.nth(k)] })
		cuts[i] = keep(n, share, alpha, func(c Cut) int {
			return n - seen.below(sort.Search(len(sorted), func(rank int) bool { return c.passes(sorted[rank]) }))
		})
		for ; n < end; n++ {
			seen.add(int(ranks[n]))
		}
	}
	return cuts
}

// rankSet is a Fenwick tree, which keeps an expanding quantile from taking quadratic time.
type rankSet []int32

func (s rankSet) add(rank int) {
	for i := rank + 1; i < len(s); i += i & -i {
		s[i]++
	}
}

// below counts the members less than rank.
func (s rankSet) below(rank int) int {
	n := 0
	for i := rank; i > 0; i -= i & -i {
		n += int(s[i])
	}
	return n
}

// nth returns the member that has k members below it.
func (s rankSet) nth(k int) int {
	rank := 0
	for stride := 1 << bits.Len(uint(len(s))); stride > 0; stride /= 2 {
		if next := rank + stride; next < len(s) && int(s[next]) <= k {
			rank, k = next, k-int(s[next])
		}
	}
	return rank
}
