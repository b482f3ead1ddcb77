package simd

import "math"

// Add sets sum to a + b. It may be either of them.
func Add(sum, a, b []float32) { active.add(sum, a[:len(sum)], b[:len(sum)]) }

// Combine sets x to x × keep + other × take. Other may be x.
func Combine(x, other []float32, keep, take float32) { active.combine(x, other[:len(x)], keep, take) }

// Scale multiplies x by a factor.
func Scale(x []float32, factor float32) { active.combine(x, x, factor, 0) }

// Dot is the sum of the products of a and b.
func Dot(a, b []float32) float32 { return active.dot(a, b[:len(a)]) }

// Largest is the maximum of x, which is not empty, but for rounding.
func Largest(x []float32) float32 { return x[0] + active.excess(x, x[0]) }

// Exponentials sets x to e^((x - top) × scale) and returns their sum, by which a softmax divides them. No x may be
// much above top. Each is within 2e-6 of the truth.
func Exponentials(x []float32, top, scale float32) (sum float32) {
	return active.exponentials(x, top, scale)
}

// SoftmaxGrad sets grad to (grad - mean) × shares × scale. If shares are a softmax, and mean is the dot product of
// the two, that turns the gradient of the softmax into that of its inputs.
func SoftmaxGrad(grad, shares []float32, mean, scale float32) {
	active.softmaxGrad(grad, shares[:len(grad)], mean, scale)
}

// Standardiser holds what brings one row to a mean of 0 and a variance of 1.
type Standardiser struct{ mean, scale float32 }

// Normalise is layer normalisation: y = (x - mean) / √(variance + 10⁻⁵) × (1 + gain) + bias.
func Normalise(y, x, gain, bias []float32) Standardiser {
	const epsilon = 1e-5
	n := len(y)
	// Sums start from the first value, so that a large mean does not swamp the variance.
	sum, squares := active.moments(x[:n], x[0])
	offset := sum / float32(n)
	variance := max(0, squares/float32(n)-offset*offset)
	s := Standardiser{x[0] + offset, float32(1 / math.Sqrt(float64(variance)+epsilon))}
	active.normalise(y, x[:n], gain[:n], bias[:n], s.mean, s.scale)
	return s
}

// Grad turns the gradient of Normalise's y into that of its x, and adds to the gradients of its gain and bias.
func (s Standardiser) Grad(inputGrad, gainGrad, biasGrad, grad, x, gain []float32) {
	n := len(inputGrad)
	sum, along := active.normaliseSums(grad[:n], x[:n], gain[:n], gainGrad[:n], biasGrad[:n], s.mean, s.scale)
	active.normaliseGrad(inputGrad, grad, x, gain, s.mean, s.scale, sum/float32(n), along/float32(n)*s.scale)
}
