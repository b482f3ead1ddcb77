// Package host starts plugins, gives them jobs or decisions, and supervises them.
package host

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/host/watch"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// Options configure a Host.
type Options struct {
	// Workers is the most plugin processes alive at once; zero means one a core, or fewer if memory is short.
	Workers int
	// Plugins names families. Any other is the program bt-plugin-FAMILY on PATH.
	Plugins map[string]framework.Plugin
	// Log is given each line that a plugin prints, one call at a time, until a family has printed too much.
	// It may be nil.
	Log func(family, line string)
	// CacheDir is where models on a GPU may keep compiled code. It is absolute, or empty for nowhere.
	CacheDir string
	// ScratchDir is where large jobs' examples go, for plugins to map. It is absolute, or empty to send them all.
	ScratchDir string
	// Watch logs the files that plugins load, for Loaded. It spares the families in BuiltIn, which load none.
	Watch   bool
	BuiltIn []string
}

// Host runs jobs in plugin processes. Several goroutines may use it at once.
type Host struct {
	workers int
	// autoWorkers lets a shortage of memory lower the workers.
	autoWorkers bool
	plugins     map[string]framework.Plugin
	pool        *pool
	models      sync.Map // from a family to its []framework.ModelInfo
	card        card
	strategies  strategies
	builtIn     []string
	scratchDir  string
	// mappers has the families that map files.
	mappers sync.Map
	logs    map[string]*watch.Log

	hashing      sync.Mutex
	fingerprints map[string]string
	fileHashes   map[string]string
}

var _ framework.Runner = (*Host)(nil)

// New returns a host, which starts plugins as it needs them. Close it when done.
func New(options Options) *Host {
	autoWorkers := options.Workers <= 0
	if autoWorkers {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	log := &logger{print: options.Log, spent: map[string]int{}}
	plugins := discover(options.Plugins)
	logs := newLogs(plugins, options)
	if options.ScratchDir != "" {
		Sweep(options.ScratchDir)
	}
	return &Host{
		workers:      options.Workers,
		autoWorkers:  autoWorkers,
		plugins:      plugins,
		pool:         newPool(options.Workers, log.add, logs),
		card:         card{pool: newPool(gpuFamilies, log.add, logs), cacheDir: options.CacheDir},
		strategies:   strategies{pool: newPool(options.Workers, log.add, nil)},
		builtIn:      options.BuiltIn,
		scratchDir:   options.ScratchDir,
		logs:         logs,
		fingerprints: map[string]string{},
		fileHashes:   map[string]string{},
	}
}

// Close kills every plugin and waits until they have gone. Jobs that are still running fail.
func (h *Host) Close() error {
	h.pool.close()
	h.card.pool.close()
	h.strategies.pool.close()
	return nil
}

// Models describes a family's models. The plugin is asked only once.
func (h *Host) Models(ctx context.Context, family string) ([]framework.ModelInfo, error) {
	if cached, ok := h.models.Load(family); ok {
		return slices.Clone(cached.([]framework.ModelInfo)), nil
	}
	var models []framework.ModelInfo
	err := h.use(ctx, family, shared, func(p *process) error {
		models = p.models
		if p.mapsFiles {
			h.mappers.Store(family, true)
		}
		h.models.Store(family, slices.Clone(models))
		h.strategies.specs.Store(family, p.strategies)
		return nil
	})
	return models, err
}

// Check returns the model's objection to its parameters or to the layout, as an InputError.
func (h *Host) Check(ctx context.Context, ref framework.ModelRef, layout framework.Layout) error {
	m, err := h.find(ctx, ref)
	if err != nil {
		return err
	}
	return h.use(ctx, m.family, shared, func(p *process) error {
		return p.promptly("check the model", func() error {
			reply, err := p.family.Check(p.ctx, &protocol.CheckRequest{
				Model:  m.request,
				Layout: protocol.NewLayout(layout),
			})
			if err != nil {
				return p.explain(err)
			}
			return reply.Failure.Err()
		})
	})
}

// model is a ModelRef that has been looked up.
type model struct {
	family      string
	request     *protocol.Model
	output      framework.Output
	independent bool
	gpu         bool
	info        framework.ModelInfo
}

func (h *Host) find(ctx context.Context, ref framework.ModelRef) (model, error) {
	family, name, ok := strings.Cut(ref.Use, "/")
	if !ok {
		return model{}, framework.Inputf("%q is not a model; write FAMILY/MODEL, such as mlp/mlp", ref.Use)
	}
	models, err := h.Models(ctx, family)
	if err != nil {
		return model{}, err
	}
	var names []string
	for _, info := range models {
		if info.Name == name {
			return model{
				family:      family,
				request:     &protocol.Model{Name: name, Params: ref.Params},
				output:      info.OutputWith(ref.Params),
				independent: info.Independent,
				gpu:         info.GPU && info.Independent,
				info:        info,
			}, nil
		}
		names = append(names, info.Name)
	}
	return model{}, framework.Inputf("family %s has no model %q; it has: %s", family, name, strings.Join(names, ", "))
}

func (h *Host) use(ctx context.Context, family string, how sharing, work func(*process) error) error {
	plugin, err := h.plugin(family)
	if err != nil {
		return err
	}
	return h.pool.use(ctx, family, plugin, how, work)
}
