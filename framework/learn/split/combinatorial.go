package split

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/dataset"
)

// Recombiner is optional. It is a Splitter that tests every date several times, and so trains on later dates too.
type Recombiner interface {
	// Paths gives several lists of folds, each of which covers the calendar once. It is told the bars in a sample,
	// and how many more its formulas read.
	Paths(market *framework.Market, reach, window, lookback int) ([][]Fold, error)
}

// ErrLaterData refuses work that needs every model to be from before its test.
var ErrLaterData = framework.Inputf("split: combinatorial trains on later dates than it tests, " +
	"so it serves only a plain run; use walk-forward or holdout")

// Combinatorial is combinatorial purged cross-validation (López de Prado, 2018). Six groups tested two at a time make
// 15 splits. Each group is tested in five of those, which gives five paths through the calendar.
type Combinatorial struct {
	Groups     int     `json:"groups" min:"2" max:"20" help:"equal runs of dates that the calendar is cut into"`
	TestGroups int     `json:"test_groups" min:"1" max:"19" help:"groups that are tested at a time"`
	Embargo    *int    `json:"embargo" min:"0" max:"100000" help:"bars left out of training after a test group and its labels; by default, as many as the features read"`
	Validation float64 `json:"validation" min:"0" below:"1" help:"the latest share of each split's training dates, kept for early stopping and thresholds"`
}

// Validate implements part.Validator.
func (c Combinatorial) Validate() error {
	if c.TestGroups >= c.Groups {
		return errors.New("test_groups must be fewer than groups, or nothing is left to train on")
	}
	if folds := c.TestGroups * combin.Binomial(c.Groups, c.TestGroups); folds > maxFolds {
		return fmt.Errorf("these groups make %d folds, and the limit is %d; use fewer", folds, maxFolds)
	}
	return nil
}

// Validates implements Splitter.
func (c Combinatorial) Validates() bool { return c.Validation > 0 }

// Folds implements Splitter.
func (Combinatorial) Folds(*framework.Market, int) ([]Fold, error) { return nil, ErrLaterData }

// Start implements Splitter.
func (Combinatorial) Start(*framework.Market) (framework.Time, error) { return 0, ErrLaterData }

// Before implements Splitter.
func (c Combinatorial) Before(market *framework.Market, start framework.Time, reach int) Fold {
	return Holdout{Validation: c.Validation}.Before(market, start, reach)
}

// Paths implements Recombiner. Path p takes each group from the p-th split that tests it.
func (c Combinatorial) Paths(market *framework.Market, reach, window, lookback int) ([][]Fold, error) {
	first := min(window-1, len(market.Calendar)) // No sample ends sooner.
	quarterOfGroup := (len(market.Calendar) - first) / c.Groups / 4
	embargo := *cmp.Or(c.Embargo, new(max(window, min(window+lookback, quarterOfGroup))))
	groups := Blocks(dataset.Range{From: first, To: len(market.Calendar)}, c.Groups, reach, embargo)
	if length := groups[0].Test.Len(); length <= 2*(2*reach+embargo) {
		return nil, framework.Inputf("split.groups is %d, so a group has %s, of which its labels and the "+
			"embargo take %d; use fewer groups, a shorter split.embargo, or more data",
			c.Groups, framework.Count(length, "bar"), 2*reach+embargo)
	}
	paths := make([][]Fold, combin.Binomial(c.Groups-1, c.TestGroups-1))
	for i := range paths {
		paths[i] = make([]Fold, c.Groups)
	}
	tested := make([]int, c.Groups)
	for i, chosen := range combin.Combinations(c.Groups, c.TestGroups) {
		fold := c.around(groups, chosen, reach)
		fold.Split = i + 1
		for _, group := range chosen {
			fold.Test = groups[group].Test
			fold.Start = market.Calendar[fold.Test.From]
			paths[tested[group]][group] = fold
			tested[group]++
		}
	}
	return paths, nil
}

// around gives the training and validation parts that some test groups leave. Validation is the end of the last
// stretch between them, or all of it if that is too short.
func (c Combinatorial) around(groups []Block, chosen []int, reach int) Fold {
	var parts []dataset.Range
	from, steps := groups[0].Test.From, 0
	add := func(to int) {
		if to > from {
			parts = append(parts, dataset.Range{From: from, To: to})
			steps += to - from
		}
	}
	for _, group := range chosen {
		add(groups[group].Purged.From)
		from = groups[group].Purged.To
	}
	add(groups[len(groups)-1].Test.To - reach)

	last := &parts[len(parts)-1]
	validation := dataset.Range{From: max(last.From, last.To-int(math.Round(c.Validation*float64(steps)))), To: last.To}
	if validation.Len() > 0 {
		last.To = max(last.From, validation.From-reach)
	}
	if last.Len() == 0 && len(parts) > 1 {
		parts = parts[:len(parts)-1]
	}
	return Fold{Train: dataset.Span(parts), Parts: slices.Clip(parts), Validation: validation}
}
