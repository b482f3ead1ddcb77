package strategies

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
	"github.com/candlebench/candlebench/framework/trade/risk"
)

// watched shows a test each of the optimiser's decisions.
type watched struct {
	Optimise
	see func(o *Optimise, day *framework.Decision, weights []framework.Weight)
}

func (w *watched) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	weights, err := w.Optimise.Weights(day, dst)
	if err == nil {
		w.see(&w.Optimise, day, weights)
	}
	return weights, err
}

// optimised trades scores that have some correlation with the next close's return, in a market with halts, listings
// and delistings. Symbol i is in sector i%4.
func optimised(symbols, days int, correlation, bps float64) portfolio.Setup {
	market := markettest.Random(1, symbols, days)
	random := rand.New(rand.NewPCG(2, 2))
	scores := make([][]framework.Score, days)
	var sectors framework.Field
	for symbol, series := range market.Series {
		sectors.Values = append(sectors.Values, slices.Repeat([]float64{float64(symbol % 4)}, len(series.Bars)))
		for i, bar := range series.Bars {
			value := random.NormFloat64()
			if i+1 < len(series.Bars) {
				value += correlation * series.Bars[i+1].ReturnFrom(&bar) / 0.022
			}
			scores[bar.Step] = append(scores[bar.Step], framework.Score{Symbol: symbol, Value: value})
		}
	}
	costs := []framework.CostModel{portfolio.FlatCost(bps)}
	setup := portfolio.Setup{
		Market: market, Scores: scores[30:], First: 30, Horizon: 1, Foreseen: 1, Costs: costs, Planned: costs,
		Execution: portfolio.Execution{Timing: framework.SameClose, Capital: 1e5}, Limits: portfolio.DefaultLimits,
		NewStrategy: func() (framework.Strategy, error) { return All.New("optimise", nil) }, KeepTrades: true,
	}
	setup.Inputs.Add("sector", sectors)
	return setup
}

