package strategies

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// Given takes the scores for the weights. It holds them until the next date that has scores.
type Given struct{}

// Traits implements framework.Declarer.
func (Given) Traits() framework.Traits {
	return framework.Traits{Ranking: true, Whole: true, Literal: true, MaxWeight: math.Inf(1)}
}

// Weights implements framework.Strategy.
func (Given) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	for _, score := range day.Scores {
		if weight := score.Value + day.Neutral; weight != 0 {
			dst = append(dst, framework.Weight{Symbol: score.Symbol, Weight: weight})
		}
	}
	return dst, nil
}
