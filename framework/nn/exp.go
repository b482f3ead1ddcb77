package nn

import "math"

// exp is eˣ to 1 part in 10⁸, finer than the float32 logits that it is used on, in half math.Exp's time.
// It saturates at e^±700.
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
