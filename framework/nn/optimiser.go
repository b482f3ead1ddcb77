package nn

import (
	"math"

	"github.com/candlebench/candlebench/framework/nn/simd"
)

// optimiser is Adam, with decay of the weights and a moving average of them.
type optimiser struct {
	adam *simd.Adam
	// average is the weights themselves if there is no averaging.
	weights, average []float32
	// decay is the share of each weight that a step takes away, and memory the steps that the average spans.
	decay, memory float64
	steps         int
}

func newOptimiser(s Schedule, weights []float32, stepsPerEpoch int) *optimiser {
	o := &optimiser{
		adam:    simd.NewAdam(len(weights), s.LearningRate),
		weights: weights,
		average: weights,
		decay:   s.LearningRate * s.WeightDecay,
		memory:  s.Averaging * float64(stepsPerEpoch),
	}
	if o.memory > 1 {
		o.average = simd.Make(len(weights))
	}
	return o
}

// step is given the sum of some samples' gradients, which it clears.
func (o *optimiser) step(grads []float32, samples int) {
	o.steps++
	if o.decay > 0 {
		simd.Scale(o.weights, float32(1-o.decay))
		if o.steps%max(1, int(10/o.decay)) == 0 {
			flush(o.weights)
			flush(o.average)
		}
	}
	o.adam.Step(o.weights, grads, 1/float32(samples))
	if o.memory > 1 {
		// The first steps count equally, so that the average does not lean towards the starting weights.
		share := float32(1 / min(float64(o.steps), o.memory))
		simd.Combine(o.average, o.weights, 1-share, share)
	}
}

// flush stops a dead unit's weights from decaying into denormals, which are many times slower.
func flush(weights []float32) {
	for i, w := range weights {
		if math.Abs(float64(w)) < 1e-12 {
			weights[i] = 0
		}
	}
}
