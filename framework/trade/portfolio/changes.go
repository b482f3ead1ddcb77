package portfolio

import (
	"context"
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

// change takes up the next of the setup's changes.
func (s *simulation) change(ctx context.Context) error {
	before := s.pace()
	if !s.whole() {
		s.held = nil
	}
	s.dismiss()
	s.takeUp(&s.Changes[0])
	s.Changes = s.Changes[1:]
	err := s.engage(ctx)
	s.superseded = s.superseded || s.pace() != before
	return err
}

// pace is what decides the size and the life of a tranche.
type pace struct {
	rebalance Cadence
	bars      int
	whole     bool
}

func (s *Setup) pace() pace { return pace{s.Rebalance, s.HoldingBars(), s.whole()} }

// leaveSuperseded leaves all tranches as the first decision at a new pace is entered. Old and new are of different
// sizes, so together they could hold twice the capital.
func (s *simulation) leaveSuperseded() {
	if !s.superseded || !s.decided {
		return
	}
	for _, old := range s.tranches {
		for _, l := range old.legs {
			s.release(l, int(l.bars))
		}
	}
	s.tranches = nil
	s.superseded = false
}
