package market

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
	"github.com/candlebench/candlebench/framework/internal/suggest"
)

// The headings of a side table's keys, folded, the best first.
var (
	symbolHeadings = headingsOf(keyColumns(true)[symbolColumn])
	clockHeadings  = headingsOf(keyColumns(true)[clockColumn])
	// publicationHeadings say that a date is that on which its row became known.
	publicationHeadings = foldList("known, known date, date known, available at, available date, availability date, " +
		"f_ann_date, actual_ann_dt, published, publish date, publication date, date published, pub date, filed, " +
		"filing date, filling date, file date, date filed, fdate, datekey, accepted, accepted date, " +
		"acceptance datetime, announced, announcement date, announce date, ann_date, ann_dt, anndats, rdq, " +
		"released, release date, reported date, earnings date, disclosed date, disclosure date, realtime_start, " +
		"vintage, vintage date, 实际公告日期, 公告日期, 公告日, 披露日期, 開示日, 공시일")
	// periodHeadings say that it is that of the period which the row covers.
	periodHeadings = foldList("period end, period end date, period ending, period ended, end of period, " +
		"fiscal period end, fiscal date ending, fiscal date, fiscal quarter end, fiscal year end, quarter end, " +
		"quarter ending, month end, year end, datadate, report period, reporting period, period of report, " +
		"report date, calendardate, stat date, fpedats, end date, end, 报告期, 截止日期, 決算期, period, fiscal period, " +
		"fiscal quarter, datafqtr, datacqtr, yyyymm, year month, month, quarter, qtr, fiscal, " + yearList)
	yearHeadings = foldList(yearList)
	dateHeadings = slices.Concat(headingsOf(keyColumns(true)[dateColumn]),
		foldList("dates, as of, as of date, observation date, effective date, effective, start date, start, from"))
)

const yearList = "fiscal year, fyear, fyearq, fy, calendar year, year, yr"

func foldList(list string) []string { return foldAll(strings.Split(list, ", ")) }

func headingsOf(c tabular.Column) []string {
	return foldAll(slices.Concat([]string{c.Name}, c.Synonyms, c.Vendors, c.Fallbacks))
}

func foldAll(headings []string) []string {
	for i, heading := range headings {
		headings[i] = tabular.Fold(heading)
	}
	return headings
}

// rankOf finds a heading in a folded list, or returns -1.
func rankOf(heading string, list []string) int {
	return slices.Index(list, tabular.Fold(tabular.WithoutUnit(heading)))
}

var notInFormula = regexp.MustCompile(`[^\pL\pN]+`)

// formulaName spells a heading as a formula would: mkt_rf for Mkt-RF.
func formulaName(heading string) string {
	return strings.Trim(notInFormula.ReplaceAllString(strings.ToLower(heading), "_"), "_")
}

// sideTable is a table whose header has been read. A place counts its columns from 1, and is 0 for none.
type sideTable struct {
	Table
	settings Settings
	market   *framework.Market
	outline  tabular.Outline

	symbol, date, clock int
	// period is the place of the period that a row covers, if its date is another.
	period int
	// plainDate is the place of a date beside that of publication. No row is known before both.
	plainDate int
	// quarter, month and day are the places of the rest of a date or period whose own column has only the year.
	quarter, month, day int
	// wide lists the columns of symbols, in a table that has one for each.
	wide   []int
	fields []tableField
}

// tableField is a column of a table or, with no place, all the values of a wide one.
type tableField struct {
	name, heading string
	place         int
	allText       bool
}

func openTables(ctx context.Context, s Settings, m *framework.Market) ([]*sideTable, error) {
	var tables []*sideTable
	var problems problems
	for _, entry := range s.Tables {
		t := &sideTable{Table: entry, settings: s, market: m}
		var err error
		t.outline, err = tabular.ReadOutline(ctx, t.Path, t.readerFormat(s.Timezone), t.isKey)
		if err != nil {
			problems.add(readingFault(err))
		} else if err := t.arrange(); err != nil {
			problems.add(fmt.Errorf("market.tables: %s: %w", t.Path, err))
		}
		tables = append(tables, t)
	}
	return tables, cmp.Or(ctx.Err(), problems.err())
}

func readingFault(err error) error {
	return fmt.Errorf("market.tables: %w (a table's settings go beside its path, as {path: FILE, KEY: VALUE})", err)
}

func (t *sideTable) isKey(index int, heading string) bool {
	for _, key := range []string{"symbol", "date"} {
		given := t.Columns[key]
		if given != "" && (given == strconv.Itoa(index+1) || tabular.Fold(given) == tabular.Fold(heading)) {
			return true
		}
	}
	return namesDate(heading) || rankOf(heading, symbolHeadings) >= 0
}

func namesDate(heading string) bool {
	return rankOf(heading, publicationHeadings) >= 0 || rankOf(heading, periodHeadings) >= 0 ||
		rankOf(heading, dateHeadings) >= 0
}

func (t *sideTable) heading(place int) string { return t.outline.Headings[place-1] }

