package simd

import "math"

// block is the unit in which the assembly takes elements.
const block = 32

func nativeBlocks(n int) int {
	if active.rectify == nil {
		return 0
	}
	return n / block
}

// times is x or zero, without a branch.
func times(x float32, bit byte) float32 {
	return math.Float32frombits(math.Float32bits(x) & -uint32(bit))
}

// Rectify is ReLU and dropout in place: x[i] becomes max(x[i], 0) * scale where bit i of keep is set, and
// zero elsewhere.
func Rectify(x []float32, keep []byte, scale float32) {
	keep = keep[:(len(x)+7)/8]
	blocks := nativeBlocks(len(x))
	if blocks > 0 {
		active.rectify(&x[0], &keep[0], scale, blocks)
	}
	for i := blocks * block; i < len(x); i++ {
		x[i] = times(x[i]*scale, keep[i>>3]>>(i&7)&1&^bit(x[i] < 0))
	}
}

// Gate is Rectify's gradient: delta is grad * scale where Rectify's output was positive, and zero elsewhere.
func Gate(delta, grad, output []float32, scale float32) {
	grad, output = grad[:len(delta)], output[:len(delta)]
	blocks := nativeBlocks(len(delta))
	if blocks > 0 {
		active.gate(&delta[0], &grad[0], &output[0], scale, blocks)
	}
	for i := blocks * block; i < len(delta); i++ {
		delta[i] = times(grad[i]*scale, bit(output[i] > 0))
	}
}

// Drain adds x to sum, and clears x.
func Drain(sum, x []float32) { active.drain(sum, x[:len(sum)]) }

// The constants of Adam. Epsilon is its authors' "ε hat".
const (
	Beta1   = 0.9
	Beta2   = 0.999
	Epsilon = 1e-7
)

// Adam is Kingma and Ba's optimiser.
type Adam struct {
	rate float64
	// Each power is its β to the number of steps.
	power1, power2 float64
	mean, square   []float32
}

// NewAdam returns an optimiser for n weights.
func NewAdam(n int, rate float64) *Adam {
	return &Adam{rate: rate, power1: 1, power2: 1, mean: Make(n), square: Make(n)}
}

// Step moves the weights against grad * scale, and clears grad.
func (a *Adam) Step(weights, grad []float32, scale float32) {
	// A dead unit's moments would decay into denormals, which are many times slower. Adding and subtracting
	// tiny rounds the mean to a coarser grid; the square has tiny as its floor.
	const tiny = 1e-24
	a.power1 = max(a.power1*Beta1, tiny)
	a.power2 = max(a.power2*Beta2, tiny)
	rate := float32(a.rate * math.Sqrt(1-a.power2) / (1 - a.power1))
	mean, square := a.mean, a.square
	weights, grad = weights[:len(mean)], grad[:len(mean)]
	blocks := nativeBlocks(len(mean))
	if blocks > 0 {
		active.adam(&weights[0], &grad[0], &mean[0], &square[0], scale, rate, 1-Beta1, 1-Beta2, Epsilon, tiny, blocks)
	}
	for i := blocks * block; i < len(mean); i++ {
		g := grad[i] * scale
		grad[i] = 0
		mean[i] = mean[i] + (1-Beta1)*(g-mean[i]) + tiny - tiny
		square[i] = max(square[i]+(1-Beta2)*(g*g-square[i]), tiny)
		weights[i] -= rate * mean[i] / (float32(math.Sqrt(float64(square[i]))) + Epsilon)
	}
}
