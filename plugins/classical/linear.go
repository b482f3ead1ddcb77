package classical

import (
	"context"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
	"github.com/candlebench/candlebench/framework/sdk"
)

// plane is a weight for each value of a window, and then an intercept.
type plane []float64

// fitPlane minimises |w|²/(2c) plus the weighted sum of the losses. The intercept has no penalty.
func fitPlane(ctx context.Context, e sdk.Examples, cost loss, c float64, progress func(float64)) (plane, error) {
	byClass := func(f float64, i int) (value, slope, curvature float64) { return cost(f, float64(e.Classes[i])) }
	p := make(plane, e.Width()+1)
	if oneClass(e.Classes) {
		return p, ctx.Err()
	}
	return p, minimise(penalisedLoss(ctx, e, byClass, c), p, 1e-9*float64(e.Len()), progress)
}

// evaluator returns a function that gives the plane's value at each row of a block.
func (p plane) evaluator() func(b *block, values []float64) error {
	width := len(p) - 1
	padded := simd.Pad(width)
	weights := simd.Make(padded)
	pairs := simd.Make(2 * blockRows)
	for j, w := range p[:width] {
		weights[j] = float32(w)
	}
	return func(b *block, values []float64) error {
		// A padded row runs into the next, where it meets weights of zero.
		simd.Pairs(simd.Dense(pairs, b.x.Rows, 2), simd.Strided(b.x.Data, b.x.Rows, padded, width),
			simd.Strided(weights, 2, padded, 0), [2]float32{})
		for i := range b.x.Rows {
			values[i] = float64(pairs[2*i]) + p[width]
		}
		return nil
	}
}

func (p plane) Score(ctx context.Context, s sdk.Samples) ([]float64, error) {
	if err := checkWidth(s, len(p)-1); err != nil {
		return nil, err
	}
	return scoreBlocks(ctx, s, p.evaluator)
}

// shard holds the sums over a fixed run of blocks, so that the order of additions never depends on the threads.
type shard struct {
	value float64
	// gradient and border, the Hessian's row for the intercept, are shaped as a plane.
	gradient, border []float64
	hessian          []float32
}

// exampleLoss gives the cost of score f for example i, and its first two derivatives in f.
type exampleLoss func(f float64, i int) (value, slope, curvature float64)

func penalisedLoss(ctx context.Context, e sdk.Examples, cost exampleLoss, c float64) objective {
	const maxShards, maxHessianValues = 64, 1 << 25
	width := e.Width()
	blocks := blockCount(e.Len())
	shards := make([]shard, max(1, min(maxShards, blocks/8, maxHessianValues/(width*width))))
	for i := range shards {
		shards[i] = shard{0, make([]float64, width+1), make([]float64, width+1), simd.Make(width * width)}
	}
	return func(x, gradient []float64, hessian *mat.SymDense) (float64, error) {
		err := sdk.ParallelWith(ctx, len(shards), func() func(int) error {
			add := blockAdder(e, x, cost, hessian != nil)
			return func(i int) error {
				s := &shards[i]
				s.value = 0
				clear(s.gradient)
				clear(s.border)
				clear(s.hessian)
				from := blocks * i / len(shards)
				to := blocks * (i + 1) / len(shards)
				for number := from; number < to && ctx.Err() == nil; number++ {
					add(s, number)
				}
				return nil
			}
		})
		value := floats.Dot(x[:width], x[:width]) / (2 * c)
		floats.ScaleTo(gradient, 1/c, x)
		gradient[width] = 0
		for _, s := range shards {
			value += s.value
			floats.Add(gradient, s.gradient)
		}
		if hessian != nil {
			sumHessians(hessian, shards, 1/c)
		}
		return value, err
	}
}

