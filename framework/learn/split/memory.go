package split

import (
	"fmt"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

// Memory is how far back a fold trains: a Span, or all the way if that is zero, written "expanding".
type Memory struct{ framework.Span }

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
