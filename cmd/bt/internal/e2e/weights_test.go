package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework"
)

func holdWeights(t *testing.T, prices, rows string) summary {
	t.Helper()
	path := bttest.WriteFile(t, "weights.csv", "date,symbol,weight\n"+rows)
	return btRun(t, writeConfig(t, fmt.Sprintf(
		"{market: {path: %q}, models: {book: {use: scores, path: %q}}, strategy: {use: weights}}", prices, path)))
}

func TestWeightsApplyToASymbolWithNoBarOnTheirDate(t *testing.T) {
	t.Parallel()
	m := syntheticNoise(t, 3, 60, 1)
	for symbol := range 2 {
		m.Series[symbol].Bars = slices.Delete(m.Series[symbol].Bars, 20, 21)
	}
	run := holdWeights(t, writePrices(t, m),
		fmt.Sprintf("%v,SYN0001,1\n%v,SYN0002,0.5\n%[2]v,SYN0003,0.5\n", m.Calendar[5], m.Calendar[20]))
	for _, trade := range []string{"SYN0001,-", "SYN0002,", "SYN0003,"} {
		wantWords(t, string(run.file(t, "trades.csv")), fmt.Sprintf("%v,book,%s", m.Calendar[21], trade))
	}
}

func TestWeightsThatKnowTheMonthAreTooGood(t *testing.T) {
	t.Parallel()
	const month = 21
	m := syntheticNoise(t, 40, 48*month+1, 1)
	prices := writePrices(t, m)
	for name, c := range map[string]struct{ every, picks, moves int }{
		"half the symbols":     {month, 20, month},
		"repeated every day":   {1, 10, month},
		"made again every day": {1, 20, 1},
	} {
		var rows strings.Builder
		for step := 0; step < 47*month; step += c.every {
			from := step / c.moves * c.moves
			gain := func(s framework.Series) float64 { return s.Bars[from+month].Close / s.Bars[from].Close }
			best := slices.SortedFunc(slices.Values(m.Series), func(a, b framework.Series) int {
				return cmp.Compare(gain(b), gain(a))
			})
			for _, series := range best[:c.picks] {
				fmt.Fprintf(&rows, "%v,%s,%v\n", m.Calendar[step], series.Symbol, 1/float64(c.picks))
			}
		}
		caveats := strings.Join(holdWeights(t, prices, rows.String()).Caveats, " ")
		if !strings.Contains(caveats, "book is too good to be true") {
			t.Errorf("%s: the caveats are: %s", name, caveats)
		}
	}
}

func TestLongOnlyAloneBindsEveryStrategy(t *testing.T) {
	t.Parallel()
	run := btRun(t, writeConfig(t, `
market: {synthetic: {symbols: 20, bars: 120}}
models: {f: {use: formula, score: "-Return($close, 5)"}}
strategies: {halves: {use: long-short, quantile: 0.25}, best: {use: optimise}}
strategy: {long_only: true}
`))
	if len(run.Strategies) != 2 || run.Strategies[0].Use != "long-short" {
		t.Fatalf("the strategies are %+v", run.Strategies)
	}
	for _, s := range run.Strategies {
		if borrow, _ := s.Portfolio.Costs.Get("borrow"); borrow.Paid != 0 || s.Portfolio.Exposure < 0.3 {
			t.Errorf("%s paid %v for shorts, with an exposure of %v", s.Name, borrow.Paid, s.Portfolio.Exposure)
		}
	}
}

func TestAuditPassesTheOptimiser(t *testing.T) {
	t.Parallel()
	wantExit(t, t.TempDir(), 0, []string{"bt", "audit", writeConfig(t, `
market: {synthetic: {symbols: 30, bars: 300, effect: 0}}
models: {f: {use: formula, score: "-Return($close, 5)"}}
strategy: {use: optimise, ic: 0.2, long_only: true}
execution: {lot_size: 100, capital: 400000}
`)})
}
