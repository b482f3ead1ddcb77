// Package tabular reads users' tables as they really come. A caller lists the columns that it wants, with their
// other names; the header, separator, decimal mark and order of day and month are worked out from the file.
// What a file leaves open is never guessed: the error names the setting of Format that settles it.
//
// A container (delimited text, JSON, Parquet or a workbook) only yields rows of cells.
// Layout, headings and values are understood above it.
package tabular

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/candlebench/candlebench/framework"
)

// Format settles what a file leaves ambiguous. Its zero value suits most files.
type Format struct {
	Columns    map[string]string `json:"columns" help:"headings that are not recognised, such as {close: Settle}, or column numbers from 1; an empty one ignores the column"`
	DateFormat string            `json:"date_format" help:"the order of day, month and year, such as DD/MM/YYYY, where the dates do not show it"`
	Decimal    string            `json:"decimal" help:"the decimal mark, point or comma, where the numbers do not show it"`
	Timezone   string            `json:"timezone" help:"the zone of times with no offset, such as Asia/Tokyo"`

	Charset    string              `json:"charset" help:"the encoding of text that is not UTF-8, such as gbk"`
	Rows       map[string][]string `json:"rows" help:"keep only the rows with these values, such as {SERIES: EQ}"`
	YearOffset int                 `json:"year_offset,omitempty" help:"added to years of another era: 1911 in Taiwan"`
}

// Two words may stand for a heading in Format.Columns.
const (
	// inFileName says that a table's date is in the name of its file.
	inFileName = "filename"
	// inHeadings says that a table's symbols are its headings.
	inHeadings = "headings"
)

// Kind is the type of a column's values.
type Kind int

// The kinds of column.
const (
	Text   Kind = iota // kept as typed
	Number             // NaN where empty or null
	Time               // a date, with or without a time of day
	Clock              // a time of day, which is added to the Time column listed just before it
)

// Role says how a column of numbers behaves, which is what identifies it in a table that does not name it.
type Role int

// The roles. A list of columns with High must have Open, Low and Main too.
const (
	// Main is the column that a table with a column for each symbol holds: a close, or a score.
	// The symbol is then the first Text column.
	Main Role = iota + 1
	Open
	High
	Low
	Volume
)

// Column describes a column to look for. Headings match whatever their case, spacing and punctuation.
type Column struct {
	// Name is the column's usual heading, and its key in Format.Columns.
	Name     string
	Kind     Kind
	Role     Role
	Required bool
	// MayBeNull lets a Text cell be empty, and a Time cell be null, which reads as NullTime.
	// At the end of a row, it may be left off.
	MayBeNull bool
	// Synonyms are tried if no heading is Name, then Vendors, and then Fallbacks, which might mean something else
	// beside a better heading. Two headings of the same rank are ambiguous.
	Synonyms, Vendors, Fallbacks []string
	// Evidence marks a Number that only serves to check others, and so never stops a file from being read: the first
	// of two headings is taken, and a cell that is no number is null.
	Evidence bool
	// Prefix lets a column of Evidence take a heading that begins with it, if there is no better one.
	Prefix string
	// MayBeEmpty lets a Text cell be empty, and keeps a word such as NA as it is.
	MayBeEmpty bool
	// OrText lets a Number column hold text. Such a cell is NaN among the numbers, and is found among the texts.
	OrText bool
	// Place is where a reader with IsKey finds the column, from 1. At 0, the table lacks it.
	Place int
}

// Check reports a setting that makes no sense for a table of these columns.
func (f Format) Check(columns []Column) error {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	for _, key := range slices.Sorted(maps.Keys(f.Columns)) {
		i := slices.IndexFunc(names, func(name string) bool { return fold(name) == fold(key) })
		if i < 0 {
			return framework.Inputf("columns: %q is not one of %s; write that name first and the file's "+
				"heading after it", key, strings.Join(names, ", "))
		}
		if columns[i].Required && f.Columns[key] == "" {
			return framework.Inputf("columns: %s is needed, so its heading cannot be empty", key)
		}
	}
	if f.DateFormat != "" && f.order() == "" {
		return framework.Inputf("date_format: %q does not order day, month and year; write DD/MM/YYYY, "+
			"MM/DD/YYYY or YYYY-MM-DD", f.DateFormat)
	}
	if f.Decimal != "" && f.mark() == 0 {
		return framework.Inputf("decimal: %q is not a decimal mark; write point or comma", f.Decimal)
	}
	if _, err := time.LoadLocation(f.Timezone); err != nil || f.Timezone == "Local" {
		return framework.Inputf("timezone: %q is not a time zone; write one such as Asia/Tokyo or UTC", f.Timezone)
	}
	if _, err := f.decoder(); err != nil {
		return framework.Inputf("charset: %q is not an encoding; write one such as %s", f.Charset, usualCharsets)
	}
	return nil
}

// Zone returns the zone that Timezone names, or nil if it names none.
func (f Format) Zone() *time.Location {
	zone, err := time.LoadLocation(f.Timezone)
	if err != nil || f.Timezone == "" {
		return nil
	}
	return zone
}

// numbered reports whether the settings give columns by number alone.
func (f Format) numbered() bool {
	numbers := 0
	for _, heading := range f.Columns {
		if integer([]byte(heading)) < 0 {
			return false
		}
		numbers += len(heading)
	}
	return numbers > 0
}

// heading returns the heading that the user gave for a column, if any.
func (f Format) heading(name string) (string, bool) {
	for key, heading := range f.Columns {
		if fold(key) == fold(name) {
			return heading, true
		}
	}
	return "", false
}

// order reduces a pattern such as DD/MM/YYYY or %d-%b-%y to its order. The cells show the rest.
func (f Format) order() order {
	var letters []rune
	for _, letter := range strings.ReplaceAll(strings.ToLower(f.DateFormat), "%b", "m") {
		if strings.ContainsRune("dmy", letter) && !slices.Contains(letters, letter) {
			letters = append(letters, letter)
		}
	}
	if o := order(letters); o == dayFirst || o == monthFirst || o == yearFirst {
		return o
	}
	return ""
}

// mark is the decimal mark that the settings give, or 0.
func (f Format) mark() byte {
	switch strings.ToLower(f.Decimal) {
	case ".", "point", "dot":
		return '.'
	case ",", "comma":
		return ','
	}
	return 0
}
