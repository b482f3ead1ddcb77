package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/portfolio"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/signal"
)

// flattering names the settings that make a profit no evidence of an edge.
func (e *experiment) flattering(run *runfolder.Run) []string {
	var caveats []string
	if e.config.Execution.Timing == framework.SameClose {
		caveats = append(caveats, "Fills are same-close: each trade is made at the very price that produced its signal, which no real order can do.")
	}
	if e.config.Threshold.From == signal.FromTest {
		caveats = append(caveats, "The threshold comes from the test scores, which could not have been known at the time.")
	}
	type account = config.Entry[*portfolio.Result]
	traded := slices.ContainsFunc(run.Accounts, func(a account) bool { return a.Value.Turnover() > 0 })
	paid := slices.ContainsFunc(run.Accounts, func(a account) bool {
		return slices.ContainsFunc(a.Value.Costs, func(paid float64) bool { return paid > 0 })
	})
	if len(e.config.Costs) == 0 || (traded && !paid) {
		caveats = append(caveats, "No costs are charged.")
	}
	if searched := e.config.Searched; searched != nil && e.market.Calendar[e.tested.From] <= searched.Until {
		caveats = append(caveats, fmt.Sprintf("These settings came from a search that saw the data up to %v, and the test starts on %v.", searched.Until, e.market.Calendar[e.tested.From]))
	}
	leverage := 0.0
	for _, a := range run.Accounts {
		if a.Value.Additive {
			leverage = max(leverage, a.Value.MaxExposure())
		}
	}
	if leverage > 1 {
		caveats = append(caveats, fmt.Sprintf("The strategy stakes on every call whatever the equity, up to %.0f times the starting capital at once, which no broker would lend.", leverage))
	}
	return caveats
}

// caveats names what else limits the results. The market adds its own.
func (e *experiment) caveats(run *runfolder.Run) (caveats []string) {
	for _, a := range run.Accounts {
		if s := a.Value.Suspect; s.Held > 0 {
			caveats = append(caveats, fmt.Sprintf("%s held through %s that may be errors in the data, which made %.0f of its total profit of %.0f, with %.0f at stake; `bt data check` lists them.",
				a.Name, plural(s.Held, "jump"), s.Profit, a.Value.Final()-a.Value.Capital, s.AtStake))
		}
	}
	var outside []string
	for _, m := range e.models {
		if m.Outside() {
			outside = append(outside, m.name)
		}
		if own := m.Info.Caveat; own != "" && !slices.Contains(caveats, own) {
			caveats = append(caveats, own)
		}
	}
	if len(outside) > 0 {
		caveats = append(caveats, fmt.Sprintf("Outside scores (%s) were made elsewhere and cannot be checked for look-ahead.", strings.Join(outside, ", ")))
	}
	return caveats
}
