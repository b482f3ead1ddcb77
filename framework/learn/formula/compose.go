package formula

import (
	"strings"

	"github.com/candlebench/candlebench/framework"
)

// Must compiles a formula of the program's own, which may read the future. It panics on a fault.
// Each line but the last names a part, as in "move = Delta($close, 1)".
func Must(lines ...string) Formula { return Bind(nil).Must(lines...) }

// Then is Must, with x standing for this formula.
func (f Formula) Then(lines ...string) Formula { return Bind{"x": f}.Must(lines...) }

// Bind gives names to compiled formulas.
type Bind map[string]Formula

// Must is as the function, with these names.
func (b Bind) Must(lines ...string) Formula {
	last := len(lines) - 1
	scope := newScope(indicators(), definitions(lines[:last]), nil)
	for name, f := range b {
		scope.texts[name] = ""
		scope.named[name] = &compiled{root: f.root}
	}
	f, err := scope.CompileLabel(lines[last])
	if err != nil {
		panic(err)
	}
	return f
}

func definitions(lines []string) (named framework.Named[string]) {
	for _, line := range lines {
		name, text, _ := strings.Cut(line, " = ")
		named.Add(name, text)
	}
	return named
}
