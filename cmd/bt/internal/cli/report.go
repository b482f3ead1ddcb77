package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/framework/result/report"
)

func reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "report DIR",
		Short: "Rebuild a run folder's report and figures",
		Long: "Rebuild report.html and figures/ from the folder of a run, search, comparison or study.\n" +
			"A file that bt did not write, or that has been changed, is never replaced.",
		Example: "  bt report runs/demo-20270102-093000",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := report.Rebuild(args[0]); err != nil {
				return err
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "The report is", filepath.Join(args[0], report.Page))
			return err
		},
	}
}
