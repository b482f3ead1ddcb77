package nn

import "github.com/candlebench/candlebench/framework"

// Params are the parameters that every net has. A model embeds them.
type Params struct {
	Head
	Objective
	Schedule
	// gpu is nil until UseGPU is called.
	gpu *accelerator
}

// Head is the stack of dense layers in front of the output.
type Head struct {
	Hidden   []int   `json:"hidden" min:"1" max:"4096" help:"widths of the hidden dense layers"`
	Dropout  float64 `json:"dropout" min:"0" below:"1" help:"share of each layer's units dropped while training"`
	Residual bool    `json:"residual" help:"add a layer's input to its output, where the two are as wide"`
	Norm     bool    `json:"norm" help:"layer normalisation after each layer"`
}

// Link follows a layer with the residual link and the normalisation that the parameters ask for.
func (h Head) Link(g *Graph, input, output Signal) Signal {
	if h.Residual && g.err == nil && input.matches(output) {
		output = g.Add(input, output)
	}
	if h.Norm {
		output = g.Norm(output)
	}
	return output
}

// Objective says what a net learns.
type Objective struct {
	Output     framework.Output `json:"output" choices:"probability,return" help:"predict P(up), which is the default, or the label's return or rank"`
	Loss       string           `json:"loss" choices:"cross-entropy,mse,huber,correlation" help:"cross-entropy for a probability; for a return, mse unless it is set"`
	HuberDelta float64          `json:"huber_delta" above:"0" max:"100" help:"the error, in standard deviations of the label, beyond which Huber's loss is linear"`
}

// Schedule says how a net is trained.
type Schedule struct {
	Epochs       int              `json:"epochs" min:"1" max:"100000" help:"most passes over the training samples"`
	Patience     int              `json:"patience" min:"0" max:"100000" help:"epochs with no gain on the validation part before training stops and the best epoch is kept, after a warm-up; 0 for no early stopping"`
	StopBy       framework.StopBy `json:"stop_by" choices:"loss,ic,icir" help:"what counts as a gain on the validation part"`
	Batch        int              `json:"batch" min:"1" max:"1048576" help:"samples in each step of the optimiser"`
	LearningRate float64          `json:"learning_rate" above:"0" max:"1" help:"step size of the Adam optimiser"`
	WeightDecay  float64          `json:"weight_decay" min:"0" max:"100" help:"each step shrinks the weights by this times the learning rate, as in AdamW"`
	Averaging    float64          `json:"averaging" min:"0" max:"100000" help:"validate and keep a moving average of the weights, over about this many epochs; 0 for none"`
}

// Defaults returns the papers' head and the usual schedule.
func Defaults() Params {
	return Params{
		Head:      Head{Hidden: []int{64, 64}, Dropout: 0.5},
		Objective: Objective{HuberDelta: 1},
		Schedule:  Schedule{Epochs: 20, Patience: 3, StopBy: framework.ByLoss, Batch: 256, LearningRate: 0.001},
	}
}

// check refuses parameters that do not go together.
func (p Params) check() error {
	switch classifies := p.loss() == crossEntropyLoss; {
	case classifies && p.Output == framework.Return:
		return framework.Inputf("loss: cross-entropy learns a probability, and output is return; " +
			"use mse, huber or correlation")
	case !classifies && p.Output != framework.Return:
		return framework.Inputf("loss: %s learns a return or a rank; add output: return", p.Loss)
	case p.WeightDecay*p.LearningRate >= 1:
		return framework.Inputf("weight_decay times learning_rate is %v, so each step would wipe out the weights; "+
			"keep it well below 1", p.WeightDecay*p.LearningRate)
	}
	return nil
}
