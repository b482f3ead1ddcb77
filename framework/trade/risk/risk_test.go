package risk

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
	"github.com/candlebench/candlebench/framework/trade/optimise"
)

// planted has returns of 1% × market + 1% × group + 1% × style + 2% × own. Symbol i is in group i%4, and its loading
// on the style is -1 in the first half of the symbols and 1 in the second.
func planted(symbols, days int) (*framework.Market, framework.Field) {
	random := rand.New(rand.NewPCG(1, 1))
	closes := make([][]float64, symbols)
	var groups framework.Field
	for i := range closes {
		closes[i] = []float64{100}
		groups.Values = append(groups.Values, slices.Repeat([]float64{float64(i % 4)}, days+1))
	}
	for day := range days {
		var factors [6]float64
		for k := range factors {
			factors[k] = 0.01 * random.NormFloat64()
		}
		for i := range closes {
			change := factors[4] + factors[i%4] + factors[5]*float64(2*i/symbols*2-1) + 0.02*random.NormFloat64()
			closes[i] = append(closes[i], closes[i][day]*(1+change))
		}
	}
	var series []framework.Series
	for i := range closes {
		series = append(series, markettest.Closes(fmt.Sprintf("S%04d", i), closes[i]...))
	}
	return markettest.Of(series...), groups
}

func TestPlantedRisksAreFound(t *testing.T) {
	for _, symbols := range []int{2, 8, 120} {
		m, groups := planted(symbols, 1500)
		forecaster := New(m, groups)
		for name, weightOf := range map[string]func(i int) float64{
			"the market": func(int) float64 { return 1 },
			"a group":    func(i int) float64 { return []float64{1, -1, 0, 0}[i%4] },
			"the style":  func(i int) float64 { return float64(2*i/symbols*2 - 1) },
			"one symbol": func(i int) float64 { return float64(1 - min(i, 1)) },
		} {
			var weights []framework.Weight
			var exposures [6]float64
			want := 0.0
			for i := range symbols {
				w := weightOf(i)
				weights = append(weights, framework.Weight{Symbol: i, Weight: w})
				exposures[i%4] += w
				exposures[4] += w
				exposures[5] += w * float64(2*i/symbols*2-1)
				want += 4e-4 * w * w
			}
			want += 1e-4 * dot(exposures[:], exposures[:])
			got := 0.0
			for step := 300; step < 1500; step += 100 {
				got += forecaster.At(step).Variance(weights) / 12
			}
			if ratio := math.Sqrt(got / want); !near.Equal(ratio, 1, 0.2) {
				t.Errorf("of %d symbols, %s is given %.2f times its risk", symbols, name, ratio)
			}
		}
	}
}

func TestCuttingTheMarketChangesNoEarlierModel(t *testing.T) {
	whole := markettest.Random(1, 40, 200)
	for _, step := range []int{0, 1, 5, 21, 50, 126} {
		var series []framework.Series
		var kept []int
		for symbol, s := range whole.Series {
			if s.Bars = slices.Clone(whole.Until(step).Bars(symbol, 200)); len(s.Bars) > 0 {
				series = append(series, s)
				kept = append(kept, symbol)
			}
		}
		cut := markettest.Of(series...)
		cut.BarsPerYear = whole.BarsPerYear
		want, got := New(whole, framework.Field{}).At(step), New(cut, framework.Field{}).At(step)
		for i, symbol := range kept {
			if got.Specific[i] != want.Specific[symbol] || got.Beta[i] != want.Beta[symbol] ||
				!slices.Equal(got.Loadings(i), want.Loadings(symbol)) {
				t.Fatalf("at step %d, symbol %d changed", step, symbol)
			}
		}
	}
}

func TestNoSymbolIsRiskless(t *testing.T) {
	flat := markettest.Closes("A", slices.Repeat([]float64{5}, 100)...)
	for _, m := range []*framework.Market{markettest.Of(flat), markettest.Random(1, 1, 100), markettest.Random(2, 30, 100)} {
		forecaster := New(m, framework.Field{})
		for step := range m.Calendar {
			model := forecaster.At(step)
			for symbol := range m.Series {
				variance := model.Variance([]framework.Weight{{Symbol: symbol, Weight: 1}})
				if !(model.Specific[symbol] > 0 && variance < 0.01 && math.Abs(model.Beta[symbol]) < 10) {
					t.Fatalf("step %d, symbol %d: variance %v, beta %v", step, symbol, variance, model.Beta[symbol])
				}
			}
		}
		if forecaster.At(50) != New(m, framework.Field{}).At(62) {
			t.Error("a model was fitted twice")
		}
	}
}

// The bias is the standard deviation of returns over their forecasts, and should be 1.
func TestForecastsAreUnbiasedOnRealPrices(t *testing.T) {
	m, _, err := market.Load(t.Context(), market.Settings{Path: realdata.Path(t, "us")}, 1)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	forecaster := New(m, framework.Field{})
	kinds := []string{"equal weights", "random", "optimised for random scores", "optimised for momentum"}
	squares, days := make([]float64, len(kinds)), 0.0
	for step := 140 * RefitBars; step+RefitBars < len(m.Calendar); step += 3 * RefitBars {
		model := forecaster.At(step)
		for kind := range kinds {
			p := optimise.Problem{Aversion: 1, Factors: model.Factors}
			p.Reset(math.Inf(1), math.Inf(1))
			var weights []framework.Weight
			for symbol := range m.Series {
				if bars := m.Until(step).Bars(symbol, 250); len(bars) > 1 {
					score := []float64{1, random.NormFloat64(), random.NormFloat64(), bars[len(bars)-1].ReturnFrom(&bars[0])}
					weights = append(weights, framework.Weight{Symbol: symbol, Weight: score[kind]})
					p.Add(optimise.Name{
						Return: score[kind] * math.Sqrt(model.Specific[symbol]), Min: -1e9, Max: 1e9,
						Variance: model.Specific[symbol], Loadings: model.Loadings(symbol),
					})
				}
			}
			if kind >= 2 {
				for i, weight := range new(optimise.Solver).Solve(&p).Weights {
					weights[i].Weight = weight
				}
			}
			for ahead := 1; ahead <= RefitBars; ahead++ {
				earned := 0.0
				for _, w := range weights {
					bars := m.Until(step+ahead).Bars(w.Symbol, 2)
					earned += w.Weight * bars[1].ReturnFrom(&bars[0])
				}
				squares[kind] += earned * earned / model.Variance(weights)
			}
		}
		days += RefitBars
	}
	for kind, name := range kinds {
		bias := math.Sqrt(squares[kind] / days)
		t.Logf("%s: %.2f", name, bias)
		if !near.Equal(bias, 1, 0.2) {
			t.Errorf("%s has a bias of %.2f", name, bias)
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for _, symbols := range []int{500, 3000} {
		b.Run(fmt.Sprint(symbols), func(b *testing.B) {
			m, _ := planted(symbols, 400)
			for b.Loop() {
				fit(m, 399, nil)
			}
		})
	}
}
