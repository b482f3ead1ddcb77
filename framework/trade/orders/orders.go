// Package orders turns a backtest's last decision into the orders for the next bar.
package orders

import (
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Account is what the user has now.
type Account struct {
	// Holdings is nil if they are not known.
	Holdings []market.Holding
	// Cash includes the proceeds of shorts. If it is nil, the equity is taken to be the config's capital.
	Cash *float64
	// CatchUp asks for the orders that lead to the backtest's positions, even between decisions.
	CatchUp bool
}

// Sheet is the calls, targets and orders as of the last bar.
type Sheet struct {
	Date   framework.Time   `json:"date"`
	Timing framework.Timing `json:"timing"`
	Equity float64          `json:"equity"`
	// Rebalance says that the strategy made a decision on the date. NextRebalance is when it will make the next.
	Rebalance     bool           `json:"rebalance"`
	NextRebalance framework.Time `json:"next_rebalance"`
	// Scored counts the symbols that were scored; Lines has those that are called, wanted or held.
	Scored int    `json:"scored"`
	Lines  []Line `json:"lines"`
}

// Line is one symbol. Shares are as traded, and sized at the last close.
type Line struct {
	Symbol string `json:"symbol"`
	// Score is nil for a symbol that was not scored on the date.
	Score *float64 `json:"score"`
	// Call is 1 for long, -1 for short and 0 for none.
	Call   int     `json:"call"`
	Weight float64 `json:"weight"`
	Price  float64 `json:"price"`
	Held   float64 `json:"held"`
	Target float64 `json:"target"`
	// Order is positive to buy.
	Order float64 `json:"order"`
	// AtClose is a second order, for the next bar's close. Only open-to-close has one.
	AtClose float64 `json:"at_close,omitempty"`
	// StopLoss and TakeProfit are prices for the next bar, or nil. They take the order to fill at Price.
	StopLoss   *float64 `json:"stop_loss,omitempty"`
	TakeProfit *float64 `json:"take_profit,omitempty"`
}

// Make runs the simulation to the last bar and compares what it wants with the account. Scores are centred on neutral.
func Make(
	ctx context.Context, setup portfolio.Setup, neutral float64, account Account, warn func(string),
) (*Sheet, error) {
	m := setup.Market
	sheet := &Sheet{Date: m.Calendar[len(m.Calendar)-1], Timing: setup.Timing, Equity: setup.Capital, Lines: []Line{}}
	lines, err := holdingLines(m, account.Holdings, setup.EverHedged())
	if err != nil {
		return nil, err
	}
	if account.Cash != nil {
		sheet.Equity = *account.Cash
		for _, line := range lines {
			sheet.Equity += line.Held * line.Price
		}
	}
	if account.Cash == nil && account.Holdings != nil {
		warn(fmt.Sprintf("No --cash was given, so the orders are sized for the config's capital of %.0f, "+
			"whatever the holdings are worth.", sheet.Equity))
	}
	if sheet.Equity <= 0 {
		return nil, framework.Inputf("the cash and holdings are worth %.2f; --cash must include the proceeds of shorts",
			sheet.Equity)
	}
	var actual *portfolio.Actual
	if account.Holdings != nil {
		actual = &portfolio.Actual{Account: framework.Account{Equity: sheet.Equity, Cash: sheet.Equity}}
		actual.CatchUp = account.CatchUp
		for symbol, line := range lines {
			worth := line.Held * line.Price
			actual.Cash -= worth
			if symbol == len(m.Series) {
				actual.Hedge = worth / sheet.Equity
			} else if worth != 0 {
				actual.Holdings = append(actual.Holdings, framework.Weight{
					Symbol: symbol,
					Weight: worth / sheet.Equity,
				})
			}
		}
	}
	plan, err := portfolio.Targets(ctx, setup, actual)
	if err != nil {
		return nil, err
	}
	sheet.Rebalance, sheet.NextRebalance = plan.Decides, plan.NextDecision
	warnOfHoldDay(plan, lines, actual != nil, warn)
	for _, score := range setup.Scores[len(setup.Scores)-1] {
		lines[score.Symbol].Score = new(score.Value + neutral)
		lines[score.Symbol].Call = int(score.Call)
		sheet.Scored++
	}
	setup = setup.At(len(m.Calendar) - 1)
	for symbol, line := range lines {
		target := plan.Targets[symbol]
		line.Weight = target.Weight
		line.StopLoss, line.TakeProfit = ifSet(target.StopLoss), ifSet(target.TakeProfit)
		wanted := target.Weight * sheet.Equity / line.Price
		line.Target = setup.WholeLots(wanted) + 0
		isKept := math.Abs(wanted-line.Held) < 1e-9*math.Abs(line.Held)
		if isKept || line.Target != 0 && setup.TooSmall((line.Target-line.Held)*line.Price) {
			line.Target = line.Held
		}
		line.Order = line.Target - line.Held
		line.AtClose = 0 - setup.WholeLots(target.Closing*line.Target)
		if line.Call == 0 && line.Weight == 0 && line.Held == 0 {
			continue
		}
		if bars := m.Instrument(symbol).Bars; bars[len(bars)-1].Time < sheet.Date {
			warn(fmt.Sprintf("%s has no bar since %v, so its order is sized at that price, "+
				"and rests on its call of then.", line.Symbol, bars[len(bars)-1].Time))
		}
		sheet.Lines = append(sheet.Lines, line)
	}
	return sheet, nil
}

func ifSet(price float64) *float64 {
	if math.IsNaN(price) {
		return nil
	}
	return &price
}

// warnOfHoldDay explains any orders, or the lack of them, on a date with no decision.
func warnOfHoldDay(plan *portfolio.Plan, lines []Line, knowsHoldings bool, warn func(string)) {
	var astray []string
	for symbol, line := range lines {
		if plan.Targets[symbol].Astray {
			astray = append(astray, line.Symbol)
		}
	}
	switch {
	case plan.Late:
		warn("A holiday made the bar before the last of its period, so the backtest has rebalanced already, " +
			"and these orders catch up with it. To be on time, list coming holidays in market.holidays.")
	case !plan.Decides && !knowsHoldings:
		warn("No --holdings were given, so the orders build the backtest's positions from nothing.")
	case astray != nil:
		warn(fmt.Sprintf("Your holdings are far from the backtest's in %s. They are left until the next rebalance; "+
			"--catch-up trades them now.", framework.Some(astray)))
	}
}

// holdingLines has a line for each symbol, and then for any benchmark.
func holdingLines(m *framework.Market, holdings []market.Holding, hedged bool) ([]Line, error) {
	var lines []Line
	for symbol := 0; symbol <= len(m.Series) && m.Instrument(symbol) != nil; symbol++ {
		series := m.Instrument(symbol)
		lines = append(lines, Line{Symbol: series.Symbol, Price: series.Bars[len(series.Bars)-1].Close})
	}
	symbols := market.NewSymbols(m)
	for _, holding := range holdings {
		symbol, known := symbols.Find(holding.Symbol)
		if m.Benchmark != nil && holding.Symbol == m.Benchmark.Symbol && (hedged || !known) {
			symbol, known = len(m.Series), true
		}
		if !known {
			return nil, framework.Inputf("%s: the market has no prices for %q, so it cannot be valued; "+
				"correct the symbol, or leave it out", holding.Source, holding.Symbol)
		}
		lines[symbol].Held += holding.Shares
	}
	return lines, nil
}

// CheckLastBar refuses a market whose latest bar many symbols lack, as after a download that stopped half way,
// unless they keep another calendar. Their orders would be a day old.
func CheckLastBar(m *framework.Market) error {
	const lately = 5
	last := len(m.Calendar) - 1
	var present, absent []framework.Series
	for _, series := range m.Series {
		if end := int(series.Bars[len(series.Bars)-1].Step); end == last {
			present = append(present, series)
		} else if end >= last-lately {
			absent = append(absent, series)
		}
	}
	all := len(present) + len(absent)
	if len(absent) <= max(1, all/5) || onHoliday(m, absent, present) {
		return nil
	}
	return framework.Inputf("only %d of %d symbols have a bar on %v; finish updating the data, "+
		"set market.to to an earlier date, or pass --halted if the others did not trade",
		len(present), all, m.Calendar[last])
}

// onHoliday reports whether the symbols that lack the last bar are of another exchange than those that have it:
// they have other suffixes, or it is a weekend, or they have been away together before.
func onHoliday(m *framework.Market, absent, present []framework.Series) bool {
	suffix := func(s framework.Series) string { return path.Ext(s.Symbol) }
	sharesSuffix := slices.ContainsFunc(absent, func(a framework.Series) bool {
		return slices.ContainsFunc(present, func(p framework.Series) bool { return suffix(a) == suffix(p) })
	})
	day := m.Calendar[len(m.Calendar)-1].UTC().Weekday()
	if !sharesSuffix || (day == time.Saturday || day == time.Sunday) && !tradesOn(absent, day) {
		return true
	}
	listed := make([]int, len(m.Calendar))
	away := make([]int, len(m.Calendar))
	for _, series := range absent {
		for i := 1; i < len(series.Bars); i++ {
			listed[series.Bars[i].Step]++
			for step := series.Bars[i-1].Step + 1; step < series.Bars[i].Step; step++ {
				away[step]++
			}
		}
	}
	for step := range away {
		if away[step] > 1 && away[step] > 4*listed[step] {
			return true
		}
	}
	return false
}

func tradesOn(all []framework.Series, day time.Weekday) bool {
	return slices.ContainsFunc(all, func(s framework.Series) bool {
		return slices.ContainsFunc(s.Bars, func(b framework.Bar) bool { return b.Time.UTC().Weekday() == day })
	})
}

// Staleness says why the market is too old to trade on, or is "" if it is not.
func Staleness(m *framework.Market, now time.Time) string {
	last := m.Calendar[len(m.Calendar)-1]
	next := m.TimeOf(len(m.Calendar))
	// A daily bar is stamped at the start of its date, and is complete everywhere by the middle of the next.
	due := next + (next - last)
	if !m.Intraday() {
		due = next + 3*framework.Day/2
	}
	if framework.Time(now.Unix()) <= due {
		return ""
	}
	return fmt.Sprintf("The data is stale: its last bar is of %v, and there should be one of %v by now. "+
		"These orders were for that bar.", last, next)
}
