package kernels

import "math"

// The generator compiles this file: each function is both the portable kernel and the source of the AVX2 one.
// It must be one loop of assignments, made of arithmetic, comparisons, && and ||, pick, and math's Abs, IsNaN
// and Sqrt. A kernel may write over its last operands, so it sets no element before it has read what lay there.

const (
	zero = 0
	one  = 1
)

func add(out, a, b []float64) {
	for k := range out {
		out[k] = a[k] + b[k]
	}
}

func subtract(out, a, b []float64) {
	for k := range out {
		out[k] = a[k] - b[k]
	}
}

func multiply(out, a, b []float64) {
	for k := range out {
		out[k] = a[k] * b[k]
	}
}

func divide(out, a, b []float64) {
	for k := range out {
		out[k] = a[k] / b[k]
	}
}

func greater(out, a, b []float64) {
	for k := range out {
		out[k] = pick(a[k] > b[k] || math.IsNaN(a[k]), a[k], b[k])
	}
}

func less(out, a, b []float64) {
	for k := range out {
		out[k] = pick(a[k] < b[k] || math.IsNaN(a[k]), a[k], b[k])
	}
}

func above(out, a, b []float64) {
	for k := range out {
		out[k] = pick(a[k] > b[k], one, zero)
	}
}

func atLeast(out, a, b []float64) {
	for k := range out {
		out[k] = pick(a[k] >= b[k], one, zero)
	}
}

func equal(out, a, b []float64) {
	for k := range out {
		out[k] = pick(a[k] == b[k], one, zero)
	}
}

func unequal(out, a, b []float64) {
	for k := range out {
		out[k] = pick(a[k] < b[k] || a[k] > b[k], one, zero)
	}
}

func and(out, a, b []float64) {
	for k := range out {
		out[k] = pick(math.Abs(a[k]) > zero && math.Abs(b[k]) > zero, one, zero)
	}
}

func or(out, a, b []float64) {
	for k := range out {
		out[k] = pick(math.Abs(a[k]) > zero || math.Abs(b[k]) > zero, one, zero)
	}
}

func choose(out, condition, a, b []float64) {
	for k := range out {
		out[k] = pick(math.Abs(condition[k]) > zero, a[k], b[k])
	}
}

func abs(out, a []float64) {
	for k := range out {
		out[k] = math.Abs(a[k])
	}
}

func sign(out, a []float64) {
	for k := range out {
		out[k] = pick(math.Abs(a[k]) > zero, pick(a[k] > zero, one, zero-one), a[k])
	}
}

func sqrt(out, a []float64) {
	for k := range out {
		out[k] = math.Sqrt(a[k])
	}
}

// ifMissing takes an infinity for missing too: times zero it is NaN.
func ifMissing(out, a, b []float64) {
	for k := range out {
		out[k] = pick(math.IsNaN(a[k]*zero), b[k], a[k])
	}
}

// The rest merge the summaries of two stretches of bars: a is the older, and b the newer.

// mergeSums has NaN for a stretch with no values.
func mergeSums(sum, a, b []float64) {
	for k := range sum {
		sum[k] = pick(math.IsNaN(a[k]), b[k], pick(math.IsNaN(b[k]), a[k], a[k]+b[k]))
	}
}

// mergePeaks keeps the greatest value and its place, the older of ties.
func mergePeaks(peak, place, aPeak, aPlace, bPeak, bPlace []float64) {
	for k := range peak {
		newer := bPeak[k] > aPeak[k] || math.IsNaN(aPeak[k])
		place[k] = pick(newer, bPlace[k], aPlace[k])
		peak[k] = pick(newer, bPeak[k], aPeak[k])
	}
}

// mergeMoments is Chan's formula for the mean and the sum of squared deviations. It subtracts no large numbers,
// and a constant's deviations are exactly zero. A stretch with no values is all zeros.
func mergeMoments(count, mean, m2, aCount, aMean, aM2, bCount, bMean, bM2 []float64) {
	for k := range count {
		n := aCount[k] + bCount[k]
		share := pick(n > zero, bCount[k]/n, zero)
		gap := bMean[k] - aMean[k]
		m2[k] = aM2[k] + bM2[k] + aCount[k]*share*gap*gap
		mean[k] = aMean[k] + gap*share
		count[k] = n
	}
}

// mergePairs is the same for two series, with the sum of the products of their deviations.
func mergePairs(count, x, y, xx, yy, xy, aCount, aX, aY, aXX, aYY, aXY, bCount, bX, bY, bXX, bYY, bXY []float64) {
	for k := range count {
		n := aCount[k] + bCount[k]
		share := pick(n > zero, bCount[k]/n, zero)
		weight := aCount[k] * share
		gapX := bX[k] - aX[k]
		gapY := bY[k] - aY[k]
		xx[k] = aXX[k] + bXX[k] + weight*gapX*gapX
		yy[k] = aYY[k] + bYY[k] + weight*gapY*gapY
		xy[k] = aXY[k] + bXY[k] + weight*gapX*gapY
		x[k] = aX[k] + gapX*share
		y[k] = aY[k] + gapY*share
		count[k] = n
	}
}

const (
	three = 3
	four  = 4
	six   = 6
)

// mergeShapes is Pébay's formula, which adds the third and fourth powers of the deviations.
func mergeShapes(count, mean, m2, m3, m4, aCount, aMean, aM2, aM3, aM4, bCount, bMean, bM2, bM3, bM4 []float64) {
	for k := range count {
		n := aCount[k] + bCount[k]
		b := pick(n > zero, bCount[k]/n, zero)
		a := one - b
		gap := bMean[k] - aMean[k]
		between := aCount[k] * b * gap * gap
		m4[k] = (a*a-a*b+b*b)*between*gap*gap + (a*a*bM2[k]+b*b*aM2[k])*six*gap*gap +
			(a*bM3[k]-b*aM3[k])*four*gap + aM4[k] + bM4[k]
		m3[k] = (a-b)*between*gap + (a*bM2[k]-b*aM2[k])*three*gap + aM3[k] + bM3[k]
		m2[k] = aM2[k] + bM2[k] + between
		mean[k] = aMean[k] + gap*b
		count[k] = n
	}
}

// addDistance adds how far x is from a centre, unless it is missing.
func addDistance(out, x, centre, sum []float64) {
	for k := range out {
		out[k] = sum[k] + pick(math.IsNaN(x[k]), zero, math.Abs(x[k]-centre[k]))
	}
}
