// Package export turns a run into the files of its folder.
package export

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

// run is a result that is being exported.
type run struct {
	*experiment.Result
	// comparison is nil unless the run is one market of one.
	comparison *result.Comparison
}

// Files returns the contents of a run's folder.
func Files(of *experiment.Result) ([]runfolder.File, error) { return run{Result: of}.files() }

// MarketFiles is Files for one market of a comparison. Its details have what the comparison's own page draws.
func MarketFiles(of *experiment.Result, c *result.Comparison) ([]runfolder.File, error) {
	return run{Result: of, comparison: c}.files()
}

func (r run) files() ([]runfolder.File, error) {
	files, err := runfolder.Describe(r.Config, r.Summary)
	if err != nil {
		return nil, err
	}
	if r.Config.Searches() {
		winner, err := r.Winner().YAML()
		if err != nil {
			return nil, err
		}
		files = append(files, runfolder.Text(runfolder.WinnerFile, winner))
	}
	if len(r.Repairs) > 0 {
		files = append(files, runfolder.File{Name: "repairs.csv", Write: r.writeRepairs})
	}
	details, err := r.detailsFile()
	return append(files,
		details,
		runfolder.File{Name: "predictions.parquet", Write: r.writePredictions},
		runfolder.File{Name: "equity.csv", Write: r.writeEquity},
		runfolder.File{Name: "trades.csv", Write: r.writeTrades},
	), err
}

func (r run) writeEquity(w io.Writer) error {
	times := r.Market.TimeTexts()
	out := runfolder.NewCSV(w, "date", "model", "equity")
	for _, account := range r.Accounts {
		for i, equity := range account.Value.Equity {
			out.Row([]string{times[r.First+i], account.Name}, equity)
		}
	}
	return out.Flush()
}

func (r run) writeTrades(w io.Writer) error {
	times := r.Market.TimeTexts()
	header := []string{"date", "model", "symbol", "shares", "price", "cost"}
	err := runfolder.NewCSV(w, header...).Flush()
	symbols := make([]string, len(r.Market.Series)+1)
	for symbol := range symbols {
		if symbol < len(r.Market.Series) || r.Market.Benchmark != nil {
			symbols[symbol] = runfolder.Cell(r.Market.Instrument(symbol).Symbol)
		}
	}
	for _, account := range r.Accounts {
		model := runfolder.Cell(account.Name)
		for _, trades := range account.Value.TradeBlocks() {
			err = cmp.Or(err, runfolder.WriteLines(w, len(trades), len(header), func(text []byte, i int) []byte {
				t := &trades[i]
				text = append(text, times[t.Step]...)
				text = append(append(text, ','), model...)
				text = append(append(text, ','), symbols[t.Symbol]...)
				for _, number := range [...]float64{t.Shares, t.Price, t.Cost} {
					text = strconv.AppendFloat(append(text, ','), number, 'f', -1, 64)
				}
				return append(text, '\n')
			}))
		}
	}
	return err
}

func (r run) writeRepairs(w io.Writer) error {
	out := runfolder.NewCSV(w, "date", "symbol", "kind", "done", "detail", "source", "overrule", "settle")
	for _, repair := range r.Repairs {
		out.Row([]string{
			repair.Time.String(), repair.Symbol, fmt.Sprint(repair.Kind), fmt.Sprint(repair.Done), repair.Detail,
			repair.Source, repair.Overrule, repair.Settle,
		})
	}
	return out.Flush()
}
