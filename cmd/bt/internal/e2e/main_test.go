// Package e2e tests bt as its users meet it: the real command, real plugin processes, and the manual.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/candlebench/candlebench/cmd/bt/internal/cli"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/cuda/cudatest"
	"github.com/candlebench/candlebench/framework/result"
)

// TestMain puts this binary on PATH as bt, so that tests run the real command and its real plugins.
func TestMain(m *testing.M) {
	testscript.Main(withOwnCache{m}, map[string]func(){"bt": func() { os.Exit(cli.Execute()) }})
}

const repository = "../../../.."

// withOwnCache keeps the tests out of the user's cache and record. A test of the record gives itself one.
type withOwnCache struct{ *testing.M }

func (m withOwnCache) Run() int {
	dir, err := os.MkdirTemp("", "bt-cache")
	if err != nil || os.Setenv("BT_CACHE", dir) != nil || os.Setenv("BT_RECORD", "off") != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	defer cudatest.Remove()
	return m.M.Run()
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("BT_CACHE", filepath.Join(env.WorkDir, "cache"))
		env.Setenv("BT_RECORD", filepath.Join(env.WorkDir, "record"))
		return nil
	}, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		// exits STATUS COMMAND... runs a command that must end with that status.
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
				ts.Fatalf("want exit status %s, got %v", args[0], err)
			}
		},
	}})
}

type summary struct {
	result.Summary
	Models map[string]result.Model `json:"models"`
	dir    string
}

func (s summary) file(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// btRun runs `bt run`, with no cache unless told --no-cache=false. An argument that holds = is passed to --set.
func btRun(t *testing.T, args ...string) summary {
	t.Helper()
	s := summary{dir: filepath.Join(t.TempDir(), "out")}
	if out := btJSON(t, "run", s.dir, &s, args); !bytes.Equal(out, s.file(t, "summary.json")) {
		t.Error("--json did not print summary.json")
	}
	return s
}

func btJSON(t *testing.T, command, dir string, into any, args []string) []byte {
	t.Helper()
	full := []string{command, "--json", "--no-cache", "--out", dir}
	for _, arg := range args {
		if strings.Contains(arg, "=") && !strings.HasPrefix(arg, "--") {
			full = append(full, "--set")
		}
		full = append(full, arg)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "bt", full...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, into)
	}
	if err != nil {
		t.Fatalf("bt %s: %v\n%s", strings.Join(full, " "), err, &stderr)
	}
	return out
}

func starter(name string) string { return filepath.Join(repository, "configs", name) }

// writePrices saves a market as Yahoo would, with the adjusted close anchored at the last bar.
func writePrices(t *testing.T, market *framework.Market) string {
	t.Helper()
	dir := t.TempDir()
	for _, series := range market.Series {
		text := []byte("Date,Open,High,Low,Close,Adj Close,Volume\n")
		for _, b := range series.Bars {
			text = fmt.Appendf(text, "%v,%v,%v,%v,%v,%v,%v\n", b.Time, b.Open, b.High, b.Low, b.Close,
				b.Close*b.Factor/series.Bars[len(series.Bars)-1].Factor, b.Volume)
		}
		if err := os.WriteFile(filepath.Join(dir, series.Symbol+".csv"), text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// must takes a result that the test cannot go on without.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
