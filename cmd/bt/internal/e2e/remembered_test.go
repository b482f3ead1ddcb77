package e2e

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// workshop is a folder with a market large enough for its prices and channels to be cached, and a cache of its own.
type workshop struct {
	*testing.T
	dir string
}

const workshopConfig = `
market: {path: prices, membership: members.csv, actions: actions.csv, tables: [sectors.csv]}
features:
  window: 2
  formulas:
    reversal: GroupZScore(Return($close, 5), $sector)
    busy: CSRank($volume)
    mistyped: $sector == "e"
split: {use: walk-forward, test_from: 2026-06-01}
models:
  ridge: {use: classical/ridge, train_samples: 20000}
  logistic: {use: classical/logistic, train_samples: 20000}
  rule: {use: formula, score: reversal}
strategy: {use: long-short}
`

func newWorkshop(t *testing.T) workshop {
	w := workshop{t, t.TempDir()}
	market := markettest.Random(3, 90, 1400)
	if err := os.Rename(writePrices(t, market), filepath.Join(w.dir, "prices")); err != nil {
		t.Fatal(err)
	}
	sectors, members := "symbol,sector\n", "symbol,start,end\n"
	for i, series := range market.Series {
		sectors += fmt.Sprintf("%s,%c\n", series.Symbol, 'a'+i%4)
		members += series.Symbol + ",2000-01-01,\n"
	}
	w.write("sectors.csv", sectors)
	w.write("members.csv", members)
	w.write("actions.csv", "symbol,date,action,value\n"+market.Series[1].Symbol+",2026-09-01,delist,0\n")
	w.write("run.yaml", workshopConfig)
	return w
}

func (w workshop) write(name, text string) {
	if err := os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o666); err != nil {
		w.Fatal(err)
	}
}

// edit replaces the first match of a pattern, and keeps the file's time.
func (w workshop) edit(name, pattern, replacement string) {
	path := filepath.Join(w.dir, name)
	written, text := must(os.Stat(path)).ModTime(), string(must(os.ReadFile(path)))
	found := regexp.MustCompile(pattern).FindStringIndex(text)
	w.write(name, text[:found[0]]+replacement+text[found[1]:])
	if err := os.Chtimes(path, written, written); err != nil {
		w.Fatal(err)
	}
}

// run returns all that a run wrote but its times.
func (w workshop) run(env []string, args ...string) map[string]any {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), "bt", append([]string{"run", "run.yaml", "--out", "out"}, args...)...)
	cmd.Dir = w.dir
	cmd.Env = append(append(os.Environ(), "BT_CACHE="+filepath.Join(w.dir, "cache")), env...)
	if said, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("%v\n%s", err, said)
	}
	out := summary{dir: filepath.Join(w.dir, "out")}
	written := map[string]any{}
	if err := json.Unmarshal(out.file(w.T, "summary.json"), &written); err != nil {
		w.Fatal(err)
	}
	dropTimes(written)
	for _, name := range []string{"predictions.parquet", "trades.csv", "equity.csv"} {
		written[name] = crc32.ChecksumIEEE(out.file(w.T, name))
	}
	return written
}

func dropTimes(value any) {
	if fields, ok := value.(map[string]any); ok {
		delete(fields, "seconds")
		for _, field := range fields {
			dropTimes(field)
		}
	}
}

func TestWhateverChangesACachedRunIsAFreshOne(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t)
	first := must(os.ReadDir(filepath.Join(w.dir, "prices")))[0].Name()
	set := func(setting string) func() []string {
		return func() []string { return []string{"--set", setting} }
	}
	edit := func(name, pattern, replacement string) func() []string {
		return func() []string {
			w.edit(name, pattern, replacement)
			return nil
		}
	}
	last := w.run(nil)
	if diff := cmp.Diff(last, w.run(nil)); diff != "" {
		t.Fatal("a rerun differs:", diff)
	}
	if warnings := fmt.Sprint(last["warnings"]); strings.Count(warnings, "mistyped") != 1 {
		t.Error("want one warning of the mistyped sector:", warnings)
	}
	var args []string
	for i, change := range []func() []string{
		set("costs.commission.bps=9"),
		set("strategy.use=top-k"),
		set("execution.timing=open-to-close"),
		set("market.where=Return($close, 3) > -0.02"),
		set("features.formulas.busy=CSRank($volume * $close)"),
		edit("sectors.csv", ",a\n", ",b\n"),
		edit("members.csv", "2000", "2025"),
		edit("actions.csv", "delist,0", "delist,9"),
		edit("prices/"+first, `\n2026-10-01,.*`, ""),
	} {
		args = append(args, change()...)
		fresh := w.run(nil, append(args, "--no-cache")...)
		if cmp.Equal(fresh["models"], last["models"]) {
			t.Errorf("change %d changed nothing", i)
		}
		if diff := cmp.Diff(fresh, w.run(nil, args...)); diff != "" {
			t.Errorf("after change %d, the cache gave another result:\n%s", i, diff)
		}
		last = fresh
	}

	entries := filepath.Join(w.dir, "cache", "jobs")
	for _, kind := range framework.WorkKinds {
		if len(must(filepath.Glob(filepath.Join(entries, string(kind)+"-*")))) == 0 {
			t.Errorf("no %s were kept", kind)
		}
	}
	clearing := exec.CommandContext(t.Context(), "bt", "cache", "clear")
	clearing.Env = append(os.Environ(), "BT_CACHE="+filepath.Dir(entries))
	if err := clearing.Run(); err != nil || len(must(os.ReadDir(entries))) > 0 {
		t.Error("the cache was not cleared:", err)
	}
}

func TestTablesInFilesChangeNoNumber(t *testing.T) {
	needPython(t)
	t.Parallel()
	w := newWorkshop(t)
	sdk := must(filepath.Abs(filepath.Join(repository, "framework/sdk/python")))
	w.write("plugin.py", meanPlugin)
	args := []string{"--no-cache", "--set=plugins.py.command=[python3, plugin.py]", "--set=models.py.use=py/mean"}
	inMemory := w.run([]string{"PYTHONPATH=" + sdk}, args...)
	scratch := filepath.Join(w.dir, "cache", "scratch")
	if _, err := os.Stat(scratch); err == nil {
		t.Error("a small run used files")
	}
	if diff := cmp.Diff(inMemory, w.run([]string{"PYTHONPATH=" + sdk, "BT_MEMORY=1MB"}, args...)); diff != "" {
		t.Error(diff)
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("the folder of files was never made, or still holds %v: %v", left, err)
	}
}

const meanPlugin = `import candlebench as cb
import numpy as np
from dataclasses import dataclass

@dataclass
class Mean(cb.Model):
    def fit(self, data: cb.Training) -> cb.Fitted:
        return cb.Fitted((data.train.returns @ data.train.features()).astype("f8").tobytes())

    def load(self, state: bytes) -> cb.Scorer:
        return lambda samples: (samples.features() * np.frombuffer(state)).sum(axis=1)

cb.serve(cb.define("mean", "weighs features by their mean return", Mean, output="return", independent=True))
`
