package plugintest_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/plugintest"
	"github.com/candlebench/candlebench/framework/runner/host"
	"github.com/candlebench/candlebench/framework/sdk"
)

var honest = sdk.Define("bulk", "", flawed{}, sdk.Independent, sdk.PredictsReturn)

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == "serve" {
		sdk.Serve(honest, follower,
			sdk.Define("missing", "", flawed{}, sdk.Independent, sdk.PredictsReturn, sdk.Missing),
			sdk.Define("whole", "", flawed{}, sdk.PredictsReturn, sdk.WholeDates),
			sdk.Define("weighted", "", flawed{}, sdk.Independent, sdk.PredictsReturn, sdk.Weighted),
			sdk.Define("dated", "", flawed{}, sdk.PredictsReturn),
			sdk.Define("probability", "", flawed{}, sdk.Independent),
			sdk.Define("unseeded", "", flawed{}, sdk.Independent, sdk.PredictsReturn,
				sdk.Caveat("It cannot be seeded.")))
	}
	os.Exit(m.Run())
}

// flawed learns how the next return follows the last, and has the flaw that it is told to have.
type flawed struct {
	Flaw string `json:"flaw"`

	slope float64
}

var (
	fits, scorings float64
	globalSlope    float64
)

// move is the change in the close, or the last channel, into a row.
func move(s sdk.Samples, row int32) float64 {
	last := (int(row)+1)*len(s.Channels) - 1
	if last >= len(s.Values) {
		return 0
	}
	return float64(s.Values[last]/s.Values[last-len(s.Channels)] - 1)
}

func (f flawed) Check(layout sdk.Layout) error {
	if f.Flaw == "needs a long window" && layout.Window < 20 {
		return errors.New("the window is too short")
	}
	return nil
}

func (f flawed) Fit(_ context.Context, data sdk.Training) (sdk.Fitted, error) {
	slope := 0.0
	for i, row := range data.Train.Rows {
		slope += move(data.Train.Samples, row) * float64(data.Train.Returns[i])
	}
	fits++
	switch f.Flaw {
	case "cannot fit":
		return sdk.Fitted{}, errors.New("no luck")
	case "is a rule":
		return sdk.Fitted{}, nil
	case "is backwards":
		slope = -slope
	case "ignores the seed", "ignores the seed and counts scorings":
		slope *= 1 + rand.Float64()
	case "counts threads":
		slope *= float64(runtime.GOMAXPROCS(0))
	case "rounds by threads":
		slope *= 1 + 1e-12*float64(runtime.GOMAXPROCS(0))
	case "counts fits":
		slope *= fits
	case "holds a lock":
		if err := os.Mkdir("lock", 0o700); err != nil {
			return sdk.Fitted{}, err
		}
		defer os.Remove("lock")
		data.Progress(0.5)
		time.Sleep(time.Second)
	}
	globalSlope = slope
	state, err := json.Marshal(slope)
	return sdk.Fitted{State: state}, err
}

func (f *flawed) Load(state []byte) (sdk.Scorer, error) {
	if f.Flaw == "saves nothing" || f.Flaw == "is a rule" {
		f.slope = globalSlope
		return f, nil
	}
	return f, json.Unmarshal(state, &f.slope)
}

func (f *flawed) Score(_ context.Context, s sdk.Samples) ([]float64, error) {
	scorings++
	scores, mean := make([]float64, s.Len()), 0.0
	for i, row := range s.Rows {
		scores[i] = f.slope * move(s, row)
		mean += scores[i] / float64(s.Len())
	}
	for i, row := range s.Rows {
		switch f.Flaw {
		case "reads the next row":
			scores[i] += move(s, row+1)
		case "reads the next sample":
			if next := slices.Index(s.Symbols[i+1:], s.Symbols[i]); next >= 0 {
				scores[i] += move(s, s.Rows[i+1+next]) / 100
			}
		case "normalises":
			scores[i] -= mean
		case "counts scorings", "ignores the seed and counts scorings":
			scores[i] *= scorings
		case "rounds by batch":
			scores[i] *= 1 + 1e-7*float64(s.Len()%3)
		case "gives NaN":
			scores[i] = math.NaN()
		case "gives too few":
			return scores[1:], nil
		}
	}
	return scores, nil
}

