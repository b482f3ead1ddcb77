package classical

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework/sdk"
)

// regression is a model whose score is a plane.
type regression struct{ planeModel }

func (regression) Load(data []byte) (sdk.Scorer, error) {
	saved, err := decode(data, 0)
	if err != nil || len(saved.weights) != saved.width+1 {
		return nil, errDamaged
	}
	return plane(saved.weights), nil
}

// regress fits a plane to standardised returns, so that one tolerance suits any label, and gives it their units.
// Solve is given half the squared error.
func regress(e sdk.Examples, solve func(cost exampleLoss, p plane) error) (sdk.Fitted, error) {
	returns, weights := make([]float64, e.Len()), make([]float64, e.Len())
	for i, r := range e.Returns {
		returns[i], weights[i] = float64(r), e.Weight(i)
	}
	mean, spread := stat.PopMeanStdDev(returns, weights)
	spread = cmp.Or(spread, 1)
	p := make(plane, e.Width()+1)
	err := solve(func(f float64, i int) (value, slope, curvature float64) {
		miss := f - (returns[i]-mean)/spread
		return miss * miss / 2, miss, 1
	}, p)
	floats.Scale(spread, p)
	p[e.Width()] += mean
	return sdk.Fitted{
		State:      state{width: e.Width(), weights: p}.encode(),
		Parameters: floats.Count(func(w float64) bool { return w != 0 }, p),
		Exhibits:   p.exhibits(e.Layout),
	}, err
}

type ridge struct {
	regression
	Alpha float64 `json:"alpha" min:"0" max:"1e12" help:"the penalty on the squares of the weights"`
}

// Fit minimises the sum of the squared errors plus alpha·|w|².
func (r ridge) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	e := data.Train
	return regress(e, func(cost exampleLoss, p plane) error {
		return minimise(penalisedLoss(ctx, e, cost, 1/r.Alpha), p, 1e-9*float64(e.Len()), data.Progress)
	})
}

type lasso struct {
	regression
	Alpha float64 `json:"alpha" above:"0" max:"1" help:"the penalty on the sizes of the weights, in standard deviations of the label"`
}

// Fit minimises half the mean squared error plus alpha·Σ|w|, in standard deviations of the label.
func (l lasso) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	e := data.Train
	fitted, err := regress(e, func(cost exampleLoss, p plane) error {
		squares := penalisedLoss(ctx, e, cost, math.Inf(1))
		gradient, hessian := make([]float64, len(p)), mat.NewSymDense(len(p), nil)
		if _, err := squares(p, gradient, hessian); err != nil {
			return err
		}
		rows := mat.DenseCopyOf(hessian)
		// The Hessian was summed in float32, so a second round starts from a fresh gradient.
		descend(ctx, p, gradient, rows, l.Alpha*float64(e.Len()))
		data.Progress(0.8)
		_, err := squares(p, gradient, nil)
		descend(ctx, p, gradient, rows, l.Alpha*float64(e.Len()))
		return cmp.Or(err, ctx.Err())
	})
	if err == nil && fitted.Parameters <= 1 {
		fitted.Notes = append(fitted.Notes, "Every weight is 0, so every score is the same: lower alpha.")
	}
	return fitted, err
}

// descend minimises a quadratic plus penalty·Σ|w| by one weight at a time. The intercept, which is last, has no
// penalty.
// It is kept at its best throughout, so that features with large means do not slow the others.
func descend(ctx context.Context, p plane, gradient []float64, hessian *mat.Dense, penalty float64) {
	const mostSweeps, tolerance = 10_000, 1e-13
	last := len(p) - 1
	border := hessian.RawRowView(last)
	total := border[last]
	move := func(j int, by float64) {
		p[j] += by
		floats.AddScaled(gradient, by, hessian.RawRowView(j))
	}
	move(last, -gradient[last]/total)
	for range mostSweeps {
		gained := 0.0
		for j, w := range slices.Clone(p[:last]) {
			curvature := hessian.At(j, j) - border[j]*border[j]/total
			if !(curvature > 1e-6*hessian.At(j, j)) { // The feature is constant, but for rounding.
				continue
			}
			pull := w*curvature - gradient[j]
			best := math.Copysign(max(0, math.Abs(pull)-penalty), pull) / curvature
			if best != w {
				move(j, best-w)
				move(last, -gradient[last]/total)
				p[j] = best
				gained += curvature * (best - w) * (best - w)
			}
		}
		if gained <= tolerance*total || ctx.Err() != nil {
			return
		}
	}
}
