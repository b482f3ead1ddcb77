package portfolio

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

// verbatim takes each score as a weight.
type verbatim struct{}

func (verbatim) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	for _, score := range day.Scores {
		if score.Value != 0 {
			dst = append(dst, framework.Weight{Symbol: score.Symbol, Weight: score.Value})
		}
	}
	return dst, nil
}

// scripted holds the given weights, which are by step and then symbol.
func scripted(
	market *framework.Market, timing framework.Timing, horizon int, capital float64, weights ...[]float64,
) Setup {
	scores := make([][]framework.Score, len(market.Calendar))
	for step, row := range weights {
		for symbol, weight := range row {
			if weight != 0 {
				scores[step] = append(scores[step], framework.Score{Symbol: symbol, Value: weight})
			}
		}
	}
	limits := DefaultLimits
	limits.MaxWeight = new(100.0)
	return Setup{
		Market: market, Scores: scores, Horizon: horizon, Execution: Execution{Timing: timing, Capital: capital},
		Limits: limits, KeepTrades: true,
		NewStrategy: func() (framework.Strategy, error) { return verbatim{}, nil },
	}
}

func simulate(t *testing.T, setup Setup) *Result {
	t.Helper()
	result, err := Simulate(t.Context(), setup)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 1e-9), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func trades(result *Result) []Trade { return slices.Collect(result.Trades) }

var one, closes = markettest.Of, markettest.Closes

func TestCommissionIsPaidOnBothSides(t *testing.T) {
	setup := scripted(one(closes("A", 100, 110)), framework.SameClose, 1, 10000, []float64{0.1})
	setup.Costs = []framework.CostModel{FlatCost(10)}
	result := simulate(t, setup)
	same(t, []Trade{{0, 0, 10, 100, 1}, {1, 0, -10, 110, 1.1}}, trades(result))
	same(t, []float64{9999, 10097.90}, result.Equity)
	same(t, []float64{2.1}, result.Costs)
}

func TestAShortOwesItsShares(t *testing.T) {
	same(t, []float64{1000, 900, 1050},
		simulate(t, scripted(one(closes("A", 100, 110, 95)), framework.SameClose, 2, 1000, []float64{-2})).Equity)
}

func TestRuinEndsTrading(t *testing.T) {
	result := simulate(t, scripted(one(closes("A", 100, 150, 250, 10, 20)), framework.SameClose, 4, 1000, []float64{-4},
		nil, []float64{4}, []float64{4}))
	same(t, []float64{1000, 500, -500, -500, -500}, result.Equity)
	if !result.Ruined || len(trades(result)) != 2 {
		t.Errorf("got %+v", result)
	}
}

func TestNoFillAtAStalePrice(t *testing.T) {
	a := closes("A", 100, 0, 121, 130)
	a.Bars[1].Open = 110
	market := one(a, closes("B", 1, 1, 1, 1))
	entry := simulate(t, scripted(market, framework.NextOpen, 1, 1100, []float64{1}))
	same(t, []Trade{{2, 0, 10, 110, 0}, {3, 0, -10, 130, 0}}, trades(entry))
	exit := simulate(t, scripted(market, framework.SameClose, 1, 1000, []float64{1}))
	same(t, []Trade{{0, 0, 10, 100, 0}, {2, 0, -10, 121, 0}}, trades(exit))
	same(t, []float64{1000, 1000, 1210, 1210}, exit.Equity)
}

func TestADelistedHoldingIsSettledAtItsLastClose(t *testing.T) {
	market := one(closes("A", 100, 100, 110), closes("B", 100, 80))
	same(t, []float64{1000, 900, 950},
		simulate(t, scripted(market, framework.SameClose, 2, 1000, []float64{1, 1})).Equity)
}

func TestASplitChangesSharesAndNotProfit(t *testing.T) {
	a := closes("A", 100, 49)
	a.Bars[1].Factor = 2
	result := simulate(t, scripted(one(a), framework.SameClose, 1, 1000, []float64{-1}))
	same(t, []Trade{{0, 0, -10, 100, 0}, {1, 0, 20, 49, 0}}, trades(result))
	same(t, 1020.0, result.Final())
}

