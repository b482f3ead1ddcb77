package tabular

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ofSymbol joins a field and a symbol in the name of a column.
const ofSymbol = " of "

// group is the columns of one symbol in a wide table.
type group struct {
	symbol []byte
	places []int // by column; -1 if absent
}

// wideAt tries the wide layouts on a table whose row at line seemed to be an ordinary header, as one does that has
// Close twice, or the tickers C and V.
func (r *Reader) wideAt(t top, line int, h header) (header, int, bool) {
	main := r.withRole(Main)
	if main < 0 || h.labels != nil {
		return h, 0, false
	}
	if h.clash == nil && h.places[main] >= 0 && len(h.cells[h.places[main]]) > 1 && !h.unheaded {
		return h, 0, false
	}
	above, data := r.divide(t, line+1)
	if len(data.rows) == 0 {
		return h, 0, false
	}
	wide, ok := r.wide(above, data.rows)
	return wide, data.first, ok
}

// doubt refuses a header whose only price is a lone letter among unknown headings, since that may be a ticker.
func (r *Reader) doubt(h header) error {
	main, high := r.withRole(Main), r.withRole(High)
	if h.clash != nil || high < 0 || h.places[high] >= 0 || len(h.cells[h.places[main]]) > 1 ||
		h.found >= countFilled(h.cells) {
		return h.clash
	}
	name := r.columns[main].Name
	heading := h.cells[h.places[main]]
	if _, given := r.format.heading(name); given {
		return nil
	}
	return fmt.Errorf("%s may be the %s or a symbol; set columns: {%[2]s: %[3]s} or, "+
		"in a table with a column for each symbol, remove the other columns",
		quote(heading), name, heading)
}

// wide reads the headings of a table with columns for each symbol. The field and the symbol may be in two rows,
// in either order, or in one heading. With no field, a column holds the main one.
func (r *Reader) wide(above, data [][]string) (header, bool) {
	if r.withRole(Main) < 0 || r.ofKind(Text) < 0 || len(above) == 0 {
		return header{}, false
	}
	width := len(data[0])
	above = slices.Clone(above[max(0, len(above)-3):])
	for i, row := range above {
		above[i] = slices.Concat(row, make([]string, max(0, width-len(row))))[:width]
	}
	keys, ok := r.keys(above, data)
	if !ok {
		return keys, false
	}
	dateHeading := above[len(above)-1][keys.places[r.ofKind(Time)]]
	// pandas gives the name of the index a row of its own.
	above = slices.DeleteFunc(above, func(row []string) bool { return countFilled(keys.others(row)) == 0 })
	if len(above) == 0 {
		return keys, false
	}
	if first, second, paired := unpair(keys.others(above[len(above)-1])); paired {
		above = [][]string{first, second}
	}
	last := keys.others(above[len(above)-1])
	// A row of units says the same thing over every column.
	uniform := len(slices.Compact(slices.DeleteFunc(slices.Clone(last), isBlank))) == 1
	if len(above) > 1 && uniform && r.fieldCount(last) == 0 && r.fieldCount(above[len(above)-2][1:]) == 0 {
		above = above[:len(above)-1]
		last = keys.others(above[len(above)-1])
	}
	if len(above) > 1 {
		upper := keys.others(keys.spread(above[len(above)-2]))
		pairs := [][2][]string{{upper, last}, {last, upper}}
		if r.fieldCount(last) > r.fieldCount(upper) {
			slices.Reverse(pairs)
		}
		for _, pair := range pairs {
			if h, ok := r.grouped(keys, pair[0], pair[1]); ok && r.fieldCount(pair[0]) > 0 {
				return h, true
			}
		}
	}
	fields := make([]string, width)
	symbols := make([]string, width)
	for place, heading := range last {
		fields[place], symbols[place] = r.splitHeading(heading)
	}
	h, ok := r.grouped(keys, fields, symbols)
	if ok && 2*countFilled(symbols) > countFilled(last) && r.areTickers(symbols) {
		return h, true
	}
	isWide := r.declaredWide() || r.namesDates(dateHeading) && r.areTickers(last) && r.allSymbols(last, data)
	if !isWide {
		return keys, false
	}
	return r.grouped(keys, slices.Repeat([]string{r.columns[r.withRole(Main)].Name}, width), last)
}

// keys finds the date, and any time of day, that the symbols of a wide table share.
func (r *Reader) keys(above, data [][]string) (header, bool) {
	date := r.ofKind(Time)
	h := header{
		places: slices.Repeat([]int{-1}, len(r.columns)),
		cells:  make([]string, len(data[0])),
		width:  len(data[0]),
	}
	place := dateAt(data[0])
	if date < 0 || place < 0 {
		return h, false
	}
	h.places[date] = place
	h.cells[place] = r.columns[date].Name
	h.counted = place == 1 && len(data) > 1 &&
		integer([]byte(data[len(data)-1][0]))-integer([]byte(data[0][0])) == len(data)-1
	if clock := r.ofKind(Clock); clock >= 0 && place+1 < h.width && strings.Contains(data[0][place+1], ":") {
		h.places[clock] = place + 1
		h.cells[place+1] = above[len(above)-1][place+1]
	}
	return h, true
}

// others returns a row without its keys, or a row number before them.
func (h *header) others(row []string) []string {
	row = slices.Clone(row)
	for _, place := range h.places {
		if place >= 0 {
			row[place] = ""
		}
	}
	if h.counted {
		row[0] = ""
	}
	return row
}

// spread is others, with each of a spreadsheet's merged headings repeated over its columns.
func (h *header) spread(row []string) []string {
	row = h.others(row)
	for i := 1; i < len(row); i++ {
		row[i] = cmp.Or(row[i], row[i-1])
	}
	return row
}

