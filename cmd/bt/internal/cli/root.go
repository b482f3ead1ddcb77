// Package cli is bt's commands: their flags, their help, and the work that each calls on.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
)

// Execute runs the command line, and returns the exit status:
// 2 for bad usage, config or data, and 1 for any other failure.
func Execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	backtest.Thrift()
	root := Root()
	stdout := root.OutOrStdout().(*checkedOutput)
	// An error that comes before the command line is understood is shown with the usage.
	understood := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateRequiredFlags()
		understood = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if stdout.failure != nil {
		understood = true
		if !errors.Is(err, stdout.failure) {
			err = errors.Join(err, stdout.failure)
		}
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "bt: interrupted")
		return 1
	case !understood:
		fmt.Fprintf(os.Stderr, "bt: %v\nUsage: %s\nSee `%s --help`.\n", err, cmd.UseLine(), cmd.CommandPath())
		return 2
	}
	fmt.Fprintln(os.Stderr, "bt:", terminal.Printable(err.Error()))
	if framework.IsInput(err) {
		return 2
	}
	return 1
}

// Root is bt, with all its commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "bt",
		Short:         "Backtest models that predict stock moves from candlesticks",
		Version:       backtest.Version(),
		Example:       "  bt init work\n  bt run work/demo.yaml",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	// First, because the completion commands keep the writer that they are made with.
	root.SetOut(&checkedOutput{Writer: os.Stdout})
	root.AddCommand(
		runCommand(), searchCommand(), compareCommand(), reportCommand(), signalCommand(), auditCommand(),
		workerCommand(), cacheCommand(), patternsCommand(), factorsCommand(), featuresCommand(), initCommand(),
		freezeCommand(), journalCommand(), runsCommand(), sealCommand(), samplesCommand(),
		dataCommand(), pluginCommand(), schemaCommand(), versionCommand(),
	)
	addCompletion(root)
	return root
}

// group is a command that only holds others, and refuses a word that is none of them.
// It shows the first example of each.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	for _, command := range commands {
		first, _, _ := strings.Cut(command.Example, "\n")
		cmd.Example = strings.TrimPrefix(cmd.Example+"\n"+first, "\n")
	}
	return cmd
}
