package market

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/suggest"
)

// Fields is what ReadFields found.
type Fields struct {
	// ByName has each field under the name that it was asked for by.
	ByName            map[string]framework.Field
	Warnings, Caveats []string
	// Hindsight says, for each name whose values know the future, how they do and what would cure it.
	Hindsight map[string]string
}

// ReadFields reads columns of the side tables or of the price files, each as it was known at every bar's close.
// A column that is restated for later splits or dividends is refused.
func ReadFields(ctx context.Context, s Settings, m *framework.Market, names []string) (Fields, error) {
	fields := Fields{ByName: map[string]framework.Field{}}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if i := slices.Index(names, framework.RawVWAP); i >= 0 {
		names = slices.Delete(names, i, i+1)
		if err := fields.addVWAP(ctx, s, m); err != nil {
			return Fields{}, err
		}
	}
	if len(names) == 0 {
		return fields, nil
	}
	tables, err := openTables(ctx, s, m)
	if err != nil {
		return Fields{}, err
	}
	var problems problems
	asked, rest := locate(ctx, s, m, tables, names, &problems)
	if err := problems.err(); err != nil {
		return Fields{}, cmp.Or(ctx.Err(), err)
	}
	problems.add(fields.addPriceColumns(ctx, s, m, rest, fieldNames(tables)))
	for i, table := range tables {
		if len(asked[i]) > 0 {
			problems.add(fields.addTable(ctx, table, asked[i]))
		}
	}
	if ctx.Err() != nil {
		return Fields{}, ctx.Err()
	}
	return fields, problems.err()
}

// TableFields lists the names of the side tables' fields, from their headers alone.
func TableFields(ctx context.Context, s Settings, m *framework.Market) ([]string, error) {
	tables, err := openTables(ctx, s, m)
	return fieldNames(tables), err
}

func fieldNames(tables []*sideTable) (names []string) {
	for _, table := range tables {
		for _, field := range table.fields {
			names = append(names, field.name)
		}
	}
	return names
}

// locate lists the fields that are asked of each table, and the names that no table has.
func locate(
	ctx context.Context, s Settings, m *framework.Market, tables []*sideTable, names []string, problems *problems,
) (asked [][]tableField, rest []string) {
	asked = make([][]tableField, len(tables))
	places := map[string][]string{}
	var inTables []string
	for _, name := range names {
		for i, table := range tables {
			for _, field := range table.find(name) {
				places[name] = append(places[name], fmt.Sprintf("%q in %s", field.heading, table.Path))
				field.name = name
				asked[i] = append(asked[i], field)
			}
		}
		if places[name] == nil {
			rest = append(rest, name)
		} else {
			inTables = append(inTables, name)
		}
	}
	inPrices, err := findPriceColumns(ctx, s, m, inTables)
	problems.add(err)
	for _, name := range inTables {
		if path := inPrices[name]; path != "" {
			places[name] = append(places[name], "a column of "+path)
		}
		if len(places[name]) > 1 {
			problems.add(fmt.Errorf("%q could be %s; give a table's column another name, "+
				"with columns: {NEW_NAME: HEADING} beside its path", name, strings.Join(places[name], " or ")))
		}
	}
	return asked, rest
}

// UnknownFieldError is for a name that no file has.
type UnknownFieldError struct {
	Name string
	// Lack says where it was looked for, and Known lists the names that were there.
	Lack  string
	Known []string
}

func unknownField(name string, s Settings, known []string) error {
	lack := fmt.Sprintf("no file of %s has values under %q", s.Path, name)
	if s.Synthetic != nil {
		lack = fmt.Sprintf("a synthetic market has no column %q", name)
	}
	if len(s.Tables) > 0 {
		lack += ", and no table of market.tables has it"
	}
	return UnknownFieldError{name, lack, known}
}

// Error says what there is, in place of the name.
func (e UnknownFieldError) Error() string {
	const most = 40
	known := e.Known
	switch nearest := suggest.Nearest(formulaName(e.Name), known); {
	case nearest != "":
		return fmt.Sprintf("%s; did you mean %q?", e.Lack, nearest)
	case len(known) == 0:
		return e.Lack + "; check the heading, or list a file that has it under market.tables"
	case len(known) > most:
		known = append(known[:most:most], "and others that bt data check lists")
	}
	return fmt.Sprintf("%s; choose from %s", e.Lack, strings.Join(known, ", "))
}

// blankValues has NaN for every symbol and bar.
func blankValues(m *framework.Market) [][]float64 {
	values := make([][]float64, len(m.Series))
	for i, series := range m.Series {
		values[i] = slices.Repeat([]float64{missing}, len(series.Bars))
	}
	return values
}
