package trees

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework/sdk"
)

// booster is examples made ready for boosting, which can then be run on them several times.
type booster struct {
	boosting
	objective
	data              sdk.Training
	train, validation *matrix
	slabs             *slabs
	pool              *workerPool
	random            *rand.Rand
}

// boosted is what one run of boosting gives.
type boosted struct {
	ensemble
	epochs []sdk.Epoch
	// gains has what each tree gained from each feature.
	gains [][]float64
}

func (b boosted) fitted(layout sdk.Layout) (sdk.Fitted, error) {
	fitted, err := b.ensemble.fitted()
	fitted.Epochs = b.epochs
	fitted.Exhibits = splitGain(layout, b.gains)
	return fitted, err
}

func newBooster(ctx context.Context, b boosting, data sdk.Training) (_ *booster, err error) {
	err = checkSize(data.Train)
	if err == nil && b.Patience > 0 {
		err = b.StopBy.Check(data.Validation)
	}
	if err == nil && b.Loss == lambdarank {
		err = checkRankable(data.Train)
	}
	if err != nil {
		return nil, err
	}
	data.Validation.Table = data.Train.Table // An empty part may have none.
	s := &booster{
		boosting:  b,
		objective: newObjective(b, data.Train),
		data:      data,
		pool:      newWorkerPool(),
		random:    rand.New(rand.NewPCG(data.Seed, 0)),
	}
	binnings := newBinnings(data.Train.Samples, s.random)
	s.train, err = newMatrix(ctx, data.Train.Samples, binnings)
	if err == nil {
		s.slabs = newSlabs(s.train, s.pool)
		s.validation, err = newMatrix(ctx, data.Validation.Samples, binnings)
	}
	return s, err
}

func (s *booster) allFeatures() []int32 { return countUp(make([]int32, s.train.width())) }

// boost grows trees on some of the features, until they stop helping. The examples' weights may be nil.
func (s *booster) boost(
	ctx context.Context, weights []float32, features []int32, progress func(float64),
) (boosted, error) {
	examples := s.data.Train
	examples.Weights = weights
	train := newPredictions(s.objective, s.train, examples)
	validation := newPredictions(s.objective, s.validation, s.data.Validation)
	validation.measuredOnly = true
	whole := newWholeWeights(weights)
	l := limits{leaves: s.Leaves, depth: s.Depth, features: cmp.Or(s.Features, len(features))}
	g := newGrower(s.train, s.slabs, l, s.pool)
	g.random = s.random
	// About a quarter of the targets change from one tree to the next, and so do those that join or leave the
	// subsample.
	changing := s.Subsample * (2*(1-s.Subsample) + s.Subsample/4)
	used := s.Subsample * s.FeatureShare * float64(len(features)) / float64(s.train.width())
	g.afresh = used < changing || s.top > 0
	if slices.Min(train.targets) == slices.Max(train.targets) {
		g.depth = -1 // Any split would only fit the rounding of the residuals.
	}

	b := boosted{ensemble: ensemble{link: s.objective.link, width: s.train.width(), base: s.base}}
	validationRows := make([]int32, s.validation.rows)
	stopping := s.Patience > 0 && s.validation.rows > 0
	// The first trees are always kept: on noisy data their losses cannot tell a weak signal from none.
	fewest := s.Patience
	if s.MinTrees != nil {
		fewest = *s.MinTrees
	}
	kept, least := 0, math.Inf(1)
	train.measure(s.pool)
	for n := 1; n <= s.Trees && (!stopping || n-kept <= s.Patience); n++ {
		g.allow(s.drawFeatures(features))
		t := s.growOne(ctx, g, train, whole)
		if err := ctx.Err(); err != nil {
			return b, err
		}
		validation.add(s.pool, t, countUp(validationRows))
		epoch := sdk.Epoch{TrainLoss: train.measure(s.pool), ValidationLoss: validation.measure(s.pool)}
		b.trees = append(b.trees, t)
		b.epochs = append(b.epochs, epoch)
		b.gains = append(b.gains, g.gains)
		fault := epoch.ValidationLoss
		if stopping && s.StopBy.NeedsScores() {
			fault = s.StopBy.Fault(fault, s.data.Validation, validation.scores())
		}
		if !stopping || n <= fewest || fault < least {
			kept, least = n, fault
		}
		progress(float64(n) / float64(s.Trees))
	}
	b.trees, b.gains = b.trees[:kept], b.gains[:kept]
	return b, nil
}

