package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/host"
)

func pluginCommand() *cobra.Command {
	return group("plugin", "Work with model plugins", pluginNewCommand(), pluginTestCommand(), &cobra.Command{
		Use: "list [CONFIG...]", Short: "Show every model with its parameters", Example: "  bt plugin list",
		Long: "Show every model with its parameters: those built in, those on PATH, and those that the configs name.",
		RunE: func(cmd *cobra.Command, files []string) error {
			doc, err := config.Read(files, nil)
			if err != nil {
				return err
			}
			runner, err := newHost(host.Options{Plugins: doc.Plugins()})
			if err != nil {
				return err
			}
			defer runner.Close()
			var failures []error
			for _, family := range runner.Families() {
				models, err := runner.Models(cmd.Context(), family)
				failures = append(failures, err)
				for _, model := range models {
					printSpec(cmd.OutOrStdout(), family+"/", model.Spec)
				}
			}
			printSpec(cmd.OutOrStdout(), "", config.ScoresInfo.Spec)
			return errors.Join(failures...)
		},
	})
}

func printSpec(w io.Writer, prefix string, spec framework.Spec) {
	fmt.Fprintln(w, printable(prefix+spec.Name))
	printProse(w, "  ", spec.Help)
	for _, p := range spec.Params {
		printProse(w, fmt.Sprintf("    %-16s ", printable(p.Name)), fmt.Sprintf("%s (%s)", p.Help, describeParam(p)))
	}
	fmt.Fprintln(w)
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
	for i, bound := range []*float64{p.Min, p.Above, p.Max, p.Below} {
		if bound != nil {
			words = append(words, fmt.Sprintf("%s %.10g", []string{">=", ">", "<=", "<"}[i], *bound))
		}
	}
	described := strings.Join(words, ", ")
	if text, err := json.Marshal(p.Default); err == nil && p.Default != nil {
		described += "; default " + strings.Trim(string(text), `"`)
	} else if p.Required {
		described += "; required"
	}
	return described
}
