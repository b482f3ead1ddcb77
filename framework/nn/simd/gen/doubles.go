package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"log"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// generateDoubles compiles the float64 loops of the formula engine, and writes their tables.
func generateDoubles(dir string) {
	var fields, portable, avx2 strings.Builder
	for _, f := range readLoops(filepath.Join(dir, "loops.go")) {
		compileDoubles(f)
		var arrays []string
		for i := range f.arrays {
			arrays = append(arrays, fmt.Sprintf("x[%d][from:to],", i))
		}
		var lines []string
		for line := range slices.Chunk(arrays, 6) {
			lines = append(lines, strings.Join(line, " "))
		}
		name := strings.ToUpper(f.name[:1]) + f.name[1:]
		fmt.Fprintf(&fields, "%s Kernel\n", name)
		fmt.Fprintf(&portable, "%s: func(x [][]float64, from, to int) {\n%s(%s)\n},\n",
			name, f.name, strings.Join(lines, "\n"))
		fmt.Fprintf(&avx2, "%s: %sAVX2,\n", name, f.name)
	}
	Generate()
	const set = "// Set has a kernel for each loop.\ntype Set struct {\n%s}\n\nvar portable = Set{\n%s}\n"
	saveGoIn("kernels", filepath.Join(dir, "set.go"), bytes.NewBufferString(fmt.Sprintf(set, &fields, &portable)))
	saveGoIn("kernels", filepath.Join(dir, "set_amd64.go"),
		bytes.NewBufferString("var avx2 = Set{\n"+avx2.String()+"}"))
}

func comparison(predicate U8) func(b, a, result Op) {
	return func(b, a, result Op) { VCMPPD(predicate, b, a, result) }
}

var doubleOperators = map[token.Token]func(b, a, result Op){
	token.ADD: three(VADDPD), token.SUB: three(VSUBPD), token.MUL: three(VMULPD), token.QUO: three(VDIVPD),
	token.LAND: three(VANDPD), token.LOR: three(VORPD),
	token.EQL: comparison(equal), token.LSS: comparison(less),
	token.GTR: comparison(greater), token.GEQ: comparison(atLeast),
}

// compileDoubles emits a loop of four elements at a time, and then one of single elements.
func compileDoubles(f formula) {
	begin(f.name+"AVX2", "arrays [][]float64, from, to int")
	headers := Load(Param("arrays").Base(), GP64())
	k := param("from")
	left := param("to")
	SUBQ(k, left)
	fetch := func(array string) reg.Register {
		const sliceHeader = 24
		base := GP64()
		MOVQ(Mem{Base: headers, Disp: sliceHeader * slices.Index(f.arrays, array)}, base)
		return base
	}
	// There are too few registers for every array of a long formula.
	bases := map[string]reg.Register{}
	for _, array := range f.arrays[:min(len(f.arrays), 9)] {
		bases[array] = fetch(array)
	}
	element := func(array string) Mem {
		base, kept := bases[array]
		if !kept {
			base = fetch(array)
		}
		return Mem{Base: base, Index: k, Scale: 8}
	}
	for i, constant := range f.constants {
		VBROADCASTSD(ConstData(f.name+constant.name, F64(constant.value)), ymm.reg(i))
	}
	for _, c := range []compiler{
		{vector: vector{"vector", 4, reg.S256}, precision: precision{doubleOperators, two(VMOVUPD), two(VMOVUPD)}},
		{vector: vector{"single", 1, reg.S128}, precision: precision{doubleOperators, two(VMOVSD), two(VMOVSD)}},
	} {
		c.element = element
		c.named = map[string]reg.Register{}
		for i, constant := range f.constants {
			c.named[constant.name] = c.reg(i)
		}
		c.loop(f, k, left)
	}
	end()
}

// call leaves a function in the register free. Max is of singles, and the others are of doubles.
func (c compiler) call(e *ast.CallExpr, free int) {
	result := c.scratch(free)
	first := c.inRegister(e.Args[0], free)
	switch name := types.ExprString(e.Fun); name {
	case "max":
		VMAXPS(c.operand(e.Args[1], free+1), first, result)
	case "pick":
		otherwise := c.inRegister(e.Args[2], free+1)
		VBLENDVPD(first, c.operand(e.Args[1], free+2), otherwise, result)
	case "math.IsNaN":
		VCMPPD(unordered, first, first, result)
	case "math.Sqrt":
		VSQRTPD(first, result)
	case "math.Abs": // shifts the sign out
		VPSLLQ(U8(1), first, result)
		VPSRLQ(U8(1), result, result)
	default:
		log.Fatalf("a formula cannot call %s", name)
	}
}
