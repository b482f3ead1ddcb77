package market

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

// ReturnsFile is a table with a row for each day, week or month, and a column of returns for each factor.
type ReturnsFile struct {
	Path string   `json:"path" kind:"path" required:"true" help:"a table of factors' returns by date, such as Fama and French's"`
	Only []string `json:"only" help:"the columns to use; by default all"`
	Unit string   `json:"unit" choices:"auto,percent,fraction" help:"how the returns are written; by default, judged by their size"`
	tabular.Format
}

// ReadReturns reads a table of returns. Unlike a field, a return belongs to its own date, and is never carried forward.
func ReadReturns(ctx context.Context, file ReturnsFile) (framework.Returns, error) {
	returns, err := file.read(ctx)
	if err != nil {
		return returns, cmp.Or(ctx.Err(), framework.Inputf("%w", err))
	}
	return returns, nil
}

func (f ReturnsFile) read(ctx context.Context) (returns framework.Returns, err error) {
	t, err := f.open(ctx)
	if err != nil {
		return returns, err
	}
	columns := []tabular.Column{{Name: "date", Kind: tabular.Time, Place: t.date}}
	for _, field := range t.fields {
		columns = append(columns, tabular.Column{Name: field.heading, Kind: tabular.Number, Place: field.place})
	}
	reader, err := tabular.NewReader(columns, t.readerFormat(""))
	if err != nil {
		return returns, err
	}
	reader.IsKey = t.isKey
	table, err := reader.ReadFile(ctx, f.Path)
	if err != nil {
		return returns, err
	}
	rows, err := rowsByDate(table)
	if err != nil {
		return returns, err
	}
	for _, row := range rows {
		returns.Dates = append(returns.Dates, framework.Date(table.Times(dateColumn)[row].UTC().Date()))
	}
	returns.Frequency, err = frequencyOf(returns.Dates)
	if err != nil {
		return returns, fmt.Errorf("%s: %w", f.Path, err)
	}
	for i, field := range t.fields {
		values := make([]float64, len(rows))
		for j, row := range rows {
			values[j] = table.Numbers(i + 1)[row]
			if values[j] == -99.99 || values[j] == -999 { // Fama and French's marks for no value
				values[j] = missing
			}
		}
		if tabular.Fold(field.heading) == "rf" {
			returns.RiskFree = values
		} else {
			returns.Columns.Add(field.heading, values)
		}
	}
	if len(returns.Columns) == 0 {
		return returns, fmt.Errorf("%s has no factor, since RF is the risk-free rate; add a column of returns", f.Path)
	}
	return returns, f.toFractions(returns, func(i int) int32 { return table.Lines[rows[i]] })
}

// open finds the columns as a side table's are found, and keeps those that are wanted.
func (f ReturnsFile) open(ctx context.Context) (*sideTable, error) {
	t := &sideTable{Table: Table{Path: f.Path, Format: f.Format}, market: &framework.Market{}}
	var err error
	t.outline, err = tabular.ReadOutline(ctx, t.Path, t.readerFormat(""), t.isKey)
	if err != nil {
		return nil, err
	}
	if err := t.arrange(); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	if t.date == 0 || t.symbol != 0 {
		return nil, fmt.Errorf("%s must have a column of dates, one for each factor, and none of symbols", f.Path)
	}
	if len(f.Only) == 0 {
		return t, nil
	}
	wanted := t.find("rf")
	for _, name := range f.Only {
		found := t.find(name)
		if found == nil {
			return nil, fmt.Errorf("%s has no column %q; only: takes %s", f.Path, name,
				examples(fieldNames([]*sideTable{t})))
		}
		wanted = append(wanted, found...)
	}
	t.fields = slices.DeleteFunc(t.fields, func(field tableField) bool { return !slices.Contains(wanted, field) })
	return t, nil
}

