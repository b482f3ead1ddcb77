package cluster

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/cache"
	"github.com/candlebench/candlebench/framework/runner/host"
)

// gate decides which jobs a worker runs.
type gate struct {
	plugins map[string]framework.Plugin
	backEnd BackEnd
	allowed []string
	// first has each family's fingerprint when the worker first used it, and latest as each session found it.
	first, latest sync.Map
}

func newGate(w Worker) (*gate, error) {
	g := &gate{plugins: w.Host.Plugins, backEnd: w.BackEnd}
	for _, dir := range w.Allowed {
		resolved, err := filepath.Abs(dir)
		if err == nil {
			resolved, err = filepath.EvalSymlinks(resolved)
		}
		if err != nil {
			return nil, framework.Inputf("--allow-path: %w", err)
		}
		g.allowed = append(g.allowed, resolved)
	}
	return g, nil
}

// otherwise ends each message about a worker that is unlike the client.
const otherwise = "; or give unlike workers another --queue, or run with --any-worker, which caches nothing"

func (g *gate) admit(ctx context.Context, session string, j job, h *host.Host) error {
	family := familyOf(j.Model)
	if !slices.Contains(h.Families(), family) {
		return framework.Inputf("it has no plugin %q, only %s; install it there, "+
			"on PATH or in a config given to bt worker", family, strings.Join(h.Families(), ", "))
	}
	// The code is read afresh for each session, since a worker outlives many edits. Not every job needs it.
	code, unreadable := once(&g.latest, session+family, func() (string, error) {
		fresh := host.New(host.Options{Plugins: g.plugins})
		defer fresh.Close()
		return fresh.Fingerprint(context.WithoutCancel(ctx), family)
	})
	first, _ := g.first.LoadOrStore(family, code)
	if first != code {
		return framework.Inputf("the code of its plugin %s has changed since it started; restart the worker", family)
	}
	paths, err := cache.NamedFiles(ctx, h, j.Model)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if !g.allows(path) {
			return framework.Inputf("the model names %s, which is not a file that jobs may use there; "+
				"put it at that path, and start the worker with --allow-path %s",
				path, filepath.Dir(path))
		}
	}
	switch {
	case j.Needs == nil:
		return nil
	case unreadable != nil:
		return unreadable
	case j.Needs.Kernels != g.backEnd.Kernels:
		return framework.Inputf("its kernels are %s and the client's are %s, so the numbers would differ; "+
			"on one architecture, set BT_SIMD on both to a path that both have"+otherwise,
			g.backEnd.Kernels, j.Needs.Kernels)
	case j.Needs.Code != code:
		return framework.Inputf("its plugin %s is not the client's, so the numbers might differ; "+
			"install the same bt, or the same plugin and command, on both"+otherwise, family)
	case !slices.Equal(j.Needs.Settings, g.backEnd.Settings):
		return framework.Inputf("only its plugins get the variables %q, and only the client's get %q, "+
			"so the numbers might differ; set the same on both"+otherwise,
			without(g.backEnd.Settings, j.Needs.Settings), without(j.Needs.Settings, g.backEnd.Settings))
	}
	paths = append(paths, h.Reads(family)...)
	files, err := hashFiles(paths)
	if err == nil && files != j.Needs.Files {
		return framework.Inputf("its copy of %s is not the client's; copy it again",
			cmp.Or(strings.Join(paths, " or "), "plugins."+family+".reads"))
	}
	return err
}

// admitCard checks a job's model against the CPU on this worker's GPU, which must be the kind that the job's key in the
// cache names.
func admitCard(ctx context.Context, j job, h *host.Host) error {
	// A scoring of no samples has no layout, and needs no plugin.
	if j.Model.GPU == "" || j.Layout.Window == 0 {
		return nil
	}
	probed := h.Probe(ctx, []framework.Probe{{Model: j.Model, Layout: j.Layout}})[0]
	if probed.Err == nil && j.Needs != nil && probed.GPU != j.Model.GPU {
		return framework.Inputf("its GPU is the %s and the run began on the %s, so the numbers would differ; "+
			"use one kind of card and NVRTC"+otherwise, probed.GPU, j.Model.GPU)
	}
	return probed.Err
}

func without(these, those []string) []string {
	return slices.DeleteFunc(slices.Clone(these), func(s string) bool { return slices.Contains(those, s) })
}

// allows follows links, and gives the same answer for a file that is missing as for one that is private.
func (g *gate) allows(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && filepath.IsAbs(path) && slices.ContainsFunc(g.allowed, func(dir string) bool {
		inside, err := filepath.Rel(dir, resolved)
		return err == nil && filepath.IsLocal(inside)
	})
}
