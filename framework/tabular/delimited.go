package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one file. Sizes are counted after unzipping.
const (
	maxBytes     int64 = 4 << 30
	maxLines           = 25_000_000
	maxLineBytes       = 1 << 20
	maxTitleRows       = 100
	maxCellLines       = 100
)

const separators = ",;\t|"

var errBinary = errors.New("this is binary data, not a table of text; save it as CSV in UTF-8")

// delimited yields the rows of a CSV file or one of its kin, without allocating. It can be used for file after file.
type delimited struct {
	raw       *bufio.Reader
	unzip     gzip.Reader
	buffer    []byte
	scanner   *bufio.Scanner
	size      int64
	lines     int
	ended     bool // the latest line had a line end
	separator byte
	cells     [][]byte
	joined    []byte // a row of several lines
	unquoted  []byte
}

func newDelimited() *delimited {
	return &delimited{raw: bufio.NewReaderSize(nil, 64<<10), buffer: make([]byte, 32<<10)}
}

func (d *delimited) open(file io.Reader) error {
	d.size, d.lines = 0, 0
	d.raw.Reset(file)
	var content io.Reader = d.raw
	if magic, _ := d.raw.Peek(2); string(magic) == "\x1f\x8b" {
		if err := d.unzip.Reset(d.raw); err != nil {
			return unreadable(err)
		}
		content = &d.unzip
	}
	d.scanner = bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	d.scanner.Buffer(d.buffer, maxLineBytes)
	d.scanner.Split(d.cutLine)
	return nil
}

func unreadable(err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("the line is longer than the limit of %d MiB; is this a table of text?", maxLineBytes>>20)
	}
	return fmt.Errorf("the file is truncated or damaged (%w); fetch or save it again", err)
}

// cutLine is a bufio.SplitFunc for lines that end in LF, CRLF or CR.
func (d *delimited) cutLine(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	next := end + 1
	if cr := bytes.IndexByte(data[:end], '\r'); cr >= 0 {
		if cr+1 < end || atEOF && end == len(data) {
			next = cr + 1
		}
		end = cr
	}
	d.ended = next <= len(data)
	if !d.ended && (!atEOF || len(data) == 0) {
		return 0, nil, nil
	}
	return min(next, len(data)), data[:end], nil
}

func (d *delimited) nextLine() ([]byte, error) {
	d.lines++
	more := d.scanner.Scan()
	if !more || !d.ended {
		if err := d.scanner.Err(); err != nil {
			return nil, unreadable(err)
		}
	}
	if !more {
		d.lines--
		return nil, io.EOF
	}
	line := d.scanner.Bytes()
	if d.size += int64(len(line)); d.size > maxBytes || d.lines > maxLines {
		return nil, fmt.Errorf("the file is past the limit of %d GiB or %d million lines; split it", maxBytes>>30, maxLines/1_000_000)
	}
	if bytes.IndexByte(line, 0) >= 0 {
		return nil, errBinary
	}
	return line, nil
}

// findHeader tries each separator on each of the first lines.
func (d *delimited) findHeader(match func(row [][]byte) header) (header, error) {
	var best header
	bestLine := 0
	for d.lines < maxTitleRows && d.size < maxLineBytes {
		line, err := d.nextLine()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return best, err
		}
		if len(trim(line)) == 0 {
			continue
		}
		for _, d.separator = range []byte(separators) {
			d.split(line)
			h := match(d.cells)
			if h.complete() {
				return h, h.clash
			}
			if bestLine == 0 || h.found > best.found {
				best, bestLine = h, d.lines
			}
		}
	}
	d.lines = bestLine
	if bestLine == 0 {
		return best, errors.New("the file is empty, or blank where its header should be")
	}
	return best, best.lack()
}

func (d *delimited) next() ([][]byte, error) {
	line, err := d.nextLine()
	if err != nil || d.split(line) {
		return d.cells, err
	}
	first := d.lines
	d.joined = append(d.joined[:0], line...)
	for d.lines-first < maxCellLines && len(d.joined) < maxLineBytes {
		if line, err = d.nextLine(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		d.joined = append(append(d.joined, '\n'), line...)
		if d.split(d.joined) {
			return d.cells, nil
		}
	}
	d.lines = first
	return nil, errors.New("a quotation mark is never closed; is the file truncated?")
}

func (d *delimited) line() int { return max(d.lines, 1) }

func (d *delimited) whole() bool { return d.ended }

func (d *delimited) pointIsDecimal() bool { return d.separator == ',' }

// split cuts a line into d.cells, and reports whether every quoted cell was closed.
func (d *delimited) split(line []byte) bool {
	if bytes.IndexByte(line, '"') >= 0 {
		return d.splitQuoted(line)
	}
	d.cells = splitPlain(d.cells[:0], line, d.separator)
	return true
}

func (d *delimited) splitQuoted(line []byte) bool {
	d.cells = d.cells[:0]
	text, start, quoted := slices.Grow(d.unquoted[:0], len(line)), 0, false
	opens := true // nothing but spaces, or the = with which spreadsheets protect text, has come in this cell
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quoted && c == '"' && i+1 < len(line) && line[i+1] == '"':
			text = append(text, c)
			i++
		case quoted && c == '"':
			// Two stray quotes must not swallow the rows between them.
			if rest := bytes.TrimLeft(line[i+1:], " "); len(rest) > 0 && rest[0] != d.separator && bytes.IndexByte(text[start:], '\n') >= 0 {
				return false
			}
			quoted = false
		case quoted:
			text = append(text, c)
		case c == '"' && opens:
			text, quoted, opens = text[:start], true, false
		case c == d.separator:
			d.cells = append(d.cells, text[start:])
			start, opens = len(text), true
		default:
			text, opens = append(text, c), opens && (c == ' ' || c == '=')
		}
	}
	d.cells, d.unquoted = append(d.cells, text[start:]), text
	return !quoted
}
