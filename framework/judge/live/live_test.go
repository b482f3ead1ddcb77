package live

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/candlebench/candlebench/framework/result"
)

// wandering has the given correlation from each value to the next.
func wandering(random *rand.Rand, n int, memory float64) []float64 {
	series := make([]float64, n)
	value := random.NormFloat64()
	for i := range series {
		value = memory*value + math.Sqrt(1-memory*memory)*random.NormFloat64()
		series[i] = value
	}
	return series
}

func TestTheRangeHoldsWhatComesFromTheSameSource(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, memory := range []float64{0, 0.9} {
		for _, later := range []int{1, 20, 250} {
			const tries = 1000
			within := 0.0
			for range tries {
				usual := UsualOf(wandering(random, 1000, memory))
				if usual.Judge(wandering(random, later, memory), 0.05).Place == Within {
					within += 1.0 / tries
				}
			}
			if within < 0.92 || within > 0.99 {
				t.Errorf("with a memory of %v, it holds %.1f%% of stretches of %d", memory, 100*within, later)
			}
		}
	}
}

func TestDriftIsFoundInTheInputThatHasIt(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	read := func(dates int, change func(float64) float64) (readings []Reading) {
		for _, mood := range wandering(random, dates, 0.8) {
			values := wandering(random, 100, 0)
			for i := range values {
				values[i] = change(values[i] + 0.3*mood)
			}
			readings = append(readings, Read(values))
		}
		return readings
	}
	same := func(x float64) float64 { return x }
	var baseline Baseline
	later := map[string][]Reading{}
	for i, change := range []func(float64) float64{
		same, same, same,
		func(x float64) float64 { return x + 2 },
		func(x float64) float64 { return x / 2 },
		func(x float64) float64 { return x + 0*math.Sqrt(random.Float64()-0.1) }, // a tenth are NaN
	} {
		var usual UsualReading
		before := read(500, same)
		for aspect := range aspects {
			usual[aspect] = UsualOf(seriesOf(before, aspect))
		}
		baseline.Inputs.Add(fmt.Sprint(i), usual)
		later[fmt.Sprint(i)] = read(20, change)
	}
	var found string
	for _, drift := range baseline.Drifts(later) {
		found += fmt.Sprintf("%s %s %s; ", drift.Input, drift.Aspect, drift.Place)
	}
	if found != "3 median above; 4 spread below; 5 missing above; " {
		t.Error(found)
	}
}

func TestAShortBacktestGivesNoRange(t *testing.T) {
	if s := UsualOf(make([]float64, 39)).Judge([]float64{1, 3}, 0.05); s.Place != Unknown ||
		s.Live != result.Figure(2) {
		t.Errorf("%+v", s)
	}
}
