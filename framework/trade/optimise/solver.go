package optimise

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// tolerance is the error, as a share of equity, at which the search stops. A limit is breached if it is passed
	// by more than slack.
	tolerance, slack = 1e-10, 1e-7
	mostSteps        = 300
	// A limit's price is capped at a multiple of the problem's scale, so that limits which conflict still have a
	// solution: the one that passes them least.
	yieldingPrice, firmPrice, turnoverPrice = 1e3, 1e5, 1e7
)

// Solution is valid until its Solver is used again.
type Solution struct {
	// Weights are in the order of the names. One that is not traded is exactly what was held.
	Weights []float64
	// Variance is that of the active weights.
	Variance float64
	// Conflict has the keys of the limits that cannot all be kept, if there are any.
	Conflict []string
	// Steps is the number that Newton's method took.
	Steps int
}

// Solver minimises a Problem's dual by a semismooth Newton method. It starts from the prices that solved its last
// problem. The zero value is ready for use.
type Solver struct {
	*Problem
	// prices are those of the factors and then of the limits. Each lies between its floor and its ceiling.
	prices, floor, ceiling []float64
	// sums are the active exposures to the factors, and then what the limits bound.
	sums []float64
	// net is each name's return less the prices of its factors and terms. Weights and responses follow from it.
	net, weights, responses []float64
	// value is that of the dual, and rounding the error to be expected in it.
	value, rounding float64
	// scale is a price that moves the weights far, give the sum of their responses, and volatility a usual name's.
	scale, give, volatility float64
	newton
	search
}

// Solve always gives weights within each name's own bounds.
func (s *Solver) Solve(p *Problem) Solution {
	s.start(p)
	steps := 0
	for damping := 1e-3; steps < mostSteps && !s.solved(); steps++ {
		s.findDirection(damping * s.give / float64(len(s.Names)))
		if !s.advance() {
			break
		}
		damping = max(damping/4, 1e-14*float64(len(s.Names)))
	}
	solution := Solution{Weights: s.weights, Conflict: s.conflict(), Steps: steps}
	solution.Variance = floats.Dot(s.sums[:s.Factors], s.sums[:s.Factors])
	for i := range s.Names {
		active := s.weights[i] - s.Names[i].Benchmark
		solution.Variance += s.Names[i].Variance * active * active
	}
	if solution.Conflict != nil { // such prices are no start for another problem
		s.Forget()
	}
	return solution
}

// Forget makes the next problem start from no prices.
func (s *Solver) Forget() { clear(s.prices) }

// zeroed returns n zeros, in the same memory if there is room.
func zeroed[T any](list []T, n int) []T {
	list = slices.Grow(list[:0], n)[:n]
	clear(list)
	return list
}

func (s *Solver) start(p *Problem) {
	s.Problem = p
	size := p.Factors + len(p.Limits)
	if len(s.prices) != size {
		s.prices = zeroed(s.prices, size)
	}
	s.measure()
	s.floor = zeroed(s.floor, size)
	s.ceiling = zeroed(s.ceiling, size)
	for j := range s.prices {
		s.floor[j], s.ceiling[j] = s.priceRange(j)
		s.prices[j] = min(max(s.prices[j], s.floor[j]), s.ceiling[j])
	}
	s.net = zeroed(s.net, len(p.Names))
	s.weights = zeroed(s.weights, len(p.Names))
	s.responses = zeroed(s.responses, len(p.Names))
	s.sums = zeroed(s.sums, size)
	s.fromZero = zeroed(s.fromZero, p.Factors)
	for i := range p.Names {
		name := &p.Names[i]
		s.net[i] = name.Return - s.charge(name, s.prices)
		if name.Benchmark != 0 {
			floats.AddScaled(s.fromZero, -name.Benchmark, name.Loadings)
		}
	}
	copy(s.sums, s.fromZero)
	s.direction = zeroed(s.direction, size)
	s.beginSearch()
	s.value, _ = s.try(0)
	s.accept(0)
}

func (s *Solver) measure() {
	var largest, variance float64
	s.give = 0
	for i := range s.Names {
		name := &s.Names[i]
		if price := math.Abs(name.Return) + name.Buy + name.Sell + name.Borrow; price > largest {
			largest = price
		}
		s.give += 1 / (s.Aversion * name.Variance)
		variance += name.Variance
	}
	s.scale = largest + math.Sqrt(float64(len(s.Names)))/s.give
	s.volatility = math.Sqrt(variance / float64(len(s.Names)))
}

// priceRange allows a limit a positive price if it has a Max, and a negative one if it has a Min.
func (s *Solver) priceRange(j int) (floor, ceiling float64) {
	if j < s.Factors {
		return math.Inf(-1), math.Inf(1)
	}
	limit := &s.Limits[j-s.Factors]
	floor, ceiling = -firmPrice*s.scale, firmPrice*s.scale
	if limit.Yields {
		floor = -yieldingPrice * s.scale
	}
	if j-s.Factors == Turnover {
		ceiling = turnoverPrice * s.scale
	}
	if math.IsInf(limit.Min, -1) {
		floor = 0
	}
	if math.IsInf(limit.Max, 1) {
		ceiling = 0
	}
	return floor, ceiling
}

// charge is what a unit of a name costs at some prices, but for gross and turnover.
func (s *Solver) charge(name *Name, prices []float64) float64 {
	charge := floats.Dot(name.Loadings, prices[:s.Factors])
	for _, term := range name.Terms {
		charge += term.Times * prices[s.Factors+term.Limit]
	}
	return charge
}

// slope is the dual's derivative by one price, with the range of that price over which it is smooth. Where a limit's
// price is 0, that is the side on which the limit is passed, if there is one.
func (s *Solver) slope(j int) (slope, low, high float64) {
	price, sum := s.prices[j], s.sums[j]
	if j < s.Factors {
		return price/s.Aversion - sum, s.floor[j], s.ceiling[j]
	}
	switch limit := &s.Limits[j-s.Factors]; {
	case limit.Min == limit.Max:
		return limit.Max - sum, s.floor[j], s.ceiling[j]
	case price > 0 || price == 0 && sum > limit.Max:
		return limit.Max - sum, 0, s.ceiling[j]
	case price < 0 || sum < limit.Min:
		return limit.Min - sum, s.floor[j], 0
	}
	return 0, 0, 0
}

func (s *Solver) solved() bool {
	// Prices at their caps leave fewer digits for the weights.
	allowed := tolerance + 1e-16*s.give*floats.Norm(s.prices[s.Factors:], math.Inf(1))
	for j, price := range s.prices {
		slope, low, high := s.slope(j)
		if j < s.Factors {
			slope /= s.volatility
		}
		if slope > allowed && price > low || slope < -allowed && price < high {
			return false
		}
	}
	return true
}

// conflict names the limits that are passed, and those whose prices show that they are the cause.
func (s *Solver) conflict() (keys []string) {
	breached := false
	for j, limit := range s.Limits {
		sum := s.sums[s.Factors+j]
		passed := sum > limit.Max+slack || sum < limit.Min-slack
		breached = breached || passed
		dear := math.Abs(s.prices[s.Factors+j]) > yieldingPrice/10*s.scale
		if (passed || dear) && !slices.Contains(keys, limit.Key) {
			keys = append(keys, limit.Key)
		}
	}
	if !breached {
		return nil
	}
	return keys
}
