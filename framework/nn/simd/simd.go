// Package simd holds the float32 kernels that nets and other models run on: AVX-512, AVX2, NEON and portable Go.
//
// The widest path that the CPU has is used; the environment variable BT_SIMD caps it. Results may differ
// between paths in the last bits, never between runs on one path. Kernels allocate nothing, take any size,
// and panic on operands that do not fit together.
package simd

import (
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/candlebench/candlebench/framework"
)

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd

// Pad rounds a row's length up to one that every path handles at full speed.
func Pad(n int) int { return (n + 7) &^ 7 }

// Make returns n zeros that start on a cache line.
func Make(n int) []float32 {
	const line = 64
	data := make([]float32, n+line/4)
	skip := int(-uintptr(unsafe.Pointer(&data[0])) % line / 4)
	return data[skip : skip+n : skip+n]
}

// path is one instruction set's kernels. The portable path has only formulas: plain Go finishes whatever the others
// leave.
type path struct {
	name   string
	dense  []denseTile
	sparse []sparseTile
	pairs  func(c, a, b0, b1 *float32, bias0, bias1 float32, cRow, aRow, depth, count int)

	rectify func(x *float32, keep *byte, scale float32, blocks int)
	gate    func(delta, grad, output *float32, scale float32, blocks int)
	mark    func(bits *byte, x *float32, blocks int)
	adam    func(
		weights, grad, mean, square *float32, scale, rate, gain1, gain2, epsilon, tiny float32, blocks int,
	)
	gather, blend func(dst *float32, raw *uint32, table *float32, views *byte, width, count int)
	prefetch      func(table *float32, views *byte, width, count int)
	transpose     func(dst, src *float32, dstRow, srcRow, count int)
	transposeBits func(square *[wordBits]uint64)
	squash        func(dst, src, curve *float32, count int)
	exp           func(x *float64, count int)
	sift          func(
		rows, spare *int32, column *float32, orders *byte, limit float32, last, missing uint32, blocks int,
	) int
	formulas
}

// formulas are one path's versions of the functions in formulas.go and rows.go.
type formulas struct {
	drain        func(sum, x []float32)
	multiply     func(product, a, b []float32)
	lstmCell     func(cell, before, input, forget, candidate []float32)
	lstmGrad     func(stateGrad, cellGrad, before, squashed, input, forget, output, candidate []float32)
	gruCandidate func(candidate, reset, recalled []float32)
	gruState     func(state, before, update, candidate []float32)
	gruGrad      func(stateGrad, before, reset, update, candidate, recalled []float32)

	add           func(sum, a, b []float32)
	combine       func(x, other []float32, keep, take float32)
	dot           func(a, b []float32) float32
	excess        func(x []float32, over float32) float32
	exponentials  func(x []float32, top, scale float32) float32
	softmaxGrad   func(grad, shares []float32, mean, scale float32)
	moments       func(x []float32, origin float32) (sum, squares float32)
	normalise     func(y, x, gain, bias []float32, mean, scale float32)
	normaliseSums func(grad, x, gain, gainGrad, biasGrad []float32, mean, scale float32) (sum, along float32)
	normaliseGrad func(inputGrad, grad, x, gain []float32, mean, scale, level, slope float32)
}

var formulasPortable = formulas{
	drain, multiply, lstmCell, lstmGrad, gruCandidate, gruState, gruGrad,
	add, combine, dot, excess, exponentials, softmaxGrad, moments, normalise, normaliseSums, normaliseGrad,
}

var (
	// names runs from the widest path to the narrowest.
	names     = []string{"avx512", "avx2", "neon", "portable"}
	available = append(nativePaths(), path{name: "portable", formulas: formulasPortable})

	active, errSetting = choose(os.Getenv("BT_SIMD"))
)

func choose(limit string) (path, error) {
	limit = strings.ToLower(strings.TrimSpace(limit))
	widest := slices.Index(names, limit)
	if widest < 0 && limit != "" {
		return available[0], framework.Inputf("BT_SIMD is %q; unset it or use one of %s",
			limit, strings.Join(names, ", "))
	}
	isAllowed := func(p path) bool { return slices.Index(names, p.name) >= widest }
	return available[slices.IndexFunc(available, isAllowed)], nil
}

// Name is the path in use: avx512, avx2, neon or portable.
func Name() string { return active.name }

// Err reports a BT_SIMD that names no path.
func Err() error { return errSetting }

// EachPath calls visit with each path that this CPU has in use in turn. It is for tests: no other goroutine
// may be using the package.
func EachPath(visit func(name string)) {
	defer func(p path) { active = p }(active)
	for _, active = range available {
		visit(active.name)
	}
}
