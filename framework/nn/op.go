package nn

import (
	"fmt"
	"hash"
	"hash/crc32"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Kernel is the work of one fused node.
type Kernel interface {
	// Run computes out from the node's inputs, which it must not change. Out starts as zeros and is the same
	// memory on every call. After the first call it should allocate nothing. Each thread runs a graph of
	// its own on some of the rows, so the result must not depend on earlier calls.
	Run(out []float32, in [][]float32)
}

// Differentiable is a Kernel that can be trained through.
type Differentiable interface {
	// Backward adds nodes that turn the output's gradient into each input's.
	// Those that are not needed are never run.
	Backward(g *Graph, in gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes
}

// Accumulator is a Kernel that can add its result to out, which saves a pass over a weight's gradient.
type Accumulator interface {
	Accumulate(out []float32, in [][]float32)
}

// Op makes a Kernel a Gorgonia operation.
type Op struct {
	Kernel Kernel
	graph  *Graph
	name   string
	inputs []hm.Type
	shape  tensor.Shape
}

var _ gorgonia.SDOp = (*Op)(nil)

// Arity is the number of inputs.
func (op *Op) Arity() int { return len(op.inputs) }

// Type is the function type from the inputs to the result.
func (op *Op) Type() hm.Type {
	var result hm.Type = tensor.Float32
	if len(op.shape) > 0 {
		result = gorgonia.TensorType{Dims: len(op.shape), Of: tensor.Float32}
	}
	return hm.NewFnType(append(op.inputs[:len(op.inputs):len(op.inputs)], result)...)
}

// InferShape is the result's shape.
func (op *Op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) { return op.shape.Clone(), nil }

// Do lets Gorgonia's own machines run the kernel.
func (op *Op) Do(inputs ...gorgonia.Value) (gorgonia.Value, error) {
	var in [][]float32
	for _, input := range inputs {
		in = append(in, floatsOf(input))
	}
	out := make([]float32, sizeOf(op.shape))
	op.Kernel.Run(out, in)
	return valueOf(out, op.shape), nil
}

// DiffWRT says that gradients flow to every input but the labels.
func (op *Op) DiffWRT(inputs int) []bool {
	flows := make([]bool, inputs)
	_, loss := op.Kernel.(*Loss)
	for i := range flows {
		flows[i] = !loss || i == 0
	}
	return flows
}

// SymDiff is how Gorgonia differentiates the kernel.
func (op *Op) SymDiff(in gorgonia.Nodes, out, grad *gorgonia.Node) (gorgonia.Nodes, error) {
	kernel, ok := op.Kernel.(Differentiable)
	if !ok {
		return nil, fmt.Errorf("%s lies between a weight and the loss, but has no Backward method", op)
	}
	grads := kernel.Backward(op.graph, in, out, grad)
	return grads, op.graph.err
}

// ReturnsPtr is false: Do returns a new value.
func (*Op) ReturnsPtr() bool { return false }

// CallsExtern is false: there is no cgo.
func (*Op) CallsExtern() bool { return false }

// OverwritesInput is -1, for none.
func (*Op) OverwritesInput() int { return -1 }

// WriteHash writes what tells this Op from the others.
func (op *Op) WriteHash(h hash.Hash) { h.Write([]byte(op.name)) }

// Hashcode is a hash of the same.
func (op *Op) Hashcode() uint32 { return crc32.ChecksumIEEE([]byte(op.name)) }

func (op *Op) String() string { return op.name }

func sizeOf(shape tensor.Shape) int { return max(1, shape.TotalSize()) }

// valueOf shares data's memory, unless it is a scalar.
func valueOf(data []float32, shape tensor.Shape) gorgonia.Value {
	if len(shape) == 0 {
		return gorgonia.NewF32(data[0])
	}
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data))
}

// floatsOf is nil for a value of another type.
func floatsOf(value gorgonia.Value) []float32 {
	if t, ok := value.(tensor.Tensor); ok {
		value = tensor.Materialize(t)
	}
	if scalar, ok := value.Data().(float32); ok {
		return []float32{scalar}
	}
	data, _ := value.Data().([]float32)
	return data
}
