package plugintest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// Market describes synthetic examples.
type Market struct {
	// Pattern is "candle", "reversal" or "peers". Effect is its strength: 0 for noise, and 1 is easily found.
	Pattern string
	Effect  float64
	// Each symbol has an example on each day.
	Symbols, Days int
	Window        int
}

// Examples generates the market, the same each time, and gives it the default features and labels.
// It panics unless the market has a few symbols and days.
func (m Market) Examples() framework.Examples { return m.examples(features.Default) }

func (m Market) examples(settings features.Settings) framework.Examples {
	settings.Window = m.Window
	spec := &market.Synthetic{Symbols: m.Symbols, Bars: m.Days + settings.Reach(), Effect: m.Effect, Pattern: m.Pattern}
	prices, _, err := market.Load(context.Background(), market.Settings{Synthetic: spec}, 1)
	if err != nil {
		panic(fmt.Sprintf("plugintest: %+v: %v", m, err))
	}
	prices.Benchmark = &prices.Series[0]
	compiled, err := settings.Compile()
	var table *features.Table
	if err == nil {
		engine := formula.NewEngine(prices, standIns(prices, compiled.All().Values(), settings.Groups))
		table, err = features.Build(context.Background(), engine, settings)
	}
	if err != nil {
		panic(fmt.Sprintf("plugintest: features: %v", err))
	}
	grid := dataset.NewGrid(prices)
	labels := dataset.NewLabels(grid, dataset.DefaultLabel, 1)
	examples := dataset.NewSet(grid, table, settings.Reach()).Where(labels.Known).Examples(labels, 0)
	// The first days set the scaling, so that a longer market begins with the same values.
	if scaling := settings.FitScaling(examples.Slice(0, min(examples.Len(), 20*m.Symbols)), false); scaling != nil {
		scaling.Apply(examples.Values, len(examples.Channels))
	}
	return examples
}

// standIns takes the place of the user's columns: three categories for a group, and noise for any other.
func standIns(prices *framework.Market, read []formula.Formula, groups []string) map[string]framework.Field {
	fields := map[string]framework.Field{}
	for i, name := range formula.Fields(read...) {
		var field framework.Field
		if slices.Contains(groups, name) {
			field.Categories = framework.Categories{"first", "second", "third"}
		}
		for symbol, series := range prices.Series {
			random := rand.New(rand.NewPCG(uint64(i), uint64(symbol)))
			values := slices.Repeat([]float64{float64(symbol % 3)}, len(series.Bars))
			for bar := 0; field.Categories == nil && bar < len(values); bar++ {
				values[bar] = random.NormFloat64()
			}
			field.Values = append(field.Values, values)
		}
		fields[name] = field
	}
	return fields
}

// Slice returns examples from to to-1, sharing memory.
func Slice(e framework.Examples, from, to int) framework.Examples { return e.Part(from, to) }

// AUC is the chance that an up example outscores a down one.
func AUC(scores []float64, classes []uint8) float64 {
	outcomes := stats.Outcomes{Scores: scores, Classes: classes, Steps: make([]int32, len(scores)), Horizon: 1}
	return float64(outcomes.Classify().AUC)
}

// every lists up to n places, evenly spread over a length.
func every(n, length int) []int32 {
	places := make([]int32, min(n, length))
	for i := range places {
		places[i] = int32(i * length / len(places))
	}
	return places
}
