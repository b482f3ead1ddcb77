// Package config reads, merges and checks the YAML that describes a backtest.
package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/data/tabular"
	"github.com/candlebench/candlebench/framework/learn/candle"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Config is a checked backtest with every default filled in.
type Config struct {
	General
	Market    market.Settings        `json:"market"`
	Features  features.Settings      `json:"features"`
	Label     dataset.Label          `json:"label"`
	Split     Part[struct{}]         `json:"split"`
	Models    framework.Named[Model] `json:"models"`
	Ensemble  *Part[Members]         `json:"ensemble"`
	Threshold signal.Threshold       `json:"threshold"`
	Strategy  Part[portfolio.Limits] `json:"strategy"`
	// Strategies are compared with Strategy, on the same scores.
	Strategies framework.Named[Part[portfolio.Limits]] `json:"strategies,omitempty"`
	Execution  portfolio.Execution                     `json:"execution"`
	Costs      framework.Named[Cost]                   `json:"costs"`
	Compare    Compare                                 `json:"compare,omitzero"`
	Factors    Factors                                 `json:"factors"`
	Searched   *Searched                               `json:"searched"`
	Report     Report                                  `json:"report"`
	// Inputs are those of the run that saved this config, if one did.
	Inputs *result.Inputs `json:"inputs"`
	// Templates are the user's own candlestick patterns.
	Templates map[string]candle.Template  `json:"templates"`
	Plugins   map[string]framework.Plugin `json:"plugins"`

	// Where is market.where, and Target the label if it is not plain. Either may be nil.
	Where  *formula.Formula `json:"-"`
	Target *dataset.Target  `json:"-"`
}

// General is the settings at the top of a config.
type General struct {
	Name   string `json:"name" help:"names the run; by default the first config file"`
	Seed   int64  `json:"seed" min:"0" help:"the source of every random number"`
	Device string `json:"device" choices:"auto,cpu,cuda" help:"where nets are trained and scored; cuda is an NVIDIA GPU"`
}

// Report is the config's report section, which changes no result.
type Report struct {
	ReportSettings
	// Beside is a second strategy for the cost sweep.
	Beside *Part[portfolio.Limits] `json:"beside"`
}

// ReportSettings is the plain settings of the report section.
type ReportSettings struct {
	Tables     []string  `json:"tables" choices:"classification,calls,curve,costs,timings,capacity,sides,years,attribution,all" help:"tables to print besides the main one"`
	SweepBPS   []float64 `json:"sweep_bps" min:"0" max:"10000" help:"the proportional costs a side at which each model is also simulated"`
	Importance bool      `json:"importance" help:"measure what each channel is worth to each trained model, by shuffling it in the validation parts"`
	Placebos   bool      `json:"placebos,omitempty" help:"trade every model's placebos and worst case, and not only where the verdict hangs on them"`

	Attribution Attribution `json:"attribution" help:"what the return is attributed to"`
}

const maxSweep = 100

// Validate implements part.Validator.
func (r ReportSettings) Validate() error {
	if len(r.SweepBPS) > maxSweep {
		return fmt.Errorf("sweep_bps has %d costs; the limit is %d", len(r.SweepBPS), maxSweep)
	}
	return nil
}

// Part is `use: NAME`, with the part's own parameters and the harness's settings H beside it.
type Part[H any] struct {
	Use     string
	Params  json.RawMessage
	Harness H
}

// Model is one entry of `models`.
type Model struct {
	Part[Fitting]
	Info framework.ModelInfo
	// Score is set for `use: formula`.
	Score *formula.Formula
	// Search is nil for a model that has one design.
	Search *Search
	// Broken is why the model's plugin could not be asked about it. Such a model fails, and the others run.
	Broken error
}

