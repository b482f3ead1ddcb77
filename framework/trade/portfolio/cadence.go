package portfolio

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

// Cadence is the number of bars from one decision to the next, or one of the calendar's periods.
type Cadence int

// The periods, at whose last bars decisions are made.
const (
	Week Cadence = -1 - iota
	Month
	Quarter
)

var periods = map[Cadence]struct {
	name    string
	perYear float64
}{Week: {"week", 52}, Month: {"month", 12}, Quarter: {"quarter", 4}}

const longestCadence = 5000

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Cadence) UnmarshalText(text []byte) error {
	for cadence, period := range periods {
		if strings.TrimSuffix(strings.ToLower(string(text)), "ly") == period.name {
			*c = cadence
			return nil
		}
	}
	bars, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !(bars >= 1 && bars <= longestCadence) || bars != math.Trunc(bars) {
		return fmt.Errorf("expected week, month, quarter, or a whole number of bars from 1 to %d; found %q",
			longestCadence, text)
	}
	*c = Cadence(bars)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (c Cadence) MarshalText() ([]byte, error) {
	if c.byCalendar() {
		return []byte(periods[c].name), nil
	}
	return strconv.AppendInt(nil, int64(c), 10), nil
}

// MarshalJSON writes bars as a number.
func (c Cadence) MarshalJSON() ([]byte, error) {
	if c.byCalendar() {
		return json.Marshal(periods[c].name)
	}
	return json.Marshal(int(c))
}

// UnmarshalJSON reads a number or a text.
func (c *Cadence) UnmarshalJSON(text []byte) error {
	return c.UnmarshalText([]byte(strings.Trim(string(text), `"`)))
}

func (c Cadence) byCalendar() bool { return c < 0 }

func (c Cadence) usual(market *framework.Market) int {
	if c.byCalendar() {
		return max(1, int(math.Round(market.BarsPerYear/periods[c].perYear)))
	}
	return int(c)
}

// due reports whether a decision is made at a step of a test that starts at another. The calendar counts as known
// in advance, so a period's last bar is known to be so.
func (c Cadence) due(market *framework.Market, first, step int) bool {
	if !c.byCalendar() {
		return (step-first)%int(c) == 0
	}
	return c.number(market.Calendar[step]) != c.number(market.TimeOf(step+1))
}

// next guesses when the first decision after the market's last bar will be.
func (c Cadence) next(market *framework.Market, first int) framework.Time {
	last := len(market.Calendar) - 1
	if !c.byCalendar() {
		return market.TimeOf(last + int(c) - (last-first)%int(c))
	}
	t := market.TimeOf(last + 1)
	for c.number(market.After(t)) == c.number(t) {
		t = market.After(t)
	}
	return t
}

// cameUnforeseen reports whether the bar before the last ended a period, and that could not be known on the day.
func (c Cadence) cameUnforeseen(market *framework.Market, first int) bool {
	last := len(market.Calendar) - 1
	if !c.byCalendar() || last <= first {
		return false
	}
	then := &framework.Market{Calendar: market.Calendar[:last], Holidays: market.Holidays}
	return c.due(market, first, last-1) && !c.due(then, first, last-1)
}

// number is the same for all the times of one period.
func (c Cadence) number(t framework.Time) int {
	year, month, _ := t.UTC().Date()
	switch c {
	case Week:
		year, week := t.UTC().ISOWeek()
		return 100*year + week
	case Month:
		return 12*year + int(month)
	default:
		return 4*year + (int(month)-1)/3
	}
}
