package portfolio

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
)

// bans are a setup's short bans, with their symbols found.
type bans []ban

type ban struct {
	framework.Period
	bySymbol []bool
}

func newBans(setup *Setup) (all bans) {
	for _, written := range setup.ShortBans {
		banned := slices.Repeat([]bool{len(written.Symbols) == 0}, len(setup.Market.Series))
		known := market.NewSymbols(setup.Market)
		for _, name := range written.Symbols {
			if symbol, ok := known.Find(name); ok {
				banned[symbol] = true
			}
		}
		all = append(all, ban{written.Period, banned})
	}
	return all
}

func (all bans) holds(symbol int, t framework.Time) bool {
	return slices.ContainsFunc(all, func(b ban) bool { return b.bySymbol[symbol] && b.Holds(t) })
}

// NeverShorts reports whether a ban covers every symbol on every date.
func (e Execution) NeverShorts() bool {
	return slices.ContainsFunc(e.ShortBans, func(b ShortBan) bool {
		return len(b.Symbols) == 0 && b.Period == framework.Period{}
	})
}
