// Package nntest checks that a net learns what is there and nothing else.
package nntest

import (
	"math"
	"testing"

	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/features"
	"github.com/candlebench/candlebench/framework/market"
	"github.com/candlebench/candlebench/framework/sdk"
)

// Learns fits, saves and loads a model on windows of five bars of two synthetic markets. It must call the later
// moves of the one with the planted pattern, and must not beat a coin on the other.
func Learns(t *testing.T, definition sdk.Definition, params, pattern string) {
	t.Helper()
	model, err := definition.New([]byte(params))
	check(t, err)
	if planted, noise := accuracy(t, model, pattern, 1), accuracy(t, model, pattern, 0); planted < 0.6 || math.Abs(noise-0.5) > 0.04 {
		t.Errorf("%s %s: accuracy %.3f with the %s effect, and %.3f in noise", definition.Info.Name, params, planted, pattern, noise)
	}
}

func accuracy(t *testing.T, model sdk.Model, pattern string, effect float64) float64 {
	const bars, split = 1400, 1000
	m, _, err := market.Load(t.Context(), market.Settings{Synthetic: &market.Synthetic{Symbols: 15, Bars: bars, Effect: effect, Pattern: pattern}}, 1)
	check(t, err)
	grid, settings := dataset.NewGrid(m), features.Default
	settings.Window = 5
	labels := dataset.NewLabels(grid, dataset.DefaultLabel, 1)
	set := dataset.NewSet(grid, features.Build(m, settings, nil), settings.Reach()).Where(labels.Known)
	part := func(from, to int) sdk.Examples {
		return set.Within(grid.Rows(dataset.Range{From: from, To: to})).Examples(labels, 0)
	}
	fitted, err := model.Fit(t.Context(), sdk.Training{Train: part(0, split-1), Seed: 1, Progress: func(float64) {}})
	check(t, err)
	scorer, err := model.Load(fitted.State)
	check(t, err)
	test, right := part(split, bars), 0.0
	scores, err := scorer.Score(t.Context(), test.Samples)
	check(t, err)
	for i, score := range scores {
		if score > 0.5 == (test.Classes[i] == 1) {
			right++
		}
	}
	return right / float64(len(scores))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
