// Package result is the types of what a run finds: summary.json, details.json, and those of a comparison and a study.
// It holds no logic of the pipeline, and imports none of it.
package result

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

// Format is the version of summary.json's layout.
const Format = 1

// Header begins every summary.json. Throughout, shares are fractions and what is undefined is null.
type Header struct {
	Format  int    `json:"format"`
	Name    string `json:"name"`
	Version string `json:"version"`
	// Device is cuda if any model ran on a GPU. DeviceReason says which and why, if any could have.
	Device       string `json:"device"`
	DeviceReason string `json:"device_reason,omitempty"`
	// Caveats name what flatters the results; Warnings, anything else that the user should know.
	Caveats  []string `json:"caveats"`
	Warnings []string `json:"warnings"`
	Data     Data     `json:"data"`
	Seconds  Seconds  `json:"seconds"`
	// Inputs is nil for a comparison, and in the folder of a release that did not record it.
	Inputs *Inputs `json:"inputs,omitempty"`
	// RecordID is the run's number in the user's record, or 0. It is not saved, so that a repeat has the same summary.
	RecordID uint64 `json:"-"`
}

// Heading gives the header of any kind of summary.
func (h Header) Heading() Header { return h }

// Title names the run and its market. A comparison has its own name in place of a market's.
func (h Header) Title() string {
	if h.Data.Synthetic || h.Data.Name == h.Name {
		return h.Name
	}
	return h.Name + " on " + h.Data.Name
}

// Summary is a run's summary.json.
type Summary struct {
	Header
	Findings
	// Assumed is nil in the folder of a release that did not record it. So are Model.Traded and Evidence.SkillZ.
	Assumed   *Assumed  `json:"assumed"`
	Folds     []Fold    `json:"folds"`
	Benchmark Benchmark `json:"benchmark"`
	// Universe is nil if it is the benchmark.
	Universe *Universe              `json:"universe,omitempty"`
	Models   framework.Named[Model] `json:"models"`
	// Strategies is empty unless the config has more than one.
	Strategies []Strategy `json:"strategies,omitempty"`
	Failed     Failures   `json:"failed,omitempty"`
}

// Assumed is what a run's figures rest on.
type Assumed struct {
	Capital float64 `json:"capital"`
	// Costs has each cost's name and terms.
	Costs    []string `json:"costs"`
	Fills    string   `json:"fills"`
	RiskFree string   `json:"risk_free"`
}

// String says it all in a few sentences.
func (a *Assumed) String() string {
	return fmt.Sprintf("Capital: %s. Fills: %s. Costs: %s. Risk-free rate: %s.",
		framework.Commas(int(a.Capital)), a.Fills, cmp.Or(strings.Join(a.Costs, "; "), "none"), a.RiskFree)
}

// InCash says why each model that is mostly in cash is so. Of many, it gives only the verdict's.
func (s *Summary) InCash() (lines []string) {
	const most = 2
	for _, m := range s.Models {
		why := m.Value.Portfolio.InCash
		if why != "" && (len(s.Models) <= most || m.Name == s.Verdict.Model) {
			lines = append(lines, m.Name+" was "+why)
		}
	}
	return lines
}

// CallsNoun is what the figures for calls count: "call", or "position" for a strategy that does not follow the calls.
func (s *Summary) CallsNoun() string {
	if slices.ContainsFunc(s.Models, func(m framework.Entry[Model]) bool { return m.Value.Calls.Positions }) {
		return "position"
	}
	return "call"
}

// Failures gives the error of each model that has no results.
type Failures = framework.Named[string]

// Failure joins the errors of the models that failed.
func Failure(failed Failures) error {
	var failures []error
	for _, model := range failed {
		failures = append(failures, fmt.Errorf("model %s failed: %s", model.Name, model.Value))
	}
	return errors.Join(failures...)
}

// Data describes the market.
type Data struct {
	Name        string  `json:"name"`
	Symbols     int     `json:"symbols"`
	Bars        int     `json:"bars"`
	Period      Period  `json:"period"`
	BarsPerYear float64 `json:"bars_per_year"`
	Synthetic   bool    `json:"synthetic"`
}

// DataOf sums up a market that has at least one bar.
func DataOf(m *framework.Market) Data {
	return Data{
		Name: m.Name, Symbols: len(m.Series), Bars: m.Bars(), BarsPerYear: m.BarsPerYear, Synthetic: m.Synthetic,
		Period: Period{m.Calendar[0], m.Calendar[len(m.Calendar)-1]},
	}
}

// Seconds is wall-clock time. Total ends before the folder is written.
type Seconds struct {
	Load  float64 `json:"load"`
	Total float64 `json:"total"`
}

// Period is the times of a first and a last bar.
type Period [2]framework.Time

