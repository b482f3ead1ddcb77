package terminal

import (
	"fmt"
	"io"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/live"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/journal"
)

// mostRows keeps a list to a screen. JSON has them all.
const mostRows = 10

// PrintReview shows a journal beside what followed, and beside the backtest.
func PrintReview(w io.Writer, r *journal.Review) {
	title := fmt.Sprintf("%s: %s from %v to %v, against the data to %v.",
		r.Model, framework.Count(r.Days, "signal"), r.Period[0], r.Period[1], r.Until)
	if r.Missed > 0 {
		title += fmt.Sprintf(" %s had no signal, and the positions were held through.",
			framework.Count(r.Missed, "bar"))
	}
	if r.Models > 1 {
		title += fmt.Sprintf(" They came from %d models, and the backtest is that of the latest.", r.Models)
	}
	PrintTitle(w, title)
	bp := func(f result.Figure) string { return Decimals(1e4*f, 1) }
	ic := func(f result.Figure) string { return Decimals(f, 3) }
	PrintTable(w, 1, []string{"", "live", "backtest", "95% range for\nso many bars", "bars", "place"}, [][]string{
		append([]string{"bp a bar, after costs"}, standing(r.Return, bp)...),
		append([]string{"rank IC"}, standing(r.RankIC, ic)...),
		{"max drawdown", Percent(r.Drawdown), Percent(r.WorstDrawdown)},
	})
	PrintTitle(w, fmt.Sprintf("An account that followed the orders, at the backtest's fills and costs, made %s. "+
		"The backtest itself makes %s over the same bars, on today's data.", Percent(r.Total), Percent(r.Simulated)))
	printDrifts(w, r)
	printRevisions(w, r.Revised)
	PrintProse(w, "", "Verdict: "+r.Verdict)
}

func standing(s live.Standing, shown func(result.Figure) string) []string {
	return []string{
		shown(s.Live), shown(s.Backtest), shown(s.Range[0]) + " to " + shown(s.Range[1]), framework.Commas(s.Bars),
		s.Place,
	}
}

func printDrifts(w io.Writer, r *journal.Review) {
	if len(r.Drifts) == 0 {
		fmt.Fprintf(w, "No drift was found in %s.\n\n", framework.Count(r.Inputs, "input"))
		return
	}
	var rows [][]string
	for _, drift := range r.Drifts[:min(mostRows, len(r.Drifts))] {
		figures := standing(drift.Standing, func(f result.Figure) string { return fmt.Sprintf("%.3g", f) })
		rows = append(rows, append([]string{drift.Input, drift.Aspect}, figures[:3]...))
	}
	fmt.Fprintf(w, "Among %s, %s:\n\n", framework.Count(r.Inputs, "input"), framework.Count(len(r.Drifts), "drift"))
	PrintTable(w, 2, []string{"input", "a date's", "live", "backtest", "range"}, rows)
	fmt.Fprintln(w)
}

func printRevisions(w io.Writer, r journal.Revised) {
	PrintProse(w, "", fmt.Sprintf("Of %s, %s since been revised. The model would now change %s.",
		framework.Count(r.Compared, "bar"), haveOrHas(len(r.Bars)), framework.Count(r.Scores, "score")))
	fmt.Fprintln(w)
	if len(r.Bars) == 0 {
		return
	}
	shown := func(bar *journal.Bar) []string {
		if bar == nil {
			return []string{"no bar", ""}
		}
		return []string{Decimals(100*bar.Return, 2) + "%", framework.Commas(int(bar.Amount))}
	}
	var rows [][]string
	for _, revision := range r.Bars[:min(mostRows, len(r.Bars))] {
		then, now := shown(revision.Then), shown(revision.Now)
		rows = append(rows, []string{revision.Date.String(), revision.Symbol, then[0], now[0], then[1], now[1]})
	}
	PrintTable(w, 2, []string{"date", "symbol", "return then", "now", "traded then", "now"}, rows)
	fmt.Fprintln(w)
}

func haveOrHas(n int) string {
	if n == 1 {
		return "1 has"
	}
	return framework.Commas(n) + " have"
}
