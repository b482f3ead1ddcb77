package tabular

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/candlebench/candlebench/framework"
)

// period is a month, a quarter, a half or a year.
type period struct {
	end    framework.Time // its last day
	months int
}

// periodForms are the spellings of a period, in lower case. Each has a year, and may have a part of it.
var periodForms = []struct {
	months int
	form   *regexp.Regexp
}{
	{12, regexp.MustCompile(`^(fy ?)?(?P<year>\d{4})(\.0)?$`)},
	{6, regexp.MustCompile(`^(fy ?)?(?P<year>\d{4})\W?h(?P<part>[12])$`)},
	{3, regexp.MustCompile(`^(fy ?)?(?P<year>\d{4})\W?q(?P<part>[1-4])$`)},
	{3, regexp.MustCompile(`^q(?P<part>[1-4])\W?(fy ?)?(?P<year>\d{4})$`)},
	{3, regexp.MustCompile(`^(?P<part>[1-4])q\W?(?P<year>\d{4})$`)},
	{1, regexp.MustCompile(`^(?P<year>\d{4})(?P<part>\d\d)$`)},
	{1, regexp.MustCompile(`^(?P<year>\d{4})[-/m](?P<part>\d\d?)$`)},
	{1, regexp.MustCompile(`^(?P<part>\d\d?)[-/](?P<year>\d{4})$`)},
	{1, regexp.MustCompile(`^(?P<part>[a-z]{3,9})\W?(?P<year>\d{4})$`)},
}

func parsePeriod(text string) (period, bool) {
	text = strings.ToLower(text)
	for _, p := range periodForms {
		found := p.form.FindStringSubmatch(text)
		if found == nil {
			continue
		}
		year, _ := strconv.Atoi(found[p.form.SubexpIndex("year")])
		part := 1
		if i := p.form.SubexpIndex("part"); i >= 0 {
			part = max(integer([]byte(found[i])), wordIndex(months, []byte(found[i]))+1)
		}
		lastMonth := part * p.months
		_, exists := civil(year, lastMonth, 1)
		return period{framework.Date(year, time.Month(lastMonth+1), 0), p.months}, exists
	}
	return period{}, false
}

// periodEnd reads a period as its last day. Years that follow shorter periods sum those up, as in Fama and French's
// monthly files, and are null.
func (v *values) periodEnd(cell []byte) (framework.Time, bool) {
	if p, seen := v.periods[string(cell)]; seen {
		return p.end, true
	}
	p, ok := parsePeriod(string(cell))
	if !ok {
		return 0, false
	}
	if v.periods == nil {
		v.periods = map[string]period{}
	}
	for _, earlier := range v.periods {
		if p.months == 12 && earlier.months < 12 {
			p.end = NullTime
		}
	}
	v.periods[string(cell)] = p
	return p.end, true
}

// HasPeriods reports whether a Time column had cells such as 2020Q1.
func (t *Table) HasPeriods(column int) bool { return len(t.columns[column].periods) > 0 }

// HasTimeOfDay reports whether a row of a reader with IsKey gives more than a date.
func (t *Table) HasTimeOfDay(column, row int) bool {
	return t.Intraday || t.columns[column].stamps[row].wall%framework.Day != 0
}

// settleEvents is settleTimes for a reader with IsKey, where each row keeps any time of day: as an instant if the
// reader is intraday, and otherwise as the exchange's clocks show it.
func (t *Table) settleEvents(columns []Column, zone *time.Location, instants bool) {
	keys := t.addClocks(columns)
	for i, c := range columns {
		if c.Kind != Time {
			continue
		}
		v := &t.columns[i]
		t.Intraday = t.Intraday || intraday(v.stamps, keys)
		v.times = withRoom(v.times, len(v.stamps))
		for row, s := range v.stamps {
			switch timed := s.wall != NullTime && t.HasTimeOfDay(i, row); {
			case timed && instants:
				s.wall = s.instant(zone)
			case timed && zone != nil:
				s.wall = s.instant(zone).Local(zone)
			}
			v.times = append(v.times, s.wall)
		}
	}
}
