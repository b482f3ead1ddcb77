package terminal

import (
	"fmt"
	"io"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

// printDetails prints the tables that report.tables asks for.
func printDetails(w io.Writer, run *experiment.Result) {
	asked := run.Config.Report.Tables
	if run.Config.Report.Attribution.Asked() {
		asked = append(slices.Clip(asked), "attribution")
	}
	for _, table := range []struct {
		name  string
		print func(io.Writer, *experiment.Result)
	}{
		{"classification", printClassification},
		{"calls", printCalls},
		{"curve", printCurve},
		{"costs", printCosts},
		{"costs", printSweeps},
		{"timings", printTimings},
		{"capacity", printCapacity},
		{"sides", printSides},
		{"years", printYears},
		{"attribution", printAttribution},
	} {
		if len(run.Summary.Models) > 0 && (slices.Contains(asked, table.name) || slices.Contains(asked, "all")) {
			table.print(w, run)
		}
	}
}

// printByModel prints a titled table with a row for each model.
func printByModel(w io.Writer, run *experiment.Result, title string, header []string, row func(result.Model) []string) {
	var rows [][]string
	for _, entry := range run.Summary.Models {
		rows = append(rows, append([]string{entry.Name}, row(entry.Value)...))
	}
	PrintTitle(w, title)
	PrintTable(w, 1, append([]string{"model"}, header...), rows)
}

func printClassification(w io.Writer, run *experiment.Result) {
	printByModel(w, run,
		"All test samples, on the label. Z and p take them as independent, as the papers do; Z by day does not.",
		[]string{"weights", "train\naccuracy", "accuracy", "precision", "recall", "F1", "AUC", "Z", "p", "Z by\nday"},
		func(m result.Model) []string {
			return []string{
				framework.Commas(m.Parameters), Percent(m.TrainAccuracy),
				Percent(m.All.Accuracy), Percent(m.All.Precision), Percent(m.All.Recall), Percent(m.All.F1),
				Decimals(m.All.AUC, 3), Decimals(m.All.Z, 1), pValue(m.All.P), Decimals(m.All.ZByDay, 1),
			}
		})
}

func printCalls(w io.Writer, run *experiment.Result) {
	steps := len(run.Market.Calendar) - run.First
	title := "The scores that passed the threshold, on the label. Alpha is that of the last fold."
	if run.Summary.CallsNoun() != "call" {
		title = "The positions that the strategy took, on the label. It does not follow the threshold."
	}
	printByModel(w, run, title,
		[]string{"alpha", "kept", "calls\na bar", "long", "accuracy", "precision", "F1", "AUC", "Z", "Z by\nday"},
		func(m result.Model) []string {
			c := m.Calls
			lastFold := m.Folds[len(m.Folds)-1]
			return []string{
				Decimals(lastFold.Alpha, 4), Percent(c.Kept), Decimals(stats.Ratio(c.Count, steps), 2),
				Percent(c.LongShare), Percent(c.Accuracy), Percent(c.Precision), Percent(c.F1),
				Decimals(c.AUC, 3), Decimals(c.Z, 1), Decimals(c.ZByDay, 1),
			}
		})
}

func printCurve(w io.Writer, run *experiment.Result) {
	shares := []float64{1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.001}
	var header []string
	for _, share := range shares {
		header = append(header, fmt.Sprintf("%g%%", 100*share))
	}
	printByModel(w, run,
		"Accuracy of the most confident share of the test scores; - where ties keep over twice that share.", header,
		func(m result.Model) (row []string) {
			for _, share := range shares {
				accuracy := result.Undefined()
				for _, point := range m.Curve {
					if !accuracy.Defined() && point.Kept > 0.9*share && point.Kept <= 2*share {
						accuracy = result.Figure(point.Accuracy)
					}
				}
				row = append(row, Percent(accuracy))
			}
			return row
		})
}
