package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"log"
	"slices"
	"strconv"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// formula is a function of formulas.go: a loop of assignments over arrays of one length.
type formula struct {
	name   string
	arrays []string
	// scalars are its other parameters. Its results start at zero, and each gathers a sum or a maximum.
	scalars, results []string
	// constants are those that it uses.
	constants []constant
	loop      []*ast.AssignStmt
	// fused allows a product and a sum to be rounded once, together.
	fused bool
}

type constant struct {
	name  string
	value float32
}

// signature is the part of its Go declaration after the name.
func (f formula) signature() string {
	text := "(" + strings.Join(f.arrays, ", ") + " []float32"
	if f.scalars != nil {
		text += ", " + strings.Join(f.scalars, ", ") + " float32"
	}
	if f.results != nil {
		return text + ") (" + strings.Join(f.results, ", ") + " float32)"
	}
	return text + ")"
}

// isMaximum says how a result's lanes are combined: as in the statement that sets it.
func (f formula) isMaximum(result string) bool {
	return slices.ContainsFunc(f.loop, func(s *ast.AssignStmt) bool {
		_, isCall := s.Rhs[0].(*ast.CallExpr)
		return isCall && types.ExprString(s.Lhs[0]) == result
	})
}

// readFormulas lists those that a GPU shares.
func readFormulas() []formula { return readLoops("../formulas.go") }

func readLoops(path string) []formula {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		log.Fatal(err)
	}
	constants := map[string]constant{}
	var all []formula
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			all = append(all, newFormula(node, constants))
		case *ast.ValueSpec:
			value, err := strconv.ParseFloat(types.ExprString(node.Values[0]), 32)
			if err != nil {
				log.Fatal(err)
			}
			constants[node.Names[0].Name] = constant{node.Names[0].Name, float32(value)}
		}
		return true
	})
	return all
}

func newFormula(source *ast.FuncDecl, constants map[string]constant) formula {
	f := formula{
		name:    source.Name.Name,
		arrays:  namesAt(source.Type.Params, 0),
		scalars: namesAt(source.Type.Params, 1),
		results: namesAt(source.Type.Results, 0),
	}
	ast.Inspect(source, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			if c, ok := constants[node.Name]; ok && !slices.Contains(f.constants, c) {
				f.constants = append(f.constants, c)
			}
		case *ast.AssignStmt:
			if node.Tok != token.DEFINE && (node.Tok != token.ASSIGN || len(node.Lhs) > 1) {
				log.Fatal("a formula may only define locals, or set one element or result")
			}
			f.loop = append(f.loop, node)
		}
		return true
	})
	return f
}

// namesAt lists one group of parameters or results, if there is such a group.
func namesAt(list *ast.FieldList, group int) (names []string) {
	if list == nil || group >= len(list.List) {
		return nil
	}
	for _, name := range list.List[group].Names {
		names = append(names, name.Name)
	}
	return names
}

// writeFormulas compiles every formula for one instruction set, and writes a table of them.
func writeFormulas(tables io.Writer, set string, compile func(formula)) {
	fmt.Fprintf(tables, "\nvar formulas%s = formulas{\n", set)
	rows := readLoops("../rows.go")
	for i := range rows {
		rows[i].fused = true
	}
	for _, f := range append(readFormulas(), rows...) {
		fmt.Fprintf(tables, "%s: %[1]s%s,\n", f.name, set)
		compile(f)
	}
	fmt.Fprint(tables, "}\n")
}

// precision is the instructions for one width of number.
type precision struct {
	operators map[token.Token]func(b, a, result Op)
	// load and store move a whole vector, or its first element.
	load, store func(from, to Op)
}

func three(instruction func(...Op)) func(b, a, result Op) {
	return func(b, a, result Op) { instruction(b, a, result) }
}

func two(instruction func(...Op)) func(from, to Op) {
	return func(from, to Op) { instruction(from, to) }
}

var singles = precision{
	operators: map[token.Token]func(b, a, result Op){
		token.ADD: three(VADDPS), token.SUB: three(VSUBPS), token.MUL: three(VMULPS),
	},
	load:  two(VMOVUPS),
	store: two(VMOVUPS),
}

// compiler keeps registers as a stack: the named values, then those of the expression in hand.
type compiler struct {
	vector
	precision
	// element is where an array's present element lies.
	element func(array string) Mem
	named   map[string]reg.Register
	fused   bool
}

