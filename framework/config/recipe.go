package config

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	koanfmaps "github.com/knadh/koanf/maps"
	"go.yaml.in/yaml/v3"
)

// Recipe has each setting that can change a result, by its dotted key, as JSON. It leaves out where files lie.
func (c *Config) Recipe() map[string]string {
	recipe := *c
	recipe.Name, recipe.Device = "", ""
	recipe.Market.Name, recipe.Market.Path = "", ""
	recipe.Market.Holidays = nil
	recipe.Report, recipe.Compare, recipe.Factors = Report{}, Compare{}, Factors{}
	recipe.Plugins, recipe.Inputs = nil, nil
	text, _ := json.Marshal(recipe) // It came from YAML.
	var values map[string]any
	_ = json.Unmarshal(text, &values)
	return flatten(withoutPaths(values).(map[string]any))
}

// withoutPaths relies on a resolved config's paths being absolute.
func withoutPaths(value any) any {
	switch value := value.(type) {
	case string:
		if filepath.IsAbs(value) {
			return "a file"
		}
	case []any:
		for i := range value {
			value[i] = withoutPaths(value[i])
		}
	case map[string]any:
		for name := range value {
			value[name] = withoutPaths(value[name])
		}
	}
	return value
}

// SavedSettings has each setting of a saved config by its dotted key, as JSON. It checks none, and needs no plugin.
func SavedSettings(saved []byte) (map[string]string, error) {
	var values map[string]any
	err := yaml.Unmarshal(saved, &values)
	delete(values, "inputs")
	return flatten(values), err
}

// flatten leaves out what is not set, so that a setting which is added to bt changes no recipe that does without it.
func flatten(values map[string]any) map[string]string {
	flat, _ := koanfmaps.Flatten(values, nil, ".")
	settings := map[string]string{}
	for name, value := range flat {
		text, _ := json.Marshal(value)
		if !slices.Contains([]string{"null", `""`, "{}", "[]"}, string(text)) {
			settings[name] = string(text)
		}
	}
	return settings
}

// Families lists the plugins of the config's models and strategies, in order.
func (c *Config) Families() []string {
	uses := []string{c.Strategy.Use}
	for _, strategy := range c.Strategies {
		uses = append(uses, strategy.Value.Use)
	}
	for _, model := range c.Models {
		uses = append(uses, model.Value.Use)
	}
	families := map[string]bool{}
	for _, use := range uses {
		if family, _, isPlugin := strings.Cut(use, "/"); isPlugin {
			families[family] = true
		}
	}
	return slices.Sorted(maps.Keys(families))
}
