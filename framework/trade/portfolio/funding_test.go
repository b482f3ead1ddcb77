package portfolio

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// Prices stand still, so any exposure above 1 is borrowed.
func TestNoLimitOrHaltMakesALongAccountBorrow(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		const symbols, picks, days = 12, 4, 60
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 1))
		var all []framework.Series
		for symbol := range symbols {
			prices := slices.Repeat([]float64{10}, days)
			if symbol < 3 {
				clear(prices[10+random.IntN(20):][:random.IntN(25)])
			}
			all = append(all, closes(string(rune('A'+symbol)), prices...))
		}
		market := one(all...)
		weights := make([][]float64, days)
		for day := range weights {
			weights[day] = make([]float64, symbols)
			for _, symbol := range random.Perm(symbols)[:picks] {
				if _, trades := market.Series[symbol].Search(day); trades {
					weights[day][symbol] = 1.0 / picks
				}
			}
		}
		setup := scripted(market, framework.NextOpen, rapid.IntRange(1, 10).Draw(rt, "hold"), 1000, weights...)
		setup.MaxGross = new(1.0)
		setup.MinOrder = rapid.Ptr(rapid.Float64Range(5, 60), true).Draw(rt, "smallest order")
		setup.TradeShare = rapid.Ptr(rapid.Float64Range(0.1, 0.9), true).Draw(rt, "trade share")
		setup.MaxTurnover = rapid.Ptr(rapid.Float64Range(0.1, 0.5), true).Draw(rt, "turnover")
		result := simulate(t, setup)
		if most := result.MaxExposure(); most > 1+1e-9 {
			rt.Fatalf("the exposure reaches %v", most)
		}
		if late := result.Steps[days-15 : days-2]; setup.whole() &&
			!slices.ContainsFunc(late, func(s Step) bool { return s.Turnover > 0 }) {
			rt.Fatal("trading has stalled")
		}
	})
}

func TestNoShortGrowsUnderABan(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		setup := withRandomRules(rt, randomSetup(rt))
		from, to := markettest.Day(15), markettest.Day(30)
		setup.ShortBans = []ShortBan{{Period: framework.Period{From: &from, To: &to}}}
		trades := trades(simulate(t, setup))
		for i, trade := range trades {
			at := setup.Market.Calendar[trade.Step]
			if at < from || at > to || trade.Shares > 0 || int(trade.Symbol) == len(setup.Market.Series) {
				continue
			}
			m := setup.Market
			cut := &framework.Market{Series: m.Series, Benchmark: m.Benchmark, Calendar: m.Calendar[:trade.Step+1]}
			if _, shares := replay(rt, Setup{Market: cut}, trades[:i+1]); shares[trade.Symbol] < -1e-8 {
				rt.Fatalf("%+v leaves %v shares", trade, shares[trade.Symbol])
			}
		}
	})
}

func TestAnActualAccountIsLeftAloneBetweenDecisions(t *testing.T) {
	setup := scripted(flat("AB", 9), framework.NextOpen, 1, 100, everyDay(9, 1, 0)...)
	setup.Rebalance, setup.MaxTurnover = 5, new(0.5)
	actual := &Actual{Account: framework.Account{Equity: 100}, Holdings: []framework.Weight{{Symbol: 1, Weight: 0.2}}}
	plan, err := Targets(t.Context(), setup, actual)
	if err != nil {
		t.Fatal(err)
	}
	same(t, []float64{0, 0.2, 0}, weightsOf(plan))
}

func TestSmoothedWeightsCountAMissingRowAsZero(t *testing.T) {
	setup := scripted(flat("AB", 3), framework.SameClose, 1, 900, []float64{1, 0}, []float64{0, 1})
	setup.Listed, setup.Smooth = true, new(1.0)
	setup.NewStrategy = declaring{framework.Traits{Ranking: true, Whole: true, Literal: true},
		func(day *framework.Decision) []framework.Weight {
			weights, _ := verbatim{}.Weights(day, nil)
			return weights
		}}.new
	same(t, []Trade{{0, 0, 90, 10, 0}, {1, 0, -60, 10, 0}, {1, 1, 60, 10, 0}}, trades(simulate(t, setup))[:3])
}