// formula emits a loop of whole vectors, then one for each narrower width, down to single elements.
func (v vector) formula(f formula) {
	TEXT(f.name+v.name, NOSPLIT, "func"+f.signature())
	Pragma("noescape")
	arrays := map[string]Mem{}
	k := GP64()
	left := Load(Param(f.arrays[0]).Len(), GP64())
	for _, name := range f.arrays {
		arrays[name] = Mem{Base: Load(Param(name).Base(), GP64()), Index: k, Scale: 4}
	}
	names := slices.Concat(f.results, f.scalars)
	for i := range f.results {
		v.zero(v.reg(i))
	}
	for i, name := range f.scalars {
		v.splat(name, len(f.results)+i)
	}
	for _, constant := range f.constants {
		VBROADCASTSS(ConstData(f.name+v.name+constant.name, F32(constant.value)), v.reg(len(names)))
		names = append(names, constant.name)
	}
	XORQ(k, k)
	widths := []vector{zmm, ymm, scalar}
	for _, width := range widths[slices.Index(widths, v):] {
		element := func(array string) Mem { return arrays[array] }
		c := compiler{width, singles, element, map[string]reg.Register{}, f.fused}
		if width == scalar {
			c.load, c.store = two(VMOVSS), two(VMOVSS)
		}
		for i, name := range names {
			c.named[name] = c.reg(i)
		}
		c.loop(f, k, left)
		for i, result := range f.results {
			width.fold(i, len(names), f.isMaximum(result))
		}
	}
	for i, result := range f.results {
		Store(scalar.reg(i), Return(result))
	}
	end()
}

// loop takes a vector at a time, from element k, for as long as so many are left.
func (c compiler) loop(f formula, k, left reg.Register) {
	CMPQ(left, U8(c.lanes))
	JLT(LabelRef(c.name + "Done"))
	Label(c.name)
	for _, statement := range f.loop {
		c.assign(statement)
	}
	ADDQ(U8(c.lanes), k)
	SUBQ(U8(c.lanes), left)
	CMPQ(left, U8(c.lanes))
	JGE(LabelRef(c.name))
	Label(c.name + "Done")
}

// fold combines the lanes of a result into those of the next narrower width.
func (v vector) fold(result, spare int, isMaximum bool) {
	combine := VADDPS
	if isMaximum {
		combine = VMAXPS
	}
	switch v {
	case zmm:
		VEXTRACTF32X8(U8(1), zmm.reg(result), ymm.reg(spare))
		combine(ymm.reg(spare), ymm.reg(result), ymm.reg(result))
	case ymm:
		lanes, others := scalar.reg(result), scalar.reg(spare)
		VEXTRACTF128(U8(1), ymm.reg(result), others)
		combine(others, lanes, lanes)
		VMOVHLPS(lanes, lanes, others)
		combine(others, lanes, lanes)
		VMOVSHDUP(lanes, others)
		combine(others, lanes, lanes)
	}
}

func (c compiler) assign(s *ast.AssignStmt) {
	for i, target := range s.Lhs {
		// One operation on named values needs no register in between.
		if step, isBinary := s.Rhs[i].(*ast.BinaryExpr); isBinary && c.areNamed(target, step.X, step.Y) {
			c.operators[step.Op](c.operand(step.Y, 0), c.operand(step.X, 0), c.operand(target, 0))
			continue
		}
		value := c.inRegister(s.Rhs[i], len(c.named))
		switch element, isElement := target.(*ast.IndexExpr); {
		case isElement:
			c.store(value, c.at(element))
		case s.Tok == token.DEFINE:
			c.named[target.(*ast.Ident).Name] = value
		default:
			VMOVAPS(value, c.named[target.(*ast.Ident).Name])
		}
	}
}

func (c compiler) areNamed(all ...ast.Expr) bool {
	return !slices.ContainsFunc(all, func(e ast.Expr) bool { return c.named[types.ExprString(e)] == nil })
}

func (c compiler) at(e *ast.IndexExpr) Mem { return c.element(e.X.(*ast.Ident).Name) }

func (c compiler) scratch(free int) reg.Register {
	if free >= 16 {
		log.Fatal("a formula needs more registers than AVX2 has")
	}
	return c.reg(free)
}

// operand evaluates an expression in the registers from free on.
func (c compiler) operand(e ast.Expr, free int) Op {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return c.named[e.Name]
	case *ast.IndexExpr:
		if c.lanes == 1 { // An instruction that took it from memory would read past it.
			c.load(c.at(e), c.scratch(free))
			return c.scratch(free)
		}
		return c.at(e)
	case *ast.CallExpr:
		c.call(e, free)
		return c.scratch(free)
	default:
		binary := e.(*ast.BinaryExpr)
		product, isBinary := ast.Unparen(binary.X).(*ast.BinaryExpr)
		if c.fused && binary.Op == token.ADD && isBinary && product.Op == token.MUL {
			if first := c.inRegister(product.X, free); first != c.scratch(free) {
				VMOVAPS(first, c.scratch(free))
			}
			factor := c.inRegister(product.Y, free+1)
			VFMADD213PS(c.operand(binary.Y, free+2), factor, c.scratch(free))
			return c.scratch(free)
		}
		left := c.inRegister(binary.X, free)
		c.operators[binary.Op](c.operand(binary.Y, free+1), left, c.scratch(free))
		return c.scratch(free)
	}
}

func (c compiler) inRegister(e ast.Expr, free int) reg.Register {
	value := c.operand(e, free)
	if r, ok := value.(reg.Register); ok {
		return r
	}
	c.load(value, c.scratch(free))
	return c.scratch(free)
}
