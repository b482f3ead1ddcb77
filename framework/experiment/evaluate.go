package experiment

import (
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/portfolio"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/signal"
	"github.com/candlebench/candlebench/framework/stats"
)

// evaluate judges and trades each model's test scores, and gathers the results.
func (e *experiment) evaluate(ctx context.Context) (*runfolder.Run, error) {
	e.Observer.Stage("Simulating")
	models := e.working()
	accounts := make(config.Named[*portfolio.Result], len(models))
	progress := e.progress(slices.Repeat([]int{1}, len(models)), 0, 1)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, m := range models {
		group.Go(func() (err error) {
			defer progress(i, 1)
			accounts[i].Name = m.name
			if accounts[i].Value, err = e.trade(ctx, m); err == nil {
				e.judge(m)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	run := &runfolder.Run{Config: e.config, Market: e.market, Accounts: accounts, First: e.tested.From, Predictions: e.predictions(models)}
	for i, f := range e.folds {
		f.summary.TestSamples = len(run.Predictions.Folds[i].Rows)
		run.Summary.Folds = append(run.Summary.Folds, f.summary)
	}
	for i, m := range models {
		for _, member := range m.members {
			m.summary.Parameters += member.summary.Parameters
			m.summary.Seconds.Fit += member.summary.Seconds.Fit
			m.summary.Seconds.Predict += member.summary.Seconds.Predict
		}
		run.Summary.Models = append(run.Summary.Models, config.Entry[runfolder.Model]{Name: m.name, Value: m.summary})
		if m.summary.Calls.Count == 0 {
			e.warn("%s: no score passed the threshold, so nothing was traded.", m.name)
		}
		if account := accounts[i].Value; account.Ruined && account.Additive {
			e.warn("%s: equity fell below zero, where a real account would have been closed; the figures go on as if it had not.", m.name)
		} else if account.Ruined {
			e.warn("%s: the account was ruined, and traded no further.", m.name)
		}
	}
	for _, m := range e.models {
		if m.err != nil {
			run.Summary.Failed = append(run.Summary.Failed, config.Entry[string]{Name: m.name, Value: m.err.Error()})
		}
	}
	return run, nil
}

func (e *experiment) predictions(models []*model) runfolder.Predictions {
	p := runfolder.Predictions{Grid: e.grid, Labels: e.labels}
	for _, m := range models {
		p.Scores = append(p.Scores, config.Entry[signal.Column]{Name: m.name, Value: m.scores})
	}
	for _, f := range e.folds {
		rows := e.grid.Rows(f.Test)
		scored := make([]int32, 0, rows.Len())
		for row := rows.From; row < rows.To; row++ {
			if slices.ContainsFunc(models, func(m *model) bool { return !math.IsNaN(m.scores.Scores[row-m.scores.Rows.From]) }) {
				scored = append(scored, int32(row))
			}
		}
		p.Folds = append(p.Folds, runfolder.PredictionFold{Rows: scored, Boundary: f.summary.Boundary})
	}
	return p
}

// call is the side that a model takes on a tested row.
func (e *experiment) call(m *model, row int, score float64) int8 {
	return m.cuts[int(e.grid.Steps[row])-e.tested.From].Call(score, m.output)
}

// judge fills in the figures that compare scores with labels.
func (e *experiment) judge(m *model) {
	horizon := e.config.Label.Horizon
	all, calls := stats.NewOutcomes(e.grid.Rows(e.tested).Len(), horizon), stats.NewOutcomes(0, horizon)
	var scored, called, long, filled int
	var earned float64
	for _, f := range e.folds {
		for row, score := range m.scores.Within(e.grid.Rows(f.Test)).All {
			scored++
			side := e.call(m, row, score)
			if e.labels.Known(row) {
				class := e.labels.Class(row, f.summary.Boundary)
				all.Add(score-m.output.Neutral(), class, e.labels.Returns[row], e.grid.Steps[row])
				if side != 0 {
					calls.Add(score-m.output.Neutral(), class, e.labels.Returns[row], e.grid.Steps[row])
				}
			}
			if side == 0 {
				continue
			}
			called++
			if side > 0 {
				long++
			}
			if r := e.grid.Return(row, e.config.Execution.Timing, horizon); !math.IsNaN(r) {
				earned += float64(side) * r
				filled++
			}
		}
	}
	m.summary.All, m.summary.RankIC, m.summary.TrainAccuracy = all.Classify(), all.RankIC(), stats.Ratio(m.trainRight, m.trainCount)
	m.summary.Curve = all.Curve(m.output.Neutral())
	m.summary.Calls = runfolder.Calls{
		Classification: calls.Classify(), Count: called, Kept: stats.Ratio(called, scored), LongShare: stats.Ratio(long, called),
		MeanBPS: stats.Ratio(1e4*earned, float64(filled)),
	}
}

// signals arranges a model's test scores by step, with the calls marked.
func (e *experiment) signals(m *model) [][]framework.Score {
	rows := e.grid.Rows(e.tested)
	flat, counts := make([]framework.Score, 0, rows.Len()), make([]int, e.tested.Len())
	for row, score := range m.scores.Within(rows).All {
		flat = append(flat, framework.Score{Symbol: int(e.grid.Symbols[row]), Value: score - m.output.Neutral(), Call: e.call(m, row, score)})
		counts[int(e.grid.Steps[row])-e.tested.From]++
	}
	byStep := make([][]framework.Score, len(counts))
	for i, n := range counts {
		byStep[i], flat = flat[:n:n], flat[n:]
	}
	return byStep
}
