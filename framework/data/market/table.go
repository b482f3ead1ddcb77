package market

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

// Table is an entry of market.tables.
type Table struct {
	Path   string   `json:"path" kind:"path" required:"true" help:"a table by symbol, by date or both"`
	Lag    *Age     `json:"lag" help:"how long after its date a value became known, such as 45d; 0d if on that date"`
	MaxAge *Age     `json:"max_age" help:"how long a value lasts once known, such as 6m, or forever; by default, judged by the gaps between rows"`
	Name   string   `json:"name" help:"the field that a table with a column for each symbol holds; by default, the file's name"`
	Text   []string `json:"text" help:"columns to read as text, whatever they look like"`
	tabular.Format
}

func (t Table) check() error {
	err := t.readerFormat("").Check(nil)
	if t.Lag != nil && *t.Lag == forever {
		err = framework.Inputf("lag cannot be forever; write a length such as 45d")
	}
	if err != nil {
		return fmt.Errorf("tables: %s: %w", t.Path, err)
	}
	return nil
}

// readerFormat leaves out the columns, which the reader is given by place.
func (t Table) readerFormat(marketZone string) tabular.Format {
	format := t.Format
	format.Columns = nil
	if format.Timezone == "" {
		format.Timezone = marketZone
	}
	return format
}

// Age is a length of calendar time, written as 12h, 45d, 2w, 6m, 1y or forever.
type Age struct {
	count int
	unit  byte
}

var (
	forever   = Age{unit: 'f'}
	ageSyntax = regexp.MustCompile(`^(\d{1,5}) ?([hdwmy]|(?:hour|day|week|month|year)s?)$`)
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Age) UnmarshalText(text []byte) error {
	typed := strings.ToLower(string(text))
	switch parts := ageSyntax.FindStringSubmatch(typed); {
	case typed == "forever":
		*a = forever
	case typed == "0":
		*a = Age{0, 'd'}
	case parts != nil:
		count, _ := strconv.Atoi(parts[1]) // the syntax allows only a few digits
		*a = Age{count, parts[2][0]}
	default:
		return fmt.Errorf("%q is not a length of time; write whole hours, days, weeks, months or years, "+
			"as 12h, 45d, 2w, 6m or 1y, or for max_age, forever", text)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (a Age) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

func (a Age) String() string {
	if a == forever {
		return "forever"
	}
	return fmt.Sprintf("%d%c", a.count, a.unit)
}

// after returns the time that is this long after another.
func (a Age) after(t framework.Time) framework.Time {
	switch count := framework.Time(a.count); a.unit {
	case 'h':
		return t + count*framework.Day/24
	case 'd':
		return t + count*framework.Day
	case 'w':
		return t + count*week
	case 'm':
		return t.AddMonths(a.count)
	case 'y':
		return t.AddMonths(12 * a.count)
	}
	return math.MaxInt64
}
