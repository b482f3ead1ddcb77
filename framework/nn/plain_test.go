package nn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework"
)

// plainLoss is the net in float64, by the textbook's loops. It takes from the graph only how the layers are joined,
// their sizes, where their weights are, and which units were dropped.
func plainLoss(t *trainer, weights []float64) (total float64) {
	p := plainNet{graph: t.graph, named: map[string][]float64{}}
	for _, w := range t.graph.Weights {
		for i := range w.places {
			p.named[w.Node.Name()] = append(p.named[w.Node.Name()], weights[i])
		}
	}
	for from, to := 0, len(t.views); from < len(t.views); from = to {
		if t.ends != nil {
			to = t.cut(from + 1)
		}
		window := plainSignal{channels: len(t.graph.Layout.Channels)}
		for _, view := range t.views[from:to] {
			var x []float64
			for _, v := range t.data.Train.Values[view.Start:][:t.graph.Layout.Width()] {
				x = append(x, float64((v-view.Shift)*view.Scale))
			}
			window.rows = append(window.rows, x)
		}
		p.values = map[*gorgonia.Node]plainSignal{t.graph.Input: window}
		var margins, targets, shares []float64
		for row, logits := range p.value(t.graph.Logits).rows {
			if target := float64(t.targets[from+row]); !math.IsNaN(target) {
				margins = append(margins, logits[1]-logits[0])
				targets = append(targets, target)
				shares = append(shares, 1)
				if t.shares != nil {
					shares[len(shares)-1] = float64(t.shares[from+row])
				}
			}
		}
		total += plainObjective(t.Objective, margins, targets, shares)
	}
	return total
}

func plainObjective(o Objective, margins, targets, weights []float64) (total float64) {
	if o.Loss == correlationLoss {
		if len(margins) < 2 {
			return floats.Sum(weights)
		}
		r := stat.BivariateMoment(1, 1, margins, targets, weights) /
			math.Sqrt((stat.Moment(2, margins, weights)+leastVariance)*stat.Moment(2, targets, weights))
		return floats.Sum(weights) * (1 - r)
	}
	for i, margin := range margins {
		switch miss := math.Abs(margin - targets[i]); {
		case o.Output != framework.Return:
			total += weights[i] * (math.Log(1+math.Exp(margin)) - targets[i]*margin)
		case o.Loss == huberLoss && miss > o.HuberDelta:
			total += weights[i] * (2*o.HuberDelta*miss - o.HuberDelta*o.HuberDelta)
		default:
			total += weights[i] * miss * miss
		}
	}
	return total
}

// plainSignal has no padding.
type plainSignal struct {
	rows     [][]float64
	channels int
}

func (x plainSignal) last(row int) []float64 { return x.rows[row][len(x.rows[row])-x.channels:] }

type plainNet struct {
	graph  *Graph
	named  map[string][]float64
	values map[*gorgonia.Node]plainSignal
}

func (p plainNet) value(node *gorgonia.Node) plainSignal {
	if known, ok := p.values[node]; ok {
		return known
	}
	if node.Op() == nil {
		cols := p.graph.weightOf(node).Learned.Cols
		return plainSignal{slices.Collect(slices.Chunk(p.named[node.Name()], cols)), cols}
	}
	var in []plainSignal
	for _, input := range p.graph.Inputs(node) {
		in = append(in, p.value(input))
	}
	var y plainSignal
	for row := range in[0].rows {
		var values []float64
		values, y.channels = p.row(kernelOf(node), in, row)
		y.rows = append(y.rows, values)
	}
	p.values[node] = y
	return y
}

