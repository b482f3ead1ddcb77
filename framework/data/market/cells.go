package market

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

var missing = math.NaN()

// failedSums are what pandas and spreadsheets write where a calculation has no answer.
var failedSums = []string{"inf", "-inf", "+inf", "infinity", "-infinity", "#div/0!", "#value!", "#num!"}

// contents learns whether a field is of numbers or of text, from all the columns that hold it.
type contents struct {
	// allText takes every cell that is not empty as text.
	allText bool
	// texts are in the order of reading, which their codes follow until finish.
	texts []string
	codes map[string]float64
	// The first cell of each sort.
	number, text, nullWord cell
}

type cell struct {
	path  string
	line  int32
	typed string
}

// keepFirst gives the same cell in whatever order files are read.
func (c *cell) keepFirst(other cell) {
	if c.line == 0 || cmp.Or(cmp.Compare(other.path, c.path), cmp.Compare(other.line, c.line)) < 0 {
		*c = other
	}
}

// read returns a column's numbers or codes, with NaN for a null. It writes over the table's own numbers.
func (c *contents) read(table *tabular.Table, column int) []float64 {
	values := table.Numbers(column)
	if c.allText {
		values = slices.Repeat([]float64{missing}, len(table.Lines))
	}
	if row := slices.IndexFunc(values, func(v float64) bool { return !math.IsNaN(v) }); row >= 0 {
		c.number.keepFirst(cell{table.Path, table.Lines[row], fmt.Sprint(values[row])})
	}
	ids, texts := table.Texts(column)
	codes := make([]float64, len(texts))
	coded := make([]bool, len(texts))
	for row, id := range ids {
		if id < 0 {
			continue
		}
		if !coded[id] {
			codes[id] = c.code(cell{table.Path, table.Lines[row], texts[id]})
			coded[id] = true
		}
		values[row] = codes[id]
	}
	return values
}

func (c *contents) code(at cell) float64 {
	switch word := strings.ToLower(at.typed); {
	case word == "":
		return missing
	case c.allText:
	case word == "na" || word == "none":
		c.nullWord.keepFirst(at)
		return missing
	case tabular.IsNull(word) || slices.Contains(failedSums, word):
		return missing
	}
	c.text.keepFirst(at)
	if c.codes == nil {
		c.codes = map[string]float64{}
	}
	if _, seen := c.codes[at.typed]; !seen {
		c.codes[at.typed] = float64(len(c.texts))
		c.texts = append(c.texts, at.typed)
	}
	return c.codes[at.typed]
}

// areFlags reports whether the texts are all true or false, which count as 1 and 0.
func (c *contents) areFlags() bool {
	isOther := func(text string) bool { return !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") }
	return !c.allText && len(c.texts) > 0 && !slices.ContainsFunc(c.texts, isOther)
}

func (c *contents) isText() bool { return c.allText || len(c.texts) > 0 && !c.areFlags() }

func (c *contents) isEmpty() bool { return c.number.line == 0 && c.text.line == 0 }

// spell shows a value from before finish.
func (c *contents) spell(value float64) string {
	if len(c.texts) > 0 {
		return fmt.Sprintf("%.60q", c.texts[int(value)])
	}
	return fmt.Sprint(value)
}

// checkUnmixed refuses a field that has both numbers and text, since either may be the slip.
func (c *contents) checkUnmixed(heading string) error {
	if c.number.line == 0 || c.text.line == 0 {
		return nil
	}
	return fmt.Errorf("%s:%d: %q has the text %.60q here, and the number %s at %s:%d; "+
		"correct the cell that is wrong, or leave it empty",
		c.text.path, c.text.line, heading, c.text.typed, c.number.typed, c.number.path, c.number.line)
}

// warnings doubts a word that was taken as a null among text, where it may be North America.
func (c *contents) warnings(heading string) []string {
	if !c.isText() || c.nullWord.line == 0 {
		return nil
	}
	return []string{fmt.Sprintf("took %q under %q as no value (%s:%d); "+
		"to keep it, list the column under its table's text",
		c.nullWord.typed, heading, c.nullWord.path, c.nullWord.line)}
}

// finish makes a field of values by symbol and bar. Texts are numbered by the step at which they are first seen.
func (c *contents) finish(m *framework.Market, values [][]float64) framework.Field {
	field := framework.Field{Values: values}
	final := make([]float64, len(c.texts))
	switch {
	case c.isText():
		field.Categories = framework.Categories{}
		numbers := map[string]int{}
		for _, code := range c.inOrderKnown(m, values) {
			key := c.key(c.texts[code])
			if _, seen := numbers[key]; !seen {
				numbers[key] = len(field.Categories)
				field.Categories = append(field.Categories, c.texts[code])
			}
			final[code] = float64(numbers[key])
		}
	case c.areFlags():
		for code, text := range c.texts {
			if strings.EqualFold(text, "true") {
				final[code] = 1
			}
		}
	default:
		return field
	}
	for _, codes := range values {
		for bar, code := range codes {
			if !math.IsNaN(code) {
				codes[bar] = final[int(code)]
			}
		}
	}
	return field
}

// key is the same for texts that differ only in case or a final full stop.
func (c *contents) key(text string) string {
	if c.allText {
		return text
	}
	return strings.ToLower(strings.TrimSuffix(text, "."))
}

// inOrderKnown lists the codes that some bar has.
func (c *contents) inOrderKnown(m *framework.Market, values [][]float64) (codes []int) {
	const never = math.MaxInt32
	first := slices.Repeat([]int32{never}, len(c.texts))
	for symbol, series := range m.Series {
		for bar, value := range values[symbol] {
			if math.IsNaN(value) {
				continue
			}
			code := int(value)
			if first[code] == never {
				codes = append(codes, code)
			}
			first[code] = min(first[code], series.Bars[bar].Step)
		}
	}
	slices.SortFunc(codes, func(a, b int) int {
		return cmp.Or(cmp.Compare(first[a], first[b]), cmp.Compare(c.texts[a], c.texts[b]))
	})
	return codes
}
