package framework

import "math"

// Scaling brings some channels of a table to a size that suits a model. It is fitted on training rows.
type Scaling struct {
	// First is the first channel that it changes. Centre and Scale have a value for that one and each after it, up to
	// the last that it changes.
	First         int
	Centre, Scale []float32
	// Limit is the most that a scaled value can be, either way.
	Limit float32
	// Fill puts 0 in place of NaN.
	Fill bool
}

// Apply changes whole rows in place. A value becomes (value - Centre) * Scale, within the limit.
func (s *Scaling) Apply(rows []float32, channels int) {
	blank := float32(math.NaN())
	if s.Fill {
		blank = 0
	}
	for at := s.First; at < len(rows); at += channels {
		values := rows[at:][:len(s.Centre)]
		for j, value := range values {
			value = (value - s.Centre[j]) * s.Scale[j]
			switch {
			case value > s.Limit:
				value = s.Limit
			case value < -s.Limit:
				value = -s.Limit
			case value != value:
				value = blank
			}
			values[j] = value
		}
	}
}
