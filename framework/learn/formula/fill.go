package formula

import (
	"context"
	"slices"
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
	kept := e.remembered(t, formulas)
	kept.recall(ctx)
	// Those that lack only their latest values are computed apart, so that the others do not make them start earlier.
	var whole, latest []int
	latestFrom := len(e.market.Calendar)
	for i, f := range formulas {
		switch from := kept.firstMissing(i); {
		case from == len(e.market.Calendar):
		case from == 0 || f.Back() == Unlimited:
			whole = append(whole, i)
		default:
			latest = append(latest, i)
			latestFrom = min(latestFrom, from)
		}
	}
	err := e.compute(ctx, t, formulas, whole)
	if err == nil && latest != nil {
		err = e.compute(ctx, e.since(t, latestFrom), formulas, latest)
	}
	if err == nil {
		kept.keep(ctx)
	}
	return err
}

// since is the same table, without the rows before a step.
func (e *Engine) since(t Table, step int) Table {
	t.Rows = slices.Clone(t.Rows)
	for symbol := range e.market.Series {
		earlier, _ := e.series[symbol].Search(step)
		for bar := range earlier {
			t.Rows[e.Cell(symbol, bar)] = -1
		}
	}
	return t
}

// compute writes the listed formulas.
func (e *Engine) compute(ctx context.Context, t Table, all []Formula, listed []int) error {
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
	return e.run(ctx, p, formulas, e.stretchesFor(formulas, t.Rows))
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
