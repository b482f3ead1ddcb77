// Package optimise finds the weights with the most expected return less risk and costs, within limits.
//
// Names are tied to one another only by a few factors and limits. Given a price for each of those, every name's best
// weight has a closed form, so Newton's method need only find the prices. Its work is linear in the number of names.
package optimise

import "math"

// Problem is to maximise, over the weights w, with active weights x = w - Benchmark and trades t = w - Held,
//
//	Σ Return·w - Aversion/2·(Σ Variance·x² + |Σ Loadings·x|²) - Σ (Buy·t⁺ + Sell·t⁻ + Impact·|t|^1.5 + Borrow·w⁻)
type Problem struct {
	Names []Name
	// Aversion is above 0.
	Aversion float64
	// Factors is the length of every name's Loadings.
	Factors int
	// Limits begin with Gross and Turnover.
	Limits []Limit
}

// Name is one symbol's part in a Problem. Variance is above 0, no cost is negative, and Min is at most Max.
type Name struct {
	Symbol                    int
	Return, Variance          float64
	Loadings                  []float64
	Benchmark, Held           float64
	Buy, Sell, Impact, Borrow float64
	Min, Max                  float64
	Terms                     []Term
}

// Term adds a multiple of a name's weight to the sum that one of the Limits bounds.
type Term struct {
	Limit int
	Times float64
}

// The first two Limits bound the sums of the sizes of the weights and of the trades. They have no Min and no Terms.
const (
	Gross = iota
	Turnover
)

// Limit bounds a sum. Either bound may be infinite. Where limits conflict, Turnover is kept before all others.
type Limit struct {
	// Key names it to the user.
	Key      string
	Min, Max float64
	// Yields says that Min gives way to the other limits.
	Yields bool
}

// Reset empties the problem, and keeps its memory.
func (p *Problem) Reset(maxGross, maxTurnover float64) {
	p.Names = p.Names[:0]
	p.Limits = append(p.Limits[:0],
		Limit{Key: "max_gross", Min: math.Inf(-1), Max: maxGross},
		Limit{Key: "max_turnover", Min: math.Inf(-1), Max: maxTurnover})
}

// Add appends a name that has no Terms yet.
func (p *Problem) Add(name Name) {
	if n := len(p.Names); n < cap(p.Names) {
		name.Terms = p.Names[:n+1][n].Terms[:0]
	}
	p.Names = append(p.Names, name)
}

// Bound adds a limit on the sum of the weights, each times a figure of its symbol.
func (p *Problem) Bound(limit Limit, times func(symbol int) float64) {
	for i := range p.Names {
		name := &p.Names[i]
		name.Terms = append(name.Terms, Term{len(p.Limits), times(name.Symbol)})
	}
	p.Limits = append(p.Limits, limit)
}

// Breach is the most by which some weights miss any of the Limits.
func (p *Problem) Breach(weights []float64) (most float64) {
	sums := make([]float64, len(p.Limits))
	for i, weight := range weights {
		sums[Gross] += math.Abs(weight)
		sums[Turnover] += math.Abs(weight - p.Names[i].Held)
		for _, term := range p.Names[i].Terms {
			sums[term.Limit] += term.Times * weight
		}
	}
	for i, limit := range p.Limits {
		most = max(most, sums[i]-limit.Max, limit.Min-sums[i])
	}
	return most
}

// best gives the name's best weight, given its return less the prices of its factors and terms, and the prices of a
// unit of gross and of turnover. Its response is the weight's derivative by that net return.
func (n *Name) best(aversion, net, gross, turnover float64) (weight, response float64) {
	curvature := aversion * n.Variance
	pull := net - curvature*(n.Held-n.Benchmark)
	long, short := gross, gross+n.Borrow
	weight = n.Held
	if n.Held >= 0 && pull > n.Buy+turnover+long || n.Held < 0 && pull > n.Buy+turnover-short {
		weight, response = climb(n.Held, pull-n.Buy-turnover, short, long, curvature, n.Impact)
	} else if n.Held <= 0 && -pull > n.Sell+turnover+short || n.Held > 0 && -pull > n.Sell+turnover-long {
		weight, response = climb(-n.Held, -pull-n.Sell-turnover, long, short, curvature, n.Impact)
		weight = -weight
	}
	switch {
	case weight < n.Min:
		return n.Min, 0
	case weight > n.Max || n.Min == n.Max:
		return n.Max, 0
	}
	return weight, response
}

// climb raises a weight until its pull is spent. Below and above are the costs of a unit held on each side of 0.
func climb(from, pull, below, above, curvature, impact float64) (weight, response float64) {
	if from < 0 {
		if size, response := trade(pull+below, curvature, impact); from+size < 0 {
			return from + size, response
		}
	}
	if pull > above {
		if size, response := trade(pull-above, curvature, impact); from+size > 0 {
			return from + size, response
		}
	}
	return 0, 0
}

// trade solves curvature·size + 1.5·impact·√size = pull, which is positive.
func trade(pull, curvature, impact float64) (size, response float64) {
	if impact == 0 {
		response = 1 / curvature
		return pull * response, response
	}
	k := 1.5 * impact
	radical := math.Sqrt(k*k + 4*curvature*pull)
	root := 2 * pull / (k + radical)
	return root * root, 2 * root / radical
}

// loss is the name's own part of the risk and costs.
func (n *Name) loss(aversion, weight float64) float64 {
	active := weight - n.Benchmark
	loss := aversion / 2 * n.Variance * active * active
	if traded := weight - n.Held; traded > 0 {
		loss += traded * (n.Buy + n.Impact*math.Sqrt(traded))
	} else if traded < 0 {
		loss -= traded * (n.Sell + n.Impact*math.Sqrt(-traded))
	}
	if weight < 0 {
		loss -= n.Borrow * weight
	}
	return loss
}
