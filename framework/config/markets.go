package config

import (
	"cmp"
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
	d.admitMarket(refusedInMarket, "a market file may set only its data, costs and trading rules, "+
		"so that every market runs the same recipe; move this to the recipe")
	d.readGiven(market)
	d.admit = nil
	for _, set := range sets {
		d.readSet(set)
	}
	return d, d.problems.err()
}

// ReadFrozen is Read on top of a frozen model's config, whose file has the given name. The files and settings may
// change only what a market file may, and where plugins and files of scores are.
func ReadFrozen(name string, saved []byte, files, sets []string) (*Document, error) {
	d, _ := Read(nil, nil)
	d.load(d.parseLayer(origin{source: name, dir: "."}, saved), ".", nil)
	d.admitMarket(func(name string, section any) (refused []key) {
		models, _ := section.(map[string]any)
		switch {
		case name == "plugins":
		case name == "models" && len(models) > 0:
			for _, model := range slices.Sorted(maps.Keys(models)) {
				if values, _ := models[model].(map[string]any); len(values) != 1 || values["path"] == nil {
					refused = append(refused, key{name, model})
				}
			}
		default:
			refused = refusedInMarket(name, section)
		}
		return refused
	}, "the recipe is frozen, and only its market, costs, capital and trading rules can change; freeze another")
	for _, file := range files {
		d.readGiven(file)
	}
	d.replacedCosts = true // A setting changes one cost, and keeps the rest.
	for _, set := range sets {
		d.readSet(set)
	}
	return d, d.problems.err()
}

// Terms is a config in braces, of what ReadFrozen lets an account change: its costs and its trading rules.
func (c *Config) Terms() json.RawMessage {
	text, _ := json.Marshal(c.Execution) // It came from YAML.
	var execution map[string]json.RawMessage
	_ = json.Unmarshal(text, &execution)
	maps.DeleteFunc(execution, func(name string, _ json.RawMessage) bool {
		return !slices.Contains(marketKeys["execution"], name)
	})
	terms, _ := json.Marshal(map[string]any{"costs": c.Costs, "execution": execution})
	return terms
}

// admitMarket refuses some keys of the layers to come, and lets their costs replace those so far.
func (d *Document) admitMarket(refused func(name string, section any) []key, why string) {
	d.admit = func(l *layer) {
		for _, name := range slices.Sorted(maps.Keys(l.values)) {
			for _, k := range refused(name, l.values[name]) {
				d.problems.add(cmp.Or(l.origins[k.id()], l.source), k, "%s", why)
			}
		}
		if strategy, isMap := l.values["strategy"].(map[string]any); isMap {
			_, d.marketSetsLongOnly = strategy["long_only"]
		}
		if _, has := l.values["costs"]; has && !d.replacedCosts {
			d.replacedCosts = true
			d.merged.Delete("costs")
		}
	}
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
