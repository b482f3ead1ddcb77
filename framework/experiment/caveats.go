package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/evidence"
	"github.com/candlebench/candlebench/framework/portfolio"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/signal"
	"github.com/candlebench/candlebench/framework/words"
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
	financed := slices.ContainsFunc(e.config.Costs, func(c config.Entry[config.Cost]) bool { return c.Value.Use == "financing" })
	var staked, borrowed float64
	for _, a := range run.Accounts {
		if a.Value.Additive {
			staked = max(staked, a.Value.MaxExposure())
		} else if !financed {
			borrowed = max(borrowed, a.Value.Sum(func(s portfolio.Step) float64 { return max(0, (s.Gross+s.Net)/2-1) })/float64(len(a.Value.Steps)))
		}
	}
	if staked > 1 {
		caveats = append(caveats, fmt.Sprintf("The strategy stakes on every call whatever the equity, up to %.0f times the starting capital at once, which no broker would lend.", staked))
	}
	if borrowed > 0.05 {
		caveats = append(caveats, fmt.Sprintf("The account borrows %.0f%% of its equity on average, and pays no interest; add a financing cost.", 100*borrowed))
	}
	for _, m := range run.Summary.Models {
		if e.config.FromFiles(m.Name) && evidence.TooGood(m.Value.All) {
			caveats = append(caveats, fmt.Sprintf("%s has an AUC of %.2f from values in your files, which is too good to be true; check that each is dated at the close when it was known.", m.Name, m.Value.All.AUC))
		}
	}
	return caveats
}

// caveats names what else limits the results. The market adds its own.
func (e *experiment) caveats(run *runfolder.Run) (caveats []string) {
	for _, a := range run.Accounts {
		if s := a.Value.Suspect; s.Held > 0 {
			caveats = append(caveats, fmt.Sprintf("%s held through %s that may be errors in the data, which made %.0f of its total profit of %.0f, with %.0f at stake; `bt data check` lists them.",
				a.Name, words.Count(s.Held, "jump"), s.Profit, a.Value.Final()-a.Value.Capital, s.AtStake))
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
