package nn

import (
	"math/rand/v2"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// planted returns windows of noise whose class is up when the last bar's last channel is above the first bar's first.
func planted(n, window, channels int, seed uint64) framework.Examples {
	random := rand.New(rand.NewPCG(seed, 1))
	table := &framework.Table{Layout: framework.Layout{Window: window, Channels: make([]string, channels)}}
	for range (n + window) * channels {
		table.Values = append(table.Values, float32(10+2*random.NormFloat64()))
	}
	e := framework.Examples{
		Samples: framework.Samples{Table: table, Times: make([]framework.Time, n), Symbols: make([]int32, n)},
		Returns: make([]float32, n),
	}
	for i, row := range random.Perm(n) {
		e.Rows = append(e.Rows, int32(row+window-1))
		e.Shift = append(e.Shift, 9.9+random.Float32()/5)
		e.Scale = append(e.Scale, 0.4+random.Float32()/5)
		e.Classes = append(e.Classes, 0)
		raw := e.Raw(i)
		e.Returns[i] = 0.003 + (raw[len(raw)-1]-raw[0])/100
		if raw[len(raw)-1] > raw[0] {
			e.Classes[i] = 1
		}
	}
	return e
}

// dated deals examples out to dates, whose sizes go round a list.
func dated(e framework.Examples, sizes ...int) framework.Examples {
	for i, date := 0, 0; i < e.Len(); date++ {
		for end := min(e.Len(), i+sizes[date%len(sizes)]); i < end; i++ {
			e.Times[i] = framework.Time(date) * framework.Day
		}
	}
	return e
}

func learning(loss string, n Net) Net {
	n.Output, n.Loss = framework.Return, loss
	return n
}

// linked gives a net's dense layers residual links and normalisation.
func linked(n Net) Net {
	n.Residual, n.Norm = true, true
	return n
}

func fronted(front func(g *Graph, x Signal) Signal, n Net) Net {
	n.Front = front
	return n
}

// attentive has stacked recurrent layers, linked, and attends over their steps.
func attentive(units int, n Net) Net {
	return fronted(func(g *Graph, x Signal) Signal {
		x = g.Norm(g.GRUSteps(x, units))
		x = g.Add(x, g.LSTMSteps(x, units))
		return g.Join(g.AttendOverTime(x), x)
	}, n)
}

func mixer(units, states int, n Net) Net {
	return fronted(func(g *Graph, x Signal) Signal {
		x = g.Norm(g.Dense(x, units, 0))
		return g.Join(x, g.Mix(x, states))
	}, n)
}

func across(units, heads int, n Net) Net {
	return fronted(func(g *Graph, x Signal) Signal {
		x = g.Norm(g.Dense(x, units, 0))
		return g.Join(x, g.AttendAcross(x, units, heads))
	}, n)
}

func training(train, validation framework.Examples) framework.Training {
	return framework.Training{Train: train, Validation: validation, Seed: 1, Progress: func(float64) {}}
}

func mlp(dropout float64, hidden ...int) Net {
	n := Net{Params: Defaults()}
	n.Head = Head{Hidden: hidden, Dropout: dropout}
	return n
}

func cnn(filters, span int, dropout float64, hidden ...int) Net {
	n := mlp(dropout, hidden...)
	n.Front = func(g *Graph, x Signal) Signal { return g.Conv(x, filters, span, dropout) }
	return n
}

func rnn(layer func(*Graph, Signal, int) Signal, units int, n Net) Net {
	front := n.Front
	n.Front = func(g *Graph, x Signal) Signal {
		if front != nil {
			x = front(g, x)
		}
		return layer(g, x, units)
	}
	return n
}

func lstm(units int, n Net) Net { return rnn((*Graph).LSTM, units, n) }
func gru(units int, n Net) Net  { return rnn((*Graph).GRU, units, n) }

// stacked is a CNN with two layers of filters.
func stacked(filters, span int, dropout float64, hidden ...int) Net {
	n := mlp(dropout, hidden...)
	n.Front = func(g *Graph, x Signal) Signal { return Filtering{span, filters}.Apply(g, x, 2, dropout) }
	return n
}

// someFilters have different lengths, and leave out channels.
var someFilters = [][][]float64{{{1, -2}}, {{0.5, 0.25}, {-1}, {0, 3}}, {{0, 1}, {2, -1}}}

func fixed(filters [][][]float64, n Net) Net {
	n.Front = func(g *Graph, x Signal) Signal { return g.Correlate(x, filters) }
	return n
}

func onEachPath(t *testing.T, test func(t *testing.T)) {
	simd.EachPath(func(name string) { t.Run(name, test) })
}

// must takes a result that the test cannot go on without.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
