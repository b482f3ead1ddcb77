package experiment

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/evidence"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// measureScores compares a model's scores with the labels, and with what the fills earn.
func (e *evaluator) measureScores(m *evaluated) {
	scores := m.Test.Within(e.grid.Rows(e.tested))
	all := joinFolds(e.grid, e.labels, scores, m.Output, e.scores.Folds)
	d := &m.diagnostics
	d.Bands = all.Bands()
	d.RankICs, d.RankICSteps = all.RankICs()
	onLabels := all.Classify()
	d.AUC = onLabels.AUCEstimate
	m.summary.All = onLabels.Classification
	m.summary.RankIC = stats.Mean(d.RankICs, d.RankICSteps, e.labels.Horizon).Value
	m.comparisons = all.Comparisons()
	ic, icir := all.IC()
	m.summary.IC, m.summary.ICIR = &ic.Value, &icir.Value
	m.summary.Curve = all.Curve(m.Output.Neutral())
	d.TimingAUC, d.PickingAUC = all.TimingAndPicking()

	traded := joinFolds(e.grid, e.traded, scores, m.Output, e.scores.Folds)
	onFills := traded.Classify()
	d.TradedAUC = onFills.AUCEstimate
	m.summary.Traded = &onFills.Classification
	if e.traded == e.tradedBars {
		d.Skill = traded.Skill(traded.symbols)
	} else {
		d.Skill = e.skillByBar(m, e.tradedBars)
	}
	// Skill must not come from passing over stale opens.
	if d.Skill.Z(0) > 1 && e.trustedBars() != nil {
		if other := e.skillByBar(m, e.trustedBars()); other.Z(0) < d.Skill.Z(0) {
			d.Skill = other
		}
	}
}

// labelFills labels the tested rows with what a call on each would earn at the fills: in all, and in its first bar.
func (e *evaluator) labelFills() {
	for i, m := range e.scores.Models {
		if spacing := e.spacingOf(m); i == 0 || spacing < e.setup.Spacing {
			e.setup.Spacing = spacing
		}
	}
	setup := e.setup
	setup.RepeatedOpenCost = evidence.RepeatedOpenCost(e.market, e.tested.From)
	if enter, _ := setup.Timing.Points(1); enter.Open && setup.RepeatedOpenCost > 0 {
		e.caveats = appendNew(slices.Clip(e.caveats), fmt.Sprintf("Many opens repeat the close before, "+
			"and prices bounce across a spread of at least %.0f bp. "+
			"The account is filled at those opens, which no order could get; add that spread to the costs.",
			2e4*setup.RepeatedOpenCost))
	}
	e.traded = e.earnedBy(setup)
	e.tradedBars = e.traded
	oneBar := setup
	if oneBar.LongestHolding() > 1 {
		oneBar.Changes = nil
		oneBar.Horizon, oneBar.Rebalance = 1, 1
		oneBar.Spacing = 1
		if oneBar.Timing == framework.OpenToClose { // a longer holding spans the nights too
			oneBar.Timing = framework.NextOpen
		}
		e.tradedBars = e.earnedBy(oneBar)
	}
	e.trustedBars = sync.OnceValue(func() *dataset.Labels {
		if trusting, differs := oneBar.TrustingOpens(e.tested.From); differs {
			return e.earnedBy(trusting)
		}
		return nil
	})
}

func (e *evaluator) earnedBy(setup portfolio.Setup) *dataset.Labels {
	label := dataset.Label{Horizon: setup.LongestHolding(), Timing: setup.Timing, Boundary: e.config.Label.Boundary}
	return dataset.LabelsOf(e.grid, label, e.config.Seed, func(symbol, bar int) float64 {
		if int(e.market.Series[symbol].Bars[bar].Step) < e.tested.From {
			return math.NaN()
		}
		return setup.Earned(symbol, bar, 0)
	})
}

// skillByBar tests scores that are held for several bars. Their returns overlap, and with slow scores no allowance
// for that is sound. So each bar's own return is set beside the mean of the scores that are held during it.
func (e *evaluator) skillByBar(m *evaluated, returns *dataset.Labels) stats.Estimate {
	type scored struct {
		step  int32
		score float64
	}
	type window struct {
		scores []scored
		sum    float64
	}
	rows := e.grid.Rows(e.tested)
	holdings := make([]int32, e.tested.Len())
	for i := range holdings {
		holdings[i] = int32(new(e.setup.At(e.tested.From + i)).HoldingBars())
	}
	outcomes := stats.NewOutcomes(rows.Len(), 1)
	symbols := make([]int32, 0, rows.Len())
	held := make([]window, len(e.market.Series))
	for i, score := range m.Test.Within(rows).Scores {
		row := rows.From + i
		step, w := e.grid.Steps[row], &held[e.grid.Symbols[row]]
		for len(w.scores) > 0 && w.scores[0].step <= step-holdings[int(step)-e.tested.From] {
			w.sum -= w.scores[0].score
			w.scores = w.scores[1:]
		}
		if !math.IsNaN(score) {
			w.scores = append(w.scores, scored{step, score})
			w.sum += score
		}
		if len(w.scores) > 0 && returns.Known(row) {
			// Rounded, so that the running sum's own errors do not rank equal scores.
			mean := float32(w.sum / float64(len(w.scores)))
			outcomes.Add(float64(mean), returns.Class(row, 0), returns.Returns[row], step)
			symbols = append(symbols, e.grid.Symbols[row])
		}
	}
	return outcomes.Skill(symbols)
}
