package terminal

import (
	"fmt"
	"io"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result"
)

// PrintRun shows what a run assumed, its scores, its accounts, the tables that its config asks for, and its verdict.
func PrintRun(w io.Writer, run *experiment.Result) {
	s := &run.Summary
	samples := 0
	for _, fold := range s.Folds {
		samples += fold.TestSamples
	}
	PrintProse(w, "", fmt.Sprintf("Tested from %v to %v: %s, %s. %v",
		s.Folds[0].Test[0], s.Folds[len(s.Folds)-1].Test[1], framework.Count(len(s.Folds), "fold"),
		framework.Count(samples, "sample"), s.Assumed))
	printScores(w, run)
	printAccounts(w, s)
	if run.Config.Report.Placebos {
		printPlacebos(w, s)
	}
	printStrategies(w, s)
	printPaths(w, s)
	printImportance(w, s)
	printDetails(w, run)
	PrintTitle(w, "Verdict: "+s.Verdict.Headline)
	PrintProse(w, "", s.Verdict.Detail)
}

func printScores(w io.Writer, run *experiment.Result) {
	s := &run.Summary
	noun := s.CallsNoun()
	var rows [][]string
	for _, entry := range s.Models {
		m := entry.Value
		rows = append(rows, []string{
			entry.Name, Percent(m.All.Accuracy), Decimals(m.All.AUC, 4), Decimals(*m.IC, 3), Decimals(m.RankIC, 3),
			Decimals(m.Traded.AUC, 4), Decimals(*m.Evidence.SkillZ, 1),
			framework.Commas(m.Calls.Count), Percent(m.Calls.Accuracy), Decimals(m.Calls.MeanBPS, 1),
		})
	}
	for _, failed := range s.Failed {
		rows = append(rows, []string{failed.Name, "failed"})
	}
	fmt.Fprintln(w)
	PrintTable(w, 1, []string{
		"model", "label\naccuracy", "label\nAUC", "IC", "rank\nIC", "traded\nAUC", "skill\nZ", noun + "s",
		noun + "\naccuracy", "bp a\n" + noun,
	}, rows)
	fmt.Fprintln(w)
	PrintProse(w, "", fmt.Sprintf("Accuracy and the ICs are on the label's plain %s return. Traded AUC, "+
		"skill Z and bp are on the return that the fills earn, "+
		"before costs. A skill Z under 2 is no evidence of skill.", run.Config.Label.Timing))
}

func printAccounts(w io.Writer, s *result.Summary) {
	var rows [][]string
	for _, entry := range s.Models {
		account := entry.Value.Portfolio
		rows = append(rows, []string{
			entry.Name, Percent(account.CAGR), Decimals(account.Sharpe, 2), Percent(account.MaxDrawdown),
			Percent(account.Alpha), Decimals(account.InformationRatio, 2), Percent(account.Exposure),
			Decimals(account.Turnover, 1), Decimals(account.BreakEvenBPS, 1),
		})
	}
	b := s.Benchmark
	rows = append(rows, []string{"benchmark", Percent(b.CAGR), Decimals(b.Sharpe, 2), Percent(b.MaxDrawdown)})
	free := "which pays none. "
	if u := s.Universe; u != nil {
		rows = append(rows, []string{
			"universe", Percent(u.CAGR), Decimals(u.Sharpe, 2), Percent(u.MaxDrawdown),
			Percent(u.Alpha), Decimals(u.InformationRatio, 2),
		})
		free += "Nor does the universe, which is held in equal weights. "
	}
	fmt.Fprintln(w)
	PrintTable(w, 1, []string{
		"model", "CAGR", "Sharpe", "max\ndrawdown", "alpha", "IR", "mean\nexposure", "turnover\na year",
		"break-\neven bp",
	}, rows)
	fmt.Fprintln(w)
	PrintProse(w, "", "These are after costs. Alpha and the information ratio (IR) are over the benchmark ("+
		b.Name+"), "+free+"Break-even is the cost a side that would leave no profit."+s.BenchmarkGap())
	for _, line := range s.InCash() {
		PrintProse(w, "", line)
	}
}

