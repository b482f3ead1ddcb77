package e2e

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/result/frozen"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// exemption is a command of the manual that cannot run here. The file that covers it must hold the proof.
type exemption struct{ page, command, file, proof string }

const here = "cmd/bt/internal/e2e/"

var exemptions = []exemption{
	{"", `^(\w+=\S+ )*go test .*-exec qemu-aarch64`, ".ci/run", "go test -exec qemu-aarch64"},
	{"", `^go test `, ".ci/run", "go test ./..."},
	{"factors.md", `^BT_FACTOR_MARKETS=`, here + "nulls/factors_test.go", `os.Getenv("BT_FACTOR_MARKETS")`},
	{"record.md", `^BT_RECORD_MARKETS=`, here + "nulls/record_test.go", `os.Getenv("BT_RECORD_MARKETS")`},
	{"nets.md", `^go generate ./framework/nn/simd$`, ".ci/run", "go generate ./framework/nn/simd"},
	{"", `^go install ./cmd/bt$`, ".ci/release", "go install ./cmd/bt"},
	{"installing.md", `^(git config .*insteadOf|GOPRIVATE=\S+ go install)`, ".ci/release", "insteadOf"},
	{"installing.md", `^(goreleaser release|sha256sum|tar) `, ".ci/release", "goreleaser release --snapshot"},
	{"library.md", `^go mod (edit|tidy)`, ".ci/release", "go mod edit"},
	{"cluster.md", `^temporal server start-dev`, ".ci/with-servers", "server start-dev"},
	{"cluster.md", `--cluster `, here + "worker_linux_test.go",
		"func TestAClusterThatLosesAWorkerGivesTheFilesOfALocalRun("},
	{"gpu.md", `device=cuda`, here + "gpu_linux_test.go", "func TestEveryNetLearnsOnTheGPUAndRepeats("},
	{"gpu.md", `gpu-pack`, ".ci/gpu-pack", `cp .ci/gpu-check "$pack/check"`},
	{"fetch.md", `work/us30`, here + "fetch_test.go", "func TestInitLeadsToABacktestOnFetchedPrices("},
	{"strategies.md", `^bt run sizer/`, here + "strategy_plugin_test.go",
		"func TestANewStrategyWorksAlikeInGoAndPython("},
	{"", `^python3 -m pip install`, ".ci/run", "grpcio="},
	{"", `^python3 -m pip wheel`, ".ci/wheel", "python3 -m pip wheel --no-deps --wheel-dir"},
	{"python.md", `^bt run mine/`, here + "plugin_test.go", "func TestANewPythonPluginWorks("},
	{"python.md", `^bt run framework/sdk/python/examples/`, here + "python_test.go",
		"func TestPythonExamplesLearnAndRepeat("},
}

func (e exemption) covers(p page, line string) bool {
	return cmp.Or(e.page, p.name()) == p.name() && regexp.MustCompile(e.command).MatchString(line)
}

func TestEveryExemptionIsUsedAndCovered(t *testing.T) {
	pages := readManual(t)
	for _, e := range exemptions {
		if !bytes.Contains(summary{dir: repository}.file(t, e.file), []byte(e.proof)) {
			t.Errorf("%s no longer has %q, so nothing covers %s", e.file, e.proof, e.command)
		}
		if !slices.ContainsFunc(pages, func(p page) bool {
			return slices.ContainsFunc(p.commands, func(line string) bool { return e.covers(p, line) })
		}) {
			t.Errorf("the manual has no command like %s; remove its exemption", e.command)
		}
	}
}

// Each page's commands run in order, in a folder of their own.
func TestTheManualsCommandsRunAndItsConfigsAreValid(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for a Unix shell")
	}
	t.Parallel()
	for _, p := range readManual(t) {
		if p.commands == nil && p.configs == nil {
			continue
		}
		t.Run(p.name(), func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			for _, text := range slices.Concat(p.configs, p.tables) {
				if name := namedConfig.FindStringSubmatch(text); name != nil {
					d.write(name[1], text)
				}
			}
			for _, line := range p.commands {
				d.follow(line, slices.ContainsFunc(exemptions, func(e exemption) bool { return e.covers(p, line) }))
			}
			for _, text := range p.configs {
				d.checkConfig(text)
			}
		})
	}
}

// A block that opens with a file's name in a comment is that file, to the page's commands.
var namedConfig = regexp.MustCompile(`^# ([\w-]+\.(?:yaml|csv))\n`)

// desk is a folder with the files that the manual takes its reader to have.
type desk struct {
	*testing.T
	dir string
}

