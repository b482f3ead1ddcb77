package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/candlebench/candlebench/framework/learn/candle"
	"github.com/candlebench/candlebench/framework/learn/formula/kernels"
)

// operator is a function of the language. A parameter's name says what it takes: see compiler.argument.
type operator struct {
	name   string
	params []string
	// variadic allows its last parameter to repeat.
	variadic bool
	build    func(a arguments) *node
	// hint is added to a message about its arguments.
	hint string
}

func (o *operator) String() string {
	params := strings.Join(o.params, ", ")
	if o.variadic {
		params += ", ..."
	}
	return o.name + "(" + params + ")"
}

// isPrivate marks an operator that only the library may use.
func (o *operator) isPrivate() bool { return strings.HasPrefix(o.name, "_") }

type argument struct {
	*node
	text     string
	template candle.Template
}

type arguments []argument

func (a arguments) whole(i int) int { return int(*a[i].constant) }

func (a arguments) nodes() (nodes []*node) {
	for _, arg := range a {
		nodes = append(nodes, arg.node)
	}
	return nodes
}

// operators are found by their names in lower case.
var operators = map[string]*operator{}

func operatorNames() (names []string) {
	for _, o := range operators {
		if !o.isPrivate() {
			names = append(names, o.name)
		}
	}
	slices.Sort(names)
	return names
}

// define takes a signature such as "Mean(x, n)". An operator within groups also gets its twin across the whole day.
func define(signature string, build func(a arguments) *node) {
	name, list, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	list, variadic := strings.CutSuffix(list, ", ...")
	params := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	operators[strings.ToLower(name)] = &operator{name: name, params: params, variadic: variadic, build: build}
	if what, inGroups := strings.CutPrefix(name, "Group"); inGroups {
		define(strings.Replace("CS"+what+signature[len(name):], ", group", "", 1), func(a arguments) *node {
			return build(slices.Insert(slices.Clone(a), 1, argument{node: zero}))
		})
	}
}

func defineKernel(signature string, kernel kernels.Kernel) {
	define(signature, func(a arguments) *node { return eachBar(signature, kernel, a.nodes()...) })
}

// defineByFormula takes a line of the library.
func defineByFormula(line string) {
	signature, text, _ := strings.Cut(line, " = ")
	name, _, _ := strings.Cut(signature, "(")
	tree := sync.OnceValue(func() *expression {
		tree, _ := parse(text)
		return tree
	})
	define(signature, func(a arguments) *node {
		c := &compiler{scope: &Scope{}, text: text, params: map[string]*node{}}
		for i, param := range operators[strings.ToLower(name)].params {
			c.params[param] = a[i].node
		}
		root := c.expression(tree()).node
		if c.fault != nil {
			panic(fmt.Sprint(signature, ": ", c.fault))
		}
		return root
	})
}

// defineParts gives each of an operation's results a private operator.
func defineParts(params string, names string, build func(a arguments) []*node) {
	for i, name := range strings.Fields(names) {
		define(name+params, func(a arguments) *node { return build(a)[i] })
	}
}

