package cluster

import (
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

func TestAFamilysJobsForAGPUGoInEqualBundles(t *testing.T) {
	some := func(n int, use, gpu string) []task {
		return slices.Repeat([]task{{job: job{Model: framework.ModelRef{Use: use, GPU: gpu}}}}, n)
	}
	onCPU, onGPU := bundle(slices.Concat(
		some(gpuBundleJobs, "rnn/gru", "card"), some(2, "rnn/gru", ""),
		some(5, "mlp/mlp", "card"), some(2, "rnn/lstm", "card"),
	))
	var sizes []int
	for _, tasks := range slices.Concat(onCPU, onGPU) {
		sizes = append(sizes, len(tasks))
	}
	if want := []int{1, 1, gpuBundleJobs/2 + 1, gpuBundleJobs/2 + 1, 5}; !slices.Equal(sizes, want) {
		t.Errorf("got %v, want %v", sizes, want)
	}
}
