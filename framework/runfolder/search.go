package runfolder

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/stats"
)

// Search records every trial of one model. All its figures are from validation parts.
type Search struct {
	Metric string `json:"metric"`
	// Until is the last date that any fold's search saw.
	Until  framework.Time `json:"until"`
	Trials []Trial        `json:"trials"`
	// Winner is the place in Trials of the choice over all the folds together.
	Winner int `json:"winner"`
}

// Trial is one candidate design.
type Trial struct {
	Settings   config.Named[any] `json:"settings"`
	Parameters int               `json:"parameters"`
	// Measured is the mean of the metric over Folds.
	stats.Measured
	ZBehindBest stats.Figure   `json:"z_behind_best"`
	Folds       []stats.Figure `json:"folds"`
	// Chosen counts the folds that used it.
	Chosen int    `json:"chosen"`
	Error  string `json:"error,omitempty"`
}

// WinnerFile holds the config that Winner returns.
const WinnerFile = "winner.yaml"

// Winner returns the run's config with each search replaced by its winner, and a record of what they saw.
func (r *Run) Winner() *config.Config {
	c := *r.Config
	c.Models, c.Searched = slices.Clone(c.Models), new(config.Searched)
	if r.Config.Searched != nil {
		*c.Searched = *r.Config.Searched
	}
	for i, model := range c.Models {
		if results, ok := r.Summary.Models.Get(model.Name); ok && results.Search != nil {
			design, winner := model.Value.Search.Candidates[results.Search.Winner], &c.Models[i].Value
			winner.Params, winner.Harness.Features, winner.Search = design.Params, design.Features, nil
			c.Searched.Until, c.Searched.Trials = max(c.Searched.Until, results.Search.Until), c.Searched.Trials+len(results.Search.Trials)
		}
	}
	return &c
}
