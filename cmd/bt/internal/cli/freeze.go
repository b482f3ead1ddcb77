package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/internal/terminal"
	"github.com/candlebench/candlebench/framework/result/frozen"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

func freezeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "freeze CONFIG... --out FILE",
		Short: "Write fitted models, thresholds and the recipe to one file",
		Long: "Write the model that the backtest has on its last bar to one file, with its scalers, " +
			"its threshold and the recipe.\nbt signal then follows that file, and never trains.",
		Example: "  bt freeze demo.yaml --out demo.frozen",
	}
	out := cmd.Flags().String("out", "", "write the model to `FILE`")
	model := cmd.Flags().String("model", "", modelToFollow)
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cobra.CheckErr(cmd.MarkFlagFilename("out", "frozen"))
	j := new(job)
	cmd.Flags().BoolVar(&j.halted, "halted", false, haltedHelp)
	return configCommand(cmd, j, func(ctx context.Context, j *job) error {
		if err := frozen.CheckTarget(*out); err != nil {
			return err
		}
		if err := runfolder.CheckWritable(filepath.Dir(*out)); err != nil {
			return err
		}
		c, err := j.doc.Resolve(ctx, j.env.Registry)
		if err != nil {
			return err
		}
		data, _, err := j.openToFollow(ctx, c, *model)
		if err != nil {
			return err
		}
		f, err := data.Freeze(ctx)
		if err != nil {
			return err
		}
		if err := f.Write(*out); err != nil {
			return err
		}
		j.console.Close()
		if j.json {
			return printJSON(j.stdout, f.About)
		}
		terminal.PrintProse(j.stdout, "", describeFrozen(f, *out))
		return nil
	})
}

func describeFrozen(f *frozen.File, path string) string {
	text := fmt.Sprintf("Froze %s in %s, as the backtest has it on %v.", f.Name, path, f.Data[1])
	if len(f.Members) > 0 {
		text += fmt.Sprintf(" It learned from the bars before %v.", f.FitFrom)
	}
	if f.Bars == 0 {
		return text + fmt.Sprintf(" bt signal needs every bar since %v, because %s depends on them all.",
			f.Data[0], f.Endless)
	}
	return text + fmt.Sprintf(" bt signal needs the last %d bars.", f.Bars+f.StrategyBars)
}
