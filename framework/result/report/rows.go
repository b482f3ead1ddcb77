package report

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/candlebench/candlebench/framework/result"
)

// mostRows keeps a chart to about one screen. Tables have the rest.
const mostRows = 48

// rowChart has a labelled row for each thing, the first at the top.
type rowChart struct {
	plot   *plot.Plot
	labels []string
	key    []keyEntry
	// leftOut counts the rows that there was no room for.
	leftOut int
}

func newRows(unit string) *rowChart {
	p := newPlot(unit, "")
	p.X.Tick.Marker = roundTicks{most: 5}
	addGrid(p, false)
	return &rowChart{plot: p}
}

// next starts a row, if there is room for it.
func (c *rowChart) next(label string) bool {
	if len(c.labels) == mostRows {
		c.leftOut++
		return false
	}
	c.labels = append(c.labels, label)
	return true
}

func (c *rowChart) at(x result.Figure) plotter.XY {
	return plotter.XY{X: float64(x), Y: float64(1 - len(c.labels))}
}

func (c *rowChart) span(from, to result.Figure, ink color.Color, width vg.Length) {
	if from.Defined() && to.Defined() {
		c.plot.Add(&plotter.Line{
			XYs:       plotter.XYs{c.at(from), c.at(to)},
			LineStyle: draw.LineStyle{Color: ink, Width: width},
		})
	}
}

func (c *rowChart) mark(x result.Figure, style draw.GlyphStyle) {
	if x.Defined() {
		c.plot.Add(&plotter.Scatter{XYs: plotter.XYs{c.at(x)}, GlyphStyle: style})
	}
}

// estimate adds a row with a value and its interval, unless the value is undefined.
func (c *rowChart) estimate(label string, m result.Measured, ink color.Color) {
	if m.Value.Defined() && c.next(label) {
		c.span(m.Interval[0], m.Interval[1], ink, 1.6)
		c.mark(m.Value, dot(ink, 3.2))
	}
}

func (c *rowChart) bar(label string, length result.Figure, ink color.Color) {
	if c.next(label) {
		c.span(0, length, ink, 11)
	}
}

func (c *rowChart) explain(name string, style draw.GlyphStyle) {
	c.key = append(c.key, keyEntry{name, &plotter.Scatter{GlyphStyle: style}})
}

// chart finishes it, with a guide at a value if that is defined.
func (c *rowChart) chart(guide result.Figure) *chart {
	p := c.plot
	n := float64(len(c.labels))
	if math.IsInf(p.X.Min, 0) {
		return nil
	}
	if guide.Defined() {
		p.Add(&plotter.Line{
			XYs:       plotter.XYs{{X: float64(guide), Y: 0.5}, {X: float64(guide), Y: 0.5 - n}},
			LineStyle: guideStyle,
		})
	}
	height := vg.Length(48 + n*max(lineSpacing, min(26, 130/n)))
	if c.leftOut > 0 {
		p.X.Label.Text += fmt.Sprintf("\nThe first %d rows of %d", mostRows, mostRows+c.leftOut)
		height += lineSpacing
	}
	scale(&p.X, false, 0.03)
	p.Y.Min = 0.5 - n
	p.Y.Max = 0.5
	p.Y.Tick.Marker = named(c.labels, -1)
	p.Y.Tick.Label.Color = black
	return single(p, height, c.key...)
}

// heat is a grid of values, row by row from the top.
type heat struct {
	rows, columns []string
	values        [][]result.Figure
	// neutral is white, and values above and below it are ever more blue and orange.
	neutral result.Figure
	// write, if not nil, prints each value in its cell.
	write format
	// totals, if any, has one for each row. They stand uncoloured in a last column, called totalName.
	totals    []string
	totalName string
}

func (h heat) Dims() (columns, rows int) { return len(h.columns), len(h.rows) }
func (h heat) X(column int) float64      { return float64(column) }
func (h heat) Y(row int) float64         { return float64(row + 1 - len(h.rows)) }
func (h heat) Z(column, row int) float64 {
	return float64(h.values[len(h.rows)-1-row][column] - h.neutral)
}

// Colors stops short of the full inks under text, which must stay legible.
func (h heat) Colors() (colours []color.Color) {
	const shades = 16
	strongest := 1.0
	if h.write != nil {
		strongest = 0.6
	}
	for i := -shades; i <= shades; i++ {
		ink := blue
		if i < 0 {
			ink = orange
		}
		colours = append(colours, tint(ink, strongest*math.Abs(float64(i))/shades))
	}
	return colours
}

func (h heat) chart(xLabel, yLabel string) *chart {
	labels := &plotter.Labels{}
	largest := 0.0
	style := textStyle(smallFont, black)
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	for row, values := range h.values {
		for column, value := range values {
			if !value.Defined() {
				continue
			}
			largest = max(largest, math.Abs(float64(value-h.neutral)))
			if h.write != nil {
				labels.XYs = append(labels.XYs, plotter.XY{X: float64(column), Y: float64(-row)})
				labels.Labels = append(labels.Labels, h.write(value))
				labels.TextStyle = append(labels.TextStyle, style)
			}
		}
	}
	if largest == 0 {
		return nil
	}
	p := newPlot(xLabel, yLabel)
	p.Add(&plotter.HeatMap{GridXYZ: h, Palette: h, Min: -largest, Max: largest}, labels)
	ticks := named(h.columns, 1)
	if len(h.totals) > 0 {
		ticks = append(ticks, h.addTotals(p, style))
	}
	p.X.Tick.Marker = ticks
	p.Y.Tick.Marker = named(h.rows, -1)
	p.X.Width, p.X.Tick.Length = 0, 0
	n := vg.Length(len(h.rows))
	return single(p, 44+n*max(lineSpacing, min(30, 200/n)))
}

// addTotals rules off a column that is wider than the others, and returns its heading.
func (h heat) addTotals(p *plot.Plot, style text.Style) plot.Tick {
	rule := float64(len(h.columns)) - 0.4
	middle := rule + 0.7
	totals := &plotter.Labels{Labels: h.totals}
	for row := range h.totals {
		totals.XYs = append(totals.XYs, plotter.XY{X: middle, Y: float64(-row)})
		totals.TextStyle = append(totals.TextStyle, style)
	}
	p.Add(totals, &plotter.Line{
		XYs:       plotter.XYs{{X: rule, Y: 0.5}, {X: rule, Y: 0.5 - float64(len(h.rows))}},
		LineStyle: draw.LineStyle{Color: slate, Width: 0.8},
	})
	return plot.Tick{Value: middle, Label: h.totalName}
}
