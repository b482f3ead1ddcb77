package cli

import (
	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema [CONFIG...]",
		Short: "Print the JSON Schema of a config, for editors",
		Long: "Print the JSON Schema of a config, for editors.\n" +
			"It has the models and strategies that are built in, those on PATH, and those that the configs name.",
		Example: "  bt schema mine/config.yaml > " + schemaFile,
		RunE: func(cmd *cobra.Command, files []string) error {
			families, registry, err := describeFamilies(cmd.Context(), files)
			if err != nil {
				return err
			}
			schema, err := config.Schema(registry, families)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(schema)
			}
			return err
		},
	}
}

const schemaFile = "candlebench.schema.json"

func builtInSchema() ([]byte, error) {
	families := map[string][]framework.ModelInfo{}
	for family, models := range backtest.Families {
		for _, model := range models() {
			families[family] = append(families[family], model.Info)
		}
	}
	return config.Schema(backtest.Registry(nil), families)
}
