package backtest_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/sdk"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
	"github.com/candlebench/candlebench/strategies"
)

const serveStrategies = "serve-strategies"

func builtInStrategies() (definitions []sdk.Definition) {
	for _, strategy := range strategies.All {
		definitions = append(definitions, sdk.StrategyOf(strategy))
	}
	return definitions
}

func TestBuiltInStrategiesTradeTheSameAsPlugins(t *testing.T) {
	self, _ := os.Executable()
	uses := []string{"top-k, k: 3, buffer: 2", "top-k, k: 4, drop: 1"}
	for _, p := range strategies.All {
		// A plugin is not shown the limits and costs.
		if strategy, err := p.New(nil); err == nil {
			if _, plans := strategy.(portfolio.Planner); plans {
				continue
			}
		}
		uses = append(uses, p.Name)
	}
	trade := func(use string) ([]float64, result.Breakdown) {
		run, err := backtest.Run(t.Context(), backtest.Config{Text: fmt.Sprintf(`
plugins: {served: {command: [%q, %s]}}
market: {synthetic: {symbols: 12, bars: 90, effect: 0}}
models: {rule: {use: formula, score: "-Delta($close, 3) / $close"}}
report: {sweep_bps: [7]}
strategy: {use: %s}`, self, serveStrategies, use)}, backtest.Options{NoCache: true})
		if err != nil {
			t.Fatal(use, err)
		}
		return run.Accounts[0].Value.Equity, run.Summary.Models[0].Value.Breakdown
	}
	for _, use := range uses {
		want, wantBreakdown := trade(use)
		got, gotBreakdown := trade("served/" + use)
		if !slices.Equal(got, want) || want[len(want)-1] == want[0] {
			t.Errorf("%s: the equity is %v, and as a plugin %v", use, want, got)
		}
		if fmt.Sprint(gotBreakdown) != fmt.Sprint(wantBreakdown) {
			t.Errorf("%s: the breakdown is %v, and as a plugin %v", use, wantBreakdown, gotBreakdown)
		}
	}
}

func TestAPluginsStrategyIsSearchedAndComparedAsABuiltInOneIs(t *testing.T) {
	self, _ := os.Executable()
	trade := func(family string) string {
		run, err := backtest.Run(t.Context(), backtest.Config{Text: fmt.Sprintf(`
plugins: {served: {command: [%q, %s]}}
market: {synthetic: {symbols: 12, bars: 400, effect: 0}}
split: {use: holdout, test_from: 2011-03-01}
models:
  rule: {use: formula, score: "-Delta($close, 3) / $close", search: {strategy: {quantile: [0.2, 0.5]}}}
report: {sweep_bps: [7]}
strategies:
  both: {use: %[3]slong-short}
  calls: {use: %[3]sequal-weight}`, self, serveStrategies, family)}, backtest.Options{NoCache: true})
		if err != nil {
			t.Fatal(err)
		}
		if len(run.Summary.Strategies) != 2 {
			t.Fatalf("got %+v", run.Summary.Strategies)
		}
		return fmt.Sprint(run.Accounts[0].Value.Equity, run.Summary.Strategies[1].Portfolio.Sharpe)
	}
	if got, want := trade("served/"), trade(""); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
