package simd

// The generator compiles this file as it does formulas.go. A function here may also take numbers, call max, and
// gather sums or a maximum in named results.

const (
	// An exponent below this counts as this. The share that is left is too small to matter, yet is no denormal.
	deepest   = -24
	sixteenth = 0.0625
	// The coefficients of Taylor's series for eˣ
	taylor1 = 1
	taylor2 = 0.5
	taylor3 = 0.166666667
	taylor4 = 0.0416666667
	taylor5 = 0.00833333333
)

func add(sum, a, b []float32) {
	for k := range sum {
		sum[k] = a[k] + b[k]
	}
}

func combine(x, other []float32, keep, take float32) {
	for k := range x {
		x[k] = x[k]*keep + other[k]*take
	}
}

func dot(a, b []float32) (sum float32) {
	for k := range a {
		sum = sum + a[k]*b[k]
	}
	return sum
}

func excess(x []float32, over float32) (most float32) {
	for k := range x {
		most = max(most, x[k]-over)
	}
	return most
}

// exponentials sets x to e^((x - top) × scale), as the sixteenth power of a sixteenth of it.
func exponentials(x []float32, top, scale float32) (sum float32) {
	for k := range x {
		t := max((x[k]-top)*scale, deepest) * sixteenth
		e := ((((t*taylor5+taylor4)*t+taylor3)*t+taylor2)*t+taylor1)*t + taylor1
		e = e * e
		e = e * e
		e = e * e
		e = e * e
		x[k] = e
		sum = sum + e
	}
	return sum
}

func softmaxGrad(grad, shares []float32, mean, scale float32) {
	for k := range grad {
		grad[k] = (grad[k] - mean) * shares[k] * scale
	}
}

func moments(x []float32, origin float32) (sum, squares float32) {
	for k := range x {
		d := x[k] - origin
		sum = sum + d
		squares = squares + d*d
	}
	return sum, squares
}

func normalise(y, x, gain, bias []float32, mean, scale float32) {
	for k := range y {
		z := (x[k] - mean) * scale
		y[k] = z*gain[k] + z + bias[k]
	}
}

func normaliseSums(grad, x, gain, gainGrad, biasGrad []float32, mean, scale float32) (sum, along float32) {
	for k := range grad {
		g := grad[k]
		z := (x[k] - mean) * scale
		gainGrad[k] = gainGrad[k] + g*z
		biasGrad[k] = biasGrad[k] + g
		passed := g*gain[k] + g
		sum = sum + passed
		along = along + passed*z
	}
	return sum, along
}

func normaliseGrad(inputGrad, grad, x, gain []float32, mean, scale, level, slope float32) {
	for k := range inputGrad {
		g := grad[k]
		inputGrad[k] = (g*gain[k] + g - level - (x[k]-mean)*slope) * scale
	}
}
