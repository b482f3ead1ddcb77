package trees

import (
	"context"
	"errors"
	"fmt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk"
)

type boosting struct {
	Trees        int        `json:"trees" min:"1" max:"10000" help:"the most trees"`
	LearningRate float64    `json:"learning_rate" above:"0" max:"1" help:"the share of each tree's correction that is taken"`
	Leaves       int        `json:"leaves" min:"2" max:"4096" help:"the most leaves in a tree"`
	MinLeaf      int        `json:"min_leaf" min:"1" max:"100000000" help:"the fewest examples in a leaf"`
	Depth        int        `json:"depth" min:"0" max:"1000" help:"the most splits from root to leaf; 0 for no limit"`
	L1           float64    `json:"l1" min:"0" max:"1000000000" help:"the penalty on the sizes of the leaves' values"`
	L2           float64    `json:"l2" min:"0" max:"1000000000" help:"the penalty on the squares of the leaves' values"`
	MinGain      float64    `json:"min_gain" min:"0" max:"1000000000" help:"the least that a split must gain"`
	Subsample    float64    `json:"subsample" above:"0" max:"1" help:"the share of the examples that each tree is grown on"`
	FeatureShare float64    `json:"feature_share" above:"0" max:"1" help:"the share of the window's values that each tree may use"`
	Features     int        `json:"max_features" min:"0" max:"1000000" help:"values of the window tried at each split; 0 for all"`
	Patience     int        `json:"patience" min:"0" max:"10000" help:"trees with no gain on the validation part before stopping; 0 keeps all"`
	MinTrees     *int       `json:"min_trees" min:"1" max:"10000" help:"the fewest trees that early stopping keeps; by default, as many as patience"`
	StopBy       sdk.StopBy `json:"stop_by" choices:"loss,ic,icir" help:"what counts as a gain on the validation part"`
	Output       sdk.Output `json:"output" choices:"probability,return" help:"predict P(up), or the label's return or rank"`
	Loss         string     `json:"loss" choices:"cross-entropy,mse,lambdarank" help:"cross-entropy for a probability; for a return, mse unless it is set"`
	Clip         float64    `json:"clip" min:"0" below:"0.5" help:"with mse, the share of the returns at each end that is clipped"`
	Top          int        `json:"top" min:"1" max:"100000" help:"with lambdarank, the places at the top of each date's ranking that count"`
}

var usualBoosting = boosting{
	Trees: 100, LearningRate: 0.1, Leaves: 31, MinLeaf: 20, Subsample: 1, FeatureShare: 1,
	Patience: 20, StopBy: framework.ByLoss, Output: sdk.Probability, Clip: 0.01, Top: 30,
}

const lambdarank = "lambdarank"

// Validate implements part.Validator.
func (b boosting) Validate() error {
	switch classifies := b.Loss == "cross-entropy"; {
	case classifies && b.Output == sdk.Return:
		return errors.New("loss: cross-entropy learns a probability, and output is return; use mse or lambdarank")
	case !classifies && b.Loss != "" && b.Output != sdk.Return:
		return fmt.Errorf("loss: %s learns a return or a rank; add output: return", b.Loss)
	}
	return nil
}

func (b boosting) link() link {
	if b.Output == sdk.Return {
		return identityLink
	}
	return logisticLink
}

// Check refuses a model whose histograms would take more than a gigabyte.
func (b boosting) Check(layout sdk.Layout) error {
	const mostHistograms = 1 << 30 / (bins * 8)
	if most := mostHistograms / layout.Width(); b.Leaves > most {
		return framework.Inputf("leaves is %d, but samples of %d values allow at most %d: "+
			"use fewer leaves or channels, or a shorter window",
			b.Leaves, layout.Width(), most)
	}
	return nil
}

// Fit adds trees one at a time, sharing the work of each between the threads.
func (b boosting) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	s, err := newBooster(ctx, b, data)
	if err != nil {
		return sdk.Fitted{}, err
	}
	grown, err := s.boost(ctx, data.Train.Weights, s.allFeatures(), data.Progress)
	if err != nil {
		return sdk.Fitted{}, err
	}
	return grown.fitted(data.Train.Layout)
}

// Load reads fitted trees.
func (b boosting) Load(state []byte) (sdk.Scorer, error) { return load(state, b.link()) }
