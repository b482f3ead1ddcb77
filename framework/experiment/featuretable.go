package experiment

import (
	"context"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/suggest"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// FeatureTable is the features of each bar in the universe, before scaling.
type FeatureTable struct {
	Grid    *dataset.Grid
	Columns []FeatureColumn

	engine   *formula.Engine
	channels []formula.Formula
	// values has the channels of the part that is being visited, which starts at the row first.
	values []float32
	first  int
}

// FeatureColumn is a channel, a group, an extra or the label.
type FeatureColumn struct {
	Name string
	// At gives the value of a row in the part that is being visited, or NaN.
	// If there are Texts, it is a place among them.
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
	engine, compiled, err := d.engineOf(ctx, settings)
	if err != nil {
		return nil, err
	}
	t := &FeatureTable{Grid: d.grid, engine: engine, channels: compiled.Raw.Values()}
	t.Columns, err = d.priceColumns(ctx, engine, settings.Encoding)
	if err != nil {
		return nil, err
	}
	for i, name := range compiled.Raw.Names() {
		at := func(row int) float64 { return float64(t.values[(row-t.first)*len(t.channels)+i]) }
		t.Columns = append(t.Columns, FeatureColumn{Name: name, At: at, Bits: 32})
	}
	for _, extra := range compiled.Extras {
		values, texts, err := d.byRow(ctx, "features: "+extra.Name, extra.Value)
		if err != nil {
			return nil, err
		}
		at := func(row int) float64 { return values[row] }
		t.Columns = append(t.Columns, FeatureColumn{Name: extra.Name, At: at, Texts: texts, Bits: 64})
	}
	if withLabel {
		targets := d.targets
		if m, _ := d.config.Models.Get(model); m.Harness.Relative {
			targets = d.relative()
		}
		t.Columns = append(t.Columns, FeatureColumn{Name: "label", At: targets.Target, Bits: 64})
	}
	return t, t.checkNames()
}

// Parts visits the rows in order, in parts that hold at most so many values of channels. Each part costs a run of
// the engine, from as far back as its formulas read.
func (t *FeatureTable) Parts(ctx context.Context, mostValues int, visit func(rows dataset.Range) error) error {
	width := len(t.channels)
	size := min(t.Grid.Len(), max(1, mostValues/max(1, width)))
	t.values = make([]float32, size*width)
	for t.first = 0; t.first < t.Grid.Len(); t.first += size {
		part := dataset.Range{From: t.first, To: min(t.first+size, t.Grid.Len())}
		rows := slices.Clone(t.Grid.RowsOfCells())
		for cell, row := range rows {
			rows[cell] = -1
			if int(row) >= part.From && int(row) < part.To {
				rows[cell] = row - int32(part.From)
			}
		}
		into := formula.Table{Values: t.values, Width: width, Rows: rows}
		if err := t.engine.Fill(ctx, into, t.channels); err != nil {
			return err
		}
		if err := visit(part); err != nil {
			return err
		}
	}
	return nil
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
	if !m.Trained() {
		return features.Settings{}, framework.Inputf("the model %s learns nothing, and so has no features; "+
			"leave out --model", model)
	}
	return m.Harness.Features, m.Broken
}

// priceColumns gives each bar's own prices as the encoding has them, before a window shifts and scales them.
func (d *Data) priceColumns(
	ctx context.Context, engine *formula.Engine, encoding string,
) (columns []FeatureColumn, err error) {
	if encoding == features.None {
		return nil, nil
	}
	table, err := features.Build(ctx, engine, features.Settings{Window: 1, Encoding: encoding})
	if err != nil {
		return nil, err
	}
	for i, name := range table.Channels {
		columns = append(columns, FeatureColumn{Name: name, Bits: 32, At: func(row int) float64 {
			cell := table.Cell(int(d.grid.Symbols[row]), int(d.grid.Bars[row]))
			return float64(table.Values[int(table.Row(cell))*len(table.Channels)+i])
		}})
	}
	return columns, nil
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
