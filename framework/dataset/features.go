package dataset

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// Features is the config's features section.
type Features struct {
	Window   int    `json:"window" min:"1" max:"1000" help:"bars in a sample"`
	Encoding string `json:"encoding" choices:"standardised" help:"standardised: adjusted open, high, low and close, less the window's mean, over its standard deviation"`
}

// DefaultFeatures are the papers' features.
var DefaultFeatures = Features{Window: 20, Encoding: "standardised"}

// Layout is the shape of the samples that the features give.
func (f Features) Layout() framework.Layout {
	return framework.Layout{Encoding: f.Encoding, Channels: []string{"open", "high", "low", "close"}, Window: f.Window}
}

// flatSpread is the standard deviation, relative to the price, below which float32 holds only rounding.
const flatSpread = 3e-7

// encode fills a symbol's table rows, and calls sample for each bar that ends a full window.
func (f Features) encode(bars []framework.Bar, table []float32, sample func(bar int, shift, scale float32)) {
	type moments struct{ sum, squares float64 }
	perBar := make([]moments, len(bars))
	for i := range bars {
		bar := &bars[i]
		for channel, price := range [...]float64{bar.Open, bar.High, bar.Low, bar.Close} {
			value := float32(price * bar.Factor)
			table[4*i+channel] = value
			perBar[i].sum += float64(value)
			perBar[i].squares += float64(value) * float64(value)
		}
		if i+1 < f.Window {
			continue
		}
		// Summed afresh each time: a running sum would carry rounding from years of other price levels.
		var window moments
		for _, m := range perBar[i+1-f.Window : i+1] {
			window.sum += m.sum
			window.squares += m.squares
		}
		n := float64(4 * f.Window)
		mean := window.sum / n
		scale := 0.0
		if spread := math.Sqrt(window.squares/n - mean*mean); spread > flatSpread*mean {
			scale = 1 / spread
		}
		sample(i, float32(mean), float32(scale))
	}
}
