package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/result"
)

// candidate is how one trial did on one fold's validation part.
type candidate struct {
	stats.Estimate
	parameters int
	fits       []framework.Fitted
	err        error
}

// search chooses each searched model's design for each fold, from that fold's validation part alone.
// The ensemble's search must wait for its members' scores.
func (p *predictor) search(ctx context.Context) error {
	if p.transfer.Designs != nil {
		p.copyDesigns(p.transfer.Designs)
	} else if err := p.tryDesigns(ctx); err != nil {
		return err
	}
	for _, m := range p.working() {
		if m.config.Score != nil && m.config.Search != nil {
			if err := p.joinFormulas(ctx, m); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (p *predictor) tryDesigns(ctx context.Context) error {
	searched := slices.DeleteFunc(p.working(), func(m *model) bool { return m.config.Search == nil })
	if len(searched) == 0 {
		return nil
	}
	if err := p.prepareRehearsals(ctx, searched); err != nil {
		return err
	}
	for _, m := range searched {
		m.trials = make([][]candidate, len(p.Folds))
		for fold := range m.trials {
			untried := candidate{Estimate: stats.Estimate{Value: result.Undefined()}}
			m.trials[fold] = slices.Repeat([]candidate{untried}, len(m.config.Search.Candidates))
		}
	}
	plans, err := p.planAndFit(ctx, "Searching", func(ctx context.Context, fold int) ([]*fitPlan, error) {
		return p.planSearch(ctx, searched, fold)
	})
	if err != nil {
		return err
	}
	p.Observer.Stage("Judging the trials")
	p.tryFits(ctx, plans)
	for _, m := range searched {
		if m.Ensemble {
			continue
		}
		if m.Outside {
			if err := p.tryGiven(ctx, m); err != nil {
				return err
			}
		}
		if ctx.Err() == nil {
			p.choose(m)
		}
	}
	return ctx.Err()
}

// copyDesigns gives each fold the design that another run had last chosen by the fold's start.
func (p *predictor) copyDesigns(other *Result) {
	for _, m := range p.models {
		if m.config.Search == nil {
			continue
		}
		theirs := other.Scores.Model(m.Name)
		for fold, f := range p.Folds {
			begun := sort.Search(len(other.Scores.Folds), func(i int) bool {
				return other.Scores.Folds[i].Start > f.Start
			})
			if theirs == nil || begun == 0 {
				m.recordError(fmt.Errorf("%s had chosen no design by %v", other.Market.Name, f.Start))
				break
			}
			m.Folds[fold].Trial = theirs.Folds[begun-1].Trial
		}
	}
}

// planSearch lists some models' fits in one fold. Candidates that differ only in their strategy share one.
func (p *predictor) planSearch(ctx context.Context, models []*model, fold int) (plans []*fitPlan, _ error) {
	validation := p.Folds[fold].Validation
	for _, m := range models {
		if !m.trained() {
			continue
		}
		for _, design := range m.config.Designs() {
			plan, sets, err := p.newFitPlan(ctx, m, design, trainingKey{fold: fold})
			if err != nil {
				return nil, err
			}
			// Neither an account nor a day's peers can know which samples will have a label.
			all := m.config.Search.Metric == config.BySharpe || m.config.Info.WholeDates
			plan.toScore[forValidation] = p.examples(nil, sets, p.targets, all, validation)
			plans = append(plans, plan)
		}
	}
	return plans, nil
}

// tryFits judges the trials of the models that are trained.
func (p *predictor) tryFits(ctx context.Context, plans []*fitPlan) {
	for fold := 0; fold < len(p.Folds) && ctx.Err() == nil; fold++ {
		sets := p.score(ctx, fold, plans)
		parallel.Each(len(sets), func(i int) {
			plan := sets[i].plan
			p.try(ctx, plan.model, fold, plan.design.Fit, sets[i].column(sets[i].mean()))
		})
	}
	for _, plan := range plans {
		for _, trial := range plan.model.sharing(plan.design.Fit) {
			c := &plan.model.trials[plan.fold][trial]
			c.fits, c.parameters = plan.fits, plan.fits[0].Parameters
			c.err = cmp.Or(plan.err, c.err)
		}
	}
}

// tryGiven judges the trials of a formula or a file. Only one formula's scores are in memory at a time.
func (p *predictor) tryGiven(ctx context.Context, m *model) error {
	for _, design := range m.config.Designs() {
		scores, err := p.givenScores(ctx, m, design)
		if err != nil {
			return err
		}
		for fold, f := range p.Folds {
			p.try(ctx, m, fold, design.Fit, scores.Within(p.grid.Rows(f.Validation)))
		}
	}
	return nil
}

func (p *predictor) givenScores(ctx context.Context, m *model, design config.Design) (signal.Column, error) {
	if design.Score == nil || design.Score.ID() == m.config.Score.ID() {
		return p.Outside[m.Name], nil
	}
	name := "models." + m.Name + ".search.score"
	if _, err := p.inputs.engine(ctx, named{{Name: name, Value: *design.Score}}, false); err != nil {
		return signal.Column{}, err
	}
	scores, _, err := p.byRow(ctx, name, *design.Score)
	return signal.Column{Rows: dataset.Range{To: p.grid.Len()}, Scores: scores}, err
}

// joinFormulas gives each fold the scores of the formula that it chose.
func (p *predictor) joinFormulas(ctx context.Context, m *model) (err error) {
	m.Test = signal.NewColumn(p.grid.Rows(p.Tested))
	byFit := map[int]signal.Column{}
	for fold, f := range p.Folds {
		design := m.design(fold)
		if _, made := byFit[design.Fit]; !made {
			byFit[design.Fit], err = p.givenScores(ctx, m, design)
			if err != nil {
				return err
			}
		}
		m.given[fold] = byFit[design.Fit]
		rows := p.grid.Rows(f.Test)
		copy(m.Test.Within(rows).Scores, m.given[fold].Within(rows).Scores)
	}
	return nil
}

// searchEnsemble judges the ensemble's strategies in one fold, and after the last makes its choices.
func (p *predictor) searchEnsemble(ctx context.Context, m *model, fold int, validation signal.Column) {
	if m.trials == nil {
		return
	}
	p.try(ctx, m, fold, 0, validation)
	if fold == len(p.Folds)-1 {
		p.choose(m)
	}
}

// sharing lists the trials that have the scores of one fit.
func (m *model) sharing(fit int) (trials []int) {
	for trial, design := range m.config.Search.Candidates {
		if design.Fit == fit {
			trials = append(trials, trial)
		}
	}
	return trials
}

// choices says how each fold is to be traded. It is nil unless the search can change that.
func (p *predictor) choices(m *model) (choices []Choice) {
	if design := m.design(0); design.Label == nil && design.Strategy == nil {
		return nil
	}
	for fold, f := range p.Folds {
		design := m.design(fold)
		choices = append(choices, Choice{f.Test.From, p.labelOf(design).Horizon, design.Strategy})
	}
	return choices
}

// choose picks each fold's trial, and the one that does best over all the folds.
func (p *predictor) choose(m *model) {
	folds := m.trials
	m.trials = nil
	lastSeen := p.Folds[len(p.Folds)-1].Test.From - 1
	search := &result.Search{Metric: m.config.Search.Metric, Until: p.market.Calendar[lastSeen]}
	for _, design := range m.config.Search.Candidates {
		search.Trials = append(search.Trials, result.Trial{Settings: design.Searched})
	}
	pooled := make([]candidate, len(search.Trials))
	for fold, candidates := range folds {
		var failure error
		for i, c := range candidates {
			if c.err != nil {
				failure = cmp.Or(failure, c.err)
				search.Trials[i].Error = c.err.Error()
				p.log.warn("%s: a trial failed, and was passed over: %v", m.Name, c.err)
			}
			pooled[i].Estimate = pooled[i].Plus(1/float64(len(folds)), c.Estimate)
			pooled[i].parameters = max(pooled[i].parameters, c.parameters)
			search.Trials[i].Folds = append(search.Trials[i].Folds, c.Value)
		}
		winner, _ := simplestOfTheBest(candidates)
		if winner < 0 {
			m.recordError(failure)
			m.recordError(fmt.Errorf("no trial has a %s on the validation part before %v: "+
				"they collapsed or made no calls, or it is too short", search.Metric, p.Folds[fold].Start))
			return
		}
		m.Folds[fold].Trial = &winner
		m.searched[fold] = candidates[winner].fits
		search.Trials[winner].Chosen++
	}
	winner, behind := simplestOfTheBest(pooled)
	if winner < 0 {
		winner = *m.Folds[len(folds)-1].Trial
	}
	search.Winner = winner
	for i, c := range pooled {
		search.Trials[i].Measured = c.Measured()
		search.Trials[i].Parameters = c.parameters
		search.Trials[i].ZBehindBest = behind[i]
	}
	m.Search = search
}

// simplestOfTheBest returns the candidate with the fewest parameters among those that a paired test at 5% cannot
// tell from the best, or -1 if none has a value; and how many standard errors each is behind the best.
func simplestOfTheBest(candidates []candidate) (winner int, behind []result.Figure) {
	best := candidate{Estimate: stats.Estimate{Value: result.Figure(math.Inf(-1))}}
	for _, c := range candidates {
		if c.Value > best.Value {
			best = c
		}
	}
	winner = -1
	for i, c := range candidates {
		gap := best.Plus(-1, c.Estimate)
		z, p := gap.Z(0), gap.Differs()
		if c.Value == best.Value {
			z, p = 0, 1
		}
		behind = append(behind, z)
		if p > 0.05 && (winner < 0 || c.simplerThan(candidates[winner])) {
			winner = i
		}
	}
	return winner, behind
}

// simplerThan goes by the number of parameters, and then by which did better.
func (c candidate) simplerThan(other candidate) bool {
	return cmp.Or(c.parameters-other.parameters, cmp.Compare(other.Value, c.Value)) < 0
}
