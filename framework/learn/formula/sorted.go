package formula

import (
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework/judge/stats"
)

// orderStatistic is a figure that needs its window in order: a quantile, or today's rank.
type orderStatistic struct {
	window int
	level  float64
	isRank bool
}

func sorted(x *node, statistic orderStatistic) *node {
	n := alongBars(fmt.Sprint("sorted ", statistic), reach(statistic.window), nil, finite(x))
	n.order = &statistic
	return n
}

// sortedWindows fills an array for each of some statistics of one window.
func sortedWindows(statistics []orderStatistic) func(*stretch, [][]float64) {
	n := statistics[0].window
	return func(_ *stretch, x [][]float64) {
		values := x[len(statistics)]
		w := newSortedWindow(values, n)
		for k, value := range values {
			leaving := -1
			if n > 0 && k >= n && !math.IsNaN(values[k-n]) {
				leaving = k - n
			}
			below := w.slide(leaving, k)
			for i, statistic := range statistics {
				switch {
				case w.count == 0 || statistic.isRank && math.IsNaN(value):
					x[i][k] = math.NaN()
				case statistic.isRank:
					x[i][k] = (float64(below) + float64(w.ties(k, below)+1)/2) / float64(w.count)
				default:
					x[i][k] = w.quantile(statistic.level)
				}
			}
		}
	}
}

// sortedWindow keeps the values of a moving window in order. A short one is a sorted list. In a long one, moving the
// list's values would take too long, so it is a set of their ranks in the whole series.
type sortedWindow struct {
	series []float64
	count  int
	// list has the window's values in order, or all the series' if there is a set.
	list []float64
	set  stats.RankSet
}

const longestList = 2048

func newSortedWindow(series []float64, n int) sortedWindow {
	if n == 0 || n > len(series) {
		n = len(series)
	}
	if n <= longestList {
		return sortedWindow{series: series, list: make([]float64, n+1)}
	}
	list := slices.DeleteFunc(slices.Clone(series), math.IsNaN)
	slices.Sort(list)
	return sortedWindow{series: series, list: list, set: stats.NewRankSet(len(list))}
}

// countBelow is a binary search with no branch that a processor could mispredict.
func countBelow(sorted []float64, value float64) int {
	below := 0
	for n := len(sorted); n > 0; {
		half := (n + 1) / 2
		isBelow := 0
		if sorted[below+half-1] < value {
			isBelow = 1
		}
		below += half & -isBelow
		n -= half
	}
	return below
}

// slide takes out one bar, unless it is -1, and puts in another. It returns how many values are below the new one.
func (w *sortedWindow) slide(leaving, entering int) (below int) {
	value := w.series[entering]
	enters := !math.IsNaN(value)
	if w.set != nil {
		if leaving >= 0 {
			w.set.Remove(countBelow(w.list, w.series[leaving]))
			w.count--
		}
		rank := countBelow(w.list, value)
		if enters {
			w.set.Add(rank)
			w.count++
		}
		return w.set.Below(rank)
	}
	// Only the values between the gap that one leaves and the place of the other need to move.
	list := w.list[:w.count]
	gap, at := w.count, w.count
	if enters {
		at = countBelow(list, value)
		w.count++
	}
	if leaving >= 0 {
		gap = countBelow(list, w.series[leaving])
		w.count--
	}
	if gap < at {
		at--
		copy(w.list[gap:at], w.list[gap+1:])
	} else {
		copy(w.list[at+1:gap+1], w.list[at:])
	}
	w.list[at] = value
	return at
}

// ties counts the values that equal a bar's, its own among them.
func (w *sortedWindow) ties(bar, below int) int {
	value := w.series[bar]
	if w.set != nil {
		return w.set.Below(countBelow(w.list, value)+1) - below
	}
	if below+1 == w.count || w.list[below+1] != value {
		return 1
	}
	return countBelow(w.list[below:w.count], math.Nextafter(value, math.Inf(1)))
}

func (w *sortedWindow) at(rank int) float64 {
	if w.set != nil {
		rank = w.set.Nth(rank)
	}
	return w.list[rank]
}

// quantile is as stats.Quantile.
func (w *sortedWindow) quantile(level float64) float64 {
	place := float64(w.count-1) * level
	whole := int(place)
	low := w.at(whole)
	return low + (place-float64(whole))*(w.at(min(whole+1, w.count-1))-low)
}
