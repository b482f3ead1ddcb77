package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"log"
	"strconv"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// formulas compiles the functions of formulas.go, and writes a table of them for each width.
func formulas(tables io.Writer, widths ...vector) {
	file, err := parser.ParseFile(token.NewFileSet(), "../formulas.go", nil, parser.SkipObjectResolution)
	if err != nil {
		log.Fatal(err)
	}
	constants := map[string]Mem{}
	var functions []*ast.FuncDecl
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			functions = append(functions, node)
		case *ast.ValueSpec:
			value, err := strconv.ParseFloat(node.Values[0].(*ast.BasicLit).Value, 32)
			if err != nil {
				log.Fatal(err)
			}
			constants[node.Names[0].Name] = ConstData(node.Names[0].Name, F32(value))
		}
		return true
	})
	for _, v := range widths {
		fmt.Fprintf(tables, "\nvar formulas%s = formulas{\n", v.name)
		for _, f := range functions {
			fmt.Fprintf(tables, "%s: %[1]s%s,\n", f.Name.Name, v.name)
			v.formula(f, constants)
		}
		fmt.Fprint(tables, "}\n")
	}
}

// compiler keeps registers as a stack: the named values, then those of the expression in hand.
type compiler struct {
	vector
	arrays map[string]Mem
	named  map[string]reg.Register
}

func (v vector) formula(f *ast.FuncDecl, constants map[string]Mem) {
	var names []string
	for _, name := range f.Type.Params.List[0].Names {
		names = append(names, name.Name)
	}
	begin(f.Name.Name+v.name, strings.Join(names, ", ")+" []float32")
	c, k, n := compiler{v, map[string]Mem{}, map[string]reg.Register{}}, GP64(), Load(Param(names[0]).Len(), GP64())
	for _, name := range names {
		c.arrays[name] = Mem{Base: Load(Param(name).Base(), GP64()), Index: k, Scale: 4}
	}
	ast.Inspect(f, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && c.named[name.Name] == nil {
			if data, ok := constants[name.Name]; ok {
				c.named[name.Name] = c.reg(len(c.named))
				VBROADCASTSS(data, c.named[name.Name])
			}
		}
		return true
	})
	XORQ(k, k)
	Label("vector")
	for _, statement := range f.Body.List[0].(*ast.RangeStmt).Body.List {
		c.assign(statement.(*ast.AssignStmt))
	}
	ADDQ(U8(v.lanes), k)
	CMPQ(k, n)
	JLT(LabelRef("vector"))
	end()
}

func (c compiler) assign(s *ast.AssignStmt) {
	if s.Tok != token.DEFINE && (s.Tok != token.ASSIGN || len(s.Lhs) > 1) {
		log.Fatal("a formula may only define locals or set one element")
	}
	for i, target := range s.Lhs {
		value := c.inRegister(s.Rhs[i], len(c.named))
		if s.Tok == token.DEFINE {
			c.named[target.(*ast.Ident).Name] = value
		} else {
			VMOVUPS(value, c.element(target.(*ast.IndexExpr)))
		}
	}
}

func (c compiler) element(e *ast.IndexExpr) Mem { return c.arrays[e.X.(*ast.Ident).Name] }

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
		return c.element(e)
	default:
		binary := e.(*ast.BinaryExpr)
		instruction := map[token.Token]func(...Op){token.ADD: VADDPS, token.SUB: VSUBPS, token.MUL: VMULPS}[binary.Op]
		left := c.inRegister(binary.X, free)
		instruction(c.operand(binary.Y, free+1), left, c.scratch(free))
		return c.scratch(free)
	}
}

func (c compiler) inRegister(e ast.Expr, free int) reg.Register {
	value := c.operand(e, free)
	if r, ok := value.(reg.Register); ok {
		return r
	}
	VMOVUPS(value, c.scratch(free))
	return c.scratch(free)
}
