package terminal

import (
	"fmt"
	"io"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// PrintPatterns shows the returns that followed each pattern.
func PrintPatterns(w io.Writer, study result.Study) {
	bps := func(x float64) string { return Decimals(result.Figure(x), 1) }
	describe := func(name, said, found string, r result.Returns) []string {
		return []string{name, said, found, framework.Commas(r.N), bps(r.Mean), bps(r.Median), Decimals(r.SD, 0)}
	}
	header := []string{"pattern", "said", "found", "n", "mean", "median", "s.d.", "K-S", "excess", "±", "p"}
	fmt.Fprintln(w)
	PrintProse(w, "", study.Holding("bar"))
	for _, top := range result.Tops {
		rows := [][]string{append(describe("all bars", "", "", study.All), "", "", "", "")}
		for _, p := range study.Patterns {
			if p.Top != top {
				continue
			}
			found := ""
			if p.PHolm < 0.05 {
				found = p.Went()
			}
			margin := p.ExcessInterval[1] - result.Figure(p.Excess)
			row := describe(p.Name, p.Said(), found, p.Returns)
			row = append(row, bps(p.KS), bps(p.Excess), Decimals(margin, 1), pValue(p.PHolm))
			rows = append(rows, row)
		}
		PrintTitle(w, fmt.Sprintf("Returns in basis points after the %g%% of bars most like each pattern", 100*top))
		PrintTable(w, 3, header, rows)
	}
	fmt.Fprintln(w)
	PrintProse(w, "",
		"Excess is the mean less that of all bars, ± its 95% interval. "+
			"Found is its sign, if p is under 0.05. "+
			"The interval and p allow for stocks moving together on a day, "+
			"and p for the number of patterns tested. K-S allows for neither.")
}
