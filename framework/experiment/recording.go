package experiment

import (
	"fmt"
	"time"

	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/record"
)

// This file enters runs in the record. A record that cannot be written costs a caveat, and never the run's results.

// Unrecorded returns the same data, for runs that are no try of the user's, such as those on altered prices.
func (d *Data) Unrecorded() *Data {
	other := *d
	other.Record = nil
	return &other
}

func (d *Data) newEntry(kind record.Kind, c *config.Config, inputs *result.Inputs, test result.Period) *record.Entry {
	saved, _ := c.YAML() // The run's folder reports any error.
	return &record.Entry{Config: saved, Prices: d.sketch(), Run: record.Run{
		Name:    c.Name,
		Time:    time.Now().Truncate(time.Second),
		Verdict: record.Unfinished,
		Sharpe:  result.Undefined(),
		Kind:    kind,
		Market:  d.market.Name,
		Source:  c.Market.Path,
		Test:    test,
		Inputs:  *inputs,
	}}
}

func notRecorded(err error) string {
	return fmt.Sprintf("This run is not in the record, so it counts no earlier tries, and none will count it: %v.", err)
}

// enter comes before the verdict, so that of several runs at once, each counts those that entered before it.
func (e *evaluator) enter(inputs *result.Inputs, models []*evaluated) (id uint64, looks record.Looks, caveat string) {
	if e.Record == nil {
		return 0, looks, ""
	}
	entry := e.newEntry(record.Backtest, e.config, inputs, *e.period(e.tested))
	entry.BarsPerYear = e.market.BarsPerYear
	times := e.market.Calendar[e.tested.From+1:]
	for _, m := range models {
		name := m.Name
		if m.by.rival != "" {
			name += " under " + m.by.rival
		}
		entry.Accounts.Add(name, stats.DailyOf(times, m.account.Returns()))
		if len(m.account.RiskFree) > 0 {
			entry.RiskFree = stats.DailyOf(times, m.account.RiskFree)
		}
		if m.Search != nil && m.by.rival == "" {
			entry.Candidates += len(m.Search.Trials)
			entry.Searched = result.Period{e.market.Calendar[e.scores.Folds[0].Validation.From], m.Search.Until}
		}
	}
	err := e.Record.Enter(entry)
	if err == nil {
		looks, err = e.Record.Looks(entry)
	}
	if err != nil {
		return 0, record.Looks{}, notRecorded(err)
	}
	return entry.ID, looks, ""
}

// enterStudy counts what was studied as candidates, since a later backtest on the same dates may take the best of them.
func (d *Data) enterStudy(
	kind record.Kind, header *result.Header, studied result.Period, candidates int, level result.Level,
) {
	if d.Record == nil {
		return
	}
	entry := d.newEntry(kind, d.config, header.Inputs, studied)
	entry.Verdict = level
	entry.Trials, entry.Candidates = candidates, candidates
	entry.Searched = studied
	if err := d.Record.Enter(entry); err != nil {
		header.Caveats = append(header.Caveats, notRecorded(err))
		return
	}
	header.RecordID = entry.ID
}
