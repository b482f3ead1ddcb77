package runfolder

import (
	"encoding/csv"
	"io"
	"math"
	"runtime"
	"strconv"
	"strings"

	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// CSV writes rows of text followed by numbers, which read back exactly.
type CSV struct {
	out    *csv.Writer
	record []string
}

// NewCSV writes the header.
func NewCSV(w io.Writer, header ...string) *CSV {
	c := &CSV{out: csv.NewWriter(w)}
	c.Row(header)
	return c
}

// Row writes one row. Text that a spreadsheet would run as a formula gets a leading apostrophe,
// and NaN is an empty cell.
func (c *CSV) Row(texts []string, numbers ...float64) {
	c.record = c.record[:0]
	for _, text := range texts {
		c.record = append(c.record, inert(text))
	}
	for _, number := range numbers {
		cell := ""
		if !math.IsNaN(number) {
			cell = strconv.FormatFloat(number, 'f', -1, 64)
		}
		c.record = append(c.record, cell)
	}
	_ = c.out.Write(c.record) // the error is kept for Flush
}

func inert(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}

// Cell is a text as Row writes it, for a table too large to be written a row at a time.
func Cell(text string) string {
	var cell strings.Builder
	_ = csv.NewWriter(&cell).WriteAll([][]string{{inert(text)}}) // a Builder cannot fail
	return strings.TrimSuffix(cell.String(), "\n")
}

// Flush ends the table, and returns the first error in writing it.
func (c *CSV) Flush() error {
	c.out.Flush()
	return c.out.Error()
}

// WriteLines writes rows in order, as appendLine spells them. Spelling numbers is slow, so each core spells a piece.
func WriteLines(w io.Writer, rows, columns int, appendLine func(text []byte, row int) []byte) error {
	const cellsInPiece = 1 << 16
	rowsInPiece := 1 + cellsInPiece/columns
	pieces := make([][]byte, runtime.GOMAXPROCS(0))
	for first := 0; first < rows; first += len(pieces) * rowsInPiece {
		parallel.Each(len(pieces), func(i int) {
			piece, from := pieces[i][:0], first+i*rowsInPiece
			for row := from; row < min(from+rowsInPiece, rows); row++ {
				piece = appendLine(piece, row)
			}
			pieces[i] = piece
		})
		for _, piece := range pieces {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
	}
	return nil
}
