// Package live sets what a model does in use beside what it did in its backtest.
package live

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/candlebench/candlebench/framework/result"
)

// Usual describes a series of the backtest, such as its returns, well enough to judge a later stretch of any length.
type Usual struct {
	Mean  float64
	Count int
	// Deviations are those of the means of 1, 2, 4, 8... values in a row, so that they allow for any memory.
	Deviations []float64
}

// fewestUsual is the shortest series that shows what is usual.
const fewestUsual = 40

// UsualOf passes over NaN.
func UsualOf(series []float64) Usual {
	means := slices.DeleteFunc(slices.Clone(series), math.IsNaN)
	if len(means) < fewestUsual {
		return Usual{}
	}
	u := Usual{Mean: stat.Mean(means, nil), Count: len(means)}
	for run := 1; run <= u.Count/8; run *= 2 {
		u.Deviations = append(u.Deviations, stat.StdDev(means, nil))
		for i := range len(means) - run {
			means[i] = (means[i] + means[i+run]) / 2
		}
		means = means[:len(means)-run]
	}
	return u
}

// Range is where the mean of n more values lies, but for some chance. It is undefined if the series was too short.
func (u Usual) Range(n int, chance float64) result.Interval {
	if u.Count == 0 || n == 0 {
		return result.Interval{result.Undefined(), result.Undefined()}
	}
	// The deviation goes as a power of the length. Past the longest measured it keeps the last power, or that of
	// independent values if that is nearer to 0.
	doublings := math.Log2(float64(n))
	at := min(int(doublings), len(u.Deviations)-2)
	deviation := u.Deviations[at]
	if deviation > 0 {
		shrinkage := min(1, max(math.Sqrt(0.5), u.Deviations[at+1]/deviation))
		deviation *= math.Pow(shrinkage, doublings-float64(at))
	}
	// Few stretches of that length fit in the backtest, so its mean and its deviation are both uncertain.
	stretches := float64(u.Count) / float64(n)
	t := distuv.StudentsT{Sigma: 1, Nu: max(stretches, 8)}.Quantile(1 - chance/2)
	margin := t * deviation * math.Sqrt(1+1/stretches)
	return result.Interval{result.Figure(u.Mean - margin), result.Figure(u.Mean + margin)}
}

// Standing is a live figure beside the backtest's.
type Standing struct {
	Live     result.Figure `json:"live"`
	Backtest result.Figure `json:"backtest"`
	// Range is where the backtest would have Live lie, for a stretch of Bars.
	Range result.Interval `json:"range"`
	Bars  int             `json:"bars"`
	// Place is below, within or above, or unknown.
	Place string `json:"place"`
}

// The places of a live figure.
const (
	Below   = "below"
	Within  = "within"
	Above   = "above"
	Unknown = "unknown"
)

// Judge sets the mean of some later values, which may hold NaN, against the range that leaves out some chance.
func (u Usual) Judge(later []float64, chance float64) Standing {
	later = slices.DeleteFunc(slices.Clone(later), math.IsNaN)
	s := Standing{
		Live:     result.Figure(stat.Mean(later, nil)),
		Backtest: result.Figure(u.Mean),
		Range:    u.Range(len(later), chance),
		Bars:     len(later),
		Place:    Within,
	}
	if u.Count == 0 {
		s.Backtest = result.Undefined()
	}
	switch {
	case !s.Range[0].Defined():
		s.Place = Unknown
	case s.Live < s.Range[0]:
		s.Place = Below
	case s.Live > s.Range[1]:
		s.Place = Above
	}
	return s
}
