package market

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

const (
	atMonthEnds   = "nearly all its dates are at the ends of months"
	atMonthStarts = "nearly all its dates are at the starts of months"
	nearlyAll     = 0.8
	// quickestReport is the least time in which most companies could report on a quarter.
	quickestReport = 2 * week
)

var periodWord = regexp.MustCompile(`(?i)fiscal|period|quarter`)

// checkLag refuses a table that is dated by period and has no lag, as its values would be seen before they were out.
// It notes a lag that is too short to believe.
func (r *tableRows) checkLag() error {
	heading := r.heading(r.date)
	isLabelled := r.table.HasPeriods(dateColumn) && r.day == 0
	if r.isDatedByPublication() && !isLabelled {
		return nil
	}
	isHeaded := r.day == 0 && (rankOf(heading, periodHeadings) >= 0 || periodWord.MatchString(heading))
	edge := periodEdge(r.table.Times(dateColumn))
	pace := r.pace()
	if r.Lag != nil {
		// Some vendors' report_date is the day of publication.
		r.doubtLag(isLabelled || isHeaded && tabular.Fold(heading) != "reportdate", edge, pace)
		return nil
	}
	sign, lag := edge, "90d"
	switch {
	case isLabelled:
		sign = "its dates are months, quarters or years"
	case isHeaded:
		sign = fmt.Sprintf("its dates are headed %q", heading)
	case edge == "":
		sign, lag = r.barStarts(pace)
	}
	if sign == "" {
		return nil
	}
	return fmt.Errorf("%s, so they seem to be the periods that the figures cover, which were published later. "+
		"Say how long after its date a row was known, as {path: FILE, lag: %s}; or lag: 0d if on that date; "+
		"or name a column of publication dates with columns: {date: HEADING}", sign, lag)
}

// barStarts says so if the dates may be the starts of spans longer than the market's bars, with a lag to cover one.
func (r *tableRows) barStarts(p pace) (sign, lag string) {
	const minute = framework.Day / (24 * 60)
	market := paceOf([][]framework.Time{r.market.Calendar})
	isTimed := r.market.Intraday() && p.gap > 0 && r.table.HasTimeOfDay(dateColumn, len(r.table.Lines)-1)
	days := fmt.Sprintf("%dd", (p.gap+framework.Day-1)/framework.Day)
	switch {
	case isTimed && p.gap > market.gap && (p.isRegular || r.holdsBars()):
		length := fmt.Sprintf("%dmin", (p.gap+minute-1)/minute)
		if p.gap >= framework.Day {
			length = days
		}
		return fmt.Sprintf("its times are %s apart, which is longer than the market's bars", length), length
	case p.isWeekly && (p.weekday == time.Friday || market.isWeekly && market.weekday == p.weekday):
		return "", ""
	case p.isWeekly:
		return fmt.Sprintf("nearly all its dates are %vs", p.weekday), days
	case r.holdsBars() && p.gap > max(market.gap, framework.Day) && p.isRegular:
		return "its bars are longer than the market's", days
	}
	return "", ""
}

// doubtLag notes a lag by which a period's figures would hardly be out, or a bar would not be over.
func (r *tableRows) doubtLag(arePeriods bool, edge string, p pace) {
	isMonthly := p.gap >= 3*week
	isQuarterly := p.gap >= 11*week || p.gap == 0
	switch {
	case isQuarterly && (arePeriods || edge == atMonthEnds) && r.Lag.isUnder(quickestReport),
		isMonthly && arePeriods && r.Lag.isUnder(5*framework.Day):
		r.tooSoon = tooSoonAfterPeriod("lag", *r.Lag)
	case !r.holdsBars() || p.gap <= paceOf([][]framework.Time{r.market.Calendar}).gap:
	case isMonthly && edge == atMonthStarts && r.Lag.isUnder(p.gap-framework.Day),
		p.isWeekly && p.weekday == time.Monday && r.Lag.isUnder(p.gap-3*framework.Day):
		r.tooSoon = fmt.Sprintf("dates its bars by their starts, and lag: %v shows each before it is over; "+
			"set a lag as long as a bar", r.Lag)
	}
}

