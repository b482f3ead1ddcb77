package plugintest_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/plugintest"
	"github.com/candlebench/candlebench/framework/runner/host"
	"github.com/candlebench/candlebench/framework/sdk"
)

var follower = sdk.DefineStrategy("follower", "", flawedStrategy{})

// flawedStrategy holds each symbol by its score and a column of the user's, and has the flaw that it is told to have.
type flawedStrategy struct {
	Flaw string `json:"flaw"`
	File string `json:"file"`

	offset *float64
}

func (*flawedStrategy) Traits() sdk.Traits {
	return sdk.Traits{Groups: true, Formulas: sdk.Formulas{{Name: "cheap", Value: "CSRank($eps / $close)"}}}
}

func (s *flawedStrategy) Weights(day *sdk.Decision, dst []sdk.Weight) ([]sdk.Weight, error) {
	if s.offset == nil {
		s.offset = new(0.0)
		if s.Flaw == "remembers" { // It tells whether the last simulation began as this one does.
			start := fmt.Sprint(day.Scores)
			if last, err := os.ReadFile(s.File); err == nil && string(last) != start {
				*s.offset = 1
			}
			_ = os.WriteFile(s.File, []byte(start), 0o666)
		}
	}
	switch s.Flaw {
	case "random":
		*s.offset = rand.Float64()
	case "idle":
		return dst, nil
	case "needs two":
		_ = day.Scores[1]
	case "fails":
		return nil, os.ErrInvalid
	}
	for _, score := range day.Scores {
		weight := (score.Value + *s.offset) * day.Input("cheap").Value(score.Symbol) / 100
		dst = append(dst, sdk.Weight{Symbol: score.Symbol, Weight: weight})
	}
	return dst, nil
}

func TestASoundStrategyPasses(t *testing.T) { plugintest.Run(t, follower, "") }

func TestEachFlawOfAStrategyIsCaught(t *testing.T) {
	self, _ := os.Executable()
	h := host.New(host.Options{Plugins: map[string]framework.Plugin{"test": {Command: []string{self, "serve"}}}})
	defer h.Close()
	for flaw, want := range map[string]string{
		"":          "pass pass pass pass pass",
		"fails":     "FAIL",
		"random":    "pass FAIL",
		"remembers": "pass pass FAIL pass pass",
		"needs two": "pass pass pass FAIL pass",
		"idle":      "pass pass pass pass warn",
	} {
		params := fmt.Appendf(nil, `{"flaw": %q, "file": %q}`, flaw, filepath.Join(t.TempDir(), "last"))
		subject := plugintest.StrategySubject{Use: "test/follower", Params: params, Features: features.Default, Host: h}
		var verdicts []string
		err := plugintest.CheckStrategy(t.Context(), subject, func(r plugintest.Result) {
			verdicts = append(verdicts, string(r.Verdict))
		})
		if got := strings.Join(verdicts, " "); err != nil || got != want {
			t.Errorf("%q: got %s (%v), want %s", flaw, got, err, want)
		}
	}
}