// Fold is one division of the calendar. A part that it does not have is null.
type Fold struct {
	// Start is when the test period begins, whether or not there is a bar then.
	Start framework.Time `json:"start"`
	Train *Period        `json:"train"`
	// TrainParts has the stretches of Train that were used, if it has gaps.
	TrainParts        []Period `json:"train_parts,omitempty"`
	Validation        *Period  `json:"validation"`
	Test              *Period  `json:"test"`
	TrainSamples      int      `json:"train_samples"`
	ValidationSamples int      `json:"validation_samples"`
	TestSamples       int      `json:"test_samples"`
	// Boundary is the return above which a label is up.
	Boundary float64 `json:"boundary"`
}

// Model is one model's results over all test periods.
type Model struct {
	Use    string           `json:"use"`
	Output framework.Output `json:"output"`
	// Parameters counts the learned numbers of one fit; an ensemble has the sum of its members'.
	Parameters    int    `json:"parameters"`
	TrainAccuracy Figure `json:"train_accuracy"`
	// IC and ICIR are nil in the folder of a release that did not record them.
	IC      *Figure        `json:"ic"`
	ICIR    *Figure        `json:"icir"`
	RankIC  Figure         `json:"rank_ic"`
	Seconds ModelSeconds   `json:"seconds"`
	All     Classification `json:"all"`
	// Traded is All for the return that the fills earn, in place of the label's.
	Traded    *Classification `json:"traded"`
	Calls     Calls           `json:"calls"`
	Portfolio Portfolio       `json:"portfolio"`
	// Curve is accuracy against the threshold, on the test scores.
	Curve    []CurvePoint `json:"curve"`
	Evidence Evidence     `json:"evidence"`
	Search   *Search      `json:"search,omitempty"`
	// Importance has the most important input first. It is measured only if the config asks.
	Importance []Importance `json:"importance,omitempty"`
	// Paths is nil unless the split is combinatorial.
	Paths *Paths `json:"paths,omitempty"`
	Breakdown
	// Attribution is nil in the folder of a release that did not record it.
	Attribution *Attribution `json:"attribution"`
	Folds       []ModelFold  `json:"folds"`
}

// Importance is how far a model's figures on the validation parts fall when one of its inputs is shuffled.
type Importance struct {
	Channel string   `json:"channel"`
	AUC     Measured `json:"auc"`
	IC      Measured `json:"ic"`
}

// ModelSeconds is time inside the model, summed over its jobs. Predict counts the test samples only.
type ModelSeconds struct {
	Fit     float64 `json:"fit"`
	Predict float64 `json:"predict"`
	// Simulate is the one simulation that the portfolio figures come from.
	Simulate float64 `json:"simulate"`
}

// ModelFold is what a model did in one fold.
type ModelFold struct {
	// Alpha is the threshold; the last one, if it changed from date to date.
	Alpha Figure `json:"alpha"`
	// TrainSamples is the number fitted on, and Epochs the passes that each seed made over them.
	TrainSamples int   `json:"train_samples"`
	Epochs       []int `json:"epochs,omitempty"`
	// Trial is the place in the search's trials of the design that was used.
	Trial *int `json:"trial,omitempty"`
	// Weights are those of a weighted ensemble's members.
	Weights []float64 `json:"weights,omitempty"`
	// These have the test figures of each seed alone, if there are several.
	SeedAUCs    []Figure `json:"seed_aucs,omitempty"`
	SeedICs     []Figure `json:"seed_ics,omitempty"`
	SeedRankICs []Figure `json:"seed_rank_ics,omitempty"`
	// Collapsed says that the model gave every sample the same score, and so made no calls.
	Collapsed bool `json:"collapsed,omitempty"`
}

// Calls is the scores that passed the threshold.
type Calls struct {
	Classification
	// Positions says that these figures are of the positions taken, because the strategy does not follow the calls.
	Positions bool `json:"positions"`
	// Count includes the calls that have no label, which N does not.
	Count     int    `json:"count"`
	Kept      Figure `json:"kept"`
	LongShare Figure `json:"long_share"`
	// MeanBPS is the signed return a call at the execution timing, before costs.
	MeanBPS Figure `json:"mean_bps"`
}

// BenchmarkGap is a sentence, after a space, if the benchmark lacks a part of the test.
func (s *Summary) BenchmarkGap() string {
	covered := s.Benchmark.Period
	if len(s.Folds) == 0 || s.Folds[0].Test == nil || s.Folds[len(s.Folds)-1].Test == nil {
		return ""
	}
	if covered[0] <= s.Folds[0].Test[0] && covered[1] >= s.Folds[len(s.Folds)-1].Test[1] {
		return ""
	}
	return fmt.Sprintf(" The benchmark's row, and each alpha and IR, are only for %v to %v.", covered[0], covered[1])
}
