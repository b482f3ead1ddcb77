package risk

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// Bias compares a portfolio's returns with the risk that was forecast for them. An optimiser seeks out whatever risk
// the model has missed, so its forecasts need this check. The zero value is ready for use.
type Bias struct {
	weights  []framework.Weight
	variance float64
	step     int
	// squares is a fading sum of squared standard returns, and count is their fading number.
	squares, count float64
}

// Expect notes the weights chosen at a step, and the variance forecast for a bar. It keeps the slice.
func (b *Bias) Expect(weights []framework.Weight, variance float64, step int) {
	b.weights, b.variance, b.step = weights, variance, step
}

// Measure takes in what the last weights have earned up to a later step. It returns realised over forecast volatility.
func (b *Bias) Measure(history framework.History, step int) float64 {
	const memoryBars, priorCount, mostSquare = 250, 10, 25
	if bars := step - b.step; b.variance > 0 {
		earned := 0.0
		for _, w := range b.weights {
			series := framework.Series{Bars: history.Bars(w.Symbol, bars+1)}
			if after, _ := series.Search(b.step + 1); after > 0 {
				earned += w.Weight * series.Bars[len(series.Bars)-1].ReturnFrom(&series.Bars[after-1])
			}
		}
		kept := math.Exp2(-float64(bars) / memoryBars)
		b.squares = kept*b.squares + min(mostSquare, earned*earned/(b.variance*float64(bars)))
		b.count = kept*b.count + 1
		b.variance = 0
	}
	return math.Sqrt((priorCount + b.squares) / (priorCount + b.count))
}
