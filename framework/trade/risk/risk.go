// Package risk forecasts the risk of portfolios with a factor model of past returns. The factors are the market,
// the groups, momentum, and the principal components of what those leave.
package risk

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
)

// RefitBars is the number of steps for which one model serves.
const RefitBars = 21

// Model is the covariance of one bar's returns: Loadings × Loadings' + Specific. It has every symbol of the market,
// and gives one that has no past a beta of 1 and a high risk. It is shared, and must not be changed.
type Model struct {
	// Factors is the number of loadings. The factors are rotated to be uncorrelated, with a variance of 1.
	Factors int
	// Specific is, by symbol, the variance that the factors leave. It is above 0.
	Specific []float64
	// Beta is, by symbol, the beta to the equal-weighted universe.
	Beta []float64

	loadings []float64
}

// Loadings are a symbol's returns for one standard deviation of each factor.
func (m *Model) Loadings(symbol int) []float64 {
	return m.loadings[symbol*m.Factors:][:m.Factors:m.Factors]
}

// Variance forecasts that of one bar's return on some weights. The benchmark, as in a hedge, counts as a symbol
// whose specific risk is its own.
func (m *Model) Variance(weights []framework.Weight) float64 {
	exposures := make([]float64, m.Factors)
	specific := 0.0
	for _, w := range weights {
		floats.AddScaled(exposures, w.Weight, m.Loadings(w.Symbol))
		specific += w.Weight * w.Weight * m.Specific[w.Symbol]
	}
	return specific + floats.Dot(exposures, exposures)
}

// Forecaster gives the model that is known at each step. It is for one goroutine, and cheap to make: the models
// are fitted once for a market.
type Forecaster struct {
	market *framework.Market
	groups framework.Field
	fitted int
	model  *Model
}

// New takes each symbol's group, such as its sector. With the zero Field, the model has no factors for groups.
func New(market *framework.Market, groups framework.Field) *Forecaster {
	return &Forecaster{market: market, groups: groups}
}

// At returns a model that is fitted on nothing later than a step's close.
func (f *Forecaster) At(step int) *Model {
	step = lastFit(step)
	if f.model != nil && f.fitted == step {
		return f.model
	}
	var groups []float64
	if f.groups.Values != nil {
		known := f.market.Until(step).Input(f.groups)
		for symbol := range f.market.Series {
			groups = append(groups, known.Value(symbol))
		}
	}
	type key struct {
		step   int
		groups string
	}
	f.fitted = step
	f.model = framework.Shared(f.market, key{step, fmt.Sprint(groups)}, func() *Model {
		return fit(f.market, step, groups)
	})
	return f.model
}

// lastFit is the step of the fit that serves a step.
func lastFit(step int) int {
	if step < RefitBars {
		return step
	}
	return step - step%RefitBars
}
