package market

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/tabular"
)

// priceFile is what one file holds of the wanted symbols.
type priceFile struct {
	path     string
	symbols  []string // all of them, wanted or not
	pieces   []piece
	intraday bool
	findings findings
	err      error
}

// piece is one symbol's rows from one file, unchecked and in the file's order, with NaN for a null. Until they
// are cleaned, a bar's Factor is its adjusted close over its close, and its Step is its line.
type piece struct {
	symbol, path string
	adjusted     bool
	bars         []framework.Bar
}

func readPriceFile(ctx context.Context, reader *tabular.Reader, path string, wanted func(string) bool) priceFile {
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
		sizes[id]++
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
		if into.bars == nil {
			continue
		}
		bar := framework.Bar{Time: times[row], Step: table.Lines[row], Open: opens[row], High: highs[row], Low: lows[row], Close: closes[row], Factor: 1}
		if into.adjusted {
			bar.Factor = adjusted[row] / bar.Close
		}
		if len(volumes) > 0 {
			bar.Volume = volumes[row]
		}
		into.bars = append(into.bars, bar)
	}
	file.pieces = slices.DeleteFunc(pieces, func(p piece) bool { return p.bars == nil })
	return file
}
