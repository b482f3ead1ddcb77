package main

import (
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/costmodels"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/host"
	"github.com/candlebench/candlebench/framework/sdk"
	"github.com/candlebench/candlebench/plugins/classical"
	"github.com/candlebench/candlebench/plugins/mlp"
	"github.com/candlebench/candlebench/plugins/rnn"
	"github.com/candlebench/candlebench/plugins/tacnn"
	"github.com/candlebench/candlebench/strategies"
)

// families lists the built-in models. They run as plugins like any other: bt starts itself to serve one.
var families = map[string]func() []sdk.Definition{
	"classical": classical.Models,
	"mlp":       mlp.Models,
	"rnn":       rnn.Models,
	"tacnn":     tacnn.Models,
}

func registry(runner *host.Host) config.Registry {
	return config.Registry{Strategies: strategies.All, Costs: costmodels.All, Runner: runner}
}

// newHost adds the built-in families to those that the options name.
func newHost(options host.Options) (*host.Host, error) {
	plugins, err := withBuiltIn(options.Plugins)
	if err != nil {
		return nil, err
	}
	options.Plugins = plugins
	return host.New(options), nil
}

func withBuiltIn(configured map[string]host.Plugin) (map[string]host.Plugin, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	plugins := map[string]host.Plugin{}
	maps.Copy(plugins, configured)
	for family := range families {
		plugins[family] = plugins[family].Or([]string{self, "serve", family})
	}
	return plugins, nil
}

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "serve FAMILY", Short: "Serve a built-in family to the bt that started it", Hidden: true,
		ValidArgs: slices.Sorted(maps.Keys(families)), Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		Run: func(_ *cobra.Command, args []string) { sdk.Serve(families[args[0]]()...) },
	}
}
