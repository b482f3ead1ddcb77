package tabular

import (
	"errors"
	"math"
	"slices"
	"strings"
)

var errEmpty = errors.New("the file is empty, or blank where its header should be")

// sampleRows of data are enough to show what the columns hold.
const sampleRows = 40

func isDate(cell string) bool {
	if cell == "" {
		return false
	}
	_, err := new(dates).parse([]byte(cell))
	return err == nil || errors.Is(err, errUndecided)
}

func isBlank(cell string) bool { return cell == "" }

// dateAt finds a row's date, or returns -1. A plain number can be one only among the first cells.
func dateAt(row []string) int {
	plain := func(cell string) bool { return len(strings.Trim(cell, "0123456789")) <= 1 }
	place := slices.IndexFunc(row, func(cell string) bool { return !plain(cell) && isDate(cell) })
	if place >= 0 {
		return place
	}
	return slices.IndexFunc(row[:min(len(row), 4)], isDate)
}

// figure reads a cell of a sample, and reports whether it is a number or null.
func (r *Reader) figure(cell string) (float64, bool) {
	value, err := (&numbers{mark: r.format.mark()}).parse([]byte(cell))
	if errors.Is(err, errUndecided) {
		value, err = (&numbers{mark: '.'}).parse([]byte(cell))
	}
	return value, err == nil
}

// figures counts a row's dates and numbers, if it has a date, as a row of data does.
func (r *Reader) figures(row []string) int {
	if dateAt(row) < 0 {
		return 0
	}
	n := 0
	for _, cell := range row {
		if value, ok := r.figure(cell); ok && !math.IsNaN(value) || isDate(cell) {
			n++
		}
	}
	return n
}

// findLayout works out where a table's columns are, and makes the source begin at its data.
// After an error, the source's line is the one at fault.
func (r *Reader) findLayout(rows source) (header, error) {
	tops, err := rows.tops()
	if err != nil {
		return header{}, err
	}
	find := r.layoutOf
	if r.IsKey != nil {
		find = r.layoutByKey
	}
	h, way, next, err := find(tops)
	rows.begin(way, next)
	h.top = tops[way]
	h.first = next
	if err := r.checkCharset(h, err); err != nil {
		return h, err
	}
	h.filters, err = r.findFilters(h)
	return h, err
}

// layoutOf looks for a row that names the columns, and failing that tries the other layouts.
func (r *Reader) layoutOf(tops []top) (h header, way, next int, err error) {
	var nearest header
	nearestLine := 0
	dataRows := 0
	figures := make([]int, len(tops))
	for line := 0; line < tops[0].size && dataRows < 8; line++ {
		most := 0
		for way, t := range tops {
			row := t.row(line)
			if countFilled(row) == 0 {
				continue
			}
			h := r.match(row)
			r.dateFromName(&h, t, line)
			if h.complete() {
				if wide, next, ok := r.wideAt(t, line, h); ok {
					return wide, way, next, wide.clash
				}
				return h, way, line + 1, r.doubt(h)
			}
			if nearestLine == 0 || h.found > nearest.found {
				nearest = h
				nearestLine = line + 1
			}
			n := r.figures(row)
			figures[way] += n
			most = max(most, n)
		}
		if most >= 2 {
			dataRows++
		}
	}
	if nearestLine == 0 {
		return h, 0, 0, errEmpty
	}
	way = slices.Index(figures, slices.Max(figures))
	above, data := r.divide(tops[way], 0)
	if len(data.rows) == 0 {
		return nearest, 0, nearestLine, r.lack(nearest)
	}
	if h, ok := r.wide(above, data.rows); ok && !r.format.numbered() {
		return h, way, data.first, h.clash
	}
	headed := len(above) > 0 && (r.lacksOnlyDate(nearest) || heads(above[len(above)-1], data.rows[0]))
	if headed && !r.format.numbered() {
		return nearest, 0, nearestLine, r.lack(nearest)
	}
	h, err = r.headerless(data.rows)
	if err != nil {
		return h, way, data.first + 1, err
	}
	return h, way, data.first, nil
}

// heads reports whether a row is more like the header of some data than a title.
func heads(row, data []string) bool { return 2*countFilled(row) > countFilled(data) }

func countFilled(row []string) (n int) {
	for _, cell := range row {
		if cell != "" {
			n++
		}
	}
	return n
}

// sample is some rows of data, each as long as the first.
type sample struct {
	first int
	rows  [][]string
}

// divide parts the rows above the data, which starts no earlier than a given line, from a sample of it.
// Blank rows are left out.
func (r *Reader) divide(t top, from int) (above [][]string, data sample) {
	for line := 0; line < t.size && len(data.rows) < sampleRows; line++ {
		switch row := t.row(line); {
		case countFilled(row) == 0:
		case data.rows != nil:
			if len(row) == len(data.rows[0]) && dateAt(row) >= 0 {
				data.rows = append(data.rows, row)
			}
		case line >= from && r.startsData(row, above):
			data = sample{line, [][]string{row}}
		default:
			above = append(above, row)
		}
	}
	return above, data
}

// startsData tells the first row of data from a title with a date in it, or headings such as 600519.
func (r *Reader) startsData(row []string, above [][]string) bool {
	if len(above) > 0 && len(row) > 1 && len(row) == len(above[len(above)-1]) && isDate(row[0]) {
		return true
	}
	return r.figures(row) >= 2 && (row[0] != "" || above != nil) && r.match(row[:1]).found == 0
}
