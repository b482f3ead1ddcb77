package report

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

func (r *run) scores() *section {
	rankICs := r.eachSeries(1, func(f featured) result.Series { return f.RankIC })
	return &section{
		Title:  "Scores",
		Intro:  "These are on the label, which may be a return that no order can earn.",
		Tables: r.scoreTables(),
		Figures: []*figure{
			newFigure("accuracy-by-alpha", "Accuracy against the threshold α",
				"Accuracy where a class has probability α or more. Choosing α from this would be tuning on the test.",
				r.accuracyByAlpha),
			newFigure("accuracy-by-share", "Accuracy against the share kept",
				"The same by rank, which suits any kind of score. Few samples lie behind the left end.",
				r.accuracyByShare),
			newFigure("roc", "ROC curve",
				"Rises caught against falls mistaken for rises, as the threshold drops. Chance is the diagonal.",
				lineChart{x: "false positives, %", y: "true positives, %", guide: diagonal, lines: r.roc(0)}.chart),
			newFigure("roc-close-up", "ROC curve less the diagonal",
				"The same, magnified: a market's edges are too thin to see otherwise.",
				lineChart{
					x: "false positives, %", y: "true less false positives, points", guide: level(0), lines: r.roc(1),
				}.chart),
			newFigure("calibration", "Calibration",
				"Each dot is a tenth of the scores. Honest probabilities lie on the dotted line.",
				r.calibration),
			newFigure("rank-ic", "Rank IC over time",
				"How well scores order each date's returns, averaged over the last "+r.rollingWindow()+".",
				rolling("Spearman correlation", rankICs).chart),
		},
	}
}

func diagonal(x float64) float64 { return x }

func (r *run) calibration() *chart {
	lines := r.eachLine(true, func(f featured, l *line) {
		if f.summary.Output != framework.Probability {
			return
		}
		for _, b := range result.MergeBands(f.Bands, 10) {
			l.add(100*(0.5+b.Score/result.Figure(b.N)), 100*stats.Ratio(b.Ups, b.N))
		}
	})
	return lineChart{x: "predicted chance of a rise, %", y: "share that rose, %", guide: diagonal, lines: lines}.chart()
}

func (r *run) accuracyByAlpha() *chart {
	return r.accuracy(lineChart{x: "threshold α"}, func(f featured, p result.CurvePoint) float64 {
		if f.summary.Output != framework.Probability {
			return float64(result.Undefined())
		}
		return p.Alpha
	})
}

func (r *run) accuracyByShare() *chart {
	c := lineChart{x: "most confident % of the scores", logX: true}
	return r.accuracy(c, func(_ featured, p result.CurvePoint) float64 { return 100 * p.Kept })
}

func (r *run) accuracy(c lineChart, x func(featured, result.CurvePoint) float64) *chart {
	centiles := line{name: "top centile", ink: black, ring: true}
	c.y = "accuracy, %"
	c.guide = level(50)
	c.lines = r.eachLine(true, func(f featured, l *line) {
		for _, p := range f.summary.Curve {
			l.add(result.Figure(x(f, p)), result.Figure(100*p.Accuracy))
		}
		// Ties can keep more than was asked for, and then there is no centile.
		isCentile := func(p result.CurvePoint) bool { return p.Kept > 0.009 && p.Kept < 0.015 }
		if at := slices.IndexFunc(f.summary.Curve, isCentile); at >= 0 {
			centiles.points = append(centiles.points, l.points[at])
		}
	})
	c.lines = append(c.lines, centiles)
	return c.chart()
}

// roc gives each model's ROC curve, less a multiple of the diagonal.
func (r *run) roc(diagonals result.Figure) []line {
	return r.eachLine(false, func(f featured, l *line) {
		if len(f.Bands) < 2 {
			return
		}
		var all, above result.Band
		for _, band := range f.Bands {
			all = all.Plus(band)
		}
		for _, band := range slices.Backward(append(slices.Clip(f.Bands), result.Band{})) {
			above = above.Plus(band)
			wrong := 100 * stats.Ratio(above.N-above.Ups, all.N-all.Ups)
			l.add(wrong, 100*stats.Ratio(above.Ups, all.Ups)-diagonals*wrong)
		}
	})
}

func (r *run) scoreTables() []*table {
	const header = "|accuracy|precision|recall|F1|AUC|Z|Z by day"
	classified := func(c result.Classification) []string {
		return []string{
			percent(c.Accuracy), percent(c.Precision), percent(c.Recall), percent(c.F1), thousandths(c.AUC),
			tenths(c.Z), tenths(c.ZByDay),
		}
	}
	title := "Calls"
	help := "The scores that passed the threshold. α is that of the last fold."
	if r.CallsNoun() != "call" {
		title = "Positions"
		help = "Those that the strategy took. It does not follow the threshold."
	}
	return []*table{
		r.byModel("All test samples",
			"Z takes every sample as independent, and so overstates. Z by day allows for stocks moving together.",
			"|weights|training accuracy"+header+"|IC|ICIR|rank IC", func(m result.Model) []string {
				return slices.Concat([]string{framework.Commas(m.Parameters), percent(m.TrainAccuracy)},
					classified(m.All),
					[]string{fourPlaces(optional(m.IC)), thousandths(optional(m.ICIR)), fourPlaces(m.RankIC)})
			}),
		r.byModel(title, help, "|α|"+r.CallsNoun()+"s|kept|long"+header, func(m result.Model) []string {
			alpha := result.Undefined()
			for _, fold := range m.Folds {
				alpha = fold.Alpha
			}
			return append([]string{
				fourPlaces(alpha), framework.Commas(m.Calls.Count), percent(m.Calls.Kept), percent(m.Calls.LongShare),
			}, classified(m.Calls.Classification)...)
		}),
	}
}
