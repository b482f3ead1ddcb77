package portfolio

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// Cause is a reason for capital to stay in cash.
type Cause int

// The causes, in the order in which they act.
const (
	NoPositions  Cause = iota // the strategy wanted nothing
	SmallWeights              // or less than all the equity
	BannedShorts
	WeightCap
	Exposures // the limits by group and by beta
	OtherLimits
	NoBar
	WholeLots
	NoLiquidity // too little volume, or a locked limit
	Causes
)

// Idle is the mean share of equity that each cause kept in cash.
type Idle [Causes]float64

// idleSums gathers Idle. The first causes are counted at each decision, and the last at each step.
type idleSums struct {
	Idle
	decisions, steps int
}

func (sums idleSums) means() Idle {
	means := sums.Idle
	for cause := range NoLiquidity {
		means[cause] /= float64(max(1, sums.decisions))
	}
	means[NoLiquidity] /= float64(max(1, sums.steps))
	return means
}

// noteWanted counts a decision, given what the strategy asked for and whether any short call was kept from it.
func (sums *idleSums) noteWanted(weights []framework.Weight, shortsHidden bool) {
	sums.decisions++
	switch {
	case len(weights) > 0:
		sums.Idle[SmallWeights] += max(0, 1-gross(weights))
	case shortsHidden:
		sums.Idle[BannedShorts]++
	default:
		sums.Idle[NoPositions]++
	}
}

func gross(weights []framework.Weight) float64 {
	sum := 0.0
	for _, w := range weights {
		sum += math.Abs(w.Weight)
	}
	return sum
}
