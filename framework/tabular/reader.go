package tabular

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/candlebench/candlebench/framework"
)

// source is a container of rows.
type source interface {
	// findHeader consumes rows up to the first that match finds complete.
	findHeader(match func(row [][]byte) header) (header, error)
	// next returns a row, valid until the next call, or io.EOF.
	next() ([][]byte, error)
	// line is the place of the latest row or error.
	line() int
	// whole reports that the latest row cannot have been cut short.
	whole() bool
	// pointIsDecimal reports whether the container implies that 1.234 is less than two.
	pointIsDecimal() bool
}

// Reader reads one file at a time, reusing its memory.
type Reader struct {
	columns []Column
	format  Format
	text    *delimited

	table     Table
	header    header
	present   []int // the file's columns, Time first
	numbers   numbers
	dates     dates
	undecided []undecided
}

// undecided is a cell that waits for another to show the decimal mark or the order of day and month.
type undecided struct {
	column, row int
	text        string
}

// NewReader returns a reader of tables with the given columns. Others in a file are ignored.
func NewReader(columns []Column, format Format) (*Reader, error) {
	if err := format.Check(columns); err != nil {
		return nil, err
	}
	return &Reader{columns: columns, format: format, text: newDelimited(), table: Table{columns: make([]values, len(columns))}}, nil
}

// ReadFile is Read for a file on disk.
func (r *Reader) ReadFile(ctx context.Context, path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, framework.InputError{Err: err}
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, framework.Inputf("%s is a folder; name a file", path)
	}
	return r.Read(ctx, path, file)
}

// Read returns a table of at least one row, valid until the next call. Its errors begin with name and a line.
func (r *Reader) Read(ctx context.Context, name string, file io.Reader) (*Table, error) {
	line, err := 1, r.text.open(file)
	if err == nil {
		err = r.readRows(ctx, r.text)
		line = r.text.line()
	}
	if err == nil {
		line, err = r.settle(r.text)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, framework.Inputf("%s:%d: %w", name, line, err)
	}
	r.table.settleTimes(r.columns)
	return &r.table, nil
}

func (r *Reader) readRows(ctx context.Context, rows source) (err error) {
	if r.header, err = rows.findHeader(func(row [][]byte) header { return matchHeader(row, r.columns, r.format) }); err != nil {
		return err
	}
	r.start()
	for n := 0; n%4096 != 0 || ctx.Err() == nil; n++ {
		row, err := rows.next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				return err
			}
			break
		}
		if err := r.add(row, rows); err != nil {
			return err
		}
	}
	if len(r.table.Lines) == 0 {
		return errors.New("there are no rows of data below the header")
	}
	return nil
}

func (r *Reader) start() {
	r.table.reset(r.header.places)
	r.numbers = numbers{mark: r.format.mark(), because: "the decimal setting"}
	r.dates = dates{order: r.format.order(), because: "date_format", given: r.format.DateFormat != ""}
	r.undecided, r.present = r.undecided[:0], r.present[:0]
	for _, kind := range []Kind{Time, Clock, Text, Number} {
		for i, c := range r.columns {
			if c.Kind == kind && r.table.Has(i) {
				r.present = append(r.present, i)
			}
		}
	}
}

func filled(cell []byte) bool { return len(trim(cell)) > 0 }

func (r *Reader) add(row [][]byte, rows source) error {
	if !slices.ContainsFunc(row, filled) {
		return nil
	}
	if width := r.header.width; len(row) < width {
		return r.skipNote(row, rows, fmt.Errorf("the row has %d cells and the header has %d; is the file truncated?", len(row), width))
	} else if headings := len(r.header.cells); len(row) > headings && slices.ContainsFunc(row[headings:], filled) {
		return r.skipNote(row, rows, fmt.Errorf("the row has %d cells and the header has %d; put quotes round a value that holds the separator", len(row), width))
	}
	for n, column := range r.present {
		cell := row[r.header.places[column]]
		// Most cells are plain numbers, for which the calls below would cost as much as the parsing.
		if r.columns[column].Kind == Number {
			if value, ok := shortNumber(cell, r.numbers.mark); ok {
				r.table.columns[column].numbers = append(r.table.columns[column].numbers, value)
				continue
			}
		}
		err := r.store(column, len(r.table.Lines), cell)
		switch {
		case err == nil:
		case errors.Is(err, errUndecided):
			r.undecided = append(r.undecided, undecided{column, len(r.table.Lines), string(trim(cell))})
		case n == 0 && r.columns[column].Kind == Time:
			return r.skipNote(row, rows, r.inColumn(column, err))
		default:
			return r.inColumn(column, err)
		}
	}
	r.table.Lines = append(r.table.Lines, int32(rows.line()))
	return nil
}

