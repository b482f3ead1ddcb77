package experiment

import (
	"context"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/split"
)

// Transfer says what a run's models take from other markets. With its zero value they learn on their own.
type Transfer struct {
	// Sources are the markets to train on.
	// With several, models also get a channel for each, which is 1 in its own samples.
	Sources []*Data
	// Designs is a run of the same models, whose searches' choices are used in place of searching.
	Designs *Result
}

// marketGap is left before a fold when training on other markets, since they close at other hours.
const marketGap = framework.Day

// featuresIn adds the channels that tell pooled markets apart.
func (p *predictor) featuresIn(d *Data, settings features.Settings) features.Settings {
	if len(p.transfer.Sources) > 1 {
		settings.Markets = len(p.transfer.Sources)
		settings.Market = slices.Index(p.transfer.Sources, d)
	}
	return settings
}

// trainingKey identifies one training set, which models with the same needs share.
type trainingKey struct {
	fold            int
	features, label string
	// most is the size of a subsample, or 0 for all.
	most     int
	relative bool
	// These say what is done to the examples for the model.
	scale                         string
	missing, weighted, wholeDates bool
	// Examples from heldOut[0] to heldOut[1] are left out.
	heldOut [2]framework.Time
}

// trainingSet is a fold's examples, and how many there were before any subsample.
type trainingSet struct {
	framework.Training
	available int
}

// marketExamples is one market's part of a training set.
type marketExamples struct {
	train, validation dataset.Set
	// known says which of them have an outcome in time. Only whole dates have any others.
	known    func(row int) bool
	labels   *dataset.Labels
	boundary float64
	// until is the time of the latest training example.
	until framework.Time
}

func (p *predictor) trainingSet(ctx context.Context, key trainingKey, design config.Design) (trainingSet, error) {
	settings := design.Features
	key.label = labelKey(design.Label)
	key.features = settingsKey(settings)
	key.scale = settings.Scale
	set, made := p.trainingSets[key]
	if made {
		return set, nil
	}
	sources := p.transfer.Sources
	if sources == nil {
		sources = []*Data{p.Data}
	}
	var markets []marketExamples
	for _, source := range sources {
		examples, err := p.examplesIn(ctx, source, key, design)
		if err != nil {
			return set, err
		}
		markets = append(markets, examples)
		set.available += examples.train.Len()
	}
	f := &p.Folds[key.fold]
	if set.available == 0 {
		return set, nothingToTrainOn(f.Start, settings, markets[0].labels)
	}
	var train, validation []framework.Examples
	for i, m := range markets {
		if key.most > 0 {
			share := max(1, key.most*m.train.Len()/set.available)
			m.train = subsample(m.train, share, key.wholeDates, p.subsampleSeed(f))
		}
		own, later := m.train.Examples(m.labels, m.boundary), m.validation.Examples(m.labels, m.boundary)
		own.Weights = m.labels.WeightsOf(m.train, m.until)
		if key.wholeDates {
			m.train.Unlabel(own, m.known)
			m.validation.Unlabel(later, m.known)
			// A market is scored alone, so its peers must be its own in training too.
			own.Times, later.Times = delayed(own.Times, i), delayed(later.Times, i)
		}
		train = append(train, own)
		validation = append(validation, later)
		if m.train.Len() > 0 {
			set.Boundary = m.boundary
		}
	}
	if p.pools[key.features] == nil {
		p.pools[key.features] = dataset.NewPool(train)
	}
	set.Train = dataset.Weighted(p.pools[key.features].Merge(train), key.weighted, key.wholeDates, p.subsampleSeed(f))
	set.Validation = p.pools[key.features].Merge(validation)
	set.Train.Table = p.scaled(set.Train.Table,
		p.featuresIn(p.Data, settings).FitScaling(set.Train.Samples, key.missing))
	set.Validation.Table = set.Train.Table
	p.trainingSets[key] = set
	return set, nil
}

func subsample(set dataset.Set, n int, wholeDates bool, seed uint64) dataset.Set {
	if wholeDates {
		return set.SubsampleDates(n, seed)
	}
	return set.Subsample(n, seed)
}

