package tabular

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Outline is the top of a table whose columns are not known beforehand.
type Outline struct {
	// Title is the text above the header.
	Title    string
	Headings []string
	// Dated says of each column whether its first cells are mostly dates or periods.
	Dated []bool
	// Numeric says that one of them is a plain number, which may only look like a date.
	Numeric []bool
}

// ReadOutline reads no further than the first rows of a file's only table. See Reader.IsKey.
func ReadOutline(ctx context.Context, path string, format Format, isKey func(int, string) bool) (Outline, error) {
	r, err := NewReader(nil, format)
	if err != nil {
		return Outline{}, err
	}
	r.HeadOnly = true
	r.IsKey = isKey
	var outline Outline
	only := refuseSecond()
	err = r.Each(ctx, path, func(t *Table) error {
		outline = r.outline()
		return only(t)
	})
	return outline, err
}

func (r *Reader) outline() Outline {
	h := r.header
	o := Outline{Headings: h.cells, Dated: make([]bool, len(h.cells)), Numeric: make([]bool, len(h.cells))}
	for line := range h.first - 1 {
		o.Title += strings.Join(h.top.row(line), " ") + "\n"
	}
	leads := make([]int, len(h.cells))
	for line := h.first; line < min(h.top.size, h.first+sampleRows); line++ {
		row := h.top.row(line)
		for place, cell := range row[:min(len(row), len(leads))] {
			if _, err := strconv.ParseFloat(cell, 64); err == nil && !IsNull(cell) {
				o.Numeric[place] = true
			}
			switch {
			case IsNull(cell) || countFilled(row) < 2:
			case r.isDateOrPeriod(cell):
				leads[place]++
			default:
				leads[place]--
			}
		}
	}
	for place, lead := range leads {
		o.Dated[place] = lead > 0
	}
	return o
}

func (r *Reader) isDateOrPeriod(cell string) bool {
	d := r.newDates()
	if _, err := d.parse([]byte(cell)); err == nil || errors.Is(err, errUndecided) {
		return true
	}
	_, isPeriod := parsePeriod(cell)
	return isPeriod
}

// layoutByKey takes for the header the first row that has a key's heading and is as wide as the row below.
func (r *Reader) layoutByKey(tops []top) (h header, way, next int, err error) {
	var nearest []string
	for line := range tops[0].size {
		for way, t := range tops {
			row := t.row(line)
			if r.headsByKey(row, rowBelow(t, line)) {
				return r.placed(row), way, line + 1, nil
			}
			if countFilled(row) > countFilled(nearest) {
				nearest = row
				next = line + 1
			}
		}
	}
	if nearest == nil {
		return h, 0, 0, errEmpty
	}
	return h, 0, next, fmt.Errorf("%w with a symbol or a date, and another column; the nearest row is %s. "+
		"Add a header, or name the column with columns: {symbol: HEADING} or columns: {date: HEADING}",
		errNoHeader, quote(strings.Join(nearest, ", ")))
}

// rowBelow returns the next row that is not blank, or nil.
func rowBelow(t top, line int) []string {
	for line++; line < t.size; line++ {
		if row := t.row(line); countFilled(row) > 0 {
			return row
		}
	}
	return nil
}

func (r *Reader) headsByKey(row, below []string) bool {
	// A title may say "Date:" and give one. A plain number may be a symbol.
	spellsDate := func(cell string) bool { return integer([]byte(cell)) < 0 && isDate(cell) }
	if len(row) < 2 || countFilled(row)+1 < countFilled(below) || slices.ContainsFunc(row, spellsDate) {
		return false
	}
	// pandas, and Fama and French, leave the dates unheaded.
	if row[0] == "" && row[1] != "" && len(below) > 1 && r.isDateOrPeriod(below[0]) {
		return true
	}
	for place, heading := range row {
		if r.IsKey(place, heading) && (countFilled(row) > 1 || row[0] == "" && row[1] != "") {
			return true
		}
	}
	return false
}

func (r *Reader) placed(row []string) header {
	h := header{cells: row, found: 1}
	for place, heading := range row {
		if heading != "" {
			h.width = place + 1
		}
	}
	for _, c := range r.columns {
		if c.Place > len(row) { // the file has changed since its outline was read
			c.Place = 0
		}
		h.places = append(h.places, c.Place-1)
		h.width = max(h.width, c.Place)
	}
	return h
}

// repeatsHeader is for tables that may have no date, by which such a row is otherwise known.
func (r *Reader) repeatsHeader(row [][]byte) bool {
	return slices.EqualFunc(row, r.header.cells, func(cell []byte, heading string) bool {
		return string(trim(cell)) == heading
	})
}

// Fold reduces a heading to its letters and digits, in lower case and without accents.
func Fold(heading string) string { return fold(heading) }

// WithoutUnit removes a unit in brackets from a heading.
func WithoutUnit(heading string) string { return decoration.ReplaceAllString(heading, "") }
