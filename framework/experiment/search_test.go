package experiment

import (
	"slices"
	"testing"
)

func TestEachLabelIsFittedOnceWithItsOwnPurge(t *testing.T) {
	runner := new(spy)
	c, env := resolve(t, runner, append(clockModel, "split={use: holdout, test_from: 2011-07-01}",
		"models.a.search={label: {horizon: [1, 10]}, strategy: {share: [0.1, 0.2, 0.3]}}")...)
	run := must(Run(t.Context(), c, env))
	if len(runner.fits) != 2 || run.Summary.Trials != 7 {
		t.Fatalf("%d fits and %d trials", len(runner.fits), run.Summary.Trials)
	}
	step := run.Market.StepAt
	for i, horizon := range []int{1, 10} {
		data := runner.fits[i].Data
		if step(data.Validation.Times[0])-step(last(data.Train.Times)) != horizon+1 ||
			run.First-step(last(data.Validation.Times)) != horizon+1 {
			t.Errorf("the horizon %d is not purged by as many dates", horizon)
		}
		bars := run.Market.Series[data.Train.Symbols[0]].Bars[step(data.Train.Times[0]):]
		if gap := float64(data.Train.Returns[0]) - (bars[horizon].Close/bars[0].Close - 1); max(gap, -gap) > 1e-6 {
			t.Errorf("the horizon %d learns another return", horizon)
		}
	}
	chosen := c.Models[0].Value.Search.Candidates[*run.Scores.Models[0].Folds[0].Trial]
	if run.TradingOf(0).HoldingBars() != chosen.Label.Horizon || run.Predictions.Labels.Horizon != 1 {
		t.Errorf("%v is held for %d bars", chosen, run.TradingOf(0).HoldingBars())
	}
}

func TestTrialsAreJudgedOnTheConfigsOwnLabel(t *testing.T) {
	// The clock's scores do not depend on what it learns.
	run, _ := runWithSpy(t, "models.a.search.label={horizon: [1, 10], within_day: [rank, zscore]}")
	trials := run.Summary.Models[0].Value.Search.Trials
	for _, trial := range trials {
		if !trial.Value.Defined() || !slices.Equal(trial.Folds, trials[0].Folds) {
			t.Errorf("%v has the AUCs %v, and the first %v", trial.Settings, trial.Folds, trials[0].Folds)
		}
	}
}
