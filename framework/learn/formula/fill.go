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

// Table is rows of channels for Fill to write in.
type Table struct {
	Values []float32
	// Width is the length of a row, and First is the channel of the first formula.
	Width, First int
	// Rows has each cell's row, or -1 if it has none.
	Rows []int32
}

// Fill writes each formula's values in a channel of a table. One that is infinite as a float32 is missing.
func (e *Engine) Fill(ctx context.Context, t Table, formulas []Formula) error {
	if len(formulas) == 0 {
		return nil
	}
	// Where a stretch starts can change a rounding, so that must not depend on what is remembered.
	stretches := e.stretchesFor(formulas, t.Rows)
	works := e.worksOf(t, formulas)
	var missing []int
	for group := range slices.Chunk(indices(len(formulas)), columnsAtOnce) {
		missing = append(missing, e.recall(ctx, t, group, works)...)
	}
	if err := e.compute(ctx, t, formulas, missing, stretches); err != nil {
		return err
	}
	costly := slices.DeleteFunc(missing, func(i int) bool { return works[i].Kind == "" })
	for group := range slices.Chunk(costly, columnsAtOnce) {
		e.keep(ctx, t, group, works)
	}
	return nil
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// compute writes the listed formulas.
func (e *Engine) compute(ctx context.Context, t Table, all []Formula, listed []int, stretches []stretch) error {
	var formulas []Formula
	for _, i := range listed {
		formulas = append(formulas, all[i])
	}
	// Channels are written together so that each visit to a row fills whole lines of the cache.
	// If they come from several passes, each must wait in a column, so there are fewer.
	together := 32
	if crosses(formulas) {
		together = 8
	}
	p := newPlan(formulas)
	for len(listed) > 0 {
		first := listed[0]
		var roots []*node
		for len(listed) > 0 && len(roots) < together && listed[0] == first+len(roots) {
			roots = append(roots, all[listed[0]].root)
			listed = listed[1:]
		}
		p.add(instruction{along: func(s *stretch, x [][]float64) {
			if s.symbol < len(e.market.Series) {
				t.write(t.Rows[s.firstCell():][:s.to-s.from], t.First+first, x)
			}
		}}, p.arguments(roots))
	}
	return e.run(ctx, p, formulas, stretches)
}

// crosses reports whether any of some formulas has an operator across symbols.
func crosses(formulas []Formula) (found bool) {
	walk(formulas, func(_ int, n *node) { found = found || n.across != nil })
	return found
}

func (t Table) write(rows []int32, first int, channels [][]float64) {
	for k, row := range rows {
		if row < 0 {
			continue
		}
		values := t.Values[int(row)*t.Width+first:][:len(channels)]
		for j, channel := range channels {
			value := float32(channel[k])
			values[j] = value + value*0 // An infinity times 0 is NaN.
		}
	}
}

const (
	// leastRemembered is the number of rows below which a channel is computed again in no time.
	leastRemembered = 100_000
	columnsAtOnce   = 8
	// mostRemembered bounds the bytes of one table's channels, so that they do not push one another out of the memo.
	mostRemembered = 1 << 30
)

// worksOf identifies the channels that take longer to compute than to read back: those that go across symbols.
// The others are left with no kind.
func (e *Engine) worksOf(t Table, formulas []Formula) []framework.Work {
	works := make([]framework.Work, len(formulas))
	rows := len(t.Values) / t.Width
	if e.Memo == nil || rows < leastRemembered || !crosses(formulas) {
		return works
	}
	table := fmt.Sprint(e.hash(), xxh3.Hash(large.Bytes(t.Rows)))
	fields := map[string]string{}
	for _, name := range Fields(formulas...) {
		fields[name] = fmt.Sprintf("%v %q", hashEach(e.fields[name].Values), e.fields[name].Categories)
	}
	room := mostRemembered / (4 * rows)
	for i, f := range formulas {
		if room == 0 || !crosses(formulas[i:i+1]) {
			continue
		}
		room--
		works[i] = framework.Work{Kind: framework.Channel, Inputs: fmt.Sprint(table, f.ID())}
		for _, name := range Fields(f) {
			works[i].Inputs += fields[name]
		}
	}
	return works
}

func (e *Engine) hashBars() uint64 {
	var bars [][]framework.Bar
	var names []string
	for _, series := range e.series {
		bars = append(bars, series.Bars)
		names = append(names, series.Symbol)
	}
	var actions []any // Volumes are adjusted by them.
	for _, series := range e.market.Series {
		actions = append(actions, series.Actions)
	}
	return xxh3.HashString(fmt.Sprintf("%v %q %v", hashEach(bars), names, actions))
}

func hashEach[T any](lists [][]T) uint64 {
	hashes := make([]uint64, len(lists))
	parallel.Each(len(lists), func(i int) { hashes[i] = xxh3.Hash(large.Bytes(lists[i])) })
	return xxh3.Hash(large.Bytes(hashes))
}

// recall writes those of some formulas' channels that are remembered, and lists the others.
func (e *Engine) recall(ctx context.Context, t Table, group []int, works []framework.Work) (missing []int) {
	columns := make([][]float32, len(group))
	parallel.Each(len(group), func(j int) {
		if work := works[group[j]]; work.Kind != "" {
			data, _ := e.Memo.Recall(ctx, work)
			columns[j] = large.View[float32](data)
		}
	})
	for j, i := range group {
		if len(columns[j]) == 0 {
			missing = append(missing, i)
		}
	}
	if len(missing) < len(group) {
		t.eachBlock(func(from, to int) {
			for j, column := range columns {
				for row := from; row < min(to, len(column)); row++ {
					t.Values[row*t.Width+t.First+group[j]] = column[row]
				}
			}
		})
	}
	return missing
}

func (e *Engine) keep(ctx context.Context, t Table, group []int, works []framework.Work) {
	columns := make([][]float32, len(group))
	for j := range columns {
		columns[j] = large.Make[float32](len(t.Values) / t.Width)
	}
	t.eachBlock(func(from, to int) {
		for j, column := range columns {
			for row := from; row < to; row++ {
				column[row] = t.Values[row*t.Width+t.First+group[j]]
			}
		}
	})
	parallel.Each(len(group), func(j int) { e.Memo.Keep(ctx, works[group[j]], large.Bytes(columns[j])) })
}

// eachBlock visits a few rows at a time, so that they stay in the cache while several channels are copied.
func (t Table) eachBlock(visit func(from, to int)) {
	const block = 512
	rows := len(t.Values) / t.Width
	parallel.Each((rows+block-1)/block, func(i int) { visit(i*block, min(rows, (i+1)*block)) })
}
