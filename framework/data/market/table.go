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
	// PeriodLag and Forecasts are for a table that has both dates and periods.
	PeriodLag *Age `json:"period_lag" help:"how long after its period's end a row became known, if its own date is missing or too early, such as 90d"`
	Forecasts bool `json:"forecasts,omitempty" help:"the rows are forecasts, so their periods may end after their dates"`
	tabular.Format
}

func (t Table) check() error {
	err := t.readerFormat("").Check(nil)
	if t.Lag != nil && *t.Lag == forever || t.PeriodLag != nil && *t.PeriodLag == forever {
		err = framework.Inputf("a lag cannot be forever; write a length such as 45d")
	}
	if t.PeriodLag != nil && t.Forecasts {
		err = framework.Inputf("period_lag is for reports, and cannot date forecasts; remove one of the two")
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

// Age is a length of calendar time, written as 30min, 12h, 45d, 2w, 6m, 1y or forever.
type Age struct {
	count int
	unit  byte // the unit's first letter, or n for minutes
}

var (
	forever   = Age{unit: 'f'}
	ageSyntax = regexp.MustCompile(`^(\d{1,5}) ?([hdwmy]|(?:min|minute|hour|day|week|month|year)s?)$`)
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
		if strings.HasPrefix(parts[2], "min") {
			a.unit = 'n'
		}
	default:
		return fmt.Errorf("%q is not a length of time; write whole minutes, hours, days, weeks, months or years, "+
			"as 30min, 12h, 45d, 2w, 6m or 1y, or for max_age, forever", text)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (a Age) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

func (a Age) String() string {
	if a == forever {
		return "forever"
	}
	if a.unit == 'n' {
		return fmt.Sprintf("%dmin", a.count)
	}
	return fmt.Sprintf("%d%c", a.count, a.unit)
}

// isUnder counts months as long ones.
func (a Age) isUnder(length framework.Time) bool {
	july := framework.Date(2001, 7, 1)
	return a.after(july)-july < length
}

// after returns the time that is this long after another.
func (a Age) after(t framework.Time) framework.Time {
	switch count := framework.Time(a.count); a.unit {
	case 'n':
		return t + count*framework.Day/(24*60)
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
