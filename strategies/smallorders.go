package strategies

import (
	"cmp"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework/trade/optimise"
)

// frozen is a name that is not to be traded, with the order that it would have had and the bounds that it had.
type frozen struct {
	name               int
	order, least, most float64
}

// withoutSmallOrders solves again without the orders that are below min_order or one lot, or gain less than their
// fixed fee. A limit may then be missed by less than one worthwhile order. Beyond that, the largest are let back in.
func (o *Optimise) withoutSmallOrders(solution optimise.Solution, equity float64) []float64 {
	const mostRounds = 4
	p := &o.problem
	if o.setup.MinOrder == nil && o.setup.LotSize == 0 && slices.Max(o.fixed) <= 0 {
		return solution.Weights
	}
	unavoidable := p.Breach(solution.Weights)
	needed := map[int]bool{}
	slack := 0.0
	for range mostRounds {
		small, worthwhile := o.freeze(solution.Weights, equity, needed)
		if worthwhile == 0 {
			break
		}
		// A miss that an earlier round allowed is no reason to place this round's small orders.
		slack = max(slack, worthwhile)
		solution = o.solver.Solve(p)
		for count := 1; len(small) > 0 && p.Breach(solution.Weights) > unavoidable+slack; count *= 2 {
			count = min(count, len(small))
			for _, f := range small[:count] {
				p.Names[f.name].Min, p.Names[f.name].Max = f.least, f.most
				needed[f.name] = true
			}
			small = small[count:]
			solution = o.solver.Solve(p)
		}
	}
	// No limit is helped by an order that is worth less than its fee.
	for i, weight := range solution.Weights {
		if held := p.Names[i].Held; weight != 0 && math.Abs(weight-held) < o.fixed[i] {
			solution.Weights[i] = held
		}
	}
	return solution.Weights
}

// freeze holds still the names whose orders are small or none, unless they are needed. It lists them, largest first,
// and gives the mean size at which the small orders would have been placed, or 0 if there are none.
func (o *Optimise) freeze(weights []float64, equity float64, needed map[int]bool) (all []frozen, worthwhile float64) {
	dropped := 0.0
	for i, weight := range weights {
		name := &o.problem.Names[i]
		order := math.Abs(weight - name.Held)
		// An order gains aversion × variance × size² / 2.
		repaid := math.Sqrt(2 * max(0, o.fixed[i]) / o.life / (o.problem.Aversion * name.Variance))
		least := max(repaid, orElse(o.setup.MinOrder, 0)/equity)
		// A holding that has drifted past its cap may stay there to save a fee, but not by a lot, which may be large.
		if name.Min <= name.Held && name.Held <= name.Max {
			least = max(least, o.lots[i])
		}
		if name.Min == name.Max || needed[i] || order > 0 && (weight == 0 || order >= least) {
			continue
		}
		all = append(all, frozen{i, order, name.Min, name.Max})
		name.Min, name.Max = name.Held, name.Held
		if order > 0 {
			worthwhile += least
			dropped++
		}
	}
	if dropped == 0 {
		return nil, 0
	}
	slices.SortStableFunc(all, func(a, b frozen) int { return cmp.Compare(b.order, a.order) })
	return all, worthwhile / dropped
}
