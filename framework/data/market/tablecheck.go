package market

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

// TableReport is what a user should know about the side tables.
type TableReport struct {
	Summaries         []TableSummary
	Warnings, Caveats []string
}

// TableSummary says what a side table holds.
type TableSummary struct {
	Path        string         `json:"path"`
	Description string         `json:"description"`
	Fields      []FieldSummary `json:"fields"`
}

// FieldSummary says what a field holds.
type FieldSummary struct {
	Name  string `json:"name"`
	Holds string `json:"holds"`
	// Coverage is the share of the universe's bars that have a value.
	Coverage float64 `json:"coverage"`
}

// CheckTables reads every field of the side tables. A fault in one field is a warning, as no formula may need it.
func CheckTables(ctx context.Context, s Settings, m *framework.Market) (TableReport, error) {
	tables, err := openTables(ctx, s, m)
	if err != nil {
		return TableReport{}, err
	}
	var summaries []TableSummary
	var remarks Fields
	for _, table := range tables {
		rows, err := table.read(ctx, table.fields)
		if err != nil {
			return TableReport{}, err
		}
		fields := make([]FieldSummary, len(table.fields))
		all := make([]joined, len(table.fields))
		err = rows.joinEach(ctx, table.fields, func(i int, j joined) {
			fields[i] = j.summary(m)
			if j.err != nil {
				j.warnings = []string{fmt.Sprintf("$%s cannot be used: %v", j.name, j.err)}
			}
			j.Values = nil // those of a hundred fields may not fit in memory
			all[i] = j
		})
		if err != nil {
			return TableReport{}, err
		}
		remarks.addRemarks(rows, all)
		summaries = append(summaries, TableSummary{table.Path, rows.describe(), fields})
	}
	names := slices.Compact(slices.Sorted(slices.Values(fieldNames(tables))))
	var clashes problems
	locate(ctx, s, m, tables, names, &clashes)
	for _, err := range clashes.shown {
		remarks.Warnings = append(remarks.Warnings, err.Error())
	}
	return TableReport{summaries, remarks.Warnings, remarks.Caveats}, ctx.Err()
}

func (j joined) summary(m *framework.Market) FieldSummary {
	if j.err != nil {
		return FieldSummary{Name: j.name, Holds: "a fault"}
	}
	var bars, filled float64
	least, most := math.Inf(1), math.Inf(-1)
	for i, series := range m.Series {
		for bar, value := range j.Values[i] {
			if series.Bars[bar].Excluded {
				continue
			}
			bars++
			if !math.IsNaN(value) {
				filled++
				least = min(least, value)
				most = max(most, value)
			}
		}
	}
	holds := fmt.Sprintf("numbers from %.6g to %.6g", least, most)
	if filled == 0 {
		holds = "nothing"
	} else if j.Categories != nil {
		holds = fmt.Sprintf("%s, such as %.30q", framework.Count(len(j.Categories), "text"), j.Categories[0])
	}
	return FieldSummary{j.name, holds, filled / max(1, bars)}
}

// describe says how the table was understood.
func (r *tableRows) describe() string {
	text := framework.Count(len(r.table.Lines), "row")
	if r.wide != nil {
		text += ", with a column for each symbol"
	} else if r.symbol != 0 {
		text += fmt.Sprintf(", with symbols under %q", r.heading(r.symbol))
	}
	isNull := func(t framework.Time) bool { return t == tabular.NullTime }
	dates := slices.DeleteFunc(slices.Clone(r.table.Times(dateColumn)), isNull)
	if len(dates) == 0 {
		return text + ", and no dates."
	}
	text += fmt.Sprintf(", dated %s to %s", slices.Min(dates), slices.Max(dates))
	if heading := r.heading(r.date); heading != "" {
		text += fmt.Sprintf(" under %q", heading)
	}
	if r.period != 0 {
		text += fmt.Sprintf(", for the periods under %q", r.heading(r.period))
	}
	if r.Lag != nil {
		text += fmt.Sprintf(", known %s later", r.Lag)
	}
	if r.MaxAge != nil {
		text += fmt.Sprintf(", lasting %s", r.MaxAge)
	}
	return text + "."
}
