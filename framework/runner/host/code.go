package host

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

var (
	interpreter = regexp.MustCompile(
		`(?i)^((python|pypy)[\d.]*[tw]?|py|uv|poetry|pipenv|pixi|conda|(micro)?mamba|` +
			`go|Rscript|julia|node|ruby|java|(ba|z)?sh|env)(\.exe)?$`)
	sourceFile = regexp.MustCompile(
		`(?i)(\.(pyx?|pyz|pyd|so|go|s|c|h|cc|cpp|cu|r|jl|[cm]?js|ts|rb|jar|java|sh)|^go\.(mod|sum))$`)
)

// maxEntries bounds the search for a plugin's source, which might begin in a home folder.
const maxEntries = 200_000

// code is where a plugin's own code lies.
type code struct {
	// files are those that the command names: its program, unless that is an interpreter, and then its scripts.
	files []string
	// folders hold the source that it may import.
	folders []string
}

func codeOf(p framework.Plugin) (c code, err error) {
	inDir := func(path string) string {
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(p.Dir, path))
		}
		return path
	}
	if program := p.Command[0]; !interpreter.MatchString(filepath.Base(program)) {
		if filepath.Base(program) != program {
			program = inDir(program)
		}
		program, err = exec.LookPath(program)
		if err != nil {
			return c, cannotRun(p, err)
		}
		c.files = append(c.files, program)
	}
	runsModule := slices.Contains(p.Command, "-m")
	for _, argument := range p.Command[1:] {
		mayBeScript := sourceFile.MatchString(argument) || len(c.files) == 0 && !runsModule
		if info, err := os.Stat(inDir(argument)); err == nil && info.Mode().IsRegular() && mayBeScript {
			c.files = append(c.files, inDir(argument))
		}
	}
	for _, file := range c.files {
		target, err := filepath.EvalSymlinks(file)
		if err == nil && (sourceFile.MatchString(target) || hasShebang(target)) {
			c.folders = append(c.folders, filepath.Dir(target))
		}
	}
	if len(c.files) == 0 || runsModule {
		c.folders = append(c.folders, inDir("."))
	}
	return c, nil
}

func hasShebang(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}

func cannotRun(p framework.Plugin, err error) error {
	return framework.Inputf("%w; its command must be a program on PATH, "+
		"or a path such as ./my-plugin from the folder %q", err, cmp.Or(p.Dir, "."))
}

// checkPin refuses a plugin whose program or script is not the one that SHA256 names.
func checkPin(p framework.Plugin, family string) error {
	if p.SHA256 == "" {
		return nil
	}
	c, err := codeOf(p)
	if err != nil {
		return err
	}
	if len(c.files) == 0 {
		return framework.Inputf("plugins.%s.sha256 pins one file, and the command names neither a plugin's program "+
			"nor a script; name one, or remove sha256", family)
	}
	found, err := hashFile(c.files[0])
	if err == nil && !strings.EqualFold(found, p.SHA256) {
		return framework.Inputf("plugins.%s.sha256 is %s, but that of %s is %s, so it was not run; "+
			"if you trust the file, pin its checksum", family, p.SHA256, c.files[0], found)
	}
	return err
}

// Fingerprint is a hash of a family's arguments and its own code: its program or, behind an interpreter, its scripts
// and the source files below their folders (below Dir if it names no script). It leaves out interpreters,
// installed packages and data, which Loaded covers, and is computed once.
// It is an error if no code can be found.
func (h *Host) Fingerprint(ctx context.Context, family string) (string, error) {
	h.hashing.Lock()
	defer h.hashing.Unlock()
	if known, ok := h.fingerprints[family]; ok {
		return known, nil
	}
	plugin, err := h.plugin(family)
	if err != nil {
		return "", err
	}
	fingerprint, err := h.fingerprintOf(ctx, plugin)
	if err != nil {
		return "", fmt.Errorf("reading the code of plugin %s: %w", family, err)
	}
	h.fingerprints[family] = fingerprint
	return fingerprint, nil
}

func (h *Host) fingerprintOf(ctx context.Context, p framework.Plugin) (string, error) {
	c, err := codeOf(p)
	if err != nil {
		return "", err
	}
	files, names := c.files, make([]string, len(c.files))
	for _, folder := range slices.Compact(c.folders) {
		found, err := sourceBelow(ctx, folder)
		if err != nil {
			return "", err
		}
		for _, name := range found {
			files = append(files, filepath.Join(folder, name))
			names = append(names, name)
		}
	}
	if len(files) == 0 {
		return "", fmt.Errorf("its command names no script, and there is no source in %s", c.folders[0])
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q\n", p.Command[1:])
	for i, file := range files {
		if h.fileHashes[file] == "" { // The built-in families are all one program.
			h.fileHashes[file], err = hashFile(file)
		}
		if err != nil {
			return "", err
		}
		fmt.Fprintf(sum, "%s %q\n", h.fileHashes[file], names[i])
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

// sourceBelow lists source files in order. It follows links, since a package is often linked in from elsewhere.
func sourceBelow(ctx context.Context, folder string) (names []string, err error) {
	entries, entered := 0, map[string]bool{}
	var enter func(dir string) error
	enter = func(dir string) error {
		target, _ := filepath.EvalSymlinks(filepath.Join(folder, dir))
		inside, _ := os.ReadDir(target) // What cannot be read cannot be imported.
		entries += len(inside)
		if entries > maxEntries {
			return fmt.Errorf("%s holds more than %d files; give the plugin a folder of its own", folder, maxEntries)
		}
		if entered[target] || dir != "" && slices.ContainsFunc(inside, marksEnvironment) {
			return nil
		}
		entered[target] = true
		for _, entry := range inside {
			name := filepath.Join(dir, entry.Name())
			info, err := os.Stat(filepath.Join(folder, name))
			switch {
			case err != nil || isSkipped(entry.Name()):
			case info.IsDir():
				if err := enter(name); err != nil {
					return err
				}
			case info.Mode().IsRegular() && sourceFile.MatchString(entry.Name()):
				names = append(names, filepath.ToSlash(name))
			}
		}
		return ctx.Err()
	}
	err = enter("")
	return names, err
}

// isSkipped is true of hidden files and of installed packages.
func isSkipped(name string) bool {
	return name[0] == '.' || name == "node_modules" || name == "site-packages"
}

func marksEnvironment(entry fs.DirEntry) bool {
	return entry.Name() == "pyvenv.cfg" || entry.Name() == "conda-meta"
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
