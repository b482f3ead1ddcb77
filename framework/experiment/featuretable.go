package experiment

import (
	"context"
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/suggest"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
)

// FeatureTable is the features of each bar in the universe, before scaling.
type FeatureTable struct {
	Grid    *dataset.Grid
	Columns []FeatureColumn
}

// FeatureColumn is a channel, a group, an extra or the label.
type FeatureColumn struct {
	Name string
	// At gives a row's value, or NaN. If there are Texts, it is a place among them.
	At    func(row int) float64
	Texts framework.Categories
	// Bits is the size of a value: 32 for a channel, as models get it, and otherwise 64.
	Bits int
}

// Features gives the table of a model, or of the features section if no model is named.
// Its columns are the channels, the groups, the extras and, if it is wanted, the label.
func (d *Data) Features(ctx context.Context, model string, withLabel bool) (*FeatureTable, error) {
	settings, err := d.featuresOf(model)
	if err != nil {
		return nil, err
	}
	if err := settings.Check(d.market); err != nil {
		return nil, err
	}
	d.Observer.Stage("Computing the features")
	table := &FeatureTable{Grid: d.grid, Columns: d.priceColumns(settings)}
	names, values, err := d.channelValues(ctx, settings)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		at := func(row int) float64 { return float64(values[row*len(names)+i]) }
		table.Columns = append(table.Columns, FeatureColumn{Name: name, At: at, Bits: 32})
	}
	for _, extra := range extrasOf(settings) {
		values, texts, err := d.byRow(ctx, extra.Value)
		if err != nil {
			return nil, fmt.Errorf("features: %s: %w", extra.Name, err)
		}
		at := func(row int) float64 { return values[row] }
		table.Columns = append(table.Columns, FeatureColumn{Name: extra.Name, At: at, Texts: texts, Bits: 64})
	}
	if withLabel {
		table.Columns = append(table.Columns, FeatureColumn{Name: "label", At: d.labels.Target, Bits: 64})
	}
	return table, table.checkNames()
}

func (d *Data) featuresOf(model string) (features.Settings, error) {
	if model == "" {
		return d.config.Features, nil
	}
	m, found := d.config.Models.Get(model)
	if !found {
		var names []string
		for _, m := range d.config.Models {
			names = append(names, m.Name)
		}
		return features.Settings{}, framework.Inputf("there is no model %q; %s", model, suggest.Cure(model, names))
	}
	if m.Outside() {
		return features.Settings{}, framework.Inputf("the model %s learns nothing, and so has no features; "+
			"leave out --model", model)
	}
	return m.Harness.Features, m.Broken
}

// priceColumns gives each bar's own prices as the encoding has them, before a window shifts and scales them.
func (d *Data) priceColumns(settings features.Settings) (columns []FeatureColumn) {
	prices := features.Settings{Window: 1, Encoding: settings.Encoding}
	names := prices.Layout().Channels
	if len(names) == 0 {
		return nil
	}
	table := features.Build(d.market, prices, nil)
	for i, name := range names {
		columns = append(columns, FeatureColumn{Name: name, Bits: 32, At: func(row int) float64 {
			bar := table.First[d.grid.Symbols[row]] + int(d.grid.Bars[row])
			return float64(table.Values[bar*len(names)+i])
		}})
	}
	return columns
}

func (t *FeatureTable) checkNames() error {
	names := []string{"date", "symbol"}
	for _, column := range t.Columns {
		if slices.Contains(names, column.Name) {
			return framework.Inputf("the table would have two columns named %s; rename that feature", column.Name)
		}
		names = append(names, column.Name)
	}
	return nil
}
