// Package scaffold writes a new plugin that works as it stands.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk/python"
)

// The languages of a plugin.
const (
	Go     = "go"
	Python = "python"
)

// The kinds of plugin. Each is also the name of the one part that a new plugin serves.
const (
	Model    = "model"
	Strategy = "strategy"
)

//go:embed template
var templates embed.FS

// Files maps paths with slashes to contents.
type Files map[string][]byte

var (
	validName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)
	// takenNames mean something else in YAML, or as a model's name.
	takenNames = strings.Fields("null true false use date symbol fold label return ensemble")
)

// New returns a plugin's files: a part called NAME/KIND, its test, config.yaml, and a copy of the SDK.
func New(name, kind, language string) (Files, error) {
	if !validName.MatchString(name) {
		return nil, framework.Inputf("%q cannot name a plugin; use up to 40 small letters, digits, - and _, "+
			"starting with a letter, and give a folder with --dir", name)
	}
	if slices.Contains(takenNames, name) {
		return nil, framework.Inputf("%q means something else in a config; choose another name", name)
	}
	if kind != Model && kind != Strategy {
		return nil, framework.Inputf("the kind is %q; choose %s or %s", kind, Model, Strategy)
	}
	folder := "template/" + kind
	files := Files{}
	values := struct{ Name, Command string }{Name: name}
	var err error
	switch language {
	case Go:
		values.Command = "./bt-plugin-" + name
		err = errors.Join(files.addGoModule(name), files.render(templates, folder+"/go", values))
	case Python:
		values.Command = "python3, plugin.py"
		err = errors.Join(files.addPythonPackage(), files.render(python.Files, "template", values),
			files.render(python.Files, folder, values))
	default:
		return nil, framework.Inputf("the language is %q; choose %s or %s", language, Go, Python)
	}
	return files, errors.Join(err, files.render(templates, folder, values))
}

// render adds the result of each NAME.tmpl in a folder as NAME.
func (f Files) render(from fs.FS, dir string, values any) error {
	parsed, err := template.ParseFS(from, dir+"/*.tmpl")
	if err != nil {
		return err
	}
	for _, t := range parsed.Templates() {
		var text bytes.Buffer
		if err := t.Execute(&text, values); err != nil {
			return err
		}
		f[strings.TrimSuffix(t.Name(), ".tmpl")] = text.Bytes()
	}
	return nil
}

func (f Files) addPythonPackage() error {
	return fs.WalkDir(python.Files, sdkFolder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			f[name], err = fs.ReadFile(python.Files, name)
		}
		return err
	})
}

// Write writes the files into a folder, or none of them if any would replace or mix with what is there.
func (f Files) Write(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return framework.Inputf("%s is a file; give a new folder with --dir", dir)
	}
	names := slices.Sorted(maps.Keys(f))
	for _, name := range names {
		top, _, _ := strings.Cut(name, "/")
		if _, err := os.Lstat(filepath.Join(dir, top)); err == nil {
			return framework.Inputf("%s is already there, and nothing was written; give a new folder with --dir",
				filepath.Join(dir, top))
		}
	}
	for _, name := range names {
		if err := os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), f[name], 0o666); err != nil {
			return err
		}
	}
	return nil
}
