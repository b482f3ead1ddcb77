// Package compare runs one recipe on several markets, and tests what one market's models do on another.
package compare

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/experiment/export"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

// Result is a comparison, with each market's own run.
type Result struct {
	Summary result.Comparison
	Runs    []*experiment.Result
	// TransferIDs are the record's numbers for the runs that tested what was learned on other markets.
	TransferIDs []uint64
}

// Run takes configs that differ only as config.ReadWithMarket allows, each with a market name of its own.
func Run(ctx context.Context, configs []*config.Config, env experiment.Env) (*Result, error) {
	start := time.Now()
	markets, err := open(ctx, configs, env)
	if err != nil {
		return nil, err
	}
	r := &Result{}
	for _, data := range markets {
		run, err := data.Run(ctx, experiment.Transfer{})
		if err != nil {
			return nil, fmt.Errorf("market %s: %w", data.Market().Name, err)
		}
		r.Runs = append(r.Runs, run)
		r.Summary.Markets.Add(data.Market().Name, run.Summary)
	}
	r.Summary.Common, err = commonPeriod(r.Runs)
	if err != nil {
		return nil, err
	}
	own := make([][]performance, len(r.Runs))
	for i, run := range r.Runs {
		own[i] = measure(run, r.Summary.Common)
		for _, m := range own[i] {
			r.Summary.Rows = append(r.Summary.Rows, m.Row)
		}
	}
	r.Summary.Differences = differences(own)
	r.Summary.Unlike = unlike(r.Runs)
	r.Summary.Changed = changedStrategies(r.Runs)
	for _, kind := range configs[0].Compare.Transfer {
		if err := r.transfer(ctx, kind, markets, own); err != nil {
			return nil, fmt.Errorf("compare.transfer: %s: %w", kind, err)
		}
	}
	stats.CorrectByHolm(r.Summary.Transfers, func(t *result.Transfer) *result.Difference { return &t.Gain })
	r.Summary.Header = r.header(configs[0].Name, time.Since(start))
	return r, nil
}

// open reads the markets, and gives them all one first test date: the latest of their defaults, if none is set.
func open(ctx context.Context, configs []*config.Config, env experiment.Env) (markets []*experiment.Data, err error) {
	var testFrom framework.Time
	folders := map[string]bool{}
	for _, c := range configs {
		name := c.Market.Name
		folder := strings.ToLower(runfolder.SafeName(name))
		if folders[folder] {
			return nil, framework.Inputf("two markets are called %s; give each its own market.name", name)
		}
		folders[folder] = true
		labelled := env
		labelled.Observer = experiment.Prefixed(env.Observer, name)
		data, err := experiment.Open(ctx, c, labelled)
		if err != nil {
			return nil, fmt.Errorf("market %s: %w", name, err)
		}
		markets = append(markets, data)
		if c.Learns() {
			from, err := data.TestFrom()
			if err != nil {
				return nil, fmt.Errorf("market %s: %w", name, err)
			}
			if len(markets) == 1 || from > testFrom {
				testFrom = from
			}
		}
	}
	for _, c := range configs {
		if c.Learns() {
			err = errors.Join(err, c.SetTestFrom(testFrom))
		}
	}
	return markets, err
}

// transfer tests each market's dates with what was learned elsewhere.
func (r *Result) transfer(ctx context.Context, kind string, markets []*experiment.Data, own [][]performance) error {
	if c := markets[0].Config(); !c.Trains() || kind == "architecture" && !c.Searches() {
		return framework.Inputf("the recipe has nothing to transfer; it needs a model that is trained, " +
			"and for architecture one with a search")
	}
	for to, target := range markets {
		for from, source := range markets {
			transfer := experiment.Transfer{Designs: r.Runs[from]}
			origin := source.Market().Name
			switch {
			case kind == "pooled" && from == 0:
				// One pool of all the markets serves each target, so it is run only once.
				transfer.Sources = markets
				origin = "all"
			case kind == "pooled" || from == to:
				continue
			case kind == "weights":
				transfer.Sources = []*experiment.Data{source}
			}
			run, err := target.Run(ctx, transfer)
			if err != nil {
				return fmt.Errorf("from %s to %s: %w", origin, target.Market().Name, err)
			}
			r.TransferIDs = append(r.TransferIDs, run.Summary.RecordID)
			for _, failed := range run.Summary.Failed {
				failed.Name = fmt.Sprintf("%s (%s from %s to %s)", failed.Name, kind, origin, target.Market().Name)
				r.Summary.Failed = append(r.Summary.Failed, failed)
			}
			for _, m := range measure(run, r.Summary.Common) {
				native, found := find(own[to], m.Model)
				if found && !m.outside {
					r.Summary.Transfers = append(r.Summary.Transfers, result.Transfer{
						Kind: kind,
						From: origin,
						Row:  m.Row,
						Gain: difference(m.auc, native.auc, 0),
					})
				}
			}
		}
	}
	return nil
}

// header gathers the markets' caveats and warnings, naming the markets unless all share one.
func (r *Result) header(name string, took time.Duration) result.Header {
	h := r.Runs[0].Summary.Header
	h.Name = name
	h.Inputs, h.RecordID = nil, 0
	h.Seconds = result.Seconds{Total: took.Seconds()}
	h.Data = result.Data{Name: name, Period: h.Data.Period}
	gather := func(list func(result.Header) []string) []string {
		texts := []string{}
		holders := map[string][]string{} // the markets that have each text
		for _, market := range r.Summary.Markets {
			for _, text := range list(market.Value.Header) {
				holders[text] = append(holders[text], market.Name)
				if len(holders[text]) == 1 {
					texts = append(texts, text)
				}
			}
		}
		for i, text := range texts {
			if len(holders[text]) < len(r.Runs) {
				texts[i] = strings.Join(holders[text], ", ") + ": " + text
			}
		}
		return texts
	}
	h.Caveats = gather(func(h result.Header) []string { return h.Caveats })
	h.Warnings = gather(func(h result.Header) []string { return h.Warnings })
	for _, market := range r.Summary.Markets {
		data := market.Value.Data
		h.Data.Symbols += data.Symbols
		h.Data.Bars += data.Bars
		h.Data.Synthetic = h.Data.Synthetic || data.Synthetic
		h.Data.Period = result.Period{min(h.Data.Period[0], data.Period[0]), max(h.Data.Period[1], data.Period[1])}
		h.Seconds.Load += market.Value.Seconds.Load
		for _, failed := range market.Value.Failed {
			r.Summary.Failed.Add(failed.Name+" ("+market.Name+")", failed.Value)
		}
	}
	return h
}

// Files returns the comparison's folder, which has a whole run folder for each market.
func (r *Result) Files() ([]runfolder.File, error) {
	summary, err := runfolder.SummaryFile(r.Summary)
	files := []runfolder.File{summary}
	for _, run := range r.Runs {
		inner, innerErr := export.MarketFiles(run, &r.Summary)
		for _, file := range inner {
			file.Name = runfolder.SafeName(run.Market.Name) + "/" + file.Name
			files = append(files, file)
		}
		err = errors.Join(err, innerErr)
	}
	return files, err
}
