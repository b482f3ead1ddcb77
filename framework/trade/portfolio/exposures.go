package portfolio

import (
	"maps"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/trade/optimise"
	"github.com/candlebench/candlebench/framework/trade/risk"
)

// This file has the limits by group and by beta.

// beta is the one word in Limits.NeutralIn that is not a group.
const beta = "beta"

// mostGroups bounds the solver's work, which grows with its cube.
const mostGroups = 500

// Groups lists those that the limits name.
func (l *Limits) Groups() (names []string) {
	for _, name := range slices.Concat(l.NeutralIn, slices.Sorted(maps.Keys(l.MaxGroup))) {
		if name != beta && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (l *Limits) limitsExposures() bool {
	return len(l.NeutralIn)+len(l.MaxGroup) > 0 || l.MaxBeta != nil
}

// checkGroups refuses what cannot be a grouping.
func (s *Setup) checkGroups() error {
	if _, capped := s.MaxGroup[beta]; capped {
		return framework.Inputf("strategy.max_group: beta is not a group; set max_beta")
	}
	for _, name := range s.Groups() {
		field, _ := s.Inputs.Get(name)
		seen := map[float64]bool{}
		for _, values := range field.Values {
			for i, value := range values {
				if (i == 0 || value != values[i-1]) && !math.IsNaN(value) && len(seen) <= mostGroups {
					seen[value] = true
				}
			}
		}
		if len(seen) == 0 {
			return framework.Inputf("strategy: the group %s has no value for any symbol; check its table", name)
		}
		if len(seen) > mostGroups {
			return framework.Inputf("strategy: the group %s has more than %d values; "+
				"name a column such as a sector, or a formula with few values", name, mostGroups)
		}
	}
	return nil
}

// Optimiser is optional. It marks a strategy that keeps within the limits by itself, so that its weights are taken
// as they are, but for any hedge. It is given them before its first decision.
type Optimiser interface {
	KeepWithin(bounds Bounds)
}

// Bounds are the limits, with their defaults, as they stand at the decision in hand.
type Bounds struct{ limiter *limiter }

// MaxGross may be infinite.
func (b Bounds) MaxGross() float64 { return b.limiter.maxGross }

// Range gives the least and the most that a symbol's weight may be. Under a ban, a short may stay and not grow.
func (b Bounds) Range(symbol int, held float64) (least, most float64) {
	most = b.limiter.maxWeight
	switch {
	case b.limiter.LongOnly:
		return 0, most
	case b.limiter.mayShort(symbol):
		return -most, most
	}
	return max(-most, min(0, held)), most
}

// Risk is the model at a step. Its groups are the first that the limits or the strategy read.
func (b Bounds) Risk(step int) *risk.Model {
	l := b.limiter
	if l.forecaster == nil {
		var groups framework.Field
		if len(l.Inputs) > 0 && !slices.Contains(l.Traits.Formulas.Names(), l.Inputs[0].Name) {
			groups = l.Inputs[0].Value
		}
		l.forecaster = risk.New(l.Market, groups)
	}
	return l.forecaster.At(step)
}

// LimitExposures adds the limits by group and by beta to a problem that has its names. To be neutral is to have the
// exposures of the weights to match, of which there may be none.
func (b Bounds) LimitExposures(p *optimise.Problem, step int, match []framework.Weight) {
	l := b.limiter
	for _, name := range l.Groups() {
		l.limitGroups(p, name, step, match)
	}
	neutral := slices.Contains(l.NeutralIn, beta)
	if !neutral && l.MaxBeta == nil {
		return
	}
	betas := b.Risk(step).Beta
	limit := optimise.Limit{Key: "max_beta", Min: math.Inf(-1), Max: math.Inf(1)}
	if l.MaxBeta != nil {
		limit.Min, limit.Max = -*l.MaxBeta, *l.MaxBeta
	}
	if neutral {
		sum := 0.0
		for _, w := range match {
			sum += w.Weight * betas[w.Symbol]
		}
		limit = neutralLimit(beta, sum, limit)
	}
	p.Bound(limit, func(symbol int) float64 { return betas[symbol] })
}

// neutralLimit asks for one sum, or the nearest that a cap allows. To fall short only leaves cash, so that yields.
func neutralLimit(name string, sum float64, capped optimise.Limit) optimise.Limit {
	limit := optimise.Limit{Key: "neutral: " + name, Yields: sum > 0}
	limit.Min = min(max(sum, capped.Min), capped.Max)
	limit.Max = limit.Min
	if limit.Min != sum {
		limit.Key = capped.Key
	}
	return limit
}

func (l *limiter) limitGroups(p *optimise.Problem, name string, step int, match []framework.Weight) {
	field, _ := l.Inputs.Get(name)
	known := l.Market.Until(step).Input(field)
	// The symbols with no group are one more, or they would be a way round the limit.
	groupOf := func(symbol int) float64 {
		if group := known.Value(symbol); !math.IsNaN(group) {
			return group
		}
		return math.Inf(1)
	}
	capped := optimise.Limit{Key: "max_group: " + name, Min: math.Inf(-1), Max: math.Inf(1)}
	if most, has := l.MaxGroup[name]; has {
		capped.Min, capped.Max = -most, most
	}
	neutral := slices.Contains(l.NeutralIn, name)
	sums := map[float64]float64{}
	for _, w := range match {
		sums[groupOf(w.Symbol)] += w.Weight
	}
	places := map[float64]int{}
	for i := range p.Names {
		group := groupOf(p.Names[i].Symbol)
		place, seen := places[group]
		if !seen {
			place = len(p.Limits)
			places[group] = place
			p.Limits = append(p.Limits, capped)
			if neutral {
				p.Limits[place] = neutralLimit(name, sums[group], capped)
			}
		}
		p.Names[i].Terms = append(p.Names[i].Terms, optimise.Term{Limit: place, Times: 1})
	}
}

// exposures is what a limiter keeps for the limits in this file.
type exposures struct {
	forecaster *risk.Forecaster
	problem    optimise.Problem
	solver     optimise.Solver
	// universe is the latest decision's scores.
	universe []framework.Score
	match    []framework.Weight
}

// limitExposures makes the least change, in Σ change² / |weight|, that keeps the limits by group and by beta, and on
// the net. So the names of one side of a group change in proportion. It flips no side, and adds no name and no gross.
func (l *limiter) limitExposures(weights []framework.Weight, step int, maxWeight float64) {
	before := gross(weights)
	if !l.limitsExposures() || before == 0 {
		return
	}
	p := &l.problem
	p.Aversion = 1
	// The margin keeps rounding from changing weights that are within the limits.
	p.Reset(before*(1+dust), math.Inf(1))
	for _, w := range weights {
		name := optimise.Name{Symbol: w.Symbol, Benchmark: w.Weight, Held: w.Weight}
		name.Variance = 1 / max(math.Abs(w.Weight), dust)
		if w.Weight > 0 {
			name.Max = maxWeight
		} else if w.Weight < 0 {
			name.Min = -maxWeight
		}
		p.Add(name)
	}
	l.match = l.match[:0]
	if l.LongOnly || l.Traits.LongOnly {
		invested := before
		if l.MaxNet != nil {
			invested = min(invested, *l.MaxNet)
		}
		each := invested / float64(len(l.universe))
		for _, score := range l.universe {
			l.match = append(l.match, framework.Weight{Symbol: score.Symbol, Weight: each})
		}
	}
	Bounds{l}.LimitExposures(p, step, l.match)
	if l.MaxNet != nil {
		p.Bound(optimise.Limit{Key: "max_net", Min: -*l.MaxNet, Max: *l.MaxNet}, func(int) float64 { return 1 })
	}
	// From no prices, weights that are within the limits stay exactly as they are.
	l.solver.Forget()
	for i, weight := range l.solver.Solve(p).Weights {
		weights[i].Weight = weight
	}
	l.idle.Idle[Exposures] += max(0, before-gross(weights))
}
