// Package mlp is the family of multilayer perceptrons.
package mlp

import (
	"context"

	"github.com/candlebench/candlebench/framework/nn"
	"github.com/candlebench/candlebench/framework/sdk"
)

// Models lists the family's models.
func Models() []sdk.Definition {
	return []sdk.Definition{
		sdk.Define("mlp", "dense layers on all the values of the window", MLP{nn.Defaults()}, sdk.GPU, sdk.Weighted),
	}
}

// MLP feeds the window straight to the dense layers.
type MLP struct{ nn.Params }

func (m MLP) net() nn.Net { return nn.Net{Params: m.Params} }

// Check refuses a net too large to train.
func (m MLP) Check(layout sdk.Layout) error { return m.net().Check(layout) }

// Fit trains the net.
func (m MLP) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	return m.net().Fit(ctx, data)
}

// Load reads a fitted net.
func (m MLP) Load(state []byte) (sdk.Scorer, error) { return m.net().Load(state) }