func TestEachFlawFailsItsOwnCheck(t *testing.T) {
	self, _ := os.Executable()
	for _, c := range []struct{ model, flaw, want, advice string }{
		{"bulk", "", "", ""},
		{"bulk", "needs a long window", "", "window of 20"},
		{"bulk", "is a rule", "", "learns nothing"},
		{"bulk", "rounds by batch", "", ""},
		{"bulk", "rounds by threads", "warn same scores on more threads", "fixed order"},
		{"bulk", "cannot fit", "FAIL fits", "no luck"},
		{"bulk", "gives NaN", "FAIL loads", "NaN"},
		{"bulk", "gives too few", "FAIL loads", "scores for the"},
		{"probability", "", "FAIL loads", "between 0 and 1"},
		{"bulk", "saves nothing", "FAIL loads", "in the state"},
		{"bulk", "holds a lock", "FAIL recovers", "lock"},
		{"bulk", "ignores the seed", "FAIL same seed", "randomness"},
		{"unseeded", "ignores the seed", "warn same seed", "cannot be seeded"},
		{"unseeded", "ignores the seed and counts scorings",
			"warn same seed,FAIL same scores after,FAIL scores samples", "global"},
		{"bulk", "counts threads", "FAIL same scores on more threads", "--workers"},
		{"bulk", "counts fits", "FAIL same scores after", "global"},
		{"bulk", "counts scorings", "FAIL same scores after,FAIL scores samples", "global"},
		{"bulk", "reads the next row", "FAIL scores samples,FAIL finds nothing", "outside its window"},
		{"bulk", "reads the next sample", "FAIL scores samples,FAIL finds nothing", "look-ahead"},
		{"bulk", "normalises", "FAIL scores samples", "in Fit"},
		{"dated", "normalises", "", "one date at a time"},
		{"dated", "reads the next sample", "", ""},
		{"missing", "", "FAIL takes missing", "NaN among its inputs"},
		{"weighted", "", "FAIL uses weights", "change none"},
		{"whole", "", "FAIL passes over", "leave it out of the loss"},
		{"bulk", "is backwards", "FAIL learns", "higher score means up"},
	} {
		t.Run(c.model+" "+c.flaw, func(t *testing.T) {
			t.Parallel()
			plugins := map[string]framework.Plugin{"test": {Command: []string{self, "serve"}, Dir: t.TempDir()}}
			var faults []string
			var details string
			err := plugintest.Check(t.Context(), plugintest.Subject{
				Model:    framework.ModelRef{Use: "test/" + c.model, Params: []byte(`{"flaw": "` + c.flaw + `"}`)},
				Features: features.Default,
				NewHost: func(workers int) *host.Host {
					return host.New(host.Options{Workers: workers, Plugins: plugins})
				},
			}, func(r plugintest.Result) {
				details += r.Detail + "\n"
				if r.Verdict == plugintest.Fail || r.Verdict == plugintest.Warn {
					faults = append(faults, string(r.Verdict)+" "+r.Check)
				}
			})
			want := strings.FieldsFunc(c.want, func(r rune) bool { return r == ',' })
			if err != nil || !slices.EqualFunc(faults, want, strings.HasPrefix) ||
				!strings.Contains(details, c.advice) {
				t.Errorf("got %q and %v, want %q with %q in:\n%s", faults, err, want, c.advice, details)
			}
		})
	}
}

// Each call must be served its own model, though they share a name and a test.
func TestRunServesEachModel(t *testing.T) {
	type rule struct {
		flawed
		Size int `json:"size" required:"true"`
	}
	plugintest.Run(t, honest, "")
	plugintest.Run(t, sdk.Define("bulk", "", rule{}, sdk.PredictsReturn), `{"size": 1}`)
}
