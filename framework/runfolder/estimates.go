package runfolder

import (
	"math"

	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/stats"
)

// Call is a score that passed its threshold.
type Call struct {
	// Row is on the grid of the predictions.
	Row  int32
	Side int8
	// Right is 1 or 0, or -1 for a call with no label.
	Right int8
}

// Outcomes sets a model's scores in some tested steps beside their labels. Models are numbered as in the summary.
func (r *Run) Outcomes(model int, steps dataset.Range) *stats.Outcomes {
	p, neutral := r.Predictions, r.Summary.Models[model].Value.Output.Neutral()
	rows, scores := p.Grid.Rows(steps), p.Scores[model].Value
	outcomes := stats.NewOutcomes(rows.Len(), p.Labels.Horizon)
	for _, fold := range p.Folds {
		for _, row := range fold.Rows {
			row, score := int(row), scores.Scores[int(row)-scores.Rows.From]
			if row >= rows.From && row < rows.To && p.Labels.Known(row) && !math.IsNaN(score) {
				outcomes.Add(score-neutral, p.Labels.Class(row, fold.Boundary), p.Labels.Returns[row], p.Grid.Steps[row])
			}
		}
	}
	return outcomes
}

// Earned returns the signed return of each of a model's calls in some steps, in basis points, with its step.
func (r *Run) Earned(model int, steps dataset.Range) (bps []float64, at []int32) {
	grid := r.Predictions.Grid
	for _, call := range r.Calls[model] {
		if step := grid.Steps[call.Row]; int(step) >= steps.From && int(step) < steps.To {
			if earned := grid.Earned(int(call.Row), r.Config.Execution.Timing, r.Config.Label.Horizon, r.Config.Execution.DelistingReturn); !math.IsNaN(earned) {
				bps, at = append(bps, 1e4*float64(call.Side)*earned), append(at, step)
			}
		}
	}
	return bps, at
}
