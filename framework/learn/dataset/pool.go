package dataset

import (
	"math"
	"slices"
	"strconv"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// Pool is the tables of several markets, end to end.
type Pool struct {
	table     *framework.Table
	firstRows []int32
	// categories has each extra's texts, in the order in which the merges met them.
	categories map[string]framework.Categories
}

// NewPool joins the tables of some examples from each market. They must have one layout.
func NewPool(markets []framework.Examples) *Pool {
	p := &Pool{table: markets[0].Table, categories: map[string]framework.Categories{}}
	if len(markets) > 1 {
		p.table = &framework.Table{Layout: p.table.Layout}
		for _, market := range markets {
			p.firstRows = append(p.firstRows, int32(len(p.table.Values)/len(p.table.Channels)))
			p.table.Values = append(p.table.Values, market.Values...)
		}
	}
	return p
}

// Merge puts examples from each of the pool's markets in order of time, and keeps their symbols apart.
// Categories with the same text become one, which has the same number in every merge.
func (p *Pool) Merge(markets []framework.Examples) framework.Examples {
	if len(markets) == 1 {
		return markets[0]
	}
	all := framework.Examples{Samples: framework.Samples{Table: p.table, Names: mergeNames(markets)}}
	weighted := slices.ContainsFunc(markets, func(m framework.Examples) bool { return m.Weights != nil })
	var times []float64
	for i, m := range markets {
		for j := range m.Len() {
			all.Rows = append(all.Rows, m.Rows[j]+p.firstRows[i])
			all.Symbols = append(all.Symbols, m.Symbols[j]*int32(len(markets))+int32(i))
			times = append(times, float64(m.Times[j]))
			if weighted {
				all.Weights = append(all.Weights, float32(m.Weight(j)))
			}
		}
		all.Shift = append(all.Shift, m.Shift...)
		all.Scale = append(all.Scale, m.Scale...)
		all.Times = append(all.Times, m.Times...)
		all.Classes = append(all.Classes, m.Classes...)
		all.Returns = append(all.Returns, m.Returns...)
	}
	order := stats.Order(times)
	merged := all.Pick(order)
	for i := range markets[0].Extras {
		merged.Extras = append(merged.Extras, p.mergeExtra(markets, i, order))
	}
	return merged
}

// mergeNames follows the numbers that Merge gives to symbols.
func mergeNames(markets []framework.Examples) []string {
	most := 0
	for _, m := range markets {
		most = max(most, len(m.Names))
	}
	names := make([]string, most*len(markets))
	for i, m := range markets {
		for symbol, name := range m.Names {
			names[symbol*len(markets)+i] = name
		}
	}
	return names
}

// mergeExtra joins one extra of every market, and puts it in the given order. Categories are numbered as they occur
// in that order, so that a later one changes no earlier value.
func (p *Pool) mergeExtra(markets []framework.Examples, extra int, order []int32) framework.Extra {
	isText := slices.ContainsFunc(markets, func(m framework.Examples) bool { return m.Extras[extra].Categories != nil })
	// At first each market's categories are numbered after those of the markets before.
	all := framework.Extra{Name: markets[0].Extras[extra].Name}
	for _, m := range markets {
		own := m.Extras[extra]
		if isText && own.Categories == nil {
			own.Values, own.Categories = numbersAsText(own.Values)
		}
		for _, value := range own.Values {
			all.Values = append(all.Values, value+float64(len(all.Categories)))
		}
		all.Categories = append(all.Categories, own.Categories...)
	}
	all.Values = framework.Pick(all.Values, order)
	if !isText {
		return all
	}
	known := append(framework.Categories{}, p.categories[all.Name]...)
	numbers := map[string]float64{"": math.NaN()}
	for number, text := range known {
		numbers[text] = float64(number)
	}
	for i := range all.Values {
		text := all.Text(i)
		if _, met := numbers[text]; !met {
			numbers[text] = float64(len(known))
			known = append(known, text)
		}
		all.Values[i] = numbers[text]
	}
	all.Categories = known
	p.categories[all.Name] = known
	return all
}

// numbersAsText serves a market whose groups are codes, such as 10 and 15, where another's are words.
func numbersAsText(numbers []float64) (values []float64, categories framework.Categories) {
	values = slices.Clone(numbers)
	for i, number := range numbers {
		if !math.IsNaN(number) {
			values[i] = float64(len(categories))
			categories = append(categories, strconv.FormatFloat(number, 'f', -1, 64))
		}
	}
	return values, categories
}
