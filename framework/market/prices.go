package market

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/tabular"
)

// priceFile is what one file holds of the wanted symbols and period.
type priceFile struct {
	path     string
	symbols  []string // all of them, wanted or not
	pieces   []piece
	intraday bool
	findings findings
	err      error
}

// piece is one symbol's sound bars from one file, in the file's order. Until they are joined, a bar's Factor is
// its adjusted close over its close, and its Step is its line.
type piece struct {
	symbol, path string
	adjusted     bool
	bars         []framework.Bar
}

func readPriceFile(ctx context.Context, reader *tabular.Reader, path string, p period, wanted func(string) bool) priceFile {
	table, err := reader.ReadFile(ctx, path)
	if err != nil {
		return priceFile{err: err}
	}
	times := table.Times(dateColumn)
	ids, symbols := table.Texts(symbolColumn)
	if !table.Has(symbolColumn) {
		ids, symbols = make([]int32, len(times)), []string{symbolOf(path)}
	}
	file := priceFile{path: path, symbols: symbols}
	if !slices.ContainsFunc(symbols, wanted) {
		return file
	}
	file.intraday = table.Intraday
	file.findings.add(note, table.Notes, func() string { return fmt.Sprintf("%s:%d", path, table.FirstNote) })

	// A symbol has an adjustment if any of its rows has.
	opens, highs, lows, closes := table.Numbers(openColumn), table.Numbers(highColumn), table.Numbers(lowColumn), table.Numbers(closeColumn)
	adjusted, volumes := table.Numbers(adjustedColumn), table.Numbers(volumeColumn)
	pieces, sizes := make([]piece, len(symbols)), make([]int, len(symbols))
	for row, id := range ids {
		if p.holds(times[row]) {
			sizes[id]++
		}
		if len(adjusted) > 0 && !math.IsNaN(adjusted[row]) {
			pieces[id].adjusted = true
		}
	}
	for id, symbol := range symbols {
		if wanted(symbol) {
			pieces[id].symbol, pieces[id].path, pieces[id].bars = symbol, path, make([]framework.Bar, 0, sizes[id])
		}
	}

	for row, id := range ids {
		into := &pieces[id]
		if into.bars == nil || !p.holds(times[row]) {
			continue
		}
		place := func() string { return fmt.Sprintf("%s:%d (%s %s)", path, table.Lines[row], into.symbol, times[row]) }
		// The bar is built in its place, and kept by lengthening the slice.
		longer := into.bars[:len(into.bars)+1]
		bar := &longer[len(into.bars)]
		bar.Time, bar.Step, bar.Factor = times[row], table.Lines[row], 1
		bar.Open, bar.High, bar.Low, bar.Close = opens[row], highs[row], lows[row], closes[row]
		if into.adjusted {
			bar.Factor = adjusted[row] / bar.Close
		}
		if fault, faulty := faultOf(bar); faulty {
			file.findings.add(fault, 1, place)
			continue
		}
		if len(volumes) > 0 && volumes[row] >= 0 {
			bar.Volume = volumes[row]
		} else if len(volumes) > 0 {
			file.findings.add(badVolume, 1, place)
		}
		into.bars = longer
	}
	file.pieces = slices.DeleteFunc(pieces, func(p piece) bool { return p.bars == nil })
	return file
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
