package stats

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework/testkit/near"
)

// The dates' correlations are 1, 0.5, undefined and -0.5.
func TestICOnPaper(t *testing.T) {
	o := NewOutcomes(12, 1)
	for step, returns := range [][]float64{{2, 4, 6}, {1, 3, 2}, {7, 7, 7}, {2, 3, 1}} {
		for i, r := range returns {
			o.Add(float64(i), 0, r, int32(step))
		}
	}
	ic, icir := o.IC()
	if !near.Equal(float64(ic.Value), 1.0/3, 1e-12) || !near.Equal(float64(icir.Value), 1/math.Sqrt(5.25), 1e-12) {
		t.Errorf("the IC is %v and the ICIR %v", ic.Value, icir.Value)
	}
}

func TestTheErrorOfICIRIsItsSpreadOverSamples(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var values, errors []float64
	for range 300 {
		o := NewOutcomes(2000, 1)
		for i := range int32(2000) {
			score := random.NormFloat64()
			o.Add(score, 0, 0.3*score+random.NormFloat64(), i/20)
		}
		_, icir := o.IC()
		values, errors = append(values, float64(icir.Value)), append(errors, float64(icir.Error()))
	}
	if ratio := stat.Mean(errors, nil) / stat.StdDev(values, nil); !near.Equal(ratio, 1, 0.12) {
		t.Errorf("the error is %v times the spread", ratio)
	}
}
