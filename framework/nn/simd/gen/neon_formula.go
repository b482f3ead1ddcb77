package main

import (
	"go/ast"
	"go/token"
	"log"
	"maps"
	"math"
)

// formula emits a loop of whole vectors, and then one of single elements.
func (a *arm) formula(f formula) {
	a.declare(f.name+neon.name, f.signature())
	c := armCompiler{arm: a, arrays: map[string]string{}, named: map[string]int{}}
	left := a.fetch("MOVD", a.lookup(f.arrays[0]).Len())
	for _, name := range f.arrays {
		c.arrays[name] = a.fetch("MOVD", a.lookup(name).Base())
	}
	a.clear(0, len(f.results))
	for _, name := range f.results {
		c.named[name] = len(c.named)
	}
	for _, name := range f.scalars {
		c.named[name] = a.splat(name, len(c.named))
	}
	bits := a.general()
	for _, constant := range f.constants {
		a.emit("MOVD $%#x, %s", math.Float32bits(constant.value), bits)
		a.emit("VDUP %s, V%d.S4", bits, len(c.named))
		c.named[constant.name] = len(c.named)
	}
	c.loop(f, neon, left)
	for v, result := range f.results {
		pairwise := "faddp"
		if f.isMaximum(result) {
			pairwise = "fmaxp"
		}
		a.float(pairwise, v, v, v)
		a.float(pairwise, v, v, v)
	}
	c.loop(f, scalar, left)
	for v, result := range f.results {
		place, err := a.signature.Results().Lookup(result).Resolve()
		if err != nil {
			log.Fatal(err)
		}
		a.emit("FMOVS F%d, %s", v, place.Addr.Asm())
	}
	a.emit("RET")
}

// armCompiler keeps registers as a stack, as compiler does.
type armCompiler struct {
	*arm
	width  vector
	arrays map[string]string
	named  map[string]int
}

func (c armCompiler) loop(f formula, width vector, left string) {
	c.width = width
	c.named = maps.Clone(c.named)
	c.label(width.name)
	c.emit("CMP $%d, %s", width.lanes, left)
	c.emit("BLT %sDone", width.name)
	for _, statement := range f.loop {
		c.assign(statement)
	}
	for _, name := range f.arrays {
		c.emit("ADD $%d, %s", width.bytes(), c.arrays[name])
	}
	c.emit("SUB $%d, %s", width.lanes, left)
	c.emit("B %s", width.name)
	c.label(width.name + "Done")
}

func (c armCompiler) assign(s *ast.AssignStmt) {
	for i, target := range s.Lhs {
		value := c.evaluate(s.Rhs[i], len(c.named))
		switch element, isElement := target.(*ast.IndexExpr); {
		case isElement:
			c.emit("%s F%d, (%s)", c.move(), value, c.pointer(element))
		case s.Tok == token.DEFINE:
			c.named[target.(*ast.Ident).Name] = value
		default:
			c.copy(c.named[target.(*ast.Ident).Name], value)
		}
	}
}

func (c armCompiler) move() string {
	if c.width == scalar {
		return "FMOVS"
	}
	return "FMOVQ"
}

func (c armCompiler) pointer(e *ast.IndexExpr) string { return c.arrays[e.X.(*ast.Ident).Name] }

var armOperators = map[token.Token]string{token.ADD: "fadd", token.SUB: "fsub", token.MUL: "fmul"}

func (c armCompiler) evaluate(e ast.Expr, free int) int {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return c.named[e.Name]
	case *ast.BinaryExpr:
		c.float(armOperators[e.Op], free, c.evaluate(e.X, free), c.evaluate(e.Y, free+1))
	case *ast.CallExpr:
		c.float("fmax", free, c.evaluate(e.Args[0], free), c.evaluate(e.Args[1], free+1))
	case *ast.IndexExpr:
		c.emit("%s (%s), F%d", c.move(), c.pointer(e), free)
	}
	return free
}
