package config

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// Compare is the config's compare section, which only `bt compare` reads.
type Compare struct {
	Transfer []string `json:"transfer" choices:"weights,architecture,pooled" help:"also test each market with what was learned on the others"`
}

// marketKeys lists what a market file may set: a whole section, or just some of its keys.
var marketKeys = map[string][]string{
	"include": nil, "market": nil, "costs": nil, "strategy": {"long_only"},
	"execution": {
		"capital", "cash_rate", "lot_size", "max_volume_share", "price_limit", "delisting_return", "short_bans",
	},
}

// refusedInMarket lists the keys of one section that a market file may not set.
func refusedInMarket(name string, section any) (refused []key) {
	allowed, known := marketKeys[name]
	if known && allowed == nil {
		return nil
	}
	values, _ := section.(map[string]any)
	if !known || len(values) == 0 {
		return []key{{name}}
	}
	for _, inner := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(allowed, inner) {
			refused = append(refused, key{name, inner})
		}
	}
	return refused
}

// ReadWithMarket is Read, with a market file between the recipe's files and the settings. That file may set only
// its data, its costs, which replace the recipe's, and its trading rules.
func ReadWithMarket(recipe []string, market string, sets []string) (*Document, error) {
	d, _ := Read(recipe, nil) // its problems are kept in d
	replaced := false
	d.admit = func(l *layer) {
		for _, name := range slices.Sorted(maps.Keys(l.values)) {
			for _, k := range refusedInMarket(name, l.values[name]) {
				d.problems.add(l.origins[k.id()], k,
					"a market file may set only its data, costs and trading rules, "+
						"so that every market runs the same recipe; move this to the recipe")
			}
		}
		if strategy, isMap := l.values["strategy"].(map[string]any); isMap {
			_, d.marketSetsLongOnly = strategy["long_only"]
		}
		if _, has := l.values["costs"]; has && !replaced {
			replaced = true
			d.merged.Delete("costs")
		}
	}
	d.readGiven(market)
	d.admit = nil
	for _, set := range sets {
		d.readSet(set)
	}
	return d, d.problems.err()
}

// SetTestFrom fixes the first tested date.
func (c *Config) SetTestFrom(from framework.Time) error {
	var params map[string]any
	err := json.Unmarshal(c.Split.Params, &params)
	if err == nil {
		params["test_from"] = from
		c.Split.Params, err = json.Marshal(params)
	}
	return err
}
