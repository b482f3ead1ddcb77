package experiment

import (
	"math"

	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/signal"
	"github.com/candlebench/candlebench/framework/stats"
	"github.com/candlebench/candlebench/framework/words"
)

// fewCalls is the number of reference calls below which a threshold is mostly luck.
const fewCalls = 30

// within counts a range of steps from the first tested one.
func (e *experiment) within(steps dataset.Range) dataset.Range {
	return dataset.Range{From: steps.From - e.tested.From, To: steps.To - e.tested.From}
}

func (m *model) setCut(steps dataset.Range, cut signal.Cut) {
	for i := steps.From; i < steps.To; i++ {
		m.cuts[i] = cut
	}
}

// finishThreshold sets the cuts that do not come from a fold's own scores, and reports on them all.
func (e *experiment) finishThreshold(m *model) {
	t, all := e.config.Threshold, e.within(e.tested)
	switch {
	case m.Info.Unthresholded:
		m.setCut(all, signal.Cut{})
	case t.Alpha != nil:
		m.setCut(all, signal.Cut{Alpha: *t.Alpha})
	case t.From == signal.FromTest:
		m.setCut(all, signal.Keep(m.scores.Within(e.grid.Rows(e.tested)), m.output, *t.Keep))
	case m.hasOutsideScores():
		first := int(e.grid.Steps[m.scores.Rows.From])
		periods := make([]signal.Column, e.tested.To-first)
		for i := range periods {
			periods[i] = m.scores.Within(e.grid.Rows(dataset.Range{From: first + i, To: first + i + 1}))
		}
		copy(m.cuts, signal.KeepEarlier(periods, m.output, *t.Keep)[e.tested.From-first:])
	}

	var collapsed, tied, thin int
	for i, f := range e.folds {
		steps := e.within(f.Test)
		if m.summary.Folds[i].Collapsed {
			m.setCut(steps, signal.Cut{Alpha: math.NaN()})
			collapsed++
		} else if t.Keep != nil && !m.Info.Unthresholded {
			for _, cut := range m.cuts[steps.From:steps.To] {
				if cut.Strict {
					tied++
				}
				if cut.Support < fewCalls {
					thin++
				}
			}
		}
		m.summary.Folds[i].Alpha = stats.Figure(m.cuts[steps.To-1].Alpha)
	}
	if collapsed > 0 {
		e.warn("%s: collapsed to a constant score in %d of %s, and makes no calls there.", m.name, collapsed, words.Count(len(e.folds), "fold"))
	}
	if tied > 0 {
		e.warn("%s: so many scores tie at the threshold that they would keep over twice the share asked for; the ties were left out on %d of %s.", m.name, tied, words.Count(all.Len(), "date"))
	}
	if thin > 0 {
		e.warn("%s: the threshold rests on fewer than %d calls on %d of %s; raise threshold.keep, or use more data.", m.name, fewCalls, thin, words.Count(all.Len(), "date"))
	}
}
