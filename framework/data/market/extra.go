package market

import (
	"cmp"
	"context"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

// rereading is a further look at the price files.
type rereading struct {
	columns []tabular.Column
	format  tabular.Format
	// further names the columns beyond the prices, which come last.
	further  []string
	headOnly bool
}

// each calls a function with each table, one at a time.
func (r rereading) each(ctx context.Context, s Settings, each func(*tabular.Table)) error {
	if s.Synthetic != nil || len(r.further) == 0 {
		return nil
	}
	src, err := findPrices(s)
	if err != nil {
		return err
	}
	var mutex sync.Mutex
	errs := make([]error, len(src.paths))
	err = src.eachPath(ctx, r.columns, r.format, func(reader *tabular.Reader, i int) {
		reader.HeadOnly = r.headOnly
		errs[i] = src.each(ctx, reader, src.paths[i], r.further, func(table *tabular.Table) error {
			mutex.Lock()
			defer mutex.Unlock()
			each(table)
			return nil
		})
	})
	var problems problems
	for i, err := range errs {
		if !src.isSpare(src.paths[i]) {
			problems.add(err)
		}
	}
	return cmp.Or(err, problems.err())
}

// eachRowByBar calls a function with each row of a table of prices, and the symbol's first bar that is not before it.
func eachRowByBar(m *framework.Market, symbols Symbols, table *tabular.Table, each func(row int32, symbol, bar int)) {
	ids, names := tableSymbols(table)
	times := table.Times(dateColumn)
	for id, rows := range groupRows(ids, len(names)) {
		symbol, known := symbols.Find(names[id])
		if !known {
			continue
		}
		series := m.Series[symbol]
		for _, row := range rows {
			if bar, _ := series.Search(m.StepAt(times[row])); bar < len(series.Bars) {
				each(row, symbol, bar)
			}
		}
	}
}

// planExtras returns the reading of some further columns, and what each restated column before them is.
func planExtras(s Settings, m *framework.Market, names []string) (r rereading, restated map[int]string) {
	// The close stays among the columns so that the header and the layout are found as they were for the prices.
	// So do the restated columns, so that their headings are known however the settings name them.
	r = rereading{columns: append(keyColumns(false), priceColumns[closeColumn]), format: s.Format, further: names}
	restated = map[int]string{}
	refuse := func(column int, what string) {
		restated[len(r.columns)] = what
		r.columns = append(r.columns, priceColumns[column])
	}
	refuse(adjustedColumn, restatedPrice)
	refuse(divisorColumn, restatedFactor)
	if m.RestatedVolumes {
		refuse(volumeColumn, restatedVolumes)
	}
	r.format.Columns = maps.Clone(s.Columns)
	maps.DeleteFunc(r.format.Columns, func(name, _ string) bool {
		return !slices.ContainsFunc(r.columns, func(c tabular.Column) bool { return c.Name == name })
	})
	for _, name := range names {
		r.columns = append(r.columns, tabular.Column{Name: name, Kind: tabular.Number, OrText: true})
	}
	return r, restated
}

// findPriceColumns gives, for each name that heads a column of the price files, the first file in which it does.
func findPriceColumns(ctx context.Context, s Settings, m *framework.Market, names []string) (map[string]string, error) {
	r, _ := planExtras(s, m, names)
	r.headOnly = true
	paths := map[string]string{}
	err := r.each(ctx, s, func(table *tabular.Table) {
		for i, name := range names {
			isClose := table.Headed(symbolColumn+1, name)
			if isClose || table.Has(len(r.columns)-len(names)+i) {
				paths[name] = min(cmp.Or(paths[name], table.Path), table.Path)
			}
		}
	})
	return paths, err
}

// extra is a further column of the price files.
type extra struct {
	contents
	name   string
	values [][]float64
	// times says when each value was dated.
	times [][]framework.Time
	// refused says what the column is, if it turned out to be a restated one.
	refused string
}

// addPriceColumns reads further columns of the price files. A value is taken as known at its bar's close. An empty
// cell repeats the value before it. The tables' names serve to suggest what an unknown one should be.
func (f *Fields) addPriceColumns(ctx context.Context, s Settings, m *framework.Market, names, inTables []string) error {
	var problems problems
	for _, name := range names {
		problems.add(checkHeading(name))
	}
	if err := problems.err(); err != nil {
		return err
	}
	// Two spellings of a name cannot both take its column.
	extras := map[string]*extra{}
	var distinct []string
	for _, name := range names {
		if extras[tabular.Fold(name)] == nil {
			extras[tabular.Fold(name)] = newExtra(m, name)
			distinct = append(distinct, name)
		}
	}
	r, restated := planExtras(s, m, distinct)
	symbols := NewSymbols(m)
	headings := map[string]bool{}
	err := r.each(ctx, s, func(table *tabular.Table) {
		for _, heading := range table.Headings {
			headings[heading] = true
		}
		for i, name := range distinct {
			x := extras[tabular.Fold(name)]
			x.noteRestated(table, restated)
			x.add(m, symbols, table, len(r.columns)-len(distinct)+i)
		}
	})
	if err != nil {
		return err
	}
	for _, name := range distinct {
		x := extras[tabular.Fold(name)]
		if x.refused == "" && x.isEmpty() {
			problems.add(unknownField(name, s, slices.Concat(inTables, otherHeadings(headings, name))))
		} else if err := x.check(m); err != nil {
			problems.add(err)
		} else {
			f.ByName[name] = x.finish(m, fillForward(x.values))
			f.Warnings = append(f.Warnings, x.warnings(name)...)
		}
	}
	for _, name := range names {
		f.ByName[name] = f.ByName[extras[tabular.Fold(name)].name]
	}
	return problems.err()
}

// otherHeadings lists, as formulas spell them, the headings that are neither a name nor a usual column of prices.
func otherHeadings(headings map[string]bool, name string) (names []string) {
	for _, heading := range slices.Sorted(maps.Keys(headings)) {
		isUsual := func(c tabular.Column) bool { return !c.Evidence && rankOf(heading, headingsOf(c)) >= 0 }
		if heading != "" && tabular.Fold(heading) != tabular.Fold(name) && !slices.ContainsFunc(priceColumns, isUsual) {
			names = append(names, formulaName(heading))
		}
	}
	return names
}

func newExtra(m *framework.Market, name string) *extra {
	x := &extra{name: name, values: blankValues(m)}
	for _, series := range m.Series {
		x.times = append(x.times, slices.Repeat([]framework.Time{math.MinInt64}, len(series.Bars)))
	}
	return x
}

// check must come before empty cells are filled.
func (x *extra) check(m *framework.Market) error {
	if x.refused != "" {
		return restatedError(x.name, x.refused)
	}
	if len(x.texts) > 0 {
		return x.checkUnmixed(x.name)
	}
	return checkValues(x.name, m, x.values)
}

func (x *extra) noteRestated(table *tabular.Table, restated map[int]string) {
	for column, what := range restated {
		bare := strings.TrimSpace(unitInHeading.ReplaceAllString(table.Heading(column), ""))
		if table.Has(column) && (table.Headed(column, x.name) || strings.EqualFold(bare, x.name)) {
			x.refused = what
		}
	}
}

var unitInHeading = regexp.MustCompile(`[(\[].*[)\]]`)

// add keeps the latest value that is not after a bar, whatever the order of the rows.
func (x *extra) add(m *framework.Market, symbols Symbols, table *tabular.Table, column int) {
	if !table.Has(column) {
		return
	}
	values := x.read(table, column)
	times := table.Times(dateColumn)
	eachRowByBar(m, symbols, table, func(row int32, symbol, bar int) {
		if !math.IsNaN(values[row]) && times[row] > x.times[symbol][bar] {
			x.times[symbol][bar] = times[row]
			x.values[symbol][bar] = values[row]
		}
	})
}

func fillForward(bySymbol [][]float64) [][]float64 {
	for _, values := range bySymbol {
		for i := 1; i < len(values); i++ {
			if math.IsNaN(values[i]) {
				values[i] = values[i-1]
			}
		}
	}
	return bySymbol
}
