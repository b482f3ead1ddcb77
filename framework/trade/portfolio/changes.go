package portfolio

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// Change is another strategy, as a search may choose for each fold. Its fields are as in Setup.
type Change struct {
	Step              int
	Horizon, Foreseen int
	Limits
	NewStrategy func() (framework.Strategy, error)
	Traits      framework.Traits
	Inputs      framework.Named[framework.Field]
}

// ChangeAt is the change to this setup's strategy at a step.
func (s *Setup) ChangeAt(step int) Change {
	return Change{step, s.Horizon, s.Foreseen, s.Limits, s.NewStrategy, s.Traits, s.Inputs}
}

func (s *Setup) takeUp(change *Change) {
	s.Horizon, s.Foreseen = change.Horizon, change.Foreseen
	s.Limits = change.Limits
	s.NewStrategy = change.NewStrategy
	s.Traits = change.Traits
	s.Inputs = change.Inputs
}

// At is the setup with the strategy that is in force at a step, and no changes.
func (s Setup) At(step int) Setup {
	for i := range slices.Backward(s.Changes) {
		if s.Changes[i].Step <= step {
			s.takeUp(&s.Changes[i])
			break
		}
	}
	s.Changes = nil
	return s
}

// Stretches is the setup as it starts, and after each change.
func (s *Setup) Stretches() []*Setup {
	stretches := []*Setup{new(s.At(s.First))}
	for _, change := range s.Changes {
		stretches = append(stretches, new(s.At(change.Step)))
	}
	return stretches
}

// LongestHolding is the greatest HoldingBars of any stretch.
func (s *Setup) LongestHolding() (bars int) {
	for _, stretch := range s.Stretches() {
		bars = max(bars, stretch.HoldingBars())
	}
	return bars
}

// EverHedged reports whether the benchmark is traded in any stretch.
func (s *Setup) EverHedged() bool { return slices.ContainsFunc(s.Stretches(), (*Setup).Hedged) }
