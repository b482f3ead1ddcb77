package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	koanfmaps "github.com/knadh/koanf/maps"
	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/v2"
)

// maxFiles limits includes, which could otherwise multiply at each level.
const maxFiles = 1000

// Document is config files and --set flags merged, but not yet checked.
type Document struct {
	merged   *koanf.Koanf
	origins  map[string]origin
	problems problems
	// faults counts problems, even those left out of the list as repeats.
	faults int
	// name is the default name of the run.
	name  string
	files int
	// admit, if not nil, is shown each layer before it is merged.
	admit func(*layer)
	// homes says which section a key belongs in.
	homes map[string]string
	// soundFormulas says that those of the shared features compile.
	soundFormulas bool
	// scoresAreWeights says that the strategy takes them so.
	scoresAreWeights bool
	// marketSetsLongOnly says that strategy.long_only comes from a market file.
	marketSetsLongOnly bool
	// strategy is zero if the run's own has a problem.
	strategy searchableStrategy
	// ownCosts says that a file has set the costs, or a setting has emptied them.
	ownCosts bool
	// replacedCosts says that a market's costs have taken the place of the recipe's.
	replacedCosts bool
}

// Read merges files from left to right, each after its own includes, and then KEY=VALUE settings.
// It fails if one cannot be read as YAML; what they say is checked by Resolve.
// In place of a file's name there may be a config itself, in braces, whose paths are relative to the working directory.
func Read(files, sets []string) (*Document, error) { return ReadWithText(files, "", sets) }

// ReadWithText is Read, with YAML between the files and the settings. Its paths are relative to the working directory.
func ReadWithText(files []string, text string, sets []string) (*Document, error) {
	d := &Document{merged: koanf.New(separator), origins: map[string]origin{}, name: "run"}
	for _, file := range files {
		d.readGiven(file)
	}
	if len(text) > maxFileBytes {
		d.problems.add(origin{}, nil, "the config's text is larger than the limit of %d bytes", maxFileBytes)
	} else if text != "" {
		d.load(d.parseLayer(origin{source: "text", dir: "."}, []byte(text)), ".", nil)
	}
	for _, set := range sets {
		d.readSet(set)
	}
	if first := slices.IndexFunc(files, isFileName); first >= 0 {
		d.name = strings.TrimSuffix(filepath.Base(files[first]), filepath.Ext(files[first]))
	}
	return d, d.problems.err()
}

func isFileName(given string) bool {
	return !strings.HasPrefix(given, "{") || !strings.HasSuffix(given, "}")
}

// readGiven reads a file, or a config in braces.
func (d *Document) readGiven(given string) {
	if isFileName(given) {
		d.readFile(given, origin{}, nil)
		return
	}
	d.load(d.parseLayer(origin{dir: "."}, []byte(given)), ".", nil)
}

// readFile is told where the file was named, and the files that led to it.
func (d *Document) readFile(path string, named origin, includers []string) {
	absolute, err := filepath.Abs(path)
	var text []byte
	if err == nil {
		text, err = readAtMost(path, maxFileBytes)
	}
	d.files++
	switch {
	case errors.Is(err, fs.ErrNotExist):
		d.problems.add(named, nil,
			"there is no config file %s; check the path, or write starter configs with `bt init DIR`", path)
	case err != nil:
		d.problems.add(named, nil, "cannot read the config: %v", err)
	case slices.Contains(includers, absolute):
		d.problems.add(named, key{"include"}, "%s includes itself; remove it from this list", path)
	case d.files > maxFiles:
		d.problems.add(origin{}, key{"include"}, "more than %d files are included", maxFiles)
	default:
		l := d.parseLayer(origin{source: path, dir: filepath.Dir(absolute)}, text)
		d.load(l, filepath.Dir(path), append(slices.Clip(includers), absolute))
	}
}

func (d *Document) parseLayer(source origin, text []byte) *layer {
	l := d.newLayer(source, true)
	if root := l.parse(text); root != nil {
		var isMap bool
		l.values, isMap = l.convert(root, nil, 0, new(maxValues)).(map[string]any)
		if !isMap {
			d.problems.add(l.at(root), nil, "a config is a map of `key: value` lines, such as `market: {path: prices}`")
		}
	}
	return l
}

func readAtMost(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(text) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", path, limit)
	}
	return text, err
}

