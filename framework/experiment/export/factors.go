package export

import (
	"fmt"
	"io"
	"strconv"

	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

// FactorsFile is factors.csv, which has a row for each test of each factor.
func FactorsFile(study *result.FactorStudy) runfolder.File {
	return runfolder.File{Name: "factors.csv", Write: func(w io.Writer) error { return writeFactors(w, study) }}
}

func writeFactors(w io.Writer, study *result.FactorStudy) error {
	header := []string{
		"factor", "finding", "cluster", "within", "significant", "horizon", "dates", "coverage", "correlation",
		"ic", "ic_low", "ic_high", "icir", "rank_ic", "rank_ic_low", "rank_ic_high", "rank_icir",
		"spread_bps", "spread_low", "spread_high", "turnover", "break_even_bps", "z", "p", "p_holm",
	}
	for i := range study.Factors[0].Tests[0].Quantiles {
		header = append(header, fmt.Sprintf("q%d_bps", i+1))
	}
	for _, prefix := range []string{"ic_", "rank_ic_"} {
		for _, year := range study.Years {
			header = append(header, fmt.Sprint(prefix, year))
		}
	}
	out := runfolder.NewCSV(w, header...)
	for _, f := range study.Factors {
		for _, t := range f.Tests {
			within := ""
			if t.Within {
				within = study.Within
			}
			numbers := []float64{float64(t.Horizon), float64(t.Dates)}
			add := func(figures ...result.Figure) {
				for _, figure := range figures {
					numbers = append(numbers, float64(figure))
				}
			}
			add(f.Coverage, f.Correlation)
			add(t.IC.Value, t.IC.Interval[0], t.IC.Interval[1], t.ICIR)
			add(t.RankIC.Value, t.RankIC.Interval[0], t.RankIC.Interval[1], t.RankICIR)
			add(t.Spread.Value, t.Spread.Interval[0], t.Spread.Interval[1], t.Turnover, t.BreakEven, t.Z, t.P, t.PHolm)
			add(t.Quantiles...)
			add(t.ICByYear...)
			add(t.RankICByYear...)
			out.Row([]string{f.Name, f.Finding(), f.Cluster, within, strconv.FormatBool(t.Significant())}, numbers...)
		}
	}
	return out.Flush()
}