// Fitting is the harness's settings for a model that is trained.
type Fitting struct {
	Seeds        int               `json:"seeds" min:"1" max:"256" help:"fits to average, each with its own seed"`
	TrainSamples int               `json:"train_samples" min:"0" help:"fit on a seeded subsample of this size; 0 for all"`
	Relative     bool              `json:"relative" help:"learn which symbols beat the day's median, while still being judged on the config's label"`
	Features     features.Settings `json:"features" help:"this model's changes to the features section"`
}

// Members is the harness's settings for an ensemble.
type Members struct {
	Of []string `json:"of" help:"the models to combine; by default all"`
	// Search varies the strategy, or is nil.
	Search *Search `json:"-"`
}

// The names that a config gives a meaning of their own.
const (
	UseScores    = "scores"
	UseFormula   = "formula"
	EnsembleName = "ensemble"
)

// ScoresFile is the parameters of `use: scores`.
type ScoresFile struct {
	Path   string           `json:"path" kind:"path" required:"true" help:"a table of date, symbol and score"`
	Output framework.Output `json:"output" choices:"probability,return" help:"what a score is: P(up), or a predicted return or rank"`
	tabular.Format
}

// FormulaScore is the parameters of `use: formula`.
type FormulaScore struct {
	Score       string `json:"score" required:"true" help:"a formula; above 0 favours a rise, and where it is missing there is no score"`
	Thresholded bool   `json:"thresholded" help:"apply the threshold section, in place of calling every score but 0; true if that section is written"`
}

// Outside reports whether the model's scores are read from a file.
func (m Model) Outside() bool { return m.Use == UseScores }

// Trained reports whether the model is fitted, as opposed to read from a file or given as a formula.
func (m Model) Trained() bool { return !m.Outside() && m.Score == nil }

// Ref is the model as a job names it, before any search.
func (m Model) Ref() framework.ModelRef { return framework.ModelRef{Use: m.Use, Params: m.Params} }

// Design is the model's parameters and features as written, before any search.
func (m Model) Design() Design {
	return Design{Params: m.Params, Features: m.Harness.Features, Score: m.Score}
}

// With is the model with one design in place of its search.
func (m Model) With(design Design) Model {
	m.Params, m.Score = design.Params, design.Score
	m.Harness.Features = design.Features
	m.Search = nil
	return m
}

// Designs lists a search's candidates that differ in their scores, or else the one design.
func (m Model) Designs() (designs []Design) {
	if m.Search == nil {
		return []Design{m.Design()}
	}
	for i, design := range m.Search.Candidates {
		if design.Fit == i {
			designs = append(designs, design)
		}
	}
	return designs
}

// Output is the meaning of the model's scores.
func (m Model) Output() framework.Output { return m.Info.OutputWith(m.Params) }

// Trains reports whether any model is fitted.
func (c *Config) Trains() bool { return slices.ContainsFunc(c.Models.Values(), Model.Trained) }

// Searches reports whether any model, or the ensemble, has a search.
func (c *Config) Searches() bool {
	searches := func(m Model) bool { return m.Search != nil }
	return slices.ContainsFunc(c.Models.Values(), searches) || c.SearchOf(EnsembleName) != nil
}

// SearchOf is the search of a model or of the ensemble, or nil.
func (c *Config) SearchOf(name string) *Search {
	if name == EnsembleName && c.Ensemble != nil {
		return c.Ensemble.Harness.Search
	}
	model, _ := c.Models.Get(name)
	return model.Search
}

// Learns reports whether anything is fitted or chosen on earlier dates, so that the test needs folds.
func (c *Config) Learns() bool { return c.Trains() || c.Searches() }

// Sources returns the models that a model's scores come from: itself, or the ensemble's members.
func (c *Config) Sources(name string) (models []Model) {
	for _, model := range c.Models {
		if model.Name == name || name == EnsembleName && slices.Contains(c.Ensemble.Harness.Of, model.Name) {
			models = append(models, model.Value)
		}
	}
	return models
}

// SetsTestFrom reports whether split.test_from is given.
func (c *Config) SetsTestFrom() bool { return bytes.Contains(c.Split.Params, []byte("test_from")) }
