package nn

import (
	"math/rand/v2"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// trialSamples fills one pass of any kernel, and part of another.
const trialSamples = 128 + 21

var trialSchedule = Schedule{Epochs: 1, Batch: trialSamples, LearningRate: 0.01}

// trialData is mostly of one class, so that no gradient is a sum that cancels.
func trialData(layout framework.Layout) framework.Training {
	random := rand.New(rand.NewPCG(1, 1))
	e := framework.Examples{Samples: framework.Samples{Table: &framework.Table{Layout: layout}}}
	for range (trialSamples + layout.Window) * len(layout.Channels) {
		e.Values = append(e.Values, float32(0.5+random.NormFloat64()))
	}
	for i, row := range random.Perm(trialSamples) {
		e.Rows = append(e.Rows, int32(row+layout.Window-1))
		e.Classes = append(e.Classes, uint8(i%8/7)) // one in eight is up
		e.Weights = append(e.Weights, 0.5+float32(i%3)/2)
		e.Shift = append(e.Shift, random.Float32()/2)
		e.Scale = append(e.Scale, 0.5+random.Float32())
	}
	return framework.Training{Train: e, Seed: 1, Progress: func(float64) {}}
}

// nonzeroWeights are like a net's first, but none is zero.
func (c *compiled) nonzeroWeights(seed uint64) []float32 {
	random := newRandom(seed)
	weights := simd.Make(c.graph.size)
	for _, w := range c.graph.Weights {
		for i := range w.places {
			weights[i] = float32((2*random.Float64() - 1) * w.Learned.glorot())
		}
	}
	return weights
}

// stableWeights keep each unit well to one side of ReLU's corner, where rounding would switch its gradient on or
// off. They also keep the odds near even.
func (c *compiled) stableWeights(seed uint64) []float32 {
	weights := c.nonzeroWeights(seed)
	biases := []float32{1, 1.25, -1, 0.75}
	for _, node := range c.nodes {
		l, ok := kernelOf(node).(*Layer)
		if !ok {
			continue
		}
		inputs := c.graph.Inputs(node)
		for _, input := range inputs[1:] {
			for i := range c.graph.weightOf(input).places {
				weights[i] /= 8
			}
		}
		for unit := 0; l.ReLU && unit < l.Units; unit++ {
			c.graph.weightOf(inputs[2]).in(weights)[unit] = biases[unit%len(biases)]
		}
	}
	return weights
}
