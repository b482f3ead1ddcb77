package trees

import "slices"

// wholeWeights are examples' weights as whole numbers, so that tallies stay exact.
type wholeWeights struct {
	// counts has how many times each row is tallied, or is nil if each is tallied once.
	counts []int32
	// unit is the count of a row whose weight is 1.
	unit float64
}

// newWholeWeights rounds as finely as lets any resample of the rows fit in a tally. Each row rounds up from a point
// of its own, so that sums are unbiased.
func newWholeWeights(weights []float32) wholeWeights {
	if len(weights) == 0 {
		return wholeWeights{unit: 1}
	}
	const finest = 1 << 12
	most := float64(min(finest, maxRows/len(weights)))
	w := wholeWeights{counts: make([]int32, len(weights)), unit: most / float64(slices.Max(weights))}
	for i, weight := range weights {
		offset := float64(uint32(i)*goldenRatio) / (1 << 32)
		w.counts[i] = min(int32(most), int32(float64(weight)*w.unit+offset))
	}
	return w
}

// apply multiplies each row's tally by its count.
func (w wholeWeights) apply(targets []tally) {
	for i, count := range w.counts {
		targets[i] *= tally(count)
	}
}
