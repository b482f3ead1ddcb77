package export

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

// mostDrawdowns is how many of an account's are listed.
const mostDrawdowns = 5

// underwater gives each close's fall from the highest so far, as a share of that. The capital counts as a peak.
func underwater(a stats.Account) []float64 {
	falls := make([]float64, len(a.Equity))
	peak := a.Capital
	for i, equity := range a.Equity {
		peak = max(peak, equity)
		falls[i] = 1 - equity/peak
	}
	return falls
}

// drawdown is a result.Drawdown by its places among the closes. It ends at its recovery, or at the last close.
type drawdown struct {
	depth             float64
	peak, trough, end int
	recovered         bool
}

// worstDrawdowns has the deepest first. They do not overlap: one must be made good before the next can start.
func worstDrawdowns(a stats.Account) (worst []drawdown) {
	const rounding = 1e-12 // an idle account's equity moves by no more
	falls := underwater(a)
	for start := 0; start < len(falls); {
		end := start
		for end < len(falls) && falls[end] > rounding {
			end++
		}
		if end > start {
			trough := start + floats.MaxIdx(falls[start:end])
			worst = append(worst, drawdown{
				depth:     falls[trough],
				peak:      max(start-1, 0),
				trough:    trough,
				end:       min(end, len(falls)-1),
				recovered: end < len(falls),
			})
		}
		start = end + 1
	}
	slices.SortStableFunc(worst, func(a, b drawdown) int { return cmp.Compare(b.depth, a.depth) })
	return worst[:min(len(worst), mostDrawdowns)]
}

// listDrawdowns dates the worst, given the time of each close.
func listDrawdowns(a stats.Account, times []framework.Time) (listed []result.Drawdown) {
	for _, d := range worstDrawdowns(a) {
		dated := result.Drawdown{
			Depth:  rounded(d.depth),
			Peak:   times[d.peak],
			Trough: times[d.trough],
			Bars:   d.end - d.peak,
		}
		if d.recovered {
			dated.Recovery = new(times[d.end])
		}
		listed = append(listed, dated)
	}
	return listed
}

// peaksAndTroughs lists the closes that give a curve its shape: its ends, the high and low of each of some equal
// stretches, and the turning points of its worst drawdowns.
func peaksAndTroughs(a stats.Account, stretches int) (bars []int) {
	if len(a.Equity) == 0 {
		return nil
	}
	bars = []int{0, len(a.Equity) - 1}
	start := 0
	for stretch := range slices.Chunk(a.Equity, (len(a.Equity)+stretches-1)/stretches) {
		bars = append(bars, start+floats.MaxIdx(stretch), start+floats.MinIdx(stretch))
		start += len(stretch)
	}
	for _, d := range worstDrawdowns(a) {
		bars = append(bars, d.peak, d.trough, d.end)
	}
	return bars
}
