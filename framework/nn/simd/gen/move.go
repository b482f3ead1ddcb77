package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of simd.View.
const (
	viewStart = 0
	viewShift = 8
	viewScale = 12
	viewSize  = 16
)

const floatsInLine = 16

// views emits a loop over views. It gives body a view's place, and the address of its first value.
func views(body func(view Mem, values reg.Register)) {
	table := param("table")
	view := Mem{Base: param("views")}
	repeat("view", param("count"), func() {
		values := GP64()
		MOVQ(view.Offset(viewStart), values)
		LEAQ(Mem{Base: table, Index: values, Scale: 4}, values)
		body(view, values)
		ADDQ(U8(viewSize), view.Base)
	})
}

// across visits a run of width floats in steps, and then at last, which may overlap the step before.
func across(step int, last reg.Register, visit func(i reg.Register)) {
	i := GP64()
	XORQ(i, i)
	Label("step")
	visit(i)
	ADDQ(U8(step), i)
	CMPQ(i, last)
	JLT(LabelRef("step"))
	visit(last)
}

// gather needs a width of at least one vector. With blend, it keeps the values that the mask raw marks.
func (v vector) gather(name string, blend bool) {
	begin(name+v.name, gatherParams)
	dst := param("dst")
	width := param("width")
	last := param("width")
	raw := param("raw")
	SUBQ(U8(v.lanes), last)
	x := v.reg(0)
	value := v.reg(1)
	shift := v.reg(2)
	scale := v.reg(3)
	views(func(view Mem, values reg.Register) {
		VBROADCASTSS(view.Offset(viewShift), shift)
		VBROADCASTSS(view.Offset(viewScale), scale)
		across(v.lanes, last, func(i reg.Register) {
			VMOVUPS(Mem{Base: values, Index: i, Scale: 4}, value)
			VSUBPS(shift, value, x)
			VMULPS(scale, x, x)
			if blend {
				VXORPS(x, value, value)
				VANDPS(Mem{Base: raw, Index: i, Scale: 4}, value, value)
				VXORPS(value, x, x)
			}
			VMOVUPS(x, Mem{Base: dst, Index: i, Scale: 4})
		})
		LEAQ(Mem{Base: dst, Index: width, Scale: 4}, dst)
	})
	end()
}

func prefetch() {
	begin("prefetchViews", prefetchParams)
	last := param("width")
	DECQ(last)
	views(func(_ Mem, values reg.Register) {
		across(floatsInLine, last, func(i reg.Register) { PREFETCHT1(Mem{Base: values, Index: i, Scale: 4}) })
	})
	RET()
}

// transpose turns count blocks of 8 by 8 floats, side by side in src, into blocks one above another in dst.
func transpose() {
	begin("transposeAVX2", transposeParams)
	dst := param("dst")
	src := param("src")
	dstRow := param("dstRow")
	srcRow := param("srcRow")
	r := ymm.reg
	repeat("block", param("count"), func() {
		row := clone(src)
		for i := range 8 {
			VMOVUPS(Mem{Base: row}, r(i))
			ADDQ(srcRow, row)
		}
		for i := 0; i < 8; i += 2 {
			VUNPCKLPS(r(i+1), r(i), r(8+i))
			VUNPCKHPS(r(i+1), r(i), r(9+i))
		}
		for i := range 8 {
			from := 8 + i/4*4 + i%4/2
			VSHUFPS([]U8{0x44, 0xee}[i%2], r(from+2), r(from), r(i))
		}
		for i := range 8 {
			VPERM2F128([]U8{0x20, 0x31}[i/4], r(4+i%4), r(i%4), r(8))
			VMOVUPS(r(8), Mem{Base: dst})
			ADDQ(dstRow, dst)
		}
		ADDQ(U8(ymm.bytes()), src)
	})
	end()
}

// transposeBits transposes 64 words of 64 bits by swapping the off-diagonal quarters of ever smaller squares.
func transposeBits() {
	const words = 4 // in a vector
	lows := GLOBL("lowQuarters", RODATA|NOPTR)
	for stage := range 6 {
		side := 32 >> stage
		for word := range words {
			low := ^uint64(0) / (1<<side + 1)
			if word&side != 0 {
				low = 0
			}
			DATA(8*(words*stage+word), U64(low))
		}
	}
	begin("transposeBitsAVX2", "square *[64]uint64")
	square := Mem{Base: param("square")}
	a := ymm.reg(0)
	b := ymm.reg(1)
	t := ymm.reg(2)
	low := ymm.reg(3)
	for stage := range 6 {
		side := 32 >> stage
		partners := map[int]U8{2: 0x4e, 1: 0xb1}[side] // when they are in one vector
		VMOVDQU(lows.Offset(8*words*stage), low)
		for k := 0; k < 64; k += words {
			if k&side != 0 {
				continue
			}
			VMOVDQU(square.Offset(8*k), a)
			if side < words {
				VPERMQ(partners, a, b)
			} else {
				VMOVDQU(square.Offset(8*(k+side)), b)
			}
			VPSRLQ(U8(side), a, t)
			VPXOR(b, t, t)
			VPAND(low, t, t)
			if side < words {
				VPERMQ(partners, t, b)
				VPXOR(b, a, a)
			} else {
				VPXOR(t, b, b)
				VMOVDQU(b, square.Offset(8*(k+side)))
			}
			VPSLLQ(U8(side), t, t)
			VPXOR(t, a, a)
			VMOVDQU(a, square.Offset(8*k))
		}
	}
	end()
}

// sift packs the rows whose values are over a limit in spare, and the rest in rows, and counts the former.
func sift() {
	TEXT("siftAVX2", NOSPLIT, "func(rows, spare *int32, column *float32, orders *byte, limit float32, "+
		"last, missing uint32, blocks int) int")
	Pragma("noescape")
	next := param("rows")
	lefts := param("rows")
	spare := param("spare")
	column := param("column")
	orders := param("orders")
	r := ymm.reg
	limit, last, missing := r(0), r(1), r(2)
	rows, values, mask, order := r(3), r(4), r(5), r(6)
	VBROADCASTSS(address("limit"), limit)
	VBROADCASTSS(address("last"), last)
	VBROADCASTSS(address("missing"), missing)
	const greater, unordered = 0x1e, 0x03
	rights, bits, n := GP64(), GP64(), GP64()
	XORQ(rights, rights)
	repeat("block", param("blocks"), func() {
		VMOVDQU(Mem{Base: next}, rows)
		VPMINUD(last, rows, order) // No row can read outside the column.
		VPCMPEQD(mask, mask, mask)
		VPXOR(values, values, values)
		VGATHERDPS(mask, Mem{Base: column, Index: order, Scale: 4}, values)
		VCMPPS(U8(unordered), values, values, mask)
		VANDPS(missing, mask, mask)
		VCMPPS(U8(greater), limit, values, values)
		VORPS(values, mask, mask)
		VMOVMSKPS(mask, bits.As32())
		pack := func(to Mem) {
			VPMOVZXBD(Mem{Base: orders, Index: bits, Scale: 8}, order)
			VPERMD(rows, order, order)
			VMOVDQU(order, to)
			POPCNTQ(bits, n)
		}
		pack(Mem{Base: spare, Index: rights, Scale: 4})
		ADDQ(n, rights)
		XORQ(U32(0xff), bits)
		pack(Mem{Base: lefts})
		LEAQ(Mem{Base: lefts, Index: n, Scale: 4}, lefts)
		ADDQ(U8(ymm.bytes()), next)
	})
	Store(rights, ReturnIndex(0))
	end()
}
