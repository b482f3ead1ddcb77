package cli

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candlebench/candlebench/configs"
	"github.com/candlebench/candlebench/framework"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init DIR",
		Short:   "Write starter configs",
		Example: "  bt init work",
		Args:    cobra.ExactArgs(1),
		Long: "Write starter configs into DIR, with the schema by which editors complete them. " +
			"A file that is already there is kept.",
		RunE: func(cmd *cobra.Command, args []string) error {
			files, err := starterFiles()
			if err != nil {
				return err
			}
			dir := args[0]
			written := 0
			for _, name := range slices.Sorted(maps.Keys(files)) {
				target := filepath.Join(dir, filepath.FromSlash(name))
				if _, err := os.Lstat(target); err == nil {
					fmt.Fprintln(cmd.ErrOrStderr(), "kept", target)
					continue
				}
				if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
					return err
				}
				if err := os.WriteFile(target, files[name], 0o666); err != nil {
					return err
				}
				written++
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

With a few dozen stocks or more, the recipe that has done best after costs is %s.
`, framework.Count(written, "file"), dir, in("demo.yaml"), in("us30.txt"), in("prices/us30"), in("us30.yaml"),
				in("walk-forward.yaml"), in("net.yaml"))
			return nil
		},
	}
}

// starterFiles is the schema of the built-in parts, and the configs, each with a line that leads editors to it.
func starterFiles() (map[string][]byte, error) {
	schema, err := builtInSchema()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{schemaFile: schema}
	return files, fs.WalkDir(configs.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if strings.HasSuffix(name, ".yaml") {
			toTop := strings.Repeat("../", strings.Count(name, "/"))
			files[name] = []byte("# yaml-language-server: $schema=" + toTop + schemaFile + "\n")
		}
		text, err := configs.Files.ReadFile(name)
		files[name] = append(files[name], text...)
		return err
	})
}

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

// shellWord quotes a path for a command that the user will paste.
func shellWord(path string) string {
	if plainWord.MatchString(filepath.ToSlash(path)) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
