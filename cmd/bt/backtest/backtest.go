// Package backtest runs experiments with the built-in parts, for bt and for any Go program.
//
// A program that imports it is also the plugin of the built-in models: a run starts copies of it, which serve
// them while this package is initialised and never reach main.
package backtest

import (
	"context"
	"errors"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/experiment/export"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/report"
	"github.com/candlebench/candlebench/framework/result/runfolder"
	"github.com/candlebench/candlebench/framework/runner/cache"
)

// Config is merged in the order of its fields. Any of them may be empty.
type Config struct {
	Files []string
	// Text is YAML, whose paths are relative to the working directory.
	Text string
	// Settings are KEY=VALUE, as for --set.
	Settings []string
}

// Options are what a config cannot say. The zero value does as bt does, silently.
type Options struct {
	// Strategies and Costs are the program's own, which a config may use beside those built in.
	Strategies Strategies
	Costs      Costs
	// Workers is the most jobs at once; zero means one a core.
	Workers int
	NoCache bool
	// NoRecord keeps runs out of the record. They then count no earlier tries, and know of no seals.
	NoRecord bool
	// Remote, if not nil, moves the jobs from this machine's plugins to others'. It is a cluster.Client's Runner.
	Remote func(local cache.Plugins) cache.Plugins
	// Observer is told of stages, progress and warnings, and Log of each line that a plugin prints. Either may be nil.
	Observer experiment.Observer
	Log      func(family, line string)
}

// Strategies lists parts made by part.Define[framework.Strategy].
type Strategies = part.Set[framework.Strategy]

// Costs lists parts made by part.Define[framework.CostModel].
type Costs = part.Set[framework.CostModel]

// Run carries out a config. If only some models fail, it returns the others' results as well as an error.
func Run(ctx context.Context, c Config, options Options) (*experiment.Result, error) {
	doc, err := config.ReadWithText(c.Files, c.Text, c.Settings)
	if err != nil {
		return nil, err
	}
	session, err := Open(doc, options)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	resolved, err := doc.Resolve(ctx, session.Registry)
	if err != nil {
		return nil, err
	}
	run, err := experiment.Run(ctx, resolved, session.Env)
	if err != nil {
		return nil, err
	}
	return run, result.Failure(run.Summary.Failed)
}

// Save writes a run folder, with its report. It replaces an earlier one, and refuses a folder that holds anything else.
// A run in which a model failed replaces no run in which none did: it is saved beside it, and the error says where.
func Save(ctx context.Context, run *experiment.Result, dir string) error {
	if err := runfolder.CheckTarget(dir); err != nil {
		return err
	}
	files, err := export.Files(run)
	if err != nil {
		return err
	}
	saved, err := report.Save(ctx, dir, true, files)
	if err == nil {
		err = NoteFolder(run.Summary.RecordID, saved.Dir)
	}
	if saved.Notice != "" {
		return errors.New(saved.Notice)
	}
	return err
}