func tooSoonAfterPeriod(key string, lag Age) string {
	return fmt.Sprintf("has %s: %v from the end of each period, which is sooner than figures come out; "+
		"set a longer one, such as 90d, or give the dates of publication", key, lag)
}

// holdsBars reports whether the table has the columns of a price's bars.
func (t *sideTable) holdsBars() bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(t.outline.Headings, func(heading string) bool { return rankOf(heading, names) >= 0 })
	}
	return has("close") && has("open", "high")
}

// pace is how a symbol's dates follow one another.
type pace struct {
	// gap is the median one, or 0 if there is none.
	gap       framework.Time
	isRegular bool
	// isWeekly says that they come every week or two, nearly always on the weekday.
	isWeekly bool
	weekday  time.Weekday
}

func (r *tableRows) pace() pace {
	const enough = 100_000
	dates := r.table.Times(dateColumn)
	var histories [][]framework.Time
	taken := 0
	for _, rows := range r.rows {
		history := make([]framework.Time, len(rows))
		for i, row := range rows {
			history[i] = dates[row]
		}
		histories = append(histories, history)
		taken += len(rows)
		if r.symbol == 0 || taken > enough {
			break
		}
	}
	return paceOf(histories)
}

func paceOf(histories [][]framework.Time) (p pace) {
	const fewest = 3
	var gaps []framework.Time
	var weekdays [7]int
	for _, dates := range histories {
		for i := 1; i < len(dates); i++ {
			if gap := dates[i] - dates[i-1]; gap > 0 {
				gaps = append(gaps, gap)
				weekdays[dates[i].UTC().Weekday()]++
			}
		}
	}
	if gaps == nil {
		return p
	}
	slices.Sort(gaps)
	p.gap = gaps[(len(gaps)-1)/2]
	if len(gaps) < fewest {
		return p
	}
	// Nights and weekends make many gaps longer.
	first, _ := slices.BinarySearch(gaps, p.gap)
	end, _ := slices.BinarySearch(gaps, p.gap+1)
	p.isRegular = end-first > 1 && 3*(end-first) >= len(gaps)
	most := slices.Max(weekdays[:])
	p.weekday = time.Weekday(slices.Index(weekdays[:], most))
	p.isWeekly = (p.gap == week || p.gap == 2*week) && float64(most) >= nearlyAll*float64(len(gaps))
	return p
}

// periodEdge says so if nearly all dates are at the ends of months, or at their starts.
func periodEdge(dates []framework.Time) string {
	// A fiscal quarter may end on its last Saturday, and a month's trading may start after a long weekend.
	const lastDays, firstDays = 7, 4
	counts := map[framework.Time]int{}
	for _, date := range dates {
		counts[date]++
	}
	delete(counts, tabular.NullTime)
	var all, ends, starts, quarterEnds float64
	var distinct []framework.Time
	for date, n := range counts {
		distinct = append(distinct, date)
		all += float64(n)
		if date.UTC().Day() <= firstDays {
			starts += float64(n)
		}
		if (date + lastDays*framework.Day).UTC().Day() <= lastDays {
			ends += float64(n)
		}
		if next := (date + framework.Day).UTC(); next.Day() == 1 && next.Month()%3 == 1 {
			quarterEnds += float64(n)
		}
	}
	switch spansMonths := all > 0 && slices.Max(distinct)-slices.Min(distinct) >= 3*week; {
	case spansMonths && ends >= nearlyAll*all, all > 0 && quarterEnds == all:
		return atMonthEnds
	case spansMonths && starts >= nearlyAll*all:
		return atMonthStarts
	}
	return ""
}
