package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/experiment/export"
)

func featuresCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "features CONFIG... --out FILE",
		Short: "Write the table of features to a Parquet or CSV file",
		Long:  "Write a row for each bar in the universe, with its date, its symbol, and each channel before scaling.",
		Example: `  bt features demo.yaml --out features.csv
  bt features factors/alpha158.yaml --set market.path=prices --label --out alpha158.parquet`,
	}
	out := cmd.Flags().String("out", "", "write the table to `FILE`, which ends in .parquet or .csv")
	model := cmd.Flags().String("model", "", "take the features of the model `NAME`")
	label := cmd.Flags().Bool("label", false, "add the label that models learn, which comes from later bars")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cobra.CheckErr(cmd.MarkFlagFilename("out", "parquet", "csv"))
	return configCommand(cmd, new(job), func(ctx context.Context, j *job) error {
		if err := export.CheckFeaturesPath(*out); err != nil {
			return err
		}
		resolve := j.doc.ResolveStudy
		if *model != "" {
			resolve = j.doc.Resolve
		}
		c, err := resolve(ctx, j.env.Registry)
		if err != nil {
			return err
		}
		data, err := experiment.Open(ctx, c, j.env)
		if err != nil {
			return err
		}
		table, err := data.Features(ctx, *model, *label)
		if err != nil {
			return err
		}
		j.console.Stage("Writing " + *out)
		if err := export.Features(ctx, *out, table); err != nil {
			return err
		}
		j.console.Close()
		return j.describeTable(*out, table)
	})
}

func (j *job) describeTable(path string, table *experiment.FeatureTable) error {
	names := []string{"date", "symbol"}
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	rows, synthetic := table.Grid.Len(), table.Grid.Market.Synthetic
	if j.json {
		described := map[string]any{"path": path, "rows": rows, "columns": names, "synthetic": synthetic}
		return json.NewEncoder(j.stdout).Encode(described)
	}
	source := ""
	if synthetic {
		source = " of SYNTHETIC prices"
	}
	_, err := fmt.Fprintf(j.stdout, "Wrote %s and %s%s to %s\n",
		framework.Count(rows, "row"), framework.Count(len(names), "column"), source, path)
	return err
}