func init() {
	defineKernel("Add(a, b)", fast.Add)
	defineKernel("Gt(a, b)", fast.Above)
	defineKernel("Ne(a, b)", fast.Unequal)
	defineKernel("Eq(a, b)", fast.Equal)
	defineKernel("And(a, b)", fast.And)
	defineKernel("Or(a, b)", fast.Or)
	defineKernel("Greater(a, b)", fast.Greater)
	defineKernel("Less(a, b)", fast.Less)
	defineKernel("Abs(x)", fast.Abs)
	defineKernel("Sign(x)", fast.Sign)
	defineKernel("Sqrt(x)", fast.Sqrt)
	for signature, build := range map[string]func(a, b *node) *node{
		"Sub(a, b)": subtract, "Mul(a, b)": multiply, "Div(a, b)": divide, "Ge(a, b)": atLeast,
		"Power(a, b)": power, "IfMissing(a, b)": ifMissing, "GroupRank(x, group)": groupRank,
	} {
		define(signature, func(a arguments) *node { return build(a[0].node, a[1].node) })
	}
	for name, function := range map[string]func(float64) float64{
		"Log": math.Log, "Exp": math.Exp, "Tanh": math.Tanh, "Floor": math.Floor,
	} {
		define(name+"(x)", func(a arguments) *node { return mapped(name, function, a[0].node) })
	}
	define("If(condition, a, b)", func(a arguments) *node { return choose(a[0].node, a[1].node, a[2].node) })
	define("_present(x)", func(a arguments) *node { return present(a[0].node) })

	define("Ref(x, lag)", func(a arguments) *node { return ref(a[0].node, a.whole(1)) })
	define("_place()", func(arguments) *node { return place })
	define("Sum(x, n)", func(a arguments) *node { return sums(a[0].node).over(a.whole(1))[0] })
	defineParts("(x, n)", "Max _peakPlace", func(a arguments) []*node { return peaks(a[0].node).over(a.whole(1)) })
	defineParts("(x, n)", "_count _mean _m2", func(a arguments) []*node { return moments(a[0].node).over(a.whole(1)) })
	defineParts("(x, n)", "_shapeCount _shapeMean _shapeM2 _m3 _m4", func(a arguments) []*node {
		return shapes(a[0].node).over(a.whole(1))
	})
	defineParts("(x, y, n)", "_pairs _meanX _meanY _xx _yy _xy", func(a arguments) []*node {
		return pairs(a[0].node, a[1].node).over(a.whole(2))
	})
	define("Quantile(x, n, q)", func(a arguments) *node {
		return quantile(a[0].node, quantileOf{window: a.whole(1), level: *a[2].constant})
	})
	define("Rank(x, n)", func(a arguments) *node {
		return rank(a[0].node, a.whole(1))
	})
	define("_distances(x, centre, n)", func(a arguments) *node {
		return overLags("distances", fast.AddDistance, a[0].node, a[1].node, a.whole(2))
	})
	define("EMA(x, span)", func(a arguments) *node {
		alpha := *a[1].constant
		if alpha >= 1 {
			alpha = 2 / (alpha + 1)
		}
		return exponential(a[0].node, alpha)
	})
	define("Wilder(x, length)", func(a arguments) *node { return wilder(a[0].node, *a[1].constant) })
	defineParts("(x, lower, upper, bars)", "Barrier BarsToBarrier", func(a arguments) []*node {
		return barrier(a[0].node, a[1].node, a[2].node, a.whole(3))
	})
	define("Match(template)", func(a arguments) *node { return match(a[0].template) })

	defineParts("(x, group)", "_groupCount _groupMean _groupM2", func(a arguments) []*node {
		return groupMoments(a[0].node, a[1].node)
	})
	define("GroupQuantile(x, group, q)", func(a arguments) *node {
		return groupQuantile(a[0].node, a[1].node, *a[2].constant)
	})
	define("GroupResidual(y, group, x, ...)", func(a arguments) *node {
		return groupResidual(a[0].node, a[1].node, a[2:].nodes())
	})
	define("PeerMean(x, history, peers)", func(a arguments) *node {
		return peerMean(a[0].node, a.whole(1), a.whole(2))
	})
	define("Benchmark(x)", func(a arguments) *node { return instrument(theBenchmark, a[0].node) })
	define("Universe(x)", func(a arguments) *node { return instrument(theUniverse, a[0].node) })
	define("ChangeInstrument(symbol, x)", func(a arguments) *node { return instrument(a[0].text, a[1].node) })
	define("Mask(x, symbol)", func(a arguments) *node { return instrument(a[1].text, a[0].node) })

	for _, line := range library {
		defineByFormula(line)
	}
	operators["max"].hint = "; the greater of two values is Greater(a, b)"
	operators["min"].hint = "; the lesser of two values is Less(a, b)"
	operators["rank"].hint = "; the rank among the day's symbols is CSRank(x)"
}
