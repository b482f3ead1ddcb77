package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

const someFactors = `
features:
  encoding: none
  formulas: {change: "$close / Ref($close, 5)", risk: "Std($high / $low, 10)"}
`

func studyFactors(t *testing.T, args ...string) (study result.FactorStudy) {
	t.Helper()
	btJSON(t, "factors", filepath.Join(t.TempDir(), "out"), &study, args)
	return study
}

func TestAStudyOfFactorsSeesNothingOfTheTestPeriod(t *testing.T) {
	t.Parallel()
	recipe := bttest.WriteFile(t, "recipe.yaml", someFactors)
	market, start := markettest.Random(1, 30, 300), markettest.Day(150)
	figures := func() string {
		study := studyFactors(t, recipe, "market.path="+writePrices(t, market), fmt.Sprint("split.test_from=", start))
		if *study.TestFrom != start || study.Studied[1] != start-framework.Day || !study.Factors[1].Best().P.Defined() {
			t.Errorf("studied %v, and found %+v", study.Studied, study.Factors[1])
		}
		return string(must(json.Marshal(study.Factors)))
	}
	before := figures()
	for i, series := range market.Series {
		from, _ := series.Search(150)
		for j := from; j < len(series.Bars); j++ {
			bar, by := &series.Bars[j], 1+0.004*float64(i)
			bar.Open, bar.High, bar.Low, bar.Close = by*bar.Open, by*bar.High, by*bar.Low, by*bar.Close
		}
	}
	if after := figures(); after != before {
		t.Errorf("later prices changed the study from\n%s\nto\n%s", before, after)
	}
}

func TestAColumnThatLeaksIsTooGoodAFactor(t *testing.T) {
	t.Parallel()
	text := []byte("date,symbol,open,high,low,close,volume,tomorrow\n")
	for _, series := range markettest.Random(2, 20, 200).Series {
		for i, b := range series.Bars[:len(series.Bars)-1] {
			next := series.Bars[i+1]
			text = fmt.Appendf(text, "%v,%s,%v,%v,%v,%v,%v,%v\n", b.Time, series.Symbol,
				b.Open*b.Factor, b.High*b.Factor, b.Low*b.Factor, b.Close*b.Factor, b.Volume, next.Close/next.Open)
		}
	}
	study := studyFactors(t, bttest.WriteFile(t, "recipe.yaml", someFactors),
		"market.path="+bttest.WriteFile(t, "prices.csv", string(text)), "features.formulas.leak=-CSRank($tomorrow)")
	if f := study.Factors[0]; f.Name != "leak" || f.TooGood == "" || study.Verdict.Level != result.Flattered {
		t.Errorf("%s is %s: %+v", f.Name, f.Finding(), study.Verdict)
	}
	// The filter keeps the bars whose next return has the sign of their own.
	study = studyFactors(t, bttest.WriteFile(t, "recipe.yaml", "features: {formulas: {last: $close / $open}}"),
		"market.path="+bttest.WriteFile(t, "prices.csv", string(text)),
		"market.where=($tomorrow - 1) * ($close / $open - 1) > -0.00005")
	if f := study.Factors[0]; f.TooGood == "" || study.Verdict.Level != result.Flattered {
		t.Errorf("with a filter that leaks, %s is %s", f.Name, f.Finding())
	}
}

func TestParquetAndCSVHoldTheSameFeatures(t *testing.T) {
	t.Parallel()
	dir, recipe := t.TempDir(), bttest.WriteFile(t, "recipe.yaml", someFactors)
	// There are rows enough for several pieces of each.
	for _, name := range []string{"table.csv", "table.parquet"} {
		wantExit(t, dir, 0, []string{
			"bt", "features", recipe, "--out", name, "--set", "market.synthetic={symbols: 100, bars: 2700}",
		})
	}
	type row struct {
		Date   int32    `parquet:"date,date"`
		Symbol string   `parquet:"symbol"`
		Change *float32 `parquet:"change"`
	}
	rows := must(parquet.ReadFile[row](filepath.Join(dir, "table.parquet")))
	file := must(os.Open(filepath.Join(dir, "table.csv")))
	defer file.Close()
	lines := must(csv.NewReader(file).ReadAll())[1:]
	if len(rows) != 270_000 || len(lines) != len(rows) || rows[0].Change != nil || rows[500].Change == nil {
		t.Fatalf("%d rows and %d lines", len(rows), len(lines))
	}
	for i, r := range rows {
		want := []string{(framework.Time(r.Date) * framework.Day).String(), r.Symbol, ""}
		if r.Change != nil {
			want[2] = strconv.FormatFloat(float64(*r.Change), 'g', -1, 32)
		}
		if !slices.Equal(lines[i][:3], want) {
			t.Fatalf("row %d is %q in the CSV, and %q in Parquet", i, lines[i], want)
		}
	}
}

func TestATableInPartsIsTheSame(t *testing.T) {
	t.Parallel()
	data := bttest.InProcess{}.Open(t, "market.path="+writePrices(t, markettest.Random(3, 9, 80)),
		"models.m={use: formula, score: $close}", `features.formulas={a: "EMA($close, 9)", b: "CSRank(Delta(a, 3))"}`)
	table := must(data.Features(t.Context(), "", true))
	read := func(mostValues int) (cells []string, parts int) {
		must(0, table.Parts(t.Context(), mostValues, func(rows dataset.Range) error {
			parts++
			for row := rows.From; row < rows.To; row++ {
				for _, column := range table.Columns {
					cells = append(cells, fmt.Sprint(column.At(row)))
				}
			}
			return nil
		}))
		return cells, parts
	}
	whole, _ := read(1 << 20)
	if cells, parts := read(202); parts < 5 || len(whole) != 7*table.Grid.Len() || !slices.Equal(cells, whole) {
		t.Errorf("%d parts differ from the whole", parts)
	}
}

func TestRestatedPricesAreAFactorOnlyByHindsight(t *testing.T) {
	t.Parallel()
	// All end at one price, as if the winners had split, so the cheap ones are those that will rise.
	market := markettest.Random(4, 150, 300)
	for _, series := range market.Series {
		last := series.Bars[len(series.Bars)-1]
		for i := range series.Bars {
			bar := &series.Bars[i]
			by := 50 * bar.Factor / (last.Close * last.Factor)
			bar.Open, bar.High, bar.Low, bar.Close = by*bar.Open, by*bar.High, by*bar.Low, by*bar.Close
			bar.Factor = 1
		}
	}
	study := studyFactors(t, bttest.WriteFile(t, "recipe.yaml", "features: {formulas: {price: $raw_close}}"),
		"market.path="+writePrices(t, market), "--all-dates")
	if f := study.Factors[0]; f.Finding() != "hindsight" || study.Verdict.Level != result.Flattered {
		t.Errorf("%s, and %+v", f.Finding(), study.Verdict)
	}
}
