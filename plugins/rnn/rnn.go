// Package rnn is the family of recurrent nets.
package rnn

import (
	"context"

	"github.com/candlebench/candlebench/framework/nn"
	"github.com/candlebench/candlebench/framework/sdk"
)

// Models lists the family's models.
func Models() []sdk.Definition {
	usual := Params{Recurrence: nn.Recurrence{Units: 8, Layers: 1}, Params: nn.Defaults()}
	return []sdk.Definition{
		sdk.Define("lstm", "long short-term memory layers, then dense layers", LSTM{usual}, sdk.GPU, sdk.Weighted),
		sdk.Define("gru", "layers of gated recurrent units, then dense layers", GRU{usual}, sdk.GPU, sdk.Weighted),
		sdk.Define("hybrid", "learned candlestick filters, recurrent layers, then dense layers",
			Hybrid{nn.Filtering{FilterDays: 1, Filters: 8}, "lstm", usual}, sdk.GPU, sdk.Weighted),
	}
}

// Params are the parameters that the whole family has.
type Params struct {
	nn.Recurrence
	nn.Params
}

func (p Params) recurring(cell string) nn.Net {
	front := func(g *nn.Graph, x nn.Signal) nn.Signal { return p.Stack(g, x, cell, p.Head) }
	return nn.Net{Params: p.Params, Front: front}
}

// LSTM feeds the last state of a long short-term memory to the dense layers.
type LSTM struct{ Params }

func (m LSTM) net() nn.Net { return m.recurring("lstm") }

// GRU feeds the last state of gated recurrent units to the dense layers.
type GRU struct{ Params }

func (m GRU) net() nn.Net { return m.recurring("gru") }

// Hybrid runs a recurrent layer over the output of learned filters.
type Hybrid struct {
	nn.Filtering
	Cell string `json:"cell" choices:"lstm,gru" help:"the kind of recurrent layer"`
	Params
}

func (m Hybrid) net() nn.Net {
	return nn.Net{Params: m.Params.Params, Front: func(g *nn.Graph, x nn.Signal) nn.Signal {
		return m.Stack(g, m.Apply(g, x, 1, m.Dropout), m.Cell, m.Head)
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
