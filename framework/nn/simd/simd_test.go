package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

var oddSizes = []int{1, 7, 8, 15, 16, 31, 32, 33, 64, 95, 200}

// fixture makes random buffers between guards, and checks the guards when its test ends.
type fixture struct {
	*testing.T
	*rand.Rand
}

func onEachPath(t *testing.T, test func(f fixture)) {
	EachPath(func(name string) {
		t.Run(name, func(t *testing.T) { test(fixture{t, rand.New(rand.NewPCG(1, 2))}) })
	})
}

// floats are small whole numbers, a share of them zero, so that sums are exact in any order.
// The guards are NaN, which also shows if one is read.
func (f fixture) floats(n int, zeros float64) []float32 {
	const guard = 17
	all := slices.Repeat([]float32{float32(math.NaN())}, n+2*guard)
	data := all[guard : guard+n : guard+n]
	for i := range data {
		data[i] = float32(f.IntN(19) - 9)
		if f.Float64() < zeros {
			data[i] = 0
		}
	}
	f.Cleanup(func() {
		for _, v := range slices.Concat(all[:guard], all[guard+n:]) {
			if !math.IsNaN(float64(v)) {
				f.Errorf("a guard of a buffer of %d was overwritten", n)
			}
		}
	})
	return data
}

func (f fixture) matrix(rows, cols int) Matrix {
	stride := cols + f.IntN(3)
	return Strided(f.floats((rows-1)*stride+cols, 0), rows, cols, stride)
}

