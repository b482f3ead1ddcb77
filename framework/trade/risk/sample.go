package risk

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

const (
	// windowBars are read, and a bar's weight halves in each halfLife.
	windowBars, halfLife = 378, 84
	// leastBars make a symbol a witness of the factors' returns.
	leastBars = 15
)

// past is one symbol's recent returns, and what has been fitted to them.
type past struct {
	symbol int
	// residual is the returns, less what the factors so far explain. Each is multiplied by the root of its bar's
	// weight, so that a dot product is a covariance. It is 0 where has is.
	residual []float64
	// has is 1 for each bar with a return, and cover is the sum of those bars' weights.
	has   []float64
	cover float64
	// bars is the number of equally weighted returns that would say as much.
	bars float64
	// witness says that it is in the universe, with enough returns to help to measure the factors.
	witness bool
	// loadings are on the factors as they were found.
	loadings []float64
	// absorbed is the share of its specific variance that went into the factors, since it is a part of them.
	absorbed float64
}

// readPasts gives the returns up to a step of each symbol, and of the benchmark, that has some.
func readPasts(market *framework.Market, step int) (pasts []*past) {
	roots := rootWeights(min(step, windowBars))
	for symbol := range len(market.Series) + 1 {
		if market.Instrument(symbol) == nil {
			continue
		}
		bars := market.Until(step).Bars(symbol, len(roots)+1)
		if len(bars) < 2 || int(bars[len(bars)-1].Step) <= step-len(roots) {
			continue
		}
		p := readPast(bars, step+1-len(roots), roots)
		p.symbol = symbol
		p.witness = symbol < len(market.Series) && !bars[len(bars)-1].Excluded &&
			p.bars >= min(leastBars, float64(len(roots))/2)
		if p.cover > 0 {
			pasts = append(pasts, p)
		}
	}
	return pasts
}

// rootWeights have squares that sum to 1.
func rootWeights(n int) []float64 {
	decay := math.Exp2(-1.0 / halfLife)
	sum := (1 - math.Pow(decay, float64(n))) / (1 - decay)
	roots := make([]float64, n)
	for t := range roots {
		roots[t] = math.Sqrt(math.Pow(decay, float64(n-1-t)) / sum)
	}
	return roots
}

func readPast(bars []framework.Bar, first int, roots []float64) *past {
	p := &past{residual: make([]float64, len(roots)), has: make([]float64, len(roots))}
	squares := 0.0
	for i := 1; i < len(bars); i++ {
		bar, before := &bars[i], &bars[i-1]
		t := int(bar.Step) - first
		// A halt must not pass for a calm spell.
		if t < 0 || bar.AfterHole || Halted(bar) {
			continue
		}
		// One wild price must not become the market's return.
		change := min(1, bar.ReturnFrom(before))
		p.residual[t] = roots[t] * change / math.Sqrt(float64(bar.Step-before.Step))
		p.has[t] = 1
		weight := roots[t] * roots[t]
		p.cover += weight
		squares += weight * weight
	}
	p.bars = p.cover * p.cover / squares
	return p
}

// Halted reports whether a bar was only filled forward.
func Halted(bar *framework.Bar) bool {
	return bar.Has(framework.NoSellers) && bar.Has(framework.NoBuyers)
}

// variance is that of the residual.
func (p *past) variance() float64 { return dot(p.residual, p.residual) / p.cover }

// regress gives the residual's slope on a factor, and the factor's sum of squares over the same bars.
func (p *past) regress(factor []float64) (slope, squares float64) {
	for t, f := range factor {
		squares += p.has[t] * f * f
	}
	if squares == 0 {
		return 0, 0
	}
	return dot(p.residual, factor) / squares, squares
}

// explain takes a factor out of the residual.
func (p *past) explain(factor []float64, loading float64) {
	for t, f := range factor {
		p.residual[t] -= p.has[t] * loading * f
	}
}

// meanOf gives each bar's mean residual.
func meanOf(pasts []*past) []float64 {
	mean := make([]float64, len(pasts[0].residual))
	count := make([]float64, len(mean))
	for _, p := range pasts {
		for t := range mean {
			mean[t] += p.residual[t]
			count[t] += p.has[t]
		}
	}
	for t := range mean {
		mean[t] /= max(1, count[t])
	}
	return mean
}
