package terminal

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// PrintFactors shows the strongest factors, the verdict, and how to backtest one on dates that the study did not see.
func PrintFactors(w io.Writer, study *result.FactorStudy) {
	printStrongestFactors(w, study)
	var untested []result.Factor
	for _, f := range study.Factors {
		if f.Untested != "" {
			untested = append(untested, f)
		}
	}
	if len(untested) > 0 {
		fmt.Fprintln(w)
		PrintProse(w, "", fmt.Sprintf("%s could not be tested, such as %s: %s.",
			framework.Count(len(untested), "factor"), untested[0].Name, untested[0].Untested))
	}
	fmt.Fprintln(w)
	PrintProse(w, "", study.Verdict.Headline+" "+study.Verdict.Detail)
	if study.Backtest != nil {
		fmt.Fprintln(w)
		PrintProse(w, "", result.BacktestAdvice)
		fmt.Fprintf(w, "\n  %s\n", strings.Join(study.Backtest, "\n  "))
	}
}

func printStrongestFactors(w io.Writer, study *result.FactorStudy) {
	shown, which := study.Strongest()
	if len(shown) == 0 {
		return
	}
	sizes := map[string]int{}
	for _, cluster := range study.Clusters() {
		sizes[cluster[0].Name] = len(cluster)
	}
	PrintTitle(w, fmt.Sprintf("%s at its clearest horizon, on %s returns from %v to %v",
		which, study.Timing, study.Studied[0], study.Studied[1]))
	header := []string{
		"factor", "alike", "bars", "IC", "rank IC", "spread\nbp", "turn-\nover", "break-\neven bp", "p", "found",
	}
	var rows [][]string
	for _, f := range shown {
		rows = append(rows, factorRow(f, sizes[f.Name]))
	}
	PrintTable(w, 2, header, rows)
	note := "Spread is the top quantile's return less the bottom's over those bars, " +
		"and break-even the cost a side that would take it all. " +
		"± is a 95% interval for one factor alone. " +
		"p allows for all that were tried, and is small only if the returns bear out their ranks."
	if study.Within != "" {
		note += " * is within each " + study.Within + "."
	}
	fmt.Fprintln(w)
	PrintProse(w, "", note)
}

// factorRow is given the size of the cluster that the factor leads, if it leads one.
func factorRow(f result.Factor, cluster int) []string {
	t := f.Best()
	alike := ""
	switch {
	case cluster == 0:
		alike = f.Cluster
	case cluster > 1:
		alike = fmt.Sprint(cluster-1, " more")
	}
	bars := strconv.Itoa(t.Horizon)
	if t.Within {
		bars = "*" + bars
	}
	found := ""
	if f.Significant {
		found = f.Finding()
	}
	return []string{
		f.Name, alike, bars, Decimals(t.IC.Value, 3), plusMinus(t.RankIC, 3), Decimals(t.Spread.Value, 1),
		Percent(t.Turnover), Decimals(t.BreakEven, 1), pValue(t.PHolm), found,
	}
}
