package tabular

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// errUndecided marks a cell that can be read only once the rest of the file has been seen.
var errUndecided = errors.New("undecided")

var errNotNumber = errors.New("not a number")

var (
	nulls = []string{
		"", "null", "nan", "-nan", "na", "n/a", "n.a.", "#n/a", "#n/a n/a", "#na", "<na>", "none", "nil", "missing",
		`\n`, "-", "--", "–", "—", ".", "?",
	}
	currencies = []string{
		"US$", "AU$", "CA$", "HK$", "NZ$", "A$", "C$", "R$", "S$", "USD", "EUR", "GBP", "JPY", "CHF", "AUD", "CAD",
		"INR", "Rs.", "Rs", "kr", "zł",
	}
	// units are the words for shares and for money that follow a number. Lots are not among them, as their size varies.
	units = []string{"株", "股", "주", "shares", "шт.", "шт", "円", "元", "원", "руб.", "руб"}
	// myriads are the multiples by which China, Japan and Korea count.
	myriads   = map[string]string{"万": "e4", "萬": "e4", "만": "e4", "亿": "e8", "億": "e8", "억": "e8"}
	exponents = map[byte]string{'k': "e3", 'K': "e3", 'M': "e6", 'B': "e9", '%': "e-2"}
)

// numbers reads the numbers of one file, which share a decimal mark.
type numbers struct {
	mark    byte   // 0 until a setting or a cell shows it
	because string // what showed it
}

func (n *numbers) parse(cell []byte) (float64, error) {
	special := func(c byte) bool { return !isDigit(c) && c != '-' && (c != '.' || n.mark != '.') }
	if !slices.ContainsFunc(cell, special) {
		if value, err := strconv.ParseFloat(string(cell), 64); err == nil {
			return value, nil
		}
	}
	cell = trim(cell)
	parts := dissect(cell)
	if n.mark != 0 {
		if value, ok := parts.value(n.mark); ok {
			return value, nil
		}
	}
	point, pointFits := parts.value('.')
	comma, commaFits := parts.value(',')
	switch {
	case !pointFits && !commaFits:
		if isNull(cell) {
			return math.NaN(), nil
		}
		return 0, fmt.Errorf("%s is %w; correct it or leave the cell empty", quote(cell), errNotNumber)
	case n.mark != 0:
		return 0, fmt.Errorf("%s does not fit the decimal mark %q, which %s shows; use one mark throughout",
			quote(cell), n.mark, n.because)
	case pointFits && commaFits && point != comma:
		return 0, errUndecided
	case pointFits && commaFits:
		return point, nil
	case pointFits:
		n.mark = '.'
		n.because = quote(cell)
		return point, nil
	default:
		n.mark = ','
		n.because = quote(cell)
		return comma, nil
	}
}

// ParseNumber reads one number from a Text cell, and gives NaN for anything else. A mark that could be for decimals or
// thousands is settled by the format; failing that, a point is a decimal mark and a comma is unclear.
func ParseNumber(text string, format Format) float64 {
	value, err := new(numbers).parse([]byte(text))
	if mark := format.mark(); err != nil && (mark != 0 || !bytes.ContainsRune([]byte(text), ',')) {
		value, err = (&numbers{mark: cmp.Or(mark, '.')}).parse([]byte(text))
	}
	if err != nil {
		return math.NaN()
	}
	return value
}

// numeral is a number's text without its ornaments.
type numeral struct {
	negative bool
	digits   []byte // with their decimal and thousands marks
	exponent string
}

func dissect(cell []byte) numeral {
	var n numeral
	if len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')' {
		n.negative = true
		cell = cell[1 : len(cell)-1]
	}
	if last := len(cell) - 1; last > 0 && cell[last] == '-' && cell[0] != '-' {
		n.negative = true
		cell = cell[:last]
	}
	cell = trimCurrency(cell)
	for _, sign := range []string{"-", "−", "–", "+"} {
		if rest, found := bytes.CutPrefix(cell, []byte(sign)); found {
			n.negative = n.negative || sign != "+"
			cell = trimCurrency(rest)
			break
		}
	}
	if e := bytes.IndexAny(cell, "eE"); e > 0 {
		cell, n.exponent = cell[:e], string(cell[e:])
	} else if last := len(cell) - 1; last > 0 && !isDigit(cell[last]) && exponents[cell[last]] != "" {
		cell, n.exponent = trim(cell[:last]), exponents[cell[last]]
	} else if start := len(cell) - len("万"); start > 0 && myriads[string(cell[start:])] != "" {
		cell, n.exponent = trim(cell[:start]), myriads[string(cell[start:])]
	}
	n.digits = cell
	return n
}

func trimCurrency(cell []byte) []byte {
	if len(cell) == 0 || isDigit(cell[len(cell)-1]) && (isDigit(cell[0]) || cell[0] == '-') {
		return cell
	}
	if cell[0] != '$' {
		for _, unit := range units {
			cell = bytes.TrimSuffix(cell, []byte(unit))
		}
		for _, name := range currencies {
			cell = bytes.TrimSuffix(bytes.TrimPrefix(cell, []byte(name)), []byte(name))
		}
	}
	return bytes.TrimFunc(cell, func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) })
}

// value reads the numeral with the given decimal mark, if it can be.
func (n numeral) value(mark byte) (float64, bool) {
	whole, fraction, _ := bytes.Cut(n.digits, []byte{mark})
	if len(whole)+len(fraction) == 0 || leadingDigits(fraction) < len(fraction) {
		return 0, false
	}
	text := make([]byte, 0, 32)
	var groupMark rune
	for len(whole) > 0 {
		size := leadingDigits(whole)
		text = append(text, whole[:size]...)
		whole = whole[size:]
		next, width := utf8.DecodeRune(whole)
		// Groups before the last may be pairs, as in India's 1,23,45,678.
		switch first, last := groupMark == 0, len(whole) == 0; {
		case first && last:
		case last && size == 3:
		case first && size >= 1 && size <= 3 && text[0] != '0' &&
			strings.ContainsRune(".,'’ \u00a0\u202f\u2009", next) && len(whole) > width,
			!first && (size == 2 || size == 3) && next == groupMark && len(whole) > width:
			groupMark = next
			whole = whole[width:]
		default:
			return 0, false
		}
	}
	text = append(text, '.')
	text = append(text, fraction...)
	text = append(text, n.exponent...)
	value, err := strconv.ParseFloat(string(text), 64)
	if n.negative {
		value = -value
	}
	return value, err == nil
}

func isDigit(c byte) bool { return c-'0' < 10 }

func leadingDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// trim removes spaces of every kind, with the invisible ones that come from web pages and joined files.
func trim(cell []byte) []byte {
	const visible = '~' - '!' + 1 // ASCII characters, from ! on
	if last := len(cell) - 1; last < 0 || cell[0]-'!' < visible && cell[last]-'!' < visible {
		return cell
	}
	return bytes.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '\x1a'
	})
}
