package report

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func TestTicksAreFewInRangeAndTruthful(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		power := func(name string, from, to float64) float64 {
			return math.Pow(10, rapid.Float64Range(from, to).Draw(t, name))
		}
		check := func(ticks []plot.Tick, low, high float64, numbers bool) {
			if len(ticks) < 1 || len(ticks) > 9 {
				t.Fatalf("%v to %v has the ticks %v", low, high, ticks)
			}
			for i, tick := range ticks {
				written, _ := strconv.ParseFloat(strings.ReplaceAll(tick.Label, "−", "-"), 64)
				slack := 1e-9 * max(high-low, math.Abs(high))
				if tick.Value < low-slack || tick.Value > high || i > 0 && tick.Label == ticks[i-1].Label ||
					numbers && !near.Equal(written, tick.Value, slack) {
					t.Fatalf("%v to %v has the ticks %v", low, high, ticks)
				}
			}
		}
		span := power("span", -7, 1)
		low := span * rapid.Float64Range(-100, 100).Draw(t, "offset")
		check(roundTicks{most: 5}.Ticks(low, low+span), low, low+span, true)
		high := span * power("ratio", 0.61, 8)
		check(ratioTicks(span, high), span, high, true)
		start := float64(rapid.Int64Range(-2e9, 2e9).Draw(t, "start"))
		end := start + power("seconds", 1.8, 9.6)
		check(dateTicks(start, end), start, end, false)
	})
}

func TestDateTicksAreRoundAndGiveTheYear(t *testing.T) {
	const hour = framework.Day / 24
	newYear := framework.Date(2024, 1, 1)
	for span, want := range map[[2]framework.Time]string{
		{newYear + 9*hour, newYear + 12*hour}:                      "09:00\n1 Jan 2024|10:00|11:00|12:00",
		{framework.Date(2023, 12, 18), newYear + 12*framework.Day}: "21 Dec\n2023|26 Dec|1 Jan\n2024|6 Jan|11 Jan",
		{framework.Date(2003, 1, 1), newYear}:                      "2005|2010|2015|2020",
	} {
		var labels []string
		for _, tick := range dateTicks(float64(span[0]), float64(span[1])) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, "|"); got != want {
			t.Errorf("%v: got %q, want %q", span, got, want)
		}
	}
}

func TestYearsStandBesideTheirMonths(t *testing.T) {
	h := monthly([]result.Month{
		{Start: framework.Date(2023, 11, 1), Return: 0.1},
		{Start: framework.Date(2023, 12, 1), Return: 0.1},
		{Start: framework.Date(2024, 1, 1), Return: -0.05},
	}, []result.Year{{Year: 2023, Return: 0.21}, {Year: 2024, Return: -0.05}})
	file, _, err := h.chart("", "").render("")
	if err != nil || !slices.Equal(h.totals, []string{"21.0", "−5.0"}) ||
		!strings.Contains(string(file), ">21.0<") || !strings.Contains(string(file), ">Year<") {
		t.Errorf("got %v, %v in %s", h.totals, err, file)
	}
}

func TestSmoothingWeighsEachDateByItsBars(t *testing.T) {
	var r run
	var shares result.Series
	for i := range 100 {
		r.details.Dates = append(r.details.Dates, framework.Time(2*i), framework.Time(2*i+1))
		r.details.Bars = append(r.details.Bars, 1, 3)
		shares = append(shares, 1, 0)
	}
	if got := r.smoothed("", featured{}, shares).points[0].Y; got != 25 {
		t.Errorf("one bar in four gave a mean of %v%%", got)
	}
}

func TestTheSweepMarksEachModelsOwnCost(t *testing.T) {
	paying := featured{Featured: result.Featured{Name: "m", CostBPS: new(result.Figure(7))}}
	paying.summary.Portfolio.CAGR = 0.25
	r := run{featured: []featured{paying, {}}}
	if marks := r.sweep().marks; len(marks) != 1 || marks[0].at != (plotter.XY{X: 7, Y: 25}) {
		t.Errorf("got %v", marks)
	}
}

func TestThinnedLinesKeepSpikesAndGaps(t *testing.T) {
	var l line
	for i := range 3000 {
		l.add(result.Figure(i), result.Figure(i%2))
	}
	l.points[777].Y, l.points[778].Y, l.points[2000].Y = 50, -50, math.NaN()
	pieces := l.pieces()
	if len(pieces) != 2 || len(pieces[0])+len(pieces[1]) > 600 || !slices.Contains(pieces[0], l.points[777]) ||
		!slices.Contains(pieces[0], l.points[778]) || pieces[1][0].X != 2001 {
		t.Errorf("got %v", pieces)
	}
}

func TestROCOfTwoBands(t *testing.T) {
	r := run{featured: []featured{{Featured: result.Featured{Bands: []result.Band{{N: 4, Ups: 1}, {N: 4, Ups: 3}}}}}}
	if got, want := r.roc(0)[0].points, (plotter.XYs{{}, {X: 25, Y: 75}, {X: 100, Y: 100}}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCandlesFollowTheChannelsNames(t *testing.T) {
	e := framework.Exhibit{
		Channels: []string{"volume", "close", "low", "high", "open"},
		Values:   []float64{9, 4, 3, 2, 1, 9, 8, 7, 6, 5},
	}
	if got := asCandles(e); !slices.Equal(got, candles{{1, 2, 3, 4}, {5, 6, 7, 8}}) {
		t.Errorf("got %v", got)
	}
	e.Channels[2] = "rsi"
	if asCandles(e) != nil {
		t.Error("candles were made without a low")
	}
}

func TestVerdictsAllowForEveryFamilyOfTests(t *testing.T) {
	none := result.Difference{PHolm: result.Undefined()}
	for p, want := range map[result.Figure][2]string{
		0.001: {"the Sharpe ratio of m is higher on b than on a",
			"returns over 5 bars are up after 1 of 1 pattern, and down after 0"},
		0.03:               {"No difference", "None of 1 pattern"},
		result.Undefined(): {"cannot be compared", "too few dates"},
	} {
		var c comparison
		c.Differences = []result.MarketDifference{
			{
				Model:   "m",
				Markets: [2]string{"a", "b"},
				AUC:     none,
				MeanBPS: none,
				Sharpe:  result.Difference{Measured: result.Measured{Value: -1}, PHolm: p},
			},
		}
		var s study
		s.Horizon = 5
		s.Study.Patterns = []result.Pattern{{Name: "star", Direction: "bearish", Excess: 5, PHolm: p}}
		studied, _ := s.verdict()
		for i, got := range []string{c.verdict().Headline, studied.Headline} {
			if !strings.Contains(got, want[i]) {
				t.Errorf("a p of %v gave %q, want %q", p, got, want[i])
			}
		}
	}
}

func TestNamesThatClashGetFilesOfTheirOwn(t *testing.T) {
	s := &section{}
	for _, name := range []string{"a/b", "A.B", "a-b-2", strings.Repeat("𝐀", 100)} {
		s.Figures = append(s.Figures, newFigure(name, name, "", func() *chart {
			return single(newPlot("", ""), plotHeight)
		}))
	}
	files, err := (&page{Sections: []*section{s}}).files("")
	if err != nil || files[0].Name != "figures/a-b.svg" || files[1].Name != "figures/a-b-2.svg" ||
		files[2].Name != "figures/a-b-2-2.svg" || len(files[3].Name) > 255 {
		t.Errorf("got %v, %v", files, err)
	}
}
