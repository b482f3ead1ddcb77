package backtest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/sdk"
)

// TestMain keeps the tests out of the user's cache and record. It also makes the test binary a plugin.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == serveStrategies {
		sdk.Serve(builtInStrategies()...)
	}
	dir, err := os.MkdirTemp("", "bt-cache")
	if err != nil || os.Setenv("BT_CACHE", dir) != nil || os.Setenv("BT_RECORD", "off") != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

func TestASavedRunRepeatsFromTheCache(t *testing.T) {
	first, err := backtest.Run(t.Context(), backtest.Config{Text: planted + "seed: 5", Settings: []string{"seed=7"}},
		backtest.Options{})
	dir := filepath.Join(t.TempDir(), "run")
	if err != nil || backtest.Save(t.Context(), first, dir) != nil {
		t.Fatal("cannot run and save:", err)
	}
	again, err := backtest.Run(t.Context(),
		backtest.Config{Files: []string{filepath.Join(dir, "config.yaml")}, Text: "name: again"}, backtest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	a, b := first.Summary.Models[0].Value, again.Summary.Models[0].Value
	if again.Config.Seed != 7 || again.Summary.Name != "again" || a.Portfolio.TotalReturn != b.Portfolio.TotalReturn ||
		a.Seconds.Fit == 0 || b.Seconds.Fit != 0 {
		t.Errorf("got %+v, returns of %v and %v, and fits of %v and %v s",
			again.Config.General, a.Portfolio.TotalReturn, b.Portfolio.TotalReturn, a.Seconds.Fit, b.Seconds.Fit)
	}
	if err := backtest.Save(t.Context(), again, filepath.Dir(dir)); err == nil {
		t.Error("a folder that is not a run's was replaced")
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"favourite", "strategy: {use: favourite, stake: 2}", "text:8: strategy.stake: must be at most 1"},
		{"Top-K", "", `already a part named "Top-K"`},
		{"other", "strategy: {use: favourite}", `there is no "favourite"`},
		{"other", strings.Repeat(" ", 1<<20), "larger than the limit"},
	} {
		own := backtest.Strategies{part.Define[framework.Strategy](c.name, "", favourite{Stake: 1})}
		_, err := backtest.Run(t.Context(), backtest.Config{Text: planted + c.text}, backtest.Options{Strategies: own})
		if !framework.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
