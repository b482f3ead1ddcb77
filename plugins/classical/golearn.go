package classical

import (
	"errors"
	"fmt"

	"github.com/candlebench/candlebench/framework/sdk"
)

func golearnModels() []sdk.Definition {
	return []sdk.Definition{
		sdk.Define("golearn-knn", "golearn's nearest neighbours: slow, and its scores are only 0 or 1.",
			golearnKNN{K: 15},
			sdk.Independent, sdk.TrainSamples(1_000)),
		sdk.Define("golearn-forest", "golearn's random forest: slow, and cannot be seeded.",
			golearnForest{Trees: 20, Features: 9},
			sdk.Independent, sdk.TrainSamples(5_000),
			sdk.Caveat("golearn's forest cannot be seeded, so its figures change from run to run, "+
				"and the best of several runs would flatter it.")),
	}
}

type golearnKNN struct {
	golearnBuild
	K int `json:"k" min:"1" max:"999" help:"the number of neighbours that vote; odd"`
}

func (m golearnKNN) Validate() error {
	if m.K%2 == 0 {
		return fmt.Errorf("k is %d, and golearn breaks a tied vote at random; use an odd number", m.K)
	}
	return nil
}

type golearnForest struct {
	golearnBuild
	Trees    int `json:"trees" min:"1" max:"500" help:"the number of trees"`
	Features int `json:"features_per_tree" min:"2" max:"100" help:"values of the window drawn for each tree, which splits on each at most once along a path"`
}

func (m golearnForest) Check(layout sdk.Layout) error {
	if layout.Width() < 2 {
		return errors.New("golearn's trees cannot split on a single value; use classical/forest, or more features")
	}
	return m.golearnBuild.Check(layout)
}
