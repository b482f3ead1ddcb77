package backtest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/nn/simd"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/runner/cache"
	"github.com/candlebench/candlebench/framework/runner/host"
)

// Session is the parts, plugins and cache that packages such as experiment, compare and audit are handed.
type Session struct {
	experiment.Env
	host   *host.Host
	cached *cache.Runner
}

// Open starts a session with a config's plugins. Close it when done.
func Open(doc *config.Document, options Options) (*Session, error) {
	plugins, err := Plugins(doc)
	if err != nil {
		return nil, err
	}
	s := &Session{Env: experiment.Env{Registry: Registry(nil), Observer: options.Observer, Version: Version()}}
	s.BuiltIn = BuiltIn(doc)
	if !options.NoRecord {
		s.Record = OpenRecord()
	}
	if err := cmp.Or(add(&s.Strategies, options.Strategies), add(&s.Costs, options.Costs)); err != nil {
		return nil, err
	}
	store, err := OpenStore()
	if err == nil {
		// A plugin may have another working directory.
		store.Dir, err = filepath.Abs(store.Dir)
	}
	if err = cmp.Or(err, checkMemoryLimit(), simd.Err()); err != nil {
		return nil, err
	}
	s.ScratchDir = ScratchDir(store.Dir)
	if options.NoCache {
		store = cache.Store{}
	}
	s.host = host.New(host.Options{
		Workers: options.Workers, Plugins: plugins, Log: options.Log, CacheDir: store.Dir,
		Watch: !options.NoCache, BuiltIn: s.BuiltIn, ScratchDir: s.ScratchDir,
	})
	s.StrategyHost = s.host // Strategies run here, even if the models do not.
	var runner cache.Plugins = s.host
	if options.Remote != nil {
		runner = options.Remote(s.host)
		s.Remote = true
	}
	// AutoGPU stays off until the kernels have passed their tests on a real card.
	s.GPU, _ = runner.(framework.Prober)
	s.Runner = runner
	if options.NoCache {
		return s, nil
	}
	kernels, settings := BackEnd()
	s.cached = cache.NewRunner(runner, store, fmt.Sprintf("%q", append(settings, kernels)), func(message string) {
		if s.Observer != nil {
			s.Observer.Warn(message)
		}
	})
	s.Runner, s.Memo = s.cached, s.cached
	return s, nil
}

// add refuses a name that is taken, since a run's config.yaml would mean something else to bt.
func add[T any](parts *part.Set[T], own part.Set[T]) error {
	for _, p := range own {
		if slices.ContainsFunc(*parts, func(other part.Part[T]) bool { return strings.EqualFold(other.Name, p.Name) }) {
			return framework.Inputf("there is already a part named %q; give yours another name", p.Name)
		}
		*parts = append(slices.Clip(*parts), p)
	}
	return nil
}

// Close stops the plugins, and says how much the cache saved.
func (s *Session) Close() (reuse cache.Reuse) {
	_ = s.host.Close() // It never fails.
	if s.cached != nil {
		reuse = s.cached.Close()
	}
	return reuse
}

// Version is candlebench's version, in bt or in a program that imports it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range slices.Concat(info.Deps, []*debug.Module{&info.Main}) {
			isOurs := module.Path == "github.com/candlebench/candlebench"
			if isOurs && module.Replace == nil && module.Version != "(devel)" {
				return cmp.Or(module.Version, "devel")
			}
		}
	}
	return "devel"
}
