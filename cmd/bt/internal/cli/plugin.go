package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/runner/host"
)

func pluginCommand() *cobra.Command {
	return group("plugin", "Work with plugins", pluginNewCommand(), pluginTestCommand(), pluginListCommand())
}

func pluginListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list [CONFIG...]",
		Short:   "Show every model, strategy, cost and ensemble with its parameters",
		Example: "  bt plugin list",
		Long: "Show every model with its parameters: those built in, those on PATH, " +
			"and those that the configs name.\n" +
			"The strategies, costs and ensembles follow.",
		RunE: func(cmd *cobra.Command, files []string) error {
			families, registry, err := describeFamilies(cmd.Context(), files)
			if families == nil {
				return err
			}
			w := cmd.OutOrStdout()
			for _, family := range slices.Sorted(maps.Keys(families)) {
				for _, model := range families[family] {
					printSpecs(w, family+"/", model.Spec)
				}
			}
			printSpecs(w, "", config.FormulaInfo.Spec, config.ScoresInfo.Spec)
			printSpecs(w, "strategy ", registry.Strategies.Specs()...)
			printSpecs(w, "cost ", registry.Costs.Specs()...)
			printSpecs(w, "ensemble ", signal.Ensembles.Specs()...)
			return err
		},
	}
}

// describeFamilies asks every plugin for its models, and adds its strategies to the built-in ones, to be described
// and not built. Plugins that fail to answer are in the error, and stop no other.
func describeFamilies(
	ctx context.Context, files []string,
) (families map[string][]framework.ModelInfo, described config.Registry, _ error) {
	doc, err := config.Read(files, nil)
	if err != nil {
		return nil, described, err
	}
	plugins, err := backtest.Plugins(doc)
	if err != nil {
		return nil, described, err
	}
	runner := host.New(host.Options{Plugins: plugins})
	defer runner.Close()
	families = map[string][]framework.ModelInfo{}
	described = backtest.Registry(nil)
	served := config.Registry{StrategyHost: runner}
	var failures []error
	for _, family := range runner.Families() {
		families[family], err = runner.Models(ctx, family)
		if err == nil {
			var strategies backtest.Strategies
			strategies, err = served.StrategiesFor(ctx, family+"/")
			described.Strategies = slices.Concat(described.Strategies, strategies)
		}
		failures = append(failures, err)
	}
	return families, described, errors.Join(failures...)
}

func printSpecs(w io.Writer, prefix string, specs ...framework.Spec) {
	for _, spec := range specs {
		fmt.Fprintln(w, terminal.Printable(prefix+spec.Name))
		terminal.PrintProse(w, "  ", spec.Help)
		for _, p := range spec.Params {
			name := fmt.Sprintf("    %-16s ", terminal.Printable(p.Name))
			terminal.PrintProse(w, name, fmt.Sprintf("%s (%s)", p.Help, describeParam(p)))
		}
		fmt.Fprintln(w)
	}
}

// describeParam gives a parameter's type, range and default.
func describeParam(p framework.Param) string {
	words := []string{string(p.Kind)}
	switch {
	case p.Elem != nil:
		words[0] += " of " + describeParam(*p.Elem)
	case len(p.Choices) > 0:
		words[0] = strings.Join(p.Choices, " | ")
	}
	addBound := func(sign string, bound *float64) {
		if bound != nil {
			words = append(words, fmt.Sprintf("%s %.10g", sign, *bound))
		}
	}
	addBound(">=", p.Min)
	addBound(">", p.Above)
	addBound("<=", p.Max)
	addBound("<", p.Below)
	described := strings.Join(words, ", ")
	if text, err := json.Marshal(p.Default); err == nil && p.Default != nil {
		described += "; default " + strings.Trim(string(text), `"`)
	} else if p.Required {
		described += "; required"
	}
	return described
}
