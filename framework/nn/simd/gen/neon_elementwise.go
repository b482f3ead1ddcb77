package main

// The elementwise kernels work in the vectors below these.
const (
	// laneBits is the first of the vectors that hold, in each lane, its bit of a block's mask.
	laneBits = 23
	zeros    = 31
)

func (a *arm) loadLaneBits() {
	for i := range block / neon.lanes {
		low := uint64(1|2<<32) << (4 * i)
		a.emit("VMOVQ $%#x, $%#x, V%d", low, low<<2, laneBits+i)
	}
}

func (a *arm) get(pointer string, i, v int) { a.emit("FMOVQ %d(%s), F%d", 16*i, pointer, v) }
func (a *arm) put(pointer string, i, v int) { a.emit("FMOVQ F%d, %d(%s)", v, 16*i, pointer) }

// runs emits a loop over count runs of size floats. It calls body for vector i of a run, with the named arrays.
func (a *arm) runs(count string, size int, names []string, body func(i int, arrays []string)) {
	var arrays []string
	for _, name := range names {
		arrays = append(arrays, a.param(name))
	}
	a.clear(zeros, 1)
	a.repeat("run", a.param(count), func() {
		for i := range size / neon.lanes {
			body(i, arrays)
		}
		for _, array := range arrays {
			a.emit("ADD $%d, %s", 4*size, array)
		}
	})
	a.emit("RET")
}

func (a *arm) rectify() {
	a.begin("rectifyNEON", rectifyParams)
	const x, word, kept = 0, 1, 2
	scale, keep := a.splat("scale", 3), a.param("keep")
	a.loadLaneBits()
	a.runs("blocks", block, []string{"x"}, func(i int, arrays []string) {
		if i == 0 {
			a.emit("VLD1R.P 4(%s), [V%d.S4]", keep, word)
		}
		a.get(arrays[0], i, x)
		a.emit("VCMTST V%d.S4, V%d.S4, V%d.S4", laneBits+i, word, kept)
		a.float("fmax", x, x, zeros)
		a.float("fmul", x, x, scale)
		a.bitwise("VAND", x, x, kept)
		a.put(arrays[0], i, x)
	})
}

func (a *arm) gate() {
	a.begin("gateNEON", gateParams)
	const x, open = 0, 1
	scale := a.splat("scale", 2)
	a.runs("blocks", block, []string{"delta", "grad", "output"}, func(i int, arrays []string) {
		a.get(arrays[1], i, x)
		a.get(arrays[2], i, open)
		a.float("fcmgt", open, open, zeros)
		a.float("fmul", x, x, scale)
		a.bitwise("VAND", x, x, open)
		a.put(arrays[0], i, x)
	})
}

// mark gathers the bits of the zeros, and inverts them.
func (a *arm) mark() {
	a.begin("markNEON", markParams)
	const x, found = 0, 1
	bits, word := a.param("bits"), a.general()
	a.loadLaneBits()
	a.runs("blocks", block, []string{"x"}, func(i int, arrays []string) {
		if i == 0 {
			a.clear(found, 1)
		}
		a.get(arrays[0], i, x)
		a.float("fcmeq", x, x, zeros)
		a.bitwise("VBIT", found, x, laneBits+i)
		if i == block/neon.lanes-1 {
			a.emit("VADDV V%d.S4, V%[1]d", found)
			a.emit("VMOV V%d.S[0], %s", found, word)
			a.emit("MVNW %s, %[1]s", word)
			a.emit("MOVW.P %s, 4(%s)", word, bits)
		}
	})
}

func (a *arm) adam() {
	a.begin("adamNEON", adamParams)
	const w, g, m, s, t = 0, 1, 2, 3, 4
	scale := a.splat("scale", 5)
	rate := a.splat("rate", 6)
	gain1 := a.splat("gain1", 7)
	gain2 := a.splat("gain2", 8)
	epsilon := a.splat("epsilon", 9)
	tiny := a.splat("tiny", 10)
	a.runs("blocks", block, []string{"weights", "grad", "mean", "square"}, func(i int, arrays []string) {
		for v, array := range arrays {
			a.get(array, i, v)
		}
		a.put(arrays[g], i, zeros)
		a.float("fmul", g, g, scale)
		a.float("fsub", t, g, m)
		a.float("fmla", m, t, gain1)
		a.float("fadd", m, m, tiny)
		a.float("fsub", m, m, tiny)
		a.put(arrays[m], i, m)
		a.copy(t, s)
		a.float("fmls", t, g, g)
		a.float("fmls", s, t, gain2)
		a.float("fmax", s, s, tiny)
		a.put(arrays[s], i, s)
		a.float("fsqrt", s, s, 0)
		a.float("fadd", s, s, epsilon)
		a.float("fdiv", m, m, s)
		a.float("fmls", w, m, rate)
		a.put(arrays[w], i, w)
	})
}

func (a *arm) squash() {
	a.begin("squashNEON", squashParams)
	const x, square, result = 0, 1, 2
	const low, high, middle, p, q, end = 10, 11, 12, 13, 17, 20
	curve := a.param("curve")
	for v := low; v < end; v++ {
		a.emit("VLD1R.P 4(%s), [V%d.S4]", curve, v)
	}
	// horner goes on from sum through the coefficients, in the vectors from free on.
	horner := func(sum, from, to, free int) int {
		for v := from; v < to; v++ {
			a.copy(free, v)
			a.float("fmla", free, sum, square)
			sum = free
			free++
		}
		return sum
	}
	a.runs("count", zmm.lanes, []string{"dst", "src"}, func(i int, arrays []string) {
		a.get(arrays[1], i, x)
		a.float("fmax", x, x, low)
		a.float("fmin", x, x, high)
		a.float("fmul", square, x, x)
		a.float("fadd", result, square, q)
		above := horner(p, p+1, q, 3)
		below := horner(result, q+1, end, 6)
		a.float("fdiv", above, above, below)
		a.copy(result, middle)
		a.float("fmla", result, x, above)
		a.put(arrays[0], i, result)
	})
}
