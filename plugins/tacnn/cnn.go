package tacnn

import (
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn"
	"github.com/candlebench/candlebench/framework/sdk"
)

// CNN slides learned filters along the window, in front of the dense layers.
type CNN struct {
	FilterDays int `json:"filter_days" min:"1" max:"1000" help:"bars that each filter spans; at most features.window"`
	Filters    int `json:"filters" min:"1" max:"1024" help:"number of filters"`
	nn.Params
}

func (m CNN) net() nn.Net { return nn.Net{Params: m.Params, Front: m.front} }

func (m CNN) front(g *nn.Graph, window nn.Signal) nn.Signal {
	if m.FilterDays > window.Steps {
		g.Fail(framework.Inputf("filter_days is %d but features.window is %d; shorten the filter or lengthen the window", m.FilterDays, window.Steps))
	}
	return g.Conv(window, m.Filters, m.FilterDays, m.Dropout)
}

// Check refuses filters longer than the window, and a net too large to train.
func (m CNN) Check(layout sdk.Layout) error { return m.net().Check(layout) }

// Fit trains the net.
func (m CNN) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	return m.net().Fit(ctx, data)
}

// Load reads a fitted net.
func (m CNN) Load(state []byte) (sdk.Scorer, error) { return m.net().Load(state) }
