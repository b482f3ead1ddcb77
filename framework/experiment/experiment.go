// Package experiment runs a backtest. It is the one package that knows the order of the stages:
// market, samples and labels, folds, models, ensemble, threshold, portfolio, statistics.
package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/candle"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/market"
	"github.com/candlebench/candlebench/framework/patterns"
	"github.com/candlebench/candlebench/framework/portfolio"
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
	config        *config.Config
	started       time.Time
	loading       time.Duration
	marketCaveats []string

	market *framework.Market
	grid   *dataset.Grid
	labels *dataset.Labels
	sets   map[string]sampleSets
	folds  []fold
	// tested is the steps of all test periods together.
	tested dataset.Range
	// models are in the config's order, with the ensemble last.
	models   []*model
	combiner signal.Ensemble
	// setup is every model's simulation, but for its scores.
	setup     portfolio.Setup
	benchmark portfolio.Benchmark

	// observing guards Observer and warnings.
	observing sync.Mutex
	warnings  []string
}

// Run carries out a config. A model that fails is listed in the summary's Failed, and is not an error.
func Run(ctx context.Context, c *config.Config, env Env) (*runfolder.Run, error) {
	e, err := load(ctx, c, env)
	if err != nil {
		return nil, err
	}
	for _, stage := range []func(context.Context) error{e.listModels, e.readOutsideScores, e.makeFolds, e.prepareTrading, e.predict} {
		if err := cmp.Or(stage(ctx), ctx.Err()); err != nil {
			return nil, err
		}
	}
	run, err := e.evaluate(ctx)
	if err != nil {
		return nil, err
	}
	run.Summary.Header = e.header(e.caveats(run))
	return run, nil
}

// Patterns studies what follows each of the templates, and of the config's own.
func Patterns(ctx context.Context, c *config.Config, env Env, templates []candle.Template) (*runfolder.Patterns, error) {
	e, err := load(ctx, c, env)
	if err != nil {
		return nil, err
	}
	if e.market.CloseOnly {
		return nil, framework.Inputf("candlestick patterns need open, high and low, and the data has only closes")
	}
	e.Observer.Stage("Matching templates")
	study, err := patterns.Run(ctx, e.grid, e.labels, c.Features.Window, candle.With(templates, c.Templates))
	if err != nil {
		return nil, err
	}
	caveats := []string{"These returns are before costs, and from all the data: none is held out."}
	if c.Label.Timing == framework.SameClose {
		caveats = append(caveats, "Returns are same-close, from the price that completes the pattern; set label.timing to next-open for those that an order could get.")
	}
	return &runfolder.Patterns{Header: e.header(caveats), Study: *study}, nil
}

// load reads the market and labels it.
func load(ctx context.Context, c *config.Config, env Env) (*experiment, error) {
	e := &experiment{Env: env, config: c, started: time.Now(), sets: map[string]sampleSets{}, warnings: []string{}}
	if e.Observer == nil {
		e.Observer = unobserved{}
	}
	e.Observer.Stage("Reading the market")
	loaded, report, err := market.Load(ctx, c.Market, uint64(c.Seed))
	if err != nil {
		return nil, err
	}
	e.loading, e.marketCaveats = time.Since(e.started), report.Caveats
	for _, warning := range report.Warnings {
		e.warn("%s", warning)
	}
	if enter, _ := c.Label.Timing.Points(1); enter.Open && loaded.CloseOnly {
		return nil, framework.Inputf("label.timing: %s needs opening prices, and the data has only closes; use same-close or next-close", c.Label.Timing)
	}
	if c.Label.Boundary == dataset.DayMedian && len(loaded.Series) < 2 {
		return nil, framework.Inputf("label.boundary: day-median compares symbols, and the market has one; use median or zero")
	}
	e.market, e.grid = loaded, dataset.NewGrid(loaded)
	e.labels = dataset.NewLabels(e.grid, c.Label, c.Seed)
	return e, nil
}

func (e *experiment) header(caveats []string) runfolder.Header {
	return runfolder.Header{
		Format: runfolder.Format, Name: e.config.Name, Version: e.Version, Device: "cpu",
		Caveats: append(append([]string{}, e.marketCaveats...), caveats...), Warnings: e.warnings,
		Data: runfolder.Data{
			Name: e.market.Name, Symbols: len(e.market.Series), Bars: e.market.Bars(), BarsPerYear: e.market.BarsPerYear,
			Period: *e.period(dataset.Range{To: len(e.market.Calendar)}), Synthetic: e.market.Synthetic,
		},
		Seconds: runfolder.Seconds{Load: e.loading.Seconds(), Total: time.Since(e.started).Seconds()},
	}
}

// noteCaveat adds to the market's caveats. An empty or repeated one is ignored.
func (e *experiment) noteCaveat(caveat string) {
	if caveat != "" && !slices.Contains(e.marketCaveats, caveat) {
		e.marketCaveats = append(e.marketCaveats, caveat)
	}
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
