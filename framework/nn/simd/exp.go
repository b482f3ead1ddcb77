package simd

import "math"

// Exp replaces each x with eˣ, to 1 part in 10⁸. It saturates at e^±700.
func Exp(x []float64) {
	if active.exp != nil && len(x) > 0 {
		active.exp(&x[0], len(x))
		return
	}
	for i, v := range x {
		x[i] = exp(v)
	}
}

func exp(x float64) float64 {
	// Adding round leaves the nearest whole number in the low bits.
	const limit, round = 700, 3 << 51
	if math.Abs(x) > limit {
		x = math.Copysign(limit, x)
	}
	// eˣ = 2ᵏ eʳ, where r is small enough for eight terms of Taylor's series.
	k := x*math.Log2E + round
	r := x - (k-round)*math.Ln2
	r2 := r * r
	series := 1 + r + r2*(1./2+r*(1./6)) + r2*r2*(1./24+r*(1./120)+r2*(1./720+r*(1./5040)))
	return series * math.Float64frombits((math.Float64bits(k)+1023)<<52)
}
