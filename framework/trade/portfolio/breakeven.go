package portfolio

import (
	"context"
	"math"
	"sync"

	"github.com/candlebench/candlebench/framework"
)

// FlatCost is a cost in basis points of the value traded, on each side.
type FlatCost float64

// FillCost implements framework.CostModel.
func (bps FlatCost) FillCost(fill *framework.Fill) float64 {
	return float64(bps) / 1e4 * fill.Value()
}

// HoldCost implements framework.CostModel.
func (FlatCost) HoldCost(*framework.Hold) float64 { return 0 }

// CostSweep simulates one setup at flat costs, each only once. It may be used from several goroutines.
type CostSweep struct {
	setup    Setup
	accounts sync.Map
}

// NewCostSweep leaves out the setup's own costs.
func NewCostSweep(setup Setup) *CostSweep {
	setup.KeepTrades = false
	return &CostSweep{setup: setup}
}

// At is the account at a cost of some basis points a side.
func (s *CostSweep) At(ctx context.Context, bps float64) (*Result, error) {
	once, _ := s.accounts.LoadOrStore(bps, sync.OnceValues(func() (*Result, error) {
		setup := s.setup
		setup.Costs = []framework.CostModel{FlatCost(bps)}
		return Simulate(ctx, setup)
	}))
	return once.(func() (*Result, error))()
}

// BreakEven returns the flat cost a side at which the total return is zero, to a thousandth of a basis point unless
// the strategy is slow or trades in lots. It is negative for calls that lose before costs, and NaN if there is none.
func (s *CostSweep) BreakEven(ctx context.Context) (float64, error) {
	setup := s.setup
	var turnover float64
	var err error
	// Log growth falls almost linearly with the cost, so the secant method needs only a few simulations.
	growth := func(bps float64) float64 {
		var result *Result
		result, err = s.At(ctx, bps)
		if err != nil {
			return math.NaN()
		}
		turnover = result.Turnover()
		if result.Additive {
			return result.Final()/setup.Capital - 1
		}
		return math.Log(max(0, result.Final()/setup.Capital))
	}
	const maxBPS, maxSimulations, settledBPS = 1e4, 80, 1e-2
	tolerance, narrowest := 1e-9, 1e-6
	if setup.Traits.Slow {
		tolerance, narrowest = 1e-3, 0.05
	} else if setup.LotSize > 0 || setup.MinOrder != nil { // Growth is then rough on any finer scale.
		tolerance, narrowest = 1e-4, 0.01
	}
	x0, y0 := 0.0, growth(0)
	if err != nil || turnover == 0 || math.IsInf(y0, 0) {
		return math.NaN(), err
	}
	low, high := -maxBPS, maxBPS // the root is between these
	x1 := 1e4 * y0 / turnover
	for range maxSimulations {
		if y0 > 0 {
			low = x0
		} else {
			high = x0
		}
		if !(x1 > low && x1 < high) && math.Abs(y0) > tolerance {
			x1 = (low + high) / 2
		}
		y1 := growth(x1)
		// Lot sizes make growth a step function, which crosses zero without reaching it.
		if math.Abs(y1) <= tolerance || (high-low < narrowest && math.Abs(x1) < maxBPS-1) {
			return x1, nil
		}
		if err != nil {
			break
		}
		x0, y0, x1 = x1, y1, x1-y1*(x1-x0)/(y1-y0)
		// The next step would be far shorter still.
		if math.Abs(x1-x0) < settledBPS && math.Abs(1e4*y0/turnover) < settledBPS {
			return x1, nil
		}
	}
	return math.NaN(), err
}