func printPlacebos(w io.Writer, s *result.Summary) {
	between := func(m result.Measured, places int) string {
		return Decimals(m.Interval[0], places) + " to " + Decimals(m.Interval[1], places)
	}
	var rows [][]string
	for _, m := range s.Models {
		if e := m.Value.Evidence; e.WorstCase != nil {
			rows = append(rows, []string{
				m.Name, between(e.Sharpe, 2), between(*e.InformationRatio, 2), between(e.BreakEvenBPS, 0),
				pValue(*e.PlaceboP), Decimals(e.WorstCase.Sharpe, 2),
			})
		}
	}
	if rows != nil {
		PrintTitle(w, "95% intervals, and the checks. With p under 0.05, a model beats scores with no skill.")
		PrintTable(w, 1, []string{"model", "Sharpe", "IR", "break-\neven bp", "placebos\np", "Sharpe\nat worst"}, rows)
	}
}

func printStrategies(w io.Writer, s *result.Summary) {
	if len(s.Strategies) == 0 {
		return
	}
	var rows [][]string
	for _, row := range s.Strategies {
		account := row.Portfolio
		rows = append(rows, []string{
			row.Model, row.Label(), string(row.Evidence.Level), Percent(account.CAGR), Decimals(account.Sharpe, 2),
			Percent(account.MaxDrawdown), Percent(account.Exposure), Decimals(account.Turnover, 1),
			Decimals(account.BreakEvenBPS, 1),
		})
	}
	PrintTitle(w, result.StrategiesHelp)
	PrintTable(w, 3, []string{
		"model", "strategy", "verdict", "CAGR", "Sharpe", "max\ndrawdown", "mean\nexposure", "turnover\na year",
		"break-\neven bp",
	}, rows)
}

func printPaths(w io.Writer, s *result.Summary) {
	var rows [][]string
	for _, m := range s.Models {
		if paths := m.Value.Paths; paths != nil {
			sharpe := paths.Sharpe
			rows = append(rows, []string{
				m.Name, framework.Commas(len(paths.Each)), Decimals(sharpe.Mean, 2), Decimals(sharpe.Deviation, 2),
				Decimals(sharpe.Least, 2), Decimals(sharpe.Most, 2),
			})
		}
	}
	if rows != nil {
		PrintTitle(w, result.PathsHelp)
		PrintTable(w, 1, []string{"model", "paths", "mean", "deviation", "least", "most"}, rows)
	}
}

func printImportance(w io.Writer, s *result.Summary) {
	const most = 10
	var rows [][]string
	for _, m := range s.Models {
		inputs := m.Value.Importance
		for _, input := range inputs[:min(most, len(inputs))] {
			rows = append(rows, []string{
				m.Name, input.Channel, Decimals(input.AUC.Value, 4), Decimals(input.AUC.Interval[1]-input.AUC.Value, 4),
				Decimals(input.IC.Value, 4), Decimals(input.IC.Interval[1]-input.IC.Value, 4),
			})
		}
	}
	if rows != nil {
		PrintTitle(w, "The inputs that cost most when shuffled in the validation parts, with 95% margins.")
		PrintTable(w, 2, []string{"model", "input", "fall in\nAUC", "±", "fall in\nIC", "±"}, rows)
	}
}

// DescribeData gives the size and the dates of a market.
func DescribeData(data result.Data) string {
	kind := ""
	if data.Synthetic {
		kind = "SYNTHETIC market, "
	}
	return fmt.Sprintf("%s%s, %s from %v to %v", kind, framework.Count(data.Symbols, "symbol"),
		framework.Count(data.Bars, "bar"), data.Period[0], data.Period[1])
}
