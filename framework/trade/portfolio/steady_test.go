package portfolio

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// flat is a market whose prices stay at 10, from Monday 2024-01-01.
func flat(symbols string, days int) *framework.Market {
	var all []framework.Series
	for _, symbol := range symbols {
		all = append(all, closes(string(symbol), slices.Repeat([]float64{10}, days)...))
	}
	return one(all...)
}

func everyDay(days int, weights ...float64) [][]float64 {
	return slices.Repeat([][]float64{weights}, days)
}

// declaring is a strategy made of a function.
type declaring struct {
	traits  framework.Traits
	weights func(day *framework.Decision) []framework.Weight
}

func (d declaring) Traits() framework.Traits { return d.traits }

func (d declaring) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	return append(dst, d.weights(day)...), nil
}

func (d declaring) new() (framework.Strategy, error) { return d, nil }

func TestDecisionsFallOnEachPeriodsLastBar(t *testing.T) {
	// There are bars on weekdays, but for Good Friday, 2024-03-29. The last is on Friday 2024-04-05.
	prices := slices.Repeat([]float64{10}, 96)
	for day := range prices {
		if day%7 >= 5 || day == 88 {
			prices[day] = 0
		}
	}
	market := one(closes("A", prices...))
	for cadence, want := range map[Cadence]string{
		Month:   "01-31 02-29 03-28",
		Quarter: "03-28",
		Week:    "01-05 01-12 01-19 01-26 02-02 02-09 02-16 02-23 03-01 03-08 03-15 03-22 03-28 04-05",
	} {
		var asked []string
		setup := scripted(market, framework.NextOpen, 1, 100)
		setup.Rebalance = cadence
		setup.NewStrategy = declaring{weights: func(day *framework.Decision) []framework.Weight {
			asked = append(asked, day.Time.String()[5:])
			return nil
		}}.new
		simulate(t, setup)
		same(t, want, strings.Join(asked, " "))
	}
}

func TestAMonthsPositionsLastUntilTheNextMonthsAreEntered(t *testing.T) {
	weights := everyDay(70, 1, 0)
	weights[59] = []float64{0, 1} // 2024-02-29
	for timing, want := range map[framework.Timing][]Trade{
		framework.NextOpen:    {{31, 0, 10, 10, 0}, {60, 0, -10, 10, 0}, {60, 1, 10, 10, 0}, {69, 1, -10, 10, 0}},
		framework.OpenToClose: {{31, 0, 10, 10, 0}, {59, 0, -10, 10, 0}, {60, 1, 10, 10, 0}, {69, 1, -10, 10, 0}},
	} {
		setup := scripted(flat("AB", 70), timing, 1, 100, weights...)
		setup.Rebalance = Month
		same(t, want, trades(simulate(t, setup)))
	}
}

func TestTradingPartOfTheWay(t *testing.T) {
	setup := scripted(flat("A", 5), framework.SameClose, 1, 1000, []float64{0.8}, []float64{0.8}, nil, nil)
	setup.TradeShare = new(0.5)
	// The weights are 0.4, 0.6, 0.3 and 0.15, and the rest is sold at the end.
	same(t, []Trade{{0, 0, 40, 10, 0}, {1, 0, 20, 10, 0}, {2, 0, -30, 10, 0}, {3, 0, -15, 10, 0}, {4, 0, -15, 10, 0}},
		trades(simulate(t, setup)))
	// The sale of 150 would be too small, so it is raised to a little over the least.
	setup.MinOrder = new(180.0)
	same(t,
		[]Trade{{0, 0, 40, 10, 0}, {1, 0, 20, 10, 0}, {2, 0, -30, 10, 0}, {3, 0, -18.9, 10, 0}, {4, 0, -11.1, 10, 0}},
		trades(simulate(t, setup)))
}

func TestAStepIsAddedToWhatThePositionIsWorthAtTheFill(t *testing.T) {
	setup := scripted(one(closes("A", 10, 10, 20, 20)), framework.NextClose, 1, 1000, everyDay(2, 0.8)...)
	setup.TradeShare = new(0.5)
	// The second step is a fifth of an equity of 1400. To aim at the weight of 0.6 would buy 2 shares.
	same(t, []Trade{{1, 0, 40, 10, 0}, {2, 0, 14, 20, 0}, {3, 0, -54, 20, 0}}, trades(simulate(t, setup)))
}

func TestTurnoverStaysWithinItsCap(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		seed := rapid.Uint64().Draw(rt, "seed")
		setup := randomSetup(rt)
		// Every symbol has every bar, since what is sold at a symbol's end is no decision.
		var all []framework.Series
		for i := range uint64(6) {
			all = append(all, markettest.Random(seed+i, 1, 40).Series[0])
			all[i].Symbol = string(rune('A' + i))
		}
		setup.Market = one(all...)
		setup.Timing = rapid.SampledFrom([]framework.Timing{framework.SameClose, framework.NextOpen}).Draw(rt, "fills")
		setup.MaxTurnover = new(0.1)
		steps := simulate(t, setup).Steps
		most := 0.0
		for _, step := range steps[:len(steps)-1] {
			most = max(most, step.Turnover)
		}
		// Closing a position sells what it is worth by then.
		if most > 0.101 || most < 0.09 {
			rt.Fatalf("the greatest turnover is %v", most)
		}
	})
}

