package trees

import "math"

// tally packs a signed sum of targets above a count of rows. One integer addition updates both, and is exact in
// any order: that is what makes fits independent of the number of threads.
type tally int64

const (
	countBits = 28
	maxRows   = 1<<countBits - 1 // Their sum fits too, while no target is beyond ±127.
)

// newTally is the tally of one row.
func newTally(target int64) tally { return tally(target<<countBits + 1) }

func (t tally) sum() int64   { return int64(t >> countBits) }
func (t tally) count() int64 { return int64(t & maxRows) }

// histogram tallies rows by their bin of one feature.
type histogram [bins]tally

// add tallies rows, whose targets are in the same order, from a column of bins.
func (h *histogram) add(column []uint8, rows []int32, targets []tally) {
	targets = targets[:len(rows)]
	for i, row := range rows {
		h[column[row]] += targets[i]
	}
}

func (h *histogram) subtract(part *histogram) {
	for bin := 0; bin < bins; bin += 4 {
		a, b := (*[4]tally)(h[bin:]), (*[4]tally)(part[bin:])
		a[0], a[1], a[2], a[3] = a[0]-b[0], a[1]-b[1], a[2]-b[2], a[3]-b[3]
	}
}

// split sends left the rows whose bin of a feature is at most bin. The zero value is no split.
type split struct {
	feature, bin int
	// missingRight makes an exception of bin 0, which holds the missing values.
	missingRight bool
	left         tally
	// gain is the fall in penalised squared error. For targets of 0 and 1 it is proportional to Gini's.
	gain float64
}

// shrink takes an L1 penalty off the size of a sum.
func shrink(sum, l1 float64) float64 {
	size := math.Abs(sum) - l1
	return math.Copysign(size+math.Abs(size), sum) / 2
}

// bestSplit maximises the sum over both sides of (|sum| - l1)²/(count + penalty). The bins before first always go
// right.
func (h *histogram) bestSplit(feature, first int, total tally, l *limits) split {
	const rounding = 1e-12
	minLeaf, penalty, l1 := l.minLeaf, l.penalty, l.l1
	sum := float64(total.sum())
	count := float64(total.count()) + 2*penalty
	unsplit := shrink(sum, l1) * shrink(sum, l1) / (count - penalty)
	best := unsplit*(1+rounding) + l.minGain
	bestBin := -1
	bestLeft := tally(0)
	most := total.count() - minLeaf
	var left tally
	for bin, t := range h[first:] {
		left += t
		if left.count() < minLeaf {
			continue
		}
		if left.count() > most {
			break
		}
		leftSum := float64(left.sum())
		leftCount := float64(left.count()) + penalty
		rightSum, rightCount := sum-leftSum, count-leftCount
		if l1 > 0 {
			if math.Abs(leftSum) <= l1 && math.Abs(rightSum) <= l1 {
				continue
			}
			leftSum, rightSum = shrink(leftSum, l1), shrink(rightSum, l1)
		}
		// Over a common denominator, only an improvement needs a division.
		above := leftSum*leftSum*rightCount + rightSum*rightSum*leftCount
		below := leftCount * rightCount
		if above > best*below && left != bestLeft {
			best = above / below
			bestBin = bin
			bestLeft = left
		}
	}
	if bestBin < 0 {
		return split{}
	}
	return split{feature, first + bestBin, first > 0, bestLeft, best - unsplit}
}
