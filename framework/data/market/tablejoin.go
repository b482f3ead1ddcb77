package market

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// joined is a field of a table on the market's bars.
type joined struct {
	framework.Field
	name     string
	warnings []string
	// hindsight says how its values know the future, if they do, in words that follow the file's name.
	hindsight string
	err       error
}

func (f *Fields) addTable(ctx context.Context, table *sideTable, asked []tableField) error {
	rows, err := table.read(ctx, asked)
	if err != nil {
		return err
	}
	all := make([]joined, len(asked))
	err = rows.joinEach(ctx, asked, func(i int, j joined) { all[i] = j })
	var problems problems
	problems.add(err)
	for _, j := range all {
		problems.add(j.err)
		f.ByName[j.name] = j.Field
	}
	f.addRemarks(rows, all)
	return problems.err()
}

func (f *Fields) addRemarks(rows *tableRows, all []joined) {
	f.Warnings = append(f.Warnings, rows.warnings...)
	file := filepath.Base(rows.Path)
	if rows.date == 0 {
		f.Caveats = append(f.Caveats, fmt.Sprintf("The table %s has no dates, so its values are used at all times, "+
			"though they may have changed, or been known only later.", file))
	}
	var reasons []string
	names := map[string][]string{}
	for _, j := range all {
		f.Warnings = append(f.Warnings, j.warnings...)
		if why := cmp.Or(rows.tooSoon, j.hindsight); why != "" {
			if f.Hindsight == nil {
				f.Hindsight = map[string]string{}
			}
			f.Hindsight[j.name] = file + " " + why
			if names[why] == nil {
				reasons = append(reasons, why)
			}
			names[why] = append(names[why], j.name)
		}
	}
	for _, why := range reasons {
		f.Caveats = append(f.Caveats, fmt.Sprintf("Hindsight: %s (%s) %s.", file, examples(names[why]), why))
	}
}

// joinEach joins the fields that the table was read for, in parallel.
func (r *tableRows) joinEach(ctx context.Context, fields []tableField, each func(i int, j joined)) error {
	if r.wide != nil {
		// However many names it is asked for by, a wide table has one field.
		j := r.join(fields[0], 0)
		for i, field := range fields {
			j.name = field.name
			each(i, j)
		}
		return nil
	}
	return parallel.Try(ctx, len(fields), func(i int) error {
		each(i, r.join(fields[i], firstFieldColumn+i))
		return nil
	})
}

// dated is a value with its row.
type dated struct {
	row   int32
	value float64
}

func (r *tableRows) join(field tableField, column int) joined {
	j := joined{name: field.name}
	c := &contents{allText: field.allText}
	cells := r.cellsBySeries(c, column)
	if err := c.checkUnmixed(field.heading); err != nil {
		j.err = fmt.Errorf("%w; or, if it is all text, add text: [%s] beside the table's path", err, field.name)
		return j
	}
	values := blankValues(r.market)
	var history []dated
	var err error
	lapsed := 0
	for i, series := range r.market.Series {
		if i == 0 || r.symbol != 0 || r.wide != nil {
			history, err = r.history(history[:0], c, r.rows[i], cells[i])
		}
		if err != nil {
			j.err = r.conflict(err, field, series.Symbol)
			return j
		}
		lapsed += r.spread(history, c.isText(), series.Bars, values[i])
	}
	if !c.isText() {
		j.err = r.checkRestated(field, c, cells)
	}
	j.Field = c.finish(r.market, values)
	j.warnings = c.warnings(field.heading)
	if share := float64(lapsed) / float64(r.market.Bars()); share > 0.05 && r.MaxAge == nil {
		j.warnings = append(j.warnings, fmt.Sprintf("%s: %q has lapsed on %.0f%% of bars, for want of a newer value; "+
			"set max_age to say how long one lasts", r.Path, field.heading, 100*share))
	} else if !slices.ContainsFunc(values, hasValue) {
		j.warnings = append(j.warnings, fmt.Sprintf("%s: %q has no value at any bar", r.Path, field.heading))
	}
	if r.symbol != 0 || r.wide != nil {
		j.hindsight = foretellsLeaving(r.market, j.Field)
	}
	if r.date == 0 && !c.isText() && areMeasures(field.name, values) {
		j.hindsight = "has numbers with no dates, so the past is told what was measured later; " +
			"give each its date, or if they are the codes of groups, list the column under text"
	}
	return j
}

// cellsBySeries lists the columns that hold each series' values. Only a wide table can have none, or several.
func (r *tableRows) cellsBySeries(c *contents, column int) [][][]float64 {
	read := map[int][]float64{}
	cells := make([][][]float64, len(r.market.Series))
	for i := range cells {
		columns := []int{column}
		if r.wide != nil {
			columns = r.columns[i]
		}
		for _, column := range columns {
			if read[column] == nil {
				read[column] = r.withoutPlaceholders(c.read(r.table, column))
			}
			cells[i] = append(cells[i], read[column])
		}
	}
	return cells
}

// withoutPlaceholders heeds the title of Fama and French's files.
func (r *tableRows) withoutPlaceholders(values []float64) []float64 {
	if strings.Contains(r.outline.Title, "-99.99") {
		for row, value := range values {
			if value == -99.99 || value == -999 {
				values[row] = missing
			}
		}
	}
	return values
}

