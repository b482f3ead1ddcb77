package e2e

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/candlebench/candlebench/framework/nn/cuda"
	"github.com/candlebench/candlebench/framework/nn/cuda/cudatest"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
)

// seededRun is Ghoshal and Roberts' ensemble on real prices, or else a small one on a planted effect.
func seededRun(t *testing.T) []string {
	nets := starter("models/three-cnns.yaml")
	if os.Getenv("BT_TEST_DATA") != "" {
		return []string{nets, starter("protocols/ghoshal-roberts.yaml"), "market.path=" + realdata.Path(t, "us")}
	}
	const small = "{hidden: [16], epochs: 4, batch: 64, learning_rate: 0.02}"
	return []string{
		nets, "market.synthetic={symbols: 6, bars: 500, effect: 1, seed: 1}", "features.window=4",
		"split={use: holdout}", "threshold.keep=0.5",
		fmt.Sprintf("models={cnn1: %s, cnn2: %[1]s, cnn3: %[1]s}", small),
	}
}

// The devices shuffle and drop units differently, so only their means over seeds can agree.
func TestSeedsDoAlikeOnBothDevices(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("BT_TEST_GPU_SEEDS"))
	if seeds < 2 {
		t.Skip("set BT_TEST_GPU_SEEDS to a number of seeds, such as 8")
	}
	t.Setenv(cuda.LibrariesVariable, cudatest.Libraries(t))
	t.Setenv("BT_CACHE", t.TempDir())
	names := []string{"AUC", "accuracy of calls", "bp a call", "seconds"}
	// figures has, for each device and name, a value for each seed.
	var figures [2][4][]float64
	for seed := 1; seed <= seeds; seed++ {
		for d, device := range []string{"cpu", "cuda"} {
			s := btRun(t, append(seededRun(t), "--no-cache=false", "device="+device, fmt.Sprint("seed=", seed))...)
			m := s.Models["ensemble"]
			values := []float64{
				float64(m.All.AUC), float64(m.Calls.Accuracy), float64(m.Calls.MeanBPS), float64(s.Seconds.Total),
			}
			t.Logf("seed %d on the %s: %.4f", seed, s.Device, values)
			for i, value := range values {
				figures[d][i] = append(figures[d][i], value)
			}
		}
	}
	// The t test is paired, since a seed gives both devices the same first weights.
	// By chance, a figure passes this limit once in 200 times.
	limit := distuv.StudentsT{Sigma: 1, Nu: float64(seeds - 1)}.Quantile(1 - 0.005/2)
	for i, name := range names {
		cpu, cpuDeviation := stat.MeanStdDev(figures[0][i], nil)
		gpu, gpuDeviation := stat.MeanStdDev(figures[1][i], nil)
		differences := floats.SubTo(make([]float64, seeds), figures[1][i], figures[0][i])
		gap := (gpu - cpu) / stat.StdDev(differences, nil) * math.Sqrt(float64(seeds))
		t.Logf("%s: %.4f ± %.4f on the CPU, and %.4f ± %.4f on the GPU; t = %.1f",
			name, cpu, cpuDeviation, gpu, gpuDeviation, gap)
		if name != "seconds" && !(math.Abs(gap) < limit) {
			t.Errorf("the %s differs by more than chance, which allows t = ±%.1f", name, limit)
		}
	}
}