// isField reports whether a heading names a column of numbers. A single letter is more likely a ticker.
func (r *Reader) isField(heading string) bool {
	folded := fold(heading)
	return len(folded) > 1 && r.fields[folded]
}

func (r *Reader) fieldCount(row []string) (n int) {
	for _, heading := range row {
		if r.isField(heading) {
			n++
		}
	}
	return n
}

var pythonPair = regexp.MustCompile(`^\('(.*)', '(.*)'\)$`)

// unpair gives back the two rows of headings that pandas joined, so that the ticker LOW is not taken for a field.
func unpair(headings []string) (first, second []string, paired bool) {
	first, second = make([]string, len(headings)), make([]string, len(headings))
	for place, heading := range headings {
		if pair := pythonPair.FindStringSubmatch(heading); pair != nil {
			first[place], second[place] = pair[1], pair[2]
		} else if heading != "" {
			return nil, nil, false
		}
	}
	return first, second, true
}

// splitHeading parts a heading such as Close_AAPL, AAPL.Close or ('Close', 'AAPL'), taking the longest field.
func (r *Reader) splitHeading(heading string) (field, symbol string) {
	heading = pythonPair.ReplaceAllString(heading, "$1|$2")
	if r.isField(heading) || len(heading) > 100 {
		return "", ""
	}
	for i := 1; i < len(heading)-1; i++ {
		if !strings.ContainsRune("_. |:-", rune(heading[i])) {
			continue
		}
		left, right := heading[:i], heading[i+1:]
		for _, pair := range [][2]string{{left, right}, {right, left}} {
			if r.isField(pair[0]) && len(pair[0]) > len(field) {
				field, symbol = pair[0], strings.TrimSpace(pair[1])
			}
		}
	}
	return field, symbol
}

// declaredWide reports whether the settings say that the headings are symbols.
func (r *Reader) declaredWide() bool {
	heading, _ := r.format.heading(r.columns[r.ofKind(Text)].Name)
	return heading == inHeadings
}

// ticker matches AAPL, ^GSPC, 0700.HK, AAPL US Equity, sh600000 and aapl.us, but not a word such as Bid or 振幅.
var ticker = regexp.MustCompile(`^([A-Z\d^][A-Z\d&._/:=^!-]*( .*)?|[a-z]*\.?\d{4,}\S*|[a-z-]+\.[a-z]{1,2})$`)

// areTickers reports whether most headings are spelt as symbols are. Words could as well be one symbol's fields.
func (r *Reader) areTickers(headings []string) bool {
	tickers := 0
	for _, heading := range headings {
		if ticker.MatchString(heading) {
			tickers++
		}
	}
	return r.declaredWide() || 2*tickers > countFilled(headings)
}

// namesDates reports whether we know the heading over a wide table's dates. If not, the others may be foreign too.
func (r *Reader) namesDates(heading string) bool {
	known := slices.Concat(slices.Concat(r.names[r.ofKind(Time)]...), slices.Concat(r.names[r.ofKind(Text)]...))
	given, _ := r.format.heading(r.columns[r.ofKind(Time)].Name)
	return slices.Contains(append(known, fold(given), "", "dates", "index", "unnamed0", "month"), fold(heading))
}

// allSymbols reports whether headings are those of symbols, rather than of one symbol's fields in words that we lack.
func (r *Reader) allSymbols(headings []string, data [][]string) bool {
	if _, given := r.format.heading(r.columns[r.withRole(Main)].Name); given {
		return false
	}
	var columns [][]float64
	known := 0
	for place, heading := range headings {
		if heading == "" {
			continue
		}
		// LOW and OPEN are tickers too.
		if r.isField(heading) && (len(heading) > 4 || heading != strings.ToUpper(heading)) && len(headings) < 20 {
			return false
		} else if r.fields[fold(heading)] {
			known++
		}
		values, faults := r.figuresAt(data, place)
		if 2*faults > len(data) {
			return false
		}
		columns = append(columns, values)
	}
	if len(columns) < 20 && r.withRole(High) >= 0 {
		if c, found := findCandle(columns); found && (c.continuous && len(columns) < 10 || c.narrow(columns)) {
			return false
		}
	}
	return len(columns) >= 2 && 2*known <= len(columns)
}

// grouped matches each symbol's fields as if they were a header of their own.
func (r *Reader) grouped(h header, fields, symbols []string) (header, bool) {
	var order []string
	placesOf := map[string][]int{}
	for place, symbol := range symbols {
		if symbol == "" {
			continue
		} else if placesOf[symbol] == nil {
			order = append(order, symbol)
		}
		placesOf[symbol] = append(placesOf[symbol], place)
	}
	keys := h.places
	h.places = slices.Clone(keys)
	h.cells = slices.Clone(h.cells)
	h.width = 0
	for _, symbol := range order {
		places := placesOf[symbol]
		own := make([]string, len(places))
		for i, place := range places {
			own[i] = fields[place]
			h.cells[place] = fields[place] + ofSymbol + symbol
			h.width = max(h.width, place+1)
		}
		found := r.match(own)
		g := group{[]byte(symbol), slices.Clone(keys)}
		if found.found == 0 {
			continue
		}
		for column, c := range r.columns {
			if i := found.places[column]; c.Kind == Number && i >= 0 {
				g.places[column] = places[i]
				h.places[column] = places[i]
			} else if c.Kind == Number && c.Required {
				return h, false
			}
		}
		if found.clash != nil {
			h.clash = fmt.Errorf("among the columns of %s, %w", quote(symbol), found.clash)
		}
		h.groups = append(h.groups, g)
	}
	h.places[r.ofKind(Text)] = keys[r.ofKind(Time)] // present, but taken from the group
	return h, len(h.groups) > 0
}
