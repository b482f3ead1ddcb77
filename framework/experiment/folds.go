package experiment

import (
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/signal"
	"github.com/candlebench/candlebench/framework/split"
)

type fold struct {
	split.Fold
	// start is the time of the first test bar, which identifies the fold whatever others there are.
	start   framework.Time
	summary runfolder.Fold
}

// sampleSets is the samples of one features setting: all of them, and those with a label.
type sampleSets struct{ all, labelled dataset.Set }

func (e *experiment) samples(features dataset.Features) sampleSets {
	if _, made := e.sets[features]; !made {
		all := dataset.NewSet(e.grid, features)
		e.sets[features] = sampleSets{all, all.Where(e.labels.Known)}
	}
	return e.sets[features]
}

func (e *experiment) makeFolds(context.Context) error {
	folds, err := e.split()
	if err != nil {
		return err
	}
	e.tested = dataset.Range{From: folds[0].Test.From, To: len(e.market.Calendar)}
	for _, f := range folds {
		summary := runfolder.Fold{Train: e.period(f.Train), Validation: e.period(f.Validation), Test: e.period(f.Test)}
		e.folds = append(e.folds, fold{f, e.market.Calendar[f.Test.From], summary})
		if e.config.Trains() {
			if err := e.fitBoundary(&e.folds[len(e.folds)-1]); err != nil {
				return err
			}
		}
	}
	for _, m := range e.models {
		m.cuts, m.summary.Folds = make([]signal.Cut, e.tested.Len()), make([]runfolder.ModelFold, len(folds))
		if m.trained() {
			m.scores = signal.NewColumn(e.grid.Rows(e.tested))
		} else if m.Outside() {
			if err := e.checkCoverage(m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *experiment) split() ([]split.Fold, error) {
	if !e.config.Trains() {
		test := dataset.Range{From: len(e.market.Calendar), To: len(e.market.Calendar)}
		for _, m := range e.models {
			test.From = min(test.From, e.scoredSteps(m.scores).From)
		}
		return []split.Fold{{Test: test}}, nil
	}
	splitter, err := split.Parts.New(e.config.Split.Use, e.config.Split.Params)
	if err != nil {
		return nil, err
	}
	return splitter.Folds(e.market, e.labels.Reach())
}

// fitBoundary gives all models the same classes, taken from the samples of the config's own features.
func (e *experiment) fitBoundary(f *fold) error {
	train, err := e.trainingSet(f, e.config.Features)
	if err != nil {
		return err
	}
	f.summary.Boundary, f.summary.TrainSamples = e.labels.FitBoundary(train.GridRows), train.Len()
	f.summary.ValidationSamples = e.samples(e.config.Features).labelled.Within(e.grid.Rows(f.Validation)).Len()
	return nil
}

func (e *experiment) trainingSet(f *fold, features dataset.Features) (dataset.Set, error) {
	train := e.samples(features).labelled.Within(e.grid.Rows(f.Train))
	if train.Len() == 0 {
		return train, framework.Inputf("there is nothing to train on before %v: a sample needs %d bars for its window and %d more for its label; "+
			"move split.test_from later, lengthen split.train, or shorten features.window", f.start, features.Window, e.labels.Reach())
	}
	return train, nil
}

func (e *experiment) period(steps dataset.Range) *runfolder.Period {
	if steps.Len() == 0 {
		return nil
	}
	return &runfolder.Period{e.market.Calendar[steps.From], e.market.Calendar[steps.To-1]}
}
