package backtest

import (
	"maps"
	"os"

	"github.com/candlebench/candlebench/costmodels"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/sdk"
	"github.com/candlebench/candlebench/plugins/classical"
	"github.com/candlebench/candlebench/plugins/mlp"
	"github.com/candlebench/candlebench/plugins/rnn"
	"github.com/candlebench/candlebench/plugins/tacnn"
	"github.com/candlebench/candlebench/plugins/wholeday"
	"github.com/candlebench/candlebench/strategies"
)

// Families lists the built-in models. They run as plugins like any other: the program starts itself to serve one.
var Families = map[string]func() []sdk.Definition{
	"classical": classical.Models,
	"mlp":       mlp.Models,
	"rnn":       rnn.Models,
	"tacnn":     tacnn.Models,
	"wholeday":  wholeday.Models,
}

const serveWord = "serve-built-in"

// This is not a call for main to make, because a program that forgot it would start copies of itself without end.
func init() {
	if len(os.Args) == 3 && os.Args[1] == serveWord && Families[os.Args[2]] != nil {
		Thrift()
		sdk.Serve(Families[os.Args[2]]()...)
	}
}

// Registry holds the built-in strategies and cost models, and the runner's models.
func Registry(runner framework.Runner) config.Registry {
	return config.Registry{Strategies: strategies.All, Costs: costmodels.All, Runner: runner}
}

// Plugins adds the built-in families to those that a config names.
func Plugins(doc *config.Document) (map[string]framework.Plugin, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	plugins := map[string]framework.Plugin{}
	maps.Copy(plugins, doc.Plugins())
	for family := range Families {
		plugins[family] = plugins[family].Or([]string{self, serveWord, family})
	}
	return plugins, nil
}

// BuiltIn lists the built-in families for which a config gives no other command.
func BuiltIn(doc *config.Document) (families []string) {
	for family := range Families {
		if len(doc.Plugins()[family].Command) == 0 {
			families = append(families, family)
		}
	}
	return families
}
