package experiment

import (
	"context"
	"fmt"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/learn/split"
)

// predictor is the state of one call of Predict.
type predictor struct {
	*Data
	*Schedule
	transfer Transfer
	log      *runLog
	// models are in the config's order, with the ensemble last.
	models   []*model
	ensemble signal.Ensemble
	// trainingSets and pools hold the examples that fits share, and their tables.
	trainingSets map[trainingKey]trainingSet
	pools        map[string]*dataset.Pool
	scaledTables map[scaledKey]*framework.Table
	rehearsals   rehearsals
	// bySplit has the first plan of each combinatorial split, on any path. isOtherPath is false on the first.
	bySplit     map[splitKey]*fitPlan
	isOtherPath bool
	// wave holds the examples of the folds that are being fitted, and fitCount counts the jobs so far.
	wave     *large.Arena
	fitCount int
}

// Predict fits the config's models in each fold, and scores the test periods. A model that fails is not an error.
//
// It also fits the ensemble and the thresholds. They need each fold's training and validation scores, which are far
// larger than its test scores, and so are not kept.
func Predict(ctx context.Context, d *Data, schedule *Schedule, transfer Transfer) (*Scores, error) {
	defer d.dropSamples()
	if trainsOnLaterData(schedule.Folds) && transfer.Sources != nil {
		return nil, split.ErrLaterData
	}
	p := predictor{
		Data:     d,
		Schedule: schedule,
		transfer: transfer,
		log:      newRunLog(d.Observer, schedule.Warnings),
		bySplit:  map[splitKey]*fitPlan{},
	}
	scores, err := p.predictPath(ctx)
	for i := 0; err == nil && i < len(schedule.OtherPaths); i++ {
		path := *schedule
		path.Folds = schedule.OtherPaths[i]
		p.Schedule, p.isOtherPath = &path, true
		p.Data = d.Labelled(fmt.Sprint("Path ", i+2))
		var other *Scores
		other, err = p.predictPath(ctx)
		if err == nil {
			scores.addPath(other)
		}
	}
	return scores, err
}

// predictPath works on a copy, so that paths share only the log and the fits.
func (p predictor) predictPath(ctx context.Context) (*Scores, error) {
	p.trainingSets = map[trainingKey]trainingSet{}
	p.pools = map[string]*dataset.Pool{}
	p.scaledTables = map[scaledKey]*framework.Table{}
	if err := p.listModels(); err != nil {
		return nil, err
	}
	if err := p.checkFitCount(); err != nil {
		return nil, err
	}
	if err := p.search(ctx); err != nil {
		return nil, err
	}
	if err := p.fitAndScore(ctx); err != nil {
		return nil, err
	}

	scores := &Scores{Folds: p.Folds, Tested: p.Tested, Trials: p.countTrials(), Fits: p.fitCount}
	scores.Caveats = p.modelCaveats()
	for _, m := range p.working() {
		p.finishThreshold(m)
		m.Choices = p.choices(m)
		scores.Models = append(scores.Models, m.finish())
	}
	for _, m := range p.models {
		if m.err != nil {
			scores.Failed.Add(m.Name, m.err.Error())
		}
	}
	scores.Warnings = p.log.warnings
	return scores, nil
}

func (p *predictor) countTrials() int {
	trials := len(p.models)
	for _, m := range p.models {
		if m.config.Search != nil {
			trials += len(m.config.Search.Candidates)
		}
	}
	if p.config.Searched != nil {
		trials += p.config.Searched.Trials
	}
	return trials
}

func (p *predictor) modelCaveats() (caveats []string) {
	var outside []string
	for _, m := range p.config.Models {
		caveats = appendNew(caveats, m.Value.Info.Caveat)
		if m.Value.Outside() {
			outside = append(outside, m.Name)
		}
	}
	if len(outside) > 0 {
		const text = "Outside scores (%s) were made elsewhere and cannot be checked for look-ahead."
		caveats = append(caveats, fmt.Sprintf(text, strings.Join(outside, ", ")))
	}
	if !p.config.Learns() && len(outside) < len(p.config.Models) && !p.config.SetsTestFrom() {
		caveats = append(caveats, "Formulas are tested on all the data, so any years in which they were chosen "+
			"count too; to leave those out, set split.test_from.")
	}
	return caveats
}

// foldScores is one model's scores in one fold, by purpose.
type foldScores [purposes]signal.Column

