package trees

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk"
)

type boosting struct {
	Trees        int        `json:"trees" min:"1" max:"10000" help:"the most trees"`
	LearningRate float64    `json:"learning_rate" above:"0" max:"1" help:"the share of each tree's correction that is taken"`
	Leaves       int        `json:"leaves" min:"2" max:"4096" help:"the most leaves in a tree"`
	MinLeaf      int        `json:"min_leaf" min:"1" max:"100000000" help:"the fewest examples in a leaf"`
	Depth        int        `json:"depth" min:"0" max:"1000" help:"the most splits from root to leaf; 0 for no limit"`
	L2           float64    `json:"l2" min:"0" max:"1000000000" help:"the penalty on the squares of the leaves' values"`
	Subsample    float64    `json:"subsample" above:"0" max:"1" help:"the share of the examples that each tree is grown on"`
	Features     int        `json:"max_features" min:"0" max:"1000000" help:"values of the window tried at each split; 0 for all"`
	Patience     int        `json:"patience" min:"0" max:"10000" help:"trees without a lower validation loss before stopping, and the fewest kept; 0 keeps all"`
	Output       sdk.Output `json:"output" choices:"probability,return" help:"predict P(up), or the return with its top and bottom 1% clipped"`
}

func (b boosting) link() link {
	if b.Output == sdk.Return {
		return identityLink
	}
	return logisticLink
}

// Check refuses a model whose histograms would take more than a gigabyte.
func (b boosting) Check(layout sdk.Layout) error {
	const mostHistograms = 1 << 30 / (bins * 8)
	if most := mostHistograms / layout.Width(); b.Leaves > most {
		return framework.Inputf("leaves is %d, but samples of %d values allow at most %d: "+
			"use fewer leaves or channels, or a shorter window",
			b.Leaves, layout.Width(), most)
	}
	return nil
}

// Fit adds trees one at a time, sharing the work of each between the threads.
func (b boosting) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	if err := checkSize(data.Train); err != nil {
		return sdk.Fitted{}, err
	}
	random := rand.New(rand.NewPCG(data.Seed, 0))
	pool := newWorkerPool()
	o := newObjective(b.link(), data.Train)
	binnings := newBinnings(data.Train.Samples, random)
	data.Validation.Table = data.Train.Table // An empty part may have none.
	var parts []*predictions
	for _, examples := range []sdk.Examples{data.Train, data.Validation} {
		m, err := newMatrix(ctx, examples.Samples, binnings, lanes)
		if err != nil {
			return sdk.Fitted{}, err
		}
		parts = append(parts, newPredictions(o, m, examples))
	}
	train, validation := parts[0], parts[1]
	weights := newWholeWeights(data.Train.Weights)
	g := newGrower(train.matrix, limits{
		leaves: b.Leaves, depth: b.Depth, features: cmp.Or(b.Features, len(binnings)),
		minLeaf: max(1, int64(math.Round(float64(b.MinLeaf)*weights.unit))),
		penalty: b.L2 * weights.unit / o.usualCurvature(),
	}, pool)
	g.random = random
	if slices.Min(train.targets) == slices.Max(train.targets) {
		g.minLeaf = maxRows // Any split would only fit the rounding of the residuals.
	}

	e := &ensemble{link: o.link, width: len(binnings), base: o.base}
	validationRows := make([]int32, data.Validation.Len())
	var epochs []sdk.Epoch
	var gains [][]float64
	kept := 0
	stopping := b.Patience > 0 && data.Validation.Len() > 0
	train.measure(pool)
	for n := 1; n <= b.Trees && (!stopping || n-kept <= b.Patience); n++ {
		t := b.growOne(ctx, g, train, weights)
		if err := ctx.Err(); err != nil {
			return sdk.Fitted{}, err
		}
		validation.add(pool, t, countUp(validationRows))
		epoch := sdk.Epoch{TrainLoss: train.measure(pool), ValidationLoss: validation.measure(pool)}
		e.trees = append(e.trees, t)
		epochs = append(epochs, epoch)
		gains = append(gains, g.gains)
		// The first trees are always kept: on noisy data their losses cannot tell a weak signal from none.
		if !stopping || n <= b.Patience || epoch.ValidationLoss < epochs[kept-1].ValidationLoss {
			kept = n
		}
		data.Progress(float64(n) / float64(b.Trees))
	}
	e.trees = e.trees[:kept]
	fitted, err := e.fitted()
	fitted.Epochs = epochs
	fitted.Exhibits = splitGain(data.Train.Layout, gains[:kept])
	return fitted, err
}

// growOne fits a tree to the residuals, and adds it to the predictions.
func (b boosting) growOne(ctx context.Context, g *grower, p *predictions, weights wholeWeights) tree {
	quantise(g, p.residuals, cmp.Or(p.high-p.low, 1))
	weights.apply(g.targets)
	drawn := b.draw(g.random, g.rows, p.spare)
	for _, row := range g.rows[drawn:] {
		g.targets[row] = 0
	}
	t, leaves := g.grow(ctx, g.rows[:drawn])
	g.pool.each(len(leaves), func(i int) {
		const leastCurvature, longestStep = 1e-3, 10 // Newton's step runs away where the odds are extreme.
		l := leaves[i]
		residual, curvature := p.sum(l.rows, b.L2+leastCurvature)
		t[l.node].Value = float32(b.LearningRate * max(-longestStep, min(longestStep, residual/curvature)))
		p.shift(t[l.node].Value, l.rows)
	})
	p.add(g.pool, t, g.rows[drawn:])
	return t
}

// quantise rounds residuals, which lie within span of zero, into the targets that splits are chosen on. Each row
// rounds up from a point of its own, so sums are unbiased and yet few targets change from one tree to the next.
func quantise(g *grower, residuals []float32, span float64) {
	const levels, fraction, goldenRatio = 64, 32, 0x9e3779b9
	scale := levels * (1 << fraction) / span
	g.pool.each(chunks(len(residuals)), func(i int) {
		targets := chunkOf(g.targets, i)
		for j, residual := range chunkOf(residuals, i) {
			offset := int64(uint32(i*chunk+j) * goldenRatio)
			targets[j] = newTally((int64(float64(residual)*scale) + offset) >> fraction)
		}
	})
}

// draw lists all the rows with a random subsample first, and returns the subsample's size.
func (b boosting) draw(random *rand.Rand, rows, spare []int32) int {
	countUp(rows)
	wanted := int(math.Ceil(b.Subsample * float64(len(rows))))
	if wanted == len(rows) {
		return wanted
	}
	omitted := make([]uint8, len(rows))
	for i := range omitted {
		omitted[i] = uint8(oneIf(random.IntN(len(rows)-i) >= wanted))
		wanted -= 1 - int(omitted[i])
	}
	return partition(rows, spare, omitted, 1, cut[uint8]{})
}

// Load reads fitted trees.
func (b boosting) Load(state []byte) (sdk.Scorer, error) { return load(state, b.link()) }
