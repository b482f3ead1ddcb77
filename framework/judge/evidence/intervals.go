package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
)

// Each figure with an interval is a function of the sums of these series, so one resampling serves them all.
const (
	bars = iota
	excess
	squares
	growth
	grossGrowth
	turnover
	earned
	calls
	seriesCount
)

// intervals gives four of a model's figures their 95% intervals, by the stationary bootstrap. With n bars,
//
//	Sharpe       = √barsPerYear · mean / sd, of the excess returns
//	CAGR         = exp(barsPerYear · Σ ln(1+r) / n) - 1
//	MeanBPS      = Σ what the calls earned / calls, in basis points
//	BreakEvenBPS = 10,000 · Σ ln(1 + r before costs) / Σ turnover
//
// An additive account sums its returns r in place of their logs, and its CAGR is (1 + Σ r)^(barsPerYear/n) - 1.
// The intervals are undefined for fewer than leastBars bars.
func (w *weigher) intervals(subject *Subject, into *result.Evidence) {
	account := subject.Account
	barsPerYear := w.Market.BarsPerYear
	periods := len(account.Equity) - 1
	var columns [][]float64
	if periods >= leastBars {
		columns = w.series(subject, periods)
	}
	measure := w.resample(columns, excess, earned)
	into.Sharpe = measure(subject.Portfolio.Sharpe, func(s []float64) float64 {
		return sharpeOfSums(s, barsPerYear)
	})
	into.CAGR = measure(subject.Portfolio.CAGR, func(s []float64) float64 {
		if account.Additive {
			return math.Pow(max(0, 1+s[growth]), barsPerYear/s[bars]) - 1
		}
		return math.Expm1(s[growth] * barsPerYear / s[bars])
	})
	into.MeanBPS = measure(subject.MeanBPS, func(s []float64) float64 { return s[earned] / s[calls] })
	into.BreakEvenBPS = measure(subject.Portfolio.BreakEvenBPS, func(s []float64) float64 {
		return 1e4 * s[grossGrowth] / s[turnover]
	})
}

// measurer gives a value the interval of a formula of the series' sums.
type measurer func(value result.Figure, formula func(sums []float64) float64) result.Measured

// resample draws blocks of rows that are long enough for each of the serial columns. With no columns, every interval is
// undefined.
func (w *weigher) resample(columns [][]float64, serial ...int) measurer {
	var resampled [][]float64
	widening := 1.0
	totals := make([]float64, seriesCount)
	if columns != nil {
		var series [][]float64
		for _, j := range serial {
			series = append(series, columns[j])
		}
		resampling := w.bootstrap(series...)
		resampled = resampling.Sums(columns)
		widening = resampling.Widening(len(columns[0]))
		for j, column := range columns {
			totals[j] = floats.Sum(column)
		}
	}
	return func(value result.Figure, formula func(sums []float64) float64) result.Measured {
		// The break-even's formula is a first-order one, so the interval is moved to surround the simulated figure.
		centre := formula(totals)
		values := make([]float64, len(resampled))
		for i, sums := range resampled {
			values[i] = float64(value) + widening*(formula(sums)-centre)
		}
		return result.Measured{Value: value, Interval: stats.PercentileInterval(values)}
	}
}

// sharpeOfSums reads the sums of the series bars, excess and squares.
func sharpeOfSums(s []float64, barsPerYear float64) float64 {
	variance := (s[squares] - s[excess]*s[excess]/s[bars]) / (s[bars] - 1)
	return math.Sqrt(barsPerYear) * s[excess] / s[bars] / math.Sqrt(variance)
}

// informationRatio is the Sharpe ratio of a lead over the benchmark, with its interval. The lead has a resampling of
// its own, since it lacks the bars that the benchmark does.
func (w *weigher) informationRatio(lead []float64, barsPerYear float64) *result.Measured {
	var columns [][]float64
	if len(lead) >= leastBars {
		columns = [][]float64{
			bars:    grouped(slices.Repeat([]float64{1}, len(lead))),
			excess:  grouped(lead),
			squares: grouped(floats.MulTo(make([]float64, len(lead)), lead, lead)),
		}
	}
	measure := w.resample(columns, excess)
	return new(measure(stats.Sharpe(lead, barsPerYear), func(s []float64) float64 {
		return sharpeOfSums(s, barsPerYear)
	}))
}

// series returns the columns to resample, with a row for each bar or group of bars.
func (w *weigher) series(subject *Subject, periods int) [][]float64 {
	account := subject.Account
	columns := make([][]float64, seriesCount)
	for j := range columns {
		columns[j] = make([]float64, periods)
	}
	compound := math.Log1p
	if account.Additive {
		compound = func(r float64) float64 { return r }
	}
	gross := account.GrossReturns()
	copy(columns[excess], account.Excess())
	for i, r := range account.Returns() {
		columns[growth][i] = compound(r)
		columns[grossGrowth][i] = compound(gross[i])
	}
	for i := range periods {
		columns[bars][i] = 1
		columns[squares][i] = columns[excess][i] * columns[excess][i]
		columns[turnover][i] = account.Steps[i+1].Turnover
	}
	bps, steps := subject.Earned(dataset.Range{From: w.First, To: w.First + periods})
	for i, step := range steps {
		columns[earned][int(step)-w.First] += bps[i]
		columns[calls][int(step)-w.First]++
	}
	for j := range columns {
		columns[j] = grouped(columns[j])
	}
	return columns
}
