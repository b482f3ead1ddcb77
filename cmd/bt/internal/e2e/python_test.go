package e2e

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/host"
	"github.com/candlebench/candlebench/framework/runner/protocol"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

var missingPython = sync.OnceValue(func() error {
	const probe = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	return exec.Command("python3", "-c", probe, "numpy", "grpc", "google.protobuf", "sklearn", "lightgbm",
		"torch").Run()
})

func needPython(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Python plugins do not run on Windows")
	}
	if err := missingPython(); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal("python3 lacks the packages that .ci/run installs:", err)
		}
		t.Skip("python3 lacks the packages that .ci/run installs")
	}
}

// pythonFile names a file of the Python SDK, which it makes importable.
func pythonFile(t *testing.T, name string) string {
	t.Helper()
	needPython(t)
	sdk, err := filepath.Abs(filepath.Join(repository, "framework/sdk/python"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PYTHONPATH", sdk)
	return filepath.Join(sdk, name)
}

func TestPythonMessagesAreUpToDate(t *testing.T) {
	const dump = "import sys, candlebench.plugin_pb2 as pb; sys.stdout.buffer.write(pb.DESCRIPTOR.serialized_pb)"
	cmd := exec.CommandContext(t.Context(), "python3", "-c", dump)
	cmd.Dir = pythonFile(t, ".")
	out, err := cmd.Output()
	var got descriptorpb.FileDescriptorProto
	if err != nil || proto.Unmarshal(out, &got) != nil {
		t.Fatal("cannot read Python's descriptor:", err)
	}
	want := protodesc.ToFileDescriptorProto(protocol.File_plugin_proto)
	if diff := cmp.Diff(want.MessageType, got.MessageType, protocmp.Transform(),
		protocmp.IgnoreFields(&descriptorpb.FieldDescriptorProto{}, "json_name")); diff != "" {
		t.Errorf("run go generate ./framework/sdk/python:\n%s", diff)
	}
}

// raggedExamples has over 1 MiB of symbols that start late and skip dates, with a channel that is not scaled.
func raggedExamples() framework.Examples {
	const symbols, bars = 400, 250
	random := rand.New(rand.NewPCG(1, 1))
	var e framework.Examples
	e.Table = &framework.Table{Layout: framework.Layout{Channels: []string{"a", "b", "c"}, Window: 3, Unscaled: 1}}
	for range symbols * bars * len(e.Channels) {
		e.Values = append(e.Values, random.Float32())
	}
	for bar := range int32(bars) {
		for symbol := range int32(symbols) {
			if bar >= 2+symbol%7 && random.Float64() < 0.8 {
				e.Rows = append(e.Rows, symbol*bars+bar)
				e.Symbols = append(e.Symbols, symbol)
				e.Times = append(e.Times, framework.Time(bar)*framework.Day)
				e.Shift = append(e.Shift, random.Float32())
				e.Scale = append(e.Scale, random.Float32())
				e.Classes = append(e.Classes, uint8(len(e.Classes)%2))
				e.Returns = append(e.Returns, random.Float32())
			}
		}
	}
	return e
}

func TestPythonSeesWhatGoSees(t *testing.T) {
	var log []string
	h := host.New(host.Options{
		Workers: 2,
		Plugins: map[string]framework.Plugin{"py": {Command: []string{"python3", pythonFile(t, "tests/plugin.py")}}},
		Log:     func(_, line string) { log = append(log, line) },
	})
	e := raggedExamples()
	data := framework.Training{
		Train:      e.Pick(make([]int32, 3000)),
		Validation: e.Pick([]int32{1, 2}),
		Boundary:   0.25,
		Seed:       math.MaxUint64,
	}
	data.Train.Classes[0] = 1
	for use, threads := range map[string]string{"py/bulk": "2 [2]", "py/dated": "1 [1]"} {
		ref := framework.ModelRef{Use: use}
		progress := []float64{}
		fit := h.Fit(t.Context(), []framework.FitJob{{Model: ref, Data: data}}, func(_ int, done float64) {
			progress = append(progress, done)
		})[0]
		got := fmt.Sprint(fit.Err, len(fit.State), fit.Parameters, fit.Epochs, fit.Notes, progress)
		if want := "<nil> 1200001 3 [{1 2}] [18446744073709551615 0.25 1 2 " + threads + "] [0.5 1]"; got != want {
			t.Errorf("%s: the fit gave %s, want %s", use, got, want)
		}
		scored := h.Score(t.Context(), []framework.ScoreJob{{Model: ref, State: fit.State, Samples: e.Samples}}, nil)[0]
		if scored.Err != nil {
			t.Error(scored.Err)
		}
		for i, score := range scored.Scores {
			want := float64(e.Symbols[i]) + float64(e.Times[i]/framework.Day) + 7
			for place := range e.Width() {
				want += float64(e.At(i, place)) * float64(place+1)
			}
			if !near.Equal(score, want, 1e-9) {
				t.Errorf("%s: sample %d scored %v, want %v", use, i, score, want)
				break
			}
		}
	}
	if _ = h.Close(); !slices.Contains(log, "a line before the handshake, and half of another") ||
		!slices.Contains(log, "fitting") {
		t.Errorf("the log lacks what was printed: %q", log)
	}
}

func TestPythonSeesNamesExtrasAndWeights(t *testing.T) {
	h := host.New(host.Options{
		Plugins: map[string]framework.Plugin{"py": {Command: []string{"python3", pythonFile(t, "tests/plugin.py")}}},
	})
	defer h.Close()
	e := raggedExamples()
	sector := framework.Extra{Name: "sector"}
	size := framework.Extra{Name: "size"}
	for i := range 400 {
		e.Names = append(e.Names, fmt.Sprint("S", i))
		sector.Categories = append(sector.Categories, fmt.Sprint("C", i))
	}
	var want []float64
	for i, symbol := range e.Symbols {
		sector.Values = append(sector.Values, float64(i/1000))
		size.Values = append(size.Values, 0.5)
		want = append(want, float64(1000*symbol)+float64(i/1000*10)+0.5)
	}
	sector.Values[0], size.Values[0], want[0] = math.NaN(), math.NaN(), float64(1000*e.Symbols[0])-10+2
	e.Extras = []framework.Extra{sector, size}
	train := e.Pick([]int32{0, 1})
	train.Weights = []float32{0.5, 1.5}
	for _, use := range []string{"py/details", "py/details-dated"} {
		ref := framework.ModelRef{Use: use}
		fit := h.Fit(t.Context(), []framework.FitJob{{Model: ref, Data: framework.Training{Train: train}}}, nil)[0]
		note := fmt.Sprintf("[0.5 1.5] None ['%s' '%s']", e.Name(0), e.Name(1))
		if !slices.Equal(fit.Notes, []string{note}) {
			t.Errorf("%s: the fit gave %q and %v, want %q", use, fit.Notes, fit.Err, note)
		}
		scored := h.Score(t.Context(), []framework.ScoreJob{{Model: ref, Samples: e.Samples}}, nil)[0]
		if !slices.Equal(scored.Scores, want) {
			t.Errorf("%s saw other names or extras: %v", use, scored.Err)
		}
	}
}

func TestPythonRanksDateByDate(t *testing.T) {
	s := btRun(t, pythonFile(t, "tests/config.yaml"))
	if auc := s.Models["m"].All.AUC; auc < 0.6 || !strings.Contains(fmt.Sprint(s.Caveats), "Ranks are rough.") {
		t.Errorf("got an AUC of %v and the caveats %q", auc, s.Caveats)
	}
}

func TestPythonExamplesLearnAndRepeat(t *testing.T) {
	for _, example := range []string{"scikit-learn", "lightgbm-long-short", "pytorch-net"} {
		config := pythonFile(t, "examples/"+example+"/config.yaml")
		one := btRun(t, config, "market.synthetic={symbols: 30, bars: 1000}", "--workers=1")
		for name, m := range one.Models {
			if m.All.ZByDay < 4 || m.Portfolio.TotalReturn <= 0 {
				t.Errorf("%s: %s missed the effect: %+v", example, name, m.All)
			}
		}
		two := btRun(t, filepath.Join(one.dir, "config.yaml"), "--workers=2")
		if !bytes.Equal(one.file(t, "predictions.parquet"), two.file(t, "predictions.parquet")) {
			t.Errorf("%s: one worker and two give different scores", example)
		}
	}
}

func TestPythonAdapterConforms(t *testing.T) {
	config := pythonFile(t, "examples/scikit-learn/config.yaml")
	if out, err := exec.CommandContext(t.Context(), "bt", "plugin", "test", "sk/ridge",
		config).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func faultyPython(t *testing.T, settings ...string) *exec.Cmd {
	t.Helper()
	args := []string{
		"run", pythonFile(t, "tests/config.yaml"), "--no-cache", "--out", filepath.Join(t.TempDir(), "out"), "--set",
		"models.m.use=py/faulty",
	}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}
	return exec.CommandContext(t.Context(), "bt", args...)
}

func TestPythonFaultsAreExplained(t *testing.T) {
	for _, c := range []struct {
		setting string
		status  int
		want    []string
	}{
		{"models.m.fault=other", 2, []string{"layout, raise"}},
		{"models.m.fault=layout", 2, []string{"a window of 20 will not do"}},
		{"models.m.fault=raise", 1, []string{"KeyError: 'on purpose'", `plugin.py", line`}},
		{"models.m.fault=exit", 1, []string{"SystemExit: 3"}},
		{"models.m.fault=input", 1, []string{"EOFError"}},
		{"models.m.fault=crash", 1, []string{"exit status 9", "last words"}},
		{"models.m.fault=state", 1, []string{"fit must return Fitted"}},
		{"models.m.fault=nan", 1, []string{"gave NaN"}},
		{"models.m.fault=count", 1, []string{"shape (20, 2) for the 20 samples"}},
		{"plugins.py.command=[python3, -S, " + pythonFile(t, "tests/plugin.py") + "]", 1,
			[]string{"No module named 'numpy'", "pip install"}},
	} {
		cmd := faultyPython(t, c.setting)
		out, _ := cmd.CombinedOutput()
		for _, want := range c.want {
			if cmd.ProcessState.ExitCode() != c.status ||
				!strings.Contains(strings.Join(strings.Fields(string(out)), " "), want) {
				t.Errorf("%s: want status %d and %q; got %v and:\n%s", c.setting, c.status, want, cmd.ProcessState, out)
			}
		}
	}
}

// The plugin and its child hold a connection open for as long as either lives.
func TestPythonDiesWithTheHost(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	deadline := time.Now().Add(time.Minute)
	cmd := faultyPython(t, "models.m.fault=hang", fmt.Sprint("models.m.port=", listener.Addr().(*net.TCPAddr).Port))
	if listener.SetDeadline(deadline) != nil || cmd.Start() != nil {
		t.Fatal("cannot start bt")
	}
	connection, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	if _, err := connection.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	_ = connection.SetDeadline(deadline)
	if _, err := io.ReadAll(connection); err != nil {
		t.Error("the plugin or its child outlived the host:", err)
	}
}
