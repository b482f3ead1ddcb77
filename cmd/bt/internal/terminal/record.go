package terminal

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result/record"
)

const toTheMinute = "2006-01-02 15:04"

// PrintRuns lists some of the runs that were found in a record.
func PrintRuns(w io.Writer, runs []record.Run, found int, path string) {
	if found == 0 {
		fmt.Fprintln(w, "No run was found in", Printable(path))
		return
	}
	var rows [][]string
	for _, run := range runs {
		rows = append(rows, []string{
			strconv.FormatUint(run.ID, 10), run.Time.Local().Format(toTheMinute), text.Snip(run.Name, 24, "…"),
			text.Snip(run.Market, 12, "…"),
			run.Test[0].UTC().Format("2006-01") + " to " + run.Test[1].UTC().Format("2006-01"),
			text.Snip(cmp.Or(run.Model, "("+string(run.Kind)+")"), 16, "…"), string(run.Verdict),
			Decimals(run.Sharpe, 2),
			framework.Commas(run.Trials),
		})
	}
	PrintTable(w, 7, []string{"id", "time", "name", "market", "tested", "model", "verdict", "Sharpe", "trials"}, rows)
	note := "Each verdict counts only the tries before it. To count them all, run its config again."
	if found > len(runs) {
		note = fmt.Sprintf("These are %d of %s; --limit 0 lists all. %s", len(runs), framework.Count(found, "run"),
			note)
	}
	fmt.Fprintln(w)
	PrintProse(w, "", note)
}

// PrintDiff shows how two runs differ.
func PrintDiff(w io.Writer, d *record.Diff) {
	fmt.Fprintln(w, "A is", describeRun(d.A))
	fmt.Fprintln(w, "B is", describeRun(d.B))
	var rows [][]string
	for _, setting := range d.Config {
		shown := func(value string) string { return text.WrapHard(cmp.Or(value, "-"), 36) }
		rows = append(rows, []string{setting.Key, shown(setting.A), shown(setting.B)})
	}
	if rows == nil {
		fmt.Fprintln(w, "\nConfig: the same")
	} else {
		fmt.Fprintln(w)
		PrintTable(w, 3, []string{"config", "A", "B"}, rows)
	}
	printChanges(w, "Data", d.Data)
	printChanges(w, "Code", d.Code)
	printPaired(w, d.Paired)
}

func describeRun(run record.Run) string {
	where := run.Out
	if run.ID != 0 {
		where = fmt.Sprintf("run %d of %s", run.ID, run.Time.Local().Format(toTheMinute))
	}
	return Printable(fmt.Sprintf("%s: %s on %s, from %v to %v", where, run.Name, run.Market, run.Test[0], run.Test[1]))
}

func printChanges(w io.Writer, title string, changes []string) {
	if len(changes) == 0 {
		fmt.Fprintf(w, "\n%s: the same\n", title)
		return
	}
	fmt.Fprintf(w, "\n%s\n", title)
	for _, change := range changes {
		PrintProse(w, "  - ", change)
	}
}

func printPaired(w io.Writer, p *record.Paired) {
	if p == nil {
		PrintTitle(w, "The runs have too few days of returns in common to be tested.")
		return
	}
	PrintTitle(w, fmt.Sprintf("A's %s and B's %s share %s, from %v to %v. There their Sharpe ratios are %s and %s, "+
		"and their returns have a correlation of %s.", p.Models[0], p.Models[1], framework.Count(p.Days, "day"),
		p.Period[0], p.Period[1], Decimals(p.Sharpes[0], 2), Decimals(p.Sharpes[1], 2), Decimals(p.Correlation, 2)))
	if p.Identical {
		fmt.Fprintln(w, "Their returns are the same on each of those days.")
		return
	}
	PrintTable(w, 1, []string{"B less A", "with 95% margin", "p"}, [][]string{
		{"Sharpe ratio", plusMinus(p.Sharpe.Measured, 2), pValue(p.Sharpe.P)},
		{"return a year, %", plusMinus(p.Return.Times(100), 1), pValue(p.Return.P)},
	})
	conclusion := "The difference in Sharpe ratio could be luck."
	if p.Sharpe.P < 0.05 {
		better := "A"
		if p.Sharpe.Value > 0 {
			better = "B"
		}
		conclusion = better + " has the higher Sharpe ratio, by more than luck explains in one comparison. " +
			"That does not allow for choosing these two from many."
	}
	fmt.Fprintln(w)
	PrintProse(w, "", conclusion)
}

// PrintSeals lists seals.
func PrintSeals(w io.Writer, seals []record.Seal) {
	if len(seals) == 0 {
		fmt.Fprintln(w, "Nothing has been sealed.")
		return
	}
	var rows [][]string
	for _, s := range seals {
		opened := "not yet"
		if s.Opened != nil {
			opened = s.Opened.Local().Format(toTheMinute)
		}
		rows = append(rows, []string{
			strconv.FormatUint(s.ID, 10), s.Market, s.From.String(), s.Sealed.Local().Format(toTheMinute), opened,
			framework.Commas(s.Looks),
		})
	}
	PrintTable(w, 5, []string{"id", "market", "from", "sealed", "opened", "looks before"}, rows)
}
