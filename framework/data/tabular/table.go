package tabular

import (
	"errors"
	"slices"
	"time"

	"github.com/candlebench/candlebench/framework"
)

// Table holds a file's rows, column by column. A column is named by its index in the reader's list.
type Table struct {
	// Path is the file's, followed by any member or sheet. Name is its last part, without extensions.
	Path, Name string
	// Lines gives each row's line in the file or, in JSON and Parquet, the number of its record.
	Lines []int32
	// Notes counts the rows below the header that held no data, such as a footer; FirstNote is the line of the first.
	Notes, FirstNote int
	// Intraday is set if times are UTC instants. Otherwise each is the date as written, whatever its time or offset.
	Intraday bool
	// Doubtful is set if the file has no final line end and its last number is so small that it may have been cut off.
	Doubtful bool
	// Unread lists the headings of numbers that no column took, if the reader wants a volume and found none.
	Unread []string
	// Headings are all the cells of the header.
	Headings []string

	columns []values
	room    int // the rows that every column can hold
}

type values struct {
	present bool
	heading string
	numbers []float64
	stamps  []stamp
	times   []framework.Time
	ids     []int32
	names   []string
	idOf    map[string]int32
	periods map[string]period // the cells that were periods, as typed
}

// Has reports whether the file has a column.
func (t *Table) Has(column int) bool { return t.columns[column].present }

// Heading returns a column's heading as the file spells it, with any unit.
func (t *Table) Heading(column int) string { return t.columns[column].heading }

// Headed reports whether a column was found under one of these headings.
func (t *Table) Headed(column int, headings ...string) bool {
	return slices.ContainsFunc(headings, func(h string) bool { return fold(h) == fold(t.columns[column].heading) })
}

// Numbers returns a Number column, which is empty if the file lacks it.
func (t *Table) Numbers(column int) []float64 { return t.columns[column].numbers }

// Times returns a Time column.
func (t *Table) Times(column int) []framework.Time { return t.columns[column].times }

// Texts returns a Text column as each row's index into its distinct values.
// In a column with OrText, a row with no text has -1, or lies past the end.
func (t *Table) Texts(column int) (ids []int32, names []string) {
	return t.columns[column].ids, t.columns[column].names
}

// reset empties the table and keeps its memory.
func (t *Table) reset(h header) {
	*t = Table{Lines: t.Lines[:0], columns: t.columns}
	for i := range t.columns {
		v := &t.columns[i]
		*v = values{present: h.has(i), numbers: v.numbers[:0], stamps: v.stamps[:0], times: v.times[:0], ids: v.ids[:0]}
	}
}

// grow makes room in few, large steps. Memory costs nothing until it is written, while append would copy a long table
// five times over.
func (t *Table) grow(columns []Column) {
	t.room = min(max(512, 4*t.room), maxLines)
	t.Lines = withRoom(t.Lines, t.room)
	for i, c := range columns {
		switch v := &t.columns[i]; {
		case !v.present:
		case c.Kind == Number:
			v.numbers = withRoom(v.numbers, t.room)
		case c.Kind == Text:
			v.ids = withRoom(v.ids, t.room)
		default:
			v.stamps = withRoom(v.stamps, t.room)
		}
	}
}

func withRoom[T any](values []T, room int) []T {
	if cap(values) >= room {
		return values
	}
	return append(make([]T, 0, room), values...)
}

// addClocks adds times of day to their dates. It returns the first Text column, which tells one series of stamps
// from another.
func (t *Table) addClocks(columns []Column) (keys []int32) {
	for i, c := range columns {
		if c.Kind == Text && t.Has(i) && keys == nil {
			keys = t.columns[i].ids
		}
		if c.Kind == Clock {
			for row, clock := range t.columns[i].stamps {
				// A date that brings its own time of day needs no other.
				if date := &t.columns[i-1].stamps[row]; date.wall%framework.Day == 0 && date.wall != NullTime {
					*date = stamp{date.wall + clock.wall, clock.offset, clock.zoned}
				}
			}
		}
	}
	return keys
}

// settleTimes turns stamps into times. It returns the line of any error.
func (t *Table) settleTimes(columns []Column, zone *time.Location, timed bool) (line int, _ error) {
	keys := t.addClocks(columns)
	for i, c := range columns {
		if c.Kind != Time {
			continue
		}
		v := &t.columns[i]
		instants := timed || intraday(v.stamps, keys)
		t.Intraday = t.Intraday || instants
		if !instants {
			row := localise(v.stamps, zone)
			if row >= 0 {
				return int(t.Lines[row]), errDayEarly
			}
		}
		v.times = withRoom(v.times, len(v.stamps))
		for _, s := range v.stamps {
			if instants {
				v.times = append(v.times, s.instant(zone))
			} else {
				v.times = append(v.times, midnight(s.wall))
			}
		}
	}
	return 0, nil
}

// instant takes a stamp with no offset to be in the zone, or else in UTC.
func (s stamp) instant(zone *time.Location) framework.Time {
	if zone != nil && !s.zoned && s.wall != NullTime {
		return s.wall.FromLocal(zone)
	}
	return s.wall - framework.Time(s.offset)
}

var errDayEarly = errors.New("daily bars are stamped late on Sundays and never on Fridays, " +
	"as when midnight at an exchange east of Greenwich " +
	"is written in UTC; set timezone to the exchange's zone, such as Asia/Tokyo, " +
	"or to UTC to keep the dates as written")

// localise moves daily stamps that are in UTC to the exchange's zone. Midnight is a plain date, and stays. A stamp with
// no offset is in that zone already, unless the weekdays show that it cannot be.
// With no zone, it returns a row that shows the dates to be a day early, or -1.
func localise(stamps []stamp, zone *time.Location) int {
	early := dayEarly(stamps)
	if zone == nil {
		return early
	}
	for row, s := range stamps {
		if s.mayBeUTC() && (s.zoned || early >= 0) {
			stamps[row].wall = s.wall.Local(zone)
		}
	}
	return -1
}

func (s stamp) mayBeUTC() bool { return s.offset == 0 && s.wall%framework.Day != 0 }

// dayEarly returns the first row stamped late on a Sunday, if hardly any is stamped late on a Friday, or else -1.
func dayEarly(stamps []stamp) int {
	const earliest = 10 * 60 * 60 // midnight in the zone that is furthest east
	sunday := -1
	var late [7]int // by weekday
	for row, s := range stamps {
		if !s.mayBeUTC() || s.wall-midnight(s.wall) < earliest {
			continue
		}
		day := s.wall.UTC().Weekday()
		late[day]++
		if day == time.Sunday && sunday < 0 {
			sunday = row
		}
	}
	if 10*late[time.Friday] > late[time.Sunday] {
		return -1
	}
	return sunday
}
