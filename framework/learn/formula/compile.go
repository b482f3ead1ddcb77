package formula

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/suggest"
	"github.com/candlebench/candlebench/framework/learn/candle"
)

// compiler makes the nodes of one formula, or of one use of a library operator.
type compiler struct {
	scope *Scope
	// self is the formula's name, if it has one.
	self, text string
	// params are the arguments of the library operator that is being expanded, and nil for a user's formula.
	params map[string]*node
	compiled
}

// value is a node, or a text in quotes, with its place in the formula.
type value struct {
	*node
	quoted *string
	at     int
}

func (s *Scope) compile(self, text string) *compiled {
	tree, fault := parse(text)
	if fault != nil {
		return &compiled{fault: fault}
	}
	c := &compiler{scope: s, self: self, text: text}
	c.root = c.number(c.expression(tree))
	return &c.compiled
}

// fail keeps the first fault. Compiling goes on, with a missing value in its place.
func (c *compiler) fail(at int, format string, args ...any) value {
	if c.fault == nil {
		c.fault = faultAt(c.text, at, format, args...)
	}
	return value{node: missing, at: at}
}

func (c *compiler) number(v value) *node {
	if v.quoted != nil {
		return c.fail(v.at, `text can only be compared with a column, as in $sector == "Energy"`).node
	}
	return v.node
}

// infix gives each operator's name, and how tightly it binds. That is as in Python, but for & and |, which bind
// less tightly than a comparison, so that they need no brackets.
var infix = map[string]struct {
	name  string
	binds int
}{
	"|": {"Or", 1}, "||": {"Or", 1}, "&": {"And", 2}, "&&": {"And", 2},
	"<": {"Lt", compares}, "<=": {"Le", compares}, ">": {"Gt", compares}, ">=": {"Ge", compares},
	"==": {"Eq", compares}, "!=": {"Ne", compares},
	"+": {"Add", 4}, "-": {"Sub", 4}, "*": {"Mul", 5}, "/": {"Div", 5},
	"**": {"Power", raises}, "^": {"Power", raises},
}

const (
	compares = 3
	raises   = 6
)

func (c *compiler) expression(e *expression) value {
	rest := e.Rest
	return c.climb(e.First, &rest, 0)
}

// climb joins an operand with those that follow it, for as long as their operators bind tightly enough.
func (c *compiler) climb(first *operand, rest *[]*link, least int) value {
	next := func(least int) *link {
		if len(*rest) == 0 || infix[(*rest)[0].Operator].binds < least {
			return nil
		}
		l := (*rest)[0]
		*rest = (*rest)[1:]
		return l
	}
	left := c.operand(first)
	// A power binds from the right, and more tightly than a sign before it.
	if l := next(raises); l != nil {
		left = c.apply("Power", left.at, left, c.climb(l.Operand, rest, raises))
	}
	for _, sign := range slices.Backward(first.Signs) {
		switch sign {
		case "-":
			left = c.apply("Sub", first.Pos.Offset, value{node: zero}, left)
		case "~", "!":
			left = c.apply("Not", first.Pos.Offset, left)
		}
	}
	compared := false
	for l := next(least); l != nil; l = next(least) {
		operator := infix[l.Operator]
		if compared && operator.binds == compares {
			c.fail(l.Pos.Offset, "comparisons cannot be chained; write a < b & b < c")
		}
		compared = operator.binds == compares
		left = c.apply(operator.name, left.at, left, c.climb(l.Operand, rest, operator.binds+1))
	}
	return left
}

func (c *compiler) operand(o *operand) value {
	at := o.Pos.Offset
	switch {
	case o.Number != nil:
		return value{node: constant(*o.Number), at: at}
	case o.Text != nil:
		return value{quoted: new((*o.Text)[1 : len(*o.Text)-1]), at: at}
	case o.Field != nil:
		return value{node: dollar((*o.Field)[1:]), at: at}
	case o.Bracket != nil:
		return c.expression(o.Bracket)
	case !o.Call.Called:
		return c.name(o.Call.Name, o.Call.Pos.Offset)
	}
	var args []value
	for _, arg := range o.Call.Args {
		args = append(args, c.expression(arg))
	}
	return c.apply(o.Call.Name, o.Call.Pos.Offset, args...)
}

func (c *compiler) name(name string, at int) value {
	if param, bound := c.params[name]; bound {
		return value{node: param, at: at}
	}
	if strings.EqualFold(name, "NaN") {
		return value{node: missing, at: at}
	}
	named, found := c.scope.lookUp(name, c.self, c.text)
	switch {
	case !found && name == c.self:
		return c.fail(at, "%s is made of itself; for a price or a column, write $%[1]s", name)
	case !found:
		return c.fail(at, "there is no formula %q; %s", name, c.cureOfName(name))
	case named == nil:
		return c.fail(at, "%s and %s are made of each other; write one of them out", c.self, name)
	case named.fault != nil:
		if c.fault == nil {
			c.fault = new(*named.fault)
			c.fault.Name = cmp.Or(c.fault.Name, name)
		}
		return value{node: missing, at: at}
	}
	return c.noteFuture(value{node: named.root, at: at}, name)
}

func (c *compiler) cureOfName(name string) string {
	if _, isPrice := prices[strings.ToLower(name)]; !isPrice {
		if o, isOperator := operators[strings.ToLower(name)]; isOperator {
			return "the operator needs its arguments: " + o.String()
		}
		if nearest := suggest.Nearest(name, append(c.scope.Own(), IndicatorNames()...)); nearest != "" {
			return `did you mean "` + nearest + `"?`
		}
	}
	return "for a price or a column, write $" + name
}

