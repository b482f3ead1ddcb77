package report

import (
	"gonum.org/v1/plot/vg/draw"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

func (r *run) certainty() *section {
	intervals := func(unit string, guide result.Figure, measure func(result.Model) result.Measured) func() *chart {
		return func() *chart {
			c := newRows(unit)
			for _, m := range r.Models {
				c.estimate(m.Name, measure(m.Value), r.ink(m.Name))
			}
			return c.chart(guide)
		}
	}
	return &section{
		Title: "Certainty",
		Intro: "A bar is a 95% interval. Where it crosses the dotted line, luck alone could explain the result.",
		Figures: []*figure{
			newFigure("sharpe", "Sharpe ratio after costs",
				"Return for each unit of risk, with no allowance for the number of models tried.",
				intervals("Sharpe ratio, annualised", 0, func(m result.Model) result.Measured {
					return m.Evidence.Sharpe
				})),
			newFigure("auc", r.aucName(),
				"The chance that a rise was scored above a fall. Samples of one date count as one trial.",
				intervals("AUC", 0.5, auc)),
			newFigure("return-a-call", "Mean return a call",
				"What a call earned before costs. It must pay for a round trip.",
				intervals("basis points", 0, func(m result.Model) result.Measured { return m.Evidence.MeanBPS })),
			newFigure("break-even", "Break-even cost",
				"The cost that would leave no profit. Yours must be below the whole bar.",
				intervals("basis points a side", 0, func(m result.Model) result.Measured {
					return m.Evidence.BreakEvenBPS
				})),
			newFigure("timing-and-picking", "Timing against picking",
				"On the label. Timing tells good dates from bad; picking tells one date's stocks apart.",
				r.timingAndPicking),
			newFigure("seeds", "Spread over seeds",
				"Each dot is one seed's label AUC, averaged over the folds. A gap within this spread is noise.",
				r.seeds),
		},
		Tables: append([]*table{r.luck().opened()}, r.evidenceTables()...),
	}
}

func (r *run) timingAndPicking() *chart {
	c := newRows("AUC")
	timing := draw.GlyphStyle{Color: black, Radius: 4.5, Shape: draw.SquareGlyph{}}
	c.explain("picking stocks", dot(slate, 3.2))
	c.explain("timing the market", timing)
	for _, m := range r.Models {
		e := m.Value.Evidence
		if e.PickingAUC.Defined() && c.next(m.Name) {
			c.span(e.TimingAUC, e.PickingAUC, tint(grey, 0.5), 1)
			c.mark(e.TimingAUC, timing)
			c.mark(e.PickingAUC, dot(r.ink(m.Name), 3.2))
		}
	}
	return c.chart(0.5)
}

func (r *run) seeds() *chart {
	c := newRows("AUC")
	for _, m := range r.Models {
		var sums, counts []result.Figure
		for _, fold := range m.Value.Folds {
			for seed, auc := range fold.SeedAUCs {
				if seed == len(sums) {
					sums = append(sums, 0)
					counts = append(counts, 0)
				}
				if auc.Defined() {
					sums[seed] += auc
					counts[seed]++
				}
			}
		}
		if len(sums) > 0 && c.next(m.Name) {
			ink := r.ink(m.Name)
			ink.A = 170
			for seed, sum := range sums {
				c.mark(sum/counts[seed], dot(ink, 3.2))
			}
		}
	}
	return c.chart(0.5)
}

func (r *run) luck() *table {
	t := newTable("Could it be luck?", "", 3, "test|result|how to read it")
	lead := r.featured[0]
	e := lead.summary.Evidence
	worst := result.Undefined()
	if e.WorstCase != nil {
		worst = e.WorstCase.Sharpe
	}
	for _, row := range [][]string{
		{"Trials", framework.Commas(r.Trials),
			"The models and search candidates that were tried, with earlier tries on these dates. " +
				"The more there are, the better the luckiest looks."},
		{"Probabilistic Sharpe ratio", confidence(e.ProbabilisticSharpe),
			"The confidence that the true Sharpe ratio of " + lead.Name + " is above zero."},
		{"Deflated Sharpe ratio", confidence(e.DeflatedSharpe),
			"The confidence that it is above that of the luckiest of the trials. " +
				"An edge needs 95%, and up to 99% after earlier looks."},
		{"Placebos, p", significance(optional(e.PlaceboP)),
			"Under 0.05, it beats scores with no skill that went through the same strategy, fills and costs."},
		{"Sharpe ratio at worst", hundredths(worst),
			"If holdings whose prices stop, inferred splits and repeated opens all go against it."},
		{"Skill Z", tenths(optional(e.SkillZ)),
			"How far its scores foresee the traded returns, in standard errors. Under 2 is no evidence of skill."},
		{"Probability of overfitting", percent(r.Overfitting),
			"How often the best model in half the test is no better than the median in the rest. Near 50%, " +
				"choosing among them is a toss-up."},
		{"Hansen's SPA, p", significance(r.SPA),
			"Under 0.05, some model's mean return beats the benchmark's, allowing for all the models."},
		{"Share from the ten best days", percent(e.BestDaysShare),
			"How much of the summed returns of " + lead.Name + " they made."},
		{"Return without the ten best days", percent(e.ReturnWithoutBestDays),
			"With them, its total return is " + percent(lead.summary.Portfolio.TotalReturn) + "."},
	} {
		if row[1] != missing {
			t.add(row...)
		}
	}
	if e.InformationRatio != nil {
		t.add("Information ratio", hundredths.within(*e.InformationRatio),
			"The Sharpe ratio of its return less the benchmark's, with a 95% interval.")
	}
	return t
}

func (r *run) evidenceTables() []*table {
	pairs := newTable("Paired differences between models",
		"The first model's label AUC less the second's, on the same dates. p allows for the number of pairs.", 2,
		"model|less|AUC difference|p")
	for _, pair := range r.Pairs {
		pairs.add(pair.Models[0], pair.Models[1], fourPlaces.within(pair.AUC.Measured), significance(pair.AUC.PHolm))
	}
	return []*table{
		r.byModel("Intervals", "95% intervals, which keep the samples of a date, and runs of dates, together.",
			"|Sharpe|CAGR|bp a call|break-even bp|"+r.aucName(), func(m result.Model) []string {
				e := m.Evidence
				return []string{
					hundredths.within(e.Sharpe), format(percent).within(e.CAGR), tenths.within(e.MeanBPS),
					tenths.within(e.BreakEvenBPS), thousandths.within(auc(m)),
				}
			}),
		r.byModel("Tests of each model",
			"Each p is one-sided, with Holm's correction for the number of models. "+
				"A loss has no share from its best days.",
			"|probabilistic Sharpe|deflated Sharpe|p of skill|p of alpha"+
				"|share from ten best days|return without them|timing AUC|picking AUC",
			func(m result.Model) []string {
				e := m.Evidence
				return []string{
					confidence(e.ProbabilisticSharpe), confidence(e.DeflatedSharpe),
					significance(e.AUCPHolm), significance(e.AlphaPHolm),
					percent(e.BestDaysShare), percent(e.ReturnWithoutBestDays),
					thousandths(e.TimingAUC), thousandths(e.PickingAUC),
				}
			}),
		pairs,
	}
}
