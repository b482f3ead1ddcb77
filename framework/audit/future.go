package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
)

// event is a close, a score, a call or a fill. It goes by symbol and time, since cleaning may leave two runs with
// different bars.
type event struct {
	time   framework.Time
	symbol string
	value  float64
	// cost is a fill's.
	cost float64
}

func (e event) String() string { return fmt.Sprintf("%s on %v", e.symbol, e.time) }

// firstChange compares two lists in the same order, and describes the first difference beyond a relative tolerance.
func firstChange(before, after []event, tolerance float64) (change string, found bool) {
	near := func(a, b float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(a) }
	for i, was := range before {
		if i == len(after) {
			return fmt.Sprintf("that of %v is gone", was), true
		}
		switch now := after[i]; {
		case was.time != now.time || was.symbol != now.symbol:
			return fmt.Sprintf("that of %v gave way to that of %v", was, now), true
		case !near(was.value, now.value):
			return fmt.Sprintf("that of %v went from %.6g to %.6g", was, was.value, now.value), true
		case !near(was.cost, now.cost):
			return fmt.Sprintf("the cost of %v went from %.6g to %.6g", was, was.cost, now.cost), true
		}
	}
	if len(after) > len(before) {
		return fmt.Sprintf("that of %v is new", after[len(before)]), true
	}
	return "", false
}

// changeIn compares one figure of a symbol's bars up to the cut.
func changeIn(before, after *framework.Market, symbol string, cut framework.Time, figure barFigure) (string, bool) {
	list := func(m *framework.Market) (events []event) {
		i, found := findSymbol(m, symbol)
		if !found {
			return nil
		}
		for _, b := range m.Series[i].Bars {
			if b.Time <= cut {
				events = append(events, event{time: b.Time, symbol: symbol, value: figure(b)})
			}
		}
		return events
	}
	return firstChange(list(before), list(after), 1e-9)
}

type barFigure func(framework.Bar) float64

func adjustedClose(b framework.Bar) float64 { return b.Close * b.Factor }
func volume(b framework.Bar) float64        { return b.Volume }

// changedBar describes the first bar up to the cut that cleaning has treated differently, if there is one.
func changedBar(before, after *framework.Market, cut framework.Time) string {
	for _, series := range before.Series {
		change, found := changeIn(before, after, series.Symbol, cut, adjustedClose)
		if found {
			return change
		}
	}
	return ""
}

// restatedDifferently lists the symbols of a market with restated volumes whose volumes up to the cut differ,
// though their prices do not.
func restatedDifferently(before, after *framework.Market, cut framework.Time) map[string]bool {
	if !before.RestatedVolumes && !after.RestatedVolumes {
		return nil
	}
	symbols := map[string]bool{}
	for _, series := range before.Series {
		_, prices := changeIn(before, after, series.Symbol, cut, adjustedClose)
		_, volumes := changeIn(before, after, series.Symbol, cut, volume)
		if volumes && !prices {
			symbols[series.Symbol] = true
		}
	}
	return symbols
}

func findSymbol(m *framework.Market, symbol string) (int, bool) {
	return slices.BinarySearchFunc(m.Series, symbol, func(s framework.Series, symbol string) int {
		return cmp.Compare(s.Symbol, symbol)
	})
}

// lastComparable is the time up to which two runs must trade alike. A holding may be settled at its symbol's last bar,
// so that is before the cut if a symbol ends there in only one of the markets.
func lastComparable(a, b *framework.Market, cut framework.Time) framework.Time {
	end := func(s framework.Series) framework.Time { return s.Bars[len(s.Bars)-1].Time }
	for _, series := range a.Series {
		i, found := findSymbol(b, series.Symbol)
		if found && end(series) != end(b.Series[i]) {
			cut = min(cut, end(series)-1, end(b.Series[i])-1)
		}
	}
	return cut
}

func eventAt(run *experiment.Result, row int, value float64) event {
	grid := run.Predictions.Grid
	symbol := run.Market.Series[grid.Symbols[row]].Symbol
	return event{time: run.Market.Calendar[grid.Steps[row]], symbol: symbol, value: value}
}

func (s subject) scoresUpTo(run *experiment.Result, cut framework.Time) (events []event) {
	for row, score := range run.Predictions.Scores[s.indexIn(run)].Value.All {
		if e := eventAt(run, row, score); e.time <= cut {
			events = append(events, e)
		}
	}
	return events
}

func (s subject) callsUpTo(run *experiment.Result, cut framework.Time) (events []event) {
	for _, call := range run.Calls[s.indexIn(run)] {
		if e := eventAt(run, int(call.Row), float64(call.Side)); e.time <= cut {
			events = append(events, e)
		}
	}
	return events
}

func (s subject) fillsUpTo(run *experiment.Result, cut framework.Time) (events []event) {
	for trade := range run.Accounts[s.indexIn(run)].Value.Trades {
		if t := run.Market.Calendar[trade.Step]; t <= cut {
			symbol := run.Market.Instrument(int(trade.Symbol)).Symbol
			events = append(events, event{time: t, symbol: symbol, value: trade.Shares, cost: trade.Cost})
		}
	}
	return events
}

// future requires all that came before the cut to stand. It is given what changedBar found.
func (s subject) future(scrambled *experiment.Result, cut framework.Time, barChange string) outcome {
	leak := func(what, change, cure string) outcome {
		detail := fmt.Sprintf("changing the prices after %v changed an earlier %s: %s; %s", cut, what, change, cure)
		return outcome{Leak, detail}
	}
	if barChange != "" {
		return leak("adjusted close", barChange, "cleaning used a later bar, so settle that bar in market.actions")
	}
	scores := s.scoresUpTo(s.base, cut)
	change, found := firstChange(scores, s.scoresUpTo(scrambled, cut), 1e-9)
	if found {
		cure := "run `bt plugin test` on the model"
		hasCaveat := func(m config.Model) bool { return m.Info.Caveat != "" }
		if slices.ContainsFunc(s.base.Config.Sources(s.name), hasCaveat) {
			cure += ", and seed it if it is random, since that cannot be told from look-ahead"
		}
		return leak("score", change, cure)
	}
	if len(scores) == 0 {
		return outcome{Skipped, fmt.Sprintf("it has no score up to %v", cut)}
	}
	change, found = firstChange(s.callsUpTo(s.base, cut), s.callsUpTo(scrambled, cut), 0)
	// A position is dated at its decision, but is only there if the next bar filled it. Its trades are compared below.
	isPositions := func(run *experiment.Result) bool { return run.Summary.Models[s.indexIn(run)].Value.Calls.Positions }
	if found && !isPositions(s.base) && !isPositions(scrambled) {
		return leak("call", change, "take the threshold from validation, train or cv")
	}
	until := lastComparable(s.base.Market, scrambled.Market, cut)
	fills := s.fillsUpTo(s.base, until)
	change, found = firstChange(fills, s.fillsUpTo(scrambled, until), 1e-6)
	if found {
		return leak("trade", change, "look at the strategy and the costs")
	}
	return outcome{Pass, fmt.Sprintf("%d scores and %d trades up to %v stood", len(scores), len(fills), cut)}
}
