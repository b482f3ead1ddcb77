// Package experiment runs a backtest. It is the one package that knows the order of the stages:
// market, samples and labels, folds, models, ensemble, threshold, portfolio, statistics.
package experiment

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/market"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/signal"
)

// Env is what an experiment is handed.
type Env struct {
	config.Registry
	// Observer may be nil.
	Observer Observer
	// Version is recorded in the summary.
	Version string
}

// Observer watches a run. It is called by one goroutine at a time.
type Observer interface {
	// Stage begins a stage, and so ends the one before.
	Stage(name string)
	// Progress gives the share of the stage that is done.
	Progress(done float64)
	Warn(message string)
}

type unobserved struct{}

func (unobserved) Stage(string)     {}
func (unobserved) Progress(float64) {}
func (unobserved) Warn(string)      {}

// experiment is the state that the stages share.
type experiment struct {
	Env
	config *config.Config
	market *framework.Market
	grid   *dataset.Grid
	labels *dataset.Labels
	sets   map[dataset.Features]sampleSets
	folds  []fold
	// tested is the steps of all test periods together.
	tested dataset.Range
	// models are in the config's order, with the ensemble last.
	models   []*model
	combiner signal.Ensemble

	// observing guards Observer and warnings.
	observing sync.Mutex
	warnings  []string
}

// Run carries out a config. A model that fails is listed in the summary's Failed, and is not an error.
func Run(ctx context.Context, c *config.Config, env Env) (*runfolder.Run, error) {
	start := time.Now()
	e := &experiment{Env: env, config: c, sets: map[dataset.Features]sampleSets{}, warnings: []string{}}
	if e.Observer == nil {
		e.Observer = unobserved{}
	}
	e.Observer.Stage("Reading the market")
	loaded, report, err := market.Load(ctx, c.Market, uint64(c.Seed))
	if err != nil {
		return nil, err
	}
	loadSeconds := time.Since(start).Seconds()
	for _, warning := range report.Warnings {
		e.warn("%s", warning)
	}
	e.market, e.grid = loaded, dataset.NewGrid(loaded)
	e.labels = dataset.NewLabels(e.grid, c.Label, c.Seed)

	for _, stage := range []func(context.Context) error{e.listModels, e.readOutsideScores, e.makeFolds, e.predict} {
		if err := stage(ctx); err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	run, err := e.evaluate(ctx)
	if err != nil {
		return nil, err
	}
	run.Summary.Caveats = append(append([]string{}, report.Caveats...), e.caveats(run)...)
	run.Summary.Warnings = e.warnings
	run.Summary.Seconds = runfolder.Seconds{Load: loadSeconds, Total: time.Since(start).Seconds()}
	return run, nil
}

// warn says each thing once.
func (e *experiment) warn(format string, args ...any) {
	e.observing.Lock()
	defer e.observing.Unlock()
	if message := fmt.Sprintf(format, args...); !slices.Contains(e.warnings, message) {
		e.warnings = append(e.warnings, message)
		e.Observer.Warn(message)
	}
}

// progress reports a list of jobs of the given sizes as the part of a stage between two shares.
func (e *experiment) progress(sizes []int, from, to float64) framework.Progress {
	total, done, shares := 0.0, 0.0, make([]float64, len(sizes))
	for _, size := range sizes {
		total += float64(size)
	}
	return func(job int, share float64) {
		e.observing.Lock()
		defer e.observing.Unlock()
		done += (share - shares[job]) * float64(sizes[job])
		shares[job] = share
		e.Observer.Progress(from + (to-from)*done/max(total, 1))
	}
}
