package report

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/plot"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

var dates = plot.TickerFunc(dateTicks)

func overTime(unit string, guide float64, lines ...line) lineChart {
	return lineChart{y: unit, xTicks: dates, guide: level(guide), lines: lines}
}

func rolling(unit string, lines []line) lineChart {
	c := overTime(unit, 0, lines...)
	c.faded = true
	return c
}

func (r *run) rollingWindow() string { return framework.Count(r.details.RollingBars, r.bar()) }

// zoomable is a chart's lines on shared times, for the page's script.
type zoomable struct {
	Unit   string       `json:"unit"`
	Log    bool         `json:"log"`
	Times  []float64    `json:"times"`
	Series []zoomSeries `json:"series"`
}

type zoomSeries struct {
	Name   string          `json:"name"`
	Ink    string          `json:"ink"`
	Dashed bool            `json:"dashed"`
	Values []result.Figure `json:"values"`
}

// equityFigure draws multiples of the starting capital, by ratio if they span much.
func equityFigure(name, title, help string, lines []line) *figure {
	places := map[float64]int{}
	low := 1.0
	high := 1.0
	for _, l := range lines {
		for _, p := range l.points {
			if defined(p) {
				places[p.X] = 0
				low = min(low, p.Y)
				high = max(high, p.Y)
			}
		}
	}
	z := &zoomable{
		Unit:  "multiple of starting capital",
		Log:   low > 1e-9 && high > 8*low,
		Times: slices.Sorted(maps.Keys(places)),
	}
	if z.Log {
		z.Unit += ", log scale"
	}
	for i, t := range z.Times {
		places[t] = i
	}
	for _, l := range lines {
		values := slices.Repeat([]result.Figure{result.Undefined()}, len(z.Times))
		for _, p := range l.points {
			if defined(p) {
				values[places[p.X]] = result.Figure(p.Y)
			}
		}
		ink := fmt.Sprintf("#%02x%02x%02x", l.ink.R, l.ink.G, l.ink.B)
		z.Series = append(z.Series, zoomSeries{Name: l.name, Ink: ink, Dashed: l.dashed, Values: values})
	}
	c := overTime(z.Unit, 1, lines...)
	c.logY = z.Log
	f := newFigure(name, title, help, c.chart)
	f.Zoom = z
	return f
}

func (r *run) performance() *section {
	noun := r.CallsNoun()
	help := fmt.Sprintf("All but bp a %s is after costs. "+
		"Alpha is the yearly return that the benchmark (%s) does not explain, "+
		"and IR the Sharpe ratio of the difference from it. "+
		"IC and rank IC are on the label, and turnover is a multiple of equity a year.", noun, r.Benchmark.Name)
	if r.Universe != nil {
		help += " The universe is held in equal weights, without costs."
	}
	help += r.BenchmarkGap()
	header := "|Sharpe|CAGR|max drawdown|total return|Sortino|alpha|beta|IR|exposure|turnover|" + r.aucName() +
		"|IC|rank IC|" + noun + "s|bp a " + noun
	models := r.byModel("Every model", help, header, func(m result.Model) []string {
		p := m.Portfolio
		return append(performanceCells(p.Performance),
			percent(p.Alpha), hundredths(p.Beta), hundredths(p.InformationRatio),
			percent(p.Exposure), tenths(p.Turnover),
			thousandths(auc(m).Value), thousandths(optional(m.IC)), thousandths(m.RankIC),
			framework.Commas(m.Calls.Count), tenths(m.Calls.MeanBPS))
	})
	models.add(slices.Concat([]string{"benchmark"}, performanceCells(r.Benchmark.Performance), make([]string, 10))...)
	if u := r.Universe; u != nil {
		relative := []string{percent(u.Alpha), hundredths(u.Beta), hundredths(u.InformationRatio)}
		models.add(slices.Concat([]string{"universe"}, performanceCells(u.Performance), relative, make([]string, 7))...)
	}

	equities := r.eachSeries(1, func(f featured) result.Series { return f.Equity })
	equities = append(equities, r.dated("benchmark", grey, r.details.Benchmark, 1))
	drawdowns := r.eachSeries(-100, func(f featured) result.Series { return f.Drawdown })
	drawdowns = append(drawdowns, r.dated("benchmark", grey, r.details.BenchmarkDrawdown, -100))
	sharpes := r.eachSeries(1, func(f featured) result.Series { return f.Sharpe })
	tables := append([]*table{models.opened()}, r.drawdownTables()...)
	s := &section{Title: "Performance", Tables: tables, Figures: []*figure{
		equityFigure("equity", "Equity against the benchmark",
			fmt.Sprintf("After the run's costs. The benchmark (%s) pays none.", r.Benchmark.Name)+r.thinned(),
			equities),
		newFigure("drawdown", "Drawdown",
			"How far each account stood below its highest value so far.",
			overTime("% below peak", 0, drawdowns...).chart),
		newFigure("rolling-sharpe", "Rolling Sharpe ratio",
			"Over the last "+r.rollingWindow()+", after costs. A lasting edge stays above zero.",
			rolling("Sharpe ratio, annualised", sharpes).chart),
	}}
	if len(r.featured) < len(r.Models) {
		named := "the verdict's"
		if r.compared {
			named += ", the comparison's"
		}
		s.Intro = fmt.Sprintf("Lines are drawn for %d of the %d models: %s, any ensemble, "+
			"and those with the highest Sharpe ratios, which flatters. The tables have them all.",
			len(r.featured), len(r.Models), named)
	}
	return s
}

// thinned warns one who zooms in that bars are missing.
func (r *run) thinned() string {
	if len(r.details.Bars) == 0 {
		return ""
	}
	return " The test is long, so only some bars are drawn. They include the peaks and troughs."
}

// drawdownTables has one for the verdict's model, and one for the other accounts that have a line.
func (r *run) drawdownTables() []*table {
	const help = "After costs, from close to close. Each lasts from a peak until the account is back at it."
	header := "depth|peak|trough|recovered|" + r.bar() + "s"
	cells := func(d result.Drawdown) []string {
		recovery := "not yet"
		length := framework.Commas(d.Bars) + "+"
		if d.Recovery != nil {
			recovery = moment(*d.Recovery)
			length = framework.Commas(d.Bars)
		}
		return []string{depth(d.Depth), moment(d.Peak), moment(d.Trough), recovery, length}
	}
	lead := newTable("Worst drawdowns of "+r.featured[0].Name, help, 1, header)
	for _, d := range r.featured[0].Drawdowns {
		lead.add(cells(d)...)
	}
	others := newTable("Worst drawdowns of the other lines", "", 1, "account|"+header)
	add := func(name string, drawdowns []result.Drawdown) {
		for _, d := range drawdowns {
			others.add(append([]string{name}, cells(d)...)...)
		}
	}
	for _, f := range r.featured[1:] {
		add(f.Name, f.Drawdowns)
	}
	add("benchmark", r.details.BenchmarkDrawdowns)
	return []*table{lead.opened(), others}
}

// depth never rounds a fall to nothing.
func depth(fall result.Figure) string {
	if fall < 0.0005 {
		return "<0.1%"
	}
	return percent(fall)
}

func performanceCells(p result.Performance) []string {
	return []string{
		hundredths(p.Sharpe), percent(p.CAGR), percent(p.MaxDrawdown), percent(p.TotalReturn), hundredths(p.Sortino),
	}
}
