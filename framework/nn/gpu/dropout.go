package gpu

import "github.com/candlebench/candlebench/framework"

// keys returns what decides an epoch's order of examples, and its dropout.
func keys(seed uint64, epoch int) (order, drop uint32) {
	both := framework.Seed(seed, "epoch", epoch)
	return uint32(both), uint32(both >> 32)
}

func salt(layer int) uint32 { return mix(uint32(layer + 1)) }

// threshold is a rate of dropout in units of 2⁻¹⁶.
func threshold(rate float64) uint32 { return uint32(rate * (1 << 16)) }

// Dropout returns a function that says whether the first epoch of a job with some seed keeps a column of a layer's
// output for an example. It lets the CPU drop what the kernel drops, and so check its gradients.
func (p *Plan) Dropout(seed uint64) func(example, layer, column int) (kept bool) {
	const golden = 0x9e3779b9
	_, key := keys(seed, 0)
	return func(example, layer, column int) bool {
		bits := mix(mix(uint32(example)^key) + salt(layer) + uint32(column&^1)*golden)
		return bits>>(column%2*16)&0xffff >= threshold(p.Layers[layer].Dropout)
	}
}

func mix(x uint32) uint32 {
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}
