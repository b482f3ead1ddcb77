package framework

import (
	"fmt"
	"time"
)

// Time is a bar's timestamp in Unix seconds. A bar of a day or longer is stamped midnight UTC of its
// exchange's date, so that no time zone can move it.
type Time int64

// Day is the length of a calendar day.
const Day Time = 24 * 60 * 60

// Date returns the timestamp of a daily bar.
func Date(year int, month time.Month, day int) Time {
	return Time(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix())
}

// UTC returns t as a standard library time.
func (t Time) UTC() time.Time { return time.Unix(int64(t), 0).UTC() }

// Local returns what clocks in a zone show at the instant t.
func (t Time) Local(zone *time.Location) Time {
	_, offset := t.UTC().In(zone).Zone()
	return t + Time(offset)
}

// FromLocal returns the instant at which clocks in a zone show t.
func (t Time) FromLocal(zone *time.Location) Time {
	year, month, day := t.UTC().Date()
	hour, minute, second := t.UTC().Clock()
	return Time(time.Date(year, month, day, hour, minute, second, 0, zone).Unix())
}

// AddMonths stops at the end of a shorter month, where time.AddDate would run into the next.
func (t Time) AddMonths(months int) Time {
	year, month, day := t.UTC().Date()
	timeOfDay := t - Date(year, month, day)
	month += time.Month(months)
	lastOfMonth := Date(year, month+1, 0)
	return min(Date(year, month, day), lastOfMonth) + timeOfDay
}

// String gives the date alone at midnight, and RFC 3339 otherwise.
func (t Time) String() string {
	if t%Day == 0 {
		return t.UTC().Format(time.DateOnly)
	}
	return t.UTC().Format(time.RFC3339)
}

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads the spellings that cannot be mistaken: year first, or the month in words.
func (t *Time) UnmarshalText(text []byte) error {
	for _, layout := range []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2-Jan-2006", "2 January 2006",
		"Jan 2, 2006", "January 2, 2006", time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04",
	} {
		if parsed, err := time.Parse(layout, string(text)); err == nil {
			*t = Time(parsed.Unix())
			return nil
		}
	}
	return fmt.Errorf("%q is not a date; write year-month-day, such as 2005-01-31", text)
}

// Period is a stretch of time that includes both its ends. An end that is not set is open.
type Period struct {
	From *Time `json:"from,omitempty" help:"the first date on which this applies"`
	To   *Time `json:"to,omitempty" help:"the last date on which this applies"`
}

// Holds reports whether t is in the period. A To that is a date includes that whole day.
func (p Period) Holds(t Time) bool {
	if p.From != nil && t < *p.From {
		return false
	}
	return p.To == nil || t <= *p.To || *p.To%Day == 0 && t < *p.To+Day
}

// InZone returns the period as it applies to an exchange's bars. For intraday bars, a date becomes that day in the
// zone. For longer ones, an instant becomes its date there. Doing it twice changes nothing more, nor does a nil zone.
func (p Period) InZone(zone *time.Location, intraday bool) Period {
	place := func(t *Time, last bool) *Time {
		switch {
		case t == nil || zone == nil || intraday != (*t%Day == 0):
			return t
		case !intraday:
			return new(Date(t.UTC().In(zone).Date()))
		case last:
			return new((*t + Day).FromLocal(zone) - 1)
		}
		return new(t.FromLocal(zone))
	}
	return Period{From: place(p.From, false), To: place(p.To, true)}
}

// Validate implements part.Validator.
func (p Period) Validate() error {
	if p.From != nil && !p.Holds(*p.From) {
		return fmt.Errorf("from (%v) is after to (%v)", *p.From, *p.To)
	}
	return nil
}
