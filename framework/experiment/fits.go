package experiment

import (
	"context"
	"fmt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/learn/split"
)

// purpose says what a set of scores is for.
type purpose int

const (
	forTest       purpose = iota
	forThreshold          // the reference scores that set alpha
	inSample              // training examples, for train_accuracy and to notice a collapse
	forValidation         // what a search or an ensemble's weights are judged on
	purposes
)

// fitPlan is one design and one set of training examples, which are fitted once for each of the model's seeds.
type fitPlan struct {
	model  *model
	fold   int
	design config.Design
	// block is the number of the cross-validation block that was held out, or 0 for none.
	block int
	data  framework.Training
	// toScore are the samples that each fit then scores, on a table that is scaled as in training.
	table   *framework.Table
	toScore [purposes]dataset.Set
	// toShuffle are the validation samples on which the channels' importance is measured, if it is.
	toShuffle dataset.Set
	fits      []framework.Fitted
	err       error
}

func (plan *fitPlan) ref() framework.ModelRef {
	return framework.ModelRef{Use: plan.model.Use, Params: plan.design.Params, GPU: plan.model.gpu}
}

// pieces are the samples to score for a purpose. A model that scores each alone gets them in parts, which bounds its
// memory, shares them among the cores, and lets the cache keep all but the latest.
func (plan *fitPlan) pieces(use purpose) (pieces []framework.Samples) {
	const mostSamples, mostValues = 1 << 18, 1 << 25
	sets := []dataset.Set{plan.toScore[use]}
	if plan.model.config.Info.Independent && plan.model.gpu == "" {
		sets = sets[0].Pieces(min(mostSamples, mostValues/len(plan.table.Channels)))
	}
	for _, set := range sets {
		set.Table = plan.table
		pieces = append(pieces, set.Samples)
	}
	return pieces
}

// isMainFit says that it is on all of a fold's training examples, and scores the fold's test period.
func (plan *fitPlan) isMainFit(fold int) bool { return plan.fold == fold && plan.block == 0 }

const (
	cvBlocks = 5
	// A model that is too costly to train on everything is also costly to score, so it gets a small check.
	smallInSample, largestInSample = 5000, 50_000
	maxFits                        = 100_000
)

func (p *predictor) checkFitCount() error {
	fits := 0
	for _, m := range p.models {
		plans := len(m.config.Designs())
		if p.config.Threshold.From == signal.FromCV {
			plans += cvBlocks
		}
		fits += len(p.Folds) * (1 + len(p.OtherPaths)) * plans * m.config.Harness.Seeds
	}
	if fits > maxFits {
		return framework.Inputf("folds, models, seeds and trials multiply to %d fits, and the limit is %d; "+
			"use fewer of one", fits, maxFits)
	}
	return nil
}

// newFitPlan also returns the samples of the run's own market, from which to take those that it scores.
func (p *predictor) newFitPlan(
	ctx context.Context, m *model, design config.Design, key trainingKey,
) (*fitPlan, sampleSets, error) {
	key.most = m.config.Harness.TrainSamples
	key.relative = m.config.Harness.Relative
	key.wholeDates = m.config.Info.WholeDates
	if len(design.Features.Formulas) > 0 {
		key.missing = m.config.Info.Missing
	}
	if p.labelOf(design).Weights != (dataset.Weights{}) {
		key.weighted = m.config.Info.Weighted
		if !key.weighted {
			p.log.warn("%s: takes no weights, so its examples are drawn by them, and it is fitted on fewer.", m.Name)
		}
	}
	sets, err := p.samples(ctx, p.featuresIn(p.Data, design.Features), p.lastStart())
	if err != nil {
		return nil, sets, fmt.Errorf("models.%s: %w", m.Name, err)
	}
	examples, err := p.trainingSet(ctx, key, design)
	if err != nil {
		return nil, sets, fmt.Errorf("models.%s: %w", m.Name, err)
	}
	if examples.Train.Len() < examples.available && key.most == m.config.Info.TrainSamples {
		p.log.warn("%s: fitted on a subsample of %d examples, because its cost grows faster than its data; "+
			"set train_samples to change that.", m.Name, key.most)
	}
	table := p.scaled(sets.all.Table, examples.Train.Scaling)
	return &fitPlan{table: table, model: m, fold: key.fold, design: design, data: examples.Training}, sets, nil
}

