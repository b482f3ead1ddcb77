package trees

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework/plugintest"
	"github.com/candlebench/candlebench/framework/sdk"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

var nan = float32(math.NaN())

// gappy leaves out a quarter of the values that draw gives.
func gappy(draw func(*rand.Rand) float32) func(*rand.Rand) float32 {
	return func(random *rand.Rand) float32 {
		if random.IntN(4) == 0 {
			return nan
		}
		return draw(random)
	}
}

func TestMissingValuesGoWhereTheyFit(t *testing.T) {
	stump := recipe{aBoosting, `{"trees": 1, "min_leaf": 1, "leaves": 2, "learning_rate": 1, "output": "return"}`}
	test := made(1, 3, 1, 1, normal)
	test.Values = []float32{-1, 2, nan}
	for name, c := range map[string]struct{ values, returns, want []float32 }{
		"with the low":   {[]float32{-1, -1, 2, 2, nan, nan}, []float32{0, 0, 1, 1, 0, 0}, []float32{0, 1, 0}},
		"with the high":  {[]float32{-1, -1, 2, 2, nan, nan}, []float32{0, 0, 1, 1, 1, 1}, []float32{0, 1, 1}},
		"by themselves":  {[]float32{-1, -1, 2, 2, nan, nan}, []float32{0, 0, 0, 0, 1, 1}, []float32{0, 0, 1}},
		"as a low zero":  {[]float32{-1, -1, -1, 2, 2, 2}, []float32{0, 0, 0, 1, 1, 1}, []float32{0, 1, 0}},
		"as a high zero": {[]float32{-1, -1, -1, 0, 0, 0}, []float32{0, 0, 0, 1, 1, 1}, []float32{0, 1, 1}},
		"all of them":    {slices.Repeat([]float32{nan}, 6), []float32{0, 0, 0, 1, 1, 1}, []float32{0.5, 0.5, 0.5}},
	} {
		e := made(1, 6, 1, 1, normal)
		e.Values, e.Returns = c.values, c.returns
		_, model := stump.fit(t, e, sdk.Examples{})
		got := must(model.Score(t.Context(), test.Samples))
		if !slices.EqualFunc(got, c.want, func(a float64, b float32) bool { return near.Equal(a, float64(b), 0.01) }) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// The curve comes from bins, and scores from values. They must send every row the same way.
func TestTheCurveIsTheWeightedLossOfTheScores(t *testing.T) {
	for _, draw := range []func(*rand.Rand) float32{normal, gappy(normal)} {
		all := made(1, 4000, 2, 3, draw)
		// The validation part has gaps even if the training part has none.
		for i := 3000 * all.Width(); i < len(all.Values); i += 5 {
			all.Values[i] = nan
		}
		parts := []sdk.Examples{plugintest.Slice(all, 0, 3000), plugintest.Slice(all, 3000, 4000)}
		for k := range parts {
			for i := range parts[k].Len() {
				parts[k].Weights = append(parts[k].Weights, 0.1+float32(i%7))
			}
		}
		fitted, model := recipe{aBoosting, `{"trees": 10, "subsample": 0.7}`}.fit(t, parts[0], parts[1])
		for k, got := range []float64{fitted.Epochs[9].TrainLoss, fitted.Epochs[9].ValidationLoss} {
			loss := 0.0
			for i, up := range must(model.Score(t.Context(), parts[k].Samples)) {
				loss -= parts[k].Weight(i) * math.Log(math.Abs(1-float64(parts[k].Classes[i])-up))
			}
			if want := loss / totalWeight(parts[k]); !near.Equal(got, want, 1e-6) {
				t.Errorf("part %d has the loss %v, want %v", k, got, want)
			}
		}
	}
}

func TestAWeightIsARepeatedRow(t *testing.T) {
	weighted := made(1, 20_000, 1, 1, tied)
	var repeats []int32
	for i, class := range weighted.Classes {
		// Weights move the odds in opposite ways on the two sides of zero.
		count := 1 + 3*oneIf((class == 1) == (weighted.Values[i] < 0))
		repeats = append(repeats, slices.Repeat([]int32{int32(i)}, count)...)
		weighted.Weights = append(weighted.Weights, float32(count))
	}
	repeated := weighted.Pick(repeats)
	repeated.Weights = nil
	for r, tolerance := range map[recipe]float64{
		{aForest, `{"trees": 30}`}:                                  0.01,
		{aBoosting, `{"trees": 30, "l2": 500}`}:                     0.005,
		{aBoosting, `{"trees": 3, "leaves": 2, "min_leaf": 15000}`}: 1e-5,
		{aBoosting, `{"trees": 30, "output": "return"}`}:            2e-4,
	} {
		_, got := r.fit(t, weighted, sdk.Examples{})
		_, want := r.fit(t, repeated, sdk.Examples{})
		test := weighted.Slice(0, 30)
		a, b := must(got.Score(t.Context(), test)), must(want.Score(t.Context(), test))
		if !slices.EqualFunc(a, b, func(a, b float64) bool { return math.Abs(a-b) < tolerance }) {
			t.Errorf("%v: got %.4f, want %.4f", r, a, b)
		}
	}
}

func TestOneExampleMayOutweighAllTheOthers(t *testing.T) {
	e := made(1, 50, 1, 1, normal)
	e.Weights = slices.Repeat([]float32{1e-30}, 50)
	e.Weights[7] = 50
	for _, r := range recipes[:2] {
		_, model := r.fit(t, e, sdk.Examples{})
		if got := must(model.Score(t.Context(), e.Samples))[0]; !near.Equal(got, float64(e.Classes[7]), 0.02) {
			t.Errorf("%v scores %v, and the example's class is %d", r, got, e.Classes[7])
		}
	}
}