func TestAHoldingThatIsGivenItsOwnWeightKeepsItsShares(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		setup := randomSetup(rt)
		setup.Horizon = 1
		setup.Mirrored = rapid.Bool().Draw(rt, "mirrored")
		setup.LotSize = rapid.SampledFrom([]float64{0, 10}).Draw(rt, "lot")
		if setup.Timing == framework.OpenToClose {
			setup.Timing = framework.NextOpen
		}
		setup.NewStrategy = declaring{framework.Traits{Whole: true}, func(day *framework.Decision) []framework.Weight {
			if day.Time == setup.Market.Calendar[0] {
				return []framework.Weight{{Symbol: 0, Weight: 0.3}, {Symbol: 2, Weight: -0.3}, {Symbol: 3, Weight: 0.3}}
			}
			return day.Holdings()
		}}.new
		for trade := range simulate(t, setup).Trades {
			bars := setup.Market.Series[trade.Symbol].Bars
			if trade.Step > 1 && trade.Step != bars[len(bars)-1].Step {
				rt.Fatalf("%+v", trade)
			}
		}
	})
}

func TestABandKeepsWhatIsStillNearTheTop(t *testing.T) {
	scores := func(values ...float64) (list []framework.Score) {
		for symbol, value := range values {
			list = append(list, framework.Score{Symbol: symbol, Value: value})
		}
		return list
	}
	type w = framework.Weight
	var b band
	b.apply([]w{{Symbol: 0, Weight: 0.3}, {Symbol: 1, Weight: 0.2}, {Symbol: 5, Weight: -0.5}},
		scores(6, 5, 4, 3, 2, 1), 0.2)
	// The band is one place wide. 0 is third, and takes the weaker newcomer's place.
	// 1 is fourth, and 5 third from last.
	got := b.apply([]w{
		{Symbol: 2, Weight: 0.3}, {Symbol: 5, Weight: 0}, {Symbol: 3, Weight: 0.2}, {Symbol: 4, Weight: -0.5},
	},
		scores(4, 3, 6, 5, 1, 3.5), 0.2)
	same(t, []w{{Symbol: 2, Weight: 0.3}, {Symbol: 0, Weight: 0.2}, {Symbol: 4, Weight: -0.5}}, got)
	// With nothing wanted, only the best stays.
	same(t, []w{{Symbol: 0, Weight: 0.2}}, b.apply(nil, scores(6, 1, 5, 2, 3, 4), 0.2))
}

func TestSmoothingKeepsTheNumberOfCalls(t *testing.T) {
	type s = framework.Score
	got := smooth([][]s{
		{{Symbol: 0, Value: 6, Call: 1}, {Symbol: 1, Value: 0}}, nil,
		{{Symbol: 0, Value: 1}, {Symbol: 1, Value: -2, Call: -1}},
	}, 2, new(1.0))
	// After two half-lives the first scores weigh a quarter.
	same(t, [][]s{
		{{Symbol: 0, Value: 6, Call: 1}, {Symbol: 1}}, nil, {{Symbol: 0, Value: 2, Call: 1}, {Symbol: 1, Value: -1.6}},
	}, got)
}

func TestATrailingStopFollowsTheBestClose(t *testing.T) {
	for side, path := range map[float64][]float64{1: {100, 120, 109, 107, 130}, -1: {100, 80, 87, 89, 70}} {
		setup := scripted(one(closes("A", path...)), framework.SameClose, 4, 4000, []float64{side})
		setup.TrailingStop = new(0.1)
		same(t, []Trade{{0, 0, 10 * side, 100, 0}, {3, 0, -10 * side, path[3], 0}}, trades(simulate(t, setup)))
	}
}

func TestOnlyAStrategyThatIgnoresItsAccountIsReplayed(t *testing.T) {
	for _, looks := range []bool{false, true} {
		asked := 0
		setup := scripted(markettest.Random(1, 3, 30), framework.NextOpen, 2, 1e4)
		setup.KeepDecisions = true
		setup.NewStrategy = declaring{weights: func(day *framework.Decision) []framework.Weight {
			asked++
			if looks && day.Time == markettest.Day(20) {
				day.Account()
			}
			return []framework.Weight{{Symbol: 0, Weight: math.Sin(float64(day.Time))}}
		}}.new
		replayed := setup.Replay(simulate(t, setup))
		replayed.Costs = []framework.CostModel{FlatCost(20)}
		got := simulate(t, replayed).Equity
		if (asked == 60) != looks {
			t.Errorf("it was asked %d times", asked)
		}
		setup.Costs = replayed.Costs
		same(t, simulate(t, setup).Equity, got)
	}
}

func TestASymbolNamedTwiceIsAnError(t *testing.T) {
	setup := scripted(flat("A", 3), framework.NextOpen, 1, 100)
	setup.NewStrategy = declaring{weights: func(*framework.Decision) []framework.Weight {
		return []framework.Weight{{Weight: 0.1}, {Weight: 0.1}}
	}}.new
	if _, err := Simulate(t.Context(), setup); err == nil ||
		!strings.Contains(err.Error(), "2024-01-01: it named A twice") {
		t.Errorf("got %v", err)
	}
}
