package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result/frozen"
	"github.com/candlebench/candlebench/framework/result/journal"
)

func journalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "journal DIR [CONFIG...]",
		Short: "Set a journal of signals against what followed, and against the backtest",
		Long: "Set the scores and orders that bt signal --journal kept against what followed, and against the " +
			"backtest.\nIt reads the market of the latest model. A CONFIG, or --set, can say where that is now.",
		Example: "  bt journal live\n  bt journal live --set market.path=prices --json",
	}
	var days []*journal.Day
	var model *frozen.File
	j := new(job)
	j.read = func(args, sets []string) (_ *config.Document, err error) {
		j.noCache = true
		kept := journal.Journal{Dir: args[0]}
		days, err = kept.Days()
		if err != nil {
			return nil, err
		}
		latest := days[len(days)-1]
		path := kept.ModelPath(latest.Model)
		model, err = frozen.Read(path)
		if err != nil {
			return nil, err
		}
		return config.ReadFrozen(path, model.Config, append([]string{string(latest.Terms)}, args[1:]...), sets)
	}
	return configCommand(cmd, j, func(ctx context.Context, j *job) error {
		c, err := j.doc.Resolve(ctx, j.env.Registry)
		if err != nil {
			return err
		}
		backtest, err := experiment.Thaw(ctx, model, c, j.env)
		if err != nil {
			return err
		}
		review, err := journal.NewReview(ctx, days, model, backtest.Setup)
		if err != nil {
			return err
		}
		review.Warnings = append(review.Warnings, backtest.Warnings...)
		j.console.Close()
		if j.json {
			return printJSON(j.stdout, review)
		}
		terminal.PrintReview(j.stdout, review)
		return nil
	})
}
