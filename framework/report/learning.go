package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/stats"
)

// mostLessons bounds the models whose training and exhibits are drawn.
const mostLessons = 12

func (r *run) learning() *section {
	s := &section{Title: "Learning", Intro: "These are from the first seed of the last fold."}
	s.Figures = append(s.Figures, newFigure("training", "Training curves", "Loss after each pass. Validation loss that climbs while training loss falls is overfitting.", r.training))
	// The featured models go first, in case there is no room for all.
	lessons := slices.DeleteFunc(slices.Clone(r.details.Lessons), func(l runfolder.Lesson) bool { return len(l.Exhibits) == 0 })
	if len(lessons) > mostLessons {
		others := slices.DeleteFunc(slices.Clone(lessons), func(l runfolder.Lesson) bool { return r.ink(l.Name) != grey })
		lessons = append(slices.DeleteFunc(lessons, func(l runfolder.Lesson) bool { return r.ink(l.Name) == grey }), others...)[:mostLessons]
		s.Intro += fmt.Sprintf(" Only %d models' exhibits are drawn.", mostLessons)
	}
	for _, l := range lessons {
		s.Parts = append(s.Parts, &section{Title: l.Name, Intro: trimmed(l), Figures: append(filterFigures(l.Name, ofKind(l, framework.Filter), 4), importanceFigures(l.Name, l)...)})
	}
	return s
}

func trimmed(l runfolder.Lesson) string {
	if l.Trimmed {
		return "Only the first exhibits, their latest bars and their weightiest channels are drawn."
	}
	return ""
}

func ofKind(l runfolder.Lesson, kind framework.ExhibitKind) []framework.Exhibit {
	return slices.DeleteFunc(slices.Clone(l.Exhibits), func(e framework.Exhibit) bool { return e.Kind != kind })
}

func (r *run) training() *chart {
	c := &chart{columns: 2, rowHeight: 135}
	for _, l := range r.details.Lessons {
		train, validation := line{name: "training", ink: r.ink(l.Name)}, line{name: "validation", ink: black, dashed: true}
		for _, epoch := range l.Epochs {
			train.add(epoch[0], epoch[1])
			validation.add(epoch[0], epoch[2])
		}
		p, key := lineChart{x: "epoch", y: "loss", xTicks: roundTicks{most: 4, least: 1}, lines: []line{train, validation}}.plot()
		if p != nil && len(c.plots) < mostLessons {
			p.Title.Text, p.Y.Tick.Marker = fit(l.Name, chartWidth/2-10), roundTicks{most: 4}
			if c.plots = append(c.plots, p); len(key) == 2 {
				c.key = []keyEntry{{"training, in the model's colour", &plotter.Line{LineStyle: plotter.DefaultLineStyle}}, key[1]}
			}
		}
	}
	switch len(c.plots) {
	case 0:
		return nil
	case 1:
		c.columns, c.rowHeight = 1, plotHeight
	}
	return c
}

// filterFigures draws filters in a grid. One with no values leaves a gap.
func filterFigures(model string, filters []framework.Exhibit, columns int) []*figure {
	largest, channels := 0.0, 0
	for _, e := range filters {
		largest, channels = max(largest, floats.Norm(e.Values, math.Inf(1))), max(channels, len(e.Channels))
	}
	grid := func(rowHeight vg.Length, panel func(e framework.Exhibit, width vg.Length) *plot.Plot) func() *chart {
		return func() *chart {
			c, shown, width := &chart{columns: columns, rowHeight: rowHeight}, false, vg.Length(chartWidth/columns-10)
			for _, e := range filters {
				var p *plot.Plot
				if len(e.Values) > 0 && largest > 0 {
					p = panel(e, width)
				}
				if c.plots = append(c.plots, p); p != nil {
					p.HideX()
					p.Title.Text, shown = fit(e.Name, width), true
				}
			}
			if !shown {
				return nil
			}
			return c
		}
	}
	return []*figure{
		newFigure("filters-hinton-"+model, "Filters as Hinton diagrams: "+model, "White weights are positive and black negative, with area by size. Time runs to the right.",
			grid(vg.Length(30+16*channels), func(e framework.Exhibit, width vg.Length) *plot.Plot {
				p := newPlot("", "")
				p.Add(hinton{e, largest})
				ticks := named(e.Channels, -1)
				for i := range ticks {
					ticks[i].Label = fit(ticks[i].Label, width/2)
				}
				p.Y.Tick.Marker, p.Y.Tick.Label.Font.Size = ticks, smallType
				return p
			})),
		newFigure("filters-candles-"+model, "Filters as candlesticks: "+model, "The same weights read as prices: the shape that each filter responds to most. Hollow is a rise.",
			grid(94, func(e framework.Exhibit, _ vg.Length) *plot.Plot { return candlePanel(asCandles(e)) })),
	}
}

