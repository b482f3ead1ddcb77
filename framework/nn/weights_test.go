package nn

import (
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

// weighAndRepeat gives some examples weights with a mean of 1, and repeats them in the same proportions.
func weighAndRepeat(e framework.Examples) (weighted, repeated framework.Examples) {
	e.Returns = make([]float32, e.Len())
	var repeats []int32
	for i, class := range e.Classes {
		repeats = append(repeats, slices.Repeat([]int32{int32(i)}, 1+3*int(class)*(i%2))...)
	}
	repeated = e.Pick(repeats)
	e.Weights = make([]float32, e.Len())
	for _, i := range repeats {
		e.Weights[i] += float32(e.Len()) / float32(len(repeats))
	}
	return e, repeated
}

// With no dropout and one batch an epoch, weighted examples must give the same steps as repeated ones.
func testWeights(t *testing.T, place func(Net) Net, tolerance float64) {
	n := brief(smallGRU, 20)
	n.LearningRate, n.Patience = 0.02, 0
	weighted := smallData(200, 70)
	repeated := weighted
	weighted.Train, repeated.Train = weighAndRepeat(weighted.Train)
	weighted.Validation, repeated.Validation = weighAndRepeat(weighted.Validation)
	got := must(place(n).Fit(t.Context(), weighted)).Epochs
	for i, want := range must(batched(1000, n).Fit(t.Context(), repeated)).Epochs {
		if !near.Equal(got[i].TrainLoss, want.TrainLoss, tolerance) ||
			!near.Equal(got[i].ValidationLoss, want.ValidationLoss, tolerance) {
			t.Errorf("epoch %d: got %v, want %v", i, got[i], want)
		}
	}
}

func TestAWeightIsARepeatedRow(t *testing.T) { testWeights(t, func(n Net) Net { return n }, 1e-4) }

func TestGPUTakesAWeightAsARepeatedRow(t *testing.T) {
	testWeights(t, func(n Net) Net { return onGPU(t, n) }, 0.01)
}
