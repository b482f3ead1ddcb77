package scaffold_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/scaffold"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sources asks Go which of our files the SDK needs, on any platform. It fails if go.mod or go.sum lacks anything.
func sources(t *testing.T, dir string) []string {
	t.Helper()
	const ours = "github.com/candlebench/candlebench/framework"
	format := `{{$p := .ImportPath}}`
	for _, kind := range []string{"GoFiles", "IgnoredGoFiles", "SFiles", "IgnoredOtherFiles", "EmbedFiles"} {
		format += `{{range .` + kind + `}}{{$p}}/{{.}} {{end}}`
	}
	cmd := exec.CommandContext(t.Context(), "go", "list", "-mod=readonly", "-deps", "-f", format, ours+"/sdk",
		ours+"/plugintest", ours+"/nn")
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return slices.DeleteFunc(strings.Fields(string(out)), func(name string) bool {
		return !strings.HasPrefix(name, ours) || strings.HasSuffix(name, "_test.go")
	})
}

func TestTheCopyOfTheSDKIsWhole(t *testing.T) {
	dir := t.TempDir()
	if err := must(scaffold.New("mine", scaffold.Model, scaffold.Go)).Write(dir); err != nil {
		t.Fatal(err)
	}
	copied, wanted := sources(t, dir), sources(t, ".")
	for _, name := range wanted {
		if !slices.Contains(copied, name) {
			t.Errorf("%s is not copied; add its folder in addGoModule", name)
		}
	}
	if len(wanted) == 0 {
		t.Error("go list found no source")
	}
}

func TestNoneOfOurTestsIsCopied(t *testing.T) {
	for name := range must(scaffold.New("mine", scaffold.Model, scaffold.Go)) {
		if strings.HasPrefix(name, "candlebench/") && strings.HasSuffix(name, "_test.go") {
			t.Error(name)
		}
	}
}

func TestTheManualShowsTheCodeThatIsTested(t *testing.T) {
	manual := string(must(os.ReadFile(filepath.Join("..", "..", "..", "..", "docs", "plugins.md"))))
	_, model, _ := strings.Cut(string(must(scaffold.New("mine", scaffold.Model, scaffold.Go))["main.go"]), "\n)\n\n")
	if model == "" || !strings.Contains(manual, model) {
		t.Errorf("docs/plugins.md lacks:\n%s", model)
	}
}

func TestTheManualShowsTheStrategiesThatAreTested(t *testing.T) {
	manual := string(must(os.ReadFile(filepath.Join("..", "..", "..", "..", "docs", "strategies.md"))))
	_, inGo, _ := strings.Cut(string(must(scaffold.New("mine", scaffold.Strategy, scaffold.Go))["main.go"]), "\n)\n\n")
	source := must(scaffold.New("mine", scaffold.Strategy, scaffold.Python))["plugin.py"]
	_, inPython, _ := strings.Cut(string(source), "\n\n\n")
	for _, code := range []string{inGo, inPython} {
		if code == "" || !strings.Contains(manual, code) {
			t.Errorf("docs/strategies.md lacks:\n%s", code)
		}
	}
}
