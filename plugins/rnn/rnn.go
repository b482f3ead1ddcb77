// Package rnn is the family of recurrent nets.
package rnn

import (
	"context"

	"github.com/candlebench/candlebench/framework/nn"
	"github.com/candlebench/candlebench/framework/sdk"
)

// Models lists the family's models.
func Models() []sdk.Definition {
	usual := Params{Units: 8, Params: nn.Defaults()}
	return []sdk.Definition{
		sdk.Define("lstm", "a long short-term memory layer, then dense layers", LSTM{usual}, sdk.GPU, sdk.Weighted),
		sdk.Define("gru", "a layer of gated recurrent units, then dense layers", GRU{usual}, sdk.GPU, sdk.Weighted),
		sdk.Define("hybrid", "learned candlestick filters, a recurrent layer, then dense layers",
			Hybrid{nn.Filtering{FilterDays: 1, Filters: 8}, "lstm", usual}, sdk.GPU, sdk.Weighted),
	}
}

// Params are the parameters that the whole family has.
type Params struct {
	Units int `json:"units" min:"1" max:"1024" help:"width of the recurrent layer"`
	nn.Params
}

// LSTM feeds the last state of a long short-term memory to the dense layers.
type LSTM struct{ Params }

func (m LSTM) net() nn.Net {
	return nn.Net{
		Params: m.Params.Params,
		Front:  func(g *nn.Graph, x nn.Signal) nn.Signal { return g.LSTM(x, m.Units) },
	}
}

// GRU feeds the last state of gated recurrent units to the dense layers.
type GRU struct{ Params }

func (m GRU) net() nn.Net {
	return nn.Net{Params: m.Params.Params, Front: func(g *nn.Graph, x nn.Signal) nn.Signal { return g.GRU(x, m.Units) }}
}

// Hybrid runs a recurrent layer over the output of learned filters.
type Hybrid struct {
	nn.Filtering
	Cell string `json:"cell" choices:"lstm,gru" help:"the kind of recurrent layer"`
	Params
}

func (m Hybrid) net() nn.Net {
	return nn.Net{Params: m.Params.Params, Front: func(g *nn.Graph, x nn.Signal) nn.Signal {
		x = m.Apply(g, x, 1, m.Dropout)
		if m.Cell == "gru" {
			return g.GRU(x, m.Units)
		}
		return g.LSTM(x, m.Units)
	}}
}

// Check refuses a net too large to train.
func (m LSTM) Check(layout sdk.Layout) error { return m.net().Check(layout) }

// Fit trains the net.
func (m LSTM) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	return m.net().Fit(ctx, data)
}

// Load reads a fitted net.
func (m LSTM) Load(state []byte) (sdk.Scorer, error) { return m.net().Load(state) }

// Check refuses a net too large to train.
func (m GRU) Check(layout sdk.Layout) error { return m.net().Check(layout) }

// Fit trains the net.
func (m GRU) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	return m.net().Fit(ctx, data)
}

// Load reads a fitted net.
func (m GRU) Load(state []byte) (sdk.Scorer, error) { return m.net().Load(state) }

// Check refuses filters longer than the window, and a net too large to train.
func (m Hybrid) Check(layout sdk.Layout) error { return m.net().Check(layout) }

// Fit trains the net.
func (m Hybrid) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	return m.net().Fit(ctx, data)
}

// Load reads a fitted net.
func (m Hybrid) Load(state []byte) (sdk.Scorer, error) { return m.net().Load(state) }