func (p plainNet) row(kernel Kernel, in []plainSignal, row int) (y []float64, channels int) {
	x, channels := in[0].rows[row], in[0].channels
	switch k := kernel.(type) {
	case *Layer:
		return plainLayer(k, p.named, x, channels, row%p.graph.Rows), k.Units
	case *Recurrent:
		return plainRecurrent(k, p.named, x, channels), k.Units
	case Fixed:
		return plainCorrelate(x, channels), len(someFilters)
	case Sum:
		y = floats.AddTo(make([]float64, len(x)), x, in[1].rows[row])
	case Splice:
		for _, signal := range in {
			y = append(y, signal.last(row)...)
		}
	case *Norm:
		for step := range slices.Chunk(x, channels) {
			mean, variance := stat.PopMeanVariance(step, nil)
			for c, v := range step {
				y = append(y, (v-mean)/math.Sqrt(variance+1e-5)*(1+in[1].rows[0][c])+in[1].rows[1][c])
			}
		}
	case *TimeAttention:
		steps := slices.Collect(slices.Chunk(x, channels))
		y = plainAttention(in[1].rows[row], steps, steps, 1, 1/math.Sqrt(float64(channels)))
	case *Attention:
		y = plainAttention(x, in[1].rows, in[2].rows, k.Heads, float64(k.Scale))
	default: // The only stock operation in these tests
		for _, v := range x {
			y = append(y, math.Tanh(v))
		}
	}
	return y, channels
}

func plainAttention(query []float64, keys, values [][]float64, heads int, scale float64) []float64 {
	y := make([]float64, len(query))
	for head := range heads {
		own := func(x []float64) []float64 { return x[head*len(x)/heads : (head+1)*len(x)/heads] }
		var matches []float64
		for _, key := range keys {
			matches = append(matches, scale*floats.Dot(own(query), own(key)))
		}
		total := floats.LogSumExp(matches)
		for i, value := range values {
			floats.AddScaled(own(y), math.Exp(matches[i]-total), own(value))
		}
	}
	return y
}

// times is x × w.
func times(x, w []float64) []float64 {
	y := make([]float64, len(w)/len(x))
	for i, v := range w {
		y[i%len(y)] += x[i/len(y)] * v
	}
	return y
}

func plainLayer(l *Layer, named map[string][]float64, x []float64, channels, row int) (y []float64) {
	w, bias := named[l.Name+".weights"], named[l.Name+".bias"]
	for position, depth := 0, len(w)/l.Units; position*channels+depth <= len(x); position++ {
		for unit, sum := range times(x[position*channels:][:depth], w) {
			sum += bias[unit]
			if at := (row*l.Positions+position)*l.Cols + unit; l.ReLU {
				sum = max(sum, 0) / (1 - l.Dropout)
				if l.Dropout > 0 {
					sum *= float64(l.drops.keep[at/8] >> (at % 8) & 1)
				}
			}
			y = append(y, sum)
		}
	}
	return y
}

func plainRecurrent(l *Recurrent, named map[string][]float64, x []float64, channels int) (states []float64) {
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	n, bias := l.Units, []float64{1}
	h, c := make([]float64, n), make([]float64, n)
	for step := range slices.Chunk(x, channels) {
		z := times(slices.Concat(step, bias, h), named[l.Name+".gates"])
		if l.LSTM {
			for u := range n {
				c[u] = sigmoid(z[n+u])*c[u] + sigmoid(z[u])*math.Tanh(z[3*n+u])
				h[u] = sigmoid(z[2*n+u]) * math.Tanh(c[u])
			}
			states = append(states, h...)
			continue
		}
		a := times(slices.Concat(step, bias), named[l.Name+".candidate"])
		b := times(slices.Concat(bias, h), named[l.Name+".recalled"])
		for u := range n {
			h[u] = sigmoid(z[n+u])*h[u] + (1-sigmoid(z[n+u]))*math.Tanh(a[u]+sigmoid(z[u])*b[u])
		}
		states = append(states, h...)
	}
	if l.EveryStep {
		return states
	}
	return h
}

// plainCorrelate applies someFilters, the longest of which has three steps.
func plainCorrelate(x []float64, channels int) (y []float64) {
	for end := 3; end <= len(x)/channels; end++ {
		for _, filter := range someFilters {
			sum := 0.0
			for s, step := range filter {
				for c, w := range step {
					sum += w * x[(end-len(filter)+s)*channels+c]
				}
			}
			y = append(y, sum)
		}
	}
	return y
}
