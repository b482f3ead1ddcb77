// Package attribution says where an account's return came from, and whether its risk was foreseen.
package attribution

import (
	"math"
	"slices"
	"strconv"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// noGroup is the name of the group of the symbols that have none.
const noGroup = "(none)"

// Groups says which group each symbol was in at each of its bars. The zero value has all in one.
type Groups struct {
	// Column is what they were read from.
	Column string
	names  []string
	// places are among the names, by symbol and bar.
	places [][]uint16
}

// MostGroups is how many groups a test of so many steps may have. It keeps a Ledger within a few hundred megabytes.
func MostGroups(steps int) int { return max(1, min(500, 10_000_000/max(1, steps))) }

// NewGroups makes a group of each text or number in a field. It reports false if there are more than the most.
func NewGroups(column string, field framework.Field, most int) (Groups, bool) {
	g := Groups{Column: column, names: []string{noGroup}}
	known := map[float64]uint16{}
	for _, values := range field.Values {
		places := make([]uint16, len(values))
		for bar, value := range values {
			switch {
			case math.IsNaN(value):
			case bar > 0 && value == values[bar-1]:
				places[bar] = places[bar-1]
			case known[value] > 0:
				places[bar] = known[value]
			case len(known) == most:
				return Groups{}, false
			default:
				places[bar] = uint16(len(g.names))
				known[value] = places[bar]
				g.names = append(g.names, nameOf(value, field.Categories))
			}
		}
		g.places = append(g.places, places)
	}
	return g, true
}

func nameOf(value float64, categories framework.Categories) string {
	if categories != nil {
		return categories[int(value)]
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func (g Groups) count() int { return max(1, len(g.names)) }

func (g Groups) of(h portfolio.Holding) int {
	if g.places == nil {
		return 0
	}
	return int(g.places[h.Symbol][h.Bar])
}

// stake is the money that was held as a span began, and what it made.
type stake struct{ value, profit float64 }

func (s *stake) add(h portfolio.Holding) {
	s.value += h.Value
	s.profit += h.Profit
}

// entry is one span of an account.
type entry struct {
	// bar counts steps from the first of the test.
	bar                   int
	overnight             bool
	base, costs, interest float64
	// all is the sum of the groups, and has no hedge.
	all, hedge stake
	groups     []stake
}

// Ledger is what an account held and made in each span, by group.
type Ledger struct {
	groups         Groups
	first, symbols int
	entries        []entry
}

// NewLedger returns an empty one for a simulation.
func NewLedger(setup *portfolio.Setup, groups Groups) *Ledger {
	l := &Ledger{groups: groups, first: setup.First, symbols: len(setup.Market.Series)}
	l.entries = slices.Grow(l.entries, 2*(len(setup.Market.Calendar)-setup.First))
	return l
}

// Watch adds a span. It is for portfolio.Setup.Watch.
func (l *Ledger) Watch(span *portfolio.Span) {
	e := entry{
		bar: span.Step - l.first, overnight: span.Overnight,
		base: span.Base, costs: span.Costs, interest: span.Interest,
		groups: make([]stake, l.groups.count()),
	}
	for _, h := range span.Holdings {
		if h.Symbol == l.symbols {
			e.hedge.add(h)
			continue
		}
		e.all.add(h)
		e.groups[l.groups.of(h)].add(h)
	}
	l.entries = append(l.entries, e)
}

// invested gives the account's net weight, with any hedge, on the way to each close.
func (l *Ledger) invested() (weights []float64) {
	for _, e := range l.entries {
		if !e.overnight {
			weights = append(weights, e.weight(e.all.value+e.hedge.value))
		}
	}
	return weights
}

// weight is 0 for an account that has nothing left.
func (e *entry) weight(value float64) float64 {
	if e.base <= 0 {
		return 0
	}
	return value / e.base
}

// returns gives that of all the holdings, and the part of it that came from groups in which nothing was held, as when
// a symbol is bought and delisted at one close. The other groups share that part, so that their mean is the whole.
func (e *entry) returns() (all, shared float64) {
	if e.all.value == 0 {
		return 0, 0
	}
	for _, group := range e.groups {
		if group.value == 0 {
			shared += group.profit
		}
	}
	return e.all.profit / e.all.value, shared / e.all.value
}
