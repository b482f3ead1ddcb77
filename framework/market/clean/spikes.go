package clean

import (
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

const (
	wildPrint   = 3 // a lone price this far from its neighbours is false, whatever the rest of its bar
	absurdPrint = 8 // and this far, however short the history
)

// dropSpikes drops false prints: up to Lookahead bars that leap from the price before them, to which it leaps back.
func (c *cleaner) dropSpikes() {
	var first framework.Bar // of the spike being dropped
	left := 0
	c.sift(func(kept, rest []framework.Bar) bool {
		b := &rest[0]
		if len(kept) == 0 {
			return true
		}
		before := kept[len(kept)-1].Close
		if left == 0 {
			if !apart(b.Close, before, bigJump) && !apart(b.Open, before, bigJump) {
				return true
			}
			first, left = *b, c.spike(kept, rest)
			if slices.ContainsFunc(rest[:min(left+1, len(rest))], func(b framework.Bar) bool { return c.splitListed(kept[len(kept)-1].Time, b.Time) }) ||
				slices.ContainsFunc(rest[:left], func(b framework.Bar) bool { return c.vouched(&b) }) {
				left = 0
			}
			if left == 0 {
				return true
			}
		}
		left--
		return !c.drop(b, &first, Spike, fmt.Sprintf("opens at %.6g and closes at %.6g, between prices near %.6g", b.Open, b.Close, before))
	})
}

// spike counts the false bars at the start of rest.
func (c *cleaner) spike(kept, rest []framework.Bar) int {
	before, b := &kept[len(kept)-1], &rest[0]
	jump := b.Close / before.Close
	furthest := max(size(jump), size(b.Open/before.Close))
	switch {
	case c.hole(before, b), len(kept) < enoughHistory && furthest < absurdPrint:
		return 0
	case c.Adjusted && before.Factor > 0 && b.Factor > 0 && size(jump) >= bigJump && undoes(b.Factor/before.Factor, jump):
		return 0 // a split
	case furthest < absurdPrint && c.activity(kept, b).least() >= heavy:
		return 0
	case size(jump) < bigJump:
		if size(jump) < strayClose {
			return 1 // the open alone
		}
		return 0
	}
	for n := 1; n <= Lookahead && n < len(rest); n++ {
		last, next := &rest[n-1], &rest[n]
		if c.hole(last, next) || last.High > last.Low*widestSplitDay && (n > 1 || size(jump) < wildPrint) {
			return 0
		}
		if undoes(next.Open/last.Close, jump) && undoes(next.Close/b.Close, jump) {
			if unitChange(before, b) && unitChange(last, next) {
				return 0 // which can be repaired
			}
			return n
		}
	}
	return 0
}

// undoes reports whether a move takes back nearly all of a jump.
func undoes(move, jump float64) bool { return size(move*jump) < min(math.Cbrt(size(jump)), bigJump) }