func sumHessians(hessian *mat.SymDense, shards []shard, penalty float64) {
	hessian.Zero()
	sum := hessian.RawSymmetric()
	width := hessian.SymmetricDim() - 1
	for j := range width + 1 {
		upper := sum.Data[j*sum.Stride:]
		for _, s := range shards {
			for k := j; k < width; k++ {
				upper[k] += float64(s.hessian[j*width+k])
			}
			upper[width] += s.border[j]
		}
		if j < width {
			upper[j] += penalty
		}
	}
}

// blockAdder returns a function that adds one block's losses at p, and their derivatives, to a shard.
func blockAdder(e sdk.Examples, p plane, cost exampleLoss, curved bool) func(s *shard, number int) {
	width := e.Width()
	b := newBlock(e.Samples)
	weighted := simd.Make(blockRows * width)
	evaluate := p.evaluator()
	scores := make([]float64, blockRows)
	derivatives := simd.Make(2 * blockRows)
	sums := simd.Dense(simd.Make(2*width), 2, width)
	return func(s *shard, number int) {
		b.load(number)
		_ = evaluate(b, scores) // It never fails.
		var value, slopes, curvatures float64
		for i := range b.to - b.from {
			v, slope, curvature := cost(scores[i], b.from+i)
			weight := e.Weight(b.from + i)
			slope *= weight
			curvature *= weight
			value += weight * v
			slopes += slope
			curvatures += curvature
			derivatives[i] = float32(slope)
			derivatives[blockRows+i] = float32(curvature)
		}
		s.value += value
		s.gradient[width] += slopes
		s.border[width] += curvatures
		simd.Gemm(sums, simd.Strided(derivatives, 2, b.x.Rows, blockRows), b.x, simd.Matrix{})
		for j := range width {
			s.gradient[j] += float64(sums.Data[j])
			s.border[j] += float64(sums.Data[width+j])
		}
		if curved {
			copy(weighted, b.x.Data)
			for i, curvature := range derivatives[blockRows:][:b.x.Rows] {
				blas32.Implementation().Sscal(width, curvature, weighted[i*width:], 1)
			}
			hessian := simd.Dense(s.hessian, width, width)
			simd.Gemm(hessian, simd.Dense(weighted, b.x.Rows, width).T(), b.x, hessian)
		}
	}
}

// planeModel is a model whose score is a calibrated plane.
type planeModel struct{}

// Check refuses samples so wide that the Hessian and its factors would take more than 2 GB.
func (planeModel) Check(layout sdk.Layout) error {
	const widest = 10_000
	if layout.Width() > widest {
		return framework.Inputf("it takes samples of at most %d values, and these have %d bars of %d channels; "+
			"use a shorter features.window or fewer channels", widest, layout.Window, len(layout.Channels))
	}
	return nil
}

func (p plane) save(link platt) []byte {
	return state{width: len(p) - 1, scalars: []float64{link.a, link.b}, weights: p}.encode()
}

func (p plane) exhibits(layout sdk.Layout) []sdk.Exhibit {
	return []sdk.Exhibit{{Name: "weights", Kind: sdk.Filter, Channels: layout.Channels, Values: p[:len(p)-1]}}
}

func (planeModel) Load(data []byte) (sdk.Scorer, error) {
	saved, err := decode(data, 2)
	if err != nil || len(saved.weights) != saved.width+1 {
		return nil, errDamaged
	}
	return calibrated{plane(saved.weights), platt{saved.scalars[0], saved.scalars[1]}}, nil
}

type logistic struct {
	planeModel
	C float64 `json:"c" min:"1e-9" max:"1e6" help:"the inverse of the L2 penalty's strength"`
}

func (l logistic) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	p, err := fitPlane(ctx, data.Train, logLoss, l.C, data.Progress)
	link := platt{a: -1}
	if oneClass(data.Train.Classes) {
		link = baseRate(data.Train.Classes)
	}
	return sdk.Fitted{State: p.save(link), Parameters: len(p), Exhibits: p.exhibits(data.Train.Layout)}, err
}
