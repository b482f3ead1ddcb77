// Package wholeday is the family of nets that see all of a day's stocks together.
package wholeday

import (
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn"
	"github.com/candlebench/candlebench/framework/sdk"
)

// Models lists the family's models.
func Models() []sdk.Definition {
	usual := Params{Encoder: "dense", Recurrence: nn.Recurrence{Units: 32, Layers: 1}, Params: nn.Defaults()}
	usual.Hidden, usual.Dropout = []int{32}, 0.1
	return []sdk.Definition{
		sdk.Define("mixer", "mixes a day's stocks through a few learned market states, at linear cost",
			Mixer{8, usual}, sdk.WholeDates, sdk.Weighted),
		sdk.Define("attention", "lets each stock attend to all the others of its day",
			Attention{2, usual}, sdk.WholeDates, sdk.Weighted),
	}
}

// Params are the parameters that the whole family has.
type Params struct {
	Encoder string `json:"encoder" choices:"dense,gru,lstm" help:"the kind of layers that sum up each stock's own window"`
	nn.Recurrence
	nn.Params
}

// withPeers is a net whose dense layers read each stock's summary, beside what it takes from those of its peers.
func (p Params) withPeers(peers func(g *nn.Graph, stock nn.Signal) nn.Signal) nn.Net {
	return nn.Net{Params: p.Params, Front: func(g *nn.Graph, window nn.Signal) nn.Signal {
		stock := p.encode(g, window)
		// Stocks are matched by their products, which needs them on one scale. With norm they are already.
		if !p.Norm {
			stock = g.Norm(stock)
		}
		return g.Join(stock, peers(g, stock))
	}}
}

func (p Params) encode(g *nn.Graph, x nn.Signal) nn.Signal {
	layers := p.Layers
	if p.Encoder != "dense" {
		x = p.Stack(g, x, p.Encoder, p.Head)
		layers = x.Steps - 1 // Attention gives a second step, and a dense layer makes one of the two.
	} else if p.Attention {
		g.Fail(framework.Inputf("attention over time needs encoder: gru or lstm"))
	}
	for range layers {
		x = p.Link(g, x, g.Dense(x, p.Units, p.Dropout))
	}
	return x
}

// Mixer gives each stock a blend of a few states of the market.
type Mixer struct {
	States int `json:"states" min:"1" max:"256" help:"number of market states"`
	Params
}

func (m Mixer) net() nn.Net {
	return m.withPeers(func(g *nn.Graph, stock nn.Signal) nn.Signal { return g.Mix(stock, m.States) })
}

// Attention gives each stock a blend of its peers.
type Attention struct {
	Heads int `json:"heads" min:"1" max:"64" help:"ways in which a stock chooses among its peers; it must divide units"`
	Params
}

func (m Attention) net() nn.Net {
	return m.withPeers(func(g *nn.Graph, stock nn.Signal) nn.Signal { return g.AttendAcross(stock, m.Units, m.Heads) })
}

// Check refuses a net too large to train.
func (m Mixer) Check(layout sdk.Layout) error { return m.net().Check(layout) }

// Fit trains the net.
func (m Mixer) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	return m.net().Fit(ctx, data)
}

// Load reads a fitted net.
func (m Mixer) Load(state []byte) (sdk.Scorer, error) { return m.net().Load(state) }

// Check refuses heads that do not divide the units, and a net too large to train.
func (m Attention) Check(layout sdk.Layout) error { return m.net().Check(layout) }

// Fit trains the net.
func (m Attention) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	return m.net().Fit(ctx, data)
}

// Load reads a fitted net.
func (m Attention) Load(state []byte) (sdk.Scorer, error) { return m.net().Load(state) }
