package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/plugintest"
	"github.com/candlebench/candlebench/framework/runner/host"
)

func pluginTestCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test FAMILY[/NAME] [CONFIG...]",
		Short: "Check that models and strategies keep the promises that a backtest relies on",
		Long: "Check that models are repeatable, cannot look ahead, and learn, and that strategies are repeatable.\n" +
			"The configs say how to start the plugin. A part that they use is checked with their parameters " +
			"and features.",
		Example: "  bt plugin test mine mine/config.yaml\n  bt plugin test tacnn/cnn",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return testPlugin(cmd.Context(), cmd.OutOrStdout(), args[0], args[1:])
		},
	}
}

// modelsOnly makes a config whole that has no market or no models, since the checks need neither.
var modelsOnly = []string{
	"market=null", "market.synthetic.seed=1", "ensemble=null", "threshold=null",
	"models.bt-plugin-test.use=" + config.UseScores, "models.bt-plugin-test.path=unread.csv",
}

// subject is a model or a strategy to check.
type subject struct {
	use, title string
	check      func(report func(plugintest.Result)) error
}

func testPlugin(ctx context.Context, w io.Writer, wanted string, files []string) error {
	doc, err := config.Read(files, modelsOnly)
	if err != nil {
		return err
	}
	plugins, err := backtest.Plugins(doc)
	if err != nil {
		return err
	}
	console := terminal.NewConsole(os.Stderr)
	start := func(workers int) *host.Host {
		return host.New(host.Options{Workers: workers, Plugins: plugins, Log: console.Log})
	}
	runner := start(1)
	defer runner.Close()
	registry := backtest.Registry(runner)
	registry.StrategyHost = runner
	c, err := doc.Resolve(ctx, registry)
	if err != nil {
		return err
	}
	family, _, one := strings.Cut(wanted, "/")
	models, err := runner.Models(ctx, family)
	if err != nil {
		if !slices.Contains(runner.Families(), family) {
			err = fmt.Errorf("%w, and name that file: bt plugin test %s config.yaml", err, wanted)
		}
		return err
	}
	strategies, err := runner.Strategies(ctx, family)
	if err != nil {
		return err
	}
	var subjects []subject
	var names []string
	for _, info := range models {
		names = append(names, info.Name)
		subjects = append(subjects, modelSubjects(ctx, c, family+"/"+info.Name, start)...)
	}
	for _, spec := range strategies {
		names = append(names, spec.Name)
		subjects = append(subjects, strategySubjects(ctx, c, family+"/"+spec.Name, runner)...)
	}
	subjects = slices.DeleteFunc(subjects, func(s subject) bool { return one && s.use != wanted })
	if len(subjects) == 0 {
		return framework.Inputf("there is no model %s, and no such strategy; the family has: %s",
			wanted, strings.Join(names, ", "))
	}
	return checkSubjects(w, subjects)
}

// modelSubjects returns a model as the config uses it or, if it does not, with its defaults.
func modelSubjects(ctx context.Context, c *config.Config, use string, start func(int) *host.Host) (all []subject) {
	add := func(title string, params []byte, settings features.Settings) {
		s := plugintest.Subject{Model: framework.ModelRef{Use: use, Params: params}, Features: settings, NewHost: start}
		check := func(report func(plugintest.Result)) error { return plugintest.Check(ctx, s, report) }
		all = append(all, subject{use, title, check})
	}
	for _, model := range c.Models {
		if model.Value.Use == use {
			add(use+", as models."+model.Name, model.Value.Params, model.Value.Harness.Features)
		}
	}
	if all == nil {
		add(use, nil, c.Features)
	}
	return all
}

// strategySubjects is modelSubjects for a strategy.
func strategySubjects(ctx context.Context, c *config.Config, use string, runner *host.Host) (all []subject) {
	add := func(title string, params []byte) {
		s := plugintest.StrategySubject{Use: use, Params: params, Features: c.Features, Host: runner}
		check := func(report func(plugintest.Result)) error { return plugintest.CheckStrategy(ctx, s, report) }
		all = append(all, subject{use, title, check})
	}
	if c.Strategy.Use == use {
		add(use+", as the strategy", c.Strategy.Params)
	}
	_, rivals := c.Rivals()
	for _, rival := range rivals {
		if rival.Value.Use == use {
			add(use+", as strategies."+rival.Name, rival.Value.Params)
		}
	}
	if all == nil {
		add(use, nil)
	}
	return all
}

func checkSubjects(w io.Writer, subjects []subject) error {
	var failed []string
	for _, subject := range subjects {
		fmt.Fprintln(w, terminal.Printable(subject.title))
		err := subject.check(func(r plugintest.Result) {
			printCheck(w, r)
			if r.Verdict == plugintest.Fail {
				failed = append(failed, subject.use)
			}
		})
		if err != nil {
			return err
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("failed: %s", strings.Join(slices.Compact(failed), ", "))
	}
	return nil
}

// printCheck puts the detail of a pass beside it. Any other detail is advice, perhaps with a stack trace after it.
func printCheck(w io.Writer, r plugintest.Result) {
	if r.Verdict == plugintest.Pass && r.Detail != "" {
		fmt.Fprintf(w, "  %s  %s (%s)\n", r.Verdict, r.Check, r.Detail)
		return
	}
	fmt.Fprintf(w, "  %s  %s\n", r.Verdict, r.Check)
	const indent = "        "
	advice, trace, _ := strings.Cut(r.Detail, "\n")
	terminal.PrintProse(w, indent, advice)
	for line := range strings.Lines(trace) {
		fmt.Fprintln(w, indent+terminal.Printable(strings.TrimSuffix(line, "\n")))
	}
}
