package tabular

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/transform"

	"github.com/candlebench/candlebench/framework"
)

// ErrNoRows is wrapped by the error for a table that is sound but has no data.
var ErrNoRows = errors.New("there are no rows of data")

// ErrDecimalMark is wrapped by the error for a table whose numbers do not show their decimal mark.
var ErrDecimalMark = errors.New("set decimal to point or comma")

// Reader reads one file at a time, reusing its memory.
type Reader struct {
	// Intraday makes times instants even if no symbol has two on one date.
	Intraday bool
	// Skip, if not nil, is asked about each table that has no symbols in it, and so is known only by its name.
	// If it agrees, the table is handed on with no rows.
	Skip func(name string) bool
	// HeadOnly hands on every table with no rows.
	HeadOnly bool
	// IsKey, if not nil, is for a table whose columns are not known beforehand. It tells the heading of a symbol or
	// a date, by which the header is found. Columns are then taken by their Place, and a date may be a period.
	IsKey func(place int, heading string) bool

	columns []Column
	names   [][][]string    // by column and rank, folded
	fields  map[string]bool // all the names of numbers
	format  Format
	zone    *time.Location // nil if the format names none
	decoder transform.Transformer

	raw, unzipped *bufio.Reader
	meter         metered
	unzip         gzip.Reader
	text          *delimited
	from1904      bool
	rowsRead      int // from all the tables of the file
	labels        []label
	rejected      int // rows of the table that Format.Rows left out

	result    Table
	header    header
	present   []int // the file's columns, Time first
	numbers   numbers
	dates     dates
	undecided []undecided
}

// undecided is a cell that waits for another to show the decimal mark or the order of day and month.
type undecided struct {
	column, place, row int
	text               string
}

// NewReader returns a reader of tables with the given columns. Others in a file are ignored.
func NewReader(columns []Column, format Format) (*Reader, error) {
	if err := format.Check(columns); err != nil {
		return nil, err
	}
	r := &Reader{
		columns:  columns,
		format:   format,
		result:   Table{columns: make([]values, len(columns))},
		raw:      bufio.NewReaderSize(nil, 64<<10),
		unzipped: bufio.NewReader(nil),
		text:     &delimited{buffer: make([]byte, 64<<10)},
	}
	r.zone = format.Zone()
	r.decoder, _ = format.decoder() // checked above
	r.learnHeadings()
	return r, nil
}

// Each calls a function with each table of a file: a zip file or a workbook may hold many. A table has at least one
// row, unless Skip or Format.Rows left it none, and is valid during the call.
// Errors begin with the table's path and a line.
func (r *Reader) Each(ctx context.Context, path string, each func(*Table) error) error {
	file, err := os.Open(path)
	if err != nil {
		return framework.InputError{Err: err}
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return framework.Inputf("%s is a folder; name a file", path)
	}
	return r.each(ctx, path, file, each)
}

func (r *Reader) each(ctx context.Context, path string, file io.Reader, each func(*Table) error) error {
	name, _ := Stem(filepath.Base(path))
	r.rowsRead = 0
	r.meter = metered{Reader: &r.unzip}
	return visit{r, ctx, each}.open(place{path: path, name: name}, file)
}

// ReadFile returns the only table of a file, valid until the next call.
func (r *Reader) ReadFile(ctx context.Context, path string) (*Table, error) {
	return r.only(r.Each(ctx, path, refuseSecond()))
}

// Read is ReadFile for any stream of bytes.
func (r *Reader) Read(ctx context.Context, name string, file io.Reader) (*Table, error) {
	return r.only(r.each(ctx, name, file, refuseSecond()))
}

func (r *Reader) only(err error) (*Table, error) {
	if err != nil {
		return nil, err
	}
	if len(r.result.Lines) == 0 && !r.HeadOnly {
		return nil, framework.Inputf("%s: no row has the values under rows; check their spelling", r.result.Path)
	}
	return &r.result, nil
}

func refuseSecond() func(*Table) error {
	first := ""
	return func(t *Table) error {
		if first != "" {
			return framework.Inputf("%s and %s are both tables, and only one can be used; save that one alone",
				first, t.Path)
		}
		first = t.Path
		return nil
	}
}

// table reads one table and hands it on.
func (v visit) table(p place, rows source) error {
	v.labels = v.labelsOf(p)
	line, err := v.readRows(v.ctx, p.name, rows)
	if err == nil {
		line, err = v.settle(rows)
	}
	if err == nil && v.IsKey != nil {
		v.result.settleEvents(v.columns, v.zone, v.Intraday)
	} else if err == nil {
		line, err = v.result.settleTimes(v.columns, v.zone, v.Intraday)
	}
	if v.ctx.Err() != nil {
		return v.ctx.Err()
	}
	if err != nil {
		return p.fault(line, err)
	}
	v.result.Path = p.path
	v.result.Name = p.name
	return v.each(&v.result)
}

// readRows returns the line of any error.
func (r *Reader) readRows(ctx context.Context, name string, source source) (_ int, err error) {
	r.header, err = r.findLayout(source)
	if err != nil {
		return source.line(), err
	}
	r.start()
	if r.HeadOnly || r.Skip != nil && !r.header.has(r.ofKind(Text)) && r.Skip(name) {
		return 0, nil
	}
	var rows stream = source
	for n := 0; n%4096 != 0 || ctx.Err() == nil; n++ {
		if n == longTable {
			ahead := readAhead(source)
			defer ahead.stop()
			rows = ahead
		}
		row, err := rows.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err == nil {
			err = r.add(row, rows)
		}
		if err != nil {
			return rows.line(), err
		}
	}
	if len(r.result.Lines)+r.rejected == 0 {
		return rows.line(), fmt.Errorf("%w below the header", ErrNoRows)
	}
	return 0, nil
}

func (r *Reader) newDates() dates {
	return dates{
		order: r.format.order(), because: "date_format", given: r.format.DateFormat != "",
		yearOffset: r.format.YearOffset, from1904: r.from1904,
	}
}

func (r *Reader) start() {
	r.result.reset(r.header)
	r.result.Unread = r.unread(r.header)
	r.result.Headings = r.header.cells
	r.rejected = 0
	r.numbers = numbers{mark: r.format.mark(), because: "the decimal setting"}
	r.dates = r.newDates()
	for column, place := range r.header.places {
		if place >= 0 && r.header.groups == nil {
			r.result.columns[column].heading = r.header.cells[place]
		} else if place >= 0 {
			r.result.columns[column].heading, _, _ = strings.Cut(r.header.cells[place], ofSymbol)
		}
	}
	r.undecided = r.undecided[:0]
	r.present = r.present[:0]
	for _, kind := range []Kind{Time, Clock, Text, Number} {
		for i, c := range r.columns {
			if c.Kind == kind && r.result.Has(i) {
				r.present = append(r.present, i)
			}
		}
	}
}
