// Package bttest has what the end-to-end tests share.
package bttest

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/costmodels"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/sdk"
	"github.com/candlebench/candlebench/strategies"
)

// InProcess runs one family's models with no plugin, for the tests that need hundreds of runs or a model that cheats.
type InProcess []sdk.Definition

// Models implements framework.Runner.
func (p InProcess) Models(context.Context, string) (infos []framework.ModelInfo, _ error) {
	for _, definition := range p {
		infos = append(infos, definition.Info)
	}
	return infos, nil
}

// Check implements framework.Runner.
func (InProcess) Check(context.Context, framework.ModelRef, framework.Layout) error { return nil }

func (p InProcess) model(ref framework.ModelRef) framework.Model {
	at := slices.IndexFunc(p, func(d sdk.Definition) bool { return strings.HasSuffix(ref.Use, "/"+d.Info.Name) })
	return must(p[at].New(ref.Params))
}

// Fit implements framework.Runner.
func (p InProcess) Fit(
	ctx context.Context, jobs []framework.FitJob, _ framework.Progress,
) (results []framework.FitResult) {
	for _, job := range jobs {
		job.Data.Progress = func(float64) {}
		job.Data.Train.Table = scaled(job.Data.Train.Table)
		job.Data.Validation.Table = job.Data.Train.Table
		results = append(results, framework.FitResult{Fitted: must(p.model(job.Model).Fit(ctx, job.Data))})
	}
	return results
}

// Score implements framework.Runner.
func (p InProcess) Score(
	ctx context.Context, jobs []framework.ScoreJob, _ framework.Progress,
) (results []framework.ScoreResult) {
	for _, job := range jobs {
		job.Samples.Table = scaled(job.Samples.Table)
		results = append(results, framework.ScoreResult{
			Scores: must(must(p.model(job.Model).Load(job.State)).Score(ctx, job.Samples)),
		})
	}
	return results
}

// scaled is a table as a model is shown it.
func scaled(table *framework.Table) *framework.Table {
	if table.Scaling == nil {
		return table
	}
	values := slices.Clone(table.Values)
	table.Scaling.Apply(values, len(table.Channels))
	return &framework.Table{Layout: table.Layout, Values: values}
}

// Env has the built-in strategies and costs.
func (p InProcess) Env() experiment.Env {
	return experiment.Env{Registry: config.Registry{Strategies: strategies.All, Costs: costmodels.All, Runner: p}}
}

// Open loads the market of a config that is given as settings.
func (p InProcess) Open(t *testing.T, sets ...string) *experiment.Data {
	t.Helper()
	env := p.Env()
	c := must(must(config.Read(nil, sets)).Resolve(t.Context(), env.Registry))
	return must(experiment.Open(t.Context(), c, env))
}

// must takes a result that the test cannot go on without.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
