package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/experiment/export"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

func factorsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "factors CONFIG...",
		Short: "Test which factors foretell returns",
		Long: "Measure how well each channel, and each model that is a formula, sorts the day's symbols by their\n" +
			"later returns. It stops before split.test_from, so that a factor can be backtested on unseen dates.",
		Example: `  bt factors demo.yaml --set 'features.add=[rsi, volume]'
  bt factors factors/alpha158.yaml --set market.path=prices --set 'factors.horizons=[1, 10]'`,
	}
	allDates := cmd.Flags().Bool("all-dates", false, "study the dates from split.test_from on too")
	return jobCommand(cmd, func(ctx context.Context, j *job) error {
		c, err := j.doc.ResolveAnyModels(ctx, j.env.Registry)
		if err != nil {
			return err
		}
		c.Factors.AllDates = c.Factors.AllDates || *allDates // The saved config then repeats the study.
		data, err := experiment.Open(ctx, c, j.env)
		if err != nil {
			return err
		}
		study, err := data.Factors(ctx)
		if err != nil {
			return err
		}
		files, err := runfolder.Describe(c, study)
		if err != nil {
			return err
		}
		files = append(files, export.FactorsFile(study))
		return j.finish(ctx, study.Header, files, func(w io.Writer) { terminal.PrintFactors(w, study) })
	})
}
