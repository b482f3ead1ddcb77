// Package experiment runs a backtest. It is the one package that knows the order of the stages:
//
//	Open      config            > Data: the market, and its labels
//	Plan      Data              > Schedule: the folds
//	Predict   Data, Schedule    > Scores: what each model says of the test, with its thresholds
//	Evaluate  Data, Scores      > Result: the accounts, the figures and the verdict
//
// The values between them are plain, and no stage changes one that it is given. So one set of Scores can be
// evaluated under many strategies and costs, and Scores made in another way can be evaluated too.
package experiment

import (
	"context"
	"slices"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/judge/patterns"
	"github.com/candlebench/candlebench/framework/learn/candle"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/record"
)

// Env is what an experiment is handed.
type Env struct {
	config.Registry
	// Observer may be nil.
	Observer Observer
	// Remote says that the Runner's jobs go to a cluster.
	Remote bool
	// GPU is nil if the Runner's jobs cannot use one.
	GPU framework.Prober
	// AutoGPU lets `device: auto` choose the GPU. Otherwise only `device: cuda` does.
	AutoGPU bool
	// Version is recorded in the summary.
	Version string
	// Memo keeps cleaned prices, costly channels and predictions between runs. It may be nil.
	Memo framework.Memo
	// ScratchDir is where tables go that are too large for memory. If it is empty, they all stay in memory.
	ScratchDir string
	// OneRun says that the program ends with its run, so that a result's prices and labels can be in files too.
	OneRun bool
	// BuiltIn lists the families that are part of this program.
	BuiltIn []string
	// Record is where runs enter, and where earlier tries and seals are found. It may be nil.
	Record *record.Record
}

// Run carries out a config. A model that fails is listed in the summary's Failed, and is not an error.
func Run(ctx context.Context, c *config.Config, env Env) (*Result, error) {
	data, err := Open(ctx, c, env)
	if err != nil {
		return nil, err
	}
	return data.Run(ctx, Transfer{})
}

// Run tests the config's models on this market, wherever they learn.
func (d *Data) Run(ctx context.Context, transfer Transfer) (*Result, error) {
	start := time.Now()
	scores, err := d.planAndPredict(ctx, transfer)
	if err != nil {
		return nil, err
	}
	run, err := Evaluate(ctx, d, scores, d.config)
	if err != nil {
		return nil, err
	}
	run.Summary.Seconds.Total = (d.openTime + time.Since(start)).Seconds()
	return run, nil
}

func (d *Data) planAndPredict(ctx context.Context, transfer Transfer) (*Scores, error) {
	work, remembers := d.predictionWork(ctx, transfer)
	if remembers {
		if scores := d.recallScores(ctx, work); scores != nil {
			return scores, nil
		}
	}
	schedule, err := Plan(d)
	if err != nil {
		return nil, d.inputs.sealing.explain(err)
	}
	// A trading rule that the market has no data for must not waste the time that training takes.
	if err := d.checkTrading(ctx, schedule.Tested); err != nil {
		return nil, err
	}
	if err := d.checkRoom(schedule); err != nil {
		return nil, err
	}
	scores, err := Predict(ctx, d, schedule, transfer)
	if err == nil && remembers {
		d.keepScores(ctx, work, scores)
	}
	return scores, err
}

// Patterns studies what follows each of the textbook's candlestick templates, and of the config's own.
func (d *Data) Patterns(ctx context.Context) (*result.Patterns, error) {
	if d.market.CloseOnly {
		return nil, framework.Inputf("candlestick patterns need open, high and low, and the data has only closes")
	}
	start := time.Now()
	d.Observer.Stage("Matching templates")
	templates := candle.With(candle.Textbook(), d.config.Templates)
	study, err := patterns.Run(ctx, d.grid, d.labels, d.config.Features.Window, templates)
	if err != nil {
		return nil, err
	}
	caveats := []string{"These returns are before costs, and from all the data: none is held out."}
	if d.config.Label.Timing == framework.SameClose {
		caveats = append(caveats, "Returns are same-close, from the price that completes the pattern; "+
			"set label.timing to next-open for those that an order could get.")
	}
	header := d.header(d.config, d.hashInputs(ctx, d.config, nil), caveats, d.report.Warnings, time.Since(start))
	d.enterStudy(record.Patterns, &header, header.Data.Period, len(templates), "")
	return &result.Patterns{Header: header, Study: *study}, nil
}

// header begins a summary, for work that took some time after the data was opened. The market's caveats come first.
func (d *Data) header(
	c *config.Config, inputs *result.Inputs, caveats, warnings []string, took time.Duration,
) result.Header {
	fields := d.inputs.found()
	log := newRunLog(d.Observer, warnings)
	log.warnAll(changesSinceSaved(c.Inputs, inputs))
	return result.Header{
		Format:       result.Format,
		Name:         c.Name,
		Version:      d.Version,
		Device:       d.placement.device(),
		DeviceReason: d.placement.reason,
		// Neither list may be null in JSON.
		Caveats:  appendNew([]string{}, slices.Concat(d.report.Caveats, fields.Caveats, caveats)...),
		Warnings: appendNew(log.warnings, fields.Warnings...),
		Data:     result.DataOf(d.market),
		Seconds:  result.Seconds{Load: d.loadTime.Seconds(), Total: (d.openTime + took).Seconds()},
		Inputs:   inputs,
	}
}
