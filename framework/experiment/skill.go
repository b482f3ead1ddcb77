package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/judge/evidence"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
	"github.com/zeebo/xxh3"
)

// labelMeasures is how well scores foresee their labels.
type labelMeasures struct {
	stats.Classified
	Bands                 []result.Band
	Curve                 []result.CurvePoint
	RankICs               []float64
	RankICSteps           []int32
	IC, ICIR              stats.Estimate
	Comparisons           int
	TimingAUC, PickingAUC result.Figure
}

// measureScores compares a model's scores with the labels, and with what the fills earn.
func (e *evaluator) measureScores(ctx context.Context, m *evaluated) {
	scores := m.Test.Within(e.grid.Rows(e.tested))
	onLabels := measured(ctx, e, m, e.labels, func() (on labelMeasures) {
		all := joinFolds(e.grid, e.labels, scores, m.Output, e.scores.Folds)
		on.Classified = all.Classify()
		on.Bands = all.Bands()
		on.Curve = all.Curve(m.Output.Neutral())
		on.RankICs, on.RankICSteps = all.RankICs()
		on.IC, on.ICIR = all.IC()
		on.Comparisons = all.Comparisons()
		on.TimingAUC, on.PickingAUC = all.TimingAndPicking()
		return on
	})
	d := &m.diagnostics
	d.Bands = onLabels.Bands
	d.RankICs, d.RankICSteps = onLabels.RankICs, onLabels.RankICSteps
	d.AUC = onLabels.AUCEstimate
	d.TimingAUC, d.PickingAUC = onLabels.TimingAUC, onLabels.PickingAUC
	m.summary.All = onLabels.Classification
	m.summary.RankIC = stats.Mean(d.RankICs, d.RankICSteps, e.labels.Horizon).Value
	m.summary.IC, m.summary.ICIR = &onLabels.IC.Value, &onLabels.ICIR.Value
	m.summary.Curve = onLabels.Curve
	m.comparisons = onLabels.Comparisons

	traded := sync.OnceValue(func() outcomes { return joinFolds(e.grid, e.traded, scores, m.Output, e.scores.Folds) })
	onFills := measured(ctx, e, m, e.traded, func() stats.Classified { return traded().Classify() })
	d.TradedAUC = onFills.AUCEstimate
	m.summary.Traded = &onFills.Classification
	if e.traded == e.tradedBars {
		d.Skill = measured(ctx, e, m, e.traded, func() stats.Estimate { return traded().Skill(traded().symbols) })
	} else {
		d.Skill = e.skillByBar(ctx, m, e.tradedBars)
	}
	// Skill must not come from passing over stale opens.
	if d.Skill.Z(0) > 1 && e.trustedBars() != nil {
		if other := e.skillByBar(ctx, m, e.trustedBars()); other.Z(0) < d.Skill.Z(0) {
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
func (e *evaluator) skillByBar(ctx context.Context, m *evaluated, returns *dataset.Labels) stats.Estimate {
	holdings := make([]int32, e.tested.Len())
	for i := range holdings {
		holdings[i] = int32(new(e.setup.At(e.tested.From + i)).HoldingBars())
	}
	return measured(ctx, e, m, returns, func() stats.Estimate {
		held := e.heldScores(m, returns, holdings)
		return held.Skill(held.symbols)
	}, xxh3.Hash128(large.Bytes(holdings)))
}

// heldScores takes the number of bars for which each tested step's scores are held.
func (e *evaluator) heldScores(m *evaluated, returns *dataset.Labels, holdings []int32) outcomes {
	type scored struct {
		step  int32
		score float64
	}
	type window struct {
		scores []scored
		sum    float64
	}
	rows := e.grid.Rows(e.tested)
	o := outcomes{stats.NewOutcomes(rows.Len(), 1), make([]int32, 0, rows.Len())}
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
			o.Add(float64(mean), returns.Class(row, 0), returns.Returns[row], step)
			o.symbols = append(o.symbols, e.grid.Symbols[row])
		}
	}
	return o
}
