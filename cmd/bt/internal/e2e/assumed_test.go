package e2e

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
)

// firstScreen is the top of a folder's report.
func firstScreen(t *testing.T, dir string) string {
	t.Helper()
	page := string(must(os.ReadFile(filepath.Join(dir, "report.html"))))
	return page[strings.Index(page, "<header>"):strings.Index(page, "</header>")]
}

func wantWords(t *testing.T, text string, phrases ...string) {
	t.Helper()
	text = strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in: %s", phrase, text)
		}
	}
}

func TestARunSaysWhatItAssumed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	index := plainPrices(t, 1, 2)
	config := writeConfig(t, `
market: {name: tiny, path: `+plainPrices(t, 20, 1)+`, benchmark: `+index+
		`/S000.csv, risk_free: 0.036}
models: {m: {use: classical/reversal}}
strategy: {use: top-k, k: 3, max_weight: 0.1}
execution: {capital: 250000}
`)
	printed := wantExit(t, dir, 0, []string{"bt", "run", config, "--out", "out"})
	for _, text := range []string{printed, firstScreen(t, filepath.Join(dir, "out"))} {
		wantWords(t, text, "on tiny", "Capital: 250,000", "commission 5 bp a side; borrow 0.3% a year on shorts",
			"Risk-free rate: 3.60% a year",
			"over the equal-weighted universe and", "over S000",
			"m was 70% in cash on average: 70% from the cap on each name")
	}
	wantWords(t, printed, "positions", "exposure", "IC", "Nor does the universe")

	m := btRun(t, config).Models["m"]
	// Three are entered at each of the test's opens after the first.
	if days := m.All.N / 20; !m.Calls.Positions || m.Calls.Count != 3*days || m.Calls.LongShare != 1 ||
		math.IsNaN(float64(m.Calls.MeanBPS)) {
		t.Errorf("over %d days: %+v", days, m.Calls)
	}
}

func TestAComparisonSaysFirstThatShortsWereBanned(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	prices := plainPrices(t, 10, 1)
	printed := wantExit(t, dir, 0, []string{
		"bt", "compare", writeConfig(t, "models: {m: {use: classical/reversal}}\nthreshold: {keep: 0.5}"), "--out",
		"out",
		"--market", bttest.WriteFile(t, "free.yaml", "market: {path: "+prices+"}"),
		"--market", bttest.WriteFile(t, "strict.yaml", "market: {path: "+prices+"}\nexecution: {short_bans: [{}]}"),
	})
	const said = "On strict the strategy is not the same: it may not sell short"
	for text, next := range map[string]string{printed: "Sharpe", firstScreen(t, filepath.Join(dir, "out")): "<h1>"} {
		wantWords(t, text[:strings.Index(text, next)], said)
	}
}

// plainPrices writes 300 bars of each symbol, with no gaps and no effect to find.
func plainPrices(t *testing.T, symbols int, seed uint64) string {
	t.Helper()
	m := syntheticNoise(t, symbols, 300, seed)
	for i := range m.Series {
		m.Series[i].Symbol = fmt.Sprintf("S%03d", i)
	}
	return writePrices(t, m)
}

func syntheticNoise(t *testing.T, symbols, bars int, seed uint64) *framework.Market {
	t.Helper()
	spec := &market.Synthetic{Symbols: symbols, Bars: bars}
	m, _, err := market.Load(t.Context(), market.Settings{Synthetic: spec}, seed)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// The benchmark is the market's only symbol, so the universe is the benchmark again.
func TestAUniverseOfTheBenchmarkHasNoAlpha(t *testing.T) {
	t.Parallel()
	s := btRun(t, writeConfig(t, `
market: {path: `+plainPrices(t, 1, 1)+`, benchmark: S000}
models: {m: {use: classical/reversal}}
execution: {timing: same-close}
`))
	if u := s.Universe; u == nil || math.Abs(float64(u.Alpha)) > 1e-3 || math.Abs(float64(u.Beta)-1) > 1e-3 {
		t.Errorf("got %+v", u)
	}
}

func TestPlacebosOnRequestChangeNoVerdict(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, `
market: {path: `+plainPrices(t, 20, 1)+`}
models: {m: {use: formula, score: "-Return($close, 1)"}}
strategy: {use: long-short}
`)
	plain, asked := btRun(t, config), btRun(t, config, "report.placebos=true")
	before, after := plain.Models["m"].Evidence, asked.Models["m"].Evidence
	if before.PlaceboP != nil || after.PlaceboP == nil || *after.PlaceboP < 0.05 || after.WorstCase == nil ||
		plain.Verdict.Headline != asked.Verdict.Headline {
		t.Errorf("%s %+v became %s %+v", plain.Verdict.Headline, before, asked.Verdict.Headline, after)
	}
	// Independent returns give a yearly ratio a standard error of 1 / √years.
	ratio := after.InformationRatio
	want := 2 * 1.96 / math.Sqrt(299.0/252)
	if width := float64(ratio.Interval[1] - ratio.Interval[0]); math.Abs(width/want-1) > 0.25 ||
		ratio.Value != asked.Models["m"].Portfolio.InformationRatio {
		t.Errorf("the information ratio is %+v, and its interval should be about %.1f wide", ratio, want)
	}
	printed := wantExit(t, t.TempDir(), 0, []string{"bt", "run", config, "--set", "report.placebos=true"})
	wantWords(t, printed, "95% intervals, and the checks")
}

func TestARunSaysWhatItsBenchmarkAndItsCostsLeaveOut(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// Both are nearly flat. The stock pays 1 of its 100 every 50 days, without falling, and the index starts late.
	stock, index := "date,close,dividend\n", "date,close\n"
	for day := range 365 {
		date := framework.Date(2021, 1, 1) + framework.Time(day)*framework.Day
		wobble := float64(day%2) / 10
		paid := 0
		if day%50 == 49 {
			paid = 1
		}
		stock += fmt.Sprintf("%v,%v,%d\n", date, 100+wobble, paid)
		if day >= 100 {
			index += fmt.Sprintf("%v,%v\n", date, 1000-wobble)
		}
	}
	for name, text := range map[string]string{"A.csv": stock, "INDEX.csv": index} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	printed := wantExit(t, dir, 0, []string{"bt", "run", `{
		market: {path: A.csv, benchmark: INDEX.csv}, models: {m: {use: formula, score: $close / $close}},
		execution: {timing: next-close},
		costs: {duty: {use: tax, side: both, bps: 40, changes: [{from: 2008-01-01, bps: 10}]}}}`})
	wantWords(t, printed, "INDEX shows no dividends, and m was paid 7.0%", "duty 10 bp a side. Risk-free",
		"are only for 2021-04-11 to 2021-12-31")
}
