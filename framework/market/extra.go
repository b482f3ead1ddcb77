package market

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/tabular"
)

// ReadColumns reads further columns of a market's price files, and returns each by symbol and bar. A value is
// taken as known at its bar's close. An empty cell repeats the value before it, or is NaN if there is none.
func ReadColumns(ctx context.Context, s Settings, m *framework.Market, names []string) (map[string][][]float64, error) {
	if len(names) == 0 {
		return nil, nil
	}
	if s.Synthetic != nil {
		return nil, framework.Inputf("a synthetic market has no column %q", names[0])
	}
	paths, _, err := listFiles(s.Path)
	if err != nil {
		return nil, err
	}
	paths = narrow(s.withoutSideFiles(paths), s.needed())
	x := extras{market: m, symbols: NewSymbols(m), names: names, values: map[string][][]float64{}, times: map[string][][]framework.Time{}, found: map[string]bool{}}
	// The close stays among the columns so that the header and the layout are found as they were for the prices.
	columns, format := append(keyColumns(false), priceColumns[closeColumn]), s.Format
	format.Columns = maps.Clone(format.Columns)
	maps.DeleteFunc(format.Columns, func(name, _ string) bool {
		return !slices.ContainsFunc(columns, func(c tabular.Column) bool { return c.Name == name })
	})
	for _, name := range names {
		columns = append(columns, tabular.Column{Name: name, Kind: tabular.Number})
		for _, series := range m.Series {
			x.values[name] = append(x.values[name], slices.Repeat([]float64{math.NaN()}, len(series.Bars)))
			x.times[name] = append(x.times[name], slices.Repeat([]framework.Time{math.MinInt64}, len(series.Bars)))
		}
	}
	var problems problems
	errs := make([]error, len(paths))
	err = inParallel(ctx, len(paths), func() (func(int), error) {
		reader, err := tabular.NewReader(columns, format)
		return func(i int) { errs[i] = reader.Each(ctx, paths[i], x.add) }, err
	})
	if err != nil {
		return nil, err
	}
	for _, err := range errs {
		problems.add(err)
	}
	for _, name := range names {
		if !x.found[name] {
			problems.add(fmt.Errorf("no file of %s has values under %q; check the heading", s.Path, name))
		}
		for _, values := range x.values[name] {
			for i := 1; i < len(values); i++ {
				if math.IsNaN(values[i]) {
					values[i] = values[i-1]
				}
			}
		}
	}
	return x.values, problems.err()
}

type extras struct {
	market  *framework.Market
	symbols Symbols
	names   []string

	mutex  sync.Mutex
	values map[string][][]float64
	times  map[string][][]framework.Time
	found  map[string]bool
}

func (x *extras) add(table *tabular.Table) error {
	const firstExtra = symbolColumn + 2
	x.mutex.Lock()
	defer x.mutex.Unlock()
	ids, symbols := tableSymbols(table)
	times := table.Times(dateColumn)
	for id, rows := range groupRows(ids, len(symbols)) {
		symbol, known := x.symbols.Find(symbols[id])
		for i := 0; known && i < len(rows); i++ {
			// A value dated where there is no bar is first known at the next one.
			step := x.market.StepAt(times[rows[i]])
			bar, _ := x.market.Series[symbol].Search(step)
			for j, name := range x.names {
				if column := table.Numbers(firstExtra + j); len(column) > 0 && !math.IsNaN(column[rows[i]]) && bar < len(x.values[name][symbol]) {
					x.offer(name, [2]int{symbol, bar}, times[rows[i]], column[rows[i]])
				}
			}
		}
	}
	return nil
}

// offer keeps the latest value that is not after a bar, whatever the order of the rows.
func (x *extras) offer(name string, at [2]int, t framework.Time, value float64) {
	if latest := &x.times[name][at[0]][at[1]]; t > *latest {
		x.values[name][at[0]][at[1]], x.found[name], *latest = value, true, t
	}
}
