package host

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// checkWindows refuses samples that are not whole windows of the table.
func checkWindows(table *framework.Table, lists ...framework.Samples) error {
	if table == nil || table.Width() <= 0 {
		return errors.New("the job has no features")
	}
	if s := table.Scaling; s != nil &&
		(s.First < 0 || s.First+len(s.Centre) > len(table.Channels) || len(s.Scale) != len(s.Centre)) {
		return fmt.Errorf("the job's scaling does not fit its %d channels", len(table.Channels))
	}
	rows := len(table.Values) / len(table.Channels)
	for _, s := range lists {
		if n := s.Len(); len(s.Shift) != n || len(s.Scale) != n || len(s.Times) != n || len(s.Symbols) != n {
			return fmt.Errorf("the job's %d samples do not each have a shift, a scale, a time and a symbol", n)
		}
		if err := checkDetails(s); err != nil {
			return err
		}
		for _, row := range s.Rows {
			if int(row) < table.Window-1 || int(row) >= rows {
				return fmt.Errorf("a table of %d rows has no window of %d that ends at row %d", rows, table.Window, row)
			}
		}
	}
	return nil
}

// checkDetails refuses names and extras that do not cover the samples.
func checkDetails(s framework.Samples) error {
	if lacksText(s.Symbols, s.Names) {
		return errors.New("the job has names for only some of its symbols")
	}
	for _, extra := range s.Extras {
		if len(extra.Values) != s.Len() || lacksText(extra.Values, extra.Categories) {
			return fmt.Errorf("the job's %d samples do not each have a value of %s", s.Len(), extra.Name)
		}
	}
	return nil
}

// lacksText says whether there are texts, and yet a number stands for none of them.
func lacksText[T int32 | float64](numbers []T, texts []string) bool {
	return len(texts) > 0 && slices.ContainsFunc(numbers, func(n T) bool { return n < 0 || n >= T(len(texts)) })
}

// compact cuts a table down to the windows that end at the listed rows. It returns the runs of values that
// remain, which are not copied, and the lists renumbered to match.
func compact(table *framework.Table, lists ...[]int32) (runs [][]float32, renumbered [][]int32) {
	channels := len(table.Channels)
	// A bit for each row, since a job may want few of very many.
	ends := make([]uint64, len(table.Values)/channels/64+1)
	for _, list := range lists {
		for _, row := range list {
			ends[row/64] |= 1 << (row % 64)
		}
	}
	kept := make([]uint64, len(ends))
	from, to := 0, 0 // the run being extended
	for word, marks := range ends {
		for ; marks != 0; marks &= marks - 1 {
			row := 64*word + bits.TrailingZeros64(marks)
			if first := row + 1 - table.Window; first > to {
				runs = append(runs, table.Values[from*channels:to*channels])
				from, to = first, first
			}
			for ; to <= row; to++ {
				kept[to/64] |= 1 << (to % 64)
			}
		}
	}
	// A row's new number is how many are kept before it.
	before := make([]int32, len(kept))
	for word := 1; word < len(kept); word++ {
		before[word] = before[word-1] + int32(bits.OnesCount64(kept[word-1]))
	}
	for _, list := range lists {
		numbers := make([]int32, len(list))
		for i, row := range list {
			numbers[i] = before[row/64] + int32(bits.OnesCount64(kept[row/64]&(1<<(row%64)-1)))
		}
		renumbered = append(renumbered, numbers)
	}
	return append(runs, table.Values[from*channels:to*channels]), renumbered
}

// rollingWindows tracks the table of a plugin that is scored date by date. That table holds one window a
// symbol, in order of first appearance, so neither its size nor a row's number tells anything of the future.
type rollingWindows struct {
	slots map[int32]*slot
	time  framework.Time

	// For each sample of the latest date: where its window ends in the plugin's table, and how many of
	// its rows the plugin lacks. values holds those rows.
	rows, fresh []int32
	values      []float32
}

// slot is a symbol's window, which ends at pluginRow there and at hostRow here.
type slot struct {
	pluginRow, hostRow int32
	time               framework.Time
}

// advance moves on to the samples of one date.
func (w *rollingWindows) advance(date framework.Samples) error {
	if date.Times[0] <= w.time {
		return fmt.Errorf("samples of %s come after those of %s", date.Times[0], w.time)
	}
	w.time = date.Times[0]
	w.rows = w.rows[:0]
	w.fresh = w.fresh[:0]
	w.values = w.values[:0]
	window := int32(date.Window)
	for i, row := range date.Rows {
		fresh := window
		s, seen := w.slots[date.Symbols[i]]
		switch {
		case !seen:
			s = &slot{pluginRow: int32(len(w.slots)+1)*window - 1}
			w.slots[date.Symbols[i]] = s
		case s.time == w.time:
			return fmt.Errorf("symbol %d has two samples of %s", date.Symbols[i], w.time)
		case row >= s.hostRow:
			fresh = min(row-s.hostRow, window)
		}
		s.hostRow, s.time = row, w.time
		w.rows = append(w.rows, s.pluginRow)
		w.fresh = append(w.fresh, fresh)
		w.values = append(w.values, date.Raw(i)[int(window-fresh)*len(date.Channels):]...)
	}
	return nil
}
