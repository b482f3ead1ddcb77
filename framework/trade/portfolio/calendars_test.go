package portfolio

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

func TestAnotherExchangesDaysChangeNoTradeInASymbol(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		seed := rapid.Uint64().Draw(rt, "seed")
		timing := rapid.SampledFrom(framework.Timings).Draw(rt, "timing")
		horizon := rapid.IntRange(1, 4).Draw(rt, "horizon")
		calls := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.2, -0.2}), 40, 40).Draw(rt, "calls")
		run := func(others ...framework.Series) (made []Trade) {
			stock := markettest.Random(seed, 1, 40).Series[0]
			stock.Bars = slices.DeleteFunc(stock.Bars, func(b framework.Bar) bool {
				return b.Step%7 > 4 || b.Step == 16
			})
			market := one(append(others, stock)...)
			weights := make([][]float64, len(market.Calendar))
			for i, bar := range market.Series[0].Bars {
				weights[bar.Step] = []float64{calls[i]}
			}
			for trade := range simulate(t, scripted(market, timing, horizon, 1000, weights...)).Trades {
				trade.Step = int32(market.Calendar[trade.Step] / framework.Day)
				made = append(made, trade)
			}
			return made
		}
		same(t, run(), run(closes("Z", slices.Repeat([]float64{1}, 40)...)))
	})
}

func TestWhatCannotBeSoldCountsAgainstTheLimits(t *testing.T) {
	halted := closes("A", 10, 0, 0, 10, 10, 10)
	steady := closes("B", 5, 5, 5, 5, 5, 5)
	thin := closes("A", 10, 10, 10, 10, 10, 10)
	thin.Bars[1].Volume, thin.Bars[2].Volume = 200, 200
	for name, c := range map[string]struct {
		a      framework.Series
		change func(*Setup)
		want   []float64
	}{
		"a halt":         {halted, func(*Setup) {}, []float64{0.6, 1, 1, 0.8, 0.8, 0}},
		"a gross limit":  {halted, func(s *Setup) { s.MaxGross = new(0.7) }, []float64{0.6, 0.7, 0.7, 0.7, 0.7, 0}},
		"a net limit":    {halted, func(s *Setup) { s.MaxNet = new(0.9) }, []float64{0.6, 0.9, 0.9, 0.8, 0.8, 0}},
		"too few buyers": {thin, func(*Setup) {}, []float64{0.6, 1, 1, 0.8, 0.8, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			b := []float64{0, 0.8}
			setup := scripted(one(c.a, steady), framework.SameClose, 1, 1000, []float64{0.6}, b, b, b, b)
			c.change(&setup)
			var gross []float64
			for _, step := range simulate(t, setup).Steps {
				gross = append(gross, step.Gross)
			}
			same(t, c.want, gross)
		})
	}
}

type ranking struct{ verbatim }

func (ranking) Ranking() {}

func TestARankingStrategyHoldsUntilItsNextScores(t *testing.T) {
	market := one(closes("A", 10, 20, 5, 10, 0, 0, 10, 10, 10), closes("B", 5, 5, 5, 5, 5, 5, 5, 5, 5))
	for _, horizon := range []int{1, 3, 4} {
		setup := scripted(market, framework.SameClose, horizon, 1000, []float64{1}, nil, nil, []float64{0.5},
			[]float64{0, 1})
		setup.Scores[4] = []framework.Score{{Symbol: 0}, {Symbol: 1, Value: 1}}
		setup.Spacing = 3
		setup.NewStrategy = func() (framework.Strategy, error) { return ranking{}, nil }
		// A is halted when B is chosen, so half of B waits for it.
		want := []Trade{
			{0, 0, 100, 10, 0}, {3, 0, -50, 10, 0}, {4, 1, 100, 5, 0}, {6, 0, -50, 10, 0}, {6, 1, 100, 5, 0},
			{8, 1, -200, 5, 0},
		}
		same(t, want, trades(simulate(t, setup)))
	}
}

