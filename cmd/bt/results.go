package main

import (
	"fmt"
	"io"

	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/words"
)

// printRun shows a run as one table of models, and any others that its config asks for.
func printRun(w io.Writer, run *runfolder.Run) {
	s := &run.Summary
	samples := 0
	for _, fold := range s.Folds {
		samples += fold.TestSamples
	}
	printProse(w, "", fmt.Sprintf("Tested from %v to %v: %s, %s, %s fills",
		s.Folds[0].Test[0], s.Folds[len(s.Folds)-1].Test[1], words.Count(len(s.Folds), "fold"), words.Count(samples, "sample"), run.Config.Execution.Timing))
	fmt.Fprintln(w)

	var rows [][]string
	for _, entry := range s.Models {
		all, calls, account := entry.Value.All, entry.Value.Calls, entry.Value.Portfolio
		rows = append(rows, []string{
			entry.Name, percent(all.Accuracy), decimals(all.AUC, 4), decimals(all.ZByDay, 1),
			words.Whole(calls.Count), percent(calls.Accuracy), decimals(calls.MeanBPS, 1),
			percent(account.CAGR), decimals(account.Sharpe, 2), percent(account.MaxDrawdown), decimals(account.BreakEvenBPS, 1), percent(account.Alpha),
		})
	}
	for _, failed := range s.Failed {
		rows = append(rows, []string{failed.Name, "failed"})
	}
	b := s.Benchmark
	rows = append(rows, []string{"benchmark", "", "", "", "", "", "", percent(b.CAGR), decimals(b.Sharpe, 2), percent(b.MaxDrawdown)})
	printTable(w, 1, []string{"model", "accuracy", "AUC", "Z by\nday", "calls", "call\naccuracy", "bp a\ncall", "CAGR", "Sharpe", "max\ndrawdown", "break-\neven bp", "alpha"}, rows)
	fmt.Fprintln(w)
	printProse(w, "", "A Z by day under 2 is no evidence of skill. Bp a call is before costs; CAGR, Sharpe and drawdown are after them. Break-even is the cost a side that would leave no profit. The benchmark ("+b.Name+") is held without costs.")
	printDetails(w, run)
	printTitle(w, "Verdict: "+s.Verdict.Headline)
	printProse(w, "", s.Verdict.Detail)
}

func describeData(data runfolder.Data) string {
	kind := ""
	if data.Synthetic {
		kind = "SYNTHETIC market, "
	}
	return fmt.Sprintf("%s%s, %s from %v to %v", kind, words.Count(data.Symbols, "symbol"), words.Count(data.Bars, "bar"), data.Period[0], data.Period[1])
}
