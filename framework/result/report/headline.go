package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// A comparison's verdict, tiles and first charts are all of its subject: one model, and one measure.

// subjectName is such as "Sharpe ratio of cnn".
func (c *comparison) subjectName() string {
	subject := c.Subject()
	return measures[subject.Measure].title + " of " + subject.Model
}

// higherFirst turns a difference round if it is negative.
func higherFirst(d result.MarketDifference, m result.Measure) (markets [2]string, gap result.Measured) {
	gap = d.Of(m).Measured
	if gap.Value >= 0 {
		return d.Markets, gap
	}
	turned := result.Measured{Value: -gap.Value, Interval: result.Interval{-gap.Interval[1], -gap.Interval[0]}}
	return [2]string{d.Markets[1], d.Markets[0]}, turned
}

func (c *comparison) verdict() result.Verdict {
	var tests, passed int
	for _, d := range c.Differences {
		for m := range result.Measures {
			p := d.Of(m).PHolm
			if p.Defined() {
				tests++
			}
			if p < result.DifferenceCutoff {
				passed++
			}
		}
	}
	if tests == 0 {
		return result.Verdict{
			Level:    result.TooShort,
			Headline: "The markets cannot be compared: no model has figures on two of them.",
		}
	}
	tally := fmt.Sprintf("Of %s between markets, %d passed, allowing for their number (corrected p under %.3f).",
		framework.Count(tests, "test"), passed, result.DifferenceCutoff)
	subject := c.Subject()
	if subject.Clearest == nil {
		return result.Verdict{
			Level: result.NoEdge,
			Model: subject.Model,
			Headline: fmt.Sprintf("No difference between the markets is shown, in the %s or in any other test.",
				c.subjectName()),
			Detail: tally + " That does not prove them alike: see how wide the intervals are.",
		}
	}
	markets, gap := higherFirst(*subject.Clearest, subject.Measure)
	return result.Verdict{
		Level: result.Found,
		Model: subject.Model,
		Headline: fmt.Sprintf("The markets differ: the %s is higher on %s than on %s.",
			c.subjectName(), markets[0], markets[1]),
		Detail: fmt.Sprintf("That gap is %s. Another seed, or other costs, might close it. %s",
			measures[subject.Measure].write.within(gap), tally),
	}
}

// tiles begins with the two markets that the headline names.
func (c *comparison) tiles() (tiles []tile) {
	const most = 4
	subject := c.Subject()
	var markets []string
	if subject.Clearest != nil {
		named, _ := higherFirst(*subject.Clearest, subject.Measure)
		markets = named[:]
	}
	for _, market := range c.Markets {
		if !slices.Contains(markets, market.Name) {
			markets = append(markets, market.Name)
		}
	}
	m := measures[subject.Measure]
	for _, market := range markets {
		row, found := c.row(subject.Model, market)
		if !found || len(tiles) == most {
			continue
		}
		label := capitalised(c.subjectName()) + " on " + market
		if m.Measure == result.MeasureMeanBPS {
			label += ", bp"
		}
		tiles = append(tiles, m.write.tile(label, row.Of(m.Measure)))
	}
	return tiles
}

func (c *comparison) headline() *section {
	subject := c.Subject()
	m := measures[subject.Measure]
	levels := newRows(m.unit)
	for i, market := range c.Markets {
		if row, found := c.row(subject.Model, market.Name); found {
			levels.estimate(market.Name, row.Of(m.Measure), inks[i%len(inks)])
		}
	}

	pairs := slices.DeleteFunc(slices.Clone(c.Differences), func(d result.MarketDifference) bool {
		return d.Model != subject.Model || !d.Of(m.Measure).P.Defined()
	})
	slices.SortStableFunc(pairs, func(a, b result.MarketDifference) int {
		return cmp.Compare(a.Of(m.Measure).P, b.Of(m.Measure).P)
	})
	help := "The higher market less the lower, with a 95% interval that does not allow for the number of tests."
	if most := max(6, len(c.Markets)); len(pairs) > most {
		help += fmt.Sprintf(" These are the clearest %d of %d.", most, len(pairs))
		pairs = pairs[:most]
	}
	gaps := newRows(m.unit)
	gaps.explain("passes the corrected test", dot(black, 3.2))
	gaps.explain("does not", dot(grey, 3.2))
	for _, d := range pairs {
		ink := grey
		if d.Of(m.Measure).PHolm < result.DifferenceCutoff {
			ink = black
		}
		markets, gap := higherFirst(d, m.Measure)
		gaps.estimate(pair(markets), gap, ink)
	}
	return &section{Title: "Headline", Figures: []*figure{
		newFigure("headline", capitalised(c.subjectName())+" on each market", intervalHelp,
			func() *chart { return levels.chart(m.chance) }),
		newFigure("headline-gaps", "Gaps in the "+c.subjectName(), help, func() *chart { return gaps.chart(0) }),
	}}
}
