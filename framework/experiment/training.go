package experiment

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/suggest"
	"github.com/candlebench/candlebench/framework/learn/dataset"
)

// FitChoice picks one of a run's fits.
type FitChoice struct {
	// Model may be empty if only one is trained.
	Model string
	// Fold counts from 0, or from -1 for the last.
	Fold int
	// Replicate counts the model's seeds from 0.
	Replicate int
}

// FitJob returns the job that a run would send for one of its fits. It trains nothing, unless the model has a search,
// which must be carried out to learn the fold's design.
func (d *Data) FitJob(ctx context.Context, choice FitChoice) (framework.FitJob, error) {
	var none framework.FitJob
	name, err := d.trainedModel(choice.Model)
	if err != nil {
		return none, err
	}
	schedule, err := Plan(d)
	if err != nil {
		return none, d.inputs.sealing.explain(err)
	}
	folds := len(schedule.Folds)
	if choice.Fold < -folds || choice.Fold >= folds {
		return none, framework.Inputf("there is no fold %d; choose from 0 to %d, or -1 for the last",
			choice.Fold, folds-1)
	}
	fold := (choice.Fold + folds) % folds

	p, err := d.predictorOf(schedule, name)
	if err != nil {
		return none, err
	}
	m := p.models[0]
	if seeds := m.config.Harness.Seeds; choice.Replicate < 0 || choice.Replicate >= seeds {
		return none, framework.Inputf("there is no replicate %d, as %s has %s; they count from 0",
			choice.Replicate, name, framework.Count(seeds, "seed"))
	}
	if err := cmp.Or(p.search(ctx), m.err); err != nil {
		return none, err
	}
	plan, _, err := p.newFitPlan(ctx, m, m.design(fold), trainingKey{fold: fold})
	if err != nil {
		return none, err
	}
	return p.jobsOf(ctx, plan)[choice.Replicate], nil
}

// trainedModel checks a model's name, or finds the only one that could be meant.
func (d *Data) trainedModel(name string) (string, error) {
	var trained []string
	for _, m := range d.config.Models {
		if m.Value.Trained() {
			trained = append(trained, m.Name)
		}
	}
	switch {
	case len(trained) == 0:
		return "", framework.Inputf("no model of this config is trained, so there are no training samples")
	case name == "" && len(trained) > 1:
		return "", framework.Inputf("name the model whose samples you want: %s", strings.Join(trained, ", "))
	case name != "" && !slices.Contains(trained, name):
		return "", framework.Inputf("there is no trained model %q; %s", name, suggest.Cure(name, trained))
	}
	return cmp.Or(name, trained[0]), nil
}

// predictorOf is ready to fit one model alone.
func (d *Data) predictorOf(schedule *Schedule, name string) (*predictor, error) {
	p := &predictor{
		Data:         d,
		Schedule:     schedule,
		log:          newRunLog(d.Observer, schedule.Warnings),
		trainingSets: map[trainingKey]trainingSet{},
		pools:        map[string]*dataset.Pool{},
		scaledTables: map[scaledKey]*framework.Table{},
		bySplit:      map[splitKey]*fitPlan{},
	}
	if err := p.listModels(); err != nil {
		return nil, err
	}
	p.models = slices.DeleteFunc(p.models, func(m *model) bool { return m.Name != name })
	return p, p.checkFitCount()
}

// jobsOf has a plan fitted by a runner that only keeps the jobs, so that they are made by the code that a run uses.
func (p predictor) jobsOf(ctx context.Context, plan *fitPlan) []framework.FitJob {
	keeper := &jobKeeper{Runner: p.Runner}
	quiet := *p.Data
	quiet.Runner = keeper
	p.Data = &quiet
	p.bySplit = map[splitKey]*fitPlan{}
	p.fit(ctx, []*fitPlan{plan}, func([]int) framework.Progress { return nil })
	return keeper.jobs
}

type jobKeeper struct {
	framework.Runner
	jobs []framework.FitJob
}

func (k *jobKeeper) Fit(_ context.Context, jobs []framework.FitJob, _ framework.Progress) []framework.FitResult {
	k.jobs = jobs
	return make([]framework.FitResult, len(jobs))
}
