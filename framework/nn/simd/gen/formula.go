package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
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
	// constants are those that it uses.
	constants []constant
	loop      []*ast.AssignStmt
}

type constant struct {
	name  string
	value float32
}

func (f formula) params() string { return strings.Join(f.arrays, ", ") + " []float32" }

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
			value, err := strconv.ParseFloat(node.Values[0].(*ast.BasicLit).Value, 32)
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
	f := formula{name: source.Name.Name}
	for _, name := range source.Type.Params.List[0].Names {
		f.arrays = append(f.arrays, name.Name)
	}
	ast.Inspect(source, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			if c, ok := constants[node.Name]; ok && !slices.Contains(f.constants, c) {
				f.constants = append(f.constants, c)
			}
		case *ast.AssignStmt:
			if node.Tok != token.DEFINE && (node.Tok != token.ASSIGN || len(node.Lhs) > 1) {
				log.Fatal("a formula may only define locals or set one element")
			}
			f.loop = append(f.loop, node)
		}
		return true
	})
	return f
}

// writeFormulas compiles every formula for one instruction set, and writes a table of them.
func writeFormulas(tables io.Writer, set string, compile func(formula)) {
	fmt.Fprintf(tables, "\nvar formulas%s = formulas{\n", set)
	for _, f := range readFormulas() {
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
}

func (v vector) formula(f formula) {
	begin(f.name+v.name, f.params())
	arrays := map[string]Mem{}
	c := compiler{v, singles, func(array string) Mem { return arrays[array] }, map[string]reg.Register{}}
	k := GP64()
	n := Load(Param(f.arrays[0]).Len(), GP64())
	for _, name := range f.arrays {
		arrays[name] = Mem{Base: Load(Param(name).Base(), GP64()), Index: k, Scale: 4}
	}
	for i, constant := range f.constants {
		c.named[constant.name] = v.reg(i)
		VBROADCASTSS(ConstData(f.name+v.name+constant.name, F32(constant.value)), v.reg(i))
	}
	XORQ(k, k)
	Label("vector")
	for _, statement := range f.loop {
		c.assign(statement)
	}
	ADDQ(U8(v.lanes), k)
	CMPQ(k, n)
	JLT(LabelRef("vector"))
	end()
}

func (c compiler) assign(s *ast.AssignStmt) {
	for i, target := range s.Lhs {
		value := c.inRegister(s.Rhs[i], len(c.named))
		if s.Tok == token.DEFINE {
			c.named[target.(*ast.Ident).Name] = value
		} else {
			c.store(value, c.at(target.(*ast.IndexExpr)))
		}
	}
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
