package watch

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// These folders of the cache are written by bt itself, so no plugin depends on what they hold.
const (
	JobsFolder    = "jobs"
	ScratchFolder = "scratch"
)

// Log gathers what a plugin's processes have used. Several goroutines may use it at once.
type Log struct {
	cacheDir string
	// ignored are folders that change by themselves, and hold nothing that a result depends on.
	ignored []string

	mutex    sync.Mutex
	inputs   map[string]*input
	listings map[listing][]string
	// made has the files and folders that the plugin filled itself, and which so follow from its inputs.
	made map[string]bool
	// incomplete says why the log is not complete.
	incomplete error
}

// input is a path as the plugin first found it.
type input struct {
	stamp, target, contents string
	// madeStamp is that of the contents, if the plugin has since made the file.
	madeStamp string
	// opened is false if the plugin only asked about the path.
	opened, written bool
	// sought is set if the plugin looked for the path in vain, and appended if it added to its end, as to a log.
	sought, appended bool
}

func newInput(path string) *input {
	stamp := stampOf(path)
	return &input{stamp: stamp, target: targetOf(path, stamp)}
}

type listing struct {
	dir  string
	kind Kind
}

// NewLog returns an empty log, which ignores the folder cacheDir.
func NewLog(cacheDir string) *Log {
	caches, _ := os.UserCacheDir()
	configs, _ := os.UserConfigDir()
	home, _ := os.UserHomeDir()
	return &Log{
		cacheDir: cacheDir,
		ignored: []string{
			"/proc", "/sys", "/dev/fd", "/dev/stdin",
			filepath.Join(cacheDir, JobsFolder), filepath.Join(cacheDir, ScratchFolder),
			cmp.Or(os.Getenv("GOCACHE"), filepath.Join(caches, "go-build")),
			filepath.Join(configs, "go", "telemetry"), filepath.Join(home, ".nv"),
		},
		inputs: map[string]*input{}, listings: map[listing][]string{}, made: map[string]bool{},
	}
}

// Facts returns all that has been used so far, in order, or else why that cannot be known.
func (l *Log) Facts() ([]Fact, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.incomplete != nil {
		return nil, l.incomplete
	}
	var facts []Fact
	for _, path := range slices.Sorted(maps.Keys(l.inputs)) {
		in := l.inputs[path]
		isOutput := in.written && !in.opened || !isFile(in.stamp) && l.isMade(path)
		if isOutput {
			facts = append(facts, generated(path, in)...)
			continue
		}
		if in.contents == "" {
			in.contents = contentsOf(path, in.stamp)
		}
		now := newInput(path)
		if now.stamp != in.stamp || now.target != in.target {
			l.incomplete = fmt.Errorf("%s changed while it ran", path)
			return nil, l.incomplete
		}
		facts = append(facts, Fact{Kind: Contents, Path: path, Value: in.contents, Stamp: in.stamp, Target: in.target})
	}
	byFolder := func(a, b listing) int { return cmp.Or(cmp.Compare(a.dir, b.dir), cmp.Compare(a.kind, b.kind)) }
	for _, listed := range slices.SortedFunc(maps.Keys(l.listings), byFolder) {
		facts = append(facts, Fact{Kind: listed.kind, Path: listed.dir, Value: hashNames(l.namesLeft(listed))})
	}
	return facts, nil
}

// generated has a fact if the plugin made a file that it had looked for, since the next run would find it.
func generated(path string, in *input) []Fact {
	if !in.sought || in.appended {
		return nil
	}
	stamp := stampOf(path)
	if !isFile(stamp) {
		return nil
	}
	if stamp != in.madeStamp {
		in.madeStamp = stamp
		in.contents = contentsOf(path, stamp)
	}
	return []Fact{{Kind: Generated, Path: path, Value: in.contents, Stamp: stamp}}
}

// namesLeft is a folder as the plugin found it, with the plugin's own files as they are now.
func (l *Log) namesLeft(listed listing) []string {
	isMade := func(name string) bool { return l.made[filepath.Join(listed.dir, name)] }
	names := slices.DeleteFunc(slices.Clone(l.listings[listed]), isMade)
	for path := range l.made {
		if filepath.Dir(path) == filepath.Clean(listed.dir) {
			now := namesIn(listed.dir, listed.kind, l.cacheDir)
			names = append(names, slices.DeleteFunc(now, func(name string) bool { return !isMade(name) })...)
			break
		}
	}
	slices.Sort(names)
	return names
}

// Own notes a folder that is the plugin's to fill.
func (l *Log) Own(dir string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.made[filepath.Clean(dir)] = true
}

// Read notes a file that is about to be read.
func (l *Log) Read(path string) { l.use(path, true) }

// use notes a path before the plugin opens it, or only asks about it. Either makes its contents an input, since
// Python asks for a module's date and then reads its compiled copy.
func (l *Log) use(path string, opened bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.isMade(path) && stampOf(path) != missing {
		// A link of the plugin's own making may lead to another's file.
		target, err := filepath.EvalSymlinks(path)
		if err != nil || l.isMade(target) {
			return
		}
		path = target
	}
	if l.ignores(path) {
		return
	}
	in := l.inputs[path]
	if in == nil {
		in = newInput(path)
		l.inputs[path] = in
	}
	in.sought = in.sought || in.stamp == missing
	in.opened = in.opened || opened && in.stamp != missing
	if opened && in.stamp == pipe {
		l.incomplete = fmt.Errorf("it reads the pipe %s", path)
	}
}

// list notes a folder that is about to be listed.
func (l *Log) list(listed listing) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	_, known := l.listings[listed]
	if !known && !l.isMade(listed.dir) && !l.ignores(listed.dir) {
		l.listings[listed] = namesIn(listed.dir, listed.kind, l.cacheDir)
	}
}

// write notes a path that is about to be created, emptied or added to.
func (l *Log) write(path string, empties, appends bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.ignores(path) || l.isMade(path) && l.inputs[path] == nil {
		return
	}
	stamp := stampOf(path)
	if stamp == missing || empties && isFile(stamp) {
		l.made[filepath.Clean(path)] = true
	}
	if l.inputs[path] == nil {
		l.inputs[path] = newInput(path)
	}
	l.inputs[path].written = true
	l.inputs[path].appended = appends
}

// connect notes a Unix socket. What another program sends through one cannot be checked later.
func (l *Log) connect(path string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	looksUpUsers := strings.Contains(path, "/run/nscd/") || strings.HasPrefix(path, "/run/systemd/userdb/")
	if !looksUpUsers && !l.isMade(path) && stampOf(path) != missing {
		l.incomplete = fmt.Errorf("it talks to another program through %s", path)
	}
}

func (l *Log) markIncomplete(reason error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.incomplete = cmp.Or(l.incomplete, reason)
}

func (l *Log) isMade(path string) bool {
	for path = filepath.Clean(path); !l.made[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

func (l *Log) ignores(path string) bool {
	path += "/"
	holdsIt := func(dir string) bool { return strings.HasPrefix(path, dir+"/") }
	// OpenMP leaves a file named after each process that is killed, and a later process of that number reads it.
	isLitter := strings.Contains(path, "/__pycache__/") || strings.Contains(path, "/__KMP_REGISTERED_LIB_")
	return isLitter || slices.ContainsFunc(l.ignored, holdsIt)
}
