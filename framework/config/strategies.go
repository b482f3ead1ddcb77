package config

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

const (
	maxStrategies = 20
	// maxAccounts bounds the pairs of a model and a strategy, each of which is simulated and kept.
	maxAccounts = 1000
	// ownStrategy names the run's own strategy, if it is not among the strategies.
	ownStrategy = "strategy"
)

// searchableStrategy is what a search needs in order to vary the run's own strategy.
type searchableStrategy struct {
	// params includes the limits.
	params []framework.Param
	build  func(params json.RawMessage) error
}

// strategies reads `strategy`, and those that are compared with it. With no `strategy`, it is the first of those.
func (d *Document) strategies(ctx context.Context, c *Config, values map[string]any, registry Registry) {
	k := key{"strategies"}
	written, _ := d.asMap(k, values["strategies"])
	names := d.names(k, written)
	if len(names) > maxStrategies {
		d.problem(k, "there are %d strategies; the limit is %d, so use a search for more", len(names), maxStrategies)
		names = nil
	}
	ownKey, own := key{"strategy"}, values["strategy"]
	settings, _ := own.(map[string]any)
	// A market's ban on shorts comes as this setting, and must bind every strategy.
	longOnly, isSet := settings["long_only"]
	if isSet && len(names) > 0 && (len(settings) == 1 || d.marketSetsLongOnly) {
		for _, name := range names {
			if strategy, isMap := written[name].(map[string]any); isMap {
				strategy["long_only"] = longOnly
			}
		}
		if len(settings) == 1 {
			own = nil
		}
	}
	if own == nil && len(names) > 0 {
		ownKey, own = k.child(names[0]), written[names[0]]
	}
	var built framework.Strategy
	c.Strategy, built = d.useStrategy(ctx, ownKey, own, registry)
	d.scoresAreWeights = framework.TraitsOf(built).Literal
	if built != nil {
		parts, _ := registry.StrategiesFor(ctx, c.Strategy.Use) // It has just been built from them.
		spec, _ := d.findSpec(ownKey, c.Strategy.Use, "", parts.Specs())
		d.strategy.params = slices.Concat(spec.Params, part.Params(portfolio.DefaultLimits))
		d.strategy.build = func(params json.RawMessage) error {
			_, err := parts.New(c.Strategy.Use, params)
			return err
		}
	}
	for _, name := range names {
		if name == ownStrategy {
			d.problem(k.child(name), "results use this name for the run's own strategy; rename it")
		}
		strategy, _ := d.useStrategy(ctx, k.child(name), written[name], registry)
		c.Strategies.Add(name, strategy)
	}
}

func (d *Document) countAccounts(c *Config) {
	_, rivals := c.Rivals()
	if accounts := len(c.Models) * (1 + len(rivals)); accounts > maxAccounts {
		d.problem(key{"strategies"}, "models and strategies multiply to %d accounts, and the limit is %d; "+
			"use fewer of one", accounts, maxAccounts)
	}
}

// Rivals gives the name of the run's own strategy, and the other strategies.
func (c *Config) Rivals() (own string, rivals framework.Named[Part[portfolio.Limits]]) {
	own = ownStrategy
	for _, entry := range c.Strategies {
		if own == ownStrategy && entry.Value.Same(c.Strategy) {
			own = entry.Name
		} else {
			rivals = append(rivals, entry)
		}
	}
	return own, rivals
}

// Same reports whether two parts have the same settings, in whatever order.
func (p Part[H]) Same(other Part[H]) bool {
	var ours, theirs any
	return p.Use == other.Use && reflect.DeepEqual(p.Harness, other.Harness) &&
		json.Unmarshal(p.Params, &ours) == nil && json.Unmarshal(other.Params, &theirs) == nil &&
		reflect.DeepEqual(ours, theirs)
}
