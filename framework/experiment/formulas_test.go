package experiment

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func TestALabelsFormulaSetsThePurgeAndIsNotWhatIsJudged(t *testing.T) {
	// This label is mostly the past, and so is easy to predict.
	run, runner := runWithSpy(t, "label={formula: 'Ref($close, -7) / Ref($close, 20)', horizon: 2}")
	data := runner.fits[0].Data
	step := run.Market.StepAt
	if gap := step(data.Validation.Times[0]) - step(last(data.Train.Times)); gap != 8 {
		t.Errorf("%d dates are purged, want 7", gap-1)
	}
	bars := run.Market.Series[0].Bars
	at := slices.Index(data.Train.Symbols, 0)
	bar := step(data.Train.Times[at])
	if want := 1 + bars[bar+7].ReturnFrom(&bars[bar-20]); !near.Equal(float64(data.Train.Returns[at]), want, 1e-6) {
		t.Errorf("the model learns %v, want %v", data.Train.Returns[at], want)
	}
	row, _ := run.Predictions.Grid.Row(0, bar)
	if got := run.Predictions.Labels.Returns[row]; !near.Equal(got, bars[bar+2].ReturnFrom(&bars[bar]), 1e-12) {
		t.Errorf("it is judged on %v", got)
	}
}

func TestALabelsFormulaGivesItsTiming(t *testing.T) {
	for text, want := range map[string]struct {
		framework.Timing
		horizon int
	}{
		"Ref($close, -6) / Ref($close, -1) - 1":                 {framework.NextClose, 5},
		"Log(Ref($open, -3) / Ref($open, -1)) / Std($close, 9)": {framework.NextOpen, 2},
		"Ref($close, -1) > Ref($open, -1)":                      {framework.OpenToClose, 1},
		"Return($close, -1)":                                    {framework.SameClose, 1},
		"Ref(Max($high, 4), -4) / $close":                       {framework.SameClose, 4},
	} {
		run, _ := runWithSpy(t, "label.formula="+text)
		if label := run.Config.Label; label.Timing != want.Timing || label.Horizon != want.horizon {
			t.Errorf("%s: got %s for %d bars", text, label.Timing, label.Horizon)
		}
	}
}

func TestEachFoldIsScaledByItsOwnTrainingRows(t *testing.T) {
	// The channel counts bars, so its median is the middle of the training period.
	run, runner := runWithSpy(t, "features={window: 1, encoding: none, formulas: {age: 'Count($close, 0)'}}")
	for i, job := range runner.fits {
		train := job.Data.Train
		middle := float64(run.Market.StepAt(last(train.Times))+2) / 2
		if scaling := train.Scaling; !near.Equal(float64(scaling.Centre[0]), middle, 1e-6) || !scaling.Fill {
			t.Errorf("fold %d is scaled by %+v, want the centre %v", i, scaling, middle)
		}
		for _, scored := range runner.scores {
			isOwn := scored.Samples.Times[0] == run.Summary.Folds[i].Test[0]
			if isOwn && scored.Samples.Scaling != train.Scaling {
				t.Errorf("fold %d is tested under another scaling", i)
			}
		}
	}
}

func TestAModelWithoutWeightsGetsMoreOfTheRecentExamples(t *testing.T) {
	run, runner := runWithSpy(t, "label.weights.half_life=100b")
	train := runner.fits[0].Data.Train
	end := run.Market.StepAt(last(train.Times))
	var counts [2]float64
	for _, time := range train.Times {
		if age := (end - run.Market.StepAt(time)) / 100; age < 2 {
			counts[age]++
		}
	}
	// Five symbols have 500 examples in each half-life, whose mean weights are 0.72 and 0.36.
	if math.Abs(counts[0]-361) > 40 || math.Abs(counts[1]-180) > 40 || train.Weights != nil || !warns(run, "drawn") {
		t.Errorf("got %v examples, and the warnings %v", counts, run.Summary.Warnings)
	}
}

func TestAFormulaModelScoresWhatPassesTheFilter(t *testing.T) {
	run, runner := runWithSpy(t, "models.a={use: formula, score: '-Delta($close, 5) / $close'}",
		"market.where=$close > Ref($close, 1)", "split.test_from=2010-03-01")
	if start := run.Summary.Folds[0].Start.String(); start != "2010-03-01" || len(runner.fits) > 0 {
		t.Errorf("the test starts on %s, after %d fits", start, len(runner.fits))
	}
	for symbol, series := range run.Market.Series {
		for i := run.First; i < len(series.Bars); i++ {
			row, scored := run.Predictions.Grid.Row(symbol, i)
			if scored != (series.Bars[i].ReturnFrom(&series.Bars[i-1]) > 0) {
				t.Fatalf("bar %d of %s: scored is %v", i, series.Symbol, scored)
			}
			want := series.Bars[i-5].ReturnFrom(&series.Bars[i])
			if scored && !near.Equal(run.Predictions.Scores[0].Value.At(row), want, 1e-12) {
				t.Fatalf("bar %d of %s has the wrong score", i, series.Symbol)
			}
		}
	}
}

func TestFormulasThatTheMarketCannotFeedAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"$benchmark":           "models.a.score needs a benchmark",
		"Mask($close, \"NO\")": "neither the benchmark nor in the market",
		"$eps":                 `no column "eps"`,
		"Ref($close, 600)":     "missing for every bar",
	} {
		_, _, err := tryWithSpy(t, Env{}, "models.a={use: formula, score: '"+text+"'}")
		if !framework.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestATrainedModelBesideARuleLeavesItsCallsAlone(t *testing.T) {
	run, _ := runWithSpy(t, "threshold=null", "models.rule={use: formula, score: '$close > $open'}")
	if calls := run.Summary.Models[1].Value.Calls; !near.Equal(float64(calls.Kept), 0.5, 0.1) {
		t.Errorf("it calls %v of its scores", calls.Kept)
	}
}
