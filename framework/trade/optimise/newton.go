package optimise

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// newton is the working space for choosing a direction.
type newton struct {
	direction []float64
	// hessian is the dual's, by rows. Only its lower triangle is filled.
	hessian []float64
	// columns has, for each factor, the loadings of the names that respond, times the roots of their responses.
	columns []float64
	terms   []Term
	// free lists the prices that may still move, and gradient, low and high are by price.
	free                []int
	gradient, low, high []float64
	cholesky, step      []float64
}

// findDirection minimises the dual's quadratic model. A price that reaches the end of its range stays there.
// Damping stands in for the curvature of a limit to which no name responds.
func (s *Solver) findDirection(damping float64) {
	size := len(s.prices)
	s.fillHessian(damping)
	clear(s.direction)
	s.gradient = zeroed(s.gradient, size)
	s.low = zeroed(s.low, size)
	s.high = zeroed(s.high, size)
	s.free = s.free[:0]
	for j, price := range s.prices {
		slope, low, high := s.slope(j)
		s.gradient[j] = slope
		s.low[j], s.high[j] = low-price, high-price
		if slope >= 0 && price > low || slope <= 0 && price < high {
			s.free = append(s.free, j)
		}
	}
	for len(s.free) > 0 {
		s.solveFree(damping)
		share, blocked, end := 1.0, -1, 0.0
		for a, j := range s.free {
			to := s.direction[j] + s.step[a]
			if bound := min(max(to, s.low[j]), s.high[j]); bound != to && (bound-s.direction[j])/s.step[a] < share {
				share = (bound - s.direction[j]) / s.step[a]
				blocked, end = a, bound
			}
		}
		for a, j := range s.free {
			s.direction[j] += share * s.step[a]
			s.gradient[j] *= 1 - share
		}
		if blocked < 0 {
			return
		}
		s.direction[s.free[blocked]] = end
		s.free = slices.Delete(s.free, blocked, blocked+1)
	}
}

func (s *Solver) fillHessian(damping float64) {
	size, factors, names := len(s.prices), s.Factors, len(s.Names)
	s.hessian = zeroed(s.hessian, size*size)
	s.columns = slices.Grow(s.columns[:0], factors*names)[:factors*names]
	count := 0
	for i, response := range s.responses {
		if response == 0 {
			continue
		}
		root := math.Sqrt(response)
		for k, loading := range s.Names[i].Loadings {
			s.columns[k*names+count] = root * loading
		}
		count++
		s.addTerms(&s.Names[i], s.weights[i], response)
	}
	for j := range factors {
		for k := range j + 1 {
			s.hessian[j*size+k] = floats.Dot(s.columns[j*names:][:count], s.columns[k*names:][:count])
		}
		s.hessian[j*size+j] += 1 / s.Aversion
	}
	for j := factors; j < size; j++ {
		s.hessian[j*size+j] += damping
	}
}

// addTerms adds one name to the limits' rows of the Hessian.
func (s *Solver) addTerms(name *Name, weight, response float64) {
	s.terms = s.terms[:0]
	if s.ceiling[s.Factors+Gross] > 0 {
		s.terms = append(s.terms, Term{Gross, math.Copysign(1, weight)})
	}
	if s.ceiling[s.Factors+Turnover] > 0 {
		s.terms = append(s.terms, Term{Turnover, math.Copysign(1, weight-name.Held)})
	}
	s.terms = append(s.terms, name.Terms...)
	for _, term := range s.terms {
		row := s.hessian[(s.Factors+term.Limit)*len(s.prices):]
		floats.AddScaled(row[:s.Factors], response*term.Times, name.Loadings)
		for _, other := range s.terms {
			row[s.Factors+other.Limit] += response * term.Times * other.Times
		}
	}
}

// solveFree sets step to Newton's for the free prices. Limits may repeat one another, as the groups' sum does the
// net, so Cholesky's pivots are kept from vanishing; a library would refuse the matrix.
func (s *Solver) solveFree(damping float64) {
	n := len(s.free)
	s.cholesky = zeroed(s.cholesky, n*n)
	s.step = zeroed(s.step, n)
	for a, j := range s.free {
		row := s.cholesky[a*n:][:a+1]
		for b, k := range s.free[:a] {
			row[b] = (s.hessian[j*len(s.prices)+k] - floats.Dot(row[:b], s.cholesky[b*n:][:b])) / s.cholesky[b*n+b]
		}
		least := damping
		if j < s.Factors {
			least = 1 / s.Aversion
		}
		row[a] = math.Sqrt(max(least, s.hessian[j*len(s.prices)+j]-floats.Dot(row[:a], row[:a])))
		s.step[a] = (-s.gradient[j] - floats.Dot(row[:a], s.step[:a])) / row[a]
	}
	for a := n - 1; a >= 0; a-- {
		s.step[a] /= s.cholesky[a*n+a]
		floats.AddScaled(s.step[:a], -s.step[a], s.cholesky[a*n:][:a])
	}
}
