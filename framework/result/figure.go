package result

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

// Interval is a 95% confidence interval.
type Interval [2]Figure

// Measured is an estimate as results give it.
type Measured struct {
	Value    Figure   `json:"value"`
	Interval Interval `json:"interval"`
}

// Times is the estimate in another unit. The factor must be positive.
func (m Measured) Times(factor float64) Measured {
	f := Figure(factor)
	return Measured{f * m.Value, Interval{f * m.Interval[0], f * m.Interval[1]}}
}
