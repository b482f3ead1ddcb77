package dataset

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

func TestAMergeKeepsNamesExtrasAndWeights(t *testing.T) {
	market := func(names []string, times []framework.Time, sectors []string, values ...float64) framework.Examples {
		return framework.Examples{
			Samples: framework.Samples{
				Table: &framework.Table{Layout: framework.Layout{Channels: []string{"a"}}, Values: []float32{1, 2}},
				Rows:  []int32{0, 1}, Shift: []float32{0, 0}, Scale: []float32{1, 1},
				Times: times, Symbols: []int32{0, int32(len(names) - 1)}, Names: names,
				Extras: []framework.Extra{
					{Name: "sector", Categories: sectors, Values: values}, {Name: "size", Values: values},
				},
			},
			Classes: []uint8{0, 1}, Returns: []float32{0, 1},
		}
	}
	markets := []framework.Examples{
		market([]string{"A", "B"}, []framework.Time{1, 4}, []string{"oil", "unused", "gas"}, 0, 2),
		market([]string{"C"}, []framework.Time{2, 5}, []string{"gas"}, 0, math.NaN()),
		market([]string{"D", "E", "F"}, []framework.Time{3, 6}, nil, 15, 15),
	}
	markets[1].Weights = []float32{0.5, 1.5}
	pool := NewPool(markets)
	merged := pool.Merge(markets)
	sector, size := merged.Extras[0], merged.Extras[1]
	var got []string
	for i := range merged.Len() {
		got = append(got, fmt.Sprintf("%s %s %v %v %v",
			merged.Name(i), sector.Text(i), sector.Values[i], size.Values[i], merged.Weights[i]))
	}
	want := []string{"A oil 0 0 1", "C gas 1 0 0.5", "D 15 2 15 1", "B gas 1 2 1", "C  NaN NaN 1.5", "F 15 2 15 1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for i := range markets {
		markets[i] = markets[i].Pick([]int32{1})
	}
	if later := pool.Merge(markets).Extras[0]; later.Text(0) != "gas" || later.Values[0] != 1 {
		t.Errorf("a later merge numbers the categories anew: %v", later)
	}
}
