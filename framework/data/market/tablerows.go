package market

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

// The columns of a side table, after the usual three.
const (
	periodColumn = symbolColumn + 1 + iota
	plainDateColumn
	partOfYearColumn
	dayColumn
	firstFieldColumn
)

// tableRows is a side table that has been read, and matched with the market.
type tableRows struct {
	*sideTable
	table *tabular.Table
	// rows lists each series' rows, in the order in which they became known.
	rows [][]int32
	// columns lists, for a wide table, each series' columns.
	columns [][]int
	// known says when each row became known, in the time of the market's bars.
	known    []framework.Time
	warnings []string
	// tooSoon says why the rows are taken as known before they can have been, if they are.
	tooSoon string
}

// read parses the keys, and the columns of some fields.
func (t *sideTable) read(ctx context.Context, fields []tableField) (*tableRows, error) {
	columns := []tabular.Column{
		{Name: "date", Kind: tabular.Time, Place: t.date, MayBeNull: true},
		{Name: "time", Kind: tabular.Clock, Place: t.clock},
		{Name: "symbol", Kind: tabular.Text, Place: t.symbol, MayBeEmpty: true},
		{Name: "period", Kind: tabular.Time, Place: t.period, MayBeNull: true},
		{Name: "plain date", Kind: tabular.Time, Place: t.plainDate, MayBeNull: true},
		{Name: "part of year", Kind: tabular.Text, Place: cmp.Or(t.quarter, t.month), MayBeEmpty: true},
		{Name: "day", Kind: tabular.Text, Place: t.day, MayBeEmpty: true},
	}
	r := &tableRows{sideTable: t}
	if t.wide != nil {
		columns = r.addSymbolColumns(columns)
	} else {
		for _, field := range fields {
			columns = append(columns, fieldColumn(field.place, field.allText))
		}
	}
	reader, err := tabular.NewReader(columns, t.readerFormat(t.settings.Timezone))
	if err != nil {
		return nil, err
	}
	reader.IsKey = t.isKey
	reader.Intraday = t.market.Intraday()
	r.table, err = reader.ReadFile(ctx, t.Path)
	if err != nil {
		return nil, readingFault(err)
	}
	// A footer is usual in a table by date. In one by symbol, it may be a row with cells left off.
	if r.table.Notes > 0 && t.symbol != 0 {
		r.warn("skipped %s of text among the data, from line %d",
			framework.Count(r.table.Notes, "line"), r.table.FirstNote)
	}
	if r.table.Doubtful {
		r.warn("its last row has no line end, and its last number is so small that it may be cut off")
	}
	if err := r.order(reader.Intraday); err != nil {
		return nil, framework.Inputf("market.tables: %s: %w", t.Path, err)
	}
	return r, nil
}

// order settles when each row became known, and gives each series its rows in that order.
func (r *tableRows) order(intraday bool) error {
	if r.date == 0 {
		return r.group()
	}
	r.warnOfStrayDates()
	if err := r.completeYears(); err != nil {
		return err
	}
	if err := r.checkPublished(); err != nil {
		return err
	}
	r.findKnown(intraday)
	if err := r.group(); err != nil {
		return err
	}
	return r.checkLag()
}

func fieldColumn(place int, allText bool) tabular.Column {
	if allText {
		return tabular.Column{Kind: tabular.Text, Place: place, MayBeEmpty: true}
	}
	return tabular.Column{Kind: tabular.Number, Place: place, OrText: true}
}

func (r *tableRows) warn(format string, args ...any) {
	r.warnings = append(r.warnings, r.Path+": "+fmt.Sprintf(format, args...))
}

func (r *tableRows) wideHeadings() (headings []string) {
	for _, place := range r.wide {
		headings = append(headings, r.heading(place))
	}
	return headings
}

// addSymbolColumns adds those of a wide table's columns that the market has a use for.
func (r *tableRows) addSymbolColumns(columns []tabular.Column) []tabular.Column {
	r.columns = make([][]int, len(r.market.Series))
	for id, series := range r.seriesNamed(r.wideHeadings()) {
		for _, i := range series {
			r.columns[i] = append(r.columns[i], len(columns))
		}
		if len(series) > 0 {
			columns = append(columns, fieldColumn(r.wide[id], r.fields[0].allText))
		}
	}
	return columns
}

