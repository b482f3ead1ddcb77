package classical

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// objective is a convex function. It fills in its gradient at x and, unless that is nil, its Hessian.
type objective func(x, gradient []float64, hessian *mat.SymDense) (value float64, err error)

// minimise moves x to within about tolerance of the least value, by Newton's method with step halving.
// A Hessian costs many gradients, so each is kept while progress is quick, or until its steps have cost as much as it.
func minimise(f objective, x []float64, tolerance float64, progress func(float64)) error {
	const (
		maxSteps    = 200
		maxHalvings = 30
		damping     = 1e-7 // the rounding in a Hessian that was summed in float32
		quick       = 0.05
		widthAStep  = 20 // A Hessian costs about one gradient for so many weights.
	)
	gradient := make([]float64, len(x))
	hessian := mat.NewSymDense(len(x), nil)
	trial := slices.Clone(x)
	var factors *factored
	var taken []secant
	var value, lastGain float64
	for steps := range maxSteps {
		var err error
		if factors == nil {
			value, err = f(x, gradient, hessian)
			if err != nil {
				return err
			}
			factors, err = factorise(hessian, damping)
			if err != nil {
				return err
			}
			lastGain, taken = math.Inf(1), nil
		}
		step := correctedStep(factors, taken, gradient)
		gain := floats.Dot(step, gradient) / 2 // what a whole step would gain on a quadratic
		if gain <= tolerance {
			floats.Sub(x, step)
			return nil
		}
		if gain > quick*lastGain && len(taken) >= len(x)/widthAStep {
			factors = nil
			continue
		}
		lastGain = gain
		before := value
		last := secant{moved: make([]float64, len(x)), turned: slices.Clone(gradient)}
		for halvings := 0; value >= before; halvings++ {
			if halvings == maxHalvings {
				return nil // Rounding hides whatever is left to gain.
			}
			floats.AddScaledTo(trial, x, -math.Ldexp(1, -halvings), step)
			value, err = f(trial, gradient, nil)
			if err != nil {
				return err
			}
		}
		floats.SubTo(last.moved, trial, x)
		floats.SubTo(last.turned, gradient, last.turned)
		if last.curvature = floats.Dot(last.moved, last.turned); last.curvature > 0 {
			taken = append(taken, last)
		}
		copy(x, trial)
		progress(1 - math.Pow(0.6, float64(steps+1)))
	}
	return nil
}

// secant is a step that was taken, the change in the gradient over it, and the product of the two.
type secant struct {
	moved, turned []float64
	curvature     float64
}

// correctedStep is Newton's step, with the Hessian corrected as in BFGS by the steps since it was found. Features that
// are nearly collinear need that: a Hessian summed in float32 cannot see how they differ.
func correctedStep(factors *factored, taken []secant, gradient []float64) []float64 {
	rest := slices.Clone(gradient)
	shares := make([]float64, len(taken))
	for i, s := range slices.Backward(taken) {
		shares[i] = floats.Dot(s.moved, rest) / s.curvature
		floats.AddScaled(rest, -shares[i], s.turned)
	}
	step := solve(factors, rest)
	for i, s := range taken {
		floats.AddScaled(step, shares[i]-floats.Dot(s.turned, step)/s.curvature, s.moved)
	}
	return step
}

// factored is a matrix's Cholesky factors, after its rows and columns were multiplied by scales.
type factored struct {
	factors mat.Cholesky
	scales  []float64
}

// factorise factors a positive semidefinite matrix, which it changes. It scales the diagonal to ones, so that a
// feature's units do not matter, and adds damping to it: more if features that are constant or collinear call for it.
func factorise(m *mat.SymDense, damping float64) (*factored, error) {
	n := m.SymmetricDim()
	f := &factored{scales: make([]float64, n)}
	mean := m.Trace() / float64(n)
	for i := range n {
		f.scales[i] = 1 / math.Sqrt(cmp.Or(m.At(i, i), mean, 1))
		for j := range i + 1 {
			m.SetSym(j, i, m.At(j, i)*f.scales[i]*f.scales[j])
		}
	}
	for ; damping < 1e3; damping *= 10 {
		for i := range n {
			m.SetSym(i, i, m.At(i, i)+damping)
		}
		if f.factors.Factorize(m) && f.factors.Cond() < mat.ConditionTolerance {
			return f, nil
		}
	}
	return nil, errors.New("the training examples hold a value that is not finite")
}

func solve(f *factored, b []float64) []float64 {
	x := floats.MulTo(make([]float64, len(b)), b, f.scales)
	vector := mat.NewVecDense(len(x), x)
	_ = f.factors.SolveVecTo(vector, vector) // factorise checked the condition.
	floats.Mul(x, f.scales)
	return x
}

// loss gives the cost of score f when P(up) should be target, and its first two derivatives in f.
type loss func(f, target float64) (value, slope, curvature float64)

func logLoss(f, target float64) (value, slope, curvature float64) {
	odds := math.Exp(-math.Abs(f))
	p := 1 / (1 + odds)
	curvature = odds * p * p
	if f < 0 {
		p *= odds
	}
	return math.Log(1+odds) + max(f, 0) - target*f, p - target, curvature
}

func squaredHinge(f, target float64) (value, slope, curvature float64) {
	sign := 2*target - 1
	short := 1 - sign*f
	if short <= 0 {
		return 0, 0, 0
	}
	return short * short, -2 * sign * short, 2
}

func sigmoid(f float64) float64 { return 1 / (1 + math.Exp(-f)) }