func delayed(times []framework.Time, seconds int) []framework.Time {
	times = slices.Clone(times)
	for i := range times {
		times[i] += framework.Time(seconds)
	}
	return times
}

func (p *predictor) examplesIn(
	ctx context.Context, source *Data, key trainingKey, design config.Design,
) (marketExamples, error) {
	sets, err := source.samples(ctx, p.featuresIn(source, design.Features), p.lastStart())
	if err != nil {
		return marketExamples{}, err
	}
	l, err := source.labellingOf(ctx, design.Label)
	if err != nil {
		return marketExamples{}, err
	}
	f := p.Folds[key.fold]
	ownPeriods := p.transfer.Sources != nil || design.Label != nil
	if ownPeriods {
		start := f.Start
		if p.transfer.Sources != nil {
			start -= marketGap
		}
		f.Fold, err = p.foldBefore(source.market, start, l.targets)
		if err != nil {
			return marketExamples{}, err
		}
	}
	if design.Label != nil {
		sets.labelled = sets.all
	}
	m := marketExamples{
		train:      source.examples(p.wave, sets, l.targets, key.wholeDates, f.TrainParts()...),
		validation: source.examples(p.wave, sets, l.targets, key.wholeDates, f.Validation),
		known:      l.targets.KnownWithin(append(f.TrainParts(), f.Validation)...),
		labels:     l.targets,
		boundary:   f.Boundary,
		until:      source.market.Calendar[max(0, f.Train.To-1)],
	}
	if ownPeriods || l.targets != l.labels {
		m.boundary = l.targets.FitBoundary(source.exampleRows(l.targets, f.TrainParts()...))
	}
	if key.relative {
		m.labels, m.boundary = l.relative(), 0
	}
	if f.Split > 0 {
		m.leaveOutOverlaps(source, append(f.TrainParts(), f.Validation), key.wholeDates)
	}
	if key.heldOut != [2]framework.Time{} {
		m.train = m.train.Where(func(row int) bool {
			t := source.market.Calendar[source.grid.Steps[row]]
			return t < key.heldOut[0] || t > key.heldOut[1]
		})
	}
	return m, nil
}

// leaveOutOverlaps is for parts that follow a test group. The purge counts the calendar's steps, so the test label of
// a symbol that was halted may run into such a part, and share bars with the labels there.
func (m *marketExamples) leaveOutOverlaps(source *Data, parts []dataset.Range, wholeDates bool) {
	grid, reach, inTime := source.grid, m.labels.Reach(), m.known
	m.known = func(row int) bool {
		earlier := int(grid.Bars[row]) - reach
		if earlier < 0 {
			return inTime(row)
		}
		earlierStep := int(source.market.Series[grid.Symbols[row]].Bars[earlier].Step)
		overlaps := func(part dataset.Range) bool {
			return part.Has(int(grid.Steps[row])) && earlierStep < part.From-reach
		}
		return inTime(row) && !slices.ContainsFunc(parts, overlaps)
	}
	if !wholeDates {
		m.train, m.validation = m.train.Where(m.known), m.validation.Where(m.known)
	}
}

// foldBefore gives training and validation parts that are purged for a label.
func (p *predictor) foldBefore(m *framework.Market, start framework.Time, label *dataset.Labels) (split.Fold, error) {
	splitter, err := p.splitter()
	if err != nil {
		return split.Fold{}, err
	}
	return splitter.Before(m, start, label.Reach()), nil
}

func (p *predictor) subsampleSeed(f *Fold) uint64 {
	return framework.Seed(p.config.Seed, "subsample", f.ID())
}

// scaledKey identifies a table's values under one scaling.
type scaledKey struct {
	values  *float32
	scaling *framework.Scaling
}

// scaled returns a table's values with a scaling. Runners know a table by its address, so each is made once.
func (p *predictor) scaled(table *framework.Table, scaling *framework.Scaling) *framework.Table {
	if scaling == nil {
		return table
	}
	key := scaledKey{&table.Values[0], scaling}
	if p.scaledTables[key] == nil {
		p.scaledTables[key] = &framework.Table{Layout: table.Layout, Values: table.Values, Scaling: scaling}
	}
	return p.scaledTables[key]
}
