package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func TestASavedConfigKeepsEachModelsFormulasInOrder(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, `
market: {synthetic: {symbols: 8, bars: 400}}
split: {use: holdout}
features:
  formulas: {z: rsi * 2, rsi: rsi + 1, _n: 3, a: "Return($close, _n)"}
models:
  shared: {use: classical/boosting, trees: 3, search: {features: {window: [2, 3]}}}
  own: {use: classical/logistic, features: {formulas: {z: z / 2, b: a}}}
  none: {use: classical/logistic, features: {formulas: {}}}
`)
	first, again := t.TempDir(), t.TempDir()
	var a, b result.Summary
	btJSON(t, "run", first, &a, []string{config})
	btJSON(t, "run", again, &b, []string{filepath.Join(first, "config.yaml")})
	for i, channels := range []int{0, 4 + 2, 4} {
		got, want := b.Models[i].Value, a.Models[i].Value
		if got.All.AUC != want.All.AUC || channels > 0 && got.Parameters != 20*channels+1 {
			t.Errorf("%s has %d parameters, and its AUC went from %v to %v",
				a.Models[i].Name, got.Parameters, want.All.AUC, got.All.AUC)
		}
	}
}

// restatedPrices are random walks, each restated for the splits that bring its last price to 50.
func restatedPrices(t *testing.T) string {
	prices, _, err := market.Load(t.Context(), market.Settings{Synthetic: &market.Synthetic{Symbols: 60, Bars: 1500}},
		1)
	if err != nil {
		t.Fatal(err)
	}
	text := []byte("symbol,date,open,high,low,close,volume\n")
	for _, series := range prices.Series {
		by := 50 / series.Bars[len(series.Bars)-1].Close
		for _, b := range series.Bars {
			text = fmt.Appendf(text, "%s,%v,%v,%v,%v,%v,%v\n",
				series.Symbol, b.Time, b.Open*by, b.High*by, b.Low*by, b.Close*by, 1e7/by)
		}
	}
	return bttest.WriteFile(t, "prices.csv", string(text))
}

func TestThePriceLevelOfRestatedFilesEarnsNoEdge(t *testing.T) {
	t.Parallel()
	prices := restatedPrices(t)
	run := func(score string, more ...string) (s result.Summary, warned bool) {
		config := writeConfig(t, fmt.Sprintf("market: {path: %q}\nstrategy: {use: long-short, rebalance: 5}\n"+
			"models: {m: {use: formula, score: %q}}", prices, score))
		btJSON(t, "run", t.TempDir(), &s, append([]string{config}, more...))
		return s, slices.ContainsFunc(s.Caveats, func(c string) bool { return strings.Contains(c, "level of prices") })
	}
	if s, warned := run("-$close"); !warned || s.Verdict.Level == "edge" {
		t.Errorf("buying what is cheap is %v, with the caveats %q", s.Verdict, s.Caveats)
	}
	if _, warned := run("-$close", "market.as_traded=true"); warned {
		t.Error("prices that are said to be as traded were doubted")
	}
	if _, warned := run("CSRank($amount) - Return($close, 5)"); warned {
		t.Error("a formula of ratios and money was doubted")
	}
}

func TestARankingStrategySellsWhenAFilterEmptiesTheUniverse(t *testing.T) {
	t.Parallel()
	s := btRun(t, writeConfig(t, `
market: {synthetic: {symbols: 10, bars: 200}, where: "Count($close, 0) <= 50 | Count($close, 0) > 150"}
models: {m: {use: formula, score: return}}
strategy: {use: top-k, k: 2}`))
	if exposure := s.Models["m"].Portfolio.Exposure; !near.Equal(float64(exposure), 0.5, 0.02) {
		t.Errorf("the mean exposure is %v", exposure)
	}
}

func TestAFormulaCannotReadAWeeklyBenchmark(t *testing.T) {
	t.Parallel()
	weekly := markettest.Closes("INDEX", slices.Repeat([]float64{100, 0, 0, 0, 0, 0, 0}, 20)...)
	config := writeConfig(t, fmt.Sprintf("market: {path: %q, benchmark: %q}\nmodels: {m: {use: formula, score: "+
		"$benchmark}}",
		writePrices(t, markettest.Random(1, 3, 140)),
		filepath.Join(writePrices(t, markettest.Of(weekly)), "INDEX.csv")))
	wantExit(t, t.TempDir(), 2, []string{"bt", "run", config}, "bars are longer than the market's")
}
