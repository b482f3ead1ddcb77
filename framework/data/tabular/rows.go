package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func filled(cell []byte) bool { return len(cell) > 0 && (cell[0] == 0 || len(trim(cell)) > 0) }

func (r *Reader) add(row [][]byte, rows stream) error {
	if !slices.ContainsFunc(row, filled) {
		return nil
	}
	if r.IsKey != nil && r.repeatsHeader(row) {
		return nil
	}
	for _, f := range r.header.filters {
		if f.rejects(row) {
			r.rejected++
			return nil
		}
	}
	if len(row) == r.header.width-1 && r.lastMayBeNull() {
		row = append(slices.Clip(row), nil)
	}
	if width := r.header.width; len(row) < width {
		fault := fmt.Errorf("the row has %d cells and the header has %d; is the file truncated?", len(row), width)
		return r.skipNote(row, rows, fault)
	}
	if headings := len(r.header.cells); len(row) > headings && slices.ContainsFunc(row[headings:], filled) {
		return r.skipNote(row, rows, r.tooLong(texts(row)))
	}
	if !rows.whole() {
		if err := r.checkLastCell(row); err != nil {
			return err
		}
	}
	if r.header.groups == nil {
		return r.addRecord(row, rows, group{places: r.header.places})
	}
	for _, g := range r.header.groups {
		notes := r.result.Notes
		hasNumber := func(c int) bool {
			return r.columns[c].Kind == Number && g.places[c] >= 0 && filled(row[g.places[c]])
		}
		// A symbol has no row before it is listed.
		if !slices.ContainsFunc(r.present, hasNumber) {
			continue
		}
		err := r.addRecord(row, rows, g)
		if err != nil || r.result.Notes > notes {
			return err
		}
	}
	return nil
}

func (r *Reader) addRecord(row [][]byte, rows stream, g group) error {
	r.rowsRead++
	if r.rowsRead > maxLines {
		return errTooBig
	}
	if len(r.result.Lines) == r.result.room {
		r.result.grow(r.columns)
	}
	for n, column := range r.present {
		var cell []byte
		place := g.places[column]
		if place >= 0 {
			cell = row[place]
		} else if r.header.groups == nil {
			cell = []byte(r.header.labels[column])
		} else if r.columns[column].Kind == Text {
			cell = g.symbol
		}
		// Most cells are plain numbers, for which the calls below would cost as much as the parsing.
		if r.columns[column].Kind == Number {
			value, ok := shortNumber(cell, r.numbers.mark)
			if !ok {
				value, ok = packedNumber(cell)
			}
			if ok {
				r.result.columns[column].numbers = append(r.result.columns[column].numbers, value)
				continue
			}
		}
		err := r.store(column, len(r.result.Lines), cell)
		switch {
		case err == nil:
		case errors.Is(err, errUndecided):
			r.undecided = append(r.undecided, undecided{column, place, len(r.result.Lines), string(trim(cell))})
		case n == 0 && r.columns[column].Kind == Time:
			return r.skipNote(row, rows, r.inCell(column, place, cell, err))
		default:
			return r.inCell(column, place, cell, err)
		}
	}
	r.result.Lines = append(r.result.Lines, int32(rows.line()))
	return nil
}

// inCell explains why a cell could not be stored.
func (r *Reader) inCell(column, place int, cell []byte, err error) error {
	if c := r.columns[column]; garbled(string(asText(cell))) {
		err = r.wrongCharset()
	} else if c.Kind == Number && !c.Required && !c.OrText {
		err = fmt.Errorf(`%w, or ignore the column with columns: {%s: ""}`, err, c.Name)
	}
	return r.inColumn(place, err)
}

func (r *Reader) inColumn(place int, err error) error {
	if place < 0 {
		return err
	}
	return fmt.Errorf("column %s: %w", quote(r.header.cells[place]), err)
}

// store sets a row's value in a column. The row may be one past the end.
func (r *Reader) store(column, row int, cell []byte) error {
	v := &r.result.columns[column]
	kind := r.columns[column].Kind
	if s, ok := packedStamp(cell); ok && kind == Time {
		put(&v.stamps, row, s)
		return nil
	}
	cell = asText(cell)
	if c := &r.columns[column]; c.MayBeNull && isNull(trim(cell)) || c.MayBeEmpty && !filled(cell) {
		v.addNull(kind)
		return nil
	}
	switch kind {
	case Number:
		if r.columns[column].Evidence {
			put(&v.numbers, row, r.evidence(cell))
			return nil
		}
		if r.columns[column].OrText {
			return v.putNumberOrText(&r.numbers, row, trim(cell))
		}
		value, err := r.numbers.parse(cell)
		put(&v.numbers, row, value)
		return err
	case Time:
		s, err := r.dates.parse(cell)
		if err != nil && r.IsKey != nil {
			if end, isPeriod := v.periodEnd(trim(cell)); isPeriod {
				s, err = stamp{wall: end}, nil
			}
		}
		if err == nil || errors.Is(err, errUndecided) {
			put(&v.stamps, row, s)
		}
		return err
	case Clock:
		s, ok := parseTimeOfDay(trim(cell))
		if !ok {
			return fmt.Errorf(`%s is not a time of day; write it as 09:30, or ignore the column with columns: {%s: ""}`,
				quote(cell), r.columns[column].Name)
		}
		put(&v.stamps, row, s)
		return nil
	default:
		// An apostrophe tells a spreadsheet to keep the zeros of '000001.
		cell = trim(cell)
		if len(cell) > 1 && cell[0] == '\'' && isDigit(cell[len(cell)-1]) {
			cell = cell[1:]
		}
		return v.addText(cell)
	}
}

