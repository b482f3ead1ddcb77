package e2e

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/sdk"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
)

const withPeers = `
market: {synthetic: {symbols: 40, bars: 1000, pattern: peers}}
features:
  window: 1
  encoding: none
  formulas:
    shadows: (Less($open, $close) - $low - $high + Greater($open, $close)) / ($high - $low)
    move: Return($close, 1)
split: {use: holdout, test_from: 2012-06-01}
strategy: {use: long-short}
report: {importance: true}
models:
  mixer: {use: wholeday/mixer, output: return, loss: correlation}
  attention: {use: wholeday/attention}
  mlp: {use: mlp/mlp, output: return}
  gru: {use: rnn/gru, output: return, loss: huber, layers: 2, attention: true, features: {window: 4}}
  trees: {use: classical/boosting, output: return, loss: lambdarank}
`

func TestOnlyAWholeDayModelFindsWhatDependsOnPeers(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, withPeers)
	planted := btRun(t, config)
	// The IC of noise varies by about 0.008.
	for name, m := range planted.Models {
		seesPeers := strings.HasPrefix(m.Use, "wholeday")
		if seesPeers && *m.IC < 0.12 || !seesPeers && !near.Equal(*m.IC, 0, 0.03) {
			t.Errorf("%s has an IC of %v", name, *m.IC)
		}
		shadows, move := m.Importance[0], m.Importance[1]
		if seesPeers && (shadows.Channel != "shadows" || shadows.IC.Interval[0] < 0.08 || move.IC.Value > 0.02) {
			t.Errorf("%s relies on %+v", name, m.Importance)
		}
	}
	if figures := checkReport(t, planted.dir); !slices.ContainsFunc(figures, func(name string) bool {
		return strings.Contains(name, "shuffled-mixer")
	}) {
		t.Errorf("the figures are %v", figures)
	}
	noise := btRun(t, config, "market.synthetic.effect=0")
	for name, m := range noise.Models {
		if !near.Equal(*m.IC, 0, 0.03) || noise.Verdict.Level != result.NoEdge {
			t.Errorf("in noise %s has an IC of %v, and the verdict is %v", name, *m.IC, noise.Verdict.Level)
		}
	}
}

func TestAPythonModelCanAskForWholeDates(t *testing.T) {
	plugin := pythonFile(t, "tests/plugin.py")
	spec := &market.Synthetic{Symbols: 40, Bars: 500, Effect: 0.4, Pattern: "peers"}
	m, _, err := market.Load(t.Context(), market.Settings{Synthetic: spec}, 1)
	if err != nil {
		t.Fatal(err)
	}
	m.Series[0].Bars = m.Series[0].Bars[:100] // Its last bar has no outcome.
	run := btRun(t, writeConfig(t, "{split: {use: holdout}, features: {window: 3}, models: {a: {use: py/tide}}}"),
		"market.path="+writePrices(t, m), fmt.Sprintf("plugins.py.command=[python3, %q]", plugin))
	wantWords(t, strings.Join(run.Warnings, " "), "a: 1 had no outcome")
	if ic := *run.Models["a"].IC; ic < 0.1 {
		t.Errorf("its IC is %v", ic)
	}
}

// recorder keeps what it is trained on, and the sizes of the dates that it scores.
type recorder struct {
	mutex  sync.Mutex
	fits   []sdk.Training
	scored []map[framework.Time]int
}

var recorders sync.Map

// recording is a model that reports to the recorder of its name.
type recording struct {
	Name string `json:"name"`
}

func newRecorder(t *testing.T, options ...sdk.Option) (*recorder, bttest.InProcess) {
	r := new(recorder)
	recorders.Store(t.Name(), r)
	return r, bttest.InProcess{sdk.Define("recording", "", recording{t.Name()}, append(options, sdk.PredictsReturn)...)}
}

func (m recording) record(note func(*recorder)) {
	stored, _ := recorders.Load(m.Name)
	r := stored.(*recorder)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	note(r)
}

func (m recording) Fit(_ context.Context, data sdk.Training) (sdk.Fitted, error) {
	m.record(func(r *recorder) { r.fits = append(r.fits, data) })
	return sdk.Fitted{State: []byte{byte(data.Seed)}}, nil
}

func (m recording) Load(state []byte) (sdk.Scorer, error) { return recordingScorer{m, state[0]}, nil }

type recordingScorer struct {
	recording
	seed byte
}