// history appends a series' values in the order in which they became known.
func (r *tableRows) history(history []dated, c *contents, rows []int32, columns [][]float64) ([]dated, error) {
	dates, periods := r.table.Times(dateColumn), r.table.Times(periodColumn)
	followed := tabular.NullTime
	for _, row := range rows {
		for _, cells := range columns {
			value := cells[row]
			if math.IsNaN(value) {
				continue
			}
			if r.period != 0 && periods[row] != tabular.NullTime {
				if !r.follows(periods[row], followed, dates[row]) {
					continue
				}
				followed = periods[row]
			}
			if n := len(history); n == 0 || r.compare(history[n-1].row, row) != 0 {
				history = append(history, dated{row, value})
			} else if before := history[n-1]; before.value != value {
				return nil, fmt.Errorf("%s on line %d and %s on line %d",
					c.spell(before.value), r.table.Lines[before.row], c.spell(value), r.table.Lines[row])
			}
		}
	}
	return history, nil
}

// follows reports whether a field takes up a row's period, given the one that it has followed up to the row's date.
// Reports follow the latest period, and forecasts the nearest that has not ended.
func (r *tableRows) follows(period, followed, date framework.Time) bool {
	if r.Forecasts {
		today := date - date%framework.Day
		return period >= today && (followed < today || period <= followed)
	}
	return period >= followed
}

func (r *tableRows) conflict(values error, field tableField, symbol string) error {
	key, cure := symbol+" on one date", "keep one, or choose rows with rows: {HEADING: VALUE}"
	switch {
	case r.date == 0:
		key, cure = symbol, "keep one, or name a column of dates with columns: {date: HEADING}"
	case r.symbol == 0 && r.wide == nil:
		key, cure = "one date", "keep one, or name a column of symbols with columns: {symbol: HEADING}"
	}
	return fmt.Errorf("%s: %q has two values for %s, %w; %s", r.Path, field.heading, key, values, cure)
}

// spread gives each bar the latest value that is known and has not lapsed. It counts the bars at which one had.
func (r *tableRows) spread(history []dated, isText bool, bars []framework.Bar, values []float64) (lapsed int) {
	if r.date == 0 {
		for bar := 0; bar < len(bars) && len(history) > 0; bar++ {
			values[bar] = history[0].value
		}
		return 0
	}
	next := 0
	var lapses framework.Time
	for bar := range bars {
		b := &bars[bar]
		before := next
		for next < len(history) && r.known[history[next].row] <= b.Time {
			next++
		}
		if next == 0 {
			continue
		}
		latest := history[next-1]
		if next > before {
			lapses = r.lapseTime(history[:next], isText)
			// However short its life, a value is seen at the market's first close after it came.
			if b.Step > 0 && r.known[latest.row] > r.market.Calendar[b.Step-1] {
				lapses = max(lapses, b.Time)
			}
		}
		if b.Time <= lapses {
			values[bar] = latest.value
		} else {
			lapsed++
		}
	}
	return lapsed
}

// lapseTime is the last time at which the last value of a history holds. By default, text lasts, and a number
// outlives one missed report: it lasts for twice the longest recent gap, and a holiday.
func (r *tableRows) lapseTime(history []dated, isText bool) framework.Time {
	const recent, year, holiday = 4, 366 * framework.Day, 10 * framework.Day
	known := r.known[history[len(history)-1].row]
	if r.MaxAge != nil {
		return r.MaxAge.after(known)
	}
	if isText {
		return forever.after(known)
	}
	var longest framework.Time
	for i, gaps := len(history)-1, 0; i > 0 && gaps < recent; i-- {
		// One report may give several periods.
		if gap := r.known[history[i].row] - r.known[history[i-1].row]; gap > 0 {
			longest = max(longest, gap)
			gaps++
		}
	}
	if longest == 0 || longest > year {
		longest = year
	}
	return known + 2*longest + holiday
}

// checkRestated refuses a field by its heading in the file, or by its values at the bars of their own dates.
func (r *tableRows) checkRestated(field tableField, c *contents, cells [][][]float64) error {
	heading := field.heading
	if field.place != 0 {
		heading = r.heading(field.place)
	}
	err := checkHeading(heading)
	if err == nil && r.date != 0 && (r.symbol != 0 || r.wide != nil) && len(c.texts) == 0 {
		err = checkValues(heading, r.market, r.atOwnDates(cells))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.Path, err)
	}
	return nil
}

// atOwnDates puts each value at the last bar that is not after its date, as a month's last close would be.
func (r *tableRows) atOwnDates(cells [][][]float64) [][]float64 {
	values := blankValues(r.market)
	dates := r.table.Times(dateColumn)
	for i, series := range r.market.Series {
		bar := -1
		for _, row := range r.rows[i] {
			for bar+1 < len(series.Bars) && series.Bars[bar+1].Time <= dates[row] {
				bar++
			}
			if bar >= 0 && len(cells[i]) > 0 && dates[row]-series.Bars[bar].Time < week {
				values[i][bar] = cells[i][0][row]
			}
		}
	}
	return values
}

func hasValue(values []float64) bool {
	return slices.ContainsFunc(values, func(value float64) bool { return !math.IsNaN(value) })
}
