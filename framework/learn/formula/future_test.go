package formula

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

var seriesInCall = regexp.MustCompile(`\$[abc]\b`)

// nested is a random formula of the named operators. A label's lags may be negative.
func nested(random *rand.Rand, names []string, depth int, isLabel bool) string {
	if depth == 0 {
		leaves := []string{"$a", "$b", "$close", "$open", "$volume", "$amount", "Return($close, 1)"}
		leaf := leaves[random.IntN(len(leaves))]
		if isLabel && random.IntN(3) > 0 {
			return fmt.Sprintf("Ref(%s, -%d)", leaf, 1+random.IntN(3))
		}
		return leaf
	}
	name := names[random.IntN(len(names))]
	n := []int{1, 2, 3, 5, 9, 70}[random.IntN(6)]
	if _, isLag := slowOfLag[name]; isLag && isLabel && random.IntN(2) == 0 {
		n = -1 - random.IntN(4)
	}
	return seriesInCall.ReplaceAllStringFunc(written(name, n), func(string) string {
		return nested(random, names, random.IntN(depth), isLabel)
	})
}

// everyOperator has each operator that may be used outside a label, with several windows, and random nestings.
func everyOperator(seed uint64, nestings int) (texts []string) {
	names := slices.DeleteFunc(operatorNames(), func(name string) bool { return strings.Contains(name, "Barrier") })
	for _, name := range names {
		for _, n := range []int{1, 4, 70, 3000} {
			texts = append(texts, written(name, n), written(name, n)+" + 0*$close")
		}
		if _, hasWindow := slowOfWindow[name]; hasWindow {
			texts = append(texts, written(name, 0))
		}
	}
	texts = append(texts, IndicatorNames()...)
	random := rand.New(rand.NewPCG(seed, 1))
	for range nestings {
		texts = append(texts, nested(random, names, 4, false))
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

// wantSame compares two worlds' values at the bars of the second that pass a test.
func wantSame(t *testing.T, text string, w world, got, want map[string][]float64, at func(step int) bool) {
	t.Helper()
	for _, series := range w.market.Series {
		for i, bar := range series.Bars {
			if a, b := got[series.Symbol][i], want[series.Symbol][i]; at(int(bar.Step)) && !sameBits(a, b) {
				t.Errorf("%s became %v at step %d of %s; it was %v", text, a, bar.Step, series.Symbol, b)
				return
			}
		}
	}
}

func TestLaterBarsChangeNoValue(t *testing.T) {
	for seed, size := range [][2]int{{9, 170}, {9, 170}, {30, 40}, {2, 3300}} {
		w := untidy(uint64(seed), size[0], size[1])
		texts := everyOperator(uint64(seed), 300)
		formulas := labelsOf(t, texts...)
		want := w.values(t, formulas...)
		for _, cut := range []int{1 + seed, size[1]/2 + 3*seed, size[1] - 1} {
			for _, other := range []world{w.until(cut), w.altered(func(step int) bool { return step >= cut })} {
				for i, got := range other.values(t, formulas...) {
					wantSame(t, texts[i], other, got, want[i], func(step int) bool { return step < cut })
				}
			}
		}
	}
}

func TestOnlyALabelReadsTheFuture(t *testing.T) {
	scope := (*Scope)(nil).With(framework.Named[string]{{Name: "next", Value: "Ref($close, -1)"}})
	texts := []string{
		"Ref($a, -1)", "Delta($a, -1)", "Return($a, -1)", "Ref($a, 1 - 2)", "ref($a, -(1))", "Ref($a, Sign(-3))",
		"Barrier($a, 0, 1, 1)", "BarsToBarrier($a, 0, 1, 5)", "next", "Ref(Ref($a, -2), 1)",
		// One bar back for this symbol can be less far than one bar ahead for another.
		"Ref(CSMean(Ref($a, -1)), 1)", "Ref(Benchmark(Ref($close, -1)), 5)", `Ref(Mask(next, "E"), 2)`,
	}
	for _, name := range operatorNames() {
		text := written(name, 3)
		for _, series := range []string{"$a", "$b", "$c", "$g"} {
			if strings.Contains(text, series) {
				texts = append(texts, strings.Replace(text, series, "next", 1))
			}
		}
	}
	for _, text := range texts {
		if _, err := scope.CompileLabel(text); err != nil {
			t.Errorf("as a label: %v", err)
		}
		// The order matters: a scope remembers what it has compiled.
		if _, err := scope.Compile(text); err == nil || !strings.Contains(err.Error(), "future") {
			t.Errorf("%s gives %v", text, err)
		}
	}
	if _, err := scope.Named("next", false); err == nil {
		t.Error("a channel reads the future")
	}
	if _, err := scope.Group("next"); err == nil {
		t.Error("a group reads the future")
	}
}

func randomLabels(seed uint64, count int) (texts []string) {
	names := slices.Concat(operatorNames(), slices.Repeat([]string{"Ref", "CSMean", "CSRank", "Barrier"}, 5))
	random := rand.New(rand.NewPCG(seed, 2))
	for _, name := range operatorNames() {
		texts = append(texts, strings.Replace(written(name, 3), "$a", "Return($close, -2)", 1))
	}
	for range count {
		texts = append(texts, nested(random, names, 3, true))
	}
	return texts
}

func TestBackAndAheadAreBounds(t *testing.T) {
	// Bars and steps are the same where every symbol has every bar.
	w := untidy(0, 1, 200)
	w.market.Benchmark = &untidy(9, 1, 200).market.Series[0]
	for seed := range uint64(4) {
		other := untidy(seed+1, 1, 200)
		other.market.Series[0].Symbol = string(rune('B' + seed))
		w.market.Series = append(w.market.Series, other.market.Series[0])
		for name, field := range w.fields {
			w.fields[name] = framework.Field{Values: append(field.Values, other.fields[name].Values[0])}
		}
	}
	const changed = 100
	texts := append(everyOperator(1, 300), randomLabels(1, 500)...)
	formulas := labelsOf(t, texts...)
	want := w.values(t, formulas...)
	for i, got := range w.altered(func(step int) bool { return step == changed }).values(t, formulas...) {
		// The universe's index and the adjusted volume are running products, which Back does not count.
		back := formulas[i].Back()
		if strings.Contains(texts[i], "Universe") || strings.Contains(texts[i], "$volume") {
			back = Unlimited
		}
		wantSame(t, texts[i], w, got, want[i], func(step int) bool {
			return step+formulas[i].Ahead() < changed || step-back > changed
		})
	}
	for text, want := range map[string][2]int{
		"$a": {0, 0}, "Mean(Ref($a, 2), 5)": {6, 0}, "Sum($a, 0)": {Unlimited, 0}, "Return($a, -3)": {0, 3},
	} {
		if f := labelsOf(t, text)[0]; f.Back() != want[0] || f.Ahead() != want[1] {
			t.Errorf("%s reads %d back and %d ahead, want %v", text, f.Back(), f.Ahead(), want)
		}
	}
}

func TestALabelIsSettledAtTheStepByWhichItIsKnown(t *testing.T) {
	const steps = 48
	for seed, symbols := range []int{5, 9} {
		w := untidy(uint64(seed), symbols, steps)
		texts := randomLabels(uint64(seed), 250)
		var formulas []Formula
		for _, f := range labelsOf(t, texts...) {
			value, known := f.Outcome()
			formulas = append(formulas, value, known)
		}
		want := w.values(t, formulas...)
		failed, settled := map[int]bool{}, 0
		for cut := 2; cut < steps; cut++ {
			for _, other := range []world{w.until(cut), w.altered(func(step int) bool { return step >= cut })} {
				got := other.values(t, formulas...)
				for i, text := range texts {
					for symbol, values := range got[2*i] {
						for bar, value := range values {
							known := got[2*i+1][symbol][bar]
							wantValue, wantKnown := want[2*i][symbol][bar], want[2*i+1][symbol][bar]
							if failed[i] || !(known < float64(cut) || wantKnown < float64(cut)) {
								continue
							}
							settled += int(oneIf(!math.IsNaN(value)))
							failed[i] = known != wantKnown || !sameBits(value, wantValue)
							if failed[i] {
								t.Errorf("cut at %d, %s at bar %d of %s is %v by step %v; it was %v by %v",
									cut, text, bar, symbol, value, known, wantValue, wantKnown)
							}
						}
					}
				}
			}
		}
		if settled < 100_000 {
			t.Errorf("only %d labels were compared", settled)
		}
	}
}

func TestALabelIsKnownAtTheLastBarThatItReads(t *testing.T) {
	w := untidy(1, 6, 80)
	value, known := labelsOf(t, "IfMissing(Ref($a, -3), 7) > Ref($b, -1)")[0].Outcome()
	got := w.values(t, value, known)
	for _, series := range w.market.Series {
		for bar := range series.Bars {
			want := nan
			if _, end := stretchOf(series.Bars, bar); bar+3 < end {
				want = float64(series.Bars[bar+3].Step)
			}
			value, known := got[0][series.Symbol][bar], got[1][series.Symbol][bar]
			if !sameBits(known, want) || math.IsNaN(value) != math.IsNaN(want) {
				t.Fatalf("bar %d of %s is %v by step %v, want step %v", bar, series.Symbol, value, known, want)
			}
		}
	}
}
