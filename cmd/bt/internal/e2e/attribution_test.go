package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
)

// A factor pays a premium, and each day's prices say which symbols will be exposed to it on the next.
func TestAnEdgeThatAFactorExplainsIsSaidToBe(t *testing.T) {
	t.Parallel()
	const symbols, days = 20, 600
	random := rand.New(rand.NewPCG(1, 1))
	prices, factors := []byte("symbol,date,close,side,sector\n"), []byte("date,premium,noise\n")
	var closes, sides [symbols]float64
	for day := range days {
		date := framework.Date(2020, 1, 1+day)
		premium := 0.0015 + 0.003*random.NormFloat64()
		factors = fmt.Appendf(factors, "%v,%.4f,%.4f\n", date, 100*premium, random.NormFloat64())
		for i := range symbols {
			closes[i] = (1+closes[i])*(1+sides[i]*premium+0.015*random.NormFloat64()) - 1
		}
		if day%5 == 0 {
			for place, i := range random.Perm(symbols) {
				sides[i] = float64(place%2*2 - 1)
			}
		}
		for i := range symbols {
			prices = fmt.Appendf(prices, "S%d,%v,%v,%v,%c\n", i, date, 100*(1+closes[i]), sides[i], 'A'+i%3)
		}
	}
	pricesPath := bttest.WriteFile(t, "prices.csv", string(prices))
	factorsPath := bttest.WriteFile(t, "factors.csv", string(factors))
	for factor, explains := range map[string]bool{"premium": true, "noise": false} {
		out := t.TempDir()
		var s result.Summary
		btJSON(t, "run", out, &s, []string{writeConfig(t, fmt.Sprintf(`
market: {path: %q}
features: {groups: [sector]}
split: {use: holdout, test_from: 2020-03-01}
execution: {timing: next-close}
models: {m: {use: formula, score: $side}}
report: {attribution: {factors: [{path: %q, only: [%s]}], risk: true}}`, pricesPath, factorsPath, factor))})
		a := s.Models[0].Value.Attribution
		if s.Verdict.Level != result.Edge || strings.Contains(s.Verdict.Headline, "factors may explain") != explains {
			t.Errorf("with %s, the verdict is %+v, with the caveats %q", factor, s.Verdict, s.Caveats)
		}
		if len(a.Groups) != 3 || a.Risk == nil {
			t.Errorf("the attribution is %+v", a)
		}
		for _, name := range []string{"attribution", "attribution-groups", "factor-loadings", "risk"} {
			if _, err := os.Stat(filepath.Join(out, "figures", name+".svg")); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestRealStocksLoadOnTheMarketAndMomentum(t *testing.T) {
	t.Parallel()
	var s result.Summary
	btJSON(t, "run", t.TempDir(), &s, []string{writeConfig(t, fmt.Sprintf(`
market: {path: %q, from: 2006-01-01, to: 2010-12-31}
split: {use: holdout, test_from: 2007-02-01}
models:
  all: {use: formula, score: $close / $close}
  momentum: {use: formula, score: "CSRank(Ref($close, 21) / Ref($close, 252)) - 0.5"}
report: {sweep_bps: [], attribution: {factors: [%q, %q]}}`, realdata.Path(t, "us/[A-C]*"),
		realdata.Path(t, "side/F-F_Research_Data_5_Factors_2x3_daily.csv.gz"),
		realdata.Path(t, "side/F-F_Momentum_Factor_daily.csv.gz")))})
	all, momentum := s.Models[0].Value.Attribution, s.Models[1].Value.Attribution
	market, _ := all.Factors.Loadings.Get("Mkt-RF")
	picks, _ := all.Parts.Get("picks")
	if !near.Equal(market.Beta.Value, 1, 0.1) || all.Factors.Cover != 1 || !near.Equal(picks.Return.Value, 0, 0.001) {
		t.Errorf("holding every symbol has the picks %v and the fit %+v", picks, all.Factors)
	}
	if loading, _ := momentum.Factors.Loadings.Get("Mom"); !(loading.Beta.Interval[0] > 0.2) {
		t.Errorf("momentum's loading is %v", loading)
	}
}