func (m recordingScorer) Score(_ context.Context, s sdk.Samples) ([]float64, error) {
	m.record(func(r *recorder) { r.scored = append(r.scored, sizesOf(s)) })
	scores := make([]float64, s.Len())
	for i := range scores {
		scores[i] = float64(s.At(i, int(m.seed)%s.Width()))
	}
	return scores, nil
}

func sizesOf(s sdk.Samples) map[framework.Time]int {
	sizes := map[framework.Time]int{}
	for _, time := range s.Times {
		sizes[time]++
	}
	return sizes
}

func TestEveryDateThatAWholeDayModelSeesIsWhole(t *testing.T) {
	t.Parallel()
	r, runner := newRecorder(t, sdk.WholeDates)
	prices := "market.path=" + writePrices(t, markettest.Random(3, 12, 400))
	for _, more := range [][]string{
		{"threshold={keep: 0.2, from: cv}", "report.importance=true"},
		{"models.a.train_samples=900", "label.weights={half_life: 3m}"},
		{"models.a.search={metric: icir, label: {horizon: [2, 4]}}"},
	} {
		data := runner.Open(t, append([]string{
			prices, "features.window=3", "label.horizon=3", "split={test_from: 2024-09-01, test: 3m}",
			"models.a.use=test/recording",
		}, more...)...)
		if failed := must(data.Run(t.Context(), experiment.Transfer{})).Summary.Failed; failed != nil {
			t.Fatal(failed)
		}
		whole := map[framework.Time]int{}
		for _, series := range data.Market().Series {
			for i := 2; i < len(series.Bars); i++ {
				if !series.Bars[i].AfterHole && !series.Bars[i-1].AfterHole {
					whole[series.Bars[i].Time]++
				}
			}
		}
		unlabelled := 0
		for _, fit := range r.fits {
			r.scored = append(r.scored, sizesOf(fit.Train.Samples), sizesOf(fit.Validation.Samples))
			for i := range fit.Train.Len() {
				if !fit.Train.Labelled(i) && fit.Train.Classes[i] == 0 {
					unlabelled++
				}
			}
		}
		for _, sizes := range r.scored {
			for time, size := range sizes {
				if size != whole[time] {
					t.Fatalf("%v: it saw %d of the %d samples of %v", more, size, whole[time], time)
				}
			}
		}
		if unlabelled == 0 || strings.Contains(more[0], "900") && r.fits[0].Train.Len() > 900 {
			t.Errorf("%v: %d examples had no outcome, and it was fitted on %d", more, unlabelled, r.fits[0].Train.Len())
		}
		r.fits, r.scored = nil, nil
	}
}

func TestACombinatorialSplitFitsEachSplitOnceAndAwayFromItsTests(t *testing.T) {
	t.Parallel()
	r, runner := newRecorder(t)
	data := runner.Open(t, "market.synthetic={symbols: 10, bars: 604}", "features.window=5",
		"split={use: combinatorial, groups: 4}", "models.a.use=test/recording", "threshold.keep=0.5")
	run := must(data.Run(t.Context(), experiment.Transfer{}))
	paths := run.Summary.Models[0].Value.Paths
	if len(r.fits) != 6 || len(paths.Each) != 3 || !(paths.Sharpe.Least < paths.Sharpe.Most) {
		t.Fatalf("%d fits gave %+v", len(r.fits), paths)
	}
	// Each fit learns from two groups of 150 dates, and from no date of the other two.
	var learned []string
	for _, fit := range r.fits {
		groups := map[int]bool{}
		for _, time := range slices.Concat(fit.Train.Times, fit.Validation.Times) {
			groups[(data.Market().StepAt(time)-4)/150] = true
		}
		learned = append(learned, fmt.Sprint(slices.Sorted(maps.Keys(groups))))
	}
	slices.Sort(learned)
	if got := strings.Join(learned, ""); got != "[0 1][0 2][0 3][1 2][1 3][2 3]" {
		t.Errorf("the fits learned from the groups %s", got)
	}
}

