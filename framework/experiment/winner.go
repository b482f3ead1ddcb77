package experiment

import (
	"slices"

	"github.com/candlebench/candlebench/framework/config"
)

// Winner returns the run's config with each search replaced by its winner, and a record of what they saw.
// A config has one label and one strategy. Each is the ensemble's if that searched it, or else the first such model's.
func (r *Result) Winner() *config.Config {
	c := *r.Config
	c.Models = slices.Clone(c.Models)
	c.Inputs = nil
	c.Searched = new(config.Searched)
	if r.Config.Searched != nil {
		*c.Searched = *r.Config.Searched
	}
	// traded is the horizon of the label with which the strategy won, or 0 if none was searched.
	traded := 0
	adopt := func(name string) (design config.Design, won bool) {
		scores := r.Scores.Model(name)
		if scores == nil || scores.Search == nil {
			return design, false
		}
		design = r.Config.SearchOf(name).Candidates[scores.Search.Winner]
		horizon := r.Config.Label.Horizon
		if design.Label != nil {
			c.Label, c.Target = design.Label.Label, design.Label.Target
			horizon = c.Label.Horizon
		}
		if design.Strategy != nil {
			c.Strategy, traded = *design.Strategy, horizon
		}
		c.Searched.Until = max(c.Searched.Until, scores.Search.Until)
		c.Searched.Trials += len(scores.Search.Trials)
		return design, true
	}
	for i := range slices.Backward(c.Models) {
		if design, won := adopt(c.Models[i].Name); won {
			c.Models[i].Value = c.Models[i].Value.With(design)
		}
	}
	if _, won := adopt(config.EnsembleName); won {
		c.Ensemble = new(*c.Ensemble)
		c.Ensemble.Harness.Search = nil
	}
	// Another search's label must not change how long the winning strategy holds.
	followsLabel := c.Strategy.Harness.OwnHold == nil && c.Execution.Hold == nil && !r.Trading.Traits.Whole
	if followsLabel && traded != 0 && traded != c.Label.Horizon {
		c.Strategy.Harness.OwnHold = &traded
	}
	return &c
}
