package experiment

import (
	"context"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/learn/signal"
)

// This file makes scores' inputs from a market's latest bars alone, and finds how many of those it takes.

// scoringFormulas lists all that a config's scores are made from.
func scoringFormulas(c *config.Config) (all named) {
	for _, m := range c.Models {
		all = append(all, withPrefix("models."+m.Name+": ", m.Value.Inputs())...)
	}
	return all
}

func trainedModels(c *config.Config) framework.Named[config.Model] {
	return slices.DeleteFunc(slices.Clone(c.Models), func(m framework.Entry[config.Model]) bool {
		return !m.Value.Trained()
	})
}

// recentFor is the data that it takes to score from a step on, if one date takes some bars; 0 stands for all.
// It has twice as many, so that averages with no end have settled.
func (d *Data) recentFor(ctx context.Context, c *config.Config, step, bars int) (*Data, error) {
	if bars == 0 {
		bars = len(d.market.Calendar)
	}
	first := step
	for _, series := range d.market.Series {
		// A symbol that was halted needs earlier dates for as many bars.
		if next, _ := series.Search(step); next < len(series.Bars) {
			first = min(first, int(series.Bars[max(0, next-2*bars)].Step))
		}
	}
	return d.since(ctx, c, first, false)
}

// since is the same data from a step on, with no labels. Its grid has the same rows as the end of this one's.
// If it is to be fresh, then prices are adjusted from its own first bars, as they would be in a shorter download.
func (d *Data) since(ctx context.Context, c *config.Config, first int, fresh bool) (*Data, error) {
	if _, err := d.inputs.engine(ctx, scoringFormulas(c), true); err != nil { // It reads their columns.
		return nil, err
	}
	m := marketBefore(d.market, len(d.market.Calendar))
	m.Calendar, m.Series, m.RiskFree = m.Calendar[first:], nil, nil
	cut := func(series framework.Series) (_ framework.Series, skipped int) {
		skipped, _ = series.Search(first)
		series.Bars = slices.Clone(series.Bars[skipped:])
		for i := range slices.Backward(series.Bars) {
			series.Bars[i].Step -= int32(first)
			if fresh {
				series.Bars[i].Factor /= series.Bars[0].Factor
			}
		}
		return series, skipped
	}
	in := newInputs(c, m, unobserved{})
	in.scratch = d.inputs.scratch
	whole := d.inputs.found().ByName
	in.read.ByName = map[string]framework.Field{}
	for symbol, series := range d.market.Series {
		series, skipped := cut(series)
		if len(series.Bars) == 0 {
			continue
		}
		m.Series = append(m.Series, series)
		for name, field := range whole {
			field.Values = append(in.read.ByName[name].Values, field.Values[symbol][skipped:])
			in.read.ByName[name] = field
		}
	}
	if m.Benchmark != nil {
		benchmark, _ := cut(*m.Benchmark)
		m.Benchmark = &benchmark
	}
	recent := d.with(in)
	recent.config = c
	return recent, nil
}

// lastRows are those of the last date.
func (d *Data) lastRows() dataset.Range {
	return d.grid.Rows(dataset.Range{From: len(d.market.Calendar) - 1, To: len(d.market.Calendar)})
}

// lastInputs has what the last date's scores are made from, or the scores if they are formulas, with a value a row.
func (d *Data) lastInputs(ctx context.Context) (inputs framework.Named[[]float64], _ error) {
	for _, m := range d.config.Models {
		if m.Value.Score != nil {
			scores, _, err := d.byRow(ctx, m.Name, *m.Value.Score)
			if err != nil {
				return nil, err
			}
			inputs.Add("models."+m.Name+".score", scores[d.lastRows().From:])
		}
	}
	for _, m := range trainedModels(d.config) {
		all, err := d.allSamples(ctx, m.Value.Harness.Features)
		if err != nil {
			return nil, err
		}
		samples := all.Within(d.lastRows())
		add := func(name string, value func(sample int) float64) {
			column := signal.NewColumn(d.lastRows())
			for i, row := range samples.GridRows {
				column.Scores[int(row)-column.Rows.From] = value(i)
			}
			inputs.Add(name, column.Scores)
		}
		// The oldest bar of a window has had the least history.
		for channel, name := range samples.Channels {
			add("the channel "+name, func(i int) float64 { return float64(samples.At(i, channel)) })
		}
		for _, extra := range samples.Extras {
			add("the extra "+extra.Name, func(i int) float64 { return extra.Values[i] })
		}
	}
	return inputs, nil
}

// barsNeeded is how many of the latest bars give the last date's inputs as all of them do. An exponential mean reads
// every bar but soon forgets, so the answer is found by trial. It is 0 if the named input never forgets.
func (d *Data) barsNeeded(ctx context.Context, c *config.Config) (bars int, endless string, _ error) {
	formulas := scoringFormulas(c).Values()
	if c.Where != nil {
		formulas = append(formulas, *c.Where)
	}
	bars = formula.LongestWindow(formulas...) + 1
	window := 1
	for _, m := range trainedModels(c) {
		window = max(window, m.Value.Harness.Features.Reach())
	}
	const cleaningBars = 20 // Cleaning, and market.min_traded, set a bar against so many before it.
	bars = max(bars+window-1, cleaningBars)
	inputsOf := func(bars int) (framework.Named[[]float64], error) {
		recent, err := d.since(ctx, c, len(d.market.Calendar)-bars, true)
		if err != nil {
			return nil, err
		}
		defer recent.dropSamples()
		return recent.lastInputs(ctx)
	}
	want, err := inputsOf(len(d.market.Calendar))
	for ; err == nil && bars < len(d.market.Calendar); bars += bars / 2 {
		var got framework.Named[[]float64]
		got, err = inputsOf(bars)
		if err != nil {
			return 0, "", err
		}
		endless = firstDifferent(got, want)
		if endless == "" {
			return bars, "", nil
		}
	}
	if endless == "" { // Its windows are as long as the data.
		return bars, "", err
	}
	return 0, endless, err
}

// firstDifferent allows for rounding, and for the few ranks that rounding swaps or a halt moves.
func firstDifferent(got, want framework.Named[[]float64]) string {
	const tolerance, oddShare = 1e-3, 0.05
	for i, input := range want {
		size, odd := 0.0, 0.0
		for _, value := range input.Value {
			if !math.IsNaN(value) {
				size += math.Abs(value) / float64(len(input.Value))
			}
		}
		for j, value := range input.Value {
			other := got[i].Value[j]
			if math.Abs(other-value) > tolerance*size || math.IsNaN(other) != math.IsNaN(value) {
				odd++
			}
		}
		if odd > oddShare*float64(len(input.Value)) {
			return input.Name
		}
	}
	return ""
}
