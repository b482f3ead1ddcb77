package market

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

const vwapColumn = amountColumn + 1

var vwapColumns = append(slices.Clip(priceColumns), tabular.Column{
	Name: framework.RawVWAP, Kind: tabular.Number, Evidence: true,
	Synonyms:  []string{"vwap", "volume weighted average price", "weighted average price", "s_dq_avgprice"},
	Fallbacks: []string{"vw", "wap", "average price", "avg price", "均价", "成交均价"},
})

// addVWAP finds each bar's mean price by volume, from a column of it or else from the money traded.
func (f *Fields) addVWAP(ctx context.Context, s Settings, m *framework.Market) error {
	values := blankValues(m)
	f.ByName[framework.RawVWAP] = framework.Field{Values: values}
	r := rereading{columns: vwapColumns, format: s.Format, further: []string{framework.RawVWAP}, headOnly: true}
	mayHave := false
	err := r.each(ctx, s, func(table *tabular.Table) {
		hasPair := table.Has(volumeColumn) && (table.Has(amountColumn) || table.Has(quantityColumn)) ||
			table.Has(amountColumn) && table.Has(quantityColumn)
		mayHave = mayHave || hasPair || table.Has(vwapColumn)
	})
	var given, outside int
	if err == nil && mayHave {
		r.headOnly = false
		symbols := NewSymbols(m)
		err = r.each(ctx, s, func(table *tabular.Table) {
			ratioAt := vwapOverClose(table)
			eachRowByBar(m, symbols, table, func(row int32, symbol, bar int) {
				b := &m.Series[symbol].Bars[bar]
				ratio := ratioAt(row)
				if b.Time != table.Times(dateColumn)[row] || math.IsNaN(ratio) {
					return
				}
				// The file's close and the bar's may differ by a split that was undone.
				values[symbol][bar] = withinBar(ratio*b.Close, b)
				given++
				if math.IsNaN(values[symbol][bar]) {
					outside++
				}
			})
		})
	}
	if given == 0 {
		f.Warnings = append(f.Warnings, "found no VWAP, nor the money traded, among the prices, "+
			"so whatever reads the VWAP has no value")
	} else if 20*outside > given {
		f.Caveats = append(f.Caveats, fmt.Sprintf("The VWAP is outside the low and high of %.0f%% of bars, "+
			"and left out there. If the prices are adjusted and it is not, those gaps foretell splits and dividends.",
			100*float64(outside)/float64(given)))
	}
	return err
}

// vwapOverClose returns a function that gives that ratio for a row, or NaN.
func vwapOverClose(table *tabular.Table) func(row int32) float64 {
	// Volumes may be in lots of up to 10,000, and money in up to tens of millions. Beyond, it is not money.
	const leastPower, greatestPower = -7, 4
	shares, money := volumeColumns(table)
	return func(row int32) float64 {
		vwap := missing
		if table.Has(vwapColumn) {
			vwap = table.Numbers(vwapColumn)[row]
		}
		if !(vwap > 0) && money >= 0 {
			vwap = table.Numbers(money)[row] / table.Numbers(shares)[row]
		}
		ratio := vwap / math.Abs(table.Numbers(closeColumn)[row])
		// Each row shows its own units, so that no later row changes it.
		power := math.Round(math.Log10(ratio))
		if !(power >= leastPower && power <= greatestPower) {
			return missing
		}
		return ratio / math.Pow10(int(power))
	}
}

// withinBar returns a price that lies between a bar's low and high, but for rounding, and otherwise NaN.
func withinBar(price float64, b *framework.Bar) float64 {
	const rounding = 1e-4
	if price < b.Low*(1-rounding) || price > b.High*(1+rounding) {
		return missing
	}
	return min(max(price, b.Low), b.High)
}
