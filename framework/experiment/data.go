package experiment

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/learn/split"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/record"
)

// Data is a config's market, read and labelled. It can be run several times, one after another.
type Data struct {
	Env
	config    *config.Config
	market    *framework.Market
	report    market.Report
	placement placement
	// loadTime is how long the market took to read. openTime adds the time taken to choose each model's device.
	loadTime, openTime time.Duration
	grid               *dataset.Grid
	labelling
	*held
	inputs *inputs
	// sketch describes the market for the record.
	sketch func() record.Market
	// events hashes what the market knows besides its bars.
	events func() string
	// formulaScores has the scores of each model that is a formula.
	formulaScores map[string]signal.Column
}

// held is what a market keeps only while models are fitted. Copies of a Data share it.
type held struct {
	// sets holds the samples of each features setting that has been used, and arenas their files.
	sets   map[string]sampleSets
	arenas []*large.Arena
	// searchedLabels holds those of a search's trials, by their settings.
	searchedLabels map[string]labelling
}

func (h *held) freeLater(arena *large.Arena) { h.arenas = append(h.arenas, arena) }

// sampleSets is the samples of one features setting: all of them, and those with a label before a time.
type sampleSets struct {
	all, labelled dataset.Set
	before        framework.Time
}

// Open chooses each model's device, and reads the config's market.
func Open(ctx context.Context, c *config.Config, env Env) (*Data, error) {
	if env.Observer == nil {
		env.Observer = unobserved{}
	}
	opened := time.Now()
	placed, err := place(ctx, c, env)
	if err != nil {
		return nil, err
	}
	d, err := read(ctx, c, env)
	if err != nil {
		return nil, err
	}
	d.placement = placed
	d.openTime = time.Since(opened)
	return d.withLabels(ctx)
}

// read gives a market with no labels and no scores.
func read(ctx context.Context, c *config.Config, env Env) (*Data, error) {
	env.Observer.Stage("Reading the market")
	start := time.Now()
	in, report, err := loadMarket(ctx, c, env)
	if err != nil {
		return nil, err
	}
	loaded := in.market
	if err := c.PlaceTimes(loaded.Intraday()); err != nil {
		return nil, err
	}
	relative := slices.ContainsFunc(c.Models, func(m framework.Entry[config.Model]) bool {
		return m.Value.Harness.Relative
	})
	if err := checkLabel(loaded, c.Label, relative); err != nil {
		return nil, err
	}
	d := &Data{Env: env, config: c, report: report, loadTime: time.Since(start)}
	return d.with(in), nil
}

// Market returns the prices, which must not be changed.
func (d *Data) Market() *framework.Market { return d.market }

// Config returns the config that the data was opened with.
func (d *Data) Config() *config.Config { return d.config }

// Altered returns the same experiment on the market read again, with each symbol's bars changed before they are
// cleaned. The bars that remain may differ, but the test starts on the same date. Alter is as in market.Settings.
func (d *Data) Altered(ctx context.Context, alter func(symbol string, bars []framework.Bar)) (*Data, error) {
	c := *d.config
	c.Market.Alter = alter
	if c.Learns() {
		start, err := d.TestFrom()
		if err == nil {
			err = c.SetTestFrom(start)
		}
		if err != nil {
			return nil, err
		}
	}
	d.Observer.Stage("Reading the market")
	env := d.Env
	env.Observer = unobserved{}
	env.Record, env.Memo = nil, nil // The config ends at any seal, and altered prices will not come again.
	in, report, err := loadMarket(ctx, &c, env)
	if err != nil {
		return nil, err
	}
	other := *d
	other.config, other.report = &c, report
	other.Memo = nil
	return other.with(in).withLabels(ctx)
}

// with returns the same experiment on other prices, which have yet to be labelled.
func (d *Data) with(in *inputs) *Data {
	other := *d
	other.inputs = in
	other.market = in.market
	other.grid = dataset.NewGridIn(in.lasting, in.market)
	other.sketch = sync.OnceValue(func() record.Market { return sketchOf(in.market, d.config.Market.Path) })
	other.events = sync.OnceValue(func() string { return hashEvents(in.market) })
	other.held = &held{sets: map[string]sampleSets{}, searchedLabels: map[string]labelling{}}
	return &other
}

