package nn

import (
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/gpu"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// checkForGPU refuses the ways of training that have no kernel.
func (p Params) checkForGPU() error {
	var setting string
	switch {
	case p.loss() != crossEntropyLoss:
		setting = "output: return"
	case p.StopBy.NeedsScores():
		setting = "stop_by: " + string(p.StopBy)
	case p.WeightDecay > 0:
		setting = "weight_decay"
	case p.Averaging > 0:
		setting = "averaging"
	default:
		return nil
	}
	return framework.Inputf("the GPU back end has no kernel for %s", setting)
}

// chain lists the nodes from the window to the logits, and describes each as a layer of a GPU's kernel.
func (g *Graph) chain() (nodes gorgonia.Nodes, layers []gpu.Layer, err error) {
	for node := g.Logits; node != g.Input; node = g.Inputs(node)[0] {
		if !lowers(kernelOf(node)) {
			return nil, nil, framework.Inputf("the GPU back end has no kernel for the operation %v; it has Dense, "+
				"Linear, Conv, Correlate, and an LSTM or GRU that gives its last state", node.Op())
		}
		nodes = append(nodes, node)
	}
	slices.Reverse(nodes)
	channels := len(g.Layout.Channels)
	given := Block{Steps: g.Layout.Window, Channels: channels, Pitch: channels}
	for _, node := range nodes {
		layer, read := lower(kernelOf(node))
		if read != given {
			return nil, nil, framework.Inputf("the GPU back end cannot run %v, "+
				"whose input has been given another shape than the layer before gave it", node.Op())
		}
		layers = append(layers, layer)
		given = Block{Steps: read.Steps - layer.Span + 1, Channels: layer.Units, Pitch: simd.Pad(layer.Units)}
	}
	return nodes, layers, nil
}

func lowers(kernel Kernel) bool {
	switch k := kernel.(type) {
	case *Layer, Fixed:
		return true
	case *Recurrent:
		return !k.EveryStep
	}
	return false
}

// lower describes a layer for the GPU, and returns the shape of the signal that the layer reads.
func lower(kernel Kernel) (gpu.Layer, Block) {
	switch k := kernel.(type) {
	case *Recurrent:
		layer := gpu.Layer{Kind: gpu.GRU, Span: k.Steps, Units: k.Units}
		if k.LSTM {
			layer.Kind = gpu.LSTM
		}
		return layer, Block{Steps: k.Steps, Channels: k.Channels, Pitch: k.Pitch}
	case Fixed:
		layer, read := lower(k.Layer)
		layer.Kind = gpu.Fixed
		return layer, read
	}
	l := kernel.(*Layer)
	layer := gpu.Layer{Kind: gpu.Linear, Span: l.span, Units: l.Units, Dropout: l.Dropout}
	if l.ReLU {
		layer.Kind = gpu.Rectified
	}
	return layer, Block{Steps: l.input.Steps, Channels: l.input.Channels, Pitch: l.input.Pitch}
}

// weightMap moves weights between a graph's vector and a kernel's.
type weightMap struct {
	// pairs has the two places of each learned weight.
	pairs [][2]int32
	// constant is the kernel's vector with only the weights that are not learned, and learned marks the others.
	constant []float32
	learned  []bool
	size     int
}

func (g *Graph) mapWeights(nodes gorgonia.Nodes, plan *gpu.Plan) weightMap {
	p := weightMap{constant: make([]float32, plan.Weights), learned: make([]bool, plan.Weights), size: g.size}
	add := func(node *gorgonia.Node, place func(row, col int) int) {
		w := g.weightOf(node)
		cols := simd.Pad(w.Learned.Cols)
		for i := range w.places {
			j := place((i-w.Offset)/cols, (i-w.Offset)%cols)
			p.pairs = append(p.pairs, [2]int32{int32(i), int32(j)})
			p.learned[j] = true
		}
	}
	for i, node := range nodes {
		layer, weights := plan.Layers[i], g.Inputs(node)[1:]
		switch k := kernelOf(node).(type) {
		case *Layer:
			add(weights[0], layer.Input.Weight)
			add(weights[1], func(_, unit int) int { return layer.Input.Bias(unit) })
		case Fixed:
			for j, w := range k.Weights {
				p.constant[layer.Input.Weight(j/k.Layer.Cols, j%k.Layer.Cols)] = w
			}
		case *Recurrent:
			gate := 0
			for j, product := range k.products {
				add(weights[j], func(row, col int) int {
					return k.place(layer, product.from+row, (gate+col/k.Units)*simd.Pad(k.Units)+col%k.Units)
				})
				gate += product.gates
			}
		}
	}
	return p
}

// place finds the weight from a row of a frame's inputs to a unit of a gate.
func (r *Recurrent) place(layer gpu.Placed, row, unit int) int {
	switch {
	case row < r.Channels:
		return layer.Input.Weight(row, unit)
	case row == r.Channels:
		return layer.Input.Bias(unit)
	}
	return layer.State.Weight(row-r.Channels-1, unit)
}

func (g *Graph) weightOf(node *gorgonia.Node) *Weight {
	return g.Weights[slices.IndexFunc(g.Weights, func(w *Weight) bool { return w.Node == node })]
}

func (p weightMap) toGPU(weights []float32) []float32 {
	placed := slices.Clone(p.constant)
	for _, pair := range p.pairs {
		placed[pair[1]] = weights[pair[0]]
	}
	return placed
}

// fromGPU takes the results of a call that reads a vector from the card.
func (p weightMap) fromGPU(placed []float32, err error) ([]float32, error) {
	weights := simd.Make(p.size)
	for _, pair := range p.pairs {
		weights[pair[0]] = placed[pair[1]]
	}
	return weights, err
}
