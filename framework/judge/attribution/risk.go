package attribution

import (
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Variance forecasts that of one bar's return on some weights, from nothing later than a step's close.
type Variance func(step int, weights []framework.Weight) float64

// Forecasts sets the risk of each bar's holdings against what they made before costs, until the next bar's orders.
type Forecasts struct {
	// Volatilities and Returns have a value for each step, which is NaN if nothing was held.
	Volatilities, Returns []float64

	variance Variance
	weights  []framework.Weight
	// base is what the latest weights are shares of.
	base float64
}

// NewForecasts returns some that have seen no span.
func NewForecasts(variance Variance) *Forecasts { return &Forecasts{variance: variance} }

// Watch adds a span. It is for portfolio.Setup.Watch.
func (f *Forecasts) Watch(span *portfolio.Span) {
	if !span.Overnight {
		f.forecast(span)
	}
	if len(f.Returns) == 0 {
		return
	}
	for _, h := range span.Holdings {
		f.Returns[len(f.Returns)-1] += h.Profit / f.base
	}
}

func (f *Forecasts) forecast(span *portfolio.Span) {
	f.base = span.Base
	f.weights = f.weights[:0]
	for _, h := range span.Holdings {
		if h.Value != 0 && f.base > 0 {
			f.weights = append(f.weights, framework.Weight{Symbol: h.Symbol, Weight: h.Value / f.base})
		}
	}
	volatility, made := math.NaN(), math.NaN()
	if len(f.weights) > 0 {
		volatility, made = math.Sqrt(f.variance(span.Step-1, f.weights)), 0
	}
	f.Volatilities = append(f.Volatilities, volatility)
	f.Returns = append(f.Returns, made)
}

// Measure is nil if under two bars had holdings. With z for each return over its forecast volatility,
//
//	Ratio = √mean(z²)
//
// Its interval is the root of that of the mean, which allows for the spells in which volatility comes.
func (f *Forecasts) Measure(barsPerYear float64) *result.Risk {
	var forecast, realised float64
	squares := slices.Grow([]float64(nil), len(f.Returns))
	for i, volatility := range f.Volatilities {
		if r := f.Returns[i]; volatility > 0 {
			forecast += volatility * volatility
			realised += r * r
			squares = append(squares, r*r/(volatility*volatility))
		}
	}
	if len(squares) < 2 {
		return nil
	}
	root := func(x result.Figure) result.Figure { return result.Figure(math.Sqrt(max(0, float64(x)))) }
	mean := stats.SerialMean(squares).Measured()
	return &result.Risk{
		Bars:     len(squares),
		Forecast: root(stats.Ratio(forecast*barsPerYear, float64(len(squares)))),
		Realised: root(stats.Ratio(realised*barsPerYear, float64(len(squares)))),
		Ratio: result.Measured{
			Value:    root(mean.Value),
			Interval: result.Interval{root(mean.Interval[0]), root(mean.Interval[1])},
		},
	}
}
