package portfolio

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func randomSetup(t *rapid.T) Setup {
	seed := rapid.Uint64().Draw(t, "seed")
	market := markettest.Random(seed, 6, 40)
	random := rand.New(rand.NewPCG(seed, 1))
	market.Benchmark = &markettest.Random(seed+1, 1, 40).Series[0]
	weights := make([][]float64, len(market.Calendar))
	for step := range weights {
		for range market.Series {
			weights[step] = append(weights[step], float64(random.IntN(3)-1)/6)
		}
	}
	setup := scripted(market, rapid.SampledFrom(framework.Timings).Draw(t, "timing"),
		rapid.IntRange(1, 4).Draw(t, "horizon"), 1e4, weights...)
	setup.Costs = []framework.CostModel{FlatCost(rapid.Float64Range(0, 30).Draw(t, "bps"))}
	return setup
}

// withRandomRules turns on some of the limits and of the market's rules.
func withRandomRules(t *rapid.T, setup Setup) Setup {
	maybe := func(name string, low, high float64) *float64 {
		return rapid.Ptr(rapid.Float64Range(low, high), true).Draw(t, name)
	}
	setup.MaxGross = maybe("gross", 0.1, 1)
	setup.MaxNet = maybe("net", 0, 1)
	setup.TargetVolatility = maybe("volatility", 0.05, 0.3)
	setup.StopLoss = maybe("stop", 0.005, 0.05)
	setup.TakeProfit = maybe("take", 0.005, 0.05)
	setup.MaxVolumeShare = maybe("volume", 1e-5, 1e-3)
	setup.LongOnly = rapid.Bool().Draw(t, "long only")
	setup.Rebalance = rapid.SampledFrom([]Cadence{1, 1, 2, 3, Week, Month}).Draw(t, "rebalance")
	setup.TrailingStop = maybe("trailing stop", 0.005, 0.05)
	setup.Band = maybe("band", 0.1, 0.5)
	setup.Smooth = maybe("smooth", 0.5, 5)
	setup.MinOrder = maybe("smallest order", 1, 500)
	if setup.Timing != framework.OpenToClose && rapid.Bool().Draw(t, "gradual") {
		setup.TradeShare = maybe("trade share", 0.1, 1)
		setup.MaxTurnover = maybe("turnover", 0.05, 1)
	}
	setup.Hedge = rapid.SampledFrom([]string{"none", "net", "beta"}).Draw(t, "hedge")
	return setup
}

// replay rebuilds the equity from the trades and the prices alone, and returns the shares left over.
func replay(t *rapid.T, setup Setup, trades []Trade) (equity, shares []float64) {
	cash := setup.Capital
	shares = make([]float64, len(setup.Market.Series)+1)
	for step := range setup.Market.Calendar {
		history, value := setup.Market.Until(step), 0.0
		for symbol := range shares {
			if bars := history.Bars(symbol, 2); len(bars) == 2 && int(bars[1].Step) == step {
				action := setup.Market.Instrument(symbol).ActionBetween(&bars[0], &bars[1])
				shares[symbol] *= action.Split
				cash += shares[symbol] * action.Dividend
			}
		}
		for ; len(trades) > 0 && int(trades[0].Step) == step; trades = trades[1:] {
			trade := trades[0]
			if bar := history.Bars(int(trade.Symbol), 1)[0]; bar.Step != trade.Step || trade.Price < bar.Low ||
				trade.Price > bar.High {
				t.Fatalf("%+v was filled outside its bar %+v", trade, bar)
			}
			shares[trade.Symbol] += trade.Shares
			cash -= trade.Shares*trade.Price + trade.Cost
		}
		for symbol, held := range shares {
			for _, bar := range history.Bars(symbol, 1) {
				value += held * bar.Close
			}
		}
		equity = append(equity, cash+value)
	}
	return equity, shares
}

func TestTradesAndPricesRebuildEquity(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		setup := withRandomRules(rt, randomSetup(rt))
		result := simulate(t, setup)
		profit := result.Sum(func(s Step) float64 { return s.Profit[Long] + s.Profit[Short] + s.Profit[Hedge] })
		if left := setup.Capital + profit - result.Costs[0] - result.Final(); !near.Equal(left, 0, 1e-7) {
			rt.Fatalf("the sides and the costs leave %v unexplained", left)
		}
		equity, shares := replay(rt, setup, trades(result))
		if diff := cmp.Diff(equity, result.Equity, cmpopts.EquateApprox(1e-10, 0)); diff != "" {
			rt.Fatal(diff)
		}
		if slices.ContainsFunc(shares, func(held float64) bool { return !near.Equal(held, 0, 1e-8) }) {
			rt.Fatalf("still held at the end: %v", shares)
		}
	})
}