// best is long the highest score, and short the lowest.
type best struct{}

func (best) Ranking() {}

func (best) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	byValue := func(a, b framework.Score) int { return cmp.Compare(a.Value, b.Value) }
	return append(dst,
		framework.Weight{Symbol: slices.MaxFunc(day.Scores, byValue).Symbol, Weight: 0.5},
		framework.Weight{Symbol: slices.MinFunc(day.Scores, byValue).Symbol, Weight: -0.5}), nil
}

func TestAHolidayChangesNoRank(t *testing.T) {
	market := one(closes("A", 10, 10, 0, 10, 10, 10), closes("B", 5, 5, 5, 5, 5, 5), closes("C", 2, 2, 2, 2, 2, 2))
	a := framework.Score{Value: 3}
	b := framework.Score{Symbol: 1, Value: 2}
	c := framework.Score{Symbol: 2, Value: 1}
	for name, scores := range map[string][][]framework.Score{
		"daily":                     {nil, {a, b, c}, {b, c}, {a, b, c}, {a, b, c}, {a, b, c}},
		"each at its own month end": {nil, {a, c}, {b, c}, nil, nil, nil},
	} {
		for _, timing := range []framework.Timing{framework.SameClose, framework.NextOpen} {
			setup := scripted(market, timing, 1, 1000)
			setup.Scores = scores
			if name != "daily" {
				setup.Spacing = 3
			}
			setup.NewStrategy = func() (framework.Strategy, error) { return best{}, nil }
			var shares []float64
			for trade := range simulate(t, setup).Trades {
				shares = append(shares, trade.Shares)
			}
			slices.Sort(shares)
			if !slices.Equal(shares, []float64{-250, -50, 50, 250}) {
				t.Errorf("%s, %s: traded %v", name, timing, shares)
			}
		}
	}
}

func TestAHedgeAndTheNetFollowWhatIsHeld(t *testing.T) {
	nets := func(setup Setup) (nets []float64) {
		for _, step := range simulate(t, setup).Steps {
			nets = append(nets, step.Net)
		}
		return nets
	}
	flat := make([]float64, 5)
	market := one(closes("A", 10, 0, 0, 10, 10), closes("B", 5, 5, 5, 5, 5))
	market.Benchmark = &one(closes("I", 2, 2, 2, 2, 2)).Series[0]
	for _, timing := range []framework.Timing{framework.NextOpen, framework.OpenToClose} {
		// A is called just before its holiday.
		hedged := scripted(market, timing, 1, 1000, []float64{0.5, 0.5}, []float64{0, 0.5}, []float64{0, 0.5})
		hedged.Hedge = "net"
		same(t, flat, nets(hedged))
		neutral := scripted(market, timing, 1, 1000, []float64{0.5, -0.5}, []float64{0, -0.5}, []float64{0, -0.5})
		neutral.MaxNet = new(0.0)
		same(t, flat, nets(neutral))
	}

	// A is stuck long, so the new long must give way to it, and the short must stay.
	market = one(closes("A", 10, 0, 0, 10, 10), closes("B", 5, 5, 5, 5, 5), closes("C", 2, 2, 2, 2, 2))
	stuck := scripted(market, framework.SameClose, 1, 1000, []float64{0.5, 0, -0.5})
	stuck.Scores[1] = []framework.Score{{Symbol: 0}, {Symbol: 1, Value: 0.5}, {Symbol: 2, Value: -0.5}}
	stuck.Scores[2] = stuck.Scores[1]
	stuck.MaxNet = new(0.0)
	same(t, flat, nets(stuck))
}

