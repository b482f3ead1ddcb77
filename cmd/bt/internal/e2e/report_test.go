package e2e

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// reportFiles writes files into a new folder, and returns it.
func reportFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// btIn runs bt in a folder, and checks its exit status.
func btIn(t *testing.T, dir string, status int, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bt", args...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput() // the status says what went wrong
	if got := cmd.ProcessState.ExitCode(); got != status {
		t.Fatalf("bt %s: got status %d, want %d\n%s", strings.Join(args, " "), got, status, out)
	}
}

func readTree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// checkReport checks that a folder's figures are sound and are rebuilt exactly, and returns the names of its own.
func checkReport(t *testing.T, dir string) (figures []string) {
	t.Helper()
	written := readTree(t, dir)
	for name, text := range written {
		if filepath.Ext(name) != ".svg" && filepath.Ext(name) != ".html" {
			continue
		}
		drawn, _, _ := strings.Cut(text, "</main>")
		if strings.Contains(drawn, "NaN") || strings.Contains(drawn, "+Inf") || strings.Contains(drawn, "-Inf") ||
			strings.Contains(drawn, "%!") {
			t.Errorf("%s shows a number that is undefined", name)
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		if figure, own := strings.CutPrefix(name, "figures/"); own {
			figures = append(figures, strings.TrimSuffix(figure, ".svg"))
		}
		for decoder := xml.NewDecoder(strings.NewReader(text)); filepath.Ext(name) == ".svg"; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			if element, ok := token.(xml.StartElement); err != nil ||
				ok && !slices.Contains([]string{"svg", "g", "rect", "path", "text"}, element.Name.Local) {
				t.Fatalf("%s has %v: %v", name, token, err)
			}
		}
	}
	btIn(t, dir, 0, "report", ".")
	if !maps.Equal(written, readTree(t, dir)) {
		t.Errorf("bt report did not restore %s", dir)
	}
	slices.Sort(figures)
	return figures
}

// awkwardMarket is one symbol's closes, with a score for each.
func awkwardMarket(every framework.Time, closes []float64, score float64, more string) map[string]string {
	prices, scores := "date,symbol,close\n", "date,symbol,score\n"
	var rows, scored strings.Builder
	for i, price := range closes {
		at := framework.Date(2024, 1, 2) + every%framework.Day + every*framework.Time(i)
		fmt.Fprintf(&rows, "%v,A,%v\n", at, price)
		fmt.Fprintf(&scored, "%v,A,%v\n", at, score)
	}
	return map[string]string{
		"prices.csv": prices + rows.String(),
		"scores.csv": scores + scored.String(),
		"run.yaml": more + `
market: {path: prices.csv}
models: {mine: {use: scores, path: scores.csv}}
threshold: {alpha: 0.6}
execution: {timing: same-close}
`,
	}
}

