package experiment

import (
	"context"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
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
	fold     int
	features string
	// most is the size of a subsample, or 0 for all.
	most     int
	relative bool
	// scale, missing and weighted say what is done to the examples for the model.
	scale             string
	missing, weighted bool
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
	labels            *dataset.Labels
	boundary          float64
	// until is the time of the latest training example.
	until framework.Time
}

func (p *predictor) trainingSet(ctx context.Context, key trainingKey, settings features.Settings) (trainingSet, error) {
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
		examples, err := p.examplesIn(ctx, source, key, settings)
		if err != nil {
			return set, err
		}
		markets = append(markets, examples)
		set.available += examples.train.Len()
	}
	f := &p.Folds[key.fold]
	if set.available == 0 {
		return set, p.nothingToTrainOn(f.Start, settings)
	}
	var train, validation []framework.Examples
	for _, m := range markets {
		if key.most > 0 {
			m.train = m.train.Subsample(max(1, key.most*m.train.Len()/set.available), p.subsampleSeed(f))
		}
		examples := m.train.Examples(m.labels, m.boundary)
		examples.Weights = m.labels.WeightsOf(m.train, m.until)
		train = append(train, examples)
		validation = append(validation, m.validation.Examples(m.labels, m.boundary))
		if m.train.Len() > 0 {
			set.Boundary = m.boundary
		}
	}
	if p.pools[key.features] == nil {
		p.pools[key.features] = dataset.NewPool(train)
	}
	set.Train = dataset.Weighted(p.pools[key.features].Merge(train), key.weighted, p.subsampleSeed(f))
	set.Validation = p.pools[key.features].Merge(validation)
	set.Train.Table = p.scaled(set.Train.Table, p.featuresIn(p.Data, settings).FitScaling(set.Train.Samples, key.missing))
	set.Validation.Table = set.Train.Table
	p.trainingSets[key] = set
	return set, nil
}

func (p *predictor) examplesIn(
	ctx context.Context, source *Data, key trainingKey, settings features.Settings,
) (marketExamples, error) {
	sets, err := source.samples(ctx, p.featuresIn(source, settings), p.lastStart())
	if err != nil {
		return marketExamples{}, err
	}
	f := p.Folds[key.fold]
	if p.transfer.Sources != nil {
		splitter, err := p.splitter()
		if err != nil {
			return marketExamples{}, err
		}
		f.Fold = splitter.Before(source.market, f.Start-marketGap, source.targets.Reach())
		f.Boundary = source.labels.FitBoundary(source.exampleRows(f.Train))
	}
	m := marketExamples{
		train:      source.examples(sets, f.Train),
		validation: source.examples(sets, f.Validation),
		labels:     source.targets,
		boundary:   f.Boundary,
		until:      source.market.Calendar[max(0, f.Train.To-1)],
	}
	if source.targets != source.labels {
		m.boundary = source.targets.FitBoundary(source.exampleRows(f.Train))
	}
	if key.relative {
		m.labels, m.boundary = source.relative(), 0
	}
	if key.heldOut != [2]framework.Time{} {
		m.train = m.train.Where(func(row int) bool {
			t := source.market.Calendar[source.grid.Steps[row]]
			return t < key.heldOut[0] || t > key.heldOut[1]
		})
	}
	return m, nil
}

func (p *predictor) subsampleSeed(f *Fold) uint64 {
	return framework.Seed(p.config.Seed, "subsample", f.Start)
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
