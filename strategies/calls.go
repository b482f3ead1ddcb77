package strategies

import "github.com/candlebench/candlebench/framework"

// EqualWeight shares equity equally between the day's calls.
type EqualWeight struct{}

// Weights implements framework.Strategy.
func (EqualWeight) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	dst = calls(day, dst, 1)
	for i := range dst {
		dst[i].Weight /= float64(len(dst))
	}
	return dst, nil
}

// UnitStake is Ghoshal and Roberts' backtest, which adds up the calls' signed returns. It can be levered
// hundreds of times.
type UnitStake struct {
	Stake float64 `json:"stake" above:"0" help:"share of the starting capital on each call"`
}

// Weights implements framework.Strategy.
func (u UnitStake) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	return calls(day, dst, u.Stake), nil
}

// Additive implements framework.Additive.
func (UnitStake) Additive() {}

// calls gives each call the same size.
func calls(day *framework.Decision, dst []framework.Weight, size float64) []framework.Weight {
	for _, score := range day.Scores {
		if score.Call != 0 {
			dst = append(dst, framework.Weight{Symbol: score.Symbol, Weight: size * float64(score.Call)})
		}
	}
	return dst
}
