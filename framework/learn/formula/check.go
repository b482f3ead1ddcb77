package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/suggest"
)

// Check refuses the formulas that the market has no data for, or that use text as a number. Each is named as the
// message should begin. A formula may itself be text only if allowText is set. Each warning ends a sentence that
// begins with its name.
func (e *Engine) Check(named framework.Named[Formula], allowText bool) (warnings framework.Named[string], err error) {
	var formulas []Formula
	for _, entry := range named {
		formulas = append(formulas, entry.Value)
		if !allowText && e.Categories(entry.Value) != nil {
			err = cmp.Or(err, framework.Inputf("%s %s", entry.Name, usesText(entry.Value.root)))
		}
	}
	hasVolume := e.market.HasVolume()
	walk(formulas, func(i int, n *node) {
		if fault := e.faultOf(n, hasVolume); fault != "" {
			err = cmp.Or(err, framework.Inputf("%s %s", named[i].Name, fault))
		} else if n.doubt != "" {
			warnings.Add(named[i].Name, n.doubt)
		} else if n.text != nil {
			if categories := e.fields[n.args[0].field].Categories; !hasText(categories, *n.text) {
				warnings.Add(named[i].Name, fmt.Sprintf("compares $%s with %q, which it never is%s",
					n.args[0].field, *n.text, didYouMean(*n.text, categories)))
			}
		}
	})
	return warnings, err
}

func didYouMean(text string, known []string) string {
	if nearest := suggest.Nearest(text, known); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return fmt.Sprintf("; it has texts such as %q.", known[:min(3, len(known))])
}

func usesText(field *node) string {
	return fmt.Sprintf(`uses $%[1]s as a number, and it is text; compare it, as in $%[1]s == "A", `+
		"or make it the group of an operator, as in GroupDemean(x, $%[1]s)", field.field)
}

// faultOf ends a sentence about a node, or is empty if there is nothing wrong.
func (e *Engine) faultOf(n *node, hasVolume bool) string {
	for i, arg := range n.args {
		isText := e.fields[arg.field].Categories != nil
		if isText && n.text == nil && (!n.grouped || i > 0) {
			return usesText(arg)
		}
		if !isText && n.text != nil {
			return fmt.Sprintf("compares $%s with the text %q, and it has numbers; remove the quotes",
				arg.field, *n.text)
		}
	}
	switch {
	case n.needs == needsRange && e.market.CloseOnly:
		return "needs open, high and low, and the data has only closes; remove it"
	case n.needs == needsVolume && !hasVolume:
		return "needs volumes, and the data has none; remove it"
	case n.instrument == nil:
		return ""
	}
	if symbol, found := e.find(*n.instrument); found {
		if series := e.series[symbol]; hasLongerBars(series) {
			return fmt.Sprintf("reads %s, whose bars are longer than the market's, so that each may end after the "+
				"time that it is dated by; give it bars of the market's interval", series.Symbol)
		}
		return ""
	}
	if *n.instrument == theBenchmark {
		return "needs a benchmark; set market.benchmark, or use Universe(x) for the mean of the market's own symbols"
	}
	var symbols []string
	for _, series := range e.market.Series {
		symbols = append(symbols, series.Symbol)
	}
	return fmt.Sprintf("names %q, which is neither the benchmark nor in the market%s",
		*n.instrument, suggest.Symbol(*n.instrument, symbols))
}

// hasLongerBars reports whether most of a series' bars are not on neighbouring steps.
func hasLongerBars(series *framework.Series) bool {
	apart := 0
	for i := 1; i < len(series.Bars); i++ {
		if series.Bars[i].Step > series.Bars[i-1].Step+1 {
			apart++
		}
	}
	return 2*apart > len(series.Bars)
}

// find returns the number of an instrument's series. One that is not found has the benchmark's.
func (e *Engine) find(name string) (symbol int, found bool) {
	benchmark := len(e.market.Series)
	switch name {
	case theUniverse:
		return benchmark + 1, true
	case theBenchmark:
		return benchmark, e.market.Benchmark != nil
	}
	symbol, found = slices.BinarySearchFunc(e.market.Series, name, func(s framework.Series, name string) int {
		return strings.Compare(s.Symbol, name)
	})
	if found {
		return symbol, true
	}
	return benchmark, e.market.Benchmark != nil && strings.EqualFold(e.market.Benchmark.Symbol, name)
}
