package nn

import (
	"math"
	"testing"
)

func TestExp(t *testing.T) {
	for x := -700.0; x <= 700; x += 0.0137 {
		if got, want := exp(x), math.Exp(x); !(math.Abs(got/want-1) < 1e-8) {
			t.Fatalf("exp(%v) = %v, want %v", x, got, want)
		}
	}
	if exp(0) != 1 || exp(math.Inf(1)) != exp(700) || exp(-1e30) != exp(-700) || !math.IsNaN(exp(math.NaN())) {
		t.Error("exp is wrong at zero or beyond its limits")
	}
}
