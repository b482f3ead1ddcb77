package export

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result"
)

// extremes returns the calls that made most, or with a sign of -1 lost most. One move is shown only once.
func (r run) extremes(model int, sign float64) (episodes []result.Episode) {
	const count = 3
	grid := r.Predictions.Grid
	calls, trading := r.Calls[model], r.TradingOf(model)
	horizon := int32(trading.LongestHolding())
	var taken []int32
	shown := func(row int32) bool {
		for _, other := range taken {
			apart := grid.Steps[other] - grid.Steps[row]
			if grid.Symbols[other] == grid.Symbols[row] && max(apart, -apart) < horizon {
				return true
			}
		}
		return false
	}
	for range count {
		best, most := -1, 0.0
		for i, call := range calls {
			if sign*call.Earned > most && !shown(call.Row) {
				best, most = i, sign*call.Earned
			}
		}
		if best < 0 {
			break
		}
		taken = append(taken, calls[best].Row)
		then := trading.At(int(grid.Steps[calls[best].Row]))
		episodes = append(episodes, r.episode(calls[best], then.HoldingBars()))
	}
	return episodes
}

func (r run) episode(call experiment.Call, holding int) result.Episode {
	const before, after, mostCandles = 15, 3, 30
	grid := r.Predictions.Grid
	series := r.Market.Series[grid.Symbols[call.Row]]
	at := int(grid.Bars[call.Row])
	signal := series.Bars[at]
	enter, leave := r.Config.Execution.Timing.Points(holding)
	from := max(0, at-before)
	bars := series.Bars[from:min(len(series.Bars), at+leave.Ahead+after+1)]
	group := (len(bars) + mostCandles - 1) / mostCandles

	e := result.Episode{Symbol: series.Symbol, Date: signal.Time, Side: call.Side, Return: rounded(call.Earned)}
	for i, point := range []framework.Point{enter, leave} {
		edge, _ := series.Search(int(signal.Step) + point.Ahead)
		if !point.Open {
			edge++
		}
		e.Held[i] = float64(edge-from)/float64(group) - 0.5
	}
	for merged := range slices.Chunk(bars, group) {
		var prices []float64
		for _, b := range merged {
			scale := 100 * b.Factor / (signal.Close * signal.Factor)
			prices = append(prices, b.Open*scale, b.High*scale, b.Low*scale, b.Close*scale)
		}
		e.Candles = append(e.Candles, [4]result.Figure{
			rounded(prices[0]), rounded(slices.Max(prices)), rounded(slices.Min(prices)), rounded(last(prices)),
		})
	}
	return e
}
