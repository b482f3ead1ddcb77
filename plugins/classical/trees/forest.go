package trees

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/candlebench/candlebench/framework/sdk"
)

type forest struct {
	Trees    int `json:"trees" min:"1" max:"10000" help:"the number of trees"`
	MinLeaf  int `json:"min_leaf" min:"1" max:"100000000" help:"about the fewest distinct examples in a leaf"`
	Depth    int `json:"depth" min:"0" max:"1000" help:"the most splits from root to leaf; 0 for no limit"`
	Features int `json:"max_features" min:"0" max:"1000000" help:"values of the window tried at each split; 0 for the square root of their number"`
}

// Fit grows one tree on each thread at a time.
func (f forest) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	if err := checkSize(data.Train); err != nil {
		return sdk.Fitted{}, err
	}
	binnings := newBinnings(data.Train.Samples, rand.New(rand.NewPCG(data.Seed, 0)))
	m, err := newMatrix(ctx, data.Train.Samples, binnings)
	if err != nil {
		return sdk.Fitted{}, err
	}
	e := &ensemble{link: meanLink, width: m.width(), trees: make([]tree, f.Trees)}
	l := limits{depth: f.Depth, features: cmp.Or(f.Features, int(math.Sqrt(float64(m.width()))))}
	growers := sync.Pool{New: func() any { return newGrower(m, nil, l, &workerPool{threads: 1}) }}
	weights := newWholeWeights(data.Train.Weights)
	var reporting sync.Mutex
	done, gains := 0, make([][]float64, f.Trees)
	newWorkerPool().each(f.Trees, func(i int) {
		if ctx.Err() != nil {
			return
		}
		g := growers.Get().(*grower)
		defer growers.Put(g)
		g.random = rand.New(rand.NewPCG(data.Seed, uint64(i+1)))
		e.trees[i] = f.growOne(ctx, g, data.Train.Classes, weights)
		gains[i] = g.gains
		reporting.Lock()
		defer reporting.Unlock()
		done++
		data.Progress(float64(done) / float64(f.Trees))
	})
	if err := ctx.Err(); err != nil {
		return sdk.Fitted{}, err
	}
	fitted, err := e.fitted()
	fitted.Exhibits = splitGain(data.Train.Layout, gains)
	return fitted, err
}

// growOne grows a tree on a bootstrap sample.
func (f forest) growOne(ctx context.Context, g *grower, classes []uint8, weights wholeWeights) tree {
	clear(g.targets)
	for range classes {
		row := g.random.IntN(len(classes))
		g.targets[row] += newTally(int64(classes[row]))
	}
	weights.apply(g.targets)
	rows := g.rows[:0]
	var total tally
	for row, target := range g.targets {
		if target != 0 {
			rows = append(rows, int32(row))
			total += target
		}
	}
	if len(rows) == 0 {
		return f.growOne(ctx, g, classes, weights) // It drew only rows that weigh next to nothing.
	}
	// Tallies count a row as often as it was drawn, times its weight.
	g.minLeaf = int64(f.MinLeaf) * total.count() / int64(len(rows))
	t, leaves := g.grow(ctx, rows)
	for _, l := range leaves {
		t[l.node].Value = float32(float64(l.total.sum()) / float64(l.total.count()))
	}
	return t
}

// Load reads a fitted forest.
func (forest) Load(state []byte) (sdk.Scorer, error) { return load(state, meanLink) }