func TestAwkwardRunsHaveReports(t *testing.T) {
	t.Parallel()
	wave := func(n int, growth float64) (closes []float64) {
		for i := range n {
			closes = append(closes, 100*math.Pow(growth, float64(i))+math.Sin(float64(i)))
		}
		return closes
	}
	for name, c := range map[string]struct {
		files       map[string]string
		status      int
		says        string
		has, hasNot string
	}{
		"three bars": {
			files:  awkwardMarket(framework.Day, wave(3, 1.01), 0.9, ""),
			says:   "too short",
			has:    "equity",
			hasNot: "rolling-sharpe",
		},
		"no calls": {
			files:  awkwardMarket(framework.Day, wave(90, 1), 0.5, ""),
			says:   "nothing was traded",
			has:    "equity",
			hasNot: "cumulative-profit",
		},
		"flat prices": {
			files:  awkwardMarket(framework.Day, slices.Repeat([]float64{7}, 90), 0.9, ""),
			says:   "No edge",
			has:    "exposure-mine",
			hasNot: "best-trades-mine",
		},
		"ruin": {
			files:  awkwardMarket(framework.Day, wave(90, 1.1), 0.1, "strategy: {max_weight: 1}\nlabel: {horizon: 40}"),
			says:   "was ruined",
			has:    "drawdown",
			hasNot: "best-trades-mine",
		},
		"debt": {
			files:  awkwardMarket(framework.Day, wave(90, 1.05), 0.1, "strategy: {use: unit-stake}"),
			says:   "fell below zero",
			has:    "worst-trades-mine",
			hasNot: "best-trades-mine",
		},
		"minutes": {
			files:  awkwardMarket(60, wave(30_000, 1), 0.9, "label: {horizon: 90}"),
			says:   "Buys and sells a bar",
			has:    "best-trades-mine",
			hasNot: "rank-ic",
		},
		"all failed": {files: map[string]string{"run.yaml": `
market: {synthetic: {symbols: 2, bars: 200}}
models: {mine: {use: classical/logistic, search: {c: [1, 2]}}}
split: {use: holdout, validation: 0.001}
`}, status: 1, says: "No model finished", has: "folds", hasNot: "equity"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := reportFiles(t, c.files)
			btIn(t, dir, c.status, "run", "run.yaml", "--out", "out")
			figures := checkReport(t, filepath.Join(dir, "out"))
			page := readTree(t, dir)["out/report.html"]
			if !slices.Contains(figures, c.has) || slices.Contains(figures, c.hasNot) ||
				!strings.Contains(page, c.says) || len(page) > 500_000 {
				t.Errorf("got %d bytes and the figures %v; want %s but not %s, and the words %q",
					len(page), figures, c.has, c.hasNot, c.says)
			}
		})
	}
}

func TestDetailsAgreeWithTheSummaryAndRepeat(t *testing.T) {
	t.Parallel()
	prices := writePrices(t, markettest.Random(3, 12, 400))
	s := btRun(t, small(prices, "--workers=1")...)
	again := btRun(t, small(prices, "--workers=4")...)
	for _, name := range []string{"details.json", "report.html"} {
		if !bytes.Equal(s.file(t, name), again.file(t, name)) {
			t.Errorf("%s differs between runs", name)
		}
	}
	var details result.Details
	if err := json.Unmarshal(s.file(t, "details.json"), &details); err != nil ||
		len(details.Featured) != len(s.Models) || details.Featured[0].Name != s.Verdict.Model {
		t.Fatalf("got %d featured models: %v", len(details.Featured), err)
	}
	for _, f := range details.Featured {
		m := s.Models[f.Name]
		last := len(details.Dates) - 1
		months := 1.0
		calls := 0.0
		turnover := 0.0
		for _, month := range f.Months {
			months *= 1 + float64(month.Return)
		}
		for i := range details.Dates {
			calls += float64(f.Buys[i] + f.Sells[i])
			turnover += float64(f.Turnover[i])
		}
		best := f.Best[0]
		entered := best.Candles[int(best.Held[0]+0.5)][0]
		left := best.Candles[int(best.Held[1]+0.5)][0]
		for what, pair := range map[string][2]float64{
			"final equity":    {float64(f.Equity[last]), 1 + float64(m.Portfolio.TotalReturn)},
			"months":          {months, 1 + float64(m.Portfolio.TotalReturn)},
			"benchmark":       {float64(details.Benchmark[last]), 1 + float64(s.Benchmark.TotalReturn)},
			"drawdown":        {float64(slices.Max(f.Drawdown)), float64(m.Portfolio.MaxDrawdown)},
			"worst drawdown":  {float64(f.Drawdowns[0].Depth), float64(m.Portfolio.MaxDrawdown)},
			"exposure":        {float64(slices.Max(f.Gross)), float64(m.Portfolio.MaxExposure)},
			"turnover":        {turnover / float64(last), float64(m.Portfolio.Turnover) / s.Data.BarsPerYear},
			"calls":           {calls, float64(m.Calls.Count)},
			"the best's move": {float64(best.Side) * float64(left/entered-1), float64(best.Return)},
		} {
			if !(math.Abs(pair[0]-pair[1]) < 1e-4) {
				t.Errorf("%s: %s is %v, want %v", f.Name, what, pair[0], pair[1])
			}
		}
	}
}
