package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework/nn/cuda"
	"github.com/candlebench/candlebench/framework/nn/cuda/cudatest"
	"github.com/candlebench/candlebench/framework/runner/cluster/clustertest"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// runWith is btRun with some more variables.
func runWith(t *testing.T, env []string, args ...string) summary {
	t.Helper()
	s := summary{dir: filepath.Join(t.TempDir(), "out")}
	startBT(t, env, append([]string{"run", "--out", s.dir}, args...)...).ends(0, "")
	return s
}

// timings matches what differs between two summaries of one run.
var timings = regexp.MustCompile(`"seconds":\s*\{[^}]*\}|"(started|command)":\s*("[^"]*"|\[[^\]]*\])`)

func wantSameFiles(t *testing.T, local, remote summary) {
	t.Helper()
	for _, name := range append(resultFiles, "config.yaml", "details.json") {
		if !bytes.Equal(local.file(t, name), remote.file(t, name)) {
			t.Errorf("%s differs", name)
		}
	}
	untimed := func(s summary) string { return timings.ReplaceAllString(string(s.file(t, "summary.json")), "") }
	if diff := cmp.Diff(untimed(local), untimed(remote)); diff != "" {
		t.Errorf("summary.json differs:\n%s", diff)
	}
}

// everyInput gives models formulas that are scaled and often missing, groups, extras and weights.
const everyInput = `
market: {path: %q, tables: [%q]}
features:
  window: 2
  formulas: {move: "Return($close, 3)", gappy: "If($close > $open, $volume, NaN)"}
  groups: [sector]
  extras: {size: $close}
label: {weights: {half_life: 100b}}
split: {use: holdout}
strategy: {use: long-short}
models:
  trees: {use: classical/boosting, trees: 5}
`

func TestAClusterGivesALocalRunsFilesForEveryKindOfJob(t *testing.T) {
	env := ownCluster(t, clustertest.Bucket(t))
	// The model py/details scores by the numbers in a sample's name and sector, and by its size.
	prices := markettest.Random(3, 12, 300)
	for i := range prices.Series {
		prices.Series[i].Symbol = fmt.Sprint("S", i)
	}
	sectors := bttest.WriteFile(t, "sectors.csv", "symbol,sector\nS1,g1\nS2,g2\nS5,g2\n")
	base := writeConfig(t, fmt.Sprintf(everyInput, writePrices(t, prices), sectors))
	plugin := writeConfig(t, fmt.Sprintf("plugins: {py: {command: [python3, %q]}}", pythonFile(t, "tests/plugin.py")))
	// The worker has no strategy's plugin, and keeps every table in a file.
	const noMemory = "BT_MEMORY=1MB"
	worker := startBT(t, append(env, noMemory, "BT_CACHE="+t.TempDir()), "worker", plugin)
	worker.until("Worker")
	worker.ignoreTheRest()

	for name, recipe := range map[string]string{
		"whole days, returns, importance and the optimiser": `
report: {importance: true}
strategy: {use: optimise, neutral: [sector]}
models:
  mixer: {use: wholeday/mixer, output: return, loss: correlation, epochs: 2}
  gru: {use: rnn/gru, output: return, loss: huber, attention: true, epochs: 2}
  extras: {use: py/details}`,
		"a combinatorial split and a strategy's plugin": fmt.Sprintf(`
plugins: {rules: {command: [python3, %q]}}
split: {use: combinatorial, groups: 3}
strategy: {use: rules/buffered}`, pythonFile(t, "tests/strategies.py")),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := []string{base, plugin, writeConfig(t, recipe), "--no-cache"}
			wantSameFiles(t, runWith(t, nil, args...), runWith(t, append(env, noMemory), args...))
		})
	}

	t.Run("freeze and signal", func(t *testing.T) {
		t.Parallel()
		orders := func(env []string) []byte {
			frozen := filepath.Join(t.TempDir(), "model.frozen")
			startBT(t, env, "freeze", base, "--no-cache", "--out", frozen).ends(0, "")
			signal := exec.CommandContext(withDeadline(t), "bt", "signal", frozen, "--no-cache", "--csv")
			signal.Env = append(os.Environ(), env...)
			return must(signal.Output())
		}
		local, remote := orders(nil), orders(env)
		if !bytes.Equal(local, remote) || !bytes.Contains(local, []byte("S1")) {
			t.Errorf("the orders are\n%s\nand on the cluster\n%s", local, remote)
		}
	})
}

func TestAClusterTrainsOnItsWorkersGPU(t *testing.T) {
	t.Parallel()
	env := ownCluster(t, t.TempDir())
	kernels := "BT_CACHE=" + t.TempDir()
	card := []string{cuda.LibrariesVariable + "=" + cudatest.Emulator(t), kernels}
	args := []string{writeConfig(t, `
device: cuda
market: {synthetic: {symbols: 6, bars: 300}}
features: {window: 2, formulas: {move: "Return($close, 3)"}}
split: {use: holdout}
models:
  net: {use: mlp/mlp, hidden: [], epochs: 20, patience: 0, seeds: 4}
  line: {use: classical/logistic}`)}
	refused := append([]string{"run", "--out", filepath.Join(t.TempDir(), "out")}, args...)

	startBT(t, env, "worker").until("Worker")
	startBT(t, slices.Concat(env, card, []string{"CUDA_EMULATED_PROCESSORS=0"}), "worker", "--gpu").
		ends(2, "finds no GPU")
	startBT(t, env, refused...).ends(2, "has a GPU; start one with")

	log := filepath.Join(t.TempDir(), "log")
	startBT(t, slices.Concat(env, card, []string{"CUDA_EMULATED_LOG=" + log}), "worker", "--gpu").until("Worker")
	startBT(t, env, append(refused, "--set", "models.net.norm=true", "--set", "models.net.hidden=[4]")...).
		ends(2, "no kernel")
	ownCache := "BT_CACHE=" + t.TempDir()
	remote := runWith(t, append(env, ownCache), args...)
	wantSameFiles(t, runWith(t, card, args...), remote)
	wantWords(t, string(remote.file(t, "summary.json")), "Nets ran on the emulated GPU")
	if !regexp.MustCompile(`launch [2-4] `).Match(must(os.ReadFile(log))) {
		t.Error("no fits shared a launch")
	}

	// Only the linear model's fit is of use to a run on the CPU.
	startBT(t, []string{ownCache}, append(refused, "--set", "device=cpu")...).ends(0, "Reused 1 of 5")
}
