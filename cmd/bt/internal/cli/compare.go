package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/compare"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

const maxMarkets = 50

func compareCommand() *cobra.Command {
	var markets []string
	cmd := &cobra.Command{
		Use:   "compare CONFIG... --market FILE --market FILE...",
		Short: "Run one recipe on several markets",
		Long: "Run one recipe on several markets. A market file may set only its data, " +
			"its costs and its trading rules.",
		Example: `  bt compare walk-forward.yaml --market us.yaml --market au.yaml
  bt compare walk-forward.yaml --market us.yaml --market au.yaml --set 'compare.transfer=[weights, pooled]'`,
	}
	cmd.Flags().StringArrayVar(&markets, "market", nil, "a market's config `FILE`; give two or more")
	return jobCommand(cmd, func(ctx context.Context, j *job) error {
		if len(markets) < 2 || len(markets) > maxMarkets {
			return framework.Inputf("give from 2 to %d markets, each as --market FILE; "+
				"a file can be as short as `market: {path: prices}`", maxMarkets)
		}
		configs, err := j.resolveMarkets(ctx, markets)
		if err != nil {
			return err
		}
		compared, err := compare.Run(ctx, configs, j.env)
		if err != nil {
			return err
		}
		files, err := compared.Files()
		if err != nil {
			return err
		}
		summary := &compared.Summary
		err = j.finish(ctx, summary.Header, files, func(w io.Writer) { terminal.PrintComparison(w, summary) })
		for _, run := range compared.Runs {
			j.noteFolder(run.Summary.RecordID, runfolder.SafeName(run.Market.Name))
		}
		for _, id := range compared.TransferIDs {
			j.noteFolder(id, "")
		}
		return errors.Join(err, result.Failure(summary.Failed))
	})
}

// resolveMarkets gives the recipe a config for each market's file. A market with no name takes that of its file.
func (j *job) resolveMarkets(ctx context.Context, markets []string) ([]*config.Config, error) {
	configs := make([]*config.Config, len(markets))
	var problems []error
	for i, file := range markets {
		doc, err := config.ReadWithMarket(j.files, file, j.sets)
		if err == nil {
			configs[i], err = doc.Resolve(ctx, j.env.Registry)
		}
		if err != nil {
			// A problem in the recipe comes up for every market, and is said once.
			if len(problems) == 0 || problems[0].Error() != err.Error() {
				problems = append(problems, err)
			}
			continue
		}
		fileName := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		configs[i].Market.Name = cmp.Or(configs[i].Market.Name, fileName)
	}
	return configs, errors.Join(problems...)
}
