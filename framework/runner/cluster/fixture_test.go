package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/cluster/clustertest"
	"github.com/candlebench/candlebench/framework/runner/host"
	"github.com/candlebench/candlebench/framework/sdk"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		sdk.Serve(sdk.Define("echo", "", echo{}, sdk.GPU))
	}
	m.Run()
}

// echo's state describes all that it was given.
type echo struct {
	Do   string `json:"do" help:"fail, hang, or count the threads"`
	File string `json:"file" kind:"path" help:"a file"`
}

func (e *echo) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	switch e.Do {
	case "fail":
		return sdk.Fitted{}, framework.Inputf("no good")
	case "count":
		return sdk.Fitted{State: fmt.Append(nil, runtime.GOMAXPROCS(0))}, nil
	case "hang":
		data.Progress(0.25)
		<-ctx.Done()
		return sdk.Fitted{}, errors.New("hung")
	}
	state := fmt.Append(nil, data.Seed, data.Boundary)
	for _, e := range []sdk.Examples{data.Train, data.Validation} {
		if e.Len() > 0 {
			state = fmt.Append(state, *e.Table, e.Rows, e.Shift, e.Scale, e.Times, e.Symbols, e.Classes, e.Returns)
			state = fmt.Append(state, e.Names, e.Extras, e.Weights)
		}
	}
	return sdk.Fitted{
		State:      state,
		Parameters: 3,
		Notes:      []string{"noted"},
		Epochs:     []sdk.Epoch{{TrainLoss: 1, ValidationLoss: 2}},
	}, nil
}

// UseGPU pretends that there is one.
func (*echo) UseGPU(string) (string, error) { return "pretend card", nil }

func (*echo) Load(state []byte) (sdk.Scorer, error) { return scorer(len(state)), nil }

type scorer float64

func (s scorer) Score(_ context.Context, samples sdk.Samples) (scores []float64, _ error) {
	for i := range samples.Len() {
		scores = append(scores, 1/(float64(s)+float64(samples.At(i, 0))))
	}
	return scores, nil
}

func plugins(arguments ...string) map[string]framework.Plugin {
	program, _ := os.Executable()
	return map[string]framework.Plugin{"test": {Command: append([]string{program, "serve"}, arguments...)}}
}

// table holds 40 bars of one symbol.
var table = func() *framework.Table {
	t := &framework.Table{Layout: framework.Layout{Encoding: "plain", Channels: []string{"close"}, Window: 2}}
	for i := range 40 {
		t.Values = append(t.Values, float32(i)/3)
	}
	return t
}()

func examples(from, to int) framework.Examples {
	// Each list has a scaling of its own, over the same values.
	scaled := *table
	scaled.Scaling = &framework.Scaling{Centre: []float32{-float32(to)}, Scale: []float32{0.5}, Limit: 100}
	e := framework.Examples{Samples: framework.Samples{Table: &scaled, Names: []string{7: "A"}}}
	e.Extras = []framework.Extra{{Name: "sector", Categories: []string{"oil", "gas"}}}
	for i := from; i < to; i++ {
		e.Rows = append(e.Rows, int32(i))
		e.Times = append(e.Times, framework.Time(i)*framework.Day)
		e.Symbols = append(e.Symbols, 7)
		e.Shift = append(e.Shift, -1)
		e.Scale = append(e.Scale, float32(i))
		e.Classes = append(e.Classes, uint8(i%2))
		e.Returns = append(e.Returns, float32(i)/7)
		e.Weights = append(e.Weights, float32(i))
		e.Extras[0].Values = append(e.Extras[0].Values, float64(i%2))
	}
	return e
}

func fitJob(params string) framework.FitJob {
	return framework.FitJob{
		Model: framework.ModelRef{Use: "test/echo", Params: []byte(params)},
		Data:  framework.Training{Train: examples(1, 9)},
	}
}

// transcript gathers text from several goroutines.
type transcript struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.Write(p)
}

func (l *transcript) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.String()
}

func (l *transcript) await(t *testing.T, text string) {
	t.Helper()
	eventually(t, text, func() bool { return strings.Contains(l.String(), text) })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			t.Fatalf("still waiting for: %s", what)
		}
	}
}

// ownQueue keeps a test's jobs to its own workers.
func ownQueue(t *testing.T) Options {
	return Options{
		Address:   clustertest.Temporal(t),
		Namespace: "default",
		Queue:     rand.Text(),
		Store:     t.TempDir(),
		BackEnd:   BackEnd{Kernels: "usual"},
	}
}

func serve(t *testing.T, w Worker) (log *transcript, stop func()) {
	log = new(transcript)
	w.Log, w.Host.Workers = log, 2
	if w.Host.Plugins == nil {
		w.Host.Plugins = plugins()
	}
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := w.Serve(ctx); err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); serving.Wait() }
	t.Cleanup(stop)
	log.await(t, "takes jobs")
	return log, stop
}

type fixture struct {
	*Client
	framework.Runner
	local    *host.Host
	warnings *transcript
}

func dial(t *testing.T, options Options) fixture {
	f := fixture{local: host.New(host.Options{Plugins: plugins()}), warnings: new(transcript)}
	t.Cleanup(func() { _ = f.local.Close() })
	var err error
	f.Client, err = Dial(t.Context(), options, func(message string) { fmt.Fprintln(f.warnings, message) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	f.Runner = f.Client.Runner(f.local)
	return f
}

func (f fixture) fit(ctx context.Context, params string) error {
	return f.Fit(ctx, []framework.FitJob{fitJob(params)}, nil)[0].Err
}

func (f fixture) stored(t *testing.T) int {
	files, err := f.files.medium.list(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return len(files)
}

func wantInput(t *testing.T, err error, text string) {
	t.Helper()
	if !framework.IsInput(err) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an input error with %q", err, text)
	}
}