func TestHigherCostsNeverHelpAndBreakEvenReturnsZero(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		setup := randomSetup(rt)
		cheap := simulate(t, setup).Final()
		setup.Costs = append(setup.Costs, FlatCost(1))
		if dear := simulate(t, setup).Final(); dear >= cheap {
			rt.Fatalf("a higher cost took equity from %v to %v", cheap, dear)
		}
		sweep := NewCostSweep(setup)
		bps, err := sweep.BreakEven(t.Context())
		if err != nil {
			rt.Fatal(err)
		}
		final := func(bps float64) float64 {
			setup.Costs = []framework.CostModel{FlatCost(bps)}
			return simulate(t, setup).Final()
		}
		if below, above := final(bps-1e-3), final(bps+1e-3); !(below > setup.Capital && setup.Capital > above) {
			rt.Fatalf("either side of the break-even of %v bp, equity ends at %v and %v", bps, below, above)
		}
	})
}

func TestLimitsHoldAtEachEntry(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		setup := withRandomRules(rt, randomSetup(rt))
		setup.MaxWeight = new(0.12)
		l := newLimiter(&setup)
		for step, scores := range setup.Scores {
			weights, _ := verbatim{}.Weights(&framework.Decision{Scores: scores}, nil)
			limited := l.apply(weights, step)
			long, short := sides(limited[:len(weights)])
			hedgeLong, hedgeShort := sides(limited[len(weights):])
			if setup.LongOnly && short > 0 ||
				setup.MaxNet != nil && !near.Equal(long, short, *setup.MaxNet+1e-12) ||
				setup.MaxGross != nil && long+short+hedgeLong+hedgeShort > *setup.MaxGross+1e-12 ||
				slices.ContainsFunc(limited[:len(weights)], func(w framework.Weight) bool {
					return !near.Equal(w.Weight, 0, 0.12)
				}) {
				rt.Fatalf("step %d: %v", step, limited)
			}
		}
	})
}

func TestLotsAndVolumeAreRespectedAndNoMoneyIsLost(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		setup := randomSetup(rt)
		setup.Capital = 1e6
		setup.LotSize = rapid.SampledFrom([]float64{1, 100}).Draw(rt, "lot")
		setup.MaxVolumeShare = new(0.01)
		result := simulate(t, setup)
		filled := map[[2]int32]float64{}
		for trade := range result.Trades {
			series := setup.Market.Series[trade.Symbol]
			i, _ := series.Search(int(trade.Step))
			filled[[2]int32{trade.Step, trade.Symbol}] += math.Abs(trade.Shares)
			if trade.Shares != math.Round(trade.Shares) ||
				i+1 < len(series.Bars) && filled[[2]int32{trade.Step, trade.Symbol}] > 0.01*series.Bars[i].Volume {
				rt.Fatalf("%+v in a volume of %v", trade, series.Bars[i].Volume)
			}
		}
		profit := result.Sum(func(s Step) float64 { return s.Profit[Long] + s.Profit[Short] })
		if left := setup.Capital + profit - result.Costs[0] - result.Final(); !near.Equal(left, 0, 1e-6) {
			rt.Fatalf("%v is unexplained", left)
		}
	})
}

func TestLaterBarsChangeNoEarlierTrade(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		setup := withRandomRules(rt, randomSetup(rt))
		cut := rapid.Int32Range(5, 35).Draw(rt, "cut")
		early := func() []Trade {
			return slices.DeleteFunc(trades(simulate(t, setup)), func(trade Trade) bool { return trade.Step > cut })
		}
		before := early()
		for _, series := range append(setup.Market.Series, *setup.Market.Benchmark) {
			for i := range series.Bars {
				if b := &series.Bars[i]; b.Step > cut {
					b.Open, b.High, b.Low, b.Close, b.Volume = b.Close*1.1, b.High*1.2, b.Low*0.8, b.Open*0.9, 7
				}
			}
		}
		if diff := cmp.Diff(before, early(), cmpopts.EquateEmpty()); diff != "" {
			rt.Fatal(diff)
		}
	})
}

// BenchmarkSimulate rebalances 500 symbols daily for eleven years, with a proportional fee.
func BenchmarkSimulate(b *testing.B) {
	market, _, err := market.Load(b.Context(), market.Settings{Synthetic: &market.Synthetic{Symbols: 500, Bars: 2769}},
		1)
	if err != nil {
		b.Fatal(err)
	}
	for name, held := range map[string]float64{"1% held": 0.01, "all held": 1} {
		random := rand.New(rand.NewPCG(1, 1))
		setup := scripted(market, framework.SameClose, 1, 1e6)
		for step := range setup.Scores {
			for symbol := range market.Series {
				setup.Scores[step] = append(setup.Scores[step], framework.Score{Symbol: symbol})
				if random.Float64() < held {
					setup.Scores[step][symbol].Value = 1 / (500 * held)
				}
			}
		}
		setup.Costs = []framework.CostModel{FlatCost(5)}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Simulate(b.Context(), setup); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
