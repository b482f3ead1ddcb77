package framework

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Span is a length in calendar time or in bars, written as 1y, 6m, 2w, 10d or 250b.
type Span struct {
	Count int
	Unit  byte
}

var spanSyntax = regexp.MustCompile(`^([1-9]\d{0,7}) ?(y|m|w|d|b|(?:year|month|week|day|bar)s?)$`)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Span) UnmarshalText(text []byte) error {
	parts := spanSyntax.FindStringSubmatch(strings.ToLower(string(text)))
	if parts == nil {
		return fmt.Errorf("%q is not a length; write whole years, months, weeks, days or bars, as 1y, 6m, "+
			"2w, 10d or 250b", text)
	}
	count, err := strconv.Atoi(parts[1])
	*s = Span{count, parts[2][0]}
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (s Span) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%d%c", s.Count, s.Unit), nil }

// Shift returns the time that is the given number of spans after another.
func (s Span) Shift(market *Market, from Time, spans int) Time {
	n := s.Count * spans
	switch s.Unit {
	case 'b':
		if step := max(0, market.StepAt(from)+n); step < len(market.Calendar) {
			return market.Calendar[step]
		}
		return market.Calendar[len(market.Calendar)-1] + 1
	case 'y':
		return from.AddMonths(12 * n)
	case 'm':
		return from.AddMonths(n)
	case 'w':
		n *= 7
	}
	return from + Time(n)*Day
}

// Between is how many spans lie between two times. A month or a year has its mean length.
func (s Span) Between(market *Market, from, to Time) float64 {
	if s.Unit == 'b' {
		return float64(market.StepAt(to)-market.StepAt(from)) / float64(s.Count)
	}
	return float64(to-from) / float64(Day) / daysIn[s.Unit] / float64(s.Count)
}

var daysIn = map[byte]float64{'d': 1, 'w': 7, 'm': 365.25 / 12, 'y': 365.25}
