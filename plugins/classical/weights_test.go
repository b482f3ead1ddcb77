package classical

import (
	"math"
	"slices"
	"testing"
)

func TestALogisticWeightIsARepeatedRow(t *testing.T) {
	weighted, test := synthetic("candle", 1, 3, 100)
	var repeats []int32
	for i, class := range weighted.Classes {
		count := 1 + int(class)*(i%3)
		repeats = append(repeats, slices.Repeat([]int32{int32(i)}, count)...)
		weighted.Weights = append(weighted.Weights, float32(count))
	}
	repeated := weighted.Pick(repeats)
	repeated.Weights = nil
	_, got := fitAndScore(t, build("logistic", ""), training(weighted), test.Samples)
	_, want := fitAndScore(t, build("logistic", ""), training(repeated), test.Samples)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }) {
		t.Errorf("got %v, want %v", got[:5], want[:5])
	}
}
