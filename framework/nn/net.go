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

// Params are the parameters that every net has. A model embeds them.
type Params struct {
	Head
	Schedule
	// gpu is nil until UseGPU is called.
	gpu *accelerator
}

// Head is the stack of dense layers in front of the two-class softmax.
type Head struct {
	Hidden  []int   `json:"hidden" min:"1" max:"4096" help:"widths of the hidden dense layers"`
	Dropout float64 `json:"dropout" min:"0" below:"1" help:"share of each layer's units dropped while training"`
}

// Schedule says how a net is trained.
type Schedule struct {
	Epochs       int     `json:"epochs" min:"1" max:"100000" help:"most passes over the training samples"`
	Patience     int     `json:"patience" min:"0" max:"100000" help:"epochs without a lower validation loss before training stops and the best epoch is kept, after a warm-up; 0 for no early stopping"`
	Batch        int     `json:"batch" min:"1" max:"1048576" help:"samples in each step of the optimiser"`
	LearningRate float64 `json:"learning_rate" above:"0" max:"1" help:"step size of the Adam optimiser"`
}

// Defaults returns the papers' head and the usual schedule.
func Defaults() Params {
	return Params{
		Head:     Head{Hidden: []int{64, 64}, Dropout: 0.5},
		Schedule: Schedule{Epochs: 20, Patience: 3, Batch: 256, LearningRate: 0.001},
	}
}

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

// Fit trains the net with Adam on cross-entropy, times the examples' weights if they have any.
func (n Net) Fit(ctx context.Context, data framework.Training) (framework.Fitted, error) {
	if data.Train.Len() == 0 {
		return framework.Fitted{}, framework.Inputf("there are no samples to train on; lengthen the training period")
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
	return newScorer(n, g, s.weights), nil
}
