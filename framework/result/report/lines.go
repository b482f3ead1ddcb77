package report

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/candlebench/candlebench/framework/result"
)

// line is a named series. Undefined points break it.
type line struct {
	name   string
	ink    color.NRGBA
	points plotter.XYs
	dashed bool
	// dots marks each point, and ring draws only larger dots, which show around those of the lines above.
	dots, ring bool
}

func (l *line) add(x, y result.Figure) {
	l.points = append(l.points, plotter.XY{X: float64(x), Y: float64(y)})
}

// lineChart draws lines, the first on top.
type lineChart struct {
	x, y       string
	xTicks     plot.Ticker
	logX, logY bool
	// guide is where a line would lie if there were nothing to find.
	guide func(x float64) float64
	lines []line
	// faded quietens all but the first, where they would be a tangle.
	faded bool
	// marks are circled points, which the key calls markName.
	marks    []mark
	markName string
}

type mark struct {
	at  plotter.XY
	ink color.NRGBA
}

func level(y float64) func(float64) float64 { return func(float64) float64 { return y } }

func defined(p plotter.XY) bool { return result.Figure(p.X).Defined() && result.Figure(p.Y).Defined() }

// pieces returns a line's unbroken stretches, with no more points than can be seen: the extremes of each group.
func (l line) pieces() (pieces []plotter.XYs) {
	group := 1 + len(l.points)/300
	byHeight := func(a, b plotter.XY) int { return cmp.Compare(a.Y, b.Y) }
	for rest := l.points; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(p plotter.XY) bool { return !defined(p) })
		if n < 0 {
			n = len(rest)
		}
		if n > 0 {
			piece := plotter.XYs{rest[0]}
			for points := range slices.Chunk(rest[:n], group) {
				early := slices.MinFunc(points, byHeight)
				late := slices.MaxFunc(points, byHeight)
				if early.X > late.X {
					early, late = late, early
				}
				piece = append(piece, early, late)
			}
			pieces = append(pieces, slices.Compact(append(piece, rest[n-1])))
		}
		rest = rest[min(n+1, len(rest)):]
	}
	return pieces
}

func dot(ink color.Color, radius vg.Length) draw.GlyphStyle {
	return draw.GlyphStyle{Color: ink, Radius: radius, Shape: draw.CircleGlyph{}}
}

func circle(ink color.Color) draw.GlyphStyle {
	return draw.GlyphStyle{Color: ink, Radius: 5, Shape: boldRing{}}
}

// boldRing is a ring that shows over a line. The library's own is a hairline.
type boldRing struct{}

// DrawGlyph implements draw.GlyphDrawer.
func (boldRing) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: 1.6})
	var ring vg.Path
	ring.Move(at.Add(vg.Point{X: style.Radius}))
	ring.Arc(at, style.Radius, 0, 2*math.Pi)
	ring.Close()
	c.Stroke(ring)
}

var guideStyle = draw.LineStyle{Color: slate, Width: 0.8, Dashes: []vg.Length{1.5, 2.5}}

// chart returns nil if no line has two points.
func (c lineChart) chart() *chart {
	p := newPlot(c.x, c.y)
	addGrid(p, true)
	var key []keyEntry
	shown := false
	for i, l := range slices.Backward(c.lines) {
		style := draw.LineStyle{Color: l.ink, Width: 1}
		if i == 0 && len(l.points) < 300 || l.dots {
			style.Width = 1.5
		}
		if c.faded && i > 0 {
			style.Color = tint(l.ink, 0.55)
			style.Width = 0.7
		}
		if l.dashed {
			style.Dashes = []vg.Length{4, 2}
		}
		var sample plot.Thumbnailer
		for _, piece := range l.pieces() {
			if l.ring {
				rings := &plotter.Scatter{XYs: piece, GlyphStyle: dot(l.ink, 4)}
				p.Add(rings)
				sample = rings
				continue
			}
			if len(piece) < 2 {
				continue
			}
			p.Add(&plotter.Line{XYs: piece, LineStyle: style})
			if l.dots {
				p.Add(&plotter.Scatter{XYs: piece, GlyphStyle: dot(l.ink, 2)})
			}
			sample = &plotter.Line{LineStyle: draw.LineStyle{Color: l.ink, Width: 2.2, Dashes: style.Dashes}}
			shown = true
		}
		if sample != nil && l.name != "" {
			key = slices.Insert(key, 0, keyEntry{l.name, sample})
		}
	}
	if !shown {
		return nil
	}
	for _, m := range slices.Backward(c.marks) {
		p.Add(&plotter.Scatter{XYs: plotter.XYs{m.at}, GlyphStyle: circle(m.ink)})
	}
	if len(c.marks) > 0 {
		key = append(key, keyEntry{c.markName, &plotter.Scatter{GlyphStyle: circle(black)}})
	}
	if c.guide != nil {
		p.Add(&plotter.Line{
			XYs:       plotter.XYs{{X: p.X.Min, Y: c.guide(p.X.Min)}, {X: p.X.Max, Y: c.guide(p.X.Max)}},
			LineStyle: guideStyle,
		})
	}
	scale(&p.X, c.logX, 0.01)
	scale(&p.Y, c.logY, 0.04)
	if c.xTicks != nil {
		p.X.Tick.Marker = c.xTicks
	}
	return single(p, plotHeight, key...)
}

// scale gives an axis a margin, as a share of its range, and a range if its values differ only by rounding.
func scale(a *plot.Axis, logarithmic bool, margin float64) {
	if logarithmic && a.Min > 0 && a.Max > 4*a.Min {
		by := math.Pow(a.Max/a.Min, margin)
		a.Scale = plot.LogScale{}
		a.Tick.Marker = plot.TickerFunc(ratioTicks)
		a.Min /= by
		a.Max *= by
		return
	}
	by := margin * (a.Max - a.Min)
	if size := math.Abs(a.Max); a.Max-a.Min <= 1e-9*size {
		by = cmp.Or(size/100, 1)
	}
	a.Min, a.Max = a.Min-by, a.Max+by
}