func TestAnAbsentSymbolKeepsItsPlaceWhetherOrNotItComesBack(t *testing.T) {
	a := framework.Score{Value: 3}
	b := framework.Score{Symbol: 1, Value: 2}
	c := framework.Score{Symbol: 2, Value: 1}
	for _, lastClose := range []float64{10, 0} {
		market := one(closes("A", 10, 10, 0, 0, lastClose), closes("B", 5, 5, 5, 5, 5), closes("C", 2, 2, 2, 2, 2))
		setup := scripted(market, framework.SameClose, 1, 1000)
		setup.Scores = [][]framework.Score{{a, b, c}, nil, {b, c}, nil, nil}
		setup.Spacing = 2
		setup.NewStrategy = func() (framework.Strategy, error) { return best{}, nil }
		if slices.ContainsFunc(trades(simulate(t, setup)), func(trade Trade) bool { return trade.Symbol == 1 }) {
			t.Errorf("with a last close of %v, B took A's place", lastClose)
		}
	}
}

func TestAHoldingThatIsStillHaltedAtTheEndIsCounted(t *testing.T) {
	halted := closes("A", 10, 10)
	halted.Continues = true
	market := one(halted, closes("B", slices.Repeat([]float64{5}, 10)...))
	account := simulate(t, scripted(market, framework.SameClose, 1, 1000, nil, []float64{1}))
	same(t, []float64{1, 1000}, []float64{float64(account.Stopped.Held), account.Stopped.AtStake})
}

func TestASymbolOnHolidayKeepsItsCallInTheTargets(t *testing.T) {
	market := one(closes("A", 10, 10, 0), closes("B", 5, 5, 5))
	plan, err := Targets(t.Context(),
		scripted(market, framework.NextOpen, 1, 1000, []float64{0.3, 0.3}, []float64{0.4, 0.3}, []float64{0, 1}), nil)
	if err != nil {
		t.Fatal(err)
	}
	same(t, []float64{0.4, 0.6, 0}, weightsOf(plan))
}

func TestNoSplitOrDividendChangesEquityOrCausesAnOrder(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		const bars = 12
		a := closes("A", slices.Repeat([]float64{1}, bars)...)
		price := rapid.Float64Range(5, 500).Draw(rt, "price")
		factor := 1.0
		for i := range a.Bars {
			if b := &a.Bars[i]; i > 1 {
				action := framework.Action{
					Time:  b.Time,
					Split: rapid.SampledFrom([]float64{1, 1, 2, 1.1, 1.5, 0.1, 1.0 / 3, 7}).Draw(rt, "split"),
				}
				action.Dividend = rapid.SampledFrom([]float64{0, 0, 0.001, 0.03, 0.4}).Draw(rt, "yield") * price /
					action.Split
				a.Actions = append(a.Actions, action)
				factor *= action.Step(price)
				price = price/action.Split - action.Dividend
			}
			a.Bars[i] = framework.Bar{
				Time:   a.Bars[i].Time,
				Open:   price,
				High:   price,
				Low:    price,
				Close:  price,
				Volume: 1e15,
				Factor: factor,
			}
		}
		weight := rapid.SampledFrom([]float64{1, -1, 0.3}).Draw(rt, "weight")
		capital := rapid.Float64Range(1e3, 1e6).Draw(rt, "capital")
		timing := rapid.SampledFrom([]framework.Timing{
			framework.SameClose, framework.NextOpen, framework.NextClose,
		}).Draw(rt, "timing")
		setup := scripted(one(a), timing, bars, capital, []float64{weight})
		setup.Rebalance = bars
		setup.LotSize = rapid.SampledFrom([]float64{0, 0.01, 1, 10, 100}).Draw(rt, "lot")
		setup.StopLoss, setup.TakeProfit = new(0.01), new(0.01)
		result := simulate(t, setup)
		if slices.ContainsFunc(result.Equity, func(equity float64) bool {
			return !(math.Abs(equity/capital-1) < 1e-9)
		}) ||
			slices.ContainsFunc(trades(result), func(trade Trade) bool {
				return trade.Step > 1 && trade.Step < bars-1
			}) {
			rt.Fatalf("equity %v, and trades %v", result.Equity, trades(result))
		}
	})
}
