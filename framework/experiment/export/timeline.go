package export

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// mostDates leaves about twelve years of daily bars unthinned.
const mostDates = 3000

// leastWindow is the fewest bars that a rolling figure looks back.
const leastWindow = 20

// timeline thins values that are given for each tested bar. The first bar stands alone, and the rest in groups.
type timeline struct {
	first         int
	times         []framework.Time
	group, window int
}

func newTimeline(r run) timeline {
	times := r.Market.Calendar[r.First:]
	window := max(leastWindow, min(int(math.Round(r.Market.BarsPerYear)), len(times)/4))
	return timeline{r.First, times, (len(times) + mostDates - 1) / mostDates, window}
}

func (t timeline) dates() []framework.Time {
	dates := []framework.Time{t.times[0]}
	for group := range slices.Chunk(t.times[1:], t.group) {
		dates = append(dates, group[len(group)-1])
	}
	return dates
}

func (t timeline) thin(values []float64, join func([]float64) float64) result.Series {
	series := result.Series{rounded(values[0])}
	for group := range slices.Chunk(values[1:], t.group) {
		series = append(series, rounded(join(group)))
	}
	return series
}

// from places values that begin at a step, and leaves the other bars undefined.
func (t timeline) from(step int, values []float64) []float64 {
	placed := slices.Repeat([]float64{math.NaN()}, len(t.times))
	copy(placed[step-t.first:], values)
	return placed
}

// rolling gives each bar that ends a window a figure from the count, sum and sum of squares of its defined values.
func (t timeline) rolling(values []float64, figure func(n, sum, squares float64) float64) result.Series {
	type total struct{ n, sum, squares float64 }
	totals := make([]total, len(values)+1) // of the values before each
	rolled := t.from(t.first, nil)
	for i, x := range values {
		now := totals[i]
		if !math.IsNaN(x) {
			now = total{now.n + 1, now.sum + x, now.squares + x*x}
		}
		totals[i+1] = now
		if i < t.window {
			continue
		}
		if then := totals[i+1-t.window]; 2*(now.n-then.n) >= float64(t.window) {
			rolled[i] = figure(now.n-then.n, now.sum-then.sum, now.squares-then.squares)
		}
	}
	return t.thin(rolled, last)
}

func last(values []float64) float64 { return values[len(values)-1] }
func mean(values []float64) float64 { return stat.Mean(values, nil) }

func rounded(x float64) result.Figure {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 5, 64), 64) // it reads all that it writes
	return result.Figure(x)
}

// placed puts values at their steps.
func (t timeline) placed(values []float64, steps []int32) []float64 {
	placed := t.from(t.first, nil)
	for i, step := range steps {
		placed[int(step)-t.first] = values[i]
	}
	return placed
}
