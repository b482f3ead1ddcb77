package main

import (
	"context"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/audit"
	"github.com/candlebench/candlebench/framework/sdk"
)

// cheat scores by a rule, and learns nothing.
type cheat struct {
	Rule string `json:"rule"`
}

// truePrices stands for files that a plugin could read by itself.
var truePrices *framework.Market

func (cheat) Fit(context.Context, sdk.Training) (sdk.Fitted, error) { return sdk.Fitted{}, nil }
func (c cheat) Load([]byte) (sdk.Scorer, error)                     { return c, nil }

func (c cheat) Score(_ context.Context, s sdk.Samples) ([]float64, error) {
	scores := make([]float64, s.Len())
	for i, row := range s.Rows {
		closeAt := func(ahead int) float64 { return float64(s.Values[min(4*(int(row)+ahead)+3, len(s.Values)-1)]) }
		scores[i] = closeAt(0)/closeAt(-1) - 1
		switch c.Rule {
		case "next row":
			scores[i] = closeAt(1)/closeAt(0) - 1
		case "own files":
			if bars, step := truePrices.Series[s.Symbols[i]].Bars, truePrices.StepAt(s.Times[i]); step+1 < len(bars) {
				scores[i] += bars[step+1].ReturnFrom(&bars[step])
			}
		}
	}
	if mean, spread := stat.MeanStdDev(scores, nil); c.Rule == "normalise" {
		for i := range scores {
			scores[i] = (scores[i] - mean) / spread
		}
	}
	return scores, nil
}

func TestTheAuditCatchesEachKindOfLeak(t *testing.T) {
	for set, want := range map[string][]string{
		"models.a.rule=honest":    nil,
		"models.a.rule=next row":  {"scrambled future", "shuffled labels"},
		"models.a.rule=normalise": {"scrambled future"},
		"models.a.rule=own files": {"shuffled labels"},
		"threshold.from=test":     {"scrambled future"},
	} {
		data := inProcess{sdk.Define("cheat", "", cheat{}, sdk.Independent, sdk.PredictsReturn)}.open(t,
			"market.synthetic={symbols: 20, bars: 600}", "models.a.use=test/cheat", "threshold.keep=0.2", "strategy={use: inverse-volatility, stop_loss: 0.02}", set)
		truePrices = data.Market()
		var leaks []string
		for _, check := range must(audit.Run(t.Context(), data)).Checks {
			if check.Result == audit.Leak {
				leaks = append(leaks, check.Name)
			}
		}
		if !slices.Equal(leaks, want) {
			t.Errorf("%s: leaks in %q, want %q", set, leaks, want)
		}
	}
}
