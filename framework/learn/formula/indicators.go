package formula

import (
	"slices"
	"strings"
	"sync"

	"github.com/candlebench/candlebench/framework/learn/candle"
)

// The built-in indicators are about 1 in size, and 0 when they say nothing. Each starts from a symbol's first bar with
// whatever history there is. A divisor below 1e-9 is only rounding.
var indicatorTexts = []string{
	"_price = Log($close)",
	"_return = Log($close / Ref($close, 1))",
	// Wilder's mean over 20.5 bars is an exponential one with a span of 40.
	"_risk = Sqrt(Wilder(_return ** 2, 20.5))",
	"_perRisk = If(_risk >= 1e-9, 1 / _risk, 0)",
	"_body = Log($raw_close / $raw_open)",
	"return = IfMissing(_return, 0) * _perRisk",
	"body = _body * _perRisk",
	"gap = (IfMissing(_return, 0) - _body) * _perRisk",
	"volatility = If(_risk > 0, 2 * Log(_risk / 0.02), 0)",
	"range = " + unusual("($raw_high / $raw_low - 1)"),
	"volume = " + unusual("(IfMissing($raw_volume, 0) / $factor)"),
	"_height = $raw_high - $raw_low",
	"position = If(_height >= 1e-9 * $raw_close, (2 * $raw_close - $raw_high - $raw_low) / _height, 0)",

	"_age = Count($close, 0) - 1",
	"_first = Max(If(_age, NaN, _price), 0)",
	"week = " + momentum("5"),
	"month = " + momentum("21"),
	"year = " + momentum("252"),

	"rsi = If(Wilder(Abs(Delta($close, 1)), 14) >= 1e-9 * $close, (RSI($close, 14) - 50) / 12.5, 0)",
	"_line = Wilder(_price, 6.5) - Wilder(_price, 13.5)",
	"macd = 4 * (_line - Wilder(_line, 5)) * _perRisk",
	"_band = Sqrt(Var($close, 20) * (1 - 1 / Count($close, 20)))",
	"bollinger = If(_band >= 1e-9 * $close, ($close - Mean($close, 20)) / _band, 0)",

	"_move = IfMissing(Return($close, 1), 0)",
	"_moves = Sqrt(Wilder(_move ** 2, 20.5))",
	Market + " = Universe(If(_moves >= 1e-9, _move / _moves, 0))",
}

// Market is the one indicator that is the same for all symbols.
const Market = "market"

// unusual is twice the log of a size over its average, which is about one standard deviation for each 65% more.
func unusual(size string) string {
	return strings.ReplaceAll("If(Wilder(SIZE, 10.5) > 0, 2 * Log(SIZE / Wilder(SIZE, 10.5)), 0)", "SIZE", size)
}

// momentum is the log return over some bars, in the standard deviations that a random walk would have.
func momentum(bars string) string {
	const text = "(_price - IfMissing(Ref(_price, BARS), _first)) * _perRisk / Sqrt(Clip(_age, 1, BARS))"
	return strings.ReplaceAll(text, "BARS", bars)
}

// IndicatorNames lists the built-in indicators.
func IndicatorNames() []string {
	names := slices.Sorted(slices.Values(definitions(indicatorTexts).Names()))
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "_") })
}

var builtIn struct {
	sync.Once
	*Scope
}

// indicators is the outermost scope.
func indicators() *Scope {
	builtIn.Do(func() { builtIn.Scope = newScope(nil, definitions(indicatorTexts), candle.Textbook()) })
	return builtIn.Scope
}
