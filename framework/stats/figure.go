// Package stats holds the statistics of scores and returns, as pure functions. What is undefined is NaN.
package stats

import (
	"encoding/json"
	"math"
)

// Figure is a number that may be undefined: NaN in Go, null in JSON.
type Figure float64

// Undefined is the figure that cannot be computed.
func Undefined() Figure { return Figure(math.NaN()) }

// Defined reports whether the figure is a finite number.
func (f Figure) Defined() bool { return !math.IsNaN(float64(f)) && !math.IsInf(float64(f), 0) }

// MarshalJSON implements json.Marshaler.
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Figure) UnmarshalJSON(text []byte) error {
	*f = Undefined()
	return json.Unmarshal(text, (*float64)(f))
}

// Ratio is a/b, undefined if b is zero.
func Ratio[T int | float64](a, b T) Figure {
	if b == 0 {
		return Undefined()
	}
	return Figure(float64(a) / float64(b))
}

// UpperTail is the chance that a standard normal exceeds z.
func UpperTail(z Figure) Figure { return Figure(math.Erfc(float64(z)/math.Sqrt2) / 2) }
