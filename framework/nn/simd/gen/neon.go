package main

import (
	"bytes"
	"fmt"
	"log"

	"github.com/mmcloughlin/avo/gotypes"
)

// arm writes arm64 assembly as text. General registers are named by strings, and vector registers by numbers.
type arm struct {
	// vector is the width of the tiles. The other kernels always use whole vectors.
	vector
	text, declarations bytes.Buffer
	signature          *gotypes.Signature
	used               int // general registers
}

var neon = vector{name: "NEON", lanes: 4}

func generateNEON() {
	a := &arm{vector: scalar}
	a.text.WriteString(header + "#include \"textflag.h\"\n")
	var tables bytes.Buffer
	writeTiles(&tables, scalar, []shape{{8, 1}, {1, 1}}, []int{1}, a.dense, a.sparse)
	a.vector = neon
	writeTiles(&tables, neon, []shape{{6, 4}, {4, 4}, {8, 2}, {4, 2}, {1, 8}, {1, 4}, {1, 2}},
		[]int{24, 20, 16, 12, 8, 6, 4, 2}, a.dense, a.sparse)
	writeFormulas(&tables, neon.name, a.formula)
	a.pairs()
	a.rectify()
	a.gate()
	a.mark()
	a.adam()
	a.squash()
	a.gather("gather", false)
	a.gather("blend", true)
	a.prefetch()
	a.transpose()
	tables.Write(a.declarations.Bytes())
	saveGo("../kernels_arm64.go", &tables)
	save("../kernels_arm64.s", a.text.Bytes())
}

func (a *arm) emit(format string, args ...any) { fmt.Fprintf(&a.text, "\t"+format+"\n", args...) }
func (a *arm) label(name string)               { fmt.Fprintf(&a.text, "\n%s:\n", name) }

func (a *arm) begin(name, params string) { a.declare(name, "("+params+")") }

// declare begins a function, given its parameters and results.
func (a *arm) declare(name, text string) {
	signature, err := gotypes.ParseSignature("func" + text)
	if err != nil {
		log.Fatal(err)
	}
	a.signature, a.used = signature, 0
	fmt.Fprintf(&a.declarations, "\n//go:noescape\nfunc %s%s\n", name, text)
	fmt.Fprintf(&a.text, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, signature.Bytes())
}

// general takes a register. R18 belongs to the system, and those after R26 to Go.
func (a *arm) general() string {
	if a.used == 18 {
		a.used++
	}
	a.used++
	if a.used > 27 {
		log.Fatal("a kernel needs more registers than arm64 has")
	}
	return fmt.Sprint("R", a.used-1)
}

func (a *arm) fetch(instruction string, c gotypes.Component) string {
	basic, err := c.Resolve()
	if err != nil {
		log.Fatal(err)
	}
	r := a.general()
	a.emit("%s %s, %s", instruction, basic.Addr.Asm(), r)
	return r
}

func (a *arm) lookup(name string) gotypes.Component { return a.signature.Params().Lookup(name) }
func (a *arm) param(name string) string             { return a.fetch("MOVD", a.lookup(name)) }

// splat fills vector v with a float32 parameter.
func (a *arm) splat(name string, v int) int {
	a.emit("VDUP %s, V%d.S4", a.fetch("MOVWU", a.lookup(name)), v)
	return v
}

// repeat runs body count times, at least once, and uses count up.
func (a *arm) repeat(label, count string, body func()) {
	a.label(label)
	body()
	a.emit("SUB $1, %s", count)
	a.emit("CBNZ %s, %s", count, label)
}

// load fills n vectors, from v on, with the floats at an offset from pointer. N is even, or 1 for a scalar.
func (a *arm) load(pointer string, offset, v, n int) {
	if n == 1 {
		a.emit("FMOVS %d(%s), F%d", offset, pointer, v)
	}
	for i := 0; i+1 < n; i += 2 {
		a.emit("FLDPQ %d(%s), (F%d, F%d)", offset+16*i, pointer, v+i, v+i+1)
	}
}

func (a *arm) store(pointer string, v, n int) {
	if n == 1 {
		a.emit("FMOVS F%d, (%s)", v, pointer)
	}
	for i := 0; i+1 < n; i += 2 {
		a.emit("FSTPQ (F%d, F%d), %d(%s)", v+i, v+i+1, 16*i, pointer)
	}
}

// Go's assembler lacks most floating-point vector instructions. These are their encodings for four floats.
var encodings = map[string]int{
	"fadd": 0x4e20d400, "fsub": 0x4ea0d400, "fmul": 0x6e20dc00, "fdiv": 0x6e20fc00, "faddp": 0x6e20d400,
	"fmla": 0x4e20cc00, "fmls": 0x4ea0cc00, "fcmeq": 0x4e20e400, "fcmgt": 0x6ea0e400,
	"fmax": 0x4e20f400, "fmin": 0x4ea0f400, // NaN survives both
	"fmaxp":      0x6e20f400,
	"fmla.first": 0x4f801000, // by the first lane of m
	"fsqrt":      0x6ea1f800, // m must be zero
}

// float sets vector d to n op m.
func (a *arm) float(op string, d, n, m int) {
	a.emit("WORD $%#x // %s v%d, v%d, v%d", encodings[op]|m<<16|n<<5|d, op, d, n, m)
}

// bitwise is float for the logical instructions.
func (a *arm) bitwise(op string, d, n, m int) { a.emit("%s V%d.B16, V%d.B16, V%d.B16", op, m, n, d) }

func (a *arm) copy(d, n int) { a.bitwise("VORR", d, n, n) }

func (a *arm) clear(from, n int) {
	for v := from; v < from+n; v++ {
		a.emit("VMOVI $0, V%d.B16", v)
	}
}
