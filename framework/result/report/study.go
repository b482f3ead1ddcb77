package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// study is the folder of a study of candlestick patterns.
type study struct{ result.Patterns }

// patternCutoff is what a pattern's p must be under. It allows for the other patterns, but not for the other tops.
const patternCutoff = 0.05 / result.Figure(len(result.Tops))

func finding(p result.Pattern) (string, color.NRGBA) {
	switch {
	case !(p.PHolm < patternCutoff):
		return "no evidence", grey
	case p.Went() == p.Said():
		return p.Went() + ", as said", blue
	}
	return p.Went() + ", opposite", orange
}

// arrowed names a pattern, with the move that it is said to foretell.
func arrowed(p result.Pattern) string {
	if p.Sign() > 0 {
		return p.Name + " ↑"
	}
	return p.Name + " ↓"
}

func excess(p result.Pattern) result.Measured {
	return result.Measured{Value: result.Figure(p.Excess), Interval: p.ExcessInterval}
}

func share(top float64) string { return fmt.Sprintf("%g%%", 100*top) }

func (s study) at(top float64) []result.Pattern {
	return slices.DeleteFunc(slices.Clone(s.Study.Patterns), func(p result.Pattern) bool { return p.Top != top })
}

func (s study) page() *page {
	p := &page{
		Header: s.Header,
		Scope: fmt.Sprintf("%s, from %s. %s studied.",
			extent(s.Data), during(&s.Data.Period), framework.Count(s.All.N, "return")),
	}
	if holding := s.Holding(barName(s.Data)); holding != "" {
		p.Assumptions = []string{holding}
	}
	p.Verdict, p.Tiles = s.verdict()
	after := &section{
		Title: "Returns",
		Intro: "What followed the bars most like each pattern, against all bars. " +
			"An arrow is the move that a pattern is said to foretell: ↑ up, or ↓ down.",
	}
	boxes := &section{
		Title: "Boxplots",
		Intro: "The papers' test: whether a pattern's notch misses that of all bars. " +
			"It takes every bar as independent, and so finds too much.",
	}
	for _, top := range result.Tops {
		name := fmt.Sprintf("-top-%g", 100*top)
		closest := ": closest " + share(top)
		for group := range slices.Chunk(s.at(top), mostRows-1) {
			after.Figures = append(after.Figures, newFigure("excess"+name, "Excess return"+closest,
				"The mean less that of all bars, with a 95% interval clustered by date.", func() *chart {
					return s.excessChart(group)
				}))
			boxes.Figures = append(boxes.Figures,
				newFigure("boxplots"+name, "Notched boxplots"+closest,
					"A box holds the middle half of the returns, and whiskers reach twice its length.", func() *chart {
						return s.boxplots(group, false)
					}),
				newFigure("notches"+name, "The notches in close-up"+closest,
					"The shade is the notch of all bars, and the dotted line their median.", func() *chart {
						return s.boxplots(group, true)
					}))
		}
		after.Tables = append(after.Tables, s.table(top))
	}
	p.Sections = []*section{after, boxes, s.gallery()}
	return p
}

func (s study) verdict() (result.Verdict, []tile) {
	// Each pattern is judged by its clearer top.
	var clearest []result.Pattern
	for _, p := range s.Study.Patterns {
		at := slices.IndexFunc(clearest, func(q result.Pattern) bool { return q.Name == p.Name })
		if at < 0 && p.PHolm.Defined() {
			clearest = append(clearest, p)
		} else if at >= 0 && p.PHolm < clearest[at].PHolm {
			clearest[at] = p
		}
	}
	if len(clearest) == 0 {
		return result.Verdict{Level: result.TooShort, Headline: "There are too few dates to judge any pattern."}, nil
	}
	moved := map[string][]string{} // the patterns that returns went up after, and down
	var said, opposite int
	strongest := clearest[0]
	for _, p := range clearest {
		if math.Abs(float64(p.ZByDay)) > math.Abs(float64(strongest.ZByDay)) {
			strongest = p
		}
		switch {
		case !(p.PHolm < patternCutoff):
		case p.Went() == p.Said():
			said++
			moved[p.Went()] = append(moved[p.Went()], p.Name)
		default:
			opposite++
			moved[p.Went()] = append(moved[p.Went()], p.Name+" (said "+p.Said()+")")
		}
	}
	studied := framework.Count(len(clearest), "pattern")
	v := result.Verdict{
		Level:    result.NoEdge,
		Headline: fmt.Sprintf("None of %s is followed by returns%s that luck does not explain.", studied, s.held()),
	}
	if said+opposite > 0 {
		v.Level = result.Found
		v.Headline = fmt.Sprintf("Against all bars, returns%s are up after %d of %s, and down after %d.",
			s.held(), len(moved["up"]), studied, len(moved["down"]))
	}
	for _, move := range []string{"up", "down"} {
		if names := moved[move]; len(names) > 0 {
			v.Detail += capitalised(move) + ": " + strings.Join(names, ", ") + ". "
		}
	}
	v.Detail += fmt.Sprintf("The tests allow for stocks moving together, "+
		"and for the number of patterns and tops (corrected p under %g). "+
		"They do not show that a pattern pays its costs.", patternCutoff)
	return v, []tile{
		{"Patterns that work as said", framework.Commas(said), fmt.Sprint("of ", len(clearest))},
		{"Patterns that work in reverse", framework.Commas(opposite), fmt.Sprint("of ", len(clearest))},
		tenths.tile(fmt.Sprintf("Excess bp%s after %s", s.held(), strongest.Name), excess(strongest)),
		{"All bars, mean bp" + s.held(), tenths(result.Figure(s.All.Mean)), framework.Count(s.All.N, "return")},
	}
}

