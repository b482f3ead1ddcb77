package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/cmd/bt/internal/scaffold"
	"github.com/candlebench/candlebench/framework"
)

func pluginNewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a working plugin, with a test and a config",
		Args:  cobra.ExactArgs(1),
		Long:  "Write a working plugin, with a test, a config and a copy of the SDK. Nothing is overwritten.",
		Example: "  bt plugin new mine\n  bt plugin new mine --lang python --dir models/mine\n" +
			"  bt plugin new sizer --kind strategy",
	}
	kind := cmd.Flags().String("kind", scaffold.Model, "write a `KIND` of part: model or strategy")
	language := cmd.Flags().String("lang", scaffold.Go, "write it in `LANGUAGE`: go or python")
	folder := cmd.Flags().String("dir", "", "write it to `DIR` (default NAME)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := args[0]
		dir := cmp.Or(*folder, name)
		if backtest.Families[name] != nil {
			return framework.Inputf("%s is a built-in family; choose another name", name)
		}
		files, err := scaffold.New(name, *kind, *language)
		if err == nil {
			err = files.Write(dir)
		}
		if err != nil {
			return err
		}
		source := "plugin.py"
		prepare := "Install what it needs, unless python3 has it:\n  python3 -m pip install -r " +
			shellWord(filepath.Join(dir, "requirements.txt"))
		if *language == scaffold.Go {
			program := "bt-plugin-" + name
			if runtime.GOOS == "windows" {
				program += ".exe"
			}
			source = "main.go"
			prepare = fmt.Sprintf("Build it, now and after each change:\n  go build -C %s -o %s .",
				shellWord(dir), program)
		}
		fmt.Fprintf(cmd.OutOrStdout(), `Wrote the %[5]s %[1]s/%[5]s to %[2]s.

%[3]s

Backtest it on a synthetic market, or on your own folder of price files:
  bt run %[4]s
  bt run %[4]s --set market.path=FOLDER

Check it:
  bt plugin test %[1]s %[4]s
`, name, filepath.Join(dir, source), prepare, shellWord(filepath.Join(dir, "config.yaml")), *kind)
		return nil
	}
	return cmd
}
