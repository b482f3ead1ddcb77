package risk

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
)

// This file infers what an index holds from its returns, since its published weights are seldom to hand.

// A symbol that has had no bar for staleBars is taken to have left the index.
const staleBars = 63

// IndexWeights gives, by symbol, the weights with which the universe would best have tracked the market's benchmark.
// They are fitted on nothing later than a step's close, and sum to 1. It returns nil if there is too little past.
func IndexWeights(market *framework.Market, step int) []float64 {
	fitted := lastFit(step)
	type key struct{ indexAt int }
	then := framework.Shared(market, key{fitted}, func() []float64 { return fitIndex(market, fitted) })
	if then == nil {
		return nil
	}
	// An index keeps its shares, so its weights have moved with their prices since.
	now := make([]float64, len(then))
	for symbol, weight := range then {
		if weight > 0 {
			before := market.Until(fitted).Bars(symbol, 1)
			now[symbol] = weight * (1 + market.Until(step).Bars(symbol, 1)[0].ReturnFrom(&before[0]))
		}
	}
	floats.Scale(1/floats.Sum(now), now)
	return now
}

// member is a symbol that an index may hold.
type member struct {
	symbol int
	// excess is what today's weight of 1 would have earned over the index on each bar, weighted as residuals are.
	excess []float64
	// variance is that of the excess. unseen is the part for bars that the symbol lacks, without which a new listing
	// would seem to track perfectly.
	variance, unseen float64
	guess, weight    float64
}

func fitIndex(market *framework.Market, step int) []float64 {
	pasts := readPasts(market, step)
	if len(pasts) == 0 {
		return nil
	}
	index := pasts[len(pasts)-1]
	if index.symbol != len(market.Series) || index.bars < leastBars {
		return nil
	}
	roots := rootWeights(len(index.residual))
	var members []*member
	for _, p := range witnessesOf(pasts) {
		bars := market.Until(step).Bars(p.symbol, len(roots))
		if int(bars[len(bars)-1].Step) > step-staleBars {
			members = append(members, newMember(p, index, roots, bars))
		}
	}
	if len(members) == 0 {
		return nil
	}
	track(members)
	weights := make([]float64, len(market.Series))
	for _, m := range members {
		weights[m.symbol] = m.weight
	}
	return weights
}

func newMember(p, index *past, roots []float64, bars []framework.Bar) *member {
	m := &member{symbol: p.symbol, excess: make([]float64, len(roots))}
	// The same shares were another weight on each earlier bar.
	weight := 1.0
	for t, root := range slices.Backward(roots) {
		if p.has[t] > 0 && index.has[t] > 0 && root+p.residual[t] > 0 {
			weight *= (root + index.residual[t]) / (root + p.residual[t])
			m.excess[t] = weight * (p.residual[t] - index.residual[t])
		}
	}
	const leastVariance = 1e-12
	m.unseen = p.variance()*max(0, 1-p.cover) + leastVariance
	m.variance = dot(m.excess, m.excess) + m.unseen
	// A large company is much traded for its volatility. With no volumes, all count as traded alike.
	traded := 0.0
	for _, bar := range bars {
		traded += bar.Close * bar.Volume
	}
	m.guess = (1 + traded/float64(len(bars))) / math.Sqrt(m.variance)
	return m
}

// track finds the weights, none negative and with a sum of 1, that have the least sum of the tracking variance and a
// pull towards the guesses. There are about as many members as bars, so without the pull it would fit the noise.
// It moves one weight at a time, and keeps the sum by the method of multipliers.
func track(members []*member) {
	// A member whose guess is 1/evenAt is pulled as hard by that as by its returns, and a larger one less.
	const sweeps, evenAt = 40, 300
	total := 0.0
	for _, m := range members {
		total += m.guess
	}
	miss := make([]float64, len(members[0].excess))
	usual := 0.0
	for _, m := range members {
		m.guess /= total
		m.weight = m.guess
		usual += m.guess * m.variance
		floats.AddScaled(miss, m.weight, m.excess)
	}
	stiffness := usual / 10
	var over, price float64
	for range sweeps {
		for _, m := range members {
			pull := usual / (evenAt * m.guess)
			slope := dot(miss, m.excess) + (pull+m.unseen)*(m.weight-m.guess) + stiffness*over + price
			change := max(-m.weight, -slope/(m.variance+pull+stiffness))
			m.weight += change
			over += change
			floats.AddScaled(miss, change, m.excess)
		}
		price += stiffness * over
	}
}
