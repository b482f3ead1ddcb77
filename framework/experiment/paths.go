package experiment

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework/result"
)

// tradePaths trades a model on each path of a combinatorial split. All its other figures are of the first.
func (e *evaluator) tradePaths(ctx context.Context, m *evaluated) error {
	if !trainsOnLaterData(e.scores.Folds) || e.rival != "" {
		return nil
	}
	each := make([]result.Path, 1+len(e.scores.OtherPaths))
	each[0] = result.Path{Performance: m.summary.Portfolio.Performance, IC: *m.summary.IC}
	var rest simulations
	for i, path := range e.scores.OtherPaths {
		scores := path.Model(m.Name)
		ic, _ := joinFolds(e.grid, e.labels, scores.Test, m.Output, path.Folds).IC()
		each[i+1].IC = ic.Value
		rest.perform(ctx, e.simulationOf(scores, path.Folds), &each[i+1].Performance)
	}
	if err := rest.run(ctx); err != nil {
		return err
	}
	m.summary.Paths = &result.Paths{Each: each}
	m.summary.Paths.Sharpe = sharpeSpread(each)
	return nil
}

// sharpeSpread leaves out the paths that have no Sharpe ratio, as when nothing was traded.
func sharpeSpread(paths []result.Path) result.Spread {
	var sharpes []float64
	for _, path := range paths {
		if path.Sharpe.Defined() {
			sharpes = append(sharpes, float64(path.Sharpe))
		}
	}
	if sharpes == nil {
		none := result.Undefined()
		return result.Spread{Mean: none, Deviation: none, Least: none, Most: none}
	}
	mean, deviation := stat.MeanStdDev(sharpes, nil)
	return result.Spread{
		Mean: result.Figure(mean), Deviation: result.Figure(deviation),
		Least: result.Figure(floats.Min(sharpes)), Most: result.Figure(floats.Max(sharpes)),
	}
}
