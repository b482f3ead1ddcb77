package host

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

const programPrefix = "bt-plugin-"

// Families lists the families that are configured or on PATH, in order.
func (h *Host) Families() []string { return slices.Sorted(maps.Keys(h.plugins)) }

func (h *Host) plugin(family string) (framework.Plugin, error) { return h.pluginOf("model", family) }

// pluginOf is told the kind of part that is looked for, to say so if the family is unknown.
func (h *Host) pluginOf(kind, family string) (framework.Plugin, error) {
	plugin, ok := h.plugins[family]
	if !ok {
		return plugin, framework.Inputf("there is no %[4]s family %[1]q (known: %[2]s); to add it, "+
			"put a program named %[3]s%[1]s on PATH, "+
			"or write plugins: {%[1]s: {command: [./my-plugin]}} in the config",
			family, strings.Join(h.Families(), ", "), programPrefix, kind)
	}
	if len(plugin.Command) == 0 {
		return plugin, framework.Inputf("plugins.%[1]s.command is missing, and there is no %[2]s%[1]s on PATH; "+
			"list the program and its arguments", family, programPrefix)
	}
	return plugin, nil
}

// discover adds the plugins on PATH to those configured.
func discover(configured map[string]framework.Plugin) map[string]framework.Plugin {
	plugins := map[string]framework.Plugin{}
	for _, dir := range slices.Backward(filepath.SplitList(os.Getenv("PATH"))) {
		// A relative entry would run a program just because it lies in the working directory.
		if !filepath.IsAbs(dir) {
			continue
		}
		entries, _ := os.ReadDir(dir) // PATH often names folders that do not exist.
		for _, entry := range entries {
			family, ok := strings.CutPrefix(entry.Name(), programPrefix)
			if !ok {
				continue
			}
			if runtime.GOOS == "windows" {
				family = strings.TrimSuffix(family, filepath.Ext(family))
			}
			if program, err := exec.LookPath(filepath.Join(dir, entry.Name())); err == nil {
				plugins[family] = framework.Plugin{Command: []string{program}}
			}
		}
	}
	for family, plugin := range configured {
		plugins[family] = plugin.Or(plugins[family].Command)
	}
	return plugins
}
