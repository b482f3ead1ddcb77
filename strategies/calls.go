package strategies

import "github.com/candlebench/candlebench/framework"

// EqualWeight shares equity equally between the day's calls.
type EqualWeight struct{}

// Weights implements framework.Strategy.
func (EqualWeight) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	for _, score := range day.Scores {
		if score.Call != 0 {
			dst = append(dst, framework.Weight{Symbol: score.Symbol, Weight: float64(score.Call)})
		}
	}
	for i := range dst {
		dst[i].Weight /= float64(len(dst))
	}
	return dst, nil
}
