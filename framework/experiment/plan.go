package experiment

import (
	"context"
	"fmt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/signal"
	"github.com/candlebench/candlebench/framework/split"
)

// role says what a set of scores is for.
type role int

const (
	forTest      role = iota
	forThreshold      // the reference scores that set alpha
	inSample          // training examples, for train_accuracy and to notice a collapse
	roles
)

// lesson is one set of training examples, which a model is fitted on once for each of its seeds.
type lesson struct {
	model *model
	fold  int
	// block is the number of the cross-validation block that was held out, or 0 for the fold's real fit.
	block int
	data  framework.Training
	// targets are the samples that each fit then scores.
	targets [roles]dataset.Set
	states  [][]byte
}

const (
	cvBlocks = 5
	// A model that is too costly to train on everything is also costly to score, so it gets a small check.
	smallInSample = 5000
	maxFits       = 100_000
)

// plan lists the lessons of every fold and trained model.
func (e *experiment) plan(ctx context.Context) ([]*lesson, error) {
	var lessons []*lesson
	fits := 0
	for i := range e.folds {
		for _, m := range e.models {
			if !m.trained() {
				continue
			}
			planned, err := e.planFold(ctx, m, i)
			if err != nil {
				return nil, fmt.Errorf("models.%s: %w", m.name, err)
			}
			lessons = append(lessons, planned...)
			if fits += len(planned) * m.Harness.Seeds; fits > maxFits {
				return nil, framework.Inputf("folds, models and seeds multiply to more than %d fits; use fewer of one", maxFits)
			}
		}
	}
	return lessons, nil
}

func (e *experiment) planFold(ctx context.Context, m *model, index int) ([]*lesson, error) {
	f := &e.folds[index]
	sets, err := e.samples(ctx, m.Harness.Features)
	if err != nil {
		return nil, err
	}
	train := sets.labelled.Within(e.grid.Rows(f.Train))
	if train.Len() == 0 {
		return nil, e.nothingToTrainOn(f, m.Harness.Features)
	}
	draw := framework.Seed(e.config.Seed, "subsample", f.start)
	validation := sets.labelled.Within(e.grid.Rows(f.Validation)).Examples(e.labels, f.summary.Boundary)
	newLesson := func(block int, train dataset.Set) *lesson {
		examples := train.Subsample(m.Harness.TrainSamples, draw).Examples(e.labels, f.summary.Boundary)
		return &lesson{model: m, fold: index, block: block, data: framework.Training{Train: examples, Validation: validation, Boundary: f.summary.Boundary}}
	}

	main := newLesson(0, train)
	main.targets[forTest] = sets.all.Within(e.grid.Rows(f.Test))
	checked := max(smallInSample, main.targets[forTest].Len())
	if m.Info.TrainSamples > 0 {
		checked = smallInSample
	}
	main.targets[inSample] = train.Subsample(min(checked, main.data.Train.Len()), draw)
	m.summary.Folds[index].TrainSamples = main.data.Train.Len()
	if main.data.Train.Len() < train.Len() && m.Harness.TrainSamples == m.Info.TrainSamples {
		e.warn("%s: fitted on a subsample of %d examples, because its cost grows faster than its data; set train_samples to change that.", m.name, m.Harness.TrainSamples)
	}

	lessons := []*lesson{main}
	if e.config.Threshold.From != signal.FromCV {
		main.targets[forThreshold] = sets.all.Within(e.referenceRows(f))
		return lessons, nil
	}
	for i, block := range split.Blocks(f.Train, cvBlocks, e.labels.Reach(), m.Harness.Features.Reach()-1) {
		purged := e.grid.Rows(block.Purged)
		rest := train.Where(func(row int) bool { return row < purged.From || row >= purged.To })
		if rest.Len() == 0 {
			return nil, framework.Inputf("the training period before %v is too short for %d purged folds; move split.test_from later, or change threshold.from", f.start, cvBlocks)
		}
		held := newLesson(i+1, rest)
		held.targets[forThreshold] = sets.all.Within(e.grid.Rows(block.Test))
		lessons = append(lessons, held)
	}
	return lessons, nil
}

// referenceRows is the rows whose scores set a fold's threshold.
func (e *experiment) referenceRows(f *fold) dataset.Range {
	switch e.config.Threshold.From {
	case signal.FromValidation:
		return e.grid.Rows(f.Validation)
	case signal.FromTrain, signal.FromCV:
		return e.grid.Rows(f.Train)
	default:
		return dataset.Range{}
	}
}
