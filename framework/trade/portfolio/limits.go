package portfolio

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// limiter applies the Limits and short bans to one decision at a time.
type limiter struct {
	*Setup
	maxWeight, maxGross float64
	bans                bans
	// entry is when the decision in hand is to be filled.
	entry  framework.Time
	scores []framework.Score
	// returns[symbol][step] is made on first use. A missing bar's return is zero.
	returns [][]float64
	blend   []float64
	idle    idleSums
	// named has the step after that of the latest decision to name each symbol.
	named []int
	// optimised says that the strategy keeps within the limits by itself.
	optimised bool
	exposures
}

func newLimiter(setup *Setup) limiter {
	symbols := len(setup.Market.Series)
	l := limiter{
		Setup:     setup,
		maxWeight: max(0.1, 1/float64(symbols), setup.Traits.MaxWeight),
		bans:      newBans(setup),
		named:     make([]int, symbols),
		maxGross:  math.Inf(1),
		returns:   make([][]float64, symbols+1),
	}
	if setup.MaxWeight != nil {
		l.maxWeight = *setup.MaxWeight
	} else if setup.Traits.Additive {
		l.maxWeight = math.Inf(1)
	}
	if setup.MaxGross != nil {
		l.maxGross = *setup.MaxGross
	} else if setup.TargetVolatility != nil {
		l.maxGross = 2 // or a quiet spell would call for any leverage
	}
	return l
}

func (l *limiter) mayShort(symbol int) bool { return !l.LongOnly && !l.bans.holds(symbol, l.entry) }

// allow unmarks the short calls that could not be opened at the given time, so that they are given no capital.
func (l *limiter) allow(scores []framework.Score, entry framework.Time) (allowed []framework.Score, hidden bool) {
	l.universe = scores
	l.entry = entry
	if !l.LongOnly && len(l.bans) == 0 {
		return scores, false
	}
	l.scores = append(l.scores[:0], scores...)
	for i, score := range l.scores {
		if score.Call < 0 && !l.mayShort(score.Symbol) {
			l.scores[i].Call = 0
			hidden = true
		}
	}
	return l.scores, hidden
}

// check refuses weights that no account could follow.
func (l *limiter) check(weights []framework.Weight, step int) error {
	for _, w := range weights {
		switch {
		case w.Symbol < 0 || w.Symbol >= len(l.named):
			return fmt.Errorf("it gave a weight to symbol number %d, and there is none", w.Symbol)
		case !(math.Abs(w.Weight) <= math.MaxFloat64):
			return fmt.Errorf("it gave %s the weight %v", l.Market.Series[w.Symbol].Symbol, w.Weight)
		case l.named[w.Symbol] == step+1:
			return fmt.Errorf("it named %s twice", l.Market.Series[w.Symbol].Symbol)
		}
		l.named[w.Symbol] = step + 1
	}
	return nil
}

// apply limits a strategy's weights: shorts, volatility, each name, groups and beta, net, the hedge, and last gross.
func (l *limiter) apply(weights []framework.Weight, step int) []framework.Weight {
	if l.optimised && !l.Hedged() {
		return weights
	}
	if !l.optimised {
		l.restrict(weights, step)
	}
	weights = l.hedge(weights, step)
	if !math.IsInf(l.maxGross, 1) {
		if long, short := sides(weights); long+short > l.maxGross {
			l.scale(weights, l.maxGross/(long+short))
		}
	}
	return weights
}

// restrict applies the limits that come before the hedge.
func (l *limiter) restrict(weights []framework.Weight, step int) {
	restricted := l.LongOnly || len(l.bans) > 0
	largest := l.maxWeight
	for i := range weights {
		w := &weights[i]
		if restricted && w.Weight < 0 && !l.mayShort(w.Symbol) {
			l.idle.Idle[BannedShorts] -= w.Weight
			w.Weight = 0
		}
	}
	if l.TargetVolatility != nil {
		if len(l.NeutralIn) > 0 { // the risk that is scaled is what neutrality leaves
			l.limitExposures(weights, step, math.Inf(1))
		}
		l.scale(weights, l.volatilityScale(weights, step))
	}
	for i := range weights {
		if w := &weights[i]; math.Abs(w.Weight) > largest {
			l.idle.Idle[WeightCap] += math.Abs(w.Weight) - largest
			w.Weight = math.Copysign(largest, w.Weight)
		}
	}
	l.limitExposures(weights, step, largest)
	if l.MaxNet != nil {
		before := gross(weights)
		limitNet(weights, *l.MaxNet)
		l.idle.Idle[OtherLimits] += before - gross(weights)
	}
}

func (l *limiter) scale(weights []framework.Weight, by float64) {
	l.idle.Idle[OtherLimits] += max(0, 1-by) * gross(weights)
	for i := range weights {
		weights[i].Weight *= by
	}
}

// sides returns the sums of the long and of the short weights, both positive.
func sides(weights []framework.Weight) (long, short float64) {
	for _, w := range weights {
		long += max(w.Weight, 0)
		short += max(-w.Weight, 0)
	}
	return long, short
}

// limitNet shrinks the larger side.
func limitNet(weights []framework.Weight, limit float64) {
	long, short := sides(weights)
	for i, w := range weights {
		if w.Weight > 0 && long > short+limit {
			weights[i].Weight *= (short + limit) / long
		} else if w.Weight < 0 && short > long+limit {
			weights[i].Weight *= (long + limit) / short
		}
	}
}

func (l *limiter) hedge(weights []framework.Weight, step int) []framework.Weight {
	if !l.Hedged() || len(weights) == 0 {
		return weights
	}
	benchmark := len(l.Market.Series)
	long, short := sides(weights)
	exposure := long - short
	if l.Hedge == "beta" {
		// With too little history, every beta is taken to be 1.
		if past := l.past(weights, step); len(past) >= leastReturns {
			if beta := stats.Beta(past, l.window(benchmark, step)); beta.Defined() {
				exposure = float64(beta)
			}
		}
	}
	return append(weights, framework.Weight{Symbol: benchmark, Weight: -exposure})
}

// leastReturns is the fewest from which risk is estimated.
const leastReturns = 5

// volatilityScale is 0 if the weights' risk cannot be estimated.
func (l *limiter) volatilityScale(weights []framework.Weight, step int) float64 {
	past := l.past(l.hedge(slices.Clip(weights), step), step)
	if len(past) < leastReturns {
		return 0
	}
	volatility := stat.StdDev(past, nil) * math.Sqrt(l.Market.BarsPerYear)
	if volatility == 0 {
		return 0
	}
	return *l.TargetVolatility / volatility
}

// past returns what the weights would have earned on each bar of the risk window.
func (l *limiter) past(weights []framework.Weight, step int) []float64 {
	l.blend = append(l.blend[:0], make([]float64, min(step, l.RiskWindow))...)
	for _, w := range weights {
		// A new listing's missing returns must not pass for calm ones.
		age := max(1, step-int(l.Market.Instrument(w.Symbol).Bars[0].Step))
		floats.AddScaled(l.blend, w.Weight*math.Sqrt(max(1, float64(len(l.blend))/float64(age))),
			l.window(w.Symbol, step))
	}
	return l.blend
}

func (l *limiter) window(symbol, step int) []float64 {
	if l.returns[symbol] == nil {
		l.returns[symbol] = returnsByStep(l.Market.Instrument(symbol).Bars, len(l.Market.Calendar))
	}
	return l.returns[symbol][step+1-min(step, l.RiskWindow) : step+1]
}
