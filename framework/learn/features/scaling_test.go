package features

import (
	"math"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

func TestFitScaling(t *testing.T) {
	nan := float32(math.NaN())
	settings := Settings{Markets: 1, Formulas: framework.Named[string]{
		{Name: "spread"}, {Name: "_part"}, {Name: "rare"}, {Name: "flat"}, {Name: "empty"},
	}}
	table := &framework.Table{Values: []float32{
		9, 1, 0, 7, nan, 1,
		9, 2, 0, 7, nan, 1,
		9, 1e6, 1e6, 1e6, 1e6, 1, // not a training row
		9, 4, 0, 7, nan, 1,
		9, 100, 1, 7, nan, 1,
		9, nan, nan, nan, nan, 1,
	}}
	table.Channels = []string{"close", "spread", "rare", "flat", "empty", "market"}
	train := framework.Samples{Table: table, Rows: []int32{0, 1, 3, 4, 5}}
	// The first has the median 3, and deviations of 2, 1, 1 and 97. The second has a standard deviation of a half.
	const unit = 1.5 * 1.4826
	for _, c := range []struct {
		scale        string
		takesMissing bool
		row, want    []float32
	}{
		{Robust, false, []float32{9, 3 + unit, 1, 8, 5, 1}, []float32{9, 1, 2, 0, 0, 1}},
		{Robust, false, []float32{9, -100, 50, nan, nan, 1}, []float32{9, -3, 3, 0, 0, 1}},
		{Robust, true, []float32{9, nan, 0, 7, nan, 1}, []float32{9, nan, 0, 0, nan, 1}},
		{"none", false, []float32{9, 1e9, nan, 7, -5, 1}, []float32{9, 1e9, 0, 7, -5, 1}},
	} {
		settings.Scale = c.scale
		settings.FitScaling(train, c.takesMissing).Apply(c.row, len(c.row))
		for i, want := range c.want {
			got, want := float64(c.row[i]), float64(want)
			if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-6 {
				t.Errorf("%s gives %v, want %v", c.scale, c.row, c.want)
			}
		}
	}
	if settings.FitScaling(train, true) != nil || (Settings{Scale: Robust}).FitScaling(train, false) != nil {
		t.Error("there is a scaling that changes nothing")
	}
}