// evidence reads a number that may neither fail nor settle the file's decimal mark.
func (r *Reader) evidence(cell []byte) float64 {
	own := r.numbers
	value, err := own.parse(cell)
	if err != nil {
		return math.NaN()
	}
	return value
}

func (v *values) putNumberOrText(n *numbers, row int, cell []byte) error {
	if len(cell) == 0 {
		put(&v.numbers, row, math.NaN())
		return nil
	}
	if _, isText := v.idOf[string(cell)]; !isText {
		value, err := n.parse(cell)
		if errors.Is(err, errNotNumber) {
			// Digits may be full-width, and text may run over several lines.
			cell = bytes.Join(bytes.Fields(norm.NFKC.Bytes(cell)), []byte(" "))
			value, err = n.parse(cell)
		}
		if !math.IsNaN(value) && !errors.Is(err, errNotNumber) {
			put(&v.numbers, row, value)
			return err
		}
	}
	put(&v.numbers, row, math.NaN())
	for len(v.ids) < row {
		v.ids = append(v.ids, -1)
	}
	return v.addText(cell)
}

func put[T any](values *[]T, row int, value T) {
	if row < len(*values) {
		(*values)[row] = value
		return
	}
	*values = append(*values, value)
}

func (v *values) addText(text []byte) error {
	id, known := v.idOf[string(text)]
	if !known {
		if len(text) == 0 {
			return errors.New("the cell is empty; fill it in on every row")
		}
		if garbled(string(text)) {
			return fmt.Errorf("%s is garbled", quote(text))
		}
		if bytes.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("%s holds a control character; remove it", quote(text))
		}
		if v.idOf == nil {
			v.idOf = map[string]int32{}
		}
		// Full-width letters, and accents that stand apart, spell the same name.
		name := norm.NFKC.String(string(text))
		id, known = v.idOf[name]
		if !known {
			id = int32(len(v.names))
			v.names = append(v.names, name)
		}
		v.idOf[name] = id
		v.idOf[string(text)] = id
	}
	v.ids = append(v.ids, id)
	return nil
}

var totals = []string{"total", "totals", "grandtotal", "sum", "average"}

// skipNote passes over a row that cannot be read if it is a remark, a repeated header or a line of totals.
// Otherwise it returns the row's fault.
func (r *Reader) skipNote(row [][]byte, rows stream, fault error) error {
	first := trim(row[slices.IndexFunc(row, filled)])
	// A line of totals has figures but no date, which tells it from a faulty row of the symbol SUM.
	suspects := row
	key := r.header.places[r.present[0]]
	if key >= 0 && key < len(row) && slices.Contains(totals, fold(string(first))) {
		suspects = row[key : key+1]
	}
	figures := slices.ContainsFunc(suspects, func(cell []byte) bool {
		digits := dissect(trim(cell)).digits
		return len(digits) > 0 && (isDigit(digits[0]) || digits[0] == '.')
	})
	// One word at the very end may be a symbol whose row was cut off.
	cut := !rows.whole() && len(row) < r.header.width && !bytes.ContainsAny(first, " `")
	// A spreadsheet's #N/A or ##### in place of a date is no comment.
	comment := first[0] == '#' && (len(row) < r.header.width || bytes.HasPrefix(first, []byte("# ")))
	if !comment && (figures || cut) {
		return fault
	}
	r.result.Notes++
	if r.result.Notes == 1 {
		r.result.FirstNote = rows.line()
	}
	return nil
}

// settle reads the undecided cells, now that the whole file has been seen. It returns the line of any error.
func (r *Reader) settle(rows source) (int, error) {
	if r.dates.lastChanges > r.dates.firstChanges {
		return int(r.result.Lines[0]), errors.New("the dates do not show which part is the year; set date_format, " +
			"such as YY-MM-DD or DD-MM-YY")
	}
	hasComma := func(u undecided) bool { return r.columns[u.column].Kind == Number && strings.Contains(u.text, ",") }
	if r.numbers.mark == 0 && rows.pointIsDecimal() && !slices.ContainsFunc(r.undecided, hasComma) {
		r.numbers.mark = '.'
	}
	for _, u := range r.undecided {
		err := r.store(u.column, u.row, []byte(u.text))
		if errors.Is(err, errUndecided) && r.columns[u.column].Kind == Number {
			err = fmt.Errorf("the mark in %q may be for decimals or thousands, and no other number tells; %w",
				u.text, ErrDecimalMark)
		} else if errors.Is(err, errUndecided) {
			err = fmt.Errorf("%q may have the day or the month first, and no other date tells; "+
				"set date_format to DD/MM/YYYY or MM/DD/YYYY", u.text)
		}
		if err != nil {
			return int(r.result.Lines[u.row]), r.inColumn(u.place, err)
		}
	}
	return 0, nil
}
