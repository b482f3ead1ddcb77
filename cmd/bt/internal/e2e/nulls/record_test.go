package nulls

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/record"
)

// tryRule runs one formula with a record, at almost no cost.
func tryRule(t *testing.T, r *record.Record, prices, score, strategy string) *experiment.Result {
	data := withCoinFlips.Open(t, prices, fromBar(100), fmt.Sprintf("models.m={use: formula, score: %q}", score),
		"strategy="+strategy, nearlyFree, "report.sweep_bps=[]")
	data.Record = r
	return must(data.Run(t.Context(), experiment.Transfer{}))
}

// Run with -v and BT_RECORD_MARKETS=100 for the figures in docs/record.md.
func TestFiftyRulesOneAtATimeRarelyGiveAnEdge(t *testing.T) {
	t.Parallel()
	markets := must(strconv.Atoi(cmp.Or(os.Getenv("BT_RECORD_MARKETS"), "3")))
	for name, c := range map[string]struct {
		drift    float64
		strategy string
	}{"long-short": {0, "{use: long-short, quantile: 0.3}"}, "long-only": {0.001, "{use: top-k, k: 3}"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var fooled, trials int
			for seed := range markets {
				m := fairMarket{symbols: 10, bars: 600, drift: c.drift, adjusted: true}
				prices := "market.path=" + m.write(t, uint64(seed))
				r := &record.Record{Dir: t.TempDir()}
				var run *experiment.Result
				anyEdge := false
				for lag := range 50 {
					run = tryRule(t, r, prices, fmt.Sprintf("Ref(Return($close, 1), %d)", lag), c.strategy)
					anyEdge = anyEdge || claimsEdge(run)
				}
				if anyEdge {
					fooled++
				}
				trials += run.Summary.Trials
			}
			t.Logf("an edge in %d of %d markets, whose last runs had %d trials on average", fooled, markets,
				trials/markets)
			if fooled > max(1, 7*markets/100) || trials < 40*markets {
				t.Fail()
			}
		})
	}
}

func TestARealEdgeSurvivesFiftyNearCopies(t *testing.T) {
	t.Parallel()
	prices := "market.path=" + fairMarket{symbols: 10, bars: 1100, reversal: 0.06, adjusted: true}.write(t, 1)
	r := &record.Record{Dir: t.TempDir()}
	var run *experiment.Result
	for lag := 1; lag <= 50; lag++ {
		score := fmt.Sprintf("-Return($close, 1) + 0.1 * Ref(Return($close, 1), %d)", lag)
		run = tryRule(t, r, prices, score, "{use: long-short, quantile: 0.3}")
	}
	s := run.Summary
	t.Logf("a Sharpe ratio of %.2f, with %d looks and %d trials", s.Models[0].Value.Portfolio.Sharpe, s.Looks, s.Trials)
	if s.Verdict.Level != result.Edge || s.Looks != 50 || s.Trials > 4 {
		t.Error(s.Verdict)
	}
}
