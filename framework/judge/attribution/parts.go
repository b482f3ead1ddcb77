package attribution

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

const (
	marketPart = iota
	groupsPart
	picksPart
	hedgePart
	costsPart
	interestPart
	partCount
)

var partNames = [partCount]string{"market", "groups", "picks", "hedge", "costs", "interest"}

// groupSums adds up a group's weights and returns over the spans.
type groupSums struct {
	exposure, active, made, bet, picks float64
	used                               bool
}

// Split takes an account's return apart, given the ledger of the universe under the same timing. It also gives each
// part's share of each of the account's Returns. In a span, let the account hold v[g] in the group g and V in all,
// and make p[g] there. Let the universe's holdings return r[g] in that group and R in all, and let the group be a
// share s[g] of them. Then, as in Brinson and Fachler (1985):
//
//	market = V·R
//	groups = Σ (v[g] - V·s[g])·(r[g] - R)
//	picks  = Σ p[g] - v[g]·r[g]
func Split(own, universe *Ledger, account stats.Account) (*result.Attribution, framework.Named[[]float64]) {
	total := account.Returns()
	var profits [partCount]float64
	var returns [partCount][]float64
	for part := range returns {
		returns[part] = make([]float64, len(total))
	}
	sums := make([]groupSums, own.groups.count())
	for i := range own.entries {
		e := &own.entries[i]
		// The first return includes what was paid at the first close. None follows the account's ruin.
		at := max(0, e.bar-1)
		perBase := 0.0
		switch {
		case at >= len(total):
		case at == 0 || account.Additive:
			perBase = 1 / account.Capital
		default:
			perBase = 1 / account.Equity[at]
		}
		for part, profit := range e.split(&universe.entries[i], perBase, sums) {
			profits[part] += profit
			if at < len(total) {
				returns[part][at] += profit * perBase
			}
		}
	}

	a := &result.Attribution{GroupedBy: own.groups.Column}
	a.Total = describePart(total, account.Final()-account.Capital, account.BarsPerYear)
	var series framework.Named[[]float64]
	for part, name := range partNames {
		always := part == marketPart || part == picksPart || part == costsPart
		if always || part == groupsPart && a.GroupedBy != "" || part != groupsPart && profits[part] != 0 {
			a.Parts.Add(name, describePart(returns[part], profits[part], account.BarsPerYear))
			series.Add(name, returns[part])
		}
	}
	a.Groups = describeGroups(own.groups.names, sums, float64(len(total)), account.BarsPerYear)
	return a, series
}

// split gives the parts of a span's profit, and adds to the groups' sums.
func (e *entry) split(universe *entry, perBase float64, sums []groupSums) (parts [partCount]float64) {
	market, shared := universe.returns()
	parts[marketPart] = e.all.value * market
	parts[hedgePart] = e.hedge.profit
	parts[costsPart] = -e.costs
	parts[interestPart] = e.interest
	for g, held := range e.groups {
		theirs := universe.groups[g]
		active := held.value
		if universe.all.value != 0 {
			active -= e.all.value * theirs.value / universe.all.value
		}
		group := market
		if theirs.value != 0 {
			group = theirs.profit/theirs.value + shared
		}
		bet := active * (group - market)
		picks := held.profit - held.value*group
		parts[groupsPart] += bet
		parts[picksPart] += picks

		sum := &sums[g]
		sum.used = sum.used || held != stake{} || theirs != stake{}
		sum.made += held.profit * perBase
		sum.bet += bet * perBase
		sum.picks += picks * perBase
		if !e.overnight && perBase > 0 {
			sum.exposure += e.weight(held.value)
			sum.active += e.weight(active)
		}
	}
	return parts
}

func describePart(returns []float64, profit, barsPerYear float64) result.Part {
	mean := stats.SerialMean(returns)
	mean.Value = stats.Ratio(floats.Sum(returns), float64(len(returns))) // which one return is enough for
	return result.Part{Return: mean.Measured().Times(barsPerYear), Profit: result.Figure(profit)}
}

func describeGroups(names []string, sums []groupSums, bars, barsPerYear float64) framework.Named[result.Group] {
	var groups framework.Named[result.Group]
	for g, name := range names {
		if sum := sums[g]; sum.used {
			groups.Add(name, result.Group{
				Exposure: stats.Ratio(sum.exposure, bars),
				Active:   stats.Ratio(sum.active, bars),
				Return:   stats.Ratio(sum.made*barsPerYear, bars),
				Market:   stats.Ratio((sum.made-sum.bet-sum.picks)*barsPerYear, bars),
				Bet:      stats.Ratio(sum.bet*barsPerYear, bars),
				Picks:    stats.Ratio(sum.picks*barsPerYear, bars),
			})
		}
	}
	slices.SortFunc(groups, func(a, b framework.Entry[result.Group]) int { return strings.Compare(a.Name, b.Name) })
	return groups
}
