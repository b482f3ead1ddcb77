package classical

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// The function is Σ cᵢ(xᵢ - 1)²/2. Its Hessian is reported too high by 0.01, which hides the flattest directions.
func TestARoughHessianIsCorrectedAndSeldomFoundAgain(t *testing.T) {
	const width = 1000
	var gradients, hessians int
	f := func(x, gradient []float64, hessian *mat.SymDense) (value float64, _ error) {
		gradients++
		if hessian != nil {
			hessians++
		}
		for i := range x {
			curvature := math.Pow(10, -4*float64(i)/width)
			gradient[i] = curvature * (x[i] - 1)
			value += gradient[i] * (x[i] - 1) / 2
			if hessian != nil {
				hessian.SetSym(i, i, curvature+0.01)
			}
		}
		return value, nil
	}
	x := make([]float64, width)
	if err := minimise(f, x, 1e-12, silent); err != nil || gradients > 150 || hessians > 3 {
		t.Errorf("it took %d gradients and %d Hessians; %v", gradients, hessians, err)
	}
	for i, value := range x {
		if math.Abs(value-1) > 1e-2 {
			t.Fatalf("weight %d is %v", i, value)
		}
	}
}