func watch(
	t *testing.T, setup portfolio.Setup, see func(*Optimise, *framework.Decision, []framework.Weight),
) *portfolio.Result {
	t.Helper()
	if see != nil {
		setup.NewStrategy = func() (framework.Strategy, error) {
			return &watched{Optimise{Risk: 0.05, IC: 0.02}, see}, nil
		}
	}
	result, err := portfolio.Simulate(t.Context(), setup)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestOptimiseLearnsTheScoresWorthAndNeverReversesThem(t *testing.T) {
	for _, c := range []struct{ correlation, least, most float64 }{{0.15, 0.1, 0.17}, {0, 0, 0.02}, {-0.15, 0, 0}} {
		learned := 0.0
		setup := optimised(60, 400, c.correlation, 5)
		result := watch(t, setup, func(o *Optimise, _ *framework.Decision, _ []framework.Weight) {
			learned = o.returns.Correlation()
		})
		gain := result.Equity[len(result.Equity)-1]/1e5 - 1
		if learned < c.least || learned > c.most || (gain > 0.1) != (c.correlation > 0) {
			t.Errorf("of a correlation of %v it learned %v, and gained %v", c.correlation, learned, gain)
		}
	}
}

func TestOptimiseKeepsItsLimits(t *testing.T) {
	for _, longOnly := range []bool{false, true} {
		setup := optimised(60, 200, 0.1, 5)
		setup.LongOnly = longOnly
		setup.NeutralIn = []string{"sector", "beta"}
		setup.MaxWeight, setup.MaxTurnover = new(0.05), new(0.3)
		forecaster := risk.New(setup.Market, setup.Inputs[0].Value)
		watch(t, setup, func(_ *Optimise, day *framework.Decision, weights []framework.Weight) {
			step := setup.Market.StepAt(day.Time)
			var now, held, active [60]float64
			var net, gross, turnover, beta float64
			var sectors [4]float64
			for _, w := range day.Holdings() {
				held[w.Symbol] = w.Weight
			}
			for _, w := range weights {
				now[w.Symbol], active[w.Symbol] = w.Weight, w.Weight
				net += w.Weight
				gross += math.Abs(w.Weight)
			}
			for _, score := range day.Scores {
				active[score.Symbol] -= net / float64(len(day.Scores))
			}
			var tilts []framework.Weight
			for symbol, weight := range now {
				turnover += math.Abs(weight - held[symbol])
				sectors[symbol%4] += active[symbol]
				beta += active[symbol] * forecaster.At(step).Beta[symbol]
				tilts = append(tilts, framework.Weight{Symbol: symbol, Weight: active[symbol]})
				if open := trades(day, symbol); !open && weight != held[symbol] || open && math.Abs(weight) > 0.05 {
					t.Fatalf("step %d: symbol %d went from %v to %v", step, symbol, held[symbol], weight)
				}
			}
			tracking := math.Sqrt(forecaster.At(step).Variance(tilts) * setup.Market.BarsPerYear)
			worst := max(slices.Max(sectors[:]), -slices.Min(sectors[:]), math.Abs(beta))
			wrongNet := !longOnly && !near.Equal(net, 0, 1e-7) || longOnly && step > 34 && !near.Equal(net, 1, 1e-7)
			if gross > 1+1e-7 || turnover > 0.3+1e-7 || worst > 1e-7 || tracking > 0.0506 || wrongNet {
				t.Fatalf("step %d: gross %v, net %v, turnover %v, exposure %v, risk %v",
					step, gross, net, turnover, worst, tracking)
			}
		})
	}
}

func TestOptimiseTradesLessAtHigherCostsAndOnlyWhatItChanges(t *testing.T) {
	last := math.Inf(1)
	for _, bps := range []float64{0, 5, 15} {
		type order struct {
			time   framework.Time
			symbol int
		}
		kept := map[order]bool{}
		setup := optimised(40, 150, 0.1, bps)
		result := watch(t, setup, func(_ *Optimise, day *framework.Decision, weights []framework.Weight) {
			for _, holding := range day.Holdings() {
				series := setup.Market.Series[holding.Symbol]
				ends := series.Bars[len(series.Bars)-1].Time == day.Time
				stays := slices.Contains(weights, holding) && trades(day, holding.Symbol)
				kept[order{day.Time, holding.Symbol}] = stays && !ends
			}
		})
		for trade := range result.Trades {
			if kept[order{setup.Market.Calendar[trade.Step], int(trade.Symbol)}] {
				t.Fatalf("%+v was not asked for", trade)
			}
		}
		if turnover := result.Turnover(); turnover == 0 || turnover > 0.8*last {
			t.Errorf("turnover went from %v to %v at %v bp", last, turnover, bps)
		}
		last = result.Turnover()
	}
}

// using gives a setup an optimiser with other parameters.
func using(setup portfolio.Setup, o Optimise) portfolio.Setup {
	setup.NewStrategy = func() (framework.Strategy, error) { return new(o), nil }
	return setup
}

func TestAMarginIsPlannedForAndNotPaid(t *testing.T) {
	margin := watch(t, using(optimised(40, 150, 0.1, 5), Optimise{Risk: 0.05, IC: 0.02, MarginBPS: 10}), nil)
	setup := optimised(40, 150, 0.1, 5)
	plain := watch(t, setup, nil)
	setup.Planned = []framework.CostModel{portfolio.FlatCost(15)}
	planned := watch(t, setup, nil)
	if !near.Equal(margin.Final(), planned.Final(), 1e-3) || margin.Turnover() > 0.8*plain.Turnover() {
		t.Errorf("it ended with %v, and %v when planning for 15 bp; turnover went from %v to %v",
			margin.Final(), planned.Final(), plain.Turnover(), margin.Turnover())
	}
}

func TestLongOnlyKeepsNearTheMarketsBenchmark(t *testing.T) {
	heldOfFirst := func(benchmark string) (weight float64) {
		setup := optimised(10, 300, 0, 0)
		setup.LongOnly, setup.MaxWeight = true, new(1.0)
		setup.Market.Benchmark = &setup.Market.Series[0]
		see := func(_ *Optimise, _ *framework.Decision, weights []framework.Weight) { weight = weights[0].Weight }
		setup.NewStrategy = func() (framework.Strategy, error) {
			return &watched{Optimise{Risk: 0.001, IC: 0.02, Benchmark: benchmark}, see}, nil
		}
		if benchmark != "" {
			var ones framework.Field
			for _, series := range setup.Market.Series {
				ones.Values = append(ones.Values, slices.Repeat([]float64{1}, len(series.Bars)))
			}
			setup.Inputs.Add(benchmarkInput, ones)
		}
		watch(t, setup, nil)
		return weight
	}
	if tracking, equal := heldOfFirst(""), heldOfFirst("1"); tracking < 0.95 || equal > 0.2 {
		t.Errorf("it held %v of the benchmark's only symbol, and %v when told to match equal weights", tracking, equal)
	}
}

func TestABenchmarkIsRefusedWithShorts(t *testing.T) {
	setup := using(optimised(10, 50, 0, 0), Optimise{Risk: 0.05, IC: 0.02, Benchmark: "1"})
	_, err := portfolio.Simulate(t.Context(), setup)
	if err == nil || !strings.Contains(err.Error(), "set long_only, or remove it") {
		t.Errorf("got %v", err)
	}
}

func TestOptimiseAsksForNoPartOfALot(t *testing.T) {
	setup := optimised(40, 150, 0.1, 5)
	setup.LongOnly, setup.LotSize = true, 10
	var orders, small int
	watch(t, setup, func(o *Optimise, day *framework.Decision, weights []framework.Weight) {
		held := map[int]float64{}
		for _, w := range day.Holdings() {
			held[w.Symbol] = w.Weight
		}
		for _, w := range weights {
			money := math.Abs(w.Weight-held[w.Symbol]) * day.Account().Equity
			if money > 0 {
				orders++
			}
			if money > 0 && money < o.setup.LotSize*day.History.Bars(w.Symbol, 1)[0].Close {
				small++
			}
		}
	})
	// A few are needed to stay fully invested.
	if orders < 200 || small > orders/10 {
		t.Errorf("%d of %d orders were for less than a lot", small, orders)
	}
}

// Each fee, and each rise of a holding at its cap, asks for a tiny sale that would pay the fee again.
func TestOptimiseDoesNotTrimAtTheCapToPayItsFees(t *testing.T) {
	for _, most := range []float64{0.05, 0.1, 1} {
		setup := optimised(40, 400, 0.02, 0)
		setup.LongOnly, setup.MaxWeight, setup.Capital = true, &most, 20000
		setup.Costs = []framework.CostModel{fixedFee(20)}
		setup.Planned = setup.Costs
		var orders, absurd int
		for trade := range watch(t, setup, nil).Trades {
			orders++
			if math.Abs(trade.Shares*trade.Price) < 20 {
				absurd++
			}
		}
		if orders == 0 || absurd > 0 {
			t.Errorf("with a cap of %v, %d of %d orders were worth less than their fee", most, absurd, orders)
		}
	}
}

func TestOptimiseReadsNoLaterPrice(t *testing.T) {
	for _, timing := range framework.Timings {
		setup, other := optimised(30, 120, 0.1, 2), optimised(30, 120, 0.1, 2)
		for symbol, series := range other.Market.Series {
			from, _ := series.Search(101)
			for i := from; i < len(series.Bars); i++ {
				series.Bars[i].Open *= 1 + 0.01*float64(symbol)
				series.Bars[i].Close *= 1 + 0.02*float64(symbol)
			}
		}
		var decided [2][]framework.Weight
		for i, s := range []portfolio.Setup{setup, other} {
			s.Timing, s.Foreseen = timing, 3
			watch(t, s, func(_ *Optimise, day *framework.Decision, weights []framework.Weight) {
				if day.Time <= s.Market.Calendar[100] {
					decided[i] = append(decided[i], weights...)
				}
			})
		}
		if len(decided[0]) == 0 || !slices.Equal(decided[0], decided[1]) {
			t.Errorf("%s: later prices changed some of %d weights", timing, len(decided[0]))
		}
	}
}

func TestOptimiseNamesLimitsThatConflict(t *testing.T) {
	for want, limit := range map[string]func(*portfolio.Limits){
		"max_weight":        func(l *portfolio.Limits) { l.MaxWeight = new(0.01) },
		"max_group: sector": func(l *portfolio.Limits) { l.MaxGroup = map[string]float64{"sector": 0.2} },
		"max_beta":          func(l *portfolio.Limits) { l.MaxBeta = new(0.1) },
	} {
		setup := optimised(40, 100, 0, 5)
		setup.LongOnly = true
		limit(&setup.Limits)
		_, err := portfolio.Simulate(t.Context(), setup)
		if err == nil || !strings.Contains(err.Error(), "being fully invested, "+want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// An operation is a whole simulation. The risk model is fitted beforehand, as it is once in a run.
func BenchmarkOptimise(b *testing.B) {
	for _, c := range []struct{ symbols, days int }{{500, 2769}, {3000, 250}} {
		b.Run(fmt.Sprintf("names=%d/days=%d", c.symbols, c.days), func(b *testing.B) {
			setup := optimised(c.symbols, 30+c.days, 0.03, 5)
			setup.NeutralIn = []string{"sector", "beta"}
			setup.KeepTrades = false
			for step := range setup.Market.Calendar {
				risk.New(setup.Market, setup.Inputs[0].Value).At(step)
			}
			for b.Loop() {
				if _, err := portfolio.Simulate(b.Context(), setup); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// fixedFee charges the same for every order.
type fixedFee float64

func (f fixedFee) FillCost(*framework.Fill) float64 { return float64(f) }
func (fixedFee) HoldCost(*framework.Hold) float64   { return 0 }

func TestOptimisePlacesNoDriblets(t *testing.T) {
	for _, longOnly := range []bool{false, true} {
		setup := optimised(40, 150, 0.1, 0)
		setup.LongOnly = longOnly
		setup.Costs = []framework.CostModel{fixedFee(0.5)}
		setup.Planned = setup.Costs
		orders, small := 0, 0
		for trade := range watch(t, setup, nil).Trades {
			orders++
			if math.Abs(trade.Shares*trade.Price) < 100 {
				small++
			}
		}
		if orders < 100 || small > orders/20 {
			t.Errorf("long only %v: %d of %d orders are under 100", longOnly, small, orders)
		}
	}
}

func TestOptimiseStaysNeutralWithinOneSmallestOrder(t *testing.T) {
	setup := optimised(40, 150, 0.1, 1)
	setup.MinOrder = new(1500.0)
	result := watch(t, setup, nil)
	for _, step := range result.Steps {
		if math.Abs(step.Net) > 0.03 {
			t.Fatalf("the net weight is %v", step.Net)
		}
	}
	if result.Turnover() < 5 {
		t.Errorf("the turnover is only %v", result.Turnover())
	}
}

func TestDropoutKeepsItsNamesWhenItsWeightsAreRescaled(t *testing.T) {
	for name, change := range map[string]func(*portfolio.Setup){
		"hold":        func(s *portfolio.Setup) { s.Horizon = 5 },
		"trade share": func(s *portfolio.Setup) { s.TradeShare = new(0.5) },
		"volatility":  func(s *portfolio.Setup) { s.TargetVolatility = new(1.0) },
	} {
		setup := optimised(40, 120, 0, 0)
		setup.NewStrategy = func() (framework.Strategy, error) { return &TopK{K: 10, Drop: 2}, nil }
		change(&setup)
		steps := watch(t, setup, nil).Steps
		for _, step := range steps[10 : len(steps)-1] {
			if step.Gross < 0.75 || step.Largest > 0.15*step.Gross {
				t.Fatalf("%s: %v is held, of which %v in one name", name, step.Gross, step.Largest)
			}
		}
	}
}