// group gives each series its rows.
func (r *tableRows) group() error {
	ids, names := make([]int32, len(r.table.Lines)), []string{""}
	if r.symbol != 0 {
		ids, names = r.table.Texts(symbolColumn)
	}
	groups := groupRows(ids, len(names))
	if r.date != 0 {
		r.dropUndated(groups)
	}
	if r.symbol == 0 {
		r.rows = slices.Repeat([][]int32{r.sorted(groups[0])}, len(r.market.Series))
		if r.wide == nil {
			return nil
		}
		names = r.wideHeadings()
		return r.checkMatches(names, r.seriesNamed(names))
	}
	r.rows = make([][]int32, len(r.market.Series))
	seriesOf := r.seriesNamed(names)
	for id, series := range seriesOf {
		for _, i := range series {
			r.rows[i] = r.sorted(slices.Concat(r.rows[i], groups[id]))
		}
	}
	return r.checkMatches(names, seriesOf)
}

func (r *tableRows) dropUndated(groups [][]int32) {
	dates := r.table.Times(dateColumn)
	first := slices.Index(dates, tabular.NullTime)
	if first < 0 {
		return
	}
	dropped := len(dates)
	for id, rows := range groups {
		groups[id] = slices.DeleteFunc(rows, func(row int32) bool { return dates[row] == tabular.NullTime })
		dropped -= len(groups[id])
	}
	r.warn("left out %s with no date under %q, from line %d",
		framework.Count(dropped, "row"), r.heading(r.date), r.table.Lines[first])
}

func (r *tableRows) sorted(rows []int32) []int32 {
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Or(r.compare(a, b), cmp.Compare(a, b)) })
	return rows
}

// compare orders two rows by when they became known, and then by period. It is 0 for rows that must agree.
func (r *tableRows) compare(a, b int32) int {
	if r.date == 0 {
		return 0
	}
	dates, periods := r.table.Times(dateColumn), r.table.Times(periodColumn)
	order := cmp.Or(cmp.Compare(r.known[a], r.known[b]), cmp.Compare(dates[a], dates[b]))
	if order != 0 || r.period == 0 {
		return order
	}
	return cmp.Compare(periods[a], periods[b])
}

// checkMatches warns of the table's symbols that the market lacks, and of the market's that the table lacks.
func (r *tableRows) checkMatches(names []string, seriesOf [][]int) error {
	var strangers, absent []string
	matched := make([]bool, len(r.market.Series))
	for id, series := range seriesOf {
		for _, i := range series {
			matched[i] = true
		}
		if len(series) == 0 {
			strangers = append(strangers, fmt.Sprintf("%.40q", names[id]))
		}
	}
	for i, series := range r.market.Series {
		if !matched[i] {
			absent = append(absent, series.Symbol)
		}
	}
	if len(absent) == len(matched) {
		return fmt.Errorf("none of its symbols (%s) is among the market's (%s); "+
			"name the right column with columns: {symbol: HEADING}, or add market.aliases",
			examples(strangers), examples(absent))
	}
	if strangers != nil && len(r.settings.Symbols) == 0 {
		r.warn("ignored %s that the market lacks: %s", framework.Count(len(strangers), "symbol"), examples(strangers))
	}
	if absent != nil {
		r.warn("has nothing for %s of the market (see market.aliases): %s",
			framework.Count(len(absent), "symbol"), examples(absent))
	}
	return nil
}

func examples(all []string) string {
	if len(all) > maxExamples {
		return strings.Join(all[:maxExamples], ", ") + ", ..."
	}
	return strings.Join(all, ", ")
}

// findKnown adds the lag to each date. A daily bar is stamped midnight, so a time of day falls to the next one,
// as it may be after the close.
func (r *tableRows) findKnown(intraday bool) {
	zone := r.readerFormat(r.settings.Timezone).Zone()
	knownBy := func(column, row int) framework.Time {
		known := r.table.Times(column)[row]
		if known == tabular.NullTime {
			return known
		}
		if r.Lag != nil {
			known = r.Lag.after(known)
		}
		if !intraday || r.table.HasTimeOfDay(column, row) {
			return known
		}
		if zone == nil {
			return known + framework.Day
		}
		return (known + framework.Day).FromLocal(zone)
	}
	r.known = make([]framework.Time, len(r.table.Times(dateColumn)))
	for row := range r.known {
		r.known[row] = knownBy(dateColumn, row)
		// A daily table may repeat the date of the latest report beside figures that are newer.
		if r.plainDate != 0 {
			r.known[row] = max(r.known[row], knownBy(plainDateColumn, row))
		}
	}
}
