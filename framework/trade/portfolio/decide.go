package portfolio

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// decider is what a simulation keeps from one decision to the next.
type decider struct {
	decision framework.Decision
	// decidedAt is the place among the scores of the latest decision's step, plus 1.
	decidedAt int
	// actual, if not nil, is a real account that the strategy is shown in place of the simulation's.
	actual *Actual
	// readAccount says that the strategy has looked at its holdings or its money.
	readAccount bool
	band        band
	// aims are the decisions that overlap, if they are averaged.
	aims [][]framework.Weight
	// held has each symbol's weight at the latest decision, if that changes the whole portfolio.
	held []float64
}

// holdings are as the strategy sees them, which in a mirror is the other way round.
func (s *simulation) holdings() []framework.Weight {
	if s.actual != nil {
		return s.actual.Holdings
	}
	holdings := make([]framework.Weight, 0, len(s.open))
	for _, symbol := range s.open {
		if p := &s.positions[symbol]; p.units != 0 && symbol < len(s.Market.Series) {
			holdings = append(holdings, framework.Weight{Symbol: symbol, Weight: p.units * p.mark / s.base()})
		}
	}
	if s.Mirrored {
		mirror(holdings)
	}
	return holdings
}

func (s *simulation) showHoldings() []framework.Weight {
	s.readAccount = true
	return s.holdings()
}

func (s *simulation) showAccount() framework.Account {
	s.readAccount = true
	if s.actual != nil {
		return s.actual.Account
	}
	if s.Mirrored {
		return framework.Account{Equity: s.equity, Cash: 2*s.equity - s.cash}
	}
	return framework.Account{Equity: s.equity, Cash: s.cash}
}

func mirror(weights []framework.Weight) {
	for i := range weights {
		weights[i].Weight *= -1
	}
}

// decide asks the strategy for this step's weights, if a decision is due.
func (s *simulation) decide() error {
	s.decided = false
	if s.stopped() || s.base() <= 0 || !s.Rebalance.due(s.Market, s.First, s.step) {
		return nil
	}
	// Scores may come less often than bars, and a holiday must not put every later decision between two of them.
	latest := s.step - s.First
	for s.Scores[latest] == nil && latest > s.decidedAt {
		latest--
	}
	s.decidedAt = s.step - s.First + 1
	if s.holdsOn && s.Traits.Ranking && s.Scores[latest] == nil {
		return nil
	}
	scores := s.absences.scoresAt(s.Setup, s.First+latest)
	scores, shortsHidden := s.limiter.allow(scores, s.Market.TimeOf(s.step+s.enter.Ahead))
	weights, err := s.ask(scores)
	if err != nil {
		return err
	}
	if s.Band != nil {
		weights = s.band.apply(weights, scores, *s.Band)
	}
	s.limiter.idle.noteWanted(weights, shortsHidden)
	s.weights = s.limiter.apply(weights, s.step)
	if s.whole() {
		s.weights = s.stepTowards(s.weights)
	}
	if s.ownClock() { // each symbol is entered and left by the decisions at its own bars
		s.weights = s.absences.withoutAbsent(s.weights)
	}
	if s.Mirrored {
		mirror(s.weights)
	}
	s.decided = true
	return nil
}

func (s *simulation) ask(scores []framework.Score) ([]framework.Weight, error) {
	day := &s.decision
	day.Time = s.fill.Time
	day.Scores = scores
	day.History = s.Market.Until(s.step)
	day.Inputs = day.Inputs[:0]
	for _, input := range s.Inputs {
		day.Inputs.Add(input.Name, day.History.Input(input.Value))
	}
	weights, err := s.strategy.Weights(day, s.weights[:0])
	if err == nil {
		err = s.limiter.check(weights, s.step)
	}
	if s.result.decisions != nil && !s.readAccount {
		s.result.decisions[day.Time] = slices.Clone(weights)
	}
	return weights, err
}

// Replay returns the setup with the decisions that it gave in an earlier simulation, if that kept them and they did
// not depend on the account. Its scores must stay the same.
func (s Setup) Replay(earlier *Result) Setup {
	if replayed := (recording{earlier.decisions, s.Traits}); replayed.decisions != nil {
		s.NewStrategy = func() (framework.Strategy, error) { return replayed, nil }
		s.Traits = replayed.Traits()
	}
	earlier.decisions = nil
	return s
}

type recording struct {
	decisions map[framework.Time][]framework.Weight
	traits    framework.Traits
}

func (r recording) Traits() framework.Traits {
	r.traits.Slow = false
	return r.traits
}

func (r recording) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	return append(dst, r.decisions[day.Time]...), nil
}
