package formula

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

// countingMemo counts the values that it is given to keep.
type countingMemo struct {
	entries sync.Map
	values  atomic.Int64
}

func (m *countingMemo) Recall(_ context.Context, work framework.Work) ([]byte, bool) {
	entry, found := m.entries.Load(work.Inputs)
	data, _ := entry.([]byte)
	return data, found
}

func (m *countingMemo) Keep(_ context.Context, work framework.Work, pieces ...[]byte) {
	data := slices.Concat(pieces...)
	m.entries.Store(work.Inputs, data)
	m.values.Add(int64(len(data) / 4))
}

func TestRememberedChannelsAreFreshOnesAndOnlyWhatIsNewIsKept(t *testing.T) {
	const steps, period = 600, 300
	whole := untidy(5, 8, steps)
	formulas := labelsOf(t, "CSRank(Mean($a, 70))", "$volume", "GroupDemean(Std(CSRank($close), 9), $g)",
		"CSRank(EMA($close, 9))", "Benchmark(Return($close, 5)) * $volume", "Beta($close, Universe($close), 80)")
	const crossing = 5
	memo := &countingMemo{}
	// fill returns the values that were kept anew, for each channel.
	fill := func(w world, formulas []Formula) int {
		t.Helper()
		var tables [2]Table
		for i, memo := range []framework.Memo{nil, memo} {
			engine := NewEngine(w.market, w.fields)
			engine.Memo, engine.periodBars = memo, period
			tables[i] = w.tableOf(len(formulas), func(bar framework.Bar) bool { return !bar.Excluded })
			if err := engine.Fill(t.Context(), tables[i], formulas); err != nil {
				t.Fatal(err)
			}
		}
		same := func(a, b float32) bool { return sameBits(float64(a), float64(b)) }
		if !slices.EqualFunc(tables[0].Values, tables[1].Values, same) {
			t.Fatalf("with %d steps, the memo changes a value", len(w.market.Calendar))
		}
		return int(memo.values.Swap(0))
	}

	fill(whole.until(150), formulas) // One symbol has yet to list.
	for cut := 151; cut <= steps; cut++ {
		if kept := fill(whole.until(cut), formulas); kept == 0 || kept > crossing*period {
			t.Fatalf("step %d made %d values to keep", cut, kept)
		}
	}
	if kept := fill(whole, formulas); kept != 0 {
		t.Errorf("the same data made %d values to keep", kept)
	}
	rows := len(whole.tableOf(1, func(bar framework.Bar) bool { return !bar.Excluded }).Values)
	if kept := fill(whole, append(labelsOf(t, "CSRank($b)"), formulas...)); kept != rows {
		t.Errorf("one more formula made %d values to keep, for %d rows", kept, rows)
	}

	// Each of these changes old values.
	fill(whole.altered(func(step int) bool { return step == 100 }), formulas)
	whole.fields["a"].Values[0][200] = 99
	fill(whole, formulas)
	first := &whole.market.Series[0]
	split := slices.IndexFunc(first.Bars, func(bar framework.Bar) bool { return bar.Factor != 1 })
	first.Actions = []framework.Action{{Time: first.Bars[split].Time, Split: 1, Dividend: 20}}
	fill(whole, formulas)
	whole.market.Benchmark.Bars[50].Close *= 2
	fill(whole, formulas)
}
