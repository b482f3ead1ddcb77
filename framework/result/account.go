package result

import (
	"github.com/candlebench/candlebench/framework"
)

// Benchmark is what the models are compared with.
type Benchmark struct {
	Name   string `json:"name"`
	Period Period `json:"period"`
	Performance
}

// Universe is the symbols held in equal weights without costs, and how that did against the market's own benchmark.
type Universe struct {
	Performance
	Relative
}

// Portfolio is the simulated account, after costs.
type Portfolio struct {
	Performance
	Relative
	// Exposure is the mean gross value held, as a share of equity.
	Exposure    Figure `json:"exposure"`
	MaxExposure Figure `json:"max_exposure"`
	// Turnover is the value bought and sold in a year, as a multiple of equity.
	Turnover     Figure                    `json:"turnover"`
	CostsPaid    Figure                    `json:"costs_paid"`
	Costs        framework.Named[CostPaid] `json:"costs"`
	Interest     Figure                    `json:"interest"`
	Dividends    Figure                    `json:"dividends"`
	BreakEvenBPS Figure                    `json:"break_even_bps"`
	Ruined       bool                      `json:"ruined"`
	// Unfilled counts the entries for which the symbol had no bar.
	Unfilled int     `json:"unfilled"`
	Suspect  Suspect `json:"suspect"`
	Stopped  Stopped `json:"stopped"`
	// InCash says why the account was mostly in cash, if it was.
	InCash string `json:"in_cash,omitempty"`
}

// CostPaid is one cost, in money and as a share of all.
type CostPaid struct {
	Paid  Figure `json:"paid"`
	Share Figure `json:"share"`
}

// Breakdown takes a model's trading apart, and tries the same calls in other conditions.
type Breakdown struct {
	// Sweep replaces the costs with each of report.sweep_bps, and Beside does so for report.beside.
	Sweep    []SweepPoint          `json:"sweep"`
	Beside   []SweepPoint          `json:"beside,omitempty"`
	Timings  []TimingPoint         `json:"timings"`
	Capacity []CapacityPoint       `json:"capacity"`
	Sides    framework.Named[Side] `json:"sides"`
	Years    []Year                `json:"years"`
}

// SweepPoint is the account under a proportional cost a side.
type SweepPoint struct {
	BPS float64 `json:"bps"`
	Performance
}

// TimingPoint is the account under another execution timing.
type TimingPoint struct {
	Timing  framework.Timing `json:"timing"`
	MeanBPS Figure           `json:"mean_bps"`
	Performance
}

// CapacityPoint is the account with another starting capital, paying for market impact.
type CapacityPoint struct {
	Capital float64 `json:"capital"`
	Performance
}

// Side is the long calls and positions, or the short ones, or the hedge. All is before costs.
type Side struct {
	Calls    int    `json:"calls"`
	Accuracy Figure `json:"accuracy"`
	MeanBPS  Figure `json:"mean_bps"`
	Profit   Figure `json:"profit"`
	// YearlyReturn is the side's mean contribution to the account's return, times the bars in a year.
	YearlyReturn Figure `json:"yearly_return"`
	Sharpe       Figure `json:"sharpe"`
}

// Year is one calendar year of the test.
type Year struct {
	Year        int    `json:"year"`
	Return      Figure `json:"return"`
	Sharpe      Figure `json:"sharpe"`
	MaxDrawdown Figure `json:"max_drawdown"`
	Benchmark   Figure `json:"benchmark_return"`
	Calls       int    `json:"calls"`
	Kept        Figure `json:"kept"`
	Accuracy    Figure `json:"accuracy"`
	MeanBPS     Figure `json:"mean_bps"`
	MaxWeight   Figure `json:"max_weight"`
}

// Performance is the return and risk of an equity curve.
type Performance struct {
	TotalReturn Figure `json:"total_return"`
	// CAGR counts years in bars. It is -1 for an account that was ruined.
	CAGR   Figure `json:"cagr"`
	Sharpe Figure `json:"sharpe"`
	// Sortino divides by the root mean square of the losses over all bars.
	Sortino Figure `json:"sortino"`
	// MaxDrawdown is positive, and counts the starting capital as a peak.
	MaxDrawdown Figure `json:"max_drawdown"`
}

// Relative compares returns with a benchmark's.
type Relative struct {
	// Alpha is the intercept of the regression on the benchmark, times the bars in a year.
	Alpha Figure `json:"alpha"`
	Beta  Figure `json:"beta"`
	// InformationRatio is the Sharpe ratio of the difference.
	InformationRatio Figure `json:"information_ratio"`
}

// Suspect is how much rode on jumps that may be errors in the data.
type Suspect struct {
	// Held counts the times that a position was carried into one.
	Held int `json:"held"`
	// Profit is what those positions made on those bars.
	Profit float64 `json:"profit"`
	// AtStake is the sum of the sizes of what they would make or lose on the jumps as the file has them.
	AtStake float64 `json:"at_stake"`
}

// Stopped is how much rode on symbols whose prices stop, with no word of what their holders were paid.
type Stopped struct {
	// Held counts the positions, and AtStake sums their sizes at the last close.
	Held    int     `json:"held"`
	AtStake float64 `json:"at_stake"`
}
