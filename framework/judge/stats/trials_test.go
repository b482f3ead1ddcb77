package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

// correlated gives n series of 2,000 days, each two of which have one correlation.
func correlated(n int, correlation float64) []Daily {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	series := make([]Daily, n)
	for day := range int32(2000) {
		common := math.Sqrt(correlation) * random.NormFloat64()
		for i := range series {
			series[i].Days = append(series[i].Days, day)
			series[i].Returns = append(series[i].Returns, float32(common+math.Sqrt(1-correlation)*random.NormFloat64()))
		}
	}
	return series
}

func TestTheExpectedMaximumAgreesWithTheTables(t *testing.T) {
	for n, want := range map[float64]float64{1: 0, 2: 1 / math.Sqrt(math.Pi), 10: 1.53875, 1000: 3.24144} {
		if got := expectedMaximum(n); !near.Equal(got, want, 1e-4) {
			t.Errorf("of %v it is %v, want %v", n, got, want)
		}
	}
}

func TestEffectiveTrialsAreAsLuckyAsTheSeries(t *testing.T) {
	// The maximum of equally correlated normals is √(1 - correlation) times that of independent ones.
	for _, n := range []int{2, 10, 50} {
		for _, correlation := range []float64{0, 0.5, 0.9, 0.99} {
			got := expectedMaximum(EffectiveTrials(correlated(n, correlation)))
			if want := math.Sqrt(1-correlation) * expectedMaximum(float64(n)); !near.Equal(got, want, 0.07) {
				t.Errorf("%d series at %v are as lucky as %v, want %v", n, correlation, got, want)
			}
		}
	}
}

func TestEffectiveTrialsOfCopiesOppositesAndConstants(t *testing.T) {
	one := correlated(1, 0)[0]
	opposite := Daily{one.Days, slices.Clone(one.Returns)}
	for i := range opposite.Returns {
		opposite.Returns[i] *= -1
	}
	constant := Daily{one.Days, make([]float32, len(one.Days))}
	for i, c := range []struct {
		series []Daily
		want   float64
	}{{nil, 0}, {[]Daily{constant, {}}, 0}, {[]Daily{one, one, constant}, 1}, {[]Daily{one, opposite}, 2}} {
		if got := EffectiveTrials(c.series); !near.Equal(got, c.want, 1e-3) {
			t.Errorf("case %d: got %v, want %v", i, got, c.want)
		}
	}
}

func TestReturnsCompoundWithinADay(t *testing.T) {
	got := DailyOf([]framework.Time{-1, 3600, 7200, 3 * framework.Day}, []float64{0.25, 0.5, -0.5, 1})
	if diff := cmp.Diff(Daily{[]int32{-1, 0, 3}, []float32{0.25, -0.25, 1}}, got); diff != "" {
		t.Error(diff)
	}
}
