package experiment

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/learn/split"
)

// Schedule says which dates are trained on and which are tested.
type Schedule struct {
	Folds []Fold
	// OtherPaths has the folds of a combinatorial split's paths after the first.
	OtherPaths [][]Fold
	// Tested is the steps of all test periods together.
	Tested dataset.Range
	// Outside has the scores that need no training, from files and formulas, by model.
	// If nothing is trained or searched, they set the test period.
	Outside  map[string]signal.Column
	Barless  map[string][]BarlessScore
	Warnings []string
}

// Fold is one test period, with the periods before it that its models learn from.
type Fold struct {
	split.Fold
	// Boundary is the return above which a label is up.
	Boundary                        float64
	TrainSamples, ValidationSamples int
}

// Plan divides the calendar into folds.
func Plan(d *Data) (*Schedule, error) {
	log := newRunLog(d.Observer, d.report.Warnings)
	s, err := d.readOutsideScores(log)
	if err != nil {
		return nil, err
	}
	maps.Copy(s.Outside, d.formulaScores)
	if d.config.Learns() {
		s.Folds, s.OtherPaths, err = d.trainingFolds()
	} else {
		s.Folds, err = d.scoredPeriod(s.Outside, log)
	}
	if err != nil {
		return nil, err
	}
	s.Tested = dataset.Range{From: s.Folds[0].Test.From, To: len(d.market.Calendar)}
	for _, m := range d.config.Models {
		if scores, found := s.Outside[m.Name]; found {
			if err := d.checkCoverage(m.Name, scores, s.Tested, log); err != nil {
				return nil, err
			}
		}
	}
	s.Warnings = log.warnings
	return s, nil
}

func (d *Data) trainingFolds() (first []Fold, others [][]Fold, _ error) {
	paths, err := d.paths()
	if err != nil {
		return nil, nil, err
	}
	if d.grid.Rows(dataset.Range{From: paths[0][0].Test.From, To: len(d.market.Calendar)}).Len() == 0 {
		return nil, nil, framework.Inputf("no symbol is in the universe from %v on; "+
			"check market.membership, min_price and min_traded", paths[0][0].Start)
	}
	periods := slices.Concat(paths...)
	folds := make([]Fold, len(periods))
	errs := make([]error, len(periods))
	parallel.Each(len(folds), func(i int) { folds[i], errs[i] = d.newFold(periods[i]) })
	byPath := slices.Collect(slices.Chunk(folds, len(paths[0])))
	return byPath[0], byPath[1:], cmp.Or(errs...)
}

// paths has one list of folds, unless the split recombines them.
func (d *Data) paths() ([][]split.Fold, error) {
	splitter, err := d.splitter()
	if err != nil {
		return nil, err
	}
	if recombiner, recombines := splitter.(split.Recombiner); recombines {
		window, lookback := d.config.Features.Reach(), d.config.Features.Lookback()
		for _, m := range d.config.Models {
			window = max(window, m.Value.Harness.Features.Reach())
			lookback = max(lookback, m.Value.Harness.Features.Lookback())
		}
		return recombiner.Paths(d.market, d.targets.Reach(), window, lookback)
	}
	folds, err := splitter.Folds(d.market, d.targets.Reach())
	return [][]split.Fold{folds}, err
}

// trainsOnLaterData reports whether some folds are a path of a combinatorial split.
func trainsOnLaterData(folds []Fold) bool { return folds[0].Split > 0 }

func (d *Data) newFold(periods split.Fold) (Fold, error) {
	if !d.config.Trains() { // Only a search needs the fold.
		periods.Train = dataset.Range{}
		return Fold{Fold: periods, ValidationSamples: len(d.exampleRows(d.targets, periods.Validation))}, nil
	}
	train := d.exampleRows(d.targets, periods.TrainParts()...)
	if len(train) == 0 {
		return Fold{}, nothingToTrainOn(periods.Start, d.config.Features, d.targets)
	}
	return Fold{
		Fold:              periods,
		Boundary:          d.labels.FitBoundary(train),
		TrainSamples:      len(train),
		ValidationSamples: len(d.exampleRows(d.targets, periods.Validation)),
	}, nil
}

func nothingToTrainOn(before framework.Time, settings features.Settings, targets *dataset.Labels) error {
	return framework.Inputf("there is nothing to train on before %v: a sample must be in the universe, "+
		"with %d bars for its window and %d more for its label; "+
		"move split.test_from later, lengthen split.train, or shorten features.window",
		before, settings.Reach(), targets.Reach())
}

// scoredPeriod is the one fold of a config that learns nothing. All from the first score on is tested, or from
// split.test_from if that is given and a model is a formula.
func (d *Data) scoredPeriod(outside map[string]signal.Column, log *runLog) ([]Fold, error) {
	test := dataset.Range{From: len(d.market.Calendar), To: len(d.market.Calendar)}
	for _, scores := range outside {
		test.From = min(test.From, d.scoredSteps(scores).From)
	}
	switch {
	case !d.config.SetsTestFrom():
	case len(d.formulaScores) == 0:
		log.warn("split.test_from is ignored, because nothing is trained and so every scored row is tested; " +
			"to start later, set market.from.")
	default:
		var given split.Holdout
		if err := json.Unmarshal(d.config.Split.Params, &given); err != nil {
			return nil, err
		}
		if *given.TestFrom > d.market.Calendar[test.From] {
			start, err := d.TestFrom()
			if err != nil {
				return nil, err
			}
			test.From = d.market.StepAt(start)
		}
	}
	return []Fold{{Fold: split.Fold{Test: test, Start: d.market.Calendar[test.From]}}}, nil
}
