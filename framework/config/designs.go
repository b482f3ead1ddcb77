package config

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// designs makes a candidate of each point. It stops at the first that has a problem.
func (d *Document) designs(c *Config, k key, base Design, space []dimension, points [][]any) []Design {
	before := d.faults
	designs := make([]Design, len(points))
	fits := map[string]int{}
	labels := map[string]*Labelling{}
	for i := 0; i < len(points) && d.faults == before; i++ {
		design := &designs[i]
		var chosen map[string]framework.Named[any]
		design.Searched, chosen = bySection(space, points[i])
		design.Params = d.withValues(k, base.Params, chosen[""])
		// Decoding into a copy's lists would write over the base's own.
		d.decode(k, base.Features, &design.Features)
		d.decode(k, chosen[inFeatures], &design.Features)
		design.Features.Scope = base.Features.Scope
		if values := chosen[inStrategy]; values != nil {
			design.Strategy = d.searchedStrategy(c, k.child(inStrategy), values)
		}
		if values := chosen[inLabel]; values != nil {
			label := fmt.Sprintf("%#v", values)
			if labels[label] == nil {
				labels[label] = d.searchedLabel(c, k.child(inLabel), values)
			}
			design.Label = labels[label]
		}
		delete(chosen, inStrategy)
		fit := fmt.Sprintf("%#v", chosen)
		if _, seen := fits[fit]; !seen {
			fits[fit] = i
		}
		design.Fit = fits[fit]
	}
	if len(labels) > maxLabels {
		d.problem(k.child(inLabel), "there are %d labels to try, and the limit is %d; list fewer values",
			len(labels), maxLabels)
	}
	return designs
}

// bySection gives a point's values under their full names, and sorted into their sections.
func bySection(space []dimension, point []any) (all framework.Named[any], sections map[string]framework.Named[any]) {
	sections = map[string]framework.Named[any]{}
	for i, dim := range space {
		sections[dim.section] = append(sections[dim.section], framework.Entry[any]{Name: dim.name, Value: point[i]})
		name := dim.name
		if dim.section != "" {
			name = dim.section + "." + name
		}
		all.Add(name, point[i])
	}
	return all, sections
}

// withValues is a part's parameters with some of them replaced.
func (d *Document) withValues(k key, params json.RawMessage, values framework.Named[any]) (changed json.RawMessage) {
	if len(values) == 0 {
		return params
	}
	merged := map[string]any{}
	d.decode(k, params, &merged)
	for _, entry := range values {
		merged[entry.Name] = entry.Value
	}
	d.decode(k, merged, &changed)
	return changed
}

func (d *Document) searchedStrategy(c *Config, k key, values framework.Named[any]) *Part[portfolio.Limits] {
	limitNames := paramNames(part.Params(portfolio.DefaultLimits))
	var own, limits framework.Named[any]
	for _, entry := range values {
		if slices.Contains(limitNames, entry.Name) {
			limits = append(limits, entry)
		} else {
			own = append(own, entry)
		}
	}
	strategy := &Part[portfolio.Limits]{Use: c.Strategy.Use, Params: d.withValues(k, c.Strategy.Params, own)}
	d.decode(k, c.Strategy.Harness, &strategy.Harness)
	d.decode(k, limits, &strategy.Harness)
	if err := d.strategy.build(strategy.Params); err != nil {
		d.problem(k, "the trial %s: %v", result.DescribeSettings(values), err)
	}
	return strategy
}

// searchedLabel gives a formula that is searched its own timing and horizon, unless those are searched too.
func (d *Document) searchedLabel(c *Config, k key, values framework.Named[any]) *Labelling {
	trial := &Config{Features: c.Features}
	d.decode(k, c.Label, &trial.Label)
	d.decode(k, values, &trial.Label)
	written := map[string]any{}
	if _, searched := values.Get("formula"); !searched {
		written["timing"], written["horizon"] = trial.Label.Timing, trial.Label.Horizon
	}
	for _, entry := range values {
		written[entry.Name] = entry.Value
	}
	if err := trial.Label.Validate(); err != nil {
		d.problem(k, "the trial %s: %v", result.DescribeSettings(values), err)
	} else {
		d.shapeLabel(trial, k, written)
	}
	return &Labelling{trial.Label, trial.Target}
}
