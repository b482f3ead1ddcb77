package tabular

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// header says where a row holds each column.
type header struct {
	places  []int // by column; -1 if absent
	width   int   // cells up to the last one with a heading
	found   int
	missing []string // required columns
	clash   error
	cells   []string
}

// fold reduces a heading to what matters in it.
func fold(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// decoration matches a unit, as in "Close (USD)", or numbering, as in "4. close".
var decoration = regexp.MustCompile(`[(\[].*[)\]]|^\d+\. `)

// matchHeader reads a row as if it were the header.
func matchHeader(row [][]byte, columns []Column, format Format) header {
	h := header{places: slices.Repeat([]int{-1}, len(columns))}
	var exact, plain []string
	for i, cell := range row {
		text := string(trim(cell))
		h.cells = append(h.cells, text)
		exact, plain = append(exact, fold(text)), append(plain, fold(decoration.ReplaceAllString(text, "")))
		if text != "" {
			h.width = i + 1
		}
	}
	var automatic []int
	for i, c := range columns {
		switch heading, given := format.heading(c.Name); {
		case !given:
			automatic = append(automatic, i)
		case heading == "":
		case !h.claim(i, c, h.cells, []string{heading}) && !h.claim(i, c, exact, []string{fold(heading)}):
			h.missing = append(h.missing, fmt.Sprintf("%q", heading))
		}
	}
	for _, i := range automatic {
		c := columns[i]
		found := slices.ContainsFunc([][]string{{c.Name}, c.Synonyms, c.Fallbacks}, func(names []string) bool {
			folded := make([]string, len(names))
			for n, name := range names {
				folded[n] = fold(name)
			}
			return h.claim(i, c, exact, folded) || h.claim(i, c, plain, folded)
		})
		if !found && c.Required {
			h.missing = append(h.missing, c.Name)
		}
	}
	return h
}

// claim gives a column the free cell whose heading is among names.
func (h *header) claim(i int, c Column, headings, names []string) bool {
	for place, heading := range headings {
		if !slices.Contains(names, heading) || slices.Contains(h.places, place) {
			continue
		}
		if first := h.places[i]; first >= 0 {
			h.clash = fmt.Errorf("columns %d (%s) and %d (%s) could both be the %s; rename one, or choose with columns: {%s: HEADING}",
				first+1, quote(h.cells[first]), place+1, quote(h.cells[place]), c.Name, c.Name)
			break
		}
		h.places[i] = place
		h.found++
	}
	return h.places[i] >= 0
}

// complete reports whether the row can be the header.
func (h *header) complete() bool { return h.found > 0 && len(h.missing) == 0 }

// lack explains why the best candidate is not the header.
func (h *header) lack() error {
	return fmt.Errorf("found no header with a column for %s; the nearest row is %s. Add a header, or name the columns with columns: {NAME: HEADING}",
		strings.Join(h.missing, ", "), quote(strings.Join(h.cells, ", ")))
}

// quote shows a user's text in a message, shortened and with control characters escaped.
func quote[T string | []byte](text T) string {
	const most = 120
	if len(text) > most {
		return fmt.Sprintf("%q...", text[:most])
	}
	return fmt.Sprintf("%q", text)
}
