package split

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/candlebench/candlebench/framework"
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

// shift returns the time that is the given number of spans after another.
func (s Span) shift(market *framework.Market, from framework.Time, spans int) framework.Time {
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
	return from + framework.Time(n)*framework.Day
}

// Memory is how far back a fold trains: a Span, or all the way if that is zero, written "expanding".
type Memory struct{ Span }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Memory) UnmarshalText(text []byte) error {
	if strings.EqualFold(string(text), "expanding") {
		*m = Memory{}
		return nil
	}
	if err := m.Span.UnmarshalText(text); err != nil {
		return fmt.Errorf(`%w, or "expanding"`, err)
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (m Memory) MarshalText() ([]byte, error) {
	if m.Count == 0 {
		return []byte("expanding"), nil
	}
	return m.Span.MarshalText()
}
