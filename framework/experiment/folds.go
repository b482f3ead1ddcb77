package experiment

import (
	"bytes"
	"cmp"
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/features"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/signal"
	"github.com/candlebench/candlebench/framework/split"
)

type fold struct {
	split.Fold
	summary runfolder.Fold
}

func (e *experiment) makeFolds(context.Context) error {
	folds, err := e.split()
	if err != nil {
		return err
	}
	e.tested = dataset.Range{From: folds[0].Test.From, To: len(e.market.Calendar)}
	if e.grid.Rows(e.tested).Len() == 0 {
		return framework.Inputf("no symbol is in the universe from %v on; check market.membership, min_price and min_traded", folds[0].Start)
	}
	for _, f := range folds {
		summary := runfolder.Fold{Start: f.Start, Train: e.period(f.Train), Validation: e.period(f.Validation), Test: e.period(f.Test)}
		e.folds = append(e.folds, fold{f, summary})
	}
	if e.config.Trains() {
		errs := make([]error, len(folds))
		parallel.Each(len(folds), func(i int) { errs[i] = e.fitBoundary(&e.folds[i]) })
		if err := cmp.Or(errs...); err != nil {
			return err
		}
	}
	for _, m := range e.models {
		m.cuts, m.summary.Folds = make([]signal.Cut, e.tested.Len()), make([]runfolder.ModelFold, len(folds))
		m.searched = make([][]framework.Fitted, len(folds))
		if !m.Outside() {
			m.scores = signal.NewColumn(e.grid.Rows(e.tested))
		} else if err := e.checkCoverage(m); err != nil {
			return err
		}
	}
	return nil
}

func (e *experiment) split() (folds []split.Fold, err error) {
	if !e.config.Trains() {
		test := dataset.Range{From: len(e.market.Calendar), To: len(e.market.Calendar)}
		for _, m := range e.models {
			test.From = min(test.From, e.scoredSteps(m.scores).From)
		}
		if bytes.Contains(e.config.Split.Params, []byte("test_from")) {
			e.warn("split.test_from is ignored, because nothing is trained and so every scored row is tested; to start later, set market.from.")
		}
		return []split.Fold{{Test: test, Start: e.market.Calendar[test.From]}}, nil
	}
	if e.splitting, err = e.splitter(); err != nil {
		return nil, err
	}
	return e.splitting.Folds(e.market, e.labels.Reach())
}

func (e *experiment) fitBoundary(f *fold) error {
	train := e.exampleRows(f.Train)
	if len(train) == 0 {
		return e.nothingToTrainOn(f, e.config.Features)
	}
	f.summary.Boundary, f.summary.TrainSamples, f.summary.ValidationSamples = e.labels.FitBoundary(train), len(train), len(e.exampleRows(f.Validation))
	return nil
}

func (e *experiment) nothingToTrainOn(f *fold, settings features.Settings) error {
	return framework.Inputf("there is nothing to train on before %v: a sample must be in the universe, with %d bars for its window and %d more for its label; "+
		"move split.test_from later, lengthen split.train, or shorten features.window", f.Start, settings.Reach(), e.labels.Reach())
}

func (e *experiment) period(steps dataset.Range) *runfolder.Period {
	if steps.Len() == 0 {
		return nil
	}
	return &runfolder.Period{e.market.Calendar[steps.From], e.market.Calendar[steps.To-1]}
}

// lastStart is the time before which all training lies.
func (e *experiment) lastStart() framework.Time { return e.folds[len(e.folds)-1].Start }