func (r *Reader) inColumn(column int, err error) error {
	return fmt.Errorf("column %s: %w", quote(r.header.cells[r.header.places[column]]), err)
}

// store sets a row's value in a column. The row may be one past the end.
func (r *Reader) store(column, row int, cell []byte) error {
	v := &r.table.columns[column]
	switch r.columns[column].Kind {
	case Number:
		value, err := r.numbers.parse(cell)
		put(&v.numbers, row, value)
		return err
	case Time:
		s, err := r.dates.parse(cell)
		if err == nil || errors.Is(err, errUndecided) {
			put(&v.stamps, row, s)
		}
		return err
	case Clock:
		s, ok := parseClock(trim(cell))
		if !ok {
			return fmt.Errorf(`%s is not a time of day; write it as 09:30, or ignore the column with columns: {%s: ""}`, quote(cell), r.columns[column].Name)
		}
		put(&v.stamps, row, s)
		return nil
	default:
		return v.addText(trim(cell))
	}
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
		if !utf8.Valid(text) {
			return fmt.Errorf("%s is not UTF-8; save the file as CSV in UTF-8", quote(text))
		}
		if bytes.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("%s holds a control character; remove it", quote(text))
		}
		if v.idOf == nil {
			v.idOf = map[string]int32{}
		}
		id, v.names = int32(len(v.names)), append(v.names, string(text))
		v.idOf[v.names[id]] = id
	}
	v.ids = append(v.ids, id)
	return nil
}

var totals = []string{"total", "totals", "grandtotal", "sum", "average"}

// skipNote passes over a row that cannot be read if it is a remark, a repeated header or a line of totals.
// Otherwise it returns the row's fault.
func (r *Reader) skipNote(row [][]byte, rows source, fault error) error {
	first := trim(row[slices.IndexFunc(row, filled)])
	// A line of totals has figures but no date, which tells it from a faulty row of the symbol SUM.
	suspects := row
	if key := r.header.places[r.present[0]]; key < len(row) && slices.Contains(totals, fold(string(first))) {
		suspects = row[key : key+1]
	}
	figures := slices.ContainsFunc(suspects, func(cell []byte) bool {
		digits := dissect(trim(cell)).digits
		return len(digits) > 0 && (isDigit(digits[0]) || digits[0] == '.')
	})
	// One word at the very end may be a symbol whose row was cut off.
	cut := !rows.whole() && len(row) < r.header.width && !bytes.ContainsRune(first, ' ')
	// A spreadsheet's #N/A or ##### in place of a date is no comment.
	comment := first[0] == '#' && (len(row) < r.header.width || bytes.HasPrefix(first, []byte("# ")))
	if !comment && (figures || cut) {
		return fault
	}
	if r.table.Notes++; r.table.Notes == 1 {
		r.table.FirstNote = rows.line()
	}
	return nil
}

// settle reads the undecided cells, now that the whole file has been seen. It returns the line of any error.
func (r *Reader) settle(rows source) (int, error) {
	if r.dates.lastChanges > r.dates.firstChanges {
		return int(r.table.Lines[0]), errors.New("the dates do not show which part is the year; set date_format, such as YY-MM-DD or DD-MM-YY")
	}
	if r.numbers.mark == 0 && rows.pointIsDecimal() && !slices.ContainsFunc(r.undecided, func(u undecided) bool {
		return r.columns[u.column].Kind == Number && bytes.ContainsRune([]byte(u.text), ',')
	}) {
		r.numbers.mark = '.'
	}
	for _, u := range r.undecided {
		err := r.store(u.column, u.row, []byte(u.text))
		if errors.Is(err, errUndecided) && r.columns[u.column].Kind == Number {
			err = fmt.Errorf("the mark in %q may be for decimals or thousands, and no other number tells; set decimal to point or comma", u.text)
		} else if errors.Is(err, errUndecided) {
			err = fmt.Errorf("%q may have the day or the month first, and no other date tells; set date_format to DD/MM/YYYY or MM/DD/YYYY", u.text)
		}
		if err != nil {
			return int(r.table.Lines[u.row]), r.inColumn(u.column, err)
		}
	}
	return 0, nil
}