// held follows the word "return" with the holding period, if the folder recorded that.
func (s study) held() string {
	if s.Horizon == 0 {
		return ""
	}
	return " over " + framework.Count(s.Horizon, barName(s.Data))
}

func explainFindings(c *rowChart) {
	c.explain("as said", dot(blue, 3.2))
	c.explain("opposite", dot(orange, 3.2))
	c.explain("no evidence", dot(grey, 3.2))
}

func (s study) excessChart(group []result.Pattern) *chart {
	c := newRows("excess return" + s.held() + ", basis points")
	explainFindings(c)
	for _, p := range group {
		_, ink := finding(p)
		c.estimate(arrowed(p), excess(p), ink)
	}
	return c.chart(0)
}

func (s study) boxplots(group []result.Pattern, closeUp bool) *chart {
	c := newRows("return" + s.held() + ", basis points")
	explainFindings(c)
	add := func(name string, returns result.Returns, ink color.NRGBA) {
		c.next(name)
		c.plot.Add(notchedBox{returns, c.at(0).Y, ink, closeUp})
	}
	c.plot.Add(shade{s.All.Notch[0], s.All.Notch[1], tint(slate, 0.3)})
	add("all bars", s.All, black)
	for _, p := range group {
		_, ink := finding(p)
		add(arrowed(p), p.Returns, ink)
	}
	return c.chart(result.Figure(s.All.Median))
}

func (s study) table(top float64) *table {
	t := newTable("Returns after the closest "+share(top),
		"In basis points"+s.held()+". Found is up or down on all bars. "+
			"p is clustered by date and allows for the number of patterns; "+
			"the K-S γ and the notches do neither.",
		3, "pattern|said|found|n|mean|median|s.d.|excess|p|K-S γ|notches")
	describe := func(r result.Returns) []string {
		return []string{
			framework.Commas(r.N), tenths(result.Figure(r.Mean)), tenths(result.Figure(r.Median)), fixed(0)(r.SD),
		}
	}
	t.add(slices.Concat([]string{"all bars", "", ""}, describe(s.All), make([]string, 4))...)
	for _, p := range s.at(top) {
		outcome, _ := finding(p)
		notches := "overlap"
		if p.NotchApart {
			notches = "apart"
		}
		t.add(slices.Concat([]string{p.Name, p.Said(), outcome}, describe(p.Returns), []string{
			tenths.within(excess(p)), significance(p.PHolm), tenths(result.Figure(p.KS)), notches,
		})...)
	}
	return t
}

func (s study) gallery() *section {
	gallery := &section{Title: "Templates"}
	for _, direction := range []string{"bullish", "bearish"} {
		title := fmt.Sprintf("Templates said to go %s (%s)", result.Pattern{Direction: direction}.Said(), direction)
		gallery.Figures = append(gallery.Figures, newFigure("templates-"+direction, title,
			"A hollow candle closed above its open, and a solid one below.",
			func() *chart { return s.templates(direction) }))
	}
	return gallery
}

func (s study) templates(direction string) *chart {
	c := &chart{columns: 3, rowHeight: 104}
	for _, p := range s.at(result.Tops[0]) {
		var bars candles
		for _, bar := range p.Bars {
			var prices [4]float64
			copy(prices[:], bar)
			bars = append(bars, prices)
		}
		if panel := candlePanel(bars); panel != nil && p.Direction == direction {
			panel.Title.Text = shorten(p.Name, 134)
			panel.Title.TextStyle.Font.Size = smallFont
			c.plots = append(c.plots, panel)
		}
	}
	if len(c.plots) == 0 {
		return nil
	}
	return c
}