func (p *predictor) fitAndScore(ctx context.Context) error {
	plans, err := p.planAndFit(ctx, "Training", p.planFits)
	if err != nil {
		return err
	}
	if len(plans) > 0 && ctx.Err() == nil {
		p.Observer.Stage("Scoring")
	}
	// One fold at a time, so that only one fold's training and validation scores are in memory.
	var checks []spotCheck
	for fold := 0; fold < len(p.Folds) && ctx.Err() == nil; fold++ {
		scores, planned := p.scoreFold(ctx, fold, plans)
		p.finishFold(ctx, fold, scores)
		checks = append(checks, planned...)
	}
	p.runSpotChecks(ctx, checks)
	p.measureImportance(ctx, plans)
	return ctx.Err()
}

// scoreFold also returns the jobs that will test each claim of independence.
func (p *predictor) scoreFold(ctx context.Context, fold int, plans []*fitPlan) (map[*model]*foldScores, []spotCheck) {
	scores := map[*model]*foldScores{}
	for _, plan := range plans {
		plan.model.recordError(plan.err)
		if plan.model.err == nil && plan.isMainFit(fold) {
			p.describeFits(plan)
			scores[plan.model] = p.newFoldScores(plan.model, &p.Folds[fold])
		}
	}
	var checks []spotCheck
	for _, scored := range p.score(ctx, fold, plans) {
		m := scored.plan.model
		scores[m][scored.purpose].Set(scored.rows(), scored.mean())
		if scored.purpose != forTest {
			continue
		}
		checks = append(checks, p.planSpotChecks(scored.plan, scored.bySeed[0])...)
		for seed := 0; len(scored.bySeed) > 1 && seed < len(scored.bySeed); seed++ {
			alone, f := p.outcomesOf(scored, scored.bySeed[seed]), &m.Folds[fold]
			ic, _ := alone.IC()
			f.SeedAUCs = append(f.SeedAUCs, alone.AUC().Value)
			f.SeedICs = append(f.SeedICs, ic.Value)
			f.SeedRankICs = append(f.SeedRankICs, alone.RankIC().Value)
		}
	}
	for _, plan := range plans {
		plan.model.recordError(plan.err)
	}
	return scores, checks
}

func (p *predictor) newFoldScores(m *model, f *Fold) *foldScores {
	scores := &foldScores{
		forTest:      m.Test,
		forThreshold: signal.NewColumn(p.referenceRows(f)),
		inSample:     signal.NewColumn(p.grid.Rows(f.Train)),
	}
	if p.validatesMembers() {
		scores[forValidation] = signal.NewColumn(p.grid.Rows(f.Validation))
	}
	return scores
}

func (p *predictor) describeFits(plan *fitPlan) {
	m := plan.model
	m.LastFit = plan.fits[0]
	m.Parameters = m.LastFit.Parameters
	m.LastStates, m.LastScaling = nil, plan.table.Scaling
	fold := &m.Folds[plan.fold]
	for _, fit := range plan.fits {
		m.LastStates = append(m.LastStates, fit.State)
		if len(fit.Epochs) > 0 {
			fold.Epochs = append(fold.Epochs, len(fit.Epochs))
		}
		for _, note := range fit.Notes {
			p.log.warn("%s: %s", m.Name, note)
		}
	}
}

// finishFold takes what is wanted from a fold's training and validation scores, which are then dropped.
func (p *predictor) finishFold(ctx context.Context, fold int, scores map[*model]*foldScores) {
	f := &p.Folds[fold]
	models := p.working()
	for _, m := range models {
		if m.Ensemble {
			scores[m] = p.combine(m, fold, scores)
			p.searchEnsemble(ctx, m, fold, scores[m][forValidation])
		}
	}
	parallel.Each(len(models), func(i int) {
		m := models[i]
		if m.Outside {
			return
		}
		for row, score := range scores[m][inSample].All {
			if !p.labels.Known(row) {
				continue
			}
			m.trainCount++
			if (score > m.Output.Neutral()) == (p.labels.Class(row, f.Boundary) == 1) {
				m.trainRight++
			}
		}
		m.Folds[fold].Collapsed = !m.config.Info.Unthresholded && scores[m][inSample].Constant()
		if t := p.config.Threshold; t.Keep != nil && t.From != signal.FromTest {
			p.setCut(m, f.Test, signal.Keep(scores[m][forThreshold], m.Output, *t.Keep))
		}
	})
}
