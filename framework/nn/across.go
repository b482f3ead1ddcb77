package nn

import (
	"math"

	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// This file has the layers that look across a date's samples. A model with one must declare sdk.WholeDates.

// AttendAcross gives each sample a weighted mean of its date's samples, by attention with some heads, which share
// the units between them. Its time grows with the square of the number of samples.
func (g *Graph) AttendAcross(x Signal, units, heads int) Signal {
	if heads < 1 || units%heads != 0 {
		g.Fail(framework.Inputf("%d units cannot be shared between %d heads; choose heads that divide them",
			units, heads))
	}
	queries, keys, values := g.Linear(x, units), g.Linear(x, units), g.Linear(x, units)
	if g.err != nil {
		return x
	}
	samples := g.WholeDates()
	width := units / heads
	k := &Attention{Heads: heads, Width: width, Scale: float32(1 / math.Sqrt(float64(width)))}
	k.queries, k.keys = samples, samples
	values.Node = g.attend(k, queries.Node, keys.Node, values.Node)
	return values
}

// Mix sums up a date in a few states, each a weighted mean of the samples, and gives each sample a weighted mean of
// the states. Both sets of weights come from how well a sample's last step matches each state's learned vector, so
// a state can stand for the market or for a kind of stock. Its time grows with the number of samples.
func (g *Graph) Mix(x Signal, states int) Signal {
	if states < 1 {
		g.Fail(framework.Inputf("a mixer cannot have %d states", states))
	}
	if g.err == nil && (x.Steps > 1 || x.width() != simd.Pad(x.Channels)) {
		x = g.splice("last", x)
	}
	if g.err != nil {
		return x
	}
	samples, all := g.WholeDates(), func() int { return states }
	learned := Block{Steps: 1, Channels: states, Pitch: states, Cols: x.Channels}
	vectors := g.Weight(g.layer("states", states), learned, learned.glorot())
	gather := &Attention{Heads: 1, Width: x.Channels, Scale: 1, queries: all, keys: samples}
	spread := &Attention{Heads: 1, Width: x.Channels, Scale: 1, queries: samples, keys: all}
	x.Node = g.attend(spread, x.Node, vectors, g.attend(gather, vectors, x.Node, x.Node))
	x.Sparse = false
	return x
}

func (g *Graph) attend(k *Attention, queries, keys, values *gorgonia.Node) *gorgonia.Node {
	k.cols = simd.Pad(k.Heads * k.Width)
	k.Name = g.plain("across", 4*k.cols)
	g.fixed = append(g.fixed, framework.Count(k.Heads, "head"))
	if g.err != nil {
		return nil
	}
	k.stride = simd.Pad(keys.Shape()[0]) | 8 // Rows a power of two apart would collide in the cache.
	k.summaries = make([]softmaxSummary, queries.Shape()[0]*k.Heads)
	k.keeps = g.Training && len(k.summaries)*k.stride <= mostKept
	return g.Apply(k.Name, k, queries.Shape(), queries, keys, values)
}

const (
	// queryRows is the number of queries that are matched at once.
	queryRows = 24
	// mostKept is the most matches that are kept for the backward pass. With more it makes them again, so that
	// memory grows only with the samples.
	mostKept = 1 << 20
)

// Attention is the kernel of softmax(Scale × queries × keysᵀ) × values, for each head's Width columns.
type Attention struct {
	Name         string
	Heads, Width int
	Scale        float32

	// queries and keys count the rows that are in use.
	queries, keys func() int
	// cols is the length of an input's rows, and stride that of a row with a value for each key.
	cols, stride int
	// keysT is the keys' transpose, and matches is a tile's products with it, or all tiles' if it keeps them.
	keysT, matches []float32
	summaries      []softmaxSummary
	keeps          bool
}

// softmaxSummary lets the backward pass make one query's softmax again.
type softmaxSummary struct{ top, sum float32 }

// tile is some queries, in one head.
type tile struct{ head, first, rows int }

func (k *Attention) tiles(yield func(tile) bool) {
	queries := k.queries()
	for head := range k.Heads {
		for first := 0; first < queries; first += queryRows {
			if !yield(tile{head, first, min(queryRows, queries-first)}) {
				return
			}
		}
	}
}

// ofQueries is a tile's part of a matrix with a row for each query, and ofKeys of one with a row for each key.
func (k *Attention) ofQueries(data []float32, t tile) simd.Matrix {
	return simd.Strided(data[t.first*k.cols+t.head*k.Width:], t.rows, k.Width, k.cols)
}

func (k *Attention) ofKeys(data []float32, t tile) simd.Matrix {
	return simd.Strided(data[t.head*k.Width:], k.keys(), k.Width, k.cols)
}

// byKey views a value for each of a tile's queries and each key.
func (k *Attention) byKey(data []float32, t tile) simd.Matrix {
	return simd.Strided(data, t.rows, k.keys(), k.stride)
}

// matchesOf is where a tile's matches go.
func (k *Attention) matchesOf(t tile) []float32 {
	if !k.keeps {
		return k.matches
	}
	return k.matches[(t.head*len(k.summaries)/k.Heads+t.first)*k.stride:]
}

func (k *Attention) transpose(dst, byKey []float32) {
	simd.Transpose(simd.Strided(dst, k.cols, k.keys(), k.stride), simd.Dense(byKey, k.keys(), k.cols))
}

// match multiplies some rows by a head's part of a transpose. It runs on to a whole vector, which is faster.
func (k *Attention) match(dst []float32, rows simd.Matrix, transpose []float32, t tile) {
	keys := simd.Pad(k.keys())
	own := simd.Strided(transpose[t.head*k.Width*k.stride:], k.Width, keys, k.stride)
	simd.Gemm(simd.Strided(dst, t.rows, keys, k.stride), rows, own, simd.Matrix{})
}

func rowOf(m simd.Matrix, i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Run is the forward pass.
func (k *Attention) Run(out []float32, in [][]float32) {
	if k.keysT == nil {
		k.keysT = simd.Make(k.cols * k.stride)
		k.matches = simd.Make(queryRows * k.stride)
		if k.keeps {
			k.matches = simd.Make(len(k.summaries) * k.stride)
		}
	}
	k.transpose(k.keysT, in[1])
	for t := range k.tiles {
		k.match(k.matchesOf(t), k.ofQueries(in[0], t), k.keysT, t)
		shares, means := k.byKey(k.matchesOf(t), t), k.ofQueries(out, t)
		for i := range t.rows {
			s := k.summary(t, i)
			s.top = simd.Largest(rowOf(shares, i))
			s.sum = simd.Exponentials(rowOf(shares, i), s.top, k.Scale)
		}
		simd.Gemm(means, shares, k.ofKeys(in[2], t), simd.Matrix{})
		for i := range t.rows {
			simd.Scale(rowOf(means, i), 1/k.summary(t, i).sum)
		}
	}
}

func (k *Attention) summary(t tile, i int) *softmaxSummary {
	return &k.summaries[(t.first+i)*k.Heads+t.head]
}

// Backward gives the gradients of the queries, the keys and the values.
func (k *Attention) Backward(g *Graph, in gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes {
	back := &AttentionGrad{Layer: k}
	queries := g.Apply(k.Name+".grad", back, in[0].Shape(), in[0], in[1], in[2], out, grad)
	return gorgonia.Nodes{
		queries,
		g.Apply(k.Name+".key_grad", Result{&back.keys}, in[1].Shape(), queries),
		g.Apply(k.Name+".value_grad", Result{&back.values}, in[2].Shape(), queries),
	}
}

// AttentionGrad takes the attention's inputs, its output and its gradient.
type AttentionGrad struct {
	Layer *Attention
	// These are gradients: of the keys and values, and of a tile's matches and its output before the division.
	keys, values, matches, sums []float32
	valuesT                     []float32
}

// Run computes the gradient of the queries, and keeps those of the keys and the values.
func (k *AttentionGrad) Run(out []float32, in [][]float32) {
	l := k.Layer
	if k.keys == nil {
		k.keys, k.values = simd.Make(len(in[1])), simd.Make(len(in[2]))
		k.matches, k.valuesT = simd.Make(queryRows*l.stride), simd.Make(len(l.keysT))
		k.sums = simd.Make(queryRows * l.Width)
	}
	clear(k.keys)
	clear(k.values)
	clear(out[l.queries()*l.cols:])
	l.transpose(k.valuesT, in[2])
	for t := range l.tiles {
		queries, means, grad := l.ofQueries(in[0], t), l.ofQueries(in[3], t), l.ofQueries(in[4], t)
		shares, matches := l.byKey(l.matchesOf(t), t), l.byKey(k.matches, t)
		sums := simd.Dense(k.sums, t.rows, l.Width)
		for i := range t.rows {
			simd.Combine(rowOf(sums, i), rowOf(grad, i), 0, 1/l.summary(t, i).sum)
		}
		if !l.keeps {
			l.match(l.matches, queries, l.keysT, t)
			for i := range t.rows {
				simd.Exponentials(rowOf(shares, i), l.summary(t, i).top, l.Scale)
			}
		}
		l.match(k.matches, sums, k.valuesT, t)
		for i := range t.rows {
			simd.SoftmaxGrad(rowOf(matches, i), rowOf(shares, i), simd.Dot(rowOf(sums, i), rowOf(means, i)), l.Scale)
		}
		keys, values := l.ofKeys(k.keys, t), l.ofKeys(k.values, t)
		simd.Gemm(values, shares.T(), sums, values)
		simd.Gemm(keys, matches.T(), queries, keys)
		simd.Gemm(l.ofQueries(out, t), matches, l.ofKeys(in[1], t), simd.Matrix{})
	}
}
