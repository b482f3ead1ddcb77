package experiment

import (
	"fmt"
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/result"
)

// fewCalls is the number of reference calls below which a threshold is mostly luck.
const fewCalls = 30

// cutsOf returns a model's thresholds for some tested steps.
func (p *predictor) cutsOf(m *model, steps dataset.Range) []signal.Cut {
	return m.Cuts[steps.From-p.Tested.From : steps.To-p.Tested.From]
}

func (p *predictor) setCut(m *model, steps dataset.Range, cut signal.Cut) {
	cuts := p.cutsOf(m, steps)
	for i := range cuts {
		cuts[i] = cut
	}
}

// finishThreshold sets the cuts that do not come from a fold's own scores, and reports on them all.
func (p *predictor) finishThreshold(m *model) {
	t := p.config.Threshold
	switch {
	case m.config.Info.Unthresholded:
		p.setCut(m, p.Tested, signal.Cut{})
	case t.Alpha != nil:
		p.setCut(m, p.Tested, signal.Cut{Alpha: *t.Alpha})
	case t.From == signal.FromTest:
		p.setCut(m, p.Tested, signal.Keep(m.Test.Within(p.grid.Rows(p.Tested)), m.Output, *t.Keep))
	case m.Outside:
		p.keepEarlier(m)
	}
	p.reportThreshold(m)
}

// keepEarlier sets each date's cut from the scores before it. Formulas differ in scale, so each that a search chose
// is set against its own past.
func (p *predictor) keepEarlier(m *model) {
	var cuts []signal.Cut
	var first int
	for fold, f := range p.Folds {
		if fold == 0 || m.design(fold).Fit != m.design(fold-1).Fit {
			scores := m.Test
			if m.given != nil {
				scores = m.given[fold]
			}
			first = int(p.grid.Steps[scores.Rows.From])
			periods := make([]signal.Column, p.Tested.To-first)
			for i := range periods {
				periods[i] = scores.Within(p.grid.Rows(dataset.Range{From: first + i, To: first + i + 1}))
			}
			cuts = signal.KeepEarlier(periods, m.Output, *p.config.Threshold.Keep)
		}
		copy(p.cutsOf(m, f.Test), cuts[f.Test.From-first:])
	}
}

// reportThreshold takes the calls from a model where it collapsed, and warns of thresholds that rest on little.
func (p *predictor) reportThreshold(m *model) {
	t := p.config.Threshold
	var collapsed, tied, thin int
	for i, f := range p.Folds {
		cuts := p.cutsOf(m, f.Test)
		if m.Folds[i].Collapsed {
			p.setCut(m, f.Test, signal.Cut{Alpha: math.NaN()})
			collapsed++
		} else if t.Keep != nil && !m.config.Info.Unthresholded {
			for _, cut := range cuts {
				if cut.Strict {
					tied++
				}
				if cut.Support < fewCalls {
					thin++
				}
			}
		}
		m.Folds[i].Alpha = result.Figure(cuts[len(cuts)-1].Alpha)
	}
	if collapsed > 0 {
		p.log.warn("%s: collapsed to a constant score in %d of %s, and makes no calls there.",
			m.Name, collapsed, framework.Count(len(p.Folds), "fold"))
	}
	if tied > 0 {
		m.doubtCut("%s: so many scores tie at the threshold that they would keep over twice the share asked for; "+
			"the ties were left out on %d of %s.", m.Name, tied, framework.Count(p.Tested.Len(), "date"))
	}
	if thin > 0 {
		m.doubtCut("%s: the threshold rests on fewer than %d calls on %d of %s; raise threshold.keep, "+
			"or use more data.", m.Name, fewCalls, thin, framework.Count(p.Tested.Len(), "date"))
	}
}

func (m *model) doubtCut(format string, args ...any) {
	m.CutWarnings = append(m.CutWarnings, fmt.Sprintf(format, args...))
}

// warnOfCuts is silent if the run's only strategy ignores the threshold.
func (t *trading) warnOfCuts(log *runLog, c *config.Config, scores *Scores) {
	if t.setup.Traits.Ranking && len(c.Strategies) == 0 {
		return
	}
	for _, m := range scores.Models {
		log.warnAll(m.CutWarnings)
	}
}
