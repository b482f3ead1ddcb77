package tacnn

import (
	"context"

	"github.com/candlebench/candlebench/framework/nn"
	"github.com/candlebench/candlebench/framework/sdk"
)

// CNN slides learned filters along the window, in front of the dense layers.
type CNN struct {
	nn.Filtering
	Layers int `json:"layers" min:"1" max:"50" help:"layers of filters, each on the output of the one before"`
	nn.Params
}

func (m CNN) net() nn.Net { return nn.Net{Params: m.Params, Front: m.front} }

func (m CNN) front(g *nn.Graph, window nn.Signal) nn.Signal {
	return m.Apply(g, window, m.Layers, m.Dropout)
}

// Check refuses filters longer than the window, and a net too large to train.
func (m CNN) Check(layout sdk.Layout) error { return m.net().Check(layout) }

// Fit trains the net.
func (m CNN) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	return m.net().Fit(ctx, data)
}

// Load reads a fitted net.
func (m CNN) Load(state []byte) (sdk.Scorer, error) { return m.net().Load(state) }
