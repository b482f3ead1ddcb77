// Package split divides a market's calendar into folds.
package split

import (
	"math"
	"slices"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/part"
)

// Fold is three ranges of steps, in order of time. Train and Validation are purged: no label of theirs
// ends after their period does.
type Fold struct {
	Train, Validation, Test dataset.Range
	// Start is when the test period begins, whether or not there is a bar then. It identifies the fold.
	Start framework.Time
	// Parts is nil unless Train has gaps, as it does around the test groups of a combinatorial split.
	Parts []dataset.Range
	// Split numbers a combinatorial fold's choice of test groups, from 1. Folds with one number have the same models.
	Split int
}

// ID is the same for folds whose models are the same. It does not change as the data grows.
func (f Fold) ID() any {
	if f.Split > 0 {
		return f.Split
	}
	return f.Start
}

// TrainParts lists the purged ranges that are trained on.
func (f Fold) TrainParts() []dataset.Range {
	if f.Parts == nil {
		return []dataset.Range{f.Train}
	}
	return slices.Clip(f.Parts)
}

// Splitter makes folds whose test periods follow one another to the end of the calendar.
type Splitter interface {
	// Folds is told how many steps after its sample a label becomes known.
	Folds(market *framework.Market, reach int) ([]Fold, error)
	// Start is when the first test period begins.
	Start(market *framework.Market) (framework.Time, error)
	// Before is the training and validation parts of a fold that starts at any time.
	Before(market *framework.Market, start framework.Time, reach int) Fold
	// Validates reports whether folds have a validation part.
	Validates() bool
}

// Parts lists the splitters.
var Parts = part.Set[Splitter]{
	part.Define[Splitter]("walk-forward", "Retrain before each test period.", WalkForward{
		Holdout: defaultHoldout,
		Test:    framework.Span{Count: 1, Unit: 'y'},
	}),
	part.Define[Splitter]("holdout", "Train once, and test to the end of the data.", defaultHoldout),
	part.Define[Splitter]("combinatorial", "Test each choice of some groups of dates, and train on the others.",
		Combinatorial{Groups: 6, TestGroups: 2, Validation: defaultHoldout.Validation}),
}

var defaultHoldout = Holdout{Validation: 0.15}

const (
	maxFolds = 1000
	// shortestDefaultTest is the fewest bars that the default test_from must leave for testing.
	shortestDefaultTest = 20
)

// Holdout is one fold.
type Holdout struct {
	TestFrom   *framework.Time `json:"test_from" help:"first date tested; by default the first 1 January after five years of data, or half way through shorter data"`
	Train      Memory          `json:"train" help:"expanding, or a rolling length such as 5y or 1000b"`
	Validation float64         `json:"validation" min:"0" below:"1" help:"the latest share of each training period's dates, kept for early stopping and thresholds"`
	// ValidationSpan takes the place of Validation.
	ValidationSpan *framework.Span `json:"validation_span" help:"a length such as 2y to keep for validation, in place of that share"`
}

// Validates implements Splitter.
func (h Holdout) Validates() bool { return h.Validation > 0 || h.ValidationSpan != nil }

// Folds implements Splitter.
func (h Holdout) Folds(market *framework.Market, reach int) ([]Fold, error) {
	return WalkForward{h, framework.Span{Count: len(market.Calendar), Unit: 'b'}}.Folds(market, reach)
}

// Start implements Splitter.
func (h Holdout) Start(market *framework.Market) (framework.Time, error) {
	first := market.Calendar[0]
	last := market.Calendar[len(market.Calendar)-1]
	if h.TestFrom != nil {
		if *h.TestFrom <= first || *h.TestFrom > last {
			return 0, framework.Inputf("split.test_from is %v, but the data runs from %v to %v; "+
				"choose a date between them", *h.TestFrom, first, last)
		}
		return *h.TestFrom, nil
	}
	newYear := framework.Date((first.AddMonths(5*12)-1).UTC().Year()+1, time.January, 1)
	if len(market.Calendar)-market.StepAt(newYear) >= shortestDefaultTest {
		return newYear, nil
	}
	return market.Calendar[len(market.Calendar)/2], nil
}

// WalkForward is a fold for each test period.
type WalkForward struct {
	Holdout
	Test framework.Span `json:"test" help:"length of each test period, such as 1y, 6m or 250b; the last may be short"`
}

// Refitter is optional. It is a Splitter whose models are replaced after a time.
type Refitter interface {
	// Next is when the fold after one begins.
	Next(market *framework.Market, start framework.Time) framework.Time
}

// Next implements Refitter.
func (w WalkForward) Next(market *framework.Market, start framework.Time) framework.Time {
	return w.Test.Shift(market, start, 1)
}

// Folds implements Splitter.
func (w WalkForward) Folds(market *framework.Market, reach int) ([]Fold, error) {
	origin, err := w.Start(market)
	if err != nil {
		return nil, err
	}
	var folds []Fold
	for period, start := 1, origin; market.StepAt(start) < len(market.Calendar); period++ {
		end := w.Test.Shift(market, origin, period)
		test := dataset.Range{From: market.StepAt(start), To: market.StepAt(end)}
		if test.Len() > 0 {
			if len(folds) == maxFolds {
				return nil, framework.Inputf("split.test makes more than %d folds; lengthen it, "+
					"or move split.test_from later", maxFolds)
			}
			fold := w.Before(market, start, reach)
			fold.Test = test
			if w.ValidationSpan != nil && min(fold.Train.Len(), fold.Validation.Len()) == 0 {
				return nil, framework.Inputf("split.validation_span leaves %d bars to train on and %d to validate "+
					"before %v; change it, or move split.test_from later",
					fold.Train.Len(), fold.Validation.Len(), start)
			}
			folds = append(folds, fold)
		}
		start = end
	}
	return folds, nil
}

// Before implements Splitter.
func (h Holdout) Before(market *framework.Market, start framework.Time, reach int) Fold {
	first := 0
	end := market.StepAt(start)
	if h.Train.Count > 0 {
		first = market.StepAt(h.Train.Shift(market, start, -1))
	}
	validation := end - int(math.Round(h.Validation*float64(end-first)))
	if h.ValidationSpan != nil {
		validation = max(first, market.StepAt(h.ValidationSpan.Shift(market, start, -1)))
	}
	purged := func(from, to int) dataset.Range { return dataset.Range{From: from, To: max(from, to-reach)} }
	return Fold{Train: purged(first, validation), Validation: purged(validation, end), Start: start}
}

// Block is one fold of a cross-validation: Test is scored by a model that is not trained on Purged.
type Block struct {
	Test, Purged dataset.Range
}

// Blocks cuts a range of steps into n for cross-validation. Purged adds to Test every step whose label
// overlaps one of its labels, and then an embargo, because a later window holds those labels' prices.
func Blocks(steps dataset.Range, n, reach, embargo int) []Block {
	blocks := make([]Block, n)
	for i := range blocks {
		test := dataset.Range{From: steps.From + steps.Len()*i/n, To: steps.From + steps.Len()*(i+1)/n}
		purged := dataset.Range{From: max(steps.From, test.From-reach), To: min(steps.To, test.To+reach+embargo)}
		blocks[i] = Block{Test: test, Purged: purged}
	}
	return blocks
}