// rowsByDate lists the rows in order of time.
func rowsByDate(table *tabular.Table) ([]int, error) {
	dates := table.Times(dateColumn)
	var rows []int
	for row, date := range dates {
		if date != tabular.NullTime { // as are the years that follow Fama and French's months
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(dates[a], dates[b]) })
	for i := 1; i < len(rows); i++ {
		if a, b := rows[i-1], rows[i]; dates[a] == dates[b] {
			return nil, fmt.Errorf("%s:%d: %v is also on line %d; keep one row for each date",
				table.Path, table.Lines[b], dates[b], table.Lines[a])
		}
	}
	return rows, nil
}

func frequencyOf(dates []framework.Time) (framework.Frequency, error) {
	var gaps, daysOfMonth []int
	for i := 1; i < len(dates); i++ {
		gaps = append(gaps, int((dates[i]-dates[i-1])/framework.Day))
		daysOfMonth = append(daysOfMonth, dates[i].UTC().Day())
	}
	switch gap := median(gaps); {
	case len(dates) < 3:
		return "", errors.New("it has under three rows; give a longer table")
	case gap >= 1 && gap <= 3:
		return framework.Daily, nil
	case gap == 7:
		return framework.Weekly, nil
	case gap < 28 || gap > 33:
		return "", fmt.Errorf("its rows are %d days apart; give daily, weekly or monthly returns", gap)
	case median(daysOfMonth) <= 4:
		return "", errors.New("its dates are at the starts of months, and a return is dated by its end; " +
			"write each month as 2020-01, or give its last day")
	}
	return framework.Monthly, nil
}

// toFractions finds the unit from the most volatile column. In percent, even a quiet factor seems wilder than any
// market, and as a fraction a wild one seems quieter than a deposit.
func (f ReturnsFile) toFractions(returns framework.Returns, line func(row int) int32) error {
	const leastCredible, surelyFraction, surelyPercent, mostCredible = 0.005, 1, 2, 3 // yearly volatilities
	volatility := 0.0
	for _, column := range returns.Columns {
		known := slices.DeleteFunc(slices.Clone(column.Value), math.IsNaN)
		if len(known) < 2 || slices.Min(known) == slices.Max(known) {
			return fmt.Errorf("%s: %q does not vary; list the others under only", f.Path, column.Name)
		}
		volatility = max(volatility, stat.StdDev(known, nil)*math.Sqrt(returns.Frequency.PerYear()))
	}
	stated := f.Unit == "percent" || f.Unit == "fraction"
	unit := 1.0
	if f.Unit == "percent" || !stated && volatility >= surelyPercent {
		unit = 0.01
	}
	switch volatility *= unit; {
	case !stated && unit == 1 && volatility > surelyFraction:
		return fmt.Errorf("%s may be in percent or in fractions; say which, as {path: FILE, unit: percent}", f.Path)
	case !(volatility >= leastCredible && volatility <= mostCredible):
		return fmt.Errorf("%s: its most volatile column would move by %.1f%% a year, which is not credible; "+
			"check its unit, and that it holds returns and not prices", f.Path, 100*volatility)
	}
	columns := slices.Clip(returns.Columns)
	columns.Add("RF", returns.RiskFree)
	for _, column := range columns {
		for row := range column.Value {
			column.Value[row] *= unit
			if r := column.Value[row]; r < -0.99 || r > 5 {
				return fmt.Errorf("%s:%d: a return of %.6g%% under %q is not credible; correct it or empty the cell",
					f.Path, line(row), 100*r, column.Name)
			}
		}
		known := slices.DeleteFunc(slices.Clone(column.Value), math.IsNaN)
		if yearly := stat.Mean(known, nil) * returns.Frequency.PerYear(); math.Abs(yearly) > 1.5 {
			return fmt.Errorf("%s: %q would earn %.0f%% a year; give each row's own return, "+
				"and not a price or a yearly rate", f.Path, column.Name, 100*yearly)
		}
	}
	return nil
}