// withLabels gives new data its labels, and the scores of its formulas.
func (d *Data) withLabels(ctx context.Context) (_ *Data, err error) {
	d.labelling, err = d.label(ctx, config.Labelling{Label: d.config.Label, Target: d.config.Target})
	if err != nil {
		return nil, err
	}
	return d, d.scoreFormulas(ctx)
}

// Labelled returns the same data, with a label before what its observer is told.
func (d *Data) Labelled(label string) *Data {
	other := *d
	other.Observer = Prefixed(d.Observer, label)
	return &other
}

// dropSamples frees the memory of all features, and of the labels that were searched.
func (h *held) dropSamples() {
	clear(h.sets)
	clear(h.searchedLabels)
	for _, arena := range h.arenas {
		arena.Free()
	}
	h.arenas = nil
}

func (d *Data) splitter() (split.Splitter, error) {
	return split.Parts.New(d.config.Split.Use, d.config.Split.Params)
}

// TestFrom returns the date from which the config tests, given or by default.
func (d *Data) TestFrom() (framework.Time, error) {
	splitter, err := d.splitter()
	if err != nil {
		return 0, err
	}
	return splitter.Start(d.market)
}

// settingsKey is the same for settings that make the same table. Scaling comes later.
func settingsKey(settings features.Settings) string {
	settings.Scale = ""
	return fmt.Sprintf("%#v", settings)
}

func (d *Data) samples(ctx context.Context, settings features.Settings, before framework.Time) (sampleSets, error) {
	key := settingsKey(settings)
	if sets, made := d.sets[key]; made && sets.before == before {
		return sets, nil
	}
	all, err := d.allSamples(ctx, settings)
	if err != nil {
		return sampleSets{}, err
	}
	arena := d.inputs.scratch.NewArena()
	d.freeLater(arena)
	earlier := all.Within(d.grid.Rows(dataset.Range{To: d.market.StepAt(before)}))
	d.sets[key] = sampleSets{all, earlier.WhereIn(arena, d.targets.Known), before}
	return d.sets[key], nil
}

func (d *Data) allSamples(ctx context.Context, settings features.Settings) (dataset.Set, error) {
	if err := settings.Check(d.market); err != nil {
		return dataset.Set{}, err
	}
	engine, _, err := d.engineOf(ctx, settings)
	if err != nil {
		return dataset.Set{}, err
	}
	table, err := features.Build(ctx, engine, settings)
	if err != nil {
		return dataset.Set{}, err
	}
	d.freeLater(table.Arena)
	return dataset.NewSet(d.grid, table, settings.Reach()), nil
}

// examples returns the samples of some purged ranges of steps: all of them, or those whose labels are known in time.
// Any copy is made in the arena, which may be nil.
func (d *Data) examples(
	arena *large.Arena, sets sampleSets, targets *dataset.Labels, all bool, parts ...dataset.Range,
) dataset.Set {
	rows := d.grid.Rows(dataset.Span(parts))
	if all {
		return sets.all.Within(rows).WhereIn(arena, d.grid.Among(parts))
	}
	return sets.labelled.Within(rows).WhereIn(arena, targets.KnownWithin(parts...))
}

// exampleRows lists the labelled rows of some steps that the config's own window allows. They set the class
// boundary, so that all models have the same classes.
func (d *Data) exampleRows(targets *dataset.Labels, parts ...dataset.Range) []int32 {
	within := d.grid.Rows(dataset.Span(parts))
	rows := make([]int32, 0, within.Len())
	known := targets.KnownWithin(parts...)
	reach := d.config.Features.Reach()
	for row := within.From; row < within.To; row++ {
		if known(row) && d.grid.HasWindow(row, reach) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// period is nil for no steps.
func (d *Data) period(steps dataset.Range) *result.Period {
	if steps.Len() == 0 {
		return nil
	}
	return &result.Period{d.market.Calendar[steps.From], d.market.Calendar[steps.To-1]}
}