// labelOf is the label that a design learns.
func (p *predictor) labelOf(design config.Design) dataset.Label {
	if design.Label != nil {
		return design.Label.Label
	}
	return p.config.Label
}

// planFits lists the fits of one fold, for every trained model.
func (p *predictor) planFits(ctx context.Context, fold int) (plans []*fitPlan, err error) {
	inSamples := map[trainingKey]dataset.Set{}
	for _, m := range p.working() {
		if !m.trained() {
			continue
		}
		planned, err := p.planFold(ctx, m, fold, inSamples)
		if err != nil {
			return nil, err
		}
		plans = append(plans, planned...)
	}
	return plans, nil
}

// planFold is given the fold's draws of training examples so far, which models with the same needs share.
func (p *predictor) planFold(
	ctx context.Context, m *model, fold int, inSamples map[trainingKey]dataset.Set,
) ([]*fitPlan, error) {
	f := &p.Folds[fold]
	design := m.design(fold)
	main, sets, err := p.newFitPlan(ctx, m, design, trainingKey{fold: fold})
	if err != nil {
		return nil, err
	}
	main.fits = m.searched[fold]
	main.toScore[forTest] = sets.all.Within(p.grid.Rows(f.Test))
	m.Folds[fold].TrainSamples = main.data.Train.Len()

	draw := trainingKey{features: settingsKey(design.Features), most: max(smallInSample, main.toScore[forTest].Len())}
	if m.config.Info.TrainSamples > 0 {
		draw.most = smallInSample
	}
	draw.most = min(draw.most, largestInSample, main.data.Train.Len())
	draw.wholeDates = m.config.Info.WholeDates
	if _, drawn := inSamples[draw]; !drawn {
		train := p.examples(nil, sets, p.targets, draw.wholeDates, f.TrainParts()...)
		inSamples[draw] = subsample(train, draw.most, draw.wholeDates, p.subsampleSeed(f))
	}
	main.toScore[inSample] = inSamples[draw]
	if p.validatesMembers() {
		main.toScore[forValidation] = sets.all.Within(p.grid.Rows(f.Validation))
	}

	if p.config.Report.Importance && !p.isOtherPath {
		main.toShuffle = p.importanceSample(sets, f)
	}

	plans := []*fitPlan{main}
	if p.config.Threshold.From != signal.FromCV {
		main.toScore[forThreshold] = sets.all.Within(p.referenceRows(f))
		if f.Parts != nil && p.config.Threshold.From == signal.FromTrain {
			main.toScore[forThreshold] = p.examples(nil, sets, p.targets, true, f.Parts...)
		}
		return plans, nil
	}
	l, err := p.labellingOf(ctx, design.Label)
	if err != nil {
		return nil, err
	}
	for i, block := range split.Blocks(f.Train, cvBlocks, l.targets.Reach(), design.Features.Reach()-1) {
		if block.Test.Len() == 0 {
			continue
		}
		plan, _, err := p.newFitPlan(ctx, m, design, trainingKey{fold: fold, heldOut: *p.period(block.Purged)})
		if err != nil {
			return nil, fmt.Errorf("threshold.from: cv: %w", err)
		}
		plan.block = i + 1
		plan.toScore[forThreshold] = sets.all.Within(p.grid.Rows(block.Test)).Where(p.grid.Among(f.TrainParts()))
		plans = append(plans, plan)
	}
	return plans, nil
}

// referenceRows is the rows whose scores set a fold's threshold.
func (p *predictor) referenceRows(f *Fold) dataset.Range {
	switch p.config.Threshold.From {
	case signal.FromValidation:
		return p.grid.Rows(f.Validation)
	case signal.FromTrain, signal.FromCV:
		return p.grid.Rows(f.Train)
	default:
		return dataset.Range{}
	}
}

// lastStart is the time before which all training lies.
func (p *predictor) lastStart() framework.Time {
	if trainsOnLaterData(p.Folds) {
		return p.market.TimeOf(len(p.market.Calendar))
	}
	return p.Folds[len(p.Folds)-1].Start
}
