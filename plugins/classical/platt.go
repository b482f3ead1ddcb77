package classical

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework/sdk"
)

// platt turns a score f into P(up) = 1/(1 + exp(a*f + b)).
type platt struct{ a, b float64 }

func (p platt) probability(f float64) float64 { return sigmoid(-p.a*f - p.b) }

// calibrated turns another scorer's margins into probabilities.
type calibrated struct {
	margins sdk.Scorer
	link    platt
}

func (c calibrated) Score(ctx context.Context, s sdk.Samples) ([]float64, error) {
	scores, err := c.margins.Score(ctx, s)
	if err != nil {
		return nil, err
	}
	chunks := slices.Collect(slices.Chunk(scores, 1<<13))
	return scores, sdk.Parallel(ctx, len(chunks), func(number int) error {
		for i, f := range chunks[number] {
			chunks[number][i] = c.link.probability(f)
		}
		return nil
	})
}

func countClasses(classes []uint8) (down, up float64) {
	for _, class := range classes {
		up += float64(class)
	}
	return float64(len(classes)) - up, up
}

func oneClass(classes []uint8) bool {
	down, up := countClasses(classes)
	return down == 0 || up == 0
}

// baseRate gives every score the share of up examples, with one imaginary example added to each class.
func baseRate(classes []uint8) platt {
	down, up := countClasses(classes)
	return platt{b: math.Log((down + 1) / (up + 1))}
}

// leastSlope, in log odds for a standard deviation of the scores, keeps their order while claiming only
// a tenth of a percentage point.
const leastSlope = 0.004

// fitPlatt fits Platt's sigmoid to scores of examples that the model did not train on. If they show no
// skill, the best slope would reverse or erase the model's ranking, so leastSlope stands in for it.
func fitPlatt(scores []float64, classes []uint8) (link platt, skilled bool, err error) {
	down, up := countClasses(classes)
	targets := [2]float64{1 / (down + 2), (up + 1) / (up + 2)}
	mean, spread := stat.PopMeanStdDev(scores, nil)
	varied := spread > 1e-12
	if !varied {
		spread = 1
	}
	prior := -baseRate(classes).b
	x := []float64{0, prior} // the slope and intercept on standardised scores
	totalLoss := func(x, gradient []float64, hessian *mat.SymDense) (float64, error) {
		var total, g0, g1, h00, h01, h11 float64
		for i, f := range scores {
			z := (f - mean) / spread
			value, slope, curvature := logLoss(x[0]*z+x[1], targets[classes[i]])
			total += value
			g0 += slope * z
			g1 += slope
			h00 += curvature * z * z
			h01 += curvature * z
			h11 += curvature
		}
		gradient[0], gradient[1] = g0, g1
		if hessian != nil {
			hessian.CopySym(mat.NewSymDense(2, []float64{h00, h01, h01, h11}))
		}
		return total, nil
	}
	err = minimise(totalLoss, x, 1e-14*float64(len(scores)), silent)
	skilled = x[0] >= leastSlope
	if !skilled {
		x = []float64{leastSlope, prior}
	}
	return platt{-x[0] / spread, x[0]*mean/spread - x[1]}, skilled, err
}
