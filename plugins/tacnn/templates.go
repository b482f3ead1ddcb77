package tacnn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework/candle"
)

// textbook draws each bullish pattern as [open, high, low, close] from 0 to 1. Its bearish twin is its mirror image.
var textbook = []struct {
	bullish, bearish string
	bars             [][]float64
}{
	{"hammer", "shooting-star", [][]float64{{0.7, 1, 0, 1}}},
	{"inverted-hammer", "hanging-man", [][]float64{{0, 1, 0, 0.3}}},
	{"dragonfly-doji", "gravestone-doji", [][]float64{{1, 1, 0, 1}}},
	{"bullish-spinning-top", "bearish-spinning-top", [][]float64{{0.4, 1, 0, 0.6}}},

	{"bullish-engulfing", "bearish-engulfing", [][]float64{{0.65, 0.75, 0.25, 0.35}, {0.1, 1, 0, 0.9}}},
	{"bullish-harami", "bearish-harami", [][]float64{{0.9, 1, 0, 0.1}, {0.35, 0.75, 0.25, 0.65}}},
	{"piercing-line", "cloud-cover", [][]float64{{0.95, 1, 0.25, 0.3}, {0.05, 0.8, 0, 0.75}}},
	{"tweezer-bottom", "tweezer-top", [][]float64{{0.9, 1, 0, 0.2}, {0.2, 0.7, 0, 0.6}}},

	{"bullish-abandoned-baby", "bearish-abandoned-baby", [][]float64{{0.95, 1, 0.35, 0.4}, {0.1, 0.2, 0, 0.1}, {0.4, 1, 0.35, 0.95}}},
	{"morning-star", "evening-star", [][]float64{{0.95, 1, 0.25, 0.35}, {0.1, 0.3, 0, 0.2}, {0.3, 0.85, 0.25, 0.8}}},
	{"three-white-soldiers", "three-black-crows", [][]float64{{0.02, 0.42, 0, 0.4}, {0.3, 0.72, 0.28, 0.7}, {0.6, 1, 0.58, 0.98}}},
	{"three-inside-up", "three-inside-down", [][]float64{{0.75, 0.8, 0, 0.05}, {0.2, 0.6, 0.15, 0.55}, {0.5, 1, 0.45, 0.95}}},
}

// Templates returns the 24 textbook patterns: shortest first, and bullish before bearish.
func Templates() []candle.Template {
	var bullish, bearish []candle.Template
	for _, pair := range textbook {
		var mirrored [][]float64
		for _, bar := range pair.bars {
			mirrored = append(mirrored, []float64{1 - bar[0], 1 - bar[2], 1 - bar[1], 1 - bar[3]})
		}
		bullish = append(bullish, candle.Template{Name: pair.bullish, Direction: candle.Bullish, Bars: pair.bars})
		bearish = append(bearish, candle.Template{Name: pair.bearish, Direction: candle.Bearish, Bars: mirrored})
	}
	return slices.SortedStableFunc(slices.Values(append(bullish, bearish...)), func(a, b candle.Template) int { return cmp.Compare(a.Days(), b.Days()) })
}

// Selection is the parameters that choose a model's templates.
type Selection struct {
	FilterDays int                        `json:"filter_days" min:"0" max:"10" help:"use the templates of this many bars; 0 for all"`
	Patterns   []string                   `json:"patterns" help:"use just these templates, by name"`
	Templates  map[string]candle.Template `json:"templates" help:"your own templates; by default, the config's templates section"`
}

// Choose returns the selected templates. Named patterns are used whatever their length.
func (s Selection) Choose() ([]candle.Template, error) {
	var chosen []candle.Template
	var names []string
	for _, template := range candle.With(Templates(), s.Templates) {
		if err := template.Validate(); err != nil {
			return nil, fmt.Errorf("templates.%s: %w", template.Name, err)
		}
		names = append(names, template.Name)
		if slices.Contains(s.Patterns, template.Name) || len(s.Patterns) == 0 && (s.FilterDays == 0 || s.FilterDays == template.Days()) {
			chosen = append(chosen, template)
		}
	}
	for _, name := range s.Patterns {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("patterns: there is no template %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("no template has filter_days bars; the textbook's have 1 to 3, and you can add your own under templates")
	}
	return chosen, nil
}
