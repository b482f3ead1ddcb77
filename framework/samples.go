package framework

import "math"

// Layout is the shape of a model's input.
type Layout struct {
	// Encoding names how bars became channels, such as "standardised".
	Encoding string
	// Channels names a table's columns, such as open, high, low, close.
	Channels []string
	// Window is the number of rows in a sample.
	Window int
	// Unscaled counts the last channels, which a sample's shift and scale leave alone: all but the prices.
	Unscaled int
}

// Width is the number of values in a sample.
func (l Layout) Width() int { return l.Window * len(l.Channels) }

// Table holds one row of channels a bar. A symbol's bars are consecutive rows, oldest first.
type Table struct {
	Layout
	Values []float32
	// Scaling, if not nil, is applied by a Runner before a model is shown the values. Inside a model it is nil.
	// Tables that differ only in this share their Values, so that each fold can have a scaling of its own.
	Scaling *Scaling
}

// Samples are views of a table, in order of time. Sample i is the Window rows that end at
// Rows[i], each price taken as (value - Shift[i]) * Scale[i].
type Samples struct {
	*Table
	Rows         []int32
	Shift, Scale []float32
	Times        []Time
	// Symbols tell one instrument from another; they are the same in every job of a run.
	Symbols []int32
	// Names has the name of each number in Symbols. Inside a model, those that its job has not met are empty.
	Names []string
	// Extras are the config's features.groups and features.extras.
	Extras []Extra
}

// Extra is an unscaled value for each sample, at its last bar.
type Extra struct {
	Name string
	Categories
	// Values are NaN where they are missing.
	Values []float64
}

// Text is the category of sample i, or empty if that is missing or the values are numbers.
func (e Extra) Text(i int) string {
	if len(e.Categories) == 0 || math.IsNaN(e.Values[i]) {
		return ""
	}
	return e.Categories[int(e.Values[i])]
}

// Name is the symbol of sample i, such as AAPL, or empty if the samples have no names.
func (s Samples) Name(i int) string {
	if len(s.Names) == 0 {
		return ""
	}
	return s.Names[s.Symbols[i]]
}

// Extra finds a group or an extra by its name in the config.
func (s Samples) Extra(name string) (Extra, error) {
	for _, extra := range s.Extras {
		if extra.Name == name {
			return extra, nil
		}
	}
	return Extra{}, Inputf("the model needs %q; add it to features.groups or features.extras", name)
}

// Len is the number of samples.
func (s Samples) Len() int { return len(s.Rows) }

// Dates yields the samples of each date, as from and to for Slice.
func (s Samples) Dates(yield func(from, to int) bool) {
	for from, to := 0, 0; from < s.Len(); from = to {
		for to < s.Len() && s.Times[to] == s.Times[from] {
			to++
		}
		if !yield(from, to) {
			return
		}
	}
}

// Raw returns sample i's rows before shift and scale, oldest first. Do not change them.
func (s Samples) Raw(i int) []float32 {
	end := (int(s.Rows[i]) + 1) * len(s.Channels)
	return s.Values[end-s.Width() : end : end]
}

// Read writes sample i's Width values into dst: the oldest bar's channels first.
func (s Samples) Read(i int, dst []float32) {
	raw := s.Raw(i)
	if s.Unscaled == len(s.Channels) {
		copy(dst[:len(raw)], raw)
		return
	}
	shift := s.Shift[i]
	scale := s.Scale[i]
	dst = dst[:len(raw)]
	for j, v := range raw {
		dst[j] = (v - shift) * scale
	}
	for end := len(s.Channels); s.Unscaled > 0 && end <= len(raw); end += len(s.Channels) {
		copy(dst[end-s.Unscaled:end], raw[end-s.Unscaled:end])
	}
}

// At is one of the values that Read gives.
func (s Samples) At(i, value int) float32 {
	if s.Unscaled > 0 && value%len(s.Channels) >= len(s.Channels)-s.Unscaled {
		return s.Raw(i)[value]
	}
	return (s.Raw(i)[value] - s.Shift[i]) * s.Scale[i]
}

// Slice returns samples from to to-1, sharing memory.
func (s Samples) Slice(from, to int) Samples {
	return Samples{
		Table:   s.Table,
		Rows:    s.Rows[from:to],
		Shift:   s.Shift[from:to],
		Scale:   s.Scale[from:to],
		Times:   s.Times[from:to],
		Symbols: s.Symbols[from:to],
		Names:   s.Names,
		Extras:  s.mapExtras(func(values []float64) []float64 { return values[from:to] }),
	}
}

// Pick returns a copy of the listed samples, on the same table.
func (s Samples) Pick(index []int32) Samples {
	return Samples{
		Table:   s.Table,
		Rows:    Pick(s.Rows, index),
		Shift:   Pick(s.Shift, index),
		Scale:   Pick(s.Scale, index),
		Times:   Pick(s.Times, index),
		Symbols: Pick(s.Symbols, index),
		Names:   s.Names,
		Extras:  s.mapExtras(func(values []float64) []float64 { return Pick(values, index) }),
	}
}

func (s Samples) mapExtras(change func(values []float64) []float64) (extras []Extra) {
	for _, extra := range s.Extras {
		extra.Values = change(extra.Values)
		extras = append(extras, extra)
	}
	return extras
}

// Examples are samples with their outcomes.
type Examples struct {
	Samples
	// Classes are 1 for up and 0 for down.
	Classes []uint8
	// Returns are the values that the classes came from: forward returns, as fractions, or what the label makes
	// of them. Only a model that asks for whole dates meets NaN here, for a sample with no outcome.
	Returns []float32
	// Weights say how much each example counts. They are positive, with a mean of 1, or nil if all count alike.
	Weights []float32
}

// Labelled reports whether example i has an outcome. One that has none is there only as a peer of the others.
func (e Examples) Labelled(i int) bool { return e.Returns == nil || !math.IsNaN(float64(e.Returns[i])) }

// Part returns examples from to to-1, sharing memory.
func (e Examples) Part(from, to int) Examples {
	part := Examples{Samples: e.Slice(from, to), Classes: e.Classes[from:to], Returns: e.Returns[from:to]}
	if e.Weights != nil {
		part.Weights = e.Weights[from:to]
	}
	return part
}

// Weight is how much example i counts.
func (e Examples) Weight(i int) float64 {
	if e.Weights == nil {
		return 1
	}
	return float64(e.Weights[i])
}

// Pick returns a copy of the listed examples, on the same table.
func (e Examples) Pick(index []int32) Examples {
	picked := Examples{Samples: e.Samples.Pick(index), Classes: Pick(e.Classes, index), Returns: Pick(e.Returns, index)}
	if e.Weights != nil {
		picked.Weights = Pick(e.Weights, index)
	}
	return picked
}

// Pick returns the values at the listed places.
func Pick[T any](values []T, index []int32) []T {
	picked := make([]T, len(index))
	for i, at := range index {
		picked[i] = values[at]
	}
	return picked
}