func newDesk(t *testing.T) desk {
	d := desk{t, t.TempDir()}
	for _, folder := range []string{".", "configs"} {
		wantExit(t, d.dir, 0, []string{"bt", "init", folder})
	}
	for name, prices := range map[string]string{
		"prices": weekdayPrices(t, 1, "1998-01-05", 2000),
		"au":     weekdayPrices(t, 2, "1998-01-05", 2000),
		"long":   weekdayPrices(t, 4, "2013-01-07", 1300),
		"recent": weekdayPrices(t, 3, "2019-01-07", 600),
	} {
		if err := os.Symlink(prices, filepath.Join(d.dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range map[string]string{
		"us.yaml":      "market: {path: prices}",
		"au.yaml":      "market: {path: au}",
		"cn.yaml":      "market: {path: long}",
		"my.yaml":      "market: {path: recent}",
		"actions.csv":  "symbol,date,action,value\nS0000,2020-03-02,dividend,0.1\n",
		"holdings.csv": "symbol,shares\nS0000,100\n",
		"base.yaml":    "include: [models/three-cnns.yaml]\nmarket: {path: prices}",
	} {
		d.write(name, text)
	}
	return d
}

// weekdayPrices writes a small market that starts on the given Monday.
func weekdayPrices(t *testing.T, seed uint64, monday string, days int) string {
	var start framework.Time
	if err := start.UnmarshalText([]byte(monday)); err != nil {
		t.Fatal(err)
	}
	market := markettest.Random(seed, 4, days)
	for _, series := range market.Series {
		for i, bar := range series.Bars {
			series.Bars[i].Time = start + framework.Time(bar.Step/5*7+bar.Step%5)*framework.Day
		}
	}
	return writePrices(t, market)
}

func (d desk) write(name, text string) {
	if err := os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o666); err != nil {
		d.Fatal(err)
	}
}

// follow runs a line of the manual. If it is exempt, bt's arguments are only parsed.
func (d desk) follow(line string, exempt bool) {
	line = strings.NewReplacer("go run ./cmd/bt", "bt", "=FOLDER", "=prices").Replace(line)
	for _, c := range splitShell(line) {
		switch {
		case c.words[0] == "bt":
			if _, err := parseCommand(c.words[1:]); err != nil {
				d.Fatalf("%s: %v", line, err)
			}
		case !exempt && !strings.HasPrefix(line, "go build -C "):
			d.Fatalf("no test runs %q; add it to the exemptions, with what covers it", line)
		}
		if exempt {
			continue
		}
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(d.Context(), c.words[0], c.words[1:]...)
		if c.words[0] == "bt" {
			cmd.Args = append(cmd.Args, d.confine(c.words[1:])...)
		}
		cmd.Dir = d.dir
		cmd.Env = append(os.Environ(), append(c.env, "BT_CLUSTER=", "BT_RECORD="+filepath.Join(d.dir, "record"))...)
		cmd.Stdout = &stdout
		cmd.Stderr = &stderr
		if err := cmd.Run(); err != nil {
			d.Fatalf("%q: %v\n%s%s", cmd.Args, err, &stdout, &stderr)
		}
		if c.output != "" {
			d.write(c.output, stdout.String())
		}
	}
}

// confine gives the flags that keep a command quick, and on this machine.
func (d desk) confine(args []string) (flags []string) {
	cmd, _ := parseCommand(args)
	switch {
	case cmd.Name() == "worker" || cmd.Flags().Changed("cluster"):
		d.Fatalf("bt %q needs a cluster; add it to the exemptions", args)
	case cmd.Name() == "fetch":
		vendor := httptest.NewServer(http.HandlerFunc(serveCharts))
		d.Cleanup(vendor.Close)
		return []string{"--url", vendor.URL}
	case cmd.Flags().Lookup("no-cache") == nil || cmd.Flags().Changed("help"):
		return nil
	}
	files := cmd.Flags().Args()
	if cmd.Name() == "journal" || len(files) > 0 && frozen.Is(filepath.Join(d.dir, files[0])) {
		return nil
	}
	if markets, err := cmd.Flags().GetStringArray("market"); err == nil {
		files = append(files, markets[0])
	}
	sets, _ := cmd.Flags().GetStringArray("set")
	c := d.resolve(files, sets)
	if c.Market.Synthetic != nil {
		flags = append(flags, "--set=market.synthetic.symbols=4")
	}
	small := map[string]int{"epochs": 1, "trees": 2}
	for _, model := range c.Models {
		if model.Value.Trained() {
			flags = append(flags, "--set=models."+model.Name+".train_samples=200")
		}
		for _, param := range model.Value.Info.Params {
			if value, ok := small[param.Name]; ok {
				flags = append(flags, fmt.Sprintf("--set=models.%s.%s=%d", model.Name, param.Name, value))
			}
		}
	}
	return flags
}

// checkConfig merges a block onto a small config, since most show only one section.
func (d desk) checkConfig(text string) {
	name := "block.yaml"
	if strings.Contains(text, "./bt-plugin-mine") {
		name = filepath.Join("mine", name)
	}
	d.write(name, text)
	files := []string{"base.yaml", name}
	if strings.Contains(text, "synthetic:") && strings.Contains(text, "\nmodels:") { // It is whole.
		files = files[1:]
	}
	d.resolve(files, nil)
}

func (d desk) resolve(files, sets []string) *config.Config {
	for i, file := range files {
		files[i] = filepath.Join(d.dir, file)
	}
	doc, err := config.Read(files, sets)
	if err != nil {
		d.Fatal(err)
	}
	session, err := backtest.Open(doc, backtest.Options{Workers: 1, NoCache: true})
	if err != nil {
		d.Fatal(err)
	}
	defer session.Close()
	c, err := doc.Resolve(d.Context(), session.Registry)
	if err != nil {
		d.Fatal(err)
	}
	for _, model := range c.Models {
		if model.Value.Broken != nil {
			d.Fatal(model.Value.Broken)
		}
	}
	return c
}
