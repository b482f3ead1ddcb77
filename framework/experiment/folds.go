package experiment

import (
	"context"
	"fmt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/features"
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

// samples builds each distinct features setting once.
func (e *experiment) samples(ctx context.Context, settings features.Settings) (sampleSets, error) {
	key := fmt.Sprintf("%#v", settings)
	if sets, made := e.sets[key]; made {
		return sets, nil
	}
	if err := settings.Check(e.market); err != nil {
		return sampleSets{}, err
	}
	columns, err := e.columns(ctx, settings.Columns)
	if err != nil {
		return sampleSets{}, err
	}
	all := dataset.NewSet(e.grid, features.Build(e.market, settings, columns), settings.Reach())
	e.sets[key] = sampleSets{all, all.Where(e.labels.Known)}
	return e.sets[key], nil
}

func (e *experiment) columns(context.Context, []string) (map[string][][]float64, error) {
	return nil, nil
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

// fitBoundary gives all models the same classes, from the examples that the config's own window allows.
func (e *experiment) fitBoundary(f *fold) error {
	examples := func(steps dataset.Range) []int32 {
		within := e.grid.Rows(steps)
		rows := make([]int32, 0, within.Len())
		for row := within.From; row < within.To; row++ {
			if e.labels.Known(row) && e.grid.HasWindow(row, e.config.Features.Reach()) {
				rows = append(rows, int32(row))
			}
		}
		return rows
	}
	train := examples(f.Train)
	if len(train) == 0 {
		return e.nothingToTrainOn(f, e.config.Features)
	}
	f.summary.Boundary, f.summary.TrainSamples, f.summary.ValidationSamples = e.labels.FitBoundary(train), len(train), len(examples(f.Validation))
	return nil
}

func (e *experiment) nothingToTrainOn(f *fold, settings features.Settings) error {
	return framework.Inputf("there is nothing to train on before %v: a sample must be in the universe, with %d bars for its window and %d more for its label; "+
		"move split.test_from later, lengthen split.train, or shorten features.window", f.start, settings.Reach(), e.labels.Reach())
}

func (e *experiment) period(steps dataset.Range) *runfolder.Period {
	if steps.Len() == 0 {
		return nil
	}
	return &runfolder.Period{e.market.Calendar[steps.From], e.market.Calendar[steps.To-1]}
}
