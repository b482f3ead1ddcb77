package portfolio

import (
	"fmt"
	"slices"
	"sort"

	"github.com/candlebench/candlebench/framework"
)

// Dated is a cost that applies for a period, and whose terms may change within it.
type Dated struct {
	framework.Period
	// Terms[0] applies until Changes[0], Terms[1] from then until Changes[1], and so on.
	Terms   []framework.CostModel
	Changes []framework.Time
}

// Simplest returns the bare cost if it has no dates, which is quicker to call.
func (d *Dated) Simplest() framework.CostModel {
	if d.Period == (framework.Period{}) && len(d.Changes) == 0 {
		return d.Terms[0]
	}
	return d
}

// During gives the terms at the start of some dates, if they describe themselves, and says whether they then change.
func (d *Dated) During(from, to framework.Time) string {
	terms, ok := d.at(from).(fmt.Stringer)
	if !ok {
		return ""
	}
	changes := slices.ContainsFunc(d.Changes, func(t framework.Time) bool { return from < t && t <= to })
	if changes || !d.Holds(from) || !d.Holds(to) {
		return terms.String() + ", varying by date"
	}
	return terms.String()
}

func (d *Dated) at(t framework.Time) framework.CostModel {
	return d.Terms[sort.Search(len(d.Changes), func(i int) bool { return d.Changes[i] > t })]
}

// FillCost implements framework.CostModel.
func (d *Dated) FillCost(fill *framework.Fill) float64 {
	if !d.Holds(fill.Time) {
		return 0
	}
	return d.at(fill.Time).FillCost(fill)
}

// HoldCost implements framework.CostModel. Each calendar day is charged on its own terms.
func (d *Dated) HoldCost(hold *framework.Hold) float64 {
	cost := 0.0
	for day := *hold; day.From < hold.To; day.From = day.To {
		day.To = min(hold.To, framework.Date(day.From.UTC().Date())+framework.Day)
		if d.Holds(day.From) {
			cost += d.at(day.From).HoldCost(&day)
		}
	}
	return cost
}