// arrange finds the keys and the fields.
func (t *sideTable) arrange() error {
	given, err := t.givenPlaces()
	if err != nil {
		return err
	}
	var free []int
	for i := range t.outline.Headings {
		if !slices.Contains(slices.Collect(maps.Values(given)), i+1) {
			free = append(free, i+1)
		}
	}
	free, wide := t.takeKeys(given, free)
	_, saysUndated := t.Columns["date"]
	switch {
	case t.symbol == 0 && t.date == 0:
		return errors.New("found no column of symbols or of dates; " +
			"name one with columns: {symbol: HEADING} or columns: {date: HEADING}")
	case t.date == 0 && !saysUndated && len(t.strayDates(free)) > 0:
		return fmt.Errorf("%q holds dates, of a kind that is not known. If each row became known then, "+
			`set columns: {date: %[1]q}; if the rows hold for all time, set columns: {date: ""}`, t.strayDates(free)[0])
	case (t.period == 0 || t.period == t.plainDate) && (t.PeriodLag != nil || t.Forecasts):
		return errors.New("period_lag and forecasts need a column of dates and another of periods; " +
			"remove them, or name the columns with columns: {date: HEADING, period: HEADING}")
	case t.date == 0 && (t.Lag != nil || t.MaxAge != nil):
		return errors.New("lag and max_age need dates, and none were found; " +
			"remove them, or name the column with columns: {date: HEADING}")
	case t.Name != "" && t.symbol != 0:
		return fmt.Errorf("name is for a table with a column for each symbol, and this one has its symbols under %q; "+
			"to rename a column, set columns: {%s: HEADING}", t.heading(t.symbol), t.Name)
	case wide && len(free) > 0:
		t.wide = free
		name := cmp.Or(t.Name, symbolOf(t.Path))
		t.fields = []tableField{{name: formulaName(name), heading: name}}
	default:
		t.listFields(given, free)
	}
	if len(t.fields) == 0 {
		return errors.New("it has no column but its symbols and dates")
	}
	return t.markTexts()
}

// givenPlaces finds the columns that the settings name.
func (t *sideTable) givenPlaces() (map[string]int, error) {
	headings := t.outline.Headings
	places := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(t.Columns)) {
		heading := t.Columns[name]
		if heading == "" || name == "symbol" && heading == "headings" {
			places[name] = 0
			continue
		}
		folded := func(other string) bool { return tabular.Fold(other) == tabular.Fold(heading) }
		number, _ := strconv.Atoi(heading)
		place := cmp.Or(slices.Index(headings, heading)+1, slices.IndexFunc(headings, folded)+1, number)
		if place < 1 || place > len(headings) {
			return nil, fmt.Errorf("columns: no column is headed %q; write the new name first and the file's heading "+
				"after it; %s", heading, suggest.Cure(heading, headings))
		}
		places[name] = place
	}
	return places, nil
}

// takeKeys removes the keys from the given and the free columns, and returns the free ones that may be fields.
func (t *sideTable) takeKeys(given map[string]int, free []int) (_ []int, wide bool) {
	take := func(key string, candidates []int, headings ...[]string) int {
		place, isGiven := given[key]
		if !isGiven {
			place = t.best(candidates, slices.Concat(headings...))
		}
		delete(given, key)
		free = slices.DeleteFunc(free, func(other int) bool { return other == place })
		return place
	}
	dated := func() []int {
		return slices.DeleteFunc(slices.Clone(free), func(place int) bool { return !t.outline.Dated[place-1] })
	}
	// A first date may be missing or mistyped, and that must not leave the table undated.
	sure := slices.DeleteFunc(slices.Clone(free), func(place int) bool {
		heading := t.heading(place)
		isPlainly := rankOf(heading, publicationHeadings) >= 0 || tabular.Fold(heading) == "date"
		return !t.outline.Dated[place-1] && !isPlainly
	})
	// Compustat's datadate is among the dates of prices, but here it is a period.
	isPeriod := func(heading string) bool { return slices.Contains(periodHeadings, heading) }
	plain := slices.DeleteFunc(slices.Clone(dateHeadings), isPeriod)
	_, isGiven := given["date"]
	t.date = take("date", sure, publicationHeadings, plain, periodHeadings, []string{""})
	takeRestOfYear := func(year int) {
		if year == 0 || rankOf(t.heading(year), yearHeadings) < 0 {
			return
		}
		t.month = take("month", free, foldList("month, mon, mth"))
		if t.month != 0 {
			t.day = take("day", free, []string{"day"})
		} else {
			t.quarter = take("quarter", free, foldList("quarter, qtr, fiscal quarter, fqtr, fq, fiscal period, period"))
		}
	}
	takeRestOfYear(t.date)
	// Among a wide table's headings, SYM and TIME are tickers.
	wide = t.date != 0 && t.isWide(free)
	if !wide {
		t.symbol = take("symbol", free, symbolHeadings)
	}
	if t.date != 0 {
		isTicker := func(place int) bool { return wide && t.heading(place) == "TIME" }
		t.clock = take("time", slices.DeleteFunc(slices.Clone(free), isTicker), clockHeadings)
	}
	if t.date != 0 && !wide {
		if !isGiven && rankOf(t.heading(t.date), publicationHeadings) >= 0 {
			t.plainDate = take("", dated(), plain)
		}
		t.period = take("period", dated(), periodHeadings)
		if t.month == 0 && t.quarter == 0 {
			takeRestOfYear(t.period)
		}
		if _, hasPeriod := t.Columns["period"]; !hasPeriod {
			t.period = cmp.Or(t.period, t.plainDate)
		}
	}
	return slices.DeleteFunc(free, func(place int) bool {
		heading := t.heading(place)
		ignored, isGiven := t.Columns[formulaName(heading)]
		return heading == "" || isGiven && ignored == ""
	}), wide
}

