package nulls

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
)

// randomFormula nests operators over prices and volumes. Many are slow, tied, or measures of risk.
func randomFormula(random *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	if depth == 0 {
		return pick("$close", "$open", "$high", "$low", "$volume", "($close / Ref($close, 1) - 1)",
			"($high / $low)", "($close / $open)")
	}
	x, y := randomFormula(random, depth-1), randomFormula(random, random.IntN(depth))
	window := pick("3", "5", "10", "20", "60", "120")
	switch random.IntN(6) {
	case 0:
		return fmt.Sprintf("(%s %s %s)", x, pick("+", "-", "*", "/", ">"), y)
	case 1:
		return fmt.Sprintf("Corr(%s, %s, %s)", x, y, window)
	case 2:
		return fmt.Sprintf("%s(%s)", pick("CSRank", "CSZScore", "Abs"), x)
	}
	operator := pick("Mean", "Std", "Max", "Min", "Delta", "Ref", "Rank", "Slope", "Skew", "EMA", "IdxMax", "Return")
	return fmt.Sprintf("%s(%s, %s)", operator, x, window)
}

// studyRandomFormulas studies 200 of them on a fair market. If ic is not 0, one of them is a column that has that
// correlation with the next bar's return.
func studyRandomFormulas(t *testing.T, m fairMarket, seed uint64, ic float64, sets ...string) *result.FactorStudy {
	random := rand.New(rand.NewPCG(seed, 18))
	formulas := make([]string, 200)
	for i := range formulas {
		formulas[i] = fmt.Sprintf("f%d: %q", i, randomFormula(random, 1+random.IntN(3)))
	}
	if ic != 0 {
		formulas[0] = "planted: $hint"
	}
	sets = append(sets,
		"market.path="+writeWithHints(t, m.draw(seed), random, ic),
		"models.m.use=test/flips",
		"factors.all_dates=true",
		"features={encoding: none, window: 1, formulas: {"+strings.Join(formulas, ", ")+"}}")
	return must(withCoinFlips.Open(t, sets...).Factors(t.Context()))
}

// writeWithHints saves prices with the columns hint and sector.
func writeWithHints(t *testing.T, all []framework.Series, random *rand.Rand, ic float64) string {
	next := func(bars []framework.Bar, i int) float64 { return bars[i+2].Open/bars[i+1].Open - 1 }
	byDate := map[framework.Time][]float64{}
	for _, series := range all {
		for i := range len(series.Bars) - 2 {
			byDate[series.Bars[i].Time] = append(byDate[series.Bars[i].Time], next(series.Bars, i))
		}
	}
	moments := map[framework.Time][2]float64{}
	for date, returns := range byDate {
		mean, spread := stat.PopMeanStdDev(returns, nil)
		moments[date] = [2]float64{mean, spread}
	}
	text := []byte("date,symbol,open,high,low,close,volume,hint,sector\n")
	for symbol, series := range all {
		for i, b := range series.Bars {
			hint := math.Sqrt(1-ic*ic) * random.NormFloat64()
			if m := moments[b.Time]; i+2 < len(series.Bars) && m[1] > 0 {
				hint += ic * (next(series.Bars, i) - m[0]) / m[1]
			}
			text = append(text, b.Time.String()+","+series.Symbol...)
			for _, cell := range []float64{b.Open, b.High, b.Low, b.Close, b.Volume, hint, float64(symbol % 3)} {
				text = strconv.AppendFloat(append(text, ','), cell, 'g', 10, 64)
			}
			text = append(text, '\n')
		}
	}
	return bttest.WriteFile(t, "prices.csv", string(text))
}

// factorTrials gives the seeds of a test: a few, or those from FIRST on that BT_FACTOR_MARKETS=FIRST,COUNT asks for.
func factorTrials(t *testing.T, few uint64) (first, count uint64) {
	asked := os.Getenv("BT_FACTOR_MARKETS")
	if asked == "" {
		return 0, few
	}
	if _, err := fmt.Sscanf(asked, "%d,%d", &first, &count); err != nil {
		t.Fatal(err)
	}
	return first, count
}

// trialMarket goes through each kind of fair market at each size.
func trialMarket(seed uint64, sizes [][2]int) (kind string, m fairMarket) {
	kinds := slices.Sorted(maps.Keys(nullMarkets))
	kind = kinds[seed%uint64(len(kinds))]
	m = nullMarkets[kind]
	size := sizes[seed/uint64(len(kinds))%uint64(len(sizes))]
	m.symbols, m.bars = size[0], size[1]
	return kind, m
}

func TestRandomFormulasAreNotSignificantOnNoise(t *testing.T) {
	t.Parallel()
	first, count := factorTrials(t, 16)
	var alarms uint64
	for seed := first; seed < first+count; seed++ {
		kind, m := trialMarket(seed, [][2]int{{10, 500}, {30, 250}, {8, 2000}, {50, 750}, {150, 250}})
		within := []string{"none", "none", "sector"}[seed%3]
		study := studyRandomFormulas(t, m, seed, 0, "factors.within="+within)
		if f := study.Factors[0]; f.Significant {
			alarms++
			t.Logf("seed %d, %s, %d by %d: %s has z = %.1f", seed, kind, m.symbols, m.bars, f.Name, f.Best().Z)
		}
		if study.Factors[len(study.Factors)*2/3].Untested != "" {
			t.Errorf("seed %d: a third of the formulas are untested", seed)
		}
	}
	t.Logf("%d false alarms in %d markets", alarms, count)
	if alarms > max(1, count/20) {
		t.Fail()
	}
}

func TestAPlantedFactorIsFoundAmongRandomFormulas(t *testing.T) {
	t.Parallel()
	first, count := factorTrials(t, 3)
	var tried, found int
	for seed := first; seed < first+count; seed++ {
		kind, m := trialMarket(seed, [][2]int{{50, 500}, {30, 1000}, {100, 250}})
		if m.staleOpens > 0 {
			continue // no order gets those opens, so the IC with what one earns would be only half of that planted
		}
		tried++
		study := studyRandomFormulas(t, m, seed, 0.05)
		planted := study.Factors[slices.IndexFunc(study.Factors, func(f result.Factor) bool {
			return f.Name == "planted"
		})]
		if planted.Finding() == "significant" {
			found++
		} else {
			best := planted.Best()
			t.Logf("seed %d, %s, %d by %d: IC %.3f, z %.1f", seed, kind, m.symbols, m.bars, best.IC.Value, best.Z)
		}
	}
	t.Logf("found in %d of %d markets", found, tried)
	if found < tried*9/10 {
		t.Fail()
	}
}

func TestABounceIsNoFactorWhetherOpensRepeatByCopyOrByChance(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"stale opens", "thin volume"} {
		m := nullMarkets[kind]
		m.symbols, m.bars = 150, 750
		data := withCoinFlips.Open(t, "market.path="+m.write(t, 1), "factors.all_dates=true",
			`models.m={use: formula, score: "$close / Ref($close, 1)"}`)
		if f := must(data.Factors(t.Context())).Factors[0]; f.Finding() != "no evidence" {
			t.Errorf("%s: %s, with z = %.1f", kind, f.Finding(), f.Best().Z)
		}
	}
}