func TestACombinatorialSplitNeverGivesAnEdge(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, `
market: {synthetic: {symbols: 20, bars: 800}}
features: {window: 3}
models: {a: {use: classical/logistic}}
threshold: {keep: 0.3}
split: {use: holdout, test_from: 2011-06-01}
`)
	if level := btRun(t, config).Verdict.Level; level != result.Edge {
		t.Fatalf("a plain split gives %v", level)
	}
	const recombined = "split.use=combinatorial"
	run := btRun(t, config, recombined)
	if paths := run.Models["a"].Paths; run.Verdict.Level != result.Flattered || paths.Sharpe.Least < 3 {
		t.Errorf("the verdict is %v, on %+v", run.Verdict.Level, paths)
	}
	checkReport(t, run.dir)
	for _, command := range []string{"signal", "audit"} {
		wantExit(t, t.TempDir(), 2, []string{"bt", command, config, "--set", recombined}, "trains on later dates")
	}
	wantExit(t, t.TempDir(), 2, []string{"bt", "run", config, "--set", recombined, "--set", "models.a.search.c=[1, 2]"},
		"run bt search with walk-forward")
	wantExit(t, t.TempDir(), 2, []string{
		"bt", "run", config, "--set", recombined, "--set", "models.a={use: formula, score: $close}",
	}, "every path would be the same")
}

func TestAHaltedTestLabelSharesNoBarWithTraining(t *testing.T) {
	t.Parallel()
	m, _, err := market.Load(t.Context(), market.Settings{Synthetic: &market.Synthetic{Symbols: 4, Bars: 400}}, 1)
	if err != nil {
		t.Fatal(err)
	}
	// The first group ends at step 199. That day's label ends five bars on, which the halt puts at step 209.
	m.Series[0].Bars = slices.Delete(m.Series[0].Bars, 201, 206)
	r, runner := newRecorder(t)
	data := runner.Open(t, "market.path="+writePrices(t, m), "features={window: 1, encoding: none, formulas: {x: 1}}",
		"label.horizon=5", "split={use: combinatorial, groups: 2, test_groups: 1, embargo: 0}",
		"models.a.use=test/recording")
	must(data.Run(t.Context(), experiment.Transfer{}))
	sizes := sizesOf(r.fits[0].Train.Samples)
	if before, after := sizes[m.Calendar[208]], sizes[m.Calendar[210]]; before != 3 || after != 4 {
		t.Errorf("steps 208 and 210 have %d and %d examples", before, after)
	}
}

func TestWhatSaysNothingOnMostDatesIsNotChosenByTheRest(t *testing.T) {
	t.Parallel()
	const shadows = "(Less($open, $close) - $low - $high + Greater($open, $close)) / ($high - $low)"
	run := btRun(t, writeConfig(t, `
market: {synthetic: {symbols: 20, bars: 1500, pattern: peers, effect: 0}}
split: {use: holdout, validation: 0.5}
models:
  rare: {use: formula, score: "If(CSMean($close > $open) > 0.8, `+shadows+`, 0)"}
  chosen:
    use: formula
    score: $close
    search: {metric: ic, score: ["If(CSMean($close > $open) > 0.95, `+shadows+`, 0)", "`+shadows+`"]}
`))
	wantWords(t, strings.Join(run.Warnings, " "), "rare: its scores differ between symbols on only")
	// Over every date, the rare rule's IC is nearer to 0 than noise would put the other's.
	if rare := run.Models["chosen"].Search.Trials[0]; !near.Equal(rare.Value, 0, 0.003) {
		t.Errorf("the rare rule has %+v", rare)
	}
}

func TestAMarketWideInputIsWorthNothingToALinearModelsIC(t *testing.T) {
	t.Parallel()
	run := btRun(t, writeConfig(t, `
market: {synthetic: {symbols: 20, bars: 800}}
features: {window: 2, formulas: {tide: CSMean($close / $open)}, extras: {tide: $close}}
split: {use: holdout}
report: {importance: true}
models: {a: {use: classical/ridge}}
`))
	worth := map[string]result.Importance{}
	for _, input := range run.Models["a"].Importance {
		worth[input.Channel] = input
	}
	if len(worth) != 6 || !near.Equal(worth["tide"].IC.Value, 0, 1e-6) || worth["tide"].AUC.Value == 0 {
		t.Errorf("the inputs are worth %+v", worth)
	}
}

func TestQlibsBenchmarkHasItsIC(t *testing.T) {
	t.Parallel()
	run := btRun(t, starter("qlib-alpha158.yaml"), "market.path="+realdata.Path(t, "cn"),
		"market.membership="+realdata.Path(t, "membership/csi300.csv"))
	// LightGBM has 0.0375 on the same data.
	if ic := *run.Models["boosting"].IC; ic < 0.0345 || ic > 0.045 {
		t.Errorf("the IC is %v", ic)
	}
}
