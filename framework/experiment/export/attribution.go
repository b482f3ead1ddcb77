package export

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework/result"
)

// forRisk has a quarter of the usual window, since a volatility needs fewer bars than a mean, and changes faster.
func (t timeline) forRisk() timeline {
	t.window = max(leastWindow, t.window/4)
	return t
}

// addAttribution gives a model the series of its sources of return, and of its risk.
func (r run) addAttribution(f *result.Featured, model int, t timeline) {
	diagnostics := r.Diagnostics[model]
	for _, part := range diagnostics.Parts {
		sums := append([]float64{0}, part.Value...)
		f.Parts.Add(part.Name, t.thin(t.from(r.First, floats.CumSum(sums, sums)), last))
	}
	if risk := diagnostics.Risk; risk != nil {
		yearly := func(n, _, squares float64) float64 { return math.Sqrt(max(0, squares) / n * r.Market.BarsPerYear) }
		f.ForecastRisk = t.forRisk().rolling(risk.Volatilities, yearly)
		f.RealisedRisk = t.forRisk().rolling(risk.Returns, yearly)
	}
}
