package e2e

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
)

// column reads the numbers under one heading of a CSV file.
func column(t *testing.T, text []byte, heading string) (numbers []float64) {
	t.Helper()
	rows := must(csv.NewReader(strings.NewReader(string(text))).ReadAll())
	for _, row := range rows[1:] {
		numbers = append(numbers, must(strconv.ParseFloat(row[slices.Index(rows[0], heading)], 64)))
	}
	return numbers
}

func TestDropoutOnQlibsScoresGivesQlibsAccount(t *testing.T) {
	t.Parallel()
	s := btRun(t, starter("protocols/qlib-trading.yaml"), "market.path="+realdata.Path(t, "cn"), "market.to=2020-07-31",
		"models.m={use: scores, output: return, path: "+realdata.Path(t, "qlib/lightgbm_scores.csv.gz")+"}")
	theirs := must(os.ReadFile(realdata.Path(t, "qlib/lightgbm_account.csv")))
	account := column(t, theirs, "account")
	equity := column(t, s.file(t, "equity.csv"), "equity")
	const qlibsYear = 238
	var lead, turnover float64
	for day, traded := range column(t, theirs, "turnover") {
		turnover += traded * s.Data.BarsPerYear / float64(len(account))
		if day > 0 {
			lead += (equity[day]/equity[day-1] - account[day]/account[day-1]) * qlibsYear / float64(len(account))
		}
	}
	if ratio := float64(s.Models["m"].Portfolio.Turnover) / turnover; !near.Equal(lead, 0, 0.01) ||
		!near.Equal(ratio, 1, 0.05) {
		t.Errorf("it leads qlib by %v a year, with %v times the turnover", lead, ratio)
	}
}

func TestWeightsFromAFileAreHeldAsTheyAre(t *testing.T) {
	t.Parallel()
	prices := writePrices(t, markettest.Of(
		markettest.Closes("A", 10, 10, 11, 12, 12, 12), markettest.Closes("B", 20, 20, 19, 18, 18, 27)))
	weights := bttest.WriteFile(t, "book.csv",
		"date,symbol,weight\n2024-01-01,A,0.7\n2024-01-01,B,-0.2\n2024-01-04,B,0.5\n")
	s := btRun(t, writeConfig(t, fmt.Sprintf(`
market: {path: %q}
models: {book: {use: scores, path: %q}}
label: {horizon: 3}
strategy: {use: weights}
execution: {capital: 1000, timing: next-close}
costs: {}`, prices, weights)))
	// 70 of A and -10 of B make 160. Half of that equity then gains a half.
	if got, want := column(t, s.file(t, "equity.csv"),
		"equity"), []float64{1000, 1000, 1080, 1160, 1160, 1450}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFiveNamesTakeAllTheCapitalForTheTimeAsked(t *testing.T) {
	t.Parallel()
	run := func(hold string) summary {
		return btRun(t, writeConfig(t, "market: {synthetic: {symbols: 40, bars: 300}}\nstrategy: {use: top-k, k: 5}\n"+
			"models: {m: {use: formula, score: return}}"), "execution.hold="+hold)
	}
	daily := run("1").Models["m"].Portfolio
	slow := run("10").Models["m"].Portfolio
	if !(daily.Exposure > 0.98) || !near.Equal(float64(daily.Turnover/slow.Turnover), 10, 1) {
		t.Errorf("the exposure is %v, and the turnover goes from %v to %v",
			daily.Exposure, daily.Turnover, slow.Turnover)
	}
}
