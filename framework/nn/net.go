// Package nn defines, trains and scores small neural networks.
//
// A net is a Gorgonia graph that Gorgonia differentiates. Its nodes are fused Ops on package simd's kernels,
// run in graph order without a tape machine; stock Gorgonia operations can be mixed in. After Params.UseGPU,
// the same graph is compiled into a kernel of package gpu.
package nn

import (
	"context"
	"fmt"

	"github.com/candlebench/candlebench/framework"
)

// Net is a framework.Model and a framework.Checker.
type Net struct {
	Params
	// Front, if not nil, adds the layers between the window and the head. It must add the same ones each time.
	Front func(g *Graph, window Signal) Signal
}

// Check refuses a layout that the net cannot take, or a net too large to train. On a GPU, it also compiles
// the net's kernel and tests that.
func (n Net) Check(layout framework.Layout) error {
	if n.gpu != nil {
		_, err := n.compile(layout)
		return err
	}
	_, err := n.Graph(layout, Mode{Rows: chunkRows, Training: true})
	return err
}

var errNoSamples = framework.Inputf("there are no samples to train on; lengthen the training period")

// Fit trains the net with Adam on its loss, times the examples' weights if they have any.
func (n Net) Fit(ctx context.Context, data framework.Training) (framework.Fitted, error) {
	if data.Train.Len() == 0 {
		return framework.Fitted{}, errNoSamples
	}
	if n.gpu != nil {
		return n.fitOnGPU(ctx, data)
	}
	t, err := newTrainer(n, data)
	if err != nil {
		return framework.Fitted{}, err
	}
	return t.fit(ctx)
}

// Load reads the state that Fit gave for the same parameters.
func (n Net) Load(saved []byte) (framework.Scorer, error) {
	s, err := decodeState(saved)
	if err != nil {
		return nil, fmt.Errorf("cannot load the net: %w", err)
	}
	g, err := n.Graph(s.layout(), Mode{Rows: scoringRows})
	if err != nil {
		return nil, err
	}
	if s.Fingerprint != g.fingerprint() || len(s.weights) != g.size {
		return nil, fmt.Errorf("cannot load the net: it was fitted with other layers than %s", g.describe())
	}
	if n.gpu != nil {
		return &gpuScorer{net: n, fitted: s}, nil
	}
	scorer := newScorer(n, g, s.weights)
	scorer.units = s.Units
	return scorer, nil
}
