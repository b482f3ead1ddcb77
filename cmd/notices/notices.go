package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const preface = `bt includes the software and fonts below, each under its own licence.

The source of each module, unchanged, can be had with: go mod download MODULE@VERSION
That includes the modules under the Mozilla Public License.
`

// goItself stands for the runtime and the standard library.
const goItself = "Go"

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)\b`)

// component is a module, and the folders of it from which something is linked or embedded.
type component struct {
	module
	folders map[string]bool
}

// notices fails if a module has no licence and no exception says why.
func notices(packages []linkedPackage, goVersion string) ([]byte, error) {
	components := groupByModule(packages, goVersion)
	text := []byte(preface)
	for _, path := range slices.Sorted(maps.Keys(components)) {
		c := components[path]
		files, err := c.licenceFiles()
		if err != nil {
			return nil, err
		}
		note := exceptions[path].note
		if len(files) == 0 && note == "" && !c.Main {
			return nil, fmt.Errorf("%s has no licence file; find its licence, and add it to the exceptions", path)
		}
		title := path + " " + c.Version
		if c.Main {
			title = "Files that are bundled with bt's own code"
		}
		text = fmt.Appendf(text, "\n%s\n%s\n", strings.Repeat("=", 80), title)
		if note != "" {
			text = fmt.Appendf(text, "\n%s\n", note)
		}
		for _, file := range files {
			licence, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			name := filepath.ToSlash(strings.TrimPrefix(file, c.Dir))
			text = fmt.Appendf(text, "\n--- %s\n\n%s\n", strings.TrimPrefix(name, "/"), licence)
		}
	}
	return text, nil
}

func groupByModule(packages []linkedPackage, goVersion string) map[string]component {
	components := map[string]component{}
	for _, p := range packages {
		m := module{Path: goItself, Version: goVersion, Dir: p.Root}
		if p.Module != nil {
			m = *p.Module
		}
		c, known := components[m.Path]
		if !known {
			c = component{m, map[string]bool{m.Dir: true}}
			components[m.Path] = c
		}
		c.use(p.Dir)
		for _, file := range p.EmbedFiles {
			c.use(filepath.Dir(filepath.Join(p.Dir, file)))
		}
	}
	return components
}

// use adds a folder and those above it in the module, since a licence covers all that lies below it.
func (c component) use(dir string) {
	for ; len(dir) > len(c.Dir); dir = filepath.Dir(dir) {
		c.folders[dir] = true
	}
}

func (c component) licenceFiles() (files []string, _ error) {
	for _, dir := range slices.Sorted(maps.Keys(c.folders)) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) && filepath.Ext(entry.Name()) != ".go" {
				files = append(files, filepath.Join(dir, entry.Name()))
			}
		}
	}
	if pattern := exceptions[c.Path].more; pattern != "" {
		more, _ := filepath.Glob(filepath.Join(c.Dir, pattern))
		if len(more) == 0 {
			return nil, fmt.Errorf("%s no longer has %s; mend its exception", c.Path, pattern)
		}
		files = append(files, more...)
	}
	return files, nil
}
