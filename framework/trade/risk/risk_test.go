package risk_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
	"github.com/candlebench/candlebench/framework/trade/optimise"
	"github.com/candlebench/candlebench/framework/trade/risk"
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
	for _, symbols := range []int{2, 40, 120} {
		m, groups := planted(symbols, 1500)
		forecaster := risk.New(m, groups)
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
			want += 1e-4 * floats.Dot(exposures[:], exposures[:])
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
		want, got := risk.New(whole, framework.Field{}).At(step), risk.New(cut, framework.Field{}).At(step)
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
	markets := []*framework.Market{markettest.Of(flat), markettest.Random(1, 1, 100), markettest.Random(2, 30, 100)}
	for _, m := range markets {
		forecaster := risk.New(m, framework.Field{})
		for step := range m.Calendar {
			model := forecaster.At(step)
			for symbol := range m.Series {
				variance := model.Variance([]framework.Weight{{Symbol: symbol, Weight: 1}})
				if !(model.Specific[symbol] > 0 && variance < 0.01 && math.Abs(model.Beta[symbol]) < 10) {
					t.Fatalf("step %d, symbol %d: variance %v, beta %v", step, symbol, variance, model.Beta[symbol])
				}
			}
		}
		if forecaster.At(50) != risk.New(m, framework.Field{}).At(62) {
			t.Error("a model was fitted twice")
		}
	}
}

// The bias is the standard deviation of returns over their forecasts, and should be 1.
func TestBiasOnRealPrices(t *testing.T) {
	m, _, err := market.Load(t.Context(), market.Settings{Path: realdata.Path(t, "us")}, 1)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	forecaster := risk.New(m, framework.Field{})
	kinds := []string{"equal weights", "random", "optimised for random scores", "optimised for momentum", "least risk"}
	squares, days := make([]float64, len(kinds)), 0.0
	for step := 140 * risk.RefitBars; step+risk.RefitBars < len(m.Calendar); step += 3 * risk.RefitBars {
		model := forecaster.At(step)
		for kind := range kinds {
			p := optimise.Problem{Aversion: 1, Factors: model.Factors}
			p.Reset(math.Inf(1), math.Inf(1))
			var weights []framework.Weight
			for symbol := range m.Series {
				if bars := m.Until(step).Bars(symbol, 250); len(bars) > 1 {
					momentum := math.Tanh(bars[len(bars)-1].ReturnFrom(&bars[0]))
					score := []float64{1, random.NormFloat64(), random.NormFloat64(), momentum, 1}
					weights = append(weights, framework.Weight{Symbol: symbol, Weight: score[kind]})
					p.Add(optimise.Name{
						Return: score[kind] * math.Sqrt(model.Specific[symbol]), Min: -1e9, Max: 1e9,
						Variance: model.Specific[symbol], Loadings: model.Loadings(symbol),
					})
				}
			}
			if kind == 2 || kind == 3 {
				mean := 0.0
				for _, w := range weights {
					mean += w.Weight / float64(len(weights))
				}
				for i := range p.Names {
					p.Names[i].Return -= mean * math.Sqrt(p.Names[i].Variance)
				}
			}
			if kind >= 2 {
				for i, weight := range new(optimise.Solver).Solve(&p).Weights {
					weights[i].Weight = weight
				}
			}
			for ahead := 1; ahead <= risk.RefitBars; ahead++ {
				earned := 0.0
				for _, w := range weights {
					bars := m.Until(step+ahead).Bars(w.Symbol, 2)
					earned += w.Weight * bars[1].ReturnFrom(&bars[0])
				}
				squares[kind] += earned * earned / model.Variance(weights)
			}
		}
		days += risk.RefitBars
	}
	for kind, name := range kinds {
		bias := math.Sqrt(squares[kind] / days)
		t.Logf("%s: %.2f", name, bias)
		// The last two lean on the model's errors, which is why the optimiser also measures its Bias.
		if most := []float64{1.1, 1.1, 1.1, 1.3, 1.8}[kind]; !(bias > 0.9 && bias < most) {
			t.Errorf("%s has a bias of %.2f", name, bias)
		}
	}
}

func TestBiasFindsAForecastThatIsHalfTheTruth(t *testing.T) {
	m, _ := planted(2, 1000)
	const variance = 7e-4
	var bias risk.Bias
	got := 0.0
	for step := 0; step < 1000; step += 2 {
		got = bias.Measure(m.Until(step), step)
		bias.Expect([]framework.Weight{{Symbol: 1, Weight: 1}}, variance/4, step)
	}
	if !near.Equal(got, 2, 0.25) {
		t.Error(got)
	}
}

func BenchmarkFit(b *testing.B) {
	for _, symbols := range []int{500, 3000} {
		b.Run(fmt.Sprint(symbols), func(b *testing.B) {
			m, _ := planted(symbols, 400)
			for b.Loop() {
				unfitted := &framework.Market{Calendar: m.Calendar, Series: m.Series, BarsPerYear: m.BarsPerYear}
				risk.New(unfitted, framework.Field{}).At(399)
			}
		})
	}
}
