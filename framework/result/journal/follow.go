package journal

import (
	"maps"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/trade/orders"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// This file makes simulations of what a journal holds, under the backtest's fills and costs.

// asGiven is the backtest from the journal's first day, with the journal's scores.
func asGiven(byStep map[int]*Day, backtest portfolio.Setup) portfolio.Setup {
	m := backtest.Market
	setup := backtest.At(len(m.Calendar) - 1)
	setup.First = slices.Min(slices.Collect(maps.Keys(byStep)))
	setup.Scores = make([][]framework.Score, len(m.Calendar)-setup.First)
	for step, day := range byStep {
		for symbol, series := range m.Series {
			if score, scored := day.Scores[series.Symbol]; scored {
				scores := &setup.Scores[step-setup.First]
				*scores = append(*scores, framework.Score{Symbol: symbol, Value: score})
			}
		}
	}
	return setup
}

// following trades to each day's weights. They have passed the strategy's limits, so only its stops and hedge remain.
func following(byStep map[int]*Day, setup portfolio.Setup) portfolio.Setup {
	f := follower{days: map[framework.Time]*Day{}, symbols: map[string]int{}}
	for symbol, series := range setup.Market.Series {
		f.symbols[series.Symbol] = symbol
	}
	everyDay := spansNights(&setup) // It leaves positions on days with no decision.
	if everyDay {
		setup.Timing = framework.NextOpen
	}
	// A strategy that ranks is asked only where there are scores, even if they are none.
	setup.Scores = make([][]framework.Score, len(setup.Scores))
	for step, day := range byStep {
		hasOrder := slices.ContainsFunc(day.Lines, func(line orders.Line) bool { return line.Order != 0 })
		if step == setup.First || everyDay || day.Rebalance || day.KnewHoldings && hasOrder {
			f.days[setup.Market.Calendar[step]] = day
			setup.Scores[step-setup.First] = []framework.Score{}
		}
	}
	own := setup.Limits
	setup.Limits = portfolio.DefaultLimits
	setup.MaxWeight = new(math.Inf(1))
	setup.Hedge, setup.RiskWindow = own.Hedge, own.RiskWindow
	setup.StopLoss, setup.TakeProfit, setup.TrailingStop = own.StopLoss, own.TakeProfit, own.TrailingStop
	setup.Horizon, setup.Spacing = 1, 1
	setup.Listed = false
	setup.Capital = byStep[setup.First].Equity
	setup.NewStrategy = func() (framework.Strategy, error) { return f, nil }
	return setup
}

// spansNights is true of open-to-close when it holds for several bars. That trades twice in a bar, which a list of
// weights cannot.
func spansNights(setup *portfolio.Setup) bool {
	return setup.Timing == framework.OpenToClose && setup.HoldingBars() > 1
}

type follower struct {
	days    map[framework.Time]*Day
	symbols map[string]int
}

func (follower) Traits() framework.Traits { return framework.Traits{Ranking: true, Whole: true} }

func (f follower) Weights(now *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	day := f.days[now.Time]
	if day == nil {
		return dst, nil
	}
	held := map[int]float64{}
	for _, holding := range now.Holdings() {
		held[holding.Symbol] = holding.Weight
	}
	for _, line := range day.Lines {
		symbol, known := f.symbols[line.Symbol]
		weight := line.Weight
		if line.Order == 0 && held[symbol]*weight > 0 {
			weight = held[symbol]
		}
		if known && weight != 0 {
			dst = append(dst, framework.Weight{Symbol: symbol, Weight: weight})
		}
	}
	return dst, nil
}
