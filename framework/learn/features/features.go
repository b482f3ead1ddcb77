// Package features turns bars into the channels that models see. Every value uses only its own bar and earlier ones.
package features

import (
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/suggest"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// Settings is the config's features section.
type Settings struct {
	Window   int      `json:"window" min:"1" max:"1000" help:"bars in a sample"`
	Encoding string   `json:"encoding" choices:"standardised,close,returns,differences,none" help:"how prices become channels"`
	Add      []string `json:"add" help:"indicators to add as channels, such as volume, rsi or market"`
	Columns  []string `json:"columns" help:"columns of the price files or the tables to add as channels"`
	Ranks    []string `json:"ranks" help:"indicators, columns or formulas to add as their rank among the day's symbols"`

	Formulas framework.Named[string] `json:"formulas,omitzero" help:"formulas by name; each is a channel, unless its name starts with _"`
	Scale    string                  `json:"scale" choices:"robust,none" help:"robust scales formulas by their median and deviation in the training data"`
	Groups   []string                `json:"groups,omitzero" help:"columns such as the sector, which plugins get beside each sample, and within which bt factors studies"`
	Extras   framework.Named[string] `json:"extras,omitzero" help:"formulas by name, which plugins get unscaled beside each sample"`

	// Scope has the names that formulas can use besides those of Formulas.
	Scope *formula.Scope `json:"-"`
	// Markets adds that many channels, of which number Market is 1 and the rest are 0, for a model of several markets.
	Markets int `json:"-"`
	Market  int `json:"-"`
}

// Default is the papers' features.
var Default = Settings{Window: 20, Encoding: Standardised, Scale: Robust}

const (
	maxChannels = 2000
	maxExtras   = 100
)

// Validate implements part.Validator. It leaves the formulas' texts to Compile.
func (s Settings) Validate() error {
	indicators := formula.IndicatorNames()
	for _, name := range s.Add {
		if !slices.Contains(indicators, name) {
			return fmt.Errorf("add: there is no indicator %q; %s", name, suggest.Cure(name, indicators))
		}
	}
	rankable := slices.DeleteFunc(indicators, func(name string) bool { return name == formula.Market })
	rankable = slices.Concat(rankable, s.Columns, s.Formulas.Names(), s.Scope.Own())
	for _, name := range s.Ranks {
		if !slices.Contains(rankable, name) {
			return fmt.Errorf("ranks: %q is no indicator, and is not listed in columns or formulas; %s",
				name, suggest.Cure(name, rankable))
		}
	}
	channels := s.Layout().Channels
	if len(channels) > maxChannels {
		return fmt.Errorf("there are %d channels; the limit is %d", len(channels), maxChannels)
	}
	if n := len(s.Groups) + len(s.Extras); n > maxExtras {
		return fmt.Errorf("there are %d groups and extras; the limit is %d", n, maxExtras)
	}
	for _, names := range [][]string{channels, slices.Concat(s.Groups, s.Extras.Names())} {
		seen := map[string]bool{}
		for _, name := range names {
			if seen[name] {
				return fmt.Errorf("%s is there twice; list it once, or rename one", name)
			}
			seen[name] = true
		}
	}
	if s.Encoding == Close && s.Window < 2 {
		return fmt.Errorf("one close has no shape; lengthen the window, or use the encoding %s", Returns)
	}
	return nil
}

// formulaChannels names the formulas that are channels.
func (s Settings) formulaChannels() []string {
	return slices.DeleteFunc(s.Formulas.Names(), func(name string) bool { return strings.HasPrefix(name, "_") })
}

// Layout is the shape of the samples: the prices' channels, then Add, Columns, Ranks and Formulas.
func (s Settings) Layout() framework.Layout {
	prices := []string{"open", "high", "low", "close"}
	switch s.Encoding {
	case Close:
		prices = prices[3:]
	case None:
		prices = nil
	}
	channels := slices.Concat(prices, s.Add, s.Columns)
	for _, name := range s.Ranks {
		channels = append(channels, name+"-rank")
	}
	channels = append(channels, s.formulaChannels()...)
	for market := range s.Markets {
		channels = append(channels, fmt.Sprint("market-", market+1))
	}
	return framework.Layout{
		Encoding: s.Encoding,
		Channels: channels,
		Window:   s.Window,
		Unscaled: len(channels) - len(prices),
	}
}

// Reach is the number of bars that a sample's prices come from.
func (s Settings) Reach() int {
	if s.Encoding == Returns || s.Encoding == Differences {
		return s.Window + 1
	}
	return s.Window
}

// Check refuses an encoding that the market has no data for.
func (s Settings) Check(market *framework.Market) error {
	if market.CloseOnly && s.Encoding == Standardised {
		return framework.Inputf("features.encoding: %s needs open, high and low, and the data has only closes; "+
			"use %s, %s or %s, or %s for formulas alone", Standardised, Close, Returns, Differences, None)
	}
	return nil
}
