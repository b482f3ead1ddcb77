package terminal

import (
	"fmt"
	"io"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

// PrintSearch shows the winners, the run, and then the ranking of each search.
func PrintSearch(w io.Writer, run *experiment.Result) {
	fmt.Fprintln(w)
	for _, winner := range run.Summary.Winners() {
		PrintProse(w, "", fmt.Sprintf("%s: %s. %s", winner.Title, winner.Settings, winner.Standing))
		fmt.Fprintln(w)
	}
	PrintRun(w, run)
	for _, model := range run.Summary.Models {
		if model.Value.Search != nil {
			printRanking(w, model.Name, model.Value.Search)
		}
	}
	fmt.Fprintln(w)
	PrintProse(w, "", fmt.Sprintf("The winner has the fewest weights of the trials within about two "+
		"standard errors of the best. It is in %s, and has seen the data up to %v. "+
		"The ranking flatters, since the best of many was picked: the first table, "+
		"where each fold chose before its test, does not.", runfolder.WinnerFile, run.Winner().Searched.Until))
}

func printRanking(w io.Writer, name string, search *result.Search) {
	const shown = 20
	order := search.Ranking()
	var rows [][]string
	for rank, i := range order {
		trial := search.Trials[i]
		mark := ""
		if i == search.Winner {
			mark = "winner"
		} else if trial.Error != "" {
			mark = "failed"
		} else if rank >= shown {
			continue
		}
		rows = append(rows, []string{
			fmt.Sprint(rank + 1), result.DescribeSettings(trial.Settings), plusMinus(trial.Measured, 4),
			Decimals(trial.ZBehindBest, 1), framework.Commas(trial.Parameters), fmt.Sprint(trial.Chosen), mark,
		})
	}
	PrintTitle(w, fmt.Sprintf("%s: the best of %s, on the validation parts.",
		name, framework.Count(len(order), "trial")))
	PrintTable(w, 2, []string{"", "settings", search.Metric, "errors\nbehind", "weights", "folds\nchose it", ""}, rows)
}
