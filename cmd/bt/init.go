package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/configs"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init DIR", Short: "Write starter configs", Example: "  bt init work", Args: cobra.ExactArgs(1),
		Long: "Write starter configs into DIR. A file that is already there is kept.",
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, written := args[0], 0
			err := fs.WalkDir(configs.Files, ".", func(name string, entry fs.DirEntry, err error) error {
				target := filepath.Join(dir, filepath.FromSlash(name))
				if err != nil || entry.IsDir() {
					return errors.Join(err, os.MkdirAll(target, 0o777))
				}
				if _, err := os.Lstat(target); err == nil {
					fmt.Fprintln(cmd.ErrOrStderr(), "kept", target)
					return nil
				}
				text, err := configs.Files.ReadFile(name)
				written++
				return errors.Join(err, os.WriteFile(target, text, 0o666))
			})
			if err != nil {
				return err
			}
			in := func(name string) string { return shellWord(filepath.Join(dir, name)) }
			fmt.Fprintf(cmd.OutOrStdout(), `Wrote %s to %s.

Try a synthetic market, which needs no data:
  bt run %s

Then real prices, of 30 large US stocks that were picked with hindsight:
  bt data fetch --list %s --out %s
  bt run %s

Or your own folder of price files:
  bt run %s --set market.path=FOLDER
`, counted(written, "file"), dir, in("demo.yaml"), in("us30.txt"), in("prices/us30"), in("us30.yaml"), in("walk-forward.yaml"))
			return nil
		},
	}
}

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

// shellWord quotes a path for a command that the user will paste.
func shellWord(path string) string {
	if plainWord.MatchString(filepath.ToSlash(path)) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