func (f fixture) equal(what string, got, want []float32) {
	f.Helper()
	for i := range want {
		if got[i] != want[i] && !math.IsNaN(float64(got[i])+float64(want[i])) ||
			math.IsNaN(float64(got[i])) != math.IsNaN(float64(want[i])) {
			f.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}

func TestChoose(t *testing.T) {
	for limit, allowed := range map[string][]string{
		"":         {available[0].name},
		"avx512":   {available[0].name},
		" AVX2 ":   names[1:],
		"portable": {"portable"},
	} {
		if p, err := choose(limit); err != nil || !slices.Contains(allowed, p.name) {
			t.Errorf("%q chose %s, %v", limit, p.name, err)
		}
	}
	if _, err := choose("sse"); !framework.IsInput(err) || !strings.Contains(err.Error(), "avx2") {
		t.Errorf("a bad name gave %v", err)
	}
}

func TestRectifyAndGate(t *testing.T) {
	onEachPath(t, func(f fixture) {
		for _, n := range oddSizes {
			x := f.floats(n, 0.1)
			grad := f.floats(n, 0)
			delta := f.floats(n, 0)
			keep := make([]byte, (n+7)/8)
			x[0] = float32(math.NaN())
			wantX := make([]float32, n)
			wantDelta := make([]float32, n)
			for i := range x {
				if i == 0 || f.IntN(3) > 0 {
					keep[i/8] |= 1 << (i % 8)
					wantX[i] = max(x[i], 0) * 1.5
				}
				if wantX[i] > 0 {
					wantDelta[i] = grad[i] * 1.5
				}
			}
			Rectify(x, keep, 1.5)
			f.equal("Rectify", x, wantX)
			Gate(delta, grad, x, 1.5)
			f.equal("Gate", delta, wantDelta)
		}
	})
}

func TestDrain(t *testing.T) {
	onEachPath(t, func(f fixture) {
		for _, n := range oddSizes {
			sum := f.floats(n, 0)
			x := f.floats(n, 0)
			want := make([]float32, n)
			for i := range want {
				want[i] = sum[i] + x[i]
			}
			Drain(sum, x)
			f.equal("the sum", sum, want)
			f.equal("what was drained", x, make([]float32, n))
		}
	})
}

func TestGather(t *testing.T) {
	onEachPath(t, func(f fixture) {
		for _, width := range oddSizes {
			table := f.floats(width+9, 0)
			dst := f.floats(3*width, 0)
			views := []View{{9, 0.3, 1.7}, {0, -2, 0.1}, {4, 5, 0}}
			var want []float32
			for _, view := range views {
				for j := range width {
					want = append(want, (table[int(view.Start)+j]-view.Shift)*view.Scale)
				}
			}
			Prefetch(table, views, width)
			Gather(dst, table, views, width)
			f.equal("Gather", dst, want)
		}
	})
}

func TestReaderAgreesWithSamples(t *testing.T) {
	onEachPath(t, func(f fixture) {
		var reader Reader
		// Neighbours have one width, so a stale mask would show.
		for _, c := range [][3]int{
			{20, 12, 8}, {20, 12, 1}, {40, 6, 1}, {40, 6, 0}, {7, 5, 5}, {3, 5, 2}, {1, 17, 3}, {9, 13, 9},
		} {
			layout := framework.Layout{Window: c[0], Channels: make([]string, c[1]), Unscaled: c[2]}
			width, first := layout.Width(), int32(layout.Window-1)
			s := framework.Samples{
				Table: &framework.Table{Layout: layout, Values: f.floats(width+2*c[1], 0)},
				Rows:  []int32{first, first + 2, first, first + 1}, Shift: f.normal(4), Scale: f.normal(4),
			}
			got := f.floats(3*width, 0)
			want := make([]float32, 3*width)
			for i := range 3 {
				s.Read(1+i, want[i*width:])
			}
			reader.Read(got, s.Table, AppendViews(AppendViews(nil, s, 1, 2), s, 2, 4))
			f.equal("Read", got, want)
		}
	})
}

func TestExp(t *testing.T) {
	onEachPath(t, func(f fixture) {
		x := []float64{math.NaN(), math.Inf(1), -1e300, 0}
		for range 2001 {
			x = append(x, f.NormFloat64()*[]float64{1, 200}[f.IntN(2)])
		}
		got := slices.Clone(x)
		Exp(got)
		if !math.IsNaN(got[0]) || got[3] != 1 {
			f.Errorf("NaN became %v and zero %v", got[0], got[3])
		}
		for i := 1; i < len(x); i++ {
			alone := []float64{x[i]}
			want := math.Exp(min(max(x[i], -700), 700))
			Exp(alone)
			if !(math.Abs(got[i]/want-1) < 1e-8) || alone[0] != got[i] {
				f.Fatalf("at %v got %v, and %v on its own, want %v", x[i], got[i], alone[0], want)
			}
		}
	})
}

func TestTranspose(t *testing.T) {
	onEachPath(t, func(f fixture) {
		for range 30 {
			rows, cols := 1+f.IntN(35), 1+f.IntN(35)
			src, dst := f.matrix(rows, cols), f.matrix(cols, rows)
			want := slices.Clone(dst.Data)
			for i := range rows * cols {
				want[i%cols*dst.Stride+i/cols] = *src.at(i/cols, i%cols)
			}
			Transpose(dst, src)
			f.equal("Transpose", dst.Data, want)
		}
	})
}

func TestAdam(t *testing.T) {
	onEachPath(t, func(f fixture) {
		for _, n := range oddSizes {
			adam, weights := NewAdam(n, 0.1), f.floats(n, 0)
			start := slices.Clone(weights)
			moved := make([]float64, n)
			mean := make([]float64, n)
			square := make([]float64, n)
			for step := 1.0; step <= 5; step++ {
				grad := f.floats(n, 0.3)
				for i := range grad {
					g := float64(grad[i]) / 4
					mean[i], square[i] = 0.9*mean[i]+0.1*g, 0.999*square[i]+0.001*g*g
					moved[i] -= 0.1 * math.Sqrt(1-math.Pow(0.999, step)) / (1 - math.Pow(0.9, step)) * mean[i] /
						(math.Sqrt(square[i]) + 1e-7)
				}
				adam.Step(weights, grad, 0.25)
				f.equal("the cleared gradient", grad, make([]float32, n))
			}
			for i := range weights {
				if got := float64(weights[i] - start[i]); !(math.Abs(got-moved[i]) < 1e-5) {
					f.Fatalf("weight %d of %d moved by %v, want %v", i, n, got, moved[i])
				}
			}
		}
	})
}

func TestAdamMakesNoDenormals(t *testing.T) {
	onEachPath(t, func(f fixture) {
		const n, smallestNormal = 40, 0x1p-126
		adam := NewAdam(n, 0.001)
		weights := make([]float32, n)
		grad := slices.Repeat([]float32{1e-19}, n)
		for step := range 1000 {
			adam.Step(weights, grad, 1)
			for _, v := range slices.Concat(adam.mean, adam.square) {
				if v != 0 && v < smallestNormal {
					f.Fatalf("a moment is %v at step %d", v, step)
				}
			}
		}
	})
}

func TestOperandsThatDoNotFitPanic(t *testing.T) {
	square := Dense(make([]float32, 64), 8, 8)
	for name, call := range map[string]func(){
		"short data":       func() { Gemm(square, square, Dense(square.Data[1:], 8, 8), Matrix{}) },
		"shapes":           func() { Gemm(square, square, Dense(square.Data, 4, 8), Matrix{}) },
		"transposed b":     func() { Gemm(square, square, square.T(), Matrix{}) },
		"small mask":       func() { Multiply(square, square, square, Matrix{}, &Mask{}, false) },
		"part of a vector": func() { tanhCurve.apply(square.Data[:8], square.Data[:8]) },
		"empty step":       func() { new(Step).LSTM() },
		"view":             func() { Gather(square.Data, square.Data, []View{{Start: 33}}, 32) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func TestSift(t *testing.T) {
	onEachPath(t, func(f fixture) {
		column := f.floats(300, 0.2)
		for i := 0; i < len(column); i += 7 {
			column[i] = float32(math.NaN())
		}
		for n := range 100 {
			missingOver := n%2 == 0
			rows, spare := make([]int32, n), make([]int32, n)
			for i := range rows {
				rows[i] = int32(i * 17 % len(column))
			}
			all := slices.Clone(rows)
			done, over := Sift(rows, spare, column, 0, missingOver)
			var wantUnder, wantOver []int32
			for _, row := range all[:done] {
				if value := column[row]; value > 0 || missingOver && value != value {
					wantOver = append(wantOver, row)
				} else {
					wantUnder = append(wantUnder, row)
				}
			}
			if !slices.Equal(spare[:over], wantOver) || !slices.Equal(rows[:done-over], wantUnder) ||
				!slices.Equal(rows[done:], all[done:]) || active.sift != nil && n-done >= siftLanes {
				f.Fatalf("of %d rows it did %d, and gave %v and %v", n, done, rows, spare)
			}
		}
	})
}
