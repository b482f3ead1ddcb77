// Package portfolio simulates an account of cash and positions that follows a strategy and pays costs.
package portfolio

import (
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/stats"
)

// Execution is the config's execution section.
type Execution struct {
	Timing  framework.Timing `json:"timing" choices:"next-open,open-to-close,next-close,same-close" help:"the prices at which calls are entered and left"`
	Capital float64          `json:"capital" above:"0" max:"1e15" help:"starting cash"`
}

// DefaultExecution trades at the first price that follows a signal.
var DefaultExecution = Execution{Timing: framework.NextOpen, Capital: 1e6}

// Limits apply to any strategy, and sit beside its parameters in the config.
type Limits struct {
	MaxWeight *float64 `json:"max_weight" above:"0" help:"largest share of equity in one symbol; 0.1, or 1/N in a market of fewer than ten"`
}

// Setup is all that decides a simulation.
type Setup struct {
	Market *framework.Market
	// Scores has an entry for each step from First to the end of the calendar.
	Scores  [][]framework.Score
	First   int
	Horizon int
	Execution
	Limits
	NewStrategy func() (framework.Strategy, error)
	Costs       []framework.CostModel
	// KeepTrades records every fill.
	KeepTrades bool
}

// Trade is a fill, in as-traded shares and prices. A sale has negative shares.
type Trade struct {
	Step, Symbol        int32
	Shares, Price, Cost float64
}

// Result is what happened to the account.
type Result struct {
	// Equity is taken at each close from Setup.First on.
	Equity []float64
	Trades []Trade
	// Exposure and Turnover are sums over the steps, as shares of equity: of the gross value held once the
	// step's calls are entered, and of the value bought and sold.
	Exposure, Turnover float64
	MaxExposure        float64
	CostsPaid          float64
	// Ruined says that equity fell to zero or below. Unless Additive, positions were then only closed.
	Ruined bool
	// Additive says that shares and returns are of the starting capital, and not of equity.
	Additive             bool
	capital, barsPerYear float64
}

// Returns gives the return from each close to the next.
func (r *Result) Returns() []float64 { return stats.Returns(r.capital, r.Equity, r.Additive) }

// Performance measures the account's return and risk.
func (r *Result) Performance() stats.Performance {
	return stats.Perform(r.capital, r.Equity, r.barsPerYear, r.Additive)
}

// Final is the equity at the last close.
func (r *Result) Final() float64 { return r.Equity[len(r.Equity)-1] }