func (d *Document) readSet(set string) {
	l := d.newLayer(origin{source: "--set " + set, dir: "."}, false)
	name, text, found := strings.Cut(set, "=")
	k := key(strings.Split(strings.TrimSpace(name), "."))
	if !found || slices.Contains(k, "") || len(k) > maxDepth {
		d.problems.add(l.source, nil, "write KEY=VALUE, such as --set threshold.keep=0.05")
		return
	}
	var value any
	if root := l.parse([]byte(text)); root != nil {
		value = l.convert(root, k, len(k), new(maxValues))
	}
	for i := len(k); i > 0; i-- {
		// The keys above the one that is set keep the place where they were first written.
		if _, known := d.origins[k[:i].id()]; !known || i == len(k) {
			l.origins[k[:i].id()] = l.source
		}
	}
	l.values = koanfmaps.Unflatten(map[string]any{k.id(): value}, separator)
	d.load(l, ".", nil)
}

func (d *Document) newLayer(source origin, hasLines bool) *layer {
	return &layer{
		values:   map[string]any{},
		origins:  map[string]origin{},
		source:   source,
		hasLines: hasLines,
		problems: &d.problems,
	}
}

// load merges a layer's includes, which are relative to dir, and then the layer.
func (d *Document) load(l *layer, dir string, includers []string) {
	includes, isList := l.values["include"].([]any)
	if value := l.values["include"]; !isList && value != nil {
		includes = []any{value}
	}
	delete(l.values, "include")
	for _, include := range includes {
		at := l.origins["include"]
		if path, ok := scalarText(include); !ok {
			d.problems.add(at, key{"include"}, "expected a list of files, such as [costs/free.yaml]")
		} else if d.files <= maxFiles {
			d.readFile(joinPath(dir, path), at, includers)
		}
	}

	if d.admit != nil {
		d.admit(l)
	}
	if costs, isMap := l.values["costs"].(map[string]any); isMap && (len(costs) == 0 || l.hasLines) {
		d.ownCosts = true
	}
	d.recordOrigins(l)
	merge := func(layer, merged map[string]any) error {
		dropReplaced(merged, layer, nil)
		koanfmaps.Merge(layer, merged)
		return nil
	}
	if err := d.merged.Load(confmap.Provider(l.values, ""), nil, koanf.WithMergeFunc(merge)); err != nil {
		d.problems.add(l.source, nil, "%v", err)
	}
}

// recordOrigins notes where a layer's keys were written. A key that is set again keeps its place in the order.
func (d *Document) recordOrigins(l *layer) {
	byRank := func(a, b string) int { return l.origins[a].rank - l.origins[b].rank }
	for _, id := range slices.SortedFunc(maps.Keys(l.origins), byRank) {
		at := l.origins[id]
		at.rank = len(d.origins)
		if earlier, known := d.origins[id]; known {
			at.rank = earlier.rank
		}
		d.origins[id] = at
	}
}

// dropReplaced holds our rules of merging, beyond koanf's own: that maps merge and lists replace. It removes what a
// later layer deletes with null, empties with {} or rules out, and takes the nulls out of that layer.
func dropReplaced(into, layer map[string]any, k key) {
	// Another part has other parameters.
	if use, ok := scalarText(layer["use"]); ok && len(k) > 0 {
		earlier, _ := scalarText(into["use"])
		if !strings.EqualFold(cmp.Or(earlier, defaultUses[k.id()], use), use) {
			kept := harnessKeys(k, use)
			maps.DeleteFunc(into, func(name string, _ any) bool { return !slices.Contains(kept, name) })
		}
	}
	if k.id() == "threshold" && (layer["alpha"] != nil || layer["keep"] != nil) {
		delete(into, "alpha")
		delete(into, "keep")
	}
	// A market is read or generated, never both.
	if k.id() == "market" && (layer["path"] != nil || layer["synthetic"] != nil) {
		for _, source := range []string{"path", "synthetic"} {
			if layer[source] == nil {
				delete(into, source)
			}
		}
	}
	for name, value := range layer {
		later, isMap := value.(map[string]any)
		switch {
		case value == nil:
			delete(into, name)
			delete(layer, name)
		case isMap && len(later) == 0:
			delete(into, name)
		case isMap:
			earlier, _ := into[name].(map[string]any)
			dropReplaced(earlier, later, k.child(name))
		}
	}
}

func scalarText(value any) (string, bool) {
	if text, ok := value.(bare); ok {
		return string(text), true
	}
	text, ok := value.(string)
	return text, ok
}

func joinPath(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// originOf returns where a key was written, or else where the nearest key above it was.
func (d *Document) originOf(k key) origin {
	for ; len(k) > 0; k = k[:len(k)-1] {
		if at, ok := d.origins[k.id()]; ok {
			return at
		}
	}
	return origin{}
}

func (d *Document) problem(k key, format string, args ...any) {
	d.faults++
	d.problems.add(d.originOf(k), k, format, args...)
}

// names returns a map's keys in the order in which they were first written.
func (d *Document) names(k key, values map[string]any) []string {
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return d.originOf(k.child(a)).rank - d.originOf(k.child(b)).rank
	})
}
