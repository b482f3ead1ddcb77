package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

func (r *run) trading() *section {
	s := &section{Title: "Trading"}
	if r.CallsNoun() != "call" {
		s.Intro = "The strategy does not follow the threshold, so a call here is a position that it took."
	}
	for _, f := range r.featured {
		if f.summary.Calls.Count > 0 || moves(f.Turnover) {
			s.Parts = append(s.Parts, &section{Title: f.Name, Figures: r.tradingFigures(f)})
		}
	}
	sides := newTable("Long and short", "The sides apart, before costs.", 2,
		"model|side|calls|accuracy|bp a call|return a year|Sharpe")
	years := newTable("Year by year", "Returns are after costs, and bp a call before them.", 2,
		"model|year|return|benchmark|Sharpe|max drawdown|calls|kept|call accuracy|bp a call|largest weight")
	for _, m := range r.Models {
		for _, side := range m.Value.Sides {
			v := side.Value
			sides.add(m.Name, side.Name, framework.Commas(v.Calls), percent(v.Accuracy), tenths(v.MeanBPS),
				percent(v.YearlyReturn), hundredths(v.Sharpe))
		}
		for _, y := range m.Value.Years {
			years.add(m.Name, fmt.Sprint(y.Year), percent(y.Return), percent(y.Benchmark), hundredths(y.Sharpe),
				percent(y.MaxDrawdown), framework.Commas(y.Calls), percent(y.Kept), percent(y.Accuracy),
				tenths(y.MeanBPS), percent(y.MaxWeight))
		}
	}
	s.Tables = []*table{sides, years}
	return s
}

func (r *run) tradingFigures(f featured) []*figure {
	own := func(name, title, help string, draw func() *chart) *figure {
		return newFigure(name+"-"+f.Name, title+": "+f.Name, help, draw)
	}
	const episodes = "Before costs. The shade is the time held, and the signal's close is 100. " +
		"A wild candle may be an error in the data."
	return []*figure{
		own("monthly-returns", "Monthly returns",
			"In per cent, after costs. Blue is a gain and orange a loss. A year's total is of its tested dates.",
			func() *chart { return monthly(f.Months, f.summary.Years).chart("", "") }),
		own("buys-and-sells", "Buys and sells a "+r.bar(), "Calls that bunch on a few dates are a few bets, not many.",
			func() *chart {
				if f.summary.Calls.Count == 0 {
					return nil
				}
				buys := r.dated("buys", f.ink, f.Buys, 1)
				sells := r.dated("sells", slate, f.Sells, -1)
				c := overTime("calls a "+r.bar()+", sells downwards", 0, buys, sells).chart()
				if c != nil {
					c.plots[0].Y.Tick.Marker = roundTicks{most: 6, least: 1}
				}
				return c
			}),
		own("exposure", "Exposure",
			"Gross is longs plus shorts, and net is longs less shorts. Above 100% is borrowed."+r.averaged(),
			func() *chart {
				if !moves(f.Gross) {
					return nil
				}
				net := r.smoothed("net", f, f.Net)
				net.ink = slate
				return overTime("% of equity", 0, r.smoothed("gross", f, f.Gross), net).chart()
			}),
		own("turnover", "Turnover", "The value bought plus sold, on which costs are paid."+r.averaged(), func() *chart {
			if !moves(f.Turnover) {
				return nil
			}
			return overTime("% of equity a "+r.bar(), 0, r.smoothed("", f, f.Turnover)).chart()
		}),
		own("best-trades", "Best trades", episodes, func() *chart { return episodeChart(f.Best) }),
		own("worst-trades", "Worst trades", episodes, func() *chart { return episodeChart(f.Worst) }),
	}
}

// smoothing is how many values are averaged, where they would otherwise be a blur.
func (r *run) smoothing() int { return 1 + len(r.details.Dates)/140 }

func (r *run) averaged() string {
	if r.smoothing() == 1 {
		return ""
	}
	return " Each point is the mean since the one before."
}

func (r *run) smoothed(name string, f featured, shares result.Series) line {
	l := line{name: name, ink: f.ink}
	points := r.dated(name, f.ink, shares, 100).points
	for start := 0; start < len(points); start += r.smoothing() {
		group := points[start:min(start+r.smoothing(), len(points))]
		if 2*len(group) < r.smoothing() {
			break // the mean of a short remnant would look like a spike
		}
		var sum, bars float64
		for i, p := range group {
			sum += r.barsOf(start+i) * p.Y
			bars += r.barsOf(start + i)
		}
		l.points = append(l.points, plotter.XY{X: group[len(group)-1].X, Y: sum / bars})
	}
	return l
}

// barsOf is how many bars one of the details' dates stands for.
func (r *run) barsOf(date int) float64 {
	if date >= len(r.details.Bars) {
		return 1
	}
	return float64(r.details.Bars[date])
}

func monthly(months []result.Month, years []result.Year) heat {
	h := heat{
		columns:   strings.Fields("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"),
		totalName: "Year",
		write:     briefly,
	}
	for _, month := range months {
		start := month.Start.UTC()
		if year := fmt.Sprint(start.Year()); !slices.Contains(h.rows, year) {
			h.rows = append(h.rows, year)
			h.values = append(h.values, slices.Repeat([]result.Figure{result.Undefined()}, 12))
			h.totals = append(h.totals, yearTotal(years, start.Year()))
		}
		h.values[len(h.rows)-1][start.Month()-1] = 100 * month.Return
	}
	return h
}

// yearTotal is the summary's own figure, since the months of an account with a fixed stake do not compound.
func yearTotal(years []result.Year, year int) string {
	at := slices.IndexFunc(years, func(y result.Year) bool { return y.Year == year })
	if at < 0 {
		return missing
	}
	total := 100 * years[at].Return
	if math.Abs(float64(total)) >= 99.95 {
		return briefly(total)
	}
	return tenths(total)
}

// briefly fits a percentage into a month's cell.
func briefly(f result.Figure) string {
	switch size := math.Abs(float64(f)); {
	case size >= 999.5:
		return fixed(0)(f/1000) + "k"
	case size >= 9.95:
		return fixed(0)(f)
	}
	return tenths(f)
}

func episodeChart(episodes []result.Episode) *chart {
	if len(episodes) == 0 {
		return nil
	}
	c := &chart{columns: 1, rowHeight: 104}
	for _, e := range episodes {
		p := newPlot("", "price")
		side := "long"
		ink := blue
		if e.Side < 0 {
			side = "short"
		}
		if e.Return < 0 {
			ink = orange
		}
		p.Title.Text = fmt.Sprintf("%s, %s on %v: %s", shorten(e.Symbol, 110), side, e.Date, percent(e.Return))
		p.Add(shade{e.Held[0], e.Held[1], tint(ink, 0.25)})
		addGrid(p, true)
		bars := candles{}
		closes := plotter.XYs{}
		flat := true
		for i, bar := range e.Candles {
			bars = append(bars, [4]float64{float64(bar[0]), float64(bar[1]), float64(bar[2]), float64(bar[3])})
			closes = append(closes, plotter.XY{X: float64(i), Y: float64(bar[3])})
			flat = flat && bar[1] == bar[2]
		}
		p.Add(bars)
		if flat {
			p.Add(&plotter.Line{XYs: closes, LineStyle: draw.LineStyle{Color: grey, Width: 1}})
		}
		p.HideX()
		p.Y.Tick.Marker = roundTicks{most: 4}
		scale(&p.Y, false, 0.05)
		c.plots = append(c.plots, p)
	}
	return c
}
