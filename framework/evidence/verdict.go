package evidence

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/stats"
	"github.com/candlebench/candlebench/framework/words"
)

const (
	significance = 0.05
	// leastTradingBars guards against a few lucky trades, for which no normal approximation holds.
	leastTradingBars = 30
)

type entry = config.Entry[runfolder.Model]

func verdict(run *runfolder.Run, periods int, flattered bool) runfolder.Verdict {
	models := run.Summary.Models
	if len(models) == 0 {
		return runfolder.Verdict{Level: runfolder.NoEdge, Headline: "No model finished, so there is nothing to judge."}
	}
	hasEdge := func(m entry) bool {
		account, _ := run.Accounts.Get(m.Name)
		invested := 0
		for _, step := range account.Steps {
			if step.Gross > 0 {
				invested++
			}
		}
		e := m.Value.Evidence
		return e.DeflatedSharpe >= 1-significance && e.AlphaPHolm < significance && m.Value.Portfolio.TotalReturn > 0 && invested >= leastTradingBars
	}
	hasSkill := func(m entry) bool { return m.Value.Evidence.AUCPHolm < significance }
	best := func(passes func(entry) bool) (entry, bool) {
		passing := slices.DeleteFunc(slices.Clone(models), func(m entry) bool { return !passes(m) })
		if len(passing) == 0 {
			return entry{}, false
		}
		// The ensemble is the recipe's own answer, so it speaks for the run unless it fails where a member passes.
		if last := passing[len(passing)-1]; last.Name == config.EnsembleName {
			return last, true
		}
		return slices.MaxFunc(passing, func(a, b entry) int { return cmp.Compare(a.Value.Portfolio.Sharpe, b.Value.Portfolio.Sharpe) }), true
	}

	level, headline := runfolder.NoEdge, "No edge is shown: %s did no better than luck or the market can explain."
	m, _ := best(func(entry) bool { return true })
	if edged, ok := best(hasEdge); periods < leastBars {
		level, headline = runfolder.TooShort, fmt.Sprintf("A test of %s is too short to judge %%s.", words.Count(periods+1, "bar"))
	} else if ok && flattered {
		m, level, headline = edged, runfolder.Flattered, "%s made a profit that luck does not explain, but only under settings that flatter: it is not yet an edge."
	} else if ok {
		m, level, headline = edged, runfolder.Edge, "%s has an edge after costs on this data."
	} else if skilled, ok := best(hasSkill); ok {
		m, level, headline = skilled, runfolder.SkillOnly, "%s predicts better than chance, but no edge after costs is shown."
	}
	if headline = fmt.Sprintf(headline, m.Name); run.Market.Synthetic {
		headline += " The market is synthetic."
	}
	return runfolder.Verdict{Level: level, Model: m.Name, Headline: headline, Detail: detail(m.Value, run.Summary.Trials)}
}

func detail(m runfolder.Model, trials int) string {
	e, text := m.Evidence, ""
	switch {
	case m.Portfolio.Ruined:
		text = "Its equity fell to zero or below. "
	case e.Sharpe.Interval[0].Defined():
		text = fmt.Sprintf("Its Sharpe ratio after costs is %.2f (95%% interval %.2f to %.2f). ", e.Sharpe.Value, e.Sharpe.Interval[0], e.Sharpe.Interval[1])
	}
	if e.DeflatedSharpe.Defined() {
		luck := "zero"
		if trials > 1 {
			luck = fmt.Sprintf("the luckiest of %d trials", trials)
		}
		text += fmt.Sprintf("The confidence that this beats %s is %.0f%%, where an edge needs 95%%. ", luck, min(99, math.Floor(100*float64(e.DeflatedSharpe))))
	}
	if e.AlphaPHolm.Defined() {
		text += fmt.Sprintf("Beyond its exposure to the market it made %.1f%% a year, which is %s. ", 100*min(m.Portfolio.Alpha, e.UniverseAlpha),
			map[bool]string{true: "significant", false: "not a significant gain"}[e.AlphaPHolm < significance])
	}
	if interval := m.All.AUCInterval; interval[0].Defined() {
		text += fmt.Sprintf("Its AUC is %.3f (%.3f to %.3f), where chance is 0.5.", m.All.AUC, interval[0], interval[1])
	}
	return strings.TrimSpace(text)
}

// TooGood reports whether scores rank the moves better than any known model of prices, which means look-ahead
// if they come from a file.
func TooGood(c stats.Classification) bool { return c.AUC > 0.7 && c.Z > 4 }
