package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

const smallSynthetic = "market.synthetic.bars=300"

func TestANewStrategyWorksAlikeInGoAndPython(t *testing.T) {
	t.Parallel()
	dir := followAdvice(t, "strategy", "go")
	wantExit(t, dir, 0, []string{"go", "test", "-v", "."}, "pass holds something")
	wantExit(t, dir, 0, []string{"bt", "plugin", "list", "config.yaml"}, "strategy my-idea/strategy", "symbols held")
	wantExit(t, dir, 0, []string{"bt", "schema", "config.yaml"}, `"const": "my-idea/strategy"`)
	wantExit(t, dir, 0, []string{"bt", "data", "check", "config.yaml"})
	small := []string{"config.yaml", "--set", smallSynthetic, "--set", "strategy.rebalance=1"}
	wantExit(t, dir, 0, append([]string{"bt", "signal"}, small...), "buy")
	wantExit(t, dir, 0, append([]string{"bt", "audit"}, small...), "No leak was found")
	one := bttest.WriteFile(t, "one.yaml", "market: {synthetic: {symbols: 12, seed: 4}}")
	two := bttest.WriteFile(t, "two.yaml", "market: {synthetic: {symbols: 15, seed: 5}}")
	wantExit(t, dir, 0, append([]string{"bt", "compare", "--market", one, "--market", two}, small...), "one - two")
	inGo := btRun(t, filepath.Join(dir, "config.yaml"), smallSynthetic).Models["reversal"].Portfolio

	needPython(t)
	dir = followAdvice(t, "strategy", "python")
	wantExit(t, dir, 0, []string{"python3", "-m", "unittest"}, "Ran 2 tests")
	inPython := btRun(t, filepath.Join(dir, "config.yaml"), smallSynthetic).Models["reversal"].Portfolio
	if inGo.Turnover == 0 || !near.Equal(float64(inGo.TotalReturn), float64(inPython.TotalReturn), 1e-9) {
		t.Errorf("in Go: %+v\nin Python: %+v", inGo, inPython)
	}
}

func pythonStrategies(t *testing.T) (config string) {
	t.Helper()
	return writeConfig(t, fmt.Sprintf(`
plugins: {py: {command: [python3, %q]}}
market: {synthetic: {symbols: 8, bars: 80, effect: 0}}
models: {rule: {use: formula, score: "-Delta($close, 3) / $close"}}
report: {sweep_bps: [7]}
strategy: {use: py/faulty}`, pythonFile(t, "tests/strategies.py")))
}

func TestAPythonStrategySeesItsAccountAndGroups(t *testing.T) {
	config := pythonStrategies(t)
	want := btRun(t, config, "strategy={use: top-k, k: 3, buffer: 2}").Models["rule"].Portfolio
	got := btRun(t, config, "strategy.use=py/buffered").Models["rule"].Portfolio
	if want.Turnover == 0 || !near.Equal(float64(got.TotalReturn), float64(want.TotalReturn), 1e-9) {
		t.Errorf("built in: %+v\nin Python: %+v", want, got)
	}

	sectors := bttest.WriteFile(t, "sectors.csv", "symbol,sector\nSYN0001,gas\nSYN0002,oil\nSYN0005,oil\n")
	run := btRun(t, config, "strategy.use=py/sector", "market.tables=["+sectors+"]", "features.groups=[sector]")
	trades := string(run.file(t, "trades.csv"))
	if !strings.Contains(trades, "SYN0002") || !strings.Contains(trades, "SYN0005") ||
		strings.Count(trades, "SYN") != strings.Count(trades, "SYN0002")+strings.Count(trades, "SYN0005") {
		t.Errorf("want trades in the two oil companies alone:\n%s", trades)
	}
}

func TestAPythonStrategysFaultsAreExplained(t *testing.T) {
	config := pythonStrategies(t)
	run := []string{"bt", "run", config, "--no-cache", "--set"}
	for fault, want := range map[string]string{
		"nan":     "plugin py/faulty: it gave SYN0001 the weight NaN",
		"twice":   "plugin py/faulty: it named SYN0001 twice",
		"unknown": "'NOSUCH', which is not a symbol",
		"nothing": "weights returned None",
		"short":   "one weight for each of the day's 8 symbols",
		"other":   "plugin py/faulty: KeyError: 'other'",
		"crash":   "plugin py ended (exit status 9)",
	} {
		wantExit(t, t.TempDir(), 1, append(run, "strategy.fault="+fault), want, "the strategy, on 2010-")
	}
	wantExit(t, t.TempDir(), 1, append(run, "strategy.fault=hang", "--set", "plugins.py.timeout=3s"), "did not decide")
	wantExit(t, t.TempDir(), 2, append(run, "strategy.fault=invalid"), "strategy: plugin py/faulty: that will not do")
	random := writeConfig(t, "strategy: {fault: random}")
	wantExit(t, "", 1, []string{"bt", "plugin", "test", "py/faulty", config, random}, "FAIL same scores, same weights")
}
