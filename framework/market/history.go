package market

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// history is one symbol's finished series. Rules that compare a bar with its neighbours belong here.
type history struct {
	framework.Series
	findings findings
	err      error
}

// join makes one series of a symbol's pieces.
func join(pieces []piece, period period) history {
	var h history
	for i, p := range pieces {
		pieces[i].bars = h.sound(p, period)
	}
	first := pieces[0]
	h.Symbol, h.Bars = first.symbol, first.bars
	if len(pieces) > 1 {
		h.Bars = nil
		for _, p := range pieces {
			if p.adjusted != first.adjusted {
				h.err = fmt.Errorf("%s is in %s and %s, but only one has an adjusted close; keep one kind", h.Symbol, first.path, p.path)
				return h
			}
			h.Bars = append(h.Bars, p.bars...)
		}
	}
	if !increasing(h.Bars) {
		sortBars(h.Bars)
		if h.err = h.collapseDuplicates(pieces); h.err != nil {
			return h
		}
	}
	if len(h.Bars) == 0 {
		h.findings.add(noBars, 1, func() string { return h.Symbol })
		return h
	}
	if !first.adjusted {
		h.findings.add(unadjusted, 1, func() string { return h.Symbol })
	}
	h.anchor()
	return h
}

func increasing(bars []framework.Bar) bool {
	for i := 1; i < len(bars); i++ {
		if bars[i].Time <= bars[i-1].Time {
			return false
		}
	}
	return true
}

func sortBars(bars []framework.Bar) {
	slices.SortFunc(bars, func(a, b framework.Bar) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Step, b.Step)) })
}

// collapseDuplicates keeps one of each set of identical bars. Two different bars for one time are an error.
func (h *history) collapseDuplicates(pieces []piece) error {
	place := func(b framework.Bar) string {
		i := slices.IndexFunc(pieces, func(p piece) bool { return len(pieces) == 1 || slices.Contains(p.bars, b) })
		return fmt.Sprintf("%s:%d", pieces[i].path, b.Step)
	}
	kept := h.Bars[:1]
	for _, bar := range h.Bars[1:] {
		last := kept[len(kept)-1]
		if bar.Time != last.Time {
			kept = append(kept, bar)
			continue
		}
		twin := bar
		if twin.Step = last.Step; twin != last {
			return fmt.Errorf("%s: %s has two different rows for %s, here and at %s; delete the wrong one or, if they are different symbols, name that column with columns: {symbol: HEADING}",
				place(bar), h.Symbol, bar.Time, place(last))
		}
		h.findings.add(duplicate, 1, func() string { return fmt.Sprintf("%s (%s %s)", place(bar), h.Symbol, bar.Time) })
	}
	h.Bars = kept
	return nil
}

// anchor makes the first factor 1, and notes steps so large that the unit of price must have changed.
func (h *history) anchor() {
	const leap = 50 // a 100-fold step, allowing for the day's own move
	base, previous := h.Bars[0].Factor, h.Bars[0].Close
	for i := range h.Bars {
		bar := &h.Bars[i]
		bar.Factor /= base
		price := bar.Close * bar.Factor
		if price > previous*leap || price*leap < previous {
			h.findings.add(hundredfold, 1, func() string { return fmt.Sprintf("%s %s (x%.3g)", h.Symbol, bar.Time, price/previous) })
		}
		previous = price
	}
}

// faultOf says why a bar cannot be used.
func faultOf(b *framework.Bar) (finding, bool) {
	// Prices that a vendor has adjusted stray from their range by rounding.
	const slack = 1 + 1e-6
	switch {
	case math.IsNaN(b.Open + b.High + b.Low + b.Close):
		return nullRow, true
	case b.Open <= 0 || b.High <= 0 || b.Low <= 0 || b.Close <= 0 || b.Factor <= 0:
		return notPositive, true
	case !(b.Factor <= math.MaxFloat64):
		return nullRow, true
	case b.Open > b.High*slack || b.Close > b.High*slack || b.Low > b.Open*slack || b.Low > b.Close*slack:
		return inconsistent, true
	}
	return 0, false
}

func (h *history) sound(p piece, period period) []framework.Bar {
	kept := p.bars[:0]
	for _, bar := range p.bars {
		place := func() string { return fmt.Sprintf("%s:%d (%s %s)", p.path, bar.Step, p.symbol, bar.Time) }
		if !period.holds(bar.Time) {
			continue
		}
		if fault, faulty := faultOf(&bar); faulty {
			h.findings.add(fault, 1, place)
			continue
		}
		if !(bar.Volume >= 0) {
			bar.Volume = 0
			h.findings.add(badVolume, 1, place)
		}
		kept = append(kept, bar)
	}
	return kept
}
