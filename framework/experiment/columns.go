package experiment

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
)

// userColumns holds the user's columns that have been read, each by symbol and bar.
type userColumns struct {
	sync.Mutex
	values map[string][][]float64
}

// columnsOf lists the user's columns that some models read, in any of their designs.
func columnsOf(models ...config.Model) []string {
	var names []string
	for _, m := range models {
		if m.Outside() {
			continue
		}
		names = append(names, m.Harness.Features.Columns...)
		if m.Search != nil {
			for _, design := range m.Search.Candidates {
				names = append(names, design.Features.Columns...)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// columnNames lists the user's columns that any model reads.
func (d *Data) columnNames() []string {
	var models []config.Model
	for _, m := range d.config.Models {
		models = append(models, m.Value)
	}
	return columnsOf(models...)
}

// column returns the unscaled values of one of the user's columns, by grid row. An empty cell repeats the value
// before it, or is NaN if there is none.
func (d *Data) column(ctx context.Context, name string) ([]float64, error) {
	columns, err := d.readColumns(ctx, []string{name})
	if err != nil {
		return nil, err
	}
	bySymbol := columns[name]
	values := make([]float64, d.grid.Len())
	for row := range values {
		values[row] = bySymbol[d.grid.Symbols[row]][d.grid.Bars[row]]
	}
	return values, nil
}

// readColumns returns at least the named columns. It reads every model's when the first is wanted, so that the files
// are read once.
func (d *Data) readColumns(ctx context.Context, names []string) (map[string][][]float64, error) {
	d.columns.Lock()
	defer d.columns.Unlock()
	unread := func(name string) bool { return d.columns.values[name] == nil }
	if !slices.ContainsFunc(names, unread) {
		return d.columns.values, nil
	}
	all := slices.Concat(names, d.columnNames(), slices.Collect(maps.Keys(d.columns.values)))
	slices.Sort(all)
	fields, err := market.ReadFields(ctx, d.config.Market, d.market, slices.Compact(all))
	if err != nil {
		return nil, fmt.Errorf("features.columns: %w", err)
	}
	values := map[string][][]float64{}
	for name, field := range fields.ByName {
		values[name] = field.Values
	}
	d.columns.values = values
	return values, nil
}
