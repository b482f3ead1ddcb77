// Package kernels holds the float64 loops that formulas run on, in AVX2 and in portable Go. On one machine the two
// give the same bits.
package kernels

//go:generate go run -C ../../../nn/simd/gen . -doubles ../../../learn/formula/kernels -out ../../../learn/formula/kernels/loops_amd64.s -stubs ../../../learn/formula/kernels/loops_amd64.go -pkg kernels

// Kernel works on the elements from to to-1 of its arrays, results first. It does not check their lengths.
type Kernel func(arrays [][]float64, from, to int)

// Fastest is the set that suits this processor.
var Fastest = native()

func pick(condition bool, a, b float64) float64 {
	if condition {
		return a
	}
	return b
}
