package framework

import "math"

// IC measures one score for each example, as a model does to stop early. The information coefficient is the mean over
// dates of Pearson's correlation of scores and Returns, and icir is that mean over its standard deviation.
//
// A date on which either is constant is skipped. IC is NaN with no date left, and icir with fewer than two.
func (e Examples) IC(scores []float64) (ic, icir float64) {
	var daily []float64
	for from, to := 0, 0; from < e.Len(); from = to {
		for to < e.Len() && e.Times[to] == e.Times[from] {
			to++
		}
		if r := Correlation(scores[from:to], e.Returns[from:to]); !math.IsNaN(r) {
			daily = append(daily, r)
		}
	}
	ic = mean(daily)
	squares := 0.0
	for _, r := range daily {
		squares += (r - ic) * (r - ic)
	}
	if squares == 0 {
		return ic, math.NaN()
	}
	return ic, ic / math.Sqrt(squares/float64(len(daily)-1))
}

// Correlation is Pearson's, of two lists with one length that is not 0. It is NaN if either is constant.
func Correlation[T float32 | float64](x []float64, y []T) float64 {
	// Sums start from the first value, so that rounding cannot make a constant seem to vary.
	var sx, sy, xx, yy, xy float64
	for i := range x {
		dx := x[i] - x[0]
		dy := float64(y[i]) - float64(y[0])
		sx += dx
		sy += dy
		xx += dx * dx
		yy += dy * dy
		xy += dx * dy
	}
	n := float64(len(x))
	return (xy - sx*sy/n) / math.Sqrt(xx-sx*sx/n) / math.Sqrt(yy-sy*sy/n)
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
