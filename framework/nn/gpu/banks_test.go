package gpu

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework/nn/cuda/cudatest"
)

// Shared memory has 32 banks, each of one float. It serves 32 floats at once only if they are all in different banks.
const banks = 32

// traceWeights has, for each product of a warp, the indices of the two weights that each lane loads.
func traceWeights(t *testing.T, stride int) map[string][][2]int {
	program := filepath.Join(t.TempDir(), "banks")
	compile := exec.CommandContext(t.Context(), "g++", "-std=c++17", "-Ikernels", "-I../cuda/cudatest/emulator",
		fmt.Sprint("-DSTRIDE=", stride), "testdata/banks.cpp", "-o", program)
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	products := map[string][][2]int{}
	for line := range strings.Lines(string(must(exec.CommandContext(t.Context(), program).Output()))) {
		var direction, number string
		var pair [2]int
		must(fmt.Sscan(line, &direction, &number, &pair[0], &pair[1]))
		products[direction+" "+number] = append(products[direction+" "+number], pair)
	}
	return products
}

func TestLoadsOfWeightsHaveNoBankConflicts(t *testing.T) {
	cudatest.Toolkit(t)
	// A stride is 8 or 24 more than a multiple of the banks.
	for _, stride := range []int{strideOf(16), strideOf(32)} {
		products := traceWeights(t, stride)
		if tiles := 2 * (stride - 8) / 8; len(products) != 2*tiles {
			t.Fatalf("got %d products, want %d each way", len(products), tiles)
		}
		for name, lanes := range products {
			// Going back, all the lanes load one float and then another. Going forward, each loads a pair at once,
			// which is served for half of the warp at a time.
			var loads [2][]int
			for lane, pair := range lanes {
				for i, index := range pair {
					if strings.HasPrefix(name, "forward") {
						i = lane / 16
					}
					loads[i] = append(loads[i], index%banks)
				}
			}
			for _, load := range loads {
				if met := slices.Compact(slices.Sorted(slices.Values(load))); len(met) != banks {
					t.Errorf("with a stride of %d, product %s meets the banks %v", stride, name, load)
				}
			}
		}
	}
}
