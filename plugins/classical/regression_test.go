package classical

import (
	"math"
	"testing"
)

// The expected values are scikit-learn's, whose lasso was given alpha times the returns' standard deviation.
func TestRidgeAndLassoMatchTheReference(t *testing.T) {
	var table []float32
	for i := range 40 {
		x := float64(i)
		row := []float64{math.Sin(x), math.Cos(2*x) + 3, math.Sin(x) + 0.3*math.Sin(5*x), math.Cos(7 * x)}
		for _, value := range row {
			table = append(table, float32(value))
		}
	}
	e := examplesOf(table, 1, "a", "b", "c", "d")
	for i := range e.Len() {
		e.Shift[i], e.Scale[i] = 0, 1
		e.Returns[i] = 0.02*e.Raw(i)[0] - 0.01*e.Raw(i)[1] + float32(0.005*math.Sin(float64(11*i)))
		e.Weights = append(e.Weights, 0.5+float32(i%2))
	}
	for _, c := range []struct {
		name, params string
		want         []float64
	}{
		{"ridge", `{"alpha": 3}`, []float64{0.01170767, -0.00846436, 0.00666083, -0.000188609, -0.00452284}},
		{"lasso", `{"alpha": 0.05}`, []float64{0.01863921, -0.00791520, 0, 0, -0.00618572}},
	} {
		model := build(c.name, c.params)
		fitted := must(model.Fit(t.Context(), training(e)))
		wantClose(t, c.name, 2e-4, must(model.Load(fitted.State)).(plane), c.want...)
	}
	if fitted := must(build("lasso", `{"alpha": 1}`).Fit(t.Context(), training(e))); len(fitted.Notes) != 1 {
		t.Errorf("a lasso with no weights left has the notes %q", fitted.Notes)
	}
}

func TestAHugeFeatureDoesNotHideTheOthers(t *testing.T) {
	scoresWith := func(name string, units float64) []float64 {
		var table []float32
		for i := range 400 {
			table = append(table, float32(0.1*math.Sin(float64(i))), float32(units*(3+math.Cos(float64(2*i)))))
		}
		e := examplesOf(table, 1, "return", "amount")
		for i := range e.Len() {
			e.Shift[i], e.Scale[i] = 0, 1
			e.Returns[i] = e.Raw(i)[0] + float32(0.1*math.Sin(float64(11*i)))
			e.Classes[i] = uint8(max(0, math.Copysign(1, float64(e.Returns[i]))))
		}
		_, scores := fitAndScore(t, build(name, ""), training(e), e.Samples)
		return scores
	}
	for _, name := range []string{"ridge", "logistic", "svm-linear"} {
		wantClose(t, name, 1e-3, scoresWith(name, 1e9), scoresWith(name, 10)...)
	}
}
