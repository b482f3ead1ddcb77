package features

import (
	"math"

	"github.com/candlebench/candlebench/framework"
)

// The encodings of adjusted prices.
const (
	Standardised = "standardised" // open, high, low and close, less the window's mean, over its standard deviation
	Close        = "close"        // the same for the close alone
	Returns      = "returns"      // each price over the previous close, less 1, over the window's root mean square
	Differences  = "differences"  // each price less the same one of the previous bar, scaled likewise
	None         = "none"         // no price channels
)

// flatSpread is the standard deviation, relative to the price, below which float32 holds only rounding.
const flatSpread = 3e-7

func adjusted(bar *framework.Bar) [4]float64 {
	return [4]float64{bar.Open * bar.Factor, bar.High * bar.Factor, bar.Low * bar.Factor, bar.Close * bar.Factor}
}

// encode gives the price channels of each of a symbol's bars, and gives each bar the shift and scale of the window that
// it ends. A flat window has the scale 0, and so reads as zeros.
func (s Settings) encode(bars []framework.Bar, prices int) (rows, shifts, scales []float32) {
	rows = make([]float32, len(bars)*prices)
	shifts = make([]float32, len(bars))
	scales = make([]float32, len(bars))
	type moments struct{ sum, squares float64 }
	perBar := make([]moments, len(bars))
	centred := s.Reach() == s.Window
	for i := range bars {
		values := adjusted(&bars[i])
		unit := bars[i].Close * bars[i].Factor
		if !centred {
			before := adjusted(&bars[max(i-1, 0)])
			for j := range values {
				if s.Encoding == Returns {
					values[j] = values[j]/before[3] - 1
					unit = 1
				} else {
					values[j] -= before[j]
				}
			}
		}
		for j, value := range values[4-prices:] {
			rows[i*prices+j] = float32(value)
			stored := float64(float32(value))
			perBar[i].sum += stored
			perBar[i].squares += stored * stored
		}
		if i+1 < s.Window {
			continue
		}
		// Summed afresh each time: a running sum would carry rounding from years of other price levels.
		var window moments
		for _, m := range perBar[i+1-s.Window : i+1] {
			window.sum += m.sum
			window.squares += m.squares
		}
		n := float64(prices * s.Window)
		mean := 0.0
		if centred {
			mean = window.sum / n
		}
		if spread := math.Sqrt(window.squares/n - mean*mean); spread > flatSpread*unit {
			scales[i] = float32(1 / spread)
		}
		shifts[i] = float32(mean)
	}
	return rows, shifts, scales
}