// asCandles returns nil unless the exhibit has all four prices.
func asCandles(e framework.Exhibit) candles {
	bars := make(candles, e.Bars())
	for price, name := range []string{"open", "high", "low", "close"} {
		channel := slices.Index(e.Channels, name)
		if channel < 0 {
			return nil
		}
		for i := range bars {
			bars[i][price] = e.Values[i*len(e.Channels)+channel]
		}
	}
	return bars
}

func candlePanel(bars candles) *plot.Plot {
	if len(bars) == 0 {
		return nil
	}
	p := newPlot("", "")
	p.Add(shade{-10, float64(len(bars) + 10), tint(hairInk, 0.5)}, bars)
	p.HideAxes()
	p.X.Min, p.X.Max = p.X.Min-0.3, p.X.Max+0.3
	scale(&p.Y, false, 0.1)
	return p
}

func importanceFigures(owner string, l runfolder.Lesson) (figures []*figure) {
	const most = 2
	exhibits := ofKind(l, framework.Importance)
	for _, e := range exhibits[:min(len(exhibits), most)] {
		help := "The darker a cell, the more the model relies on that input."
		if e.Bars() == 1 {
			help = "The longer a bar, the more the model relies on that input."
		}
		figures = append(figures, newFigure("importance-"+owner, fmt.Sprintf("Importance (%s): %s", e.Name, owner), help, func() *chart { return importance(e) }))
	}
	return figures
}

func importance(e framework.Exhibit) *chart {
	if e.Bars() == 1 {
		c := newRows("importance")
		for i, channel := range e.Channels {
			c.bar(channel, stats.Figure(e.Values[i]), blue)
		}
		return c.chart(stats.Undefined())
	}
	h := heat{rows: e.Channels, columns: make([]string, e.Bars()), values: make([][]stats.Figure, len(e.Channels))}
	for bar := range h.columns {
		if back := e.Bars() - 1 - bar; back%(1+e.Bars()/12) == 0 {
			h.columns[bar] = fmt.Sprint(back)
		}
		for channel := range h.rows {
			h.values[channel] = append(h.values[channel], stats.Figure(e.Values[bar*len(e.Channels)+channel]))
		}
	}
	return h.chart("bars before the signal", "")
}

func (r *run) searches() *section {
	const drawn, listed = 20, 200
	s := &section{Title: "Search", Intro: "Trials are judged on the validation parts. The ranking flatters, since the best of many was picked; the test results above do not."}
	for _, m := range r.Models {
		search := m.Value.Search
		if search == nil {
			continue
		}
		order := make([]int, len(search.Trials))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(search.Trials[b].Value, search.Trials[a].Value) })
		c := newRows("validation " + search.Metric)
		c.explain("winner", dot(r.ink(m.Name), 3.2))
		t := newTable("Trials of "+m.Name, fmt.Sprintf("The best %d of %d.", min(listed, len(order)), len(order)), 3, "rank|settings|outcome|"+search.Metric+"|standard errors behind|weights|folds that chose it")
		for rank, i := range order {
			trial, outcome, ink := search.Trials[i], search.Trials[i].Error, tint(grey, 0.7)
			if i == search.Winner {
				outcome, ink = "winner", r.ink(m.Name)
			}
			if rank < drawn || i == search.Winner {
				c.estimate(fmt.Sprintf("%d. %s", rank+1, settingValues(trial.Settings)), trial.Measured, ink)
			}
			if rank < listed || i == search.Winner {
				t.add(whole(rank+1), config.Describe(trial.Settings), outcome, fourPlaces.within(trial.Measured), tenths(trial.ZBehindBest), whole(trial.Parameters), whole(trial.Chosen))
			}
		}
		t.Open = len(order) <= drawn
		s.Tables = append(s.Tables, t)
		s.Figures = append(s.Figures, newFigure("search-"+m.Name, "Search trials: "+m.Name,
			"The winner has the fewest weights of the trials that cannot be told from the best. The table names the settings.", func() *chart { return c.chart(stats.Undefined()) }))
	}
	return s
}

// settingValues is short enough for a label: the values of several settings, without their names.
func settingValues(settings config.Named[any]) (text string) {
	if len(settings) == 1 {
		return config.Describe(settings)
	}
	for i, setting := range settings {
		if i > 0 {
			text += ", "
		}
		text += config.Describe(settings[i : i+1])[len(setting.Name)+1:]
	}
	return text
}
