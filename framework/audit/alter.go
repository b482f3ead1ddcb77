package audit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// scramble gives every bar after a step other prices and another volume, and leaves the rest as they are.
func scramble(market *framework.Market, cut int, seed uint64) *framework.Market {
	return alter(market, seed, func(bars []framework.Bar, random *rand.Rand) {
		first, _ := framework.Series{Bars: bars}.Search(cut + 1)
		reflect(bars, first, func() bool { return true })
		for i := first; i < len(bars); i++ {
			b, by := &bars[i], math.Exp(0.02*random.NormFloat64())
			b.Open, b.High, b.Low, b.Close, b.Volume = b.Open*by, b.High*by, b.Low*by, b.Close*by, b.Volume*(0.5+random.Float64())
		}
	})
}

// mirror turns each bar upside down, or not, at random. That shuffles the labels and keeps the prices true to them,
// so that nothing can be predicted, whether or not a model learns.
func mirror(market *framework.Market, seed uint64) *framework.Market {
	return alter(market, seed, func(bars []framework.Bar, random *rand.Rand) {
		reflect(bars, 0, func() bool { return random.IntN(2) == 0 })
	})
}

// reflect rebuilds the bars from first on, each moving from the previous close as it did, or in the opposite way.
func reflect(bars []framework.Bar, first int, flip func() bool) {
	first = max(first, 1)
	if first >= len(bars) {
		return
	}
	was := bars[first-1].Close * bars[first-1].Factor
	now := was
	for i := first; i < len(bars); i++ {
		b, flipped := &bars[i], flip()
		move := func(price float64) float64 {
			if flipped {
				return now * was / (price * b.Factor * b.Factor)
			}
			return now / was * price
		}
		adjusted, high, low := b.Close*b.Factor, move(b.High), move(b.Low)
		b.Open, b.High, b.Low, b.Close = move(b.Open), max(high, low), min(high, low), move(b.Close)
		was, now = adjusted, b.Close*b.Factor
	}
}

func alter(market *framework.Market, seed uint64, change func([]framework.Bar, *rand.Rand)) *framework.Market {
	copied := func(series framework.Series) framework.Series {
		series.Bars = slices.Clone(series.Bars)
		change(series.Bars, rand.New(rand.NewPCG(seed, framework.Seed(series.Symbol))))
		return series
	}
	altered := &framework.Market{
		Name: market.Name, Calendar: market.Calendar, BarsPerYear: market.BarsPerYear, Synthetic: market.Synthetic, CloseOnly: market.CloseOnly, AsTraded: market.AsTraded,
	}
	for _, series := range market.Series {
		altered.Series = append(altered.Series, copied(series))
	}
	if market.Benchmark != nil {
		altered.Benchmark = new(copied(*market.Benchmark))
	}
	return altered
}
