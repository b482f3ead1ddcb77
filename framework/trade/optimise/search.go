package optimise

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// search is the working space for choosing how far to go in a direction.
type search struct {
	// fromZero are the active exposures of no weights at all.
	fromZero []float64
	// charges are what the whole direction takes from each name's net return, and tried the weights last tried.
	charges, tried []float64
}

func (s *Solver) beginSearch() {
	s.charges = zeroed(s.charges, len(s.Names))
	s.tried = zeroed(s.tried, len(s.Names))
}

// advance moves the prices towards the dual's lowest point in the direction, unless they are there.
func (s *Solver) advance() (moved bool) {
	const mostTries, flatEnough = 60, 0.2
	first := 0.0
	for j, change := range s.direction {
		slope, _, _ := s.slope(j)
		first += slope * change
	}
	if !(first < 0) {
		return false
	}
	for i := range s.Names {
		s.charges[i] = s.charge(&s.Names[i], s.direction)
	}
	near, far := 0.0, 1.0
	nearSlope, farSlope := first, 0.0
	length := 1.0
	for try := 1; ; try++ {
		value, slope := s.try(length)
		falls := slope <= 0 || value <= s.value+s.rounding
		if falls && math.Abs(slope) <= -flatEnough*first || length == 1 && slope <= 0 || try == mostTries {
			s.value = value
			s.accept(length)
			return true
		}
		if slope < 0 {
			near, nearSlope = length, slope
		} else {
			far, farSlope = length, slope
		}
		// The secant is quick where the slope is straight, and halving is sure where it is not.
		length = near + (far-near)*nearSlope/(nearSlope-farSlope)
		if try%2 == 0 && near > 0 {
			length = math.Sqrt(near * far)
		} else if try%2 == 0 {
			length = far / float64(2*try)
		}
	}
}

// try gives the dual's value and slope at a share of the direction.
func (s *Solver) try(length float64) (value, slope float64) {
	at := func(j int) (price, change float64) { return s.prices[j] + length*s.direction[j], s.direction[j] }
	gross, grossChange := at(s.Factors + Gross)
	turnover, turnoverChange := at(s.Factors + Turnover)
	size := 0.0
	for i := range s.Names {
		name := &s.Names[i]
		net := s.net[i] - length*s.charges[i]
		weight, response := name.best(s.Aversion, net, gross, turnover)
		s.tried[i], s.responses[i] = weight, response
		held, traded := math.Abs(weight), math.Abs(weight-name.Held)
		surplus := net*weight - name.loss(s.Aversion, weight) - gross*held - turnover*traded
		value += surplus
		size += math.Abs(surplus)
		slope -= s.charges[i]*weight + grossChange*held + turnoverChange*traded
	}
	for j := range s.prices {
		price, change := at(j)
		if j < s.Factors {
			value += price * (price/(2*s.Aversion) - s.fromZero[j])
			slope += change * (price/s.Aversion - s.fromZero[j])
			continue
		}
		// No step takes a price across a kink, so its middle says which bound is in force.
		bound := 0.0
		if middle := s.prices[j] + change/2; middle > 0 {
			bound = s.Limits[j-s.Factors].Max
		} else if middle < 0 || change != 0 {
			bound = s.Limits[j-s.Factors].Min
		}
		value += price * bound
		size += math.Abs(price * bound)
		slope += change * bound
	}
	s.rounding = 1e-13 * size
	return value, slope
}

// accept moves to the point that was last tried.
func (s *Solver) accept(length float64) {
	floats.AddScaled(s.prices, length, s.direction)
	for j, price := range s.prices {
		s.prices[j] = min(max(price, s.floor[j]), s.ceiling[j])
	}
	floats.AddScaled(s.net, -length, s.charges)
	limits := s.sums[s.Factors:]
	var gross, turnover float64
	for i, weight := range s.tried {
		name := &s.Names[i]
		gross += math.Abs(weight)
		turnover += math.Abs(weight - name.Held)
		change := weight - s.weights[i]
		if change == 0 {
			continue
		}
		s.weights[i] = weight
		floats.AddScaled(s.sums[:s.Factors], change, name.Loadings)
		for _, term := range name.Terms {
			limits[term.Limit] += change * term.Times
		}
	}
	limits[Gross], limits[Turnover] = gross, turnover
}
