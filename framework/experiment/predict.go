package experiment

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/signal"
)

// foldScores is one model's scores in one fold, by role.
type foldScores [roles]signal.Column

// predict gives every model its test scores and its thresholds.
func (e *experiment) predict(ctx context.Context) error {
	lessons, err := e.plan(ctx)
	if err != nil {
		return err
	}
	if len(lessons) > 0 {
		e.fit(ctx, lessons)
		if err := ctx.Err(); err != nil {
			return err
		}
		e.Observer.Stage("Scoring")
		// One fold at a time, so that only one fold's training and validation scores are in memory.
		for i := range e.folds {
			e.finishFold(i, e.score(ctx, i, lessons))
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	clear(e.sets)
	for _, m := range e.working() {
		if m.members != nil {
			m.scores = e.combine(m, func(member *model) signal.Column { return member.scores.Within(e.grid.Rows(e.tested)) })
		}
		e.finishThreshold(m)
	}
	return nil
}

func (e *experiment) fit(ctx context.Context, lessons []*lesson) {
	var jobs []framework.FitJob
	var owners []*lesson
	var sizes []int
	for _, l := range lessons {
		for replicate := range l.model.Harness.Seeds {
			data := l.data
			data.Seed = framework.Seed(e.config.Seed, l.model.name, e.folds[l.fold].start, replicate, l.block)
			jobs = append(jobs, framework.FitJob{Model: l.model.Ref(), Data: data})
			owners, sizes = append(owners, l), append(sizes, data.Train.Len())
		}
		l.data = framework.Training{} // the examples are not needed once the jobs end
	}
	e.Observer.Stage(fmt.Sprintf("Training (%s)", plural(len(jobs), "fit")))
	for i, result := range e.Runner.Fit(ctx, jobs, e.progress(sizes, 0, 1)) {
		l := owners[i]
		summary := &l.model.summary
		if result.Err != nil {
			l.model.fail(fmt.Errorf("fitting the fold tested from %v: %w", e.folds[l.fold].start, result.Err))
			continue
		}
		l.states = append(l.states, result.State)
		summary.Seconds.Fit += result.Seconds
		if l.block > 0 {
			continue
		}
		summary.Parameters = result.Parameters
		if len(result.Epochs) > 0 {
			summary.Folds[l.fold].Epochs = append(summary.Folds[l.fold].Epochs, len(result.Epochs))
		}
		for _, note := range result.Notes {
			e.warn("%s: %s", l.model.name, note)
		}
	}
}

// score runs one fold's fits on their targets, and averages over seeds.
func (e *experiment) score(ctx context.Context, index int, lessons []*lesson) map[*model]*foldScores {
	f := &e.folds[index]
	type target struct {
		*lesson
		role role
	}
	var targets []target
	var jobs []framework.ScoreJob
	var sizes []int
	scores := map[*model]*foldScores{}
	for _, l := range lessons {
		if l.fold != index || l.model.err != nil {
			continue
		}
		if l.block == 0 {
			scores[l.model] = &foldScores{l.model.scores, signal.NewColumn(e.referenceRows(f)), signal.NewColumn(e.grid.Rows(f.Train))}
		}
		for r, set := range l.targets {
			if set.Len() == 0 {
				continue
			}
			targets = append(targets, target{l, role(r)})
			for _, state := range l.states {
				jobs, sizes = append(jobs, framework.ScoreJob{Model: l.model.Ref(), State: state, Samples: set.Samples}), append(sizes, set.Len())
			}
		}
	}
	folds := float64(len(e.folds))
	results := e.Runner.Score(ctx, jobs, e.progress(sizes, float64(index)/folds, float64(index+1)/folds))
	for _, t := range targets {
		seeds := results[:len(t.states)]
		results = results[len(seeds):]
		if at := slices.IndexFunc(seeds, func(r framework.ScoreResult) bool { return r.Err != nil }); at >= 0 {
			t.model.fail(fmt.Errorf("scoring the fold tested from %v: %w", f.start, seeds[at].Err))
			continue
		}
		mean := seeds[0].Scores
		for i, seed := range seeds {
			if i > 0 {
				floats.Add(mean, seed.Scores)
			}
			if t.role == forTest {
				t.model.summary.Seconds.Predict += seed.Seconds
			}
		}
		for i := range mean {
			mean[i] /= float64(len(seeds))
		}
		scores[t.model][t.role].Set(t.targets[t.role].GridRows, mean)
	}
	return scores
}

// finishFold takes what is wanted from a fold's training and validation scores, which are then dropped.
func (e *experiment) finishFold(index int, scores map[*model]*foldScores) {
	for _, m := range e.working() {
		if m.hasOutsideScores() {
			continue
		}
		if m.members != nil {
			scores[m] = new(foldScores)
			for _, r := range []role{forThreshold, inSample} {
				scores[m][r] = e.combine(m, func(member *model) signal.Column { return scores[member][r] })
			}
		}
		for row, score := range scores[m][inSample].All {
			m.trainCount++
			if (score > m.output.Neutral()) == (e.labels.Class(row, e.folds[index].summary.Boundary) == 1) {
				m.trainRight++
			}
		}
		m.summary.Folds[index].Collapsed = !m.Info.Unthresholded && scores[m][inSample].Constant()
		if t := e.config.Threshold; t.Keep != nil && t.From != signal.FromTest {
			m.setCut(e.within(e.folds[index].Test), signal.Keep(scores[m][forThreshold], m.output, *t.Keep))
		}
	}
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
