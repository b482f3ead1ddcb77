package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/record"
)

// runFilter is what bt runs is to list.
type runFilter struct {
	name, market, verdict, since, sort string
	limit                              int
}

func runsCommand() *cobra.Command {
	var filter runFilter
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List, filter and rank the runs in the record",
		Long:  "List the runs in the record, newest first. BT_RECORD moves the record to another folder.",
		Args:  cobra.NoArgs,
		Example: `  bt runs
  bt runs --market us --sort sharpe --limit 5
  bt runs --verdict edge --since 2026-01-01 --json`,
	}
	flags := cmd.Flags()
	flags.StringVar(&filter.name, "name", "", "keep runs with this `TEXT` in their name")
	flags.StringVar(&filter.market, "market", "", "keep runs on the market `NAME`")
	flags.StringVar(&filter.verdict, "verdict", "", "keep runs with this `LEVEL`: "+strings.Join(listedLevels, ", "))
	flags.StringVar(&filter.since, "since", "", "keep runs made on this `DATE` or later")
	flags.StringVar(&filter.sort, "sort", "time", "rank by this `KEY`: time, sharpe or verdict")
	flags.IntVar(&filter.limit, "limit", 30,
		"list at most `N`, or all if that is 0; with --json, all unless it is given")
	cmd.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		r, err := needRecord()
		if err != nil {
			return err
		}
		runs, err := r.Runs()
		if err != nil {
			return err
		}
		runs, err = filter.apply(runs)
		if err != nil {
			return err
		}
		shown := append([]record.Run{}, runs...)
		if filter.limit > 0 && (!asJSON || flags.Changed("limit")) {
			shown = shown[:min(filter.limit, len(shown))]
		}
		if asJSON {
			return printJSON(cmd.OutOrStdout(), shown)
		}
		terminal.PrintRuns(cmd.OutOrStdout(), shown, len(runs), r.Path())
		return nil
	}
	cmd.AddCommand(diffCommand(&asJSON))
	return cmd
}

func needRecord() (*record.Record, error) {
	r := backtest.OpenRecord()
	if r == nil {
		return nil, framework.Inputf("BT_RECORD is off, so there is no record; unset it")
	}
	return r, nil
}

// listedLevels are in order of rank.
var listedLevels = []string{
	string(result.Edge), string(result.Flattered), string(result.Found), string(result.SkillOnly),
	string(result.NoEdge), string(result.TooShort), string(record.Unfinished),
}

func (f runFilter) apply(runs []record.Run) ([]record.Run, error) {
	var since framework.Time
	if err := since.UnmarshalText([]byte(cmp.Or(f.since, "1970-01-01"))); err != nil {
		return nil, framework.Inputf("--since: %w", err)
	}
	verdict := strings.ToLower(f.verdict)
	if verdict != "" && !slices.Contains(listedLevels, verdict) {
		return nil, framework.Inputf("--verdict is %q; choose from %s", f.verdict, strings.Join(listedLevels, ", "))
	}
	runs = slices.DeleteFunc(runs, func(run record.Run) bool {
		return !strings.Contains(strings.ToLower(run.Name), strings.ToLower(f.name)) ||
			f.market != "" && !strings.EqualFold(run.Market, f.market) ||
			verdict != "" && string(run.Verdict) != verdict ||
			framework.Time(run.Time.Unix()).Local(time.Local) < since
	})
	// An undefined ratio compares as the lowest.
	bySharpe := func(a, b record.Run) int { return cmp.Compare(b.Sharpe, a.Sharpe) }
	rank := func(run record.Run) uint { return uint(slices.Index(listedLevels, string(run.Verdict))) }
	switch strings.ToLower(f.sort) {
	case "time":
	case "sharpe":
		slices.SortStableFunc(runs, bySharpe)
	case "verdict":
		slices.SortStableFunc(runs, func(a, b record.Run) int {
			return cmp.Or(cmp.Compare(rank(a), rank(b)), bySharpe(a, b))
		})
	default:
		return nil, framework.Inputf("--sort is %q; choose from time, sharpe, verdict", f.sort)
	}
	return runs, nil
}

func diffCommand(asJSON *bool) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Show how two runs differ, and test whether one did better",
		Long: "Show what differs in two runs' configs, data and code, and test the paired difference of their " +
			"returns.\nA and B are ids that bt runs lists, or run folders.",
		Args:    cobra.ExactArgs(2),
		Example: "  bt runs diff 12 15\n  bt runs diff runs/before runs/after --model cnn1",
	}
	model := cmd.Flags().String("model", "", "test the model `NAME` of both (default that of each run's verdict)")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var runs [2]*record.Entry
		for i, name := range args {
			runs[i], err = record.Find(cmd.Context(), backtest.OpenRecord(), name)
			if err != nil {
				return err
			}
		}
		diff, err := record.Compare(runs[0], runs[1], *model)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), diff)
		}
		terminal.PrintDiff(cmd.OutOrStdout(), diff)
		return nil
	}
	return cmd
}
