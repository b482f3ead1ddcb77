package plugintest

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
)

// Market describes synthetic examples.
type Market struct {
	// Pattern is "candle" or "reversal". Effect is its strength: 0 for noise, and 1 for one that is easily found.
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
	// Noise stands in for the columns of the user's files.
	columns := map[string][][]float64{}
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range settings.Columns {
		for _, series := range prices.Series {
			values := make([]float64, len(series.Bars))
			for i := range values {
				values[i] = random.NormFloat64()
			}
			columns[name] = append(columns[name], values)
		}
	}
	grid := dataset.NewGrid(prices)
	labels := dataset.NewLabels(grid, dataset.DefaultLabel, 1)
	table := features.Build(prices, settings, columns)
	return dataset.NewSet(grid, table, settings.Reach()).Where(labels.Known).Examples(labels, 0)
}

// Slice returns examples from to to-1, sharing memory.
func Slice(e framework.Examples, from, to int) framework.Examples {
	part := framework.Examples{Samples: e.Slice(from, to), Classes: e.Classes[from:to], Returns: e.Returns[from:to]}
	if e.Weights != nil {
		part.Weights = e.Weights[from:to]
	}
	return part
}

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
