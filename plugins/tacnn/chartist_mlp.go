package tacnn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework/nn"
	"github.com/candlebench/candlebench/framework/sdk"
)

// ChartistMLP slides fixed templates along the window, in front of the dense layers.
type ChartistMLP struct {
	Selection
	nn.Params
}

func (m ChartistMLP) net() nn.Net { return nn.Net{Params: m.Params, Front: m.front} }

func (m ChartistMLP) front(g *nn.Graph, window nn.Signal) nn.Signal {
	templates, err := m.Choose()
	g.Fail(err)
	var filters [][][]float64
	for _, template := range templates {
		// A shape has length 1, and a standardised template variance 1.
		shape := template.Shape()
		floats.Scale(math.Sqrt(float64(len(shape))), shape)
		filters = append(filters, slices.Collect(slices.Chunk(shape, 4)))
	}
	return g.Correlate(window, filters)
}

// Check refuses a window that the templates cannot be matched against, and a net too large to train.
func (m ChartistMLP) Check(layout sdk.Layout) error {
	if err := m.Selection.Check(layout); err != nil {
		return err
	}
	return m.net().Check(layout)
}

// Fit trains the dense layers.
func (m ChartistMLP) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	fitted, err := m.net().Fit(ctx, data)
	if err != nil {
		return fitted, err
	}
	return m.exhibiting(fitted)
}

// Load reads a fitted net.
func (m ChartistMLP) Load(state []byte) (sdk.Scorer, error) { return m.net().Load(state) }
