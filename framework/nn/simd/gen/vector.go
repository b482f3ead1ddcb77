package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vector is a register width. Its methods hide the few instructions that differ between widths.
type vector struct {
	name  string
	lanes int
	spec  reg.Spec
}

var (
	zmm    = vector{"AVX512", 16, reg.S512}
	ymm    = vector{"AVX2", 8, reg.S256}
	scalar = vector{"Scalar", 1, reg.S128}
)

// VCMPPS predicates.
const (
	equal     = U8(0x00)
	unordered = U8(0x03)
	notEqual  = U8(0x04) // true for NaN
	less      = U8(0x11)
	atLeast   = U8(0x1d)
	greater   = U8(0x1e)
)

func (v vector) bytes() int { return 4 * v.lanes }

// reg names registers by number, because avo would give AVX2 code registers that only AVX-512 has.
func (v vector) reg(i int) reg.Register {
	return reg.LookupPhysical(reg.KindVector, reg.Index(i), v.spec)
}

func (v vector) zero(r reg.Register) { VXORPS(r, r, r) }

func (v vector) move(from, to Op) {
	if v == scalar {
		VMOVSS(from, to)
	} else {
		VMOVUPS(from, to)
	}
}

func (v vector) fma(b, a, sum Op) {
	if v == scalar {
		VFMADD231SS(b, a, sum)
	} else {
		VFMADD231PS(b, a, sum)
	}
}

// splat fills register i with a float32 parameter.
func (v vector) splat(name string, i int) reg.Register {
	VBROADCASTSS(address(name), v.reg(i))
	return v.reg(i)
}

func begin(name, params string) {
	TEXT(name, NOSPLIT, "func("+params+")")
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

// address is a parameter's place on the stack, for one that does not earn a register.
func address(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// repeat runs body count times, at least once, and uses count up.
func repeat(label string, count reg.Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JNZ(LabelRef(label))
}
