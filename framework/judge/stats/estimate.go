package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/candlebench/candlebench/framework/result"
)

// Estimate is a statistic, with what is needed to judge its error. To first order, that error is a sum with one term,
// or share, for each step. The samples of one step move together, so it is steps that are taken as independent, and
// only those that are more than Lags apart.
type Estimate struct {
	Value  result.Figure
	ByStep []float64
	Lags   int
}

// Error is the standard error, √NeweyWest(ByStep, Lags), in the units of Value.
// It is undefined if Value is, or if there is no variation to judge it from.
func (e Estimate) Error() result.Figure {
	// Rounding leaves a trace of variance where there is none, as when all samples share one step.
	if variance := NeweyWest(e.ByStep, e.Lags); variance > 1e-24 && e.Value.Defined() {
		return result.Figure(math.Sqrt(variance))
	}
	return result.Undefined()
}

// NeweyWest is the variance of the sum of a series of terms x whose mean is zero (Newey and West, 1987):
//
//	Σ x[i]² + 2 Σ (1 - j/(lags+1)) Σ x[i]·x[i-j],   j from 1 to lags
//
// That is the sum of the squares of the sums of every lags+1 neighbours, over lags+1, which takes one pass.
// It is 0 if there are no terms.
func NeweyWest(terms []float64, lags int) float64 {
	var window, squares float64
	for i := range len(terms) + lags {
		if i < len(terms) {
			window += terms[i]
		}
		if i > lags {
			window -= terms[i-lags-1]
		}
		squares += window * window
	}
	return squares / float64(lags+1)
}

// OverlapLags is the number of lags for returns that span a horizon. They overlap for horizon - 1 steps, but
// the weights of NeweyWest on so few lags would lose nearly a third of the variance.
func OverlapLags(horizon int) int { return 2 * (horizon - 1) }

// Z is (Value - from) / Error. It is undefined if Error is.
func (e Estimate) Z(from result.Figure) result.Figure { return (e.Value - from) / e.Error() }

// Plus is the estimate of e + weight × other, for two estimates on one calendar.
func (e Estimate) Plus(weight float64, other Estimate) Estimate {
	sum := make([]float64, max(len(e.ByStep), len(other.ByStep)))
	copy(sum, e.ByStep)
	floats.AddScaled(sum[:len(other.ByStep)], weight, other.ByStep)
	return Estimate{e.Value + result.Figure(weight)*other.Value, sum, max(e.Lags, other.Lags)}
}

// student is the distribution of Z, which has fat tails when few steps carry the error. For k such steps, at least 2,
// it is Student's, with the scale √(k/(k-1)) and max(1, (k-1)/(⌊Lags/2⌋+1)) degrees of freedom.
func (e Estimate) student() distuv.StudentsT {
	steps := max(2, float64(floats.Count(func(share float64) bool { return share != 0 }, e.ByStep)))
	return distuv.StudentsT{Sigma: math.Sqrt(steps / (steps - 1)), Nu: max(1, (steps-1)/float64(e.Lags/2+1))}
}

// Measured adds the 95% interval, Value ± t·Error, where t is the 97.5% quantile of Student's distribution for the
// steps that carry the error. The interval is undefined if Error is.
func (e Estimate) Measured() result.Measured {
	margin := result.Figure(e.student().Quantile(0.975)) * e.Error()
	return result.Measured{Value: e.Value, Interval: result.Interval{e.Value - margin, e.Value + margin}}
}

// Above is the one-sided p-value for the truth being above a value: the chance that Student's distribution exceeds
// Z(value). It is undefined if Error is.
func (e Estimate) Above(value result.Figure) result.Figure {
	if z := e.Z(value); z.Defined() {
		return result.Figure(e.student().Survival(float64(z)))
	}
	return result.Undefined()
}

// Differs is the two-sided p-value for the truth not being zero: twice the chance of exceeding |Z(0)|.
// It is undefined if Error is.
func (e Estimate) Differs() result.Figure {
	// Taken from the upper tail, since one less a value near one loses a small p.
	e.Value = result.Figure(math.Abs(float64(e.Value)))
	return 2 * e.Above(0)
}

// Mean estimates Σ x / n, for values x that fall on the given steps, in order, and each span a horizon.
// A step's share of the error is Σ (x - mean) / n over its own values. It is undefined if there are no values.
func Mean(values []float64, steps []int32, horizon int) Estimate {
	if len(values) == 0 {
		return Estimate{Value: result.Undefined()}
	}
	mean := stat.Mean(values, nil)
	byStep := make([]float64, steps[len(steps)-1]+1)
	for i, value := range values {
		byStep[steps[i]] += (value - mean) / float64(len(values))
	}
	return Estimate{result.Figure(mean), byStep, OverlapLags(horizon)}
}

// SerialMean estimates Σ x / n for a series with one value a step. Its lags are twice the BlockLength, or the usual
// number if that is more, so that they grow with the memory of the series. It is undefined for fewer than two values.
func SerialMean(series []float64) Estimate {
	if len(series) < 2 {
		return Estimate{Value: result.Undefined()}
	}
	mean := stat.Mean(series, nil)
	lags := max(usualLags(len(series)), int(2*BlockLength(series)))
	e := Estimate{Value: result.Figure(mean), ByStep: make([]float64, len(series)), Lags: lags}
	for i, value := range series {
		e.ByStep[i] = (value - mean) / float64(len(series))
	}
	return e
}

// SharpeEstimate estimates the yearly Sharpe ratio of returns, the first of which falls on the given step. Its error
// is by the delta method, which allows for skew and fat tails. The share of a return r is
//
//	√barsPerYear · (z - (mean/sd)·(z² - 1)/2) / n,   z = (r - mean) / sd
//
// It is undefined if Sharpe is.
func SharpeEstimate(returns []float64, first int, barsPerYear float64) Estimate {
	n := float64(len(returns))
	e := Estimate{Sharpe(returns, barsPerYear), make([]float64, first+len(returns)), usualLags(len(returns))}
	if e.Value.Defined() {
		mean, spread := stat.MeanStdDev(returns, nil)
		for i, r := range returns {
			z := (r - mean) / spread
			e.ByStep[first+i] = math.Sqrt(barsPerYear) * (z - mean/spread/2*(z*z-1)) / n
		}
	}
	return e
}

// usualLags is ⌊4·(n/100)^(2/9)⌋, Newey and West's (1994) rule of thumb for a series of n returns.
func usualLags(n int) int { return int(4 * math.Pow(float64(n)/100, 2.0/9)) }

// Alpha estimates the intercept of the least-squares line of returns r on a benchmark's b, as a return for one bar:
//
//	alpha = mean(r) - Beta·mean(b)
//
// A step's share of the error is its residual times (1 - mean(b)·(b - mean(b))/v) / n, where v is the variance of b
// with the divisor n. It is undefined for fewer than three returns, and if Beta is.
func Alpha(returns, benchmark []float64) Estimate {
	if len(returns) < 3 {
		return Estimate{Value: result.Undefined()}
	}
	beta := float64(Beta(returns, benchmark))
	n := float64(len(returns))
	mean, variance := stat.PopMeanVariance(benchmark, nil)
	alpha := stat.Mean(returns, nil) - beta*mean
	e := Estimate{result.Figure(alpha), make([]float64, len(returns)), usualLags(len(returns))}
	for i, r := range returns {
		e.ByStep[i] = (r - alpha - beta*benchmark[i]) * (1 - mean*(benchmark[i]-mean)/variance) / n
	}
	return e
}
