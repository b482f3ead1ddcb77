package tabular

import "github.com/candlebench/candlebench/framework"

// Table holds a file's rows, column by column. A column is named by its index in the reader's list.
type Table struct {
	// Lines gives each row's line in the file.
	Lines []int32
	// Notes counts the rows below the header that held no data, such as a footer; FirstNote is the line of the first.
	Notes, FirstNote int
	// Intraday is set if times are UTC instants. Otherwise each is the date as written, whatever its time or offset.
	Intraday bool

	columns []values
}

type values struct {
	present bool
	numbers []float64
	stamps  []stamp
	times   []framework.Time
	ids     []int32
	names   []string
	idOf    map[string]int32
}

// Has reports whether the file has a column.
func (t *Table) Has(column int) bool { return t.columns[column].present }

// Numbers returns a Number column, which is empty if the file lacks it.
func (t *Table) Numbers(column int) []float64 { return t.columns[column].numbers }

// Times returns a Time column.
func (t *Table) Times(column int) []framework.Time { return t.columns[column].times }

// Texts returns a Text column as each row's index into its distinct values.
func (t *Table) Texts(column int) (ids []int32, names []string) {
	return t.columns[column].ids, t.columns[column].names
}

// reset empties the table and keeps its memory.
func (t *Table) reset(places []int) {
	*t = Table{Lines: t.Lines[:0], columns: t.columns}
	for i := range t.columns {
		v := &t.columns[i]
		*v = values{present: places[i] >= 0, numbers: v.numbers[:0], stamps: v.stamps[:0], times: v.times[:0], ids: v.ids[:0]}
	}
}

// settleTimes turns stamps into times. The first Text column tells one series of stamps from another.
func (t *Table) settleTimes(columns []Column) {
	var keys []int32
	for i, c := range columns {
		if c.Kind == Text && t.Has(i) && keys == nil {
			keys = t.columns[i].ids
		}
		if c.Kind == Clock {
			for row, clock := range t.columns[i].stamps {
				// A date that brings its own time of day needs no other.
				if date := &t.columns[i-1].stamps[row]; date.wall%framework.Day == 0 {
					*date = stamp{date.wall + clock.wall, clock.offset}
				}
			}
		}
	}
	for i, c := range columns {
		if c.Kind != Time {
			continue
		}
		v := &t.columns[i]
		instants := intraday(v.stamps, keys)
		t.Intraday = t.Intraday || instants
		for _, s := range v.stamps {
			if instants {
				v.times = append(v.times, s.wall-framework.Time(s.offset))
			} else {
				v.times = append(v.times, midnight(s.wall))
			}
		}
	}
}
