package market

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

func (r *tableRows) warnOfStrayDates() {
	var places []int
	for _, field := range r.fields {
		if field.place != 0 {
			places = append(places, field.place)
		}
	}
	for _, heading := range r.strayDates(places) {
		r.warn(`its rows are dated by %q, and %q holds dates too; if rows became known only then, `+
			`set columns: {date: %[2]q}, and if not, columns: {%s: ""}`,
			r.heading(r.date), heading, formulaName(heading))
	}
}

// completeYears moves each year's end to that of the quarter, month or day in the columns beside it.
func (r *tableRows) completeYears() error {
	place := cmp.Or(r.quarter, r.month)
	if place == 0 {
		return nil
	}
	column := periodColumn
	if rankOf(r.heading(r.date), yearHeadings) >= 0 {
		column = dateColumn
	}
	dates := r.table.Times(column)
	parts, partTexts := r.table.Texts(partOfYearColumn)
	days, dayTexts := r.table.Texts(dayColumn)
	for row, date := range dates {
		part := partTexts[parts[row]]
		if date == tabular.NullTime || tabular.IsNull(part) {
			dates[row] = tabular.NullTime
			continue
		}
		month := lastMonthOf(part, r.quarter != 0)
		if month == 0 {
			return fmt.Errorf("line %d: %.40q under %q is no part of a year; "+
				"write quarters as 1 to 4 and months as 1 to 12, or choose rows with rows: {HEADING: [VALUE, ...]}",
				r.table.Lines[row], part, r.heading(place))
		}
		dates[row] = framework.Date(date.UTC().Year(), month+1, 0)
		if r.day != 0 {
			text := dayTexts[days[row]]
			day, _ := strconv.Atoi(strings.TrimSuffix(text, ".0"))
			if day < 1 || day > dates[row].UTC().Day() {
				return fmt.Errorf("line %d: %.40q is no day of %v; correct it", r.table.Lines[row], text, month)
			}
			dates[row] = framework.Date(date.UTC().Year(), month, day)
		}
	}
	return nil
}

// lastMonthOf reads a quarter such as 1 or Q1, or a month such as 01, M01 or Jan. It is 0 for anything else.
func lastMonthOf(text string, isQuarter bool) time.Month {
	text = strings.TrimSuffix(strings.ToLower(text), ".0")
	for month := time.January; month <= time.December && len(text) >= 3; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), text) {
			return month
		}
	}
	number, _ := strconv.Atoi(strings.Trim(text, "qm"))
	if number < 1 || number > 12 {
		return 0
	}
	if isQuarter && !strings.Contains(text, "m") {
		number *= 3
	}
	if number > 12 {
		return 0
	}
	return time.Month(number)
}

// placeholderDates are day zero in databases and spreadsheets.
var placeholderDates = []framework.Time{
	framework.Date(1753, 1, 1), framework.Date(1899, 12, 30), framework.Date(1899, 12, 31), framework.Date(1900, 1, 1),
	framework.Date(1960, 1, 1), framework.Date(1969, 12, 31), framework.Date(1970, 1, 1),
}

func (r *tableRows) isDatedByPublication() bool {
	return rankOf(r.heading(r.date), publicationHeadings) >= 0
}

// checkPublished refuses rows that are dated before their periods were over, or dates them by period_lag.
func (r *tableRows) checkPublished() error {
	dates, periods := r.table.Times(dateColumn), r.table.Times(periodColumn)
	hasPeriods := r.period != 0 && r.period != r.plainDate && !r.Forecasts
	mayBePlaceholder := r.isDatedByPublication() && r.plainDate == 0
	isEarly := r.earliness()
	var early []int
	for row, date := range dates {
		if !hasPeriods || periods[row] == tabular.NullTime {
			if mayBePlaceholder && slices.Contains(placeholderDates, date) {
				dates[row] = tabular.NullTime
			}
			continue
		}
		if r.plainDate != 0 && date != tabular.NullTime {
			date = max(date, r.table.Times(plainDateColumn)[row])
		}
		if isEarly(date, periods[row]) && (date != tabular.NullTime || r.PeriodLag != nil) {
			early = append(early, row)
		}
	}
	if early == nil {
		return nil
	}
	if first := early[0]; r.PeriodLag == nil {
		return fmt.Errorf("line %d is dated %v under %q, before its period to %v was over (%s in all). "+
			"Correct the dates; or date such rows from their periods' ends, as {path: FILE, period_lag: 90d}; "+
			"or, if the figures are forecasts, set forecasts: true",
			r.table.Lines[first], dates[first], r.heading(r.date), periods[first], framework.Count(len(early), "row"))
	}
	for _, row := range early {
		dates[row] = r.PeriodLag.after(periods[row])
	}
	r.warn("dated %s by period_lag, from line %d", framework.Count(len(early), "row"), r.table.Lines[early[0]])
	if r.PeriodLag.isUnder(quickestReport) {
		r.tooSoon = tooSoonAfterPeriod("period_lag", *r.PeriodLag)
	}
	return nil
}

// earliness returns a test of whether a report's date is too early for its period.
func (r *tableRows) earliness() func(date, period framework.Time) bool {
	if r.period == 0 || !r.table.HasPeriods(periodColumn) {
		return func(date, period framework.Time) bool { return date < period+framework.Day }
	}
	// A fiscal 2024Q1 may end up to a year before the calendar's, and a bare 2024 may label any of its quarters.
	months := 12
	if rankOf(r.heading(r.period), yearHeadings) >= 0 && r.quarter == 0 && r.month == 0 {
		months = 24
	}
	isPublication := r.isDatedByPublication()
	return func(date, period framework.Time) bool {
		return date <= period.AddMonths(-months) || isPublication && date == period
	}
}
