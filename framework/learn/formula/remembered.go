package formula

import (
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// This file keeps channels between runs. Each is kept a period at a time, under a hash of the data up to the period's
// end, so that new bars leave the earlier periods as they are.

const (
	// periodBars is about how many bars a period has. A table of under half as many is computed again in no time.
	periodBars    = 200_000
	columnsAtOnce = 16
	// mostRemembered bounds the bytes of one table's channels, so that they do not push one another out of the memo.
	mostRemembered = 1 << 30
)

// period is a range of steps.
type period struct {
	from, to int
	// hash covers the bars of this period and all earlier ones.
	hash uint64
}

// findPeriods cuts the calendar where no later bar could move the cut.
func (e *Engine) findPeriods() (periods []period) {
	barsBefore := e.days().starts
	from := 0
	for to := 1; to <= len(e.market.Calendar); to++ {
		if barsBefore[to]-barsBefore[from] >= e.periodBars || to == len(e.market.Calendar) {
			periods = append(periods, period{from: from, to: to})
			from = to
		}
	}
	hashes := e.hashUpTo(periods, len(e.series), func(symbol, from, to int) uint64 {
		series := e.series[symbol]
		var actions []any // Volumes are adjusted by them.
		for _, action := range series.Actions {
			if action.Time <= series.Bars[to-1].Time && (from == 0 || action.Time > series.Bars[from-1].Time) {
				actions = append(actions, action)
			}
		}
		return xxh3.HashSeed(large.Bytes(series.Bars[from:to]), xxh3.HashString(fmt.Sprint(series.Symbol, actions)))
	})
	kind := fmt.Sprint("intraday: ", e.market.Intraday()) // It says how often peers are chosen.
	for i := range periods {
		periods[i].hash = xxh3.HashStringSeed(kind, hashes[i])
	}
	return periods
}

// hashUpTo gives each period a hash of the first so many series, up to its end. Of hashes some bars of one of them.
func (e *Engine) hashUpTo(periods []period, series int, of func(symbol, from, to int) uint64) []uint64 {
	hashes := make([]uint64, len(periods))
	parallel.Each(len(periods), func(i int) {
		var parts []uint64
		for symbol := range series {
			if from, to := e.barsIn(periods[i], symbol); from < to {
				parts = append(parts, of(symbol, from, to))
			}
		}
		hashes[i] = xxh3.Hash(large.Bytes(parts))
	})
	for i := 1; i < len(hashes); i++ {
		hashes[i] = xxh3.Hash(large.Bytes(hashes[i-1 : i+1]))
	}
	return hashes
}

func (e *Engine) barsIn(p period, symbol int) (from, to int) {
	from, _ = e.series[symbol].Search(p.from)
	to, _ = e.series[symbol].Search(p.to)
	return from, to
}

// keptChannels is those of a table that take longer to compute than to read back: the ones that go across symbols.
type keptChannels struct {
	*Engine
	table    Table
	formulas []Formula
	// listed numbers them among the formulas.
	listed  []int
	periods []keptPeriod
	// columns has each period's hash of each of the user's columns.
	columns map[string][]uint64
}

type keptPeriod struct {
	period
	// rows are its rows of the table, symbol after symbol, and which is a hash of the bars that have them.
	rows  []int32
	which uint64
	// missing lists the channels that the memo lacks.
	missing []int
}

func (e *Engine) remembered(t Table, formulas []Formula) *keptChannels {
	k := &keptChannels{Engine: e, table: t, formulas: formulas, columns: map[string][]uint64{}}
	rows := len(t.Values) / max(1, t.Width)
	if e.Memo == nil || rows < e.periodBars/2 {
		return k
	}
	for i, f := range formulas {
		if len(k.listed) < mostRemembered/(4*rows) && f.Ahead() == 0 && crosses(formulas[i:i+1]) {
			k.listed = append(k.listed, i)
		}
	}
	if k.listed == nil {
		return k
	}
	periods := e.periods()
	for _, name := range Fields(formulas...) {
		field := e.fields[name]
		categories := xxh3.HashString(fmt.Sprintf("%q", field.Categories))
		k.columns[name] = e.hashUpTo(periods, len(field.Values), func(symbol, from, to int) uint64 {
			return xxh3.HashSeed(large.Bytes(field.Values[symbol][from:to]), categories)
		})
	}
	k.periods = make([]keptPeriod, len(periods))
	parallel.Each(len(periods), func(i int) { k.periods[i] = k.rowsIn(periods[i]) })
	return k
}

func (k *keptChannels) rowsIn(p period) keptPeriod {
	kept := keptPeriod{period: p}
	var hasRow []bool
	for symbol := range k.market.Series {
		from, to := k.barsIn(p, symbol)
		for _, row := range k.table.Rows[k.Cell(symbol, from):k.Cell(symbol, to)] {
			hasRow = append(hasRow, row >= 0)
			if row >= 0 {
				kept.rows = append(kept.rows, row)
			}
		}
	}
	kept.which = xxh3.Hash(large.Bytes(hasRow))
	return kept
}

func (k *keptChannels) work(period, channel int) framework.Work {
	f := k.formulas[channel]
	inputs := []any{k.periods[period].hash, k.periods[period].which, f.ID()}
	for _, name := range Fields(f) {
		inputs = append(inputs, k.columns[name][period])
	}
	return framework.Work{Kind: framework.Channel, Inputs: fmt.Sprint(inputs)}
}

// recall writes in the table whatever the memo has.
func (k *keptChannels) recall(ctx context.Context) {
	parallel.Each(len(k.periods), func(i int) {
		p := &k.periods[i]
		if len(p.rows) == 0 {
			return
		}
		for group := range slices.Chunk(k.listed, columnsAtOnce) {
			var found []int
			var columns [][]float32
			for _, channel := range group {
				if data, isKept := k.Memo.Recall(ctx, k.work(i, channel)); isKept {
					found = append(found, channel)
					columns = append(columns, large.View[float32](data))
				} else {
					p.missing = append(p.missing, channel)
				}
			}
			for at, row := range p.rows {
				values := k.table.row(row)
				for j, channel := range found {
					values[channel] = columns[j][at]
				}
			}
		}
	})
}

// firstMissing is the step from which a channel must still be computed, or the number of steps.
func (k *keptChannels) firstMissing(channel int) int {
	if !slices.Contains(k.listed, channel) {
		return 0
	}
	for _, p := range k.periods {
		if slices.Contains(p.missing, channel) {
			return p.from
		}
	}
	return len(k.market.Calendar)
}

// keep gives the memo what it lacked.
func (k *keptChannels) keep(ctx context.Context) {
	parallel.Each(len(k.periods), func(i int) {
		p := &k.periods[i]
		columns := make([][]float32, min(columnsAtOnce, len(p.missing)))
		for j := range columns {
			columns[j] = make([]float32, len(p.rows))
		}
		for group := range slices.Chunk(p.missing, columnsAtOnce) {
			for at, row := range p.rows {
				values := k.table.row(row)
				for j, channel := range group {
					columns[j][at] = values[channel]
				}
			}
			for j, channel := range group {
				k.Memo.Keep(ctx, k.work(i, channel), large.Bytes(columns[j]))
			}
		}
	})
}

// row starts at the channel of the first formula.
func (t Table) row(row int32) []float32 { return t.Values[int(row)*t.Width+t.First:] }