func TestEachTimingTradesAtItsOwnPrices(t *testing.T) {
	a := closes("A", 100, 110, 121, 90)
	for i, open := range []float64{99, 104, 117, 95} {
		a.Bars[i].Open = open
	}
	for timing, want := range map[framework.Timing][]float64{
		framework.SameClose:   {1, 1.1, 1.1, 1.1},
		framework.NextOpen:    {1, 110.0 / 104, 117.0 / 104, 117.0 / 104},
		framework.OpenToClose: {1, 110.0 / 104, 110.0 / 104, 110.0 / 104},
		framework.NextClose:   {1, 1, 1.1, 1.1},
	} {
		t.Run(string(timing), func(t *testing.T) {
			same(t, want, simulate(t, scripted(one(a), timing, 1, 1, []float64{1})).Equity)
		})
	}
}

func TestOrdersAreDifferences(t *testing.T) {
	result := simulate(t, scripted(one(closes("A", 100, 200, 100, 100)), framework.SameClose, 1, 1000, []float64{0.5},
		[]float64{0.5}, []float64{-0.5}))
	// Equity goes 1000, 1500, 1125; half of it is 5 shares, 3.75 shares, and 5.625 short.
	same(t, []Trade{{0, 0, 5, 100, 0}, {1, 0, -1.25, 200, 0}, {2, 0, -9.375, 100, 0}, {3, 0, 5.625, 100, 0}},
		trades(result))
	same(t, 1.5, result.Sum(func(s Step) float64 { return s.Gross }))
	same(t, 0.5+250.0/1500+937.5/1125+0.5, result.Turnover())
}

func TestEachDayOfALongHorizonGetsItsShare(t *testing.T) {
	result := simulate(t, scripted(one(closes("A", 100, 120, 120, 60, 60)), framework.SameClose, 2, 1000, []float64{1},
		[]float64{1}))
	same(t, []Trade{{0, 0, 5, 100, 0}, {1, 0, 550.0 / 120, 120, 0}, {2, 0, -5, 120, 0}, {3, 0, -550.0 / 120, 60, 0}},
		trades(result))
}

func TestDefaultCap(t *testing.T) {
	for symbols, want := range map[int]float64{1: 1, 4: 0.25, 30: 0.1} {
		setup := scripted(markettest.Random(1, symbols, 6), framework.SameClose, 1, 1000, []float64{-1})
		setup.MaxWeight = nil
		first := trades(simulate(t, setup))[0]
		same(t, -1000*want, first.Shares*first.Price)
	}
}

func TestBreakEven(t *testing.T) {
	// Buying 1000 and selling 1100 earns 100, which is 1/21 of the value traded.
	setup := scripted(one(closes("A", 100, 110)), framework.SameClose, 1, 1000, []float64{1})
	bps, _ := NewCostSweep(setup).BreakEven(t.Context())
	if !near.Equal(bps, 1e4/21, 1e-4) {
		t.Errorf("got %v", bps)
	}
	setup = scripted(one(closes("A", 100, 110)), framework.SameClose, 1, 1000)
	if idle, _ := NewCostSweep(setup).BreakEven(t.Context()); !math.IsNaN(idle) {
		t.Errorf("with no trades, got %v", idle)
	}
}

type additive struct{ verbatim }

func (additive) Additive() {}

func TestAnAdditiveAccountSumsItsCallsReturns(t *testing.T) {
	market := one(closes("A", 100, 40, 80, 88), closes("B", 100, 170, 85, 85))
	setup := scripted(market, framework.SameClose, 1, 1000, []float64{1, -1}, []float64{1, -1}, []float64{1})
	setup.MaxWeight = nil
	setup.NewStrategy = func() (framework.Strategy, error) { return additive{}, nil }
	result := simulate(t, setup)
	same(t, []float64{1000, -300, 1200, 1300}, result.Equity)
	same(t, []float64{-1.3, 1.5, 0.1}, result.Returns())
	// It trades 2000, then 600 + 700, then 1000 + 500, then 1100.
	bps, _ := NewCostSweep(setup).BreakEven(t.Context())
	same(t, []float64{2, 1e4 * 300 / 5900}, []float64{result.MaxExposure(), bps})
}
