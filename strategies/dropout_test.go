package strategies

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

func TestDropout(t *testing.T) {
	var all []framework.Series
	for _, symbol := range "ABCDE" {
		all = append(all, markettest.Closes(string(symbol), 1, 1))
	}
	market := markettest.Of(append(all, markettest.Closes("F", 1, 0))...) // F is halted.
	const none = -99
	for name, c := range map[string]struct{ held, scores, want []float64 }{
		"the first day": {nil, []float64{1, 5, 3, 4, 2, 9}, []float64{0, 1. / 3, 1. / 3, 1. / 3, 0, 0}},
		"one goes, however bad two": {[]float64{0.2, 0.3, 0.4}, []float64{1, 2, 5, 4, 3},
			[]float64{0, 0.3, 0.4, 0.3, 0}},
		"none is better": {[]float64{0.2, 0.3, 0.4}, []float64{3, 4, 5, 2, 1},
			[]float64{0.2, 0.3, 0.4, 0, 0}},
		"no score is the worst": {[]float64{0.2, 0.3, 0.5}, []float64{3, 4, none, 2, 1},
			[]float64{0.2, 0.3, 0, 0.5, 0}},
		"nothing to buy": {[]float64{0.2, 0.3, 0.5}, []float64{3, 4, 5}, []float64{0.2, 0.3, 0.5}},
		"a halt": {
			[]float64{0.2, 0.3, 0, 0, 0, 0.5}, []float64{1, 4, 5, 2, 3, none}, []float64{0, 0.3, 0.2, 0, 0, 0.5},
		},
	} {
		day := &framework.Decision{Time: markettest.Day(1), History: market.Until(1)}
		day.Holdings = func() (holdings []framework.Weight) {
			for symbol, weight := range c.held {
				if weight != 0 {
					holdings = append(holdings, framework.Weight{Symbol: symbol, Weight: weight})
				}
			}
			return holdings
		}
		for symbol, value := range c.scores {
			if value != none {
				day.Scores = append(day.Scores, framework.Score{Symbol: symbol, Value: value})
			}
		}
		weights, _ := (&TopK{K: 3, Drop: 1}).Weights(day, nil)
		got := make([]float64, len(c.want))
		for _, w := range weights {
			got[w.Symbol] += w.Weight
		}
		if diff := cmp.Diff(c.want, got, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
