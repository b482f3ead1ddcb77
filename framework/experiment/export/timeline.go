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

// timeline thins values that are given for each tested bar, to one for each group of bars.
type timeline struct {
	first int
	times []framework.Time
	// ends has the last bar of each group, in order. The first bar stands alone.
	ends   []int
	window int
}

// newTimeline makes even groups, and cuts them so that each landmark ends one.
func newTimeline(r run, landmarks []int) timeline {
	times := r.Market.Calendar[r.First:]
	ends := append(slices.Clone(landmarks), len(times)-1)
	group := (len(times) + mostDates - 1) / mostDates
	for bar := 0; bar < len(times); bar += group {
		ends = append(ends, bar)
	}
	slices.Sort(ends)
	window := max(leastWindow, min(int(math.Round(r.Market.BarsPerYear)), len(times)/4))
	return timeline{first: r.First, times: times, ends: slices.Compact(ends), window: window}
}

func (t timeline) dates() (dates []framework.Time) {
	for _, end := range t.ends {
		dates = append(dates, t.times[end])
	}
	return dates
}

// bars gives the size of each group, or nil if nothing is thinned.
func (t timeline) bars() (sizes []int) {
	if len(t.ends) == len(t.times) {
		return nil
	}
	start := 0
	for _, end := range t.ends {
		sizes = append(sizes, end+1-start)
		start = end + 1
	}
	return sizes
}

func (t timeline) thin(values []float64, join func([]float64) float64) (series result.Series) {
	start := 0
	for _, end := range t.ends {
		series = append(series, rounded(join(values[start:end+1])))
		start = end + 1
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
