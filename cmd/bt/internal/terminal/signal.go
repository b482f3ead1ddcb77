package terminal

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
	"github.com/candlebench/candlebench/framework/trade/orders"
)

// Signal is what `bt signal --json` prints.
type Signal struct {
	Model string `json:"model"`
	// ModelID changes when the recipe or a fit does.
	ModelID string `json:"model_id"`
	Frozen  bool   `json:"frozen"`
	// Refit says why models were fitted, if any were.
	Refit        string `json:"refit,omitempty"`
	Synthetic    bool   `json:"synthetic"`
	Device       string `json:"device"`
	DeviceReason string `json:"device_reason,omitempty"`
	*orders.Sheet
	Warnings []string `json:"warnings"`
}

func (s *Signal) hasStops() bool {
	return slices.ContainsFunc(s.Lines, func(l orders.Line) bool { return l.StopLoss != nil || l.TakeProfit != nil })
}

// inUse drops a row's last three cells, the order at the close and the stops, if the strategy has no use for them.
func inUse[T any](s *Signal, row []T) []T {
	stops := len(row) - 2
	if !s.hasStops() {
		row = row[:stops]
	}
	if s.Timing != framework.OpenToClose {
		row = slices.Delete(row, stops-1, stops)
	}
	return row
}

func orNaN(value *float64) float64 {
	if value == nil {
		return math.NaN()
	}
	return *value
}

// PrintSignalCSV writes the lines alone.
func PrintSignalCSV(w io.Writer, s *Signal) error {
	header := []string{
		"score", "call", "weight", "price", "held", "target", "order", "at_close", "stop_loss", "take_profit",
	}
	out := runfolder.NewCSV(w, append([]string{"date", "symbol"}, inUse(s, header)...)...)
	for _, line := range s.Lines {
		out.Row([]string{s.Date.String(), line.Symbol}, inUse(s, []float64{
			orNaN(line.Score), float64(line.Call), line.Weight, line.Price, line.Held, line.Target, line.Order,
			line.AtClose, orNaN(line.StopLoss), orNaN(line.TakeProfit),
		})...)
	}
	return out.Flush()
}

// PrintSignal shows the orders, and when the next are due.
func PrintSignal(w io.Writer, s *Signal) {
	header := inUse(s, []string{
		"symbol", "call", "score", "weight", "last close", "held", "target", "order", "at the close", "stop-loss",
		"take-profit",
	})
	var rows [][]string
	for _, line := range s.Lines {
		rows = append(rows, inUse(s, signalRow(line)))
	}
	PrintTitle(w, fmt.Sprintf("%s at the close of %v: %s scored. Orders are for %s fills and an equity of %s.",
		s.Model, s.Date, framework.Count(s.Scored, "symbol"), s.Timing, framework.Commas(int(s.Equity))))
	if len(rows) == 0 {
		fmt.Fprintln(w, "There are no calls, and nothing to trade.")
	} else {
		PrintTable(w, 2, header, rows)
	}
	next := fmt.Sprintf("The next rebalance is at the close of %v, unless a holiday moves it.", s.NextRebalance)
	if !s.Rebalance {
		next = "This is a day to hold. " + next
	}
	if s.hasStops() {
		next += " The levels of new positions are from the last close: move them with your fills."
	}
	fmt.Fprintln(w)
	PrintProse(w, "", next)
	if s.DeviceReason != "" {
		PrintProse(w, "", s.DeviceReason)
	}
	for _, warning := range s.Warnings {
		PrintProse(w, "  - ", warning)
	}
}

func signalRow(line orders.Line) []string {
	// Adding 0 turns -0 into 0.
	shares := func(n float64) string { return strconv.FormatFloat(math.Round(n*1e4)/1e4+0, 'f', -1, 64) }
	price := func(price *float64) string {
		if price == nil {
			return ""
		}
		return fmt.Sprintf("%.6g", *price)
	}
	var call string
	if line.Call > 0 {
		call = "long"
	} else if line.Call < 0 {
		call = "short"
	}
	order := func(n float64) string {
		switch {
		case n > 0:
			return "buy " + shares(n)
		case n < 0:
			return "sell " + shares(-n)
		}
		return ""
	}
	return []string{
		line.Symbol, call, Decimals(result.Figure(orNaN(line.Score)), 4), Percent(result.Figure(line.Weight)),
		price(&line.Price), shares(line.Held), shares(line.Target), order(line.Order), order(line.AtClose),
		price(line.StopLoss), price(line.TakeProfit),
	}
}
