package portfolio

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// rotating puts all the capital in one symbol, and in the next at the next step.
func rotating(timing framework.Timing) Setup {
	const symbols, steps = 7, 90
	market := markettest.Random(3, symbols, steps)
	weights := make([][]float64, len(market.Calendar))
	for step := range weights {
		weights[step] = make([]float64, symbols)
		weights[step][step%symbols] = 1
	}
	setup := scripted(market, timing, 1, 1000, weights...)
	setup.MaxVolumeShare = new(0.0)
	return setup
}

func TestAChangeToTheSameStrategyChangesNothing(t *testing.T) {
	for _, timing := range framework.Timings {
		setup := rotating(timing)
		setup.Horizon = 4
		want := simulate(t, setup)
		setup.Changes = []Change{setup.ChangeAt(20), setup.ChangeAt(41)}
		same(t, want.Equity, simulate(t, setup).Equity)
	}
}

func TestChangesOfPaceAddNoLeverageAndLeaveNoTrace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	paced := func(setup Setup) Setup {
		setup.Horizon = []int{1, 3, 10}[random.IntN(3)]
		setup.Rebalance = []Cadence{1, 1, 4, Week}[random.IntN(4)]
		return setup
	}
	for i := range 120 {
		first := paced(rotating(framework.Timings[i%len(framework.Timings)]))
		second := paced(first)
		both := first
		const at = 30
		both.Changes = []Change{second.ChangeAt(at)}
		before, after, got := simulate(t, first), simulate(t, second), simulate(t, both)
		if !slices.Equal(before.Equity[:at], got.Equity[:at]) {
			t.Fatalf("case %d: the change reaches back", i)
		}
		if most := max(before.MaxExposure(), after.MaxExposure()); got.MaxExposure() > 1.1*most {
			t.Errorf("case %d: %v to %v holds %v, and neither alone more than %v",
				i, first.pace(), second.pace(), got.MaxExposure(), most)
		}
		for step := at + 25; step < len(got.Steps); step++ {
			if gap := got.Steps[step].Largest - after.Steps[step].Largest; max(gap, -gap) > 0.02 {
				t.Fatalf("case %d: at step %d, it holds %+v in place of %+v",
					i, step, got.Steps[step], after.Steps[step])
			}
		}
		for bar, alone := range map[int]Setup{at - 1: first, at: second} {
			same(t, alone.Earned(0, bar, 1), both.Earned(0, bar, 1))
		}
	}
}
