package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

func TestEveryBuiltInModelConforms(t *testing.T) {
	t.Parallel()
	// The default size of golearn's forest would take as long as all the rest.
	small := writeConfig(t, "models: {small: {use: classical/golearn-forest, trees: 3}}")
	for family, models := range backtest.Families {
		command := []string{"bt", "plugin", "test", family}
		for _, model := range models() {
			if model.Info.Name == "golearn-forest" {
				command = append(command, small)
			}
		}
		out := wantExit(t, "", 0, command)
		if strings.Count(out, "pass  finds nothing") != len(models()) ||
			strings.Count(out, "  warn  ") > strings.Count(out, "models.small") {
			t.Errorf("want every model of %s checked, with no warning but golearn's:\n%s", family, out)
		}
	}
}

// followAdvice makes a plugin, and runs the commands that bt prints, but for any that installs packages.
func followAdvice(t *testing.T, kind, language string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	create := []string{"bt", "plugin", "new", "my-idea", "--kind", kind, "--lang", language}
	advice := wantExit(t, dir, 0, create, "bt run", "market.path=FOLDER", "bt plugin test")
	prices := writePrices(t, markettest.Random(1, 5, 1200))
	for line := range strings.Lines(advice) {
		if command := strings.Fields(line); strings.HasPrefix(line, "  ") && !strings.Contains(line, "pip") {
			last := &command[len(command)-1]
			*last = strings.Replace(*last, "FOLDER", prices, 1)
			wantExit(t, dir, 0, command)
		}
	}
	return filepath.Join(dir, "my-idea")
}

func TestANewGoPluginWorksAndCanBecomeANet(t *testing.T) {
	t.Parallel()
	dir := followAdvice(t, "model", "go")
	if s := btRun(t, filepath.Join(dir, "config.yaml")); !(s.Models["my-idea"].All.AUC > 0.6) {
		t.Errorf("its AUC on its own config is %v", s.Models["my-idea"].All.AUC)
	}
	test := []string{"go", "test", "-v", "."}
	wantExit(t, dir, 0, test, "pass learns a planted effect")

	backwards := strings.Replace(string(summary{dir: dir}.file(t, "main.go")), "= w.up(window)", "= 1 - w.up(window)",
		1)
	rewrite(t, dir, backwards)
	wantExit(t, dir, 1, test, "FAIL learns a planted effect")

	manual := summary{dir: filepath.Join(repository, "docs")}.file(t, "plugins.md")
	net := regexp.MustCompile("(?s)```go\n(package main\n.*?nn.Net.*?)```").FindSubmatch(manual)
	rewrite(t, dir, string(net[1]))
	wantExit(t, dir, 0, test, "pass learns a planted effect")
}

func rewrite(t *testing.T, dir, source string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestANewPythonPluginWorks(t *testing.T) {
	t.Parallel()
	needPython(t)
	followAdvice(t, "model", "python")
}
