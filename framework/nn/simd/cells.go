package simd

// Step is what a recurrent cell holds at one time step, with an element for each unit of each sample. The
// arrays have one length, a multiple of Lanes.
type Step struct {
	// Gates are given as weighted sums. The forward pass activates them in place, and the backward pass then
	// replaces them with the gradients of those sums.
	Gates [4][]float32
	// Before is the state that the step starts from, and After the one that it gives. Without a backward pass
	// they may be the same array, and so may CellBefore and Cell.
	Before, After []float32
	// Only an LSTM has a cell. Squashed is its tanh.
	CellBefore, Cell, Squashed []float32
}

// LSTM takes a step. The gates are input, forget, output and candidate.
func (s *Step) LSTM() {
	input := s.Gates[0]
	forget := s.Gates[1]
	output := s.Gates[2]
	candidate := s.Gates[3]
	requireLanes(input, forget, output, candidate, s.After, s.CellBefore, s.Cell, s.Squashed)
	for _, gate := range s.Gates[:3] {
		sigmoidCurve.apply(gate, gate)
	}
	tanhCurve.apply(candidate, candidate)
	active.lstmCell(s.Cell, s.CellBefore, input, forget, candidate)
	tanhCurve.apply(s.Squashed, s.Cell)
	active.multiply(s.After, output, s.Squashed)
}

// LSTMGrad turns the gradients of After and Cell into those of Before and CellBefore, less what passes
// through the gates.
func (s *Step) LSTMGrad(state, cell []float32) {
	requireLanes(state, cell, s.CellBefore, s.Squashed, s.Gates[0], s.Gates[1], s.Gates[2], s.Gates[3])
	active.lstmGrad(state, cell, s.CellBefore, s.Squashed, s.Gates[0], s.Gates[1], s.Gates[2], s.Gates[3])
	clear(state)
}

// GRU takes a step. The gates are reset, update, and the candidate's sums of the input and of the state; reset
// scales the last.
func (s *Step) GRU() {
	reset := s.Gates[0]
	update := s.Gates[1]
	candidate := s.Gates[2]
	recalled := s.Gates[3]
	requireLanes(reset, update, candidate, recalled, s.Before, s.After)
	sigmoidCurve.apply(reset, reset)
	sigmoidCurve.apply(update, update)
	active.gruCandidate(candidate, reset, recalled)
	tanhCurve.apply(candidate, candidate)
	active.gruState(s.After, s.Before, update, candidate)
}

// GRUGrad turns the gradient of After into that of Before, less what passes through the gates.
func (s *Step) GRUGrad(state []float32) {
	requireLanes(state, s.Before, s.Gates[0], s.Gates[1], s.Gates[2], s.Gates[3])
	active.gruGrad(state, s.Before, s.Gates[0], s.Gates[1], s.Gates[2], s.Gates[3])
}