func (c *compiler) noteFuture(v value, name string) value {
	if v.ahead > 0 && c.future == nil {
		c.future = faultAt(c.text, v.at, "%s reads the future here, which only a label may do", name)
	}
	return v
}

// apply checks an operator's arguments, and makes its node.
func (c *compiler) apply(name string, at int, args ...value) value {
	o, known := operators[strings.ToLower(name)]
	if !known || o.isPrivate() && c.params == nil {
		cure := "the manual's page on formulas lists them"
		// Other languages mark with ts_ what goes along a symbol's bars.
		if nearest := suggest.Nearest(strings.TrimPrefix(strings.ToLower(name), "ts_"),
			operatorNames()); nearest != "" {
			cure = `did you mean "` + nearest + `"?`
		}
		return c.fail(at, "there is no operator %q; %s", name, cure)
	}
	if len(args) < len(o.params) || len(args) > len(o.params) && !o.variadic {
		return c.fail(at, "%v takes %s, and has %d%s", o, framework.Count(len(o.params), "argument"), len(args), o.hint)
	}
	if len(args) > maxArguments {
		return c.fail(at, "%s has more than the limit of %d arguments", o.name, maxArguments)
	}
	if isEquality := o.name == "Eq" || o.name == "Ne"; isEquality && (args[0].quoted != nil || args[1].quoted != nil) {
		args = c.compareText(args[0], args[1])
	}
	given := make(arguments, len(args))
	for i, arg := range args {
		given[i] = c.argument(o, o.params[min(i, len(o.params)-1)], arg)
	}
	if c.fault != nil {
		return value{node: missing, at: at}
	}
	return c.noteFuture(value{node: c.noteDoubt(o, given, o.build(given)), at: at}, o.name)
}

// noteDoubt marks Max(x, 0) and the like, which elsewhere mean the greater of two values. Of a price, it is meant.
func (c *compiler) noteDoubt(o *operator, given arguments, built *node) *node {
	instead := map[string]string{"Max": "Greater", "Min": "Less"}[o.name]
	if instead == "" || c.params != nil || c.scope.outer == nil || given.whole(1) > 1 {
		return built
	}
	for _, price := range prices {
		if price.id == given[0].id {
			return built
		}
	}
	doubted := *built
	doubted.doubt = fmt.Sprintf("has %s(x, %d), whose number is a window of bars; to compare x with it, "+
		"write %s(x, %[2]d).",
		o.name, given.whole(1), instead)
	return &doubted
}

const maxArguments = 100

// compareText turns a column and a text into numbers that are equal where they are.
func (c *compiler) compareText(a, b value) []value {
	if a.quoted != nil {
		a, b = b, a
	}
	if a.quoted != nil || a.field == "" {
		return []value{a, b}
	}
	return []value{{node: isText(a.node, *b.quoted)}, {node: constant(1)}}
}

// maxWindow is a limit on any number of bars: ten years of minutes.
const maxWindow = 1_000_000

// argument checks a value against what its parameter's name stands for.
func (c *compiler) argument(o *operator, param string, v value) argument {
	if param == "symbol" || param == "template" {
		if v.quoted == nil {
			c.fail(v.at, "in %v, write the %s in quotes", o, param)
			return argument{}
		}
		if param == "template" {
			return argument{template: c.template(v)}
		}
		return argument{text: *v.quoted}
	}
	a := argument{node: c.number(v)}
	rule, isFixed := fixedParams[param]
	switch {
	case !isFixed:
	case a.constant == nil:
		c.fail(v.at, "in %v, %s must be a plain number%s", o, param, o.hint)
	case *a.constant < 0 && *a.constant >= -maxWindow && param == "n":
		c.fail(v.at, "a window cannot reach into the future; in a label, write Ref(%s(x, 5), -5)", o.name)
	case !(*a.constant >= rule.least && *a.constant <= rule.most) ||
		rule.whole && *a.constant != math.Trunc(*a.constant):
		c.fail(v.at, "in %v, %s must be %s, not %v", o, param, rule.words, *a.constant)
	}
	return a
}

// fixedParams are the parameters that are the same for every bar.
var fixedParams = map[string]struct {
	least, most float64
	whole       bool
	words       string
}{
	"n":       {0, maxWindow, true, "a whole number of bars up to 1000000, or 0 for all so far"},
	"lag":     {-maxWindow, maxWindow, true, "a whole number of bars up to 1000000"},
	"bars":    {1, 1000, true, "a whole number from 1 to 1000"},
	"span":    {1e-9, maxWindow, false, "a number of bars up to 1000000, or the newest bar's weight if it is below 1"},
	"length":  {1, maxWindow, false, "a number of bars from 1 to 1000000"},
	"history": {3, 5000, true, "a whole number of bars from 3 to 5000"},
	"peers":   {1, 200, true, "a whole number of symbols from 1 to 200"},
	"q":       {0, 1, false, "from 0 to 1"},
	"tail":    {0, 0.5, false, "from 0 to 0.5"},
}

func (c *compiler) template(v value) candle.Template {
	var names []string
	for _, template := range c.scope.templates {
		if strings.EqualFold(template.Name, *v.quoted) {
			return template
		}
		names = append(names, template.Name)
	}
	c.fail(v.at, "there is no template %q; %s", *v.quoted, suggest.Cure(*v.quoted, names))
	return candle.Template{}
}
