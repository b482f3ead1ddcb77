package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/framework/experiment"
)

func runCommand() *cobra.Command {
	return jobCommand(&cobra.Command{
		Use:   "run CONFIG...",
		Short: "Train models, trade their calls, and report the results",
		Long:  "Train models, trade their calls, and report the results.\nConfigs merge from left to right, and --set is applied last.",
		Example: `  bt run demo.yaml
  bt run walk-forward.yaml --set market.path=prices
  bt run walk-forward.yaml costs/free.yaml --set market.path=prices --set threshold.keep=0.05 --json`,
	}, run)
}

func run(ctx context.Context, j *job) error {
	c, err := j.doc.Resolve(ctx, j.env.Registry)
	if err != nil {
		return err
	}
	result, err := experiment.Run(ctx, c, j.env)
	if err != nil {
		return err
	}
	files, err := result.Files()
	if err != nil {
		return err
	}
	failures := []error{j.finish(ctx, result.Summary.Header, files, func(w io.Writer) { printRun(w, result) })}
	for _, failed := range result.Summary.Failed {
		failures = append(failures, fmt.Errorf("model %s failed: %s", failed.Name, failed.Value))
	}
	return errors.Join(failures...)
}