// drawFeatures picks those that one tree may use.
func (s *booster) drawFeatures(from []int32) []int32 {
	if s.FeatureShare == 1 {
		return from
	}
	return drawShare(s.random, from, max(1, int(math.Round(s.FeatureShare*float64(len(from))))))
}

func drawShare(random *rand.Rand, from []int32, n int) []int32 {
	drawn := slices.Clone(from)
	random.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	return drawn[:n]
}

// growOne fits a tree to the residuals, and adds it to the predictions.
func (s *booster) growOne(ctx context.Context, g *grower, p *predictions, weights wholeWeights) tree {
	targets, curvature := p.residuals, s.usualCurvature()
	perTarget := 1.0
	if s.top > 0 {
		targets, weights, curvature = p.newtonSteps()
		perTarget = curvature
	}
	quantise(g, targets, s.span)
	weights.apply(g.targets)
	// A tally's sum and count are these multiples of the sums of residuals and curvatures.
	perResidual := weights.unit * levels / s.span / perTarget
	perCurvature := weights.unit / curvature
	g.minLeaf = max(1, int64(math.Round(float64(s.MinLeaf)*weights.unit)))
	g.l1 = s.L1 * perResidual
	g.penalty = s.L2 * perCurvature
	g.minGain = s.MinGain * perResidual * perResidual / perCurvature

	drawn := s.draw(g.rows, p.spare)
	for _, row := range g.rows[drawn:] {
		g.targets[row] = 0
	}
	t, leaves := g.grow(ctx, g.rows[:drawn])
	g.pool.each(len(leaves), func(i int) {
		const leastCurvature = 1e-3
		l := leaves[i]
		residual, curvature := p.sum(l.rows, s.L2+leastCurvature)
		step := shrink(residual, s.L1) / curvature
		t[l.node].Value = float32(s.LearningRate * max(-s.longestStep, min(s.longestStep, step)))
		p.shift(t[l.node].Value, l.rows)
	})
	p.add(g.pool, t, g.rows[drawn:])
	return t
}

const (
	// levels is the largest target.
	levels = 64
	// Multiples of goldenRatio, as fractions of 2³², are evenly spread.
	goldenRatio = 0x9e3779b9
)

// quantise rounds residuals, as far as span from zero, into the targets that splits are chosen on. Each row
// rounds up from a point of its own, so sums are unbiased and yet few targets change from one tree to the next.
func quantise(g *grower, residuals []float32, span float64) {
	const fraction = 32
	scale := levels * (1 << fraction) / span
	g.pool.each(chunks(len(residuals)), func(i int) {
		targets := chunkOf(g.targets, i)
		for j, residual := range chunkOf(residuals, i) {
			size := float64(residual)
			if math.Abs(size) > span {
				size = math.Copysign(span, size)
			}
			offset := int64(uint32(i*chunk+j) * goldenRatio)
			targets[j] = newTally((int64(size*scale) + offset) >> fraction)
		}
	})
}

// draw lists all the rows with a random subsample first, and returns the subsample's size.
func (s *booster) draw(rows, spare []int32) int {
	countUp(rows)
	wanted := int(math.Ceil(s.Subsample * float64(len(rows))))
	if wanted == len(rows) {
		return wanted
	}
	omitted := make([]uint8, len(rows))
	source := rand.NewPCG(s.random.Uint64(), 0)
	for i := range omitted {
		drawn, _ := bits.Mul64(source.Uint64(), uint64(len(rows)-i))
		omitted[i] = uint8(oneIf(int(drawn) >= wanted))
		wanted -= 1 - int(omitted[i])
	}
	return partition(rows, spare, omitted, cut[uint8]{})
}
