package formula

import "slices"

// This file finds the bars that some rows are computed from. A value is the same to the last bit, however many of the
// others are left out.

// stretchesFor lists those that some formulas must be computed on, for the cells that have rows, or for all if those
// are nil.
func (e *Engine) stretchesFor(formulas []Formula, rows []int32) []stretch {
	stretches := e.stretches
	namesInstruments := false
	walk(formulas, func(_ int, n *node) { namesInstruments = namesInstruments || n.instrument != nil })
	if !namesInstruments {
		stretches = slices.DeleteFunc(slices.Clone(e.stretches), func(s stretch) bool {
			return s.symbol > len(e.market.Series)
		})
	}
	back, ahead := 0, 0
	for _, f := range formulas {
		back = max(back, f.Back())
		ahead = max(ahead, f.Ahead())
	}
	switch {
	case rows == nil || ahead > 0:
		return stretches
	case !crosses(formulas):
		return trimmed(stretches, rows, back)
	}
	// Each day needs all its symbols, so they start together.
	first := len(e.market.Calendar)
	for _, s := range trimmed(stretches, rows, 0) {
		first = min(first, int(s.bars()[0].Step))
	}
	for _, bars := range lookBacks(formulas) {
		first = stepBefore(stretches, first, bars)
	}
	return fromStep(stretches, first)
}

// trimmed cuts each stretch down to its bars that have rows, with as many before them as the formulas read.
func trimmed(stretches []stretch, rows []int32, back int) (kept []stretch) {
	for _, s := range stretches {
		first := s.firstCell() - s.from
		if first >= len(rows) { // the benchmark
			continue
		}
		for s.to > s.from && rows[first+s.to-1] < 0 {
			s.to--
		}
		wanted := s.from
		for wanted < s.to && rows[first+wanted] < 0 {
			wanted++
		}
		if wanted < s.to {
			kept = append(kept, s.startingAt(wanted-back))
		}
	}
	return kept
}

// lookBacks gives how many bars some formulas read before they reach an operator across symbols, how many its
// arguments read before they reach another, and so on. These cannot be added, since each symbol counts its own bars.
func lookBacks(formulas []Formula) []int {
	byNode := map[ID][]int{}
	walk(formulas, func(_ int, n *node) {
		own := []int{0}
		for _, arg := range n.args {
			own = longerOfEach(own, byNode[arg.id])
		}
		own[0] = min(Unlimited, own[0]+n.lag)
		if n.across != nil {
			own = slices.Insert(own, 0, 0)
		}
		byNode[n.id] = own
	})
	var all []int
	for _, f := range formulas {
		all = longerOfEach(all, byNode[f.root.id])
	}
	return all
}

// longerOfEach changes its first list.
func longerOfEach(into, other []int) []int {
	for i, bars := range other {
		if i == len(into) {
			into = append(into, 0)
		}
		into[i] = max(into[i], bars)
	}
	return into
}

// stepBefore is the earliest step that is read, if every bar from a step on reads so many before it.
func stepBefore(stretches []stretch, step, bars int) int {
	earliest := step
	for _, s := range stretches {
		if next, _ := s.series.Search(step); next < s.to {
			earliest = min(earliest, int(s.series.Bars[max(s.from, next-bars)].Step))
		}
	}
	return earliest
}

func fromStep(stretches []stretch, step int) (kept []stretch) {
	for _, s := range stretches {
		if next, _ := s.series.Search(step); next < s.to {
			kept = append(kept, s.startingAt(next))
		}
	}
	return kept
}
