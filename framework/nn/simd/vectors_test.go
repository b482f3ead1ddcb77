package simd

import (
	"math"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework/testkit/near"
)

func TestSumsOfRows(t *testing.T) {
	onEachPath(t, func(f fixture) {
		for _, n := range oddSizes {
			a, b, got := f.floats(n, 0), f.floats(n, 0), f.floats(n, 0)
			sums, mixed := make([]float32, n), make([]float32, n)
			var product float32
			for i := range n {
				sums[i] = a[i] + b[i]
				mixed[i] = 3 * (2*sums[i] - b[i]/2)
				product += a[i] * b[i]
			}
			Add(got, a, b)
			f.equal("Add", got, sums)
			Combine(got, b, 2, -0.5)
			Scale(got, 3)
			f.equal("Combine and Scale", got, mixed)
			f.equal("Dot", []float32{Dot(a, b)}, []float32{product})
			// Each lane and each place in a tail has its turn as the largest.
			for i := range n {
				a[i] += 100
				f.equal("Largest", []float32{Largest(a)}, []float32{slices.Max(a)})
				a[i] -= 100
			}
		}
	})
}

func TestExponentials(t *testing.T) {
	onEachPath(t, func(f fixture) {
		const n, top, scale = 4099, 7, 0.25
		x := f.floats(n, 0)
		for i := range x {
			x[i] = top - float32(i)/16
		}
		x[n-1] = -1e30
		inputs := slices.Clone(x)
		got, want := Exponentials(x, top, scale), 0.0
		for i, input := range inputs {
			exact := math.Exp(float64(input-top) * scale)
			want += exact
			if !near.Equal(float64(x[i]), exact, 2e-6) || x[i] < 1e-20 {
				f.Fatalf("at %v got %v, want %v", input, x[i], exact)
			}
		}
		if !near.Equal(float64(got), want, 1e-3) {
			f.Errorf("the sum is %v, want %v", got, want)
		}
	})
}

func TestNormaliseOnPaper(t *testing.T) {
	onEachPath(t, func(f fixture) {
		// The mean is 10,002 and the standard deviation 1.
		x := slices.Repeat([]float32{10_001, 10_003}, 13)
		y := f.floats(len(x), 0)
		Normalise(y, x, slices.Repeat([]float32{0, 2}, 13), slices.Repeat([]float32{0.5}, len(x)))
		for i, got := range y {
			if want := []float64{-0.5, 3.5}[i%2]; !near.Equal(float64(got), want, 1e-4) {
				f.Fatalf("element %d is %v, want %v", i, got, want)
			}
		}
	})
}