var dateWord = regexp.MustCompile(`(?i)date|time|stamp|day|period|as.?of|(\b|_)(dt|at|on)$`)

// strayDates lists the headings of those columns that hold dates. An industry's code may look like a year.
func (t *sideTable) strayDates(places []int) (headings []string) {
	for _, place := range places {
		heading := t.heading(place)
		if t.outline.Dated[place-1] && (!t.outline.Numeric[place-1] || dateWord.MatchString(heading)) {
			headings = append(headings, heading)
		}
	}
	return headings
}

// best returns the place whose heading comes first in a list.
func (t *sideTable) best(places []int, headings []string) (best int) {
	least := len(headings)
	for _, place := range places {
		if rank := rankOf(t.heading(place), headings); rank >= 0 && rank < least {
			best, least = place, rank
		}
	}
	return best
}

// isWide reports whether the columns are symbols. A few may be so by chance, as are Fama and French's CMA and RF.
func (t *sideTable) isWide(places []int) bool {
	switch symbol, isGiven := t.Columns["symbol"]; {
	case isGiven:
		return symbol == "headings" || symbol == "" && t.Name != ""
	case t.best(places, []string{"symbol", "ticker"}) != 0:
		return false
	case t.Name != "":
		return true
	}
	var headings []string
	for _, place := range places {
		headings = append(headings, t.heading(place))
	}
	matched := 0
	for _, series := range t.seriesNamed(headings) {
		matched += min(1, len(series))
	}
	// The market may be a few of the table's symbols.
	inCapitals := !slices.ContainsFunc(headings, func(h string) bool { return h != strings.ToUpper(h) })
	return 2*matched > len(headings) || inCapitals && 2*matched > len(t.market.Series)
}

func (t *sideTable) listFields(renamed map[string]int, free []int) {
	for _, place := range free {
		heading := t.heading(place)
		t.fields = append(t.fields, tableField{name: formulaName(heading), heading: heading, place: place})
	}
	for _, name := range slices.Sorted(maps.Keys(renamed)) {
		if place := renamed[name]; place != 0 {
			t.fields = append(t.fields, tableField{name: formulaName(name), heading: name, place: place})
		}
	}
}

func (t *sideTable) markTexts() error {
	for _, name := range t.Text {
		found := t.find(name)
		if found == nil {
			return fmt.Errorf("text: it has no column %q; %s", name, suggest.Cure(name, fieldNames([]*sideTable{t})))
		}
		for _, field := range found {
			t.fields[slices.Index(t.fields, field)].allText = true
		}
	}
	return nil
}

// find lists the fields that a name matches best: as typed, as a formula spells it, or by its letters and digits.
func (t *sideTable) find(name string) (found []tableField) {
	folded := tabular.Fold(name)
	for _, matches := range []func(tableField) bool{
		func(f tableField) bool { return f.heading == name },
		func(f tableField) bool { return strings.EqualFold(f.name, name) },
		func(f tableField) bool { return tabular.Fold(f.heading) == folded },
		func(f tableField) bool { return tabular.Fold(tabular.WithoutUnit(f.heading)) == folded },
	} {
		for _, field := range t.fields {
			if matches(field) {
				found = append(found, field)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// seriesNamed lists the series that each of a table's symbols stands for. A series goes by its alias if the table
// has that, and otherwise by its own name.
func (t *sideTable) seriesNamed(names []string) [][]int {
	symbols := NewSymbols(t.market)
	aliased := map[string][]int{}
	for _, symbol := range slices.Sorted(maps.Keys(t.settings.Aliases)) {
		if i, ok := symbols.Find(symbol); ok {
			alias := looseSpelling(strings.TrimSpace(t.settings.Aliases[symbol]))
			aliased[alias] = append(aliased[alias], i)
		}
	}
	series := make([][]int, len(names))
	byAlias := map[int]bool{}
	for id, name := range names {
		series[id] = slices.Clip(aliased[looseSpelling(name)])
		for _, i := range series[id] {
			byAlias[i] = true
		}
	}
	for id, name := range names {
		if i, ok := symbols.Find(name); ok && !byAlias[i] {
			series[id] = append(series[id], i)
		}
	}
	return series
}
