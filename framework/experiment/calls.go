package experiment

import (
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/stats"
)

// judged is a model's test scores, arranged for trading.
type judged struct {
	// byStep has the scores of each tested step, with the calls marked.
	byStep [][]framework.Score
	calls  []runfolder.Call
}

// judge applies a model's thresholds, and fills in the figures that compare its scores with the labels.
func (e *experiment) judge(m *model) judged {
	horizon, rows := e.config.Label.Horizon, e.grid.Rows(e.tested).Len()
	all, called := stats.NewOutcomes(rows, horizon), stats.NewOutcomes(0, horizon)
	j, flat := judged{byStep: make([][]framework.Score, e.tested.Len())}, make([]framework.Score, 0, rows)
	for i, f := range e.folds {
		for row, score := range m.scores.Within(e.grid.Rows(f.Test)).All {
			step, centred := int(e.grid.Steps[row])-e.tested.From, score-m.output.Neutral()
			c := runfolder.Call{Row: int32(row), Side: m.cuts[step].Call(score, m.output), Right: -1}
			if e.labels.Known(row) {
				class := e.labels.Class(row, f.summary.Boundary)
				if all.Add(centred, class, e.labels.Returns[row], e.grid.Steps[row]); c.Side != 0 {
					called.Add(centred, class, e.labels.Returns[row], e.grid.Steps[row])
					c.Right = (1 + c.Side*(2*int8(class)-1)) / 2
				}
			}
			if c.Side != 0 {
				j.calls = append(j.calls, c)
			}
			// A strategy that ranks must not trade on a collapsed model's rounding errors.
			if !m.summary.Folds[i].Collapsed {
				flat = append(flat, framework.Score{Symbol: int(e.grid.Symbols[row]), Value: centred, Call: c.Side})
				j.byStep[step] = flat[len(flat)-len(j.byStep[step])-1 : len(flat) : len(flat)]
			}
		}
	}
	s := &m.summary
	ics, icSteps := all.RankICs()
	m.workings = runfolder.Workings{Epochs: m.fitted.Epochs, Exhibits: m.fitted.Exhibits, Bands: runfolder.NewBands(all), RankICs: ics, RankICSteps: icSteps}
	s.All, s.RankIC, s.Curve, s.TrainAccuracy = all.Classify(), stats.Mean(ics, icSteps, horizon).Value, all.Curve(m.output.Neutral()), stats.Ratio(m.trainRight, m.trainCount)
	s.Evidence.TimingAUC, s.Evidence.PickingAUC = all.TimingAndPicking()
	t := e.tally(j.calls, 0, e.config.Execution.Timing)
	s.Calls = runfolder.Calls{
		Classification: called.Classify(), Count: t.calls, Kept: stats.Ratio(t.calls, m.scores.Within(e.grid.Rows(e.tested)).Count()),
		LongShare: stats.Ratio(t.long, t.calls), MeanBPS: t.meanBPS,
	}
	return j
}

type tally struct {
	calls, long       int
	accuracy, meanBPS stats.Figure
}

// tally counts the calls on one side, or on both if side is 0.
func (e *experiment) tally(calls []runfolder.Call, side int8, timing framework.Timing) tally {
	var t tally
	var right, labelled, earned, priced float64
	for _, c := range calls {
		if c.Side == -side {
			continue
		}
		if t.calls++; c.Side > 0 {
			t.long++
		}
		if c.Right >= 0 {
			right, labelled = right+float64(c.Right), labelled+1
		}
		if r := e.grid.Earned(int(c.Row), timing, e.config.Label.Horizon, e.config.Execution.DelistingReturn); !math.IsNaN(r) {
			earned, priced = earned+float64(c.Side)*r, priced+1
		}
	}
	t.accuracy, t.meanBPS = stats.Ratio(right, labelled), stats.Ratio(1e4*earned, priced)
	return t
}
