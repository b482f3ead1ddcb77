package terminal

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/candlebench/candlebench/framework/result"
)

// lineWidth is where prose wraps.
const lineWidth = 100

// PrintTable aligns the given number of leading columns to the left, and the rest, which are figures, to the right.
func PrintTable(w io.Writer, textColumns int, header []string, rows [][]string) {
	t := table.NewWriter()
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true}
	style.Format.Header = text.FormatDefault
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	var columns []table.ColumnConfig
	for i := range header {
		column := table.ColumnConfig{Number: i + 1, VAlignHeader: text.VAlignBottom, Align: text.AlignLeft}
		if i >= textColumns {
			column.Align, column.AlignHeader = text.AlignRight, text.AlignRight
		}
		columns = append(columns, column)
	}
	t.SetColumnConfigs(columns)
	t.AppendHeader(cells(header))
	for _, row := range rows {
		t.AppendRow(cells(row))
	}
	fmt.Fprintln(w, t.Render())
}

func cells(texts []string) table.Row {
	row := make(table.Row, len(texts))
	for i, cell := range texts {
		row[i] = Printable(cell)
	}
	return row
}

// PrintProse wraps a paragraph under a prefix.
func PrintProse(w io.Writer, prefix, prose string) {
	for line := range strings.Lines(text.WrapSoft(Printable(prose), lineWidth-len(prefix))) {
		fmt.Fprintln(w, prefix+strings.TrimSpace(line))
		prefix = strings.Repeat(" ", len(prefix))
	}
}

// PrintCaveats lists the caveats, if there are any.
func PrintCaveats(w io.Writer, caveats []string) {
	if len(caveats) > 0 {
		fmt.Fprintln(w, "\nCaveats")
	}
	for _, caveat := range caveats {
		PrintProse(w, "  - ", caveat)
	}
}

// Decimals writes a figure to a number of places, or - if it is undefined.
func Decimals(f result.Figure, places int) string {
	if !f.Defined() {
		return "-"
	}
	text := strconv.FormatFloat(float64(f), 'f', places, 64)
	if strings.Trim(text, "-0.") == "" { // what rounds to zero has no sign
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// Percent writes a fraction in per cent, or - if it is undefined.
func Percent(f result.Figure) string {
	if !f.Defined() {
		return "-"
	}
	return Decimals(100*f, 1) + "%"
}

// plusMinus gives a value with half its 95% interval.
func plusMinus(m result.Measured, places int) string {
	return Decimals(m.Value, places) + " ± " + Decimals((m.Interval[1]-m.Interval[0])/2, places)
}

// PrintTitle sets a paragraph between empty lines.
func PrintTitle(w io.Writer, title string) {
	fmt.Fprintln(w)
	PrintProse(w, "", title)
	fmt.Fprintln(w)
}

func pValue(p result.Figure) string {
	if p < 0.001 {
		return "<0.001"
	}
	return Decimals(p, 3)
}
