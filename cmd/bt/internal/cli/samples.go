package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result/runfolder"
	"github.com/candlebench/candlebench/framework/runner/host"
)

func samplesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "samples CONFIG... --out FILE",
		Short: "Write what a model's fit is given in one fold",
		Long: "Write the training and validation samples of one fit, with its seed and parameters, just as its\n" +
			"plugin would be sent them. In Python, candlebench.samples runs this and reads the file.",
		Example: `  bt samples demo.yaml --model cnn1 --out fit.bin
  bt samples demo.yaml --model cnn1 --fold -1 --out last.bin`,
	}
	var choice experiment.FitChoice
	flags := cmd.Flags()
	out := flags.String("out", "", "write the plugin protocol's frames to `FILE`")
	flags.StringVar(&choice.Model, "model", "", "take the model `NAME`, if several are trained")
	flags.IntVar(&choice.Fold, "fold", 0, "take fold `N`, from 0, or -1 for the last")
	flags.IntVar(&choice.Replicate, "replicate", 0, "take number `N` of the model's seeds, from 0")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cobra.CheckErr(cmd.MarkFlagFilename("out"))
	return configCommand(cmd, new(job), func(ctx context.Context, j *job) error {
		if err := runfolder.CheckWritable(filepath.Dir(*out)); err != nil {
			return err
		}
		c, err := j.doc.Resolve(ctx, j.env.Registry)
		if err != nil {
			return err
		}
		data, err := experiment.Open(ctx, c, j.env)
		if err != nil {
			return err
		}
		fit, err := data.FitJob(ctx, choice)
		if err != nil {
			return err
		}
		j.console.Stage("Writing " + *out)
		if err := writeFit(*out, fit); err != nil {
			return err
		}
		j.console.Close()
		return j.describeFit(*out, fit.Data)
	})
}

func writeFit(path string, fit framework.FitJob) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return framework.Inputf("--out: %w", err)
	}
	return errors.Join(host.WriteFit(file, fit), file.Close())
}

func (j *job) describeFit(path string, data framework.Training) error {
	train, validation := data.Train.Len(), data.Validation.Len()
	if j.json {
		return printJSON(j.stdout, map[string]any{"path": path, "train": train, "validation": validation})
	}
	_, err := fmt.Fprintf(j.stdout, "Wrote %s training and %s validation samples to %s\n",
		framework.Commas(train), framework.Commas(validation), path)
	return err
}
