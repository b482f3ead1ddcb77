package framework_test

import (
	"math"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func TestICAgreesWithPandas(t *testing.T) {
	// The third date has constant scores, and counts as 0. The fourth has one sample.
	times := []framework.Time{1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 5, 5}
	scores := []float64{.9, .6, .3, .8, .3, .5, .5, .1, .1, .1, .4, .7, .55, .45}
	e := framework.Examples{
		Samples: framework.Samples{Rows: make([]int32, len(times)), Times: times},
		Returns: []float32{.25, -.5, .125, .5, .25, -.125, 0, 1, 2, 3, 1, .75, -.25, .5},
	}
	if ic, icir := e.IC(scores); !near.Equal(ic, 0.2494279774268, 1e-12) || !near.Equal(icir, 1.154301127499, 1e-11) {
		t.Errorf("IC is %v and ICIR %v", ic, icir)
	}
	if ic, icir := e.IC(make([]float64, len(times))); ic != 0 || !math.IsNaN(icir) {
		t.Errorf("constant scores have IC %v and ICIR %v", ic, icir)
	}
}
