package formula

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

func TestWindowsCarryNoRoundingFromOlderValues(t *testing.T) {
	const bars, outlier = 1_000_000, 500_000
	random := rand.New(rand.NewPCG(1, 1))
	market := &framework.Market{Series: []framework.Series{{Symbol: "A", Bars: make([]framework.Bar, bars)}}}
	x := make([]float64, bars)
	for i := range x {
		x[i] = 1e8 + random.NormFloat64()
		market.Calendar = append(market.Calendar, framework.Time(60*i))
		market.Series[0].Bars[i] = framework.Bar{Time: market.Calendar[i], Step: int32(i), Close: 1, Factor: 1}
	}
	x[outlier] = 1e30
	w := world{market, map[string]framework.Field{"a": {Values: [][]float64{x}}}}
	names := []string{"Mean", "Sum", "Std", "Kurt", "Slope", "Resi", "WMA"}
	for _, n := range []int{20, 300, 5000} {
		var texts []string
		for _, name := range names {
			texts = append(texts, written(name, n))
		}
		for i, got := range w.values(t, labelsOf(t, texts...)...) {
			for _, bar := range []int{outlier - 1, outlier + n, outlier + n + 1, bars - 1} {
				p := pile{values: x[bar+1-n : bar+1], own: x[bar], place: float64(n)}
				for place := range n {
					p.others = append(p.others, float64(place+1))
				}
				want := slowOfWindow[names[i]](p)
				if !closeTo(got["A"][bar], want, either(want > 1e7, 1e-13, 1e-5)) {
					t.Errorf("%s is %v at bar %d, want %v", texts[i], got["A"][bar], bar, want)
				}
			}
		}
	}
}

func TestFormulasTogetherEqualThoseAlone(t *testing.T) {
	w := untidy(1, 7, 150)
	texts := append(everyOperator(7, 300), randomLabels(7, 100)...)
	formulas := labelsOf(t, texts...)
	for i, together := range w.values(t, formulas...) {
		wantSame(t, texts[i], w, together, w.values(t, formulas[i])[0], func(int) bool { return true })
	}
}

func TestFillEqualsValues(t *testing.T) {
	w := untidy(2, 7, 150)
	texts := append(everyOperator(8, 50), "$a * 1e39", "1", "$a", "$a")
	formulas := labelsOf(t, texts...)
	engine := NewEngine(w.market, w.fields)
	want, err := engine.Values(t.Context(), formulas...)
	if err != nil {
		t.Fatal(err)
	}
	const untouched = -123
	table := Table{Width: len(formulas) + 3, First: 2}
	rows := int32(0)
	for cell := range engine.Cells() {
		if cell%7 == 0 {
			table.Rows = append(table.Rows, -1)
			continue
		}
		table.Rows = append(table.Rows, rows)
		rows++
	}
	table.Values = slices.Repeat([]float32{untouched}, int(rows)*table.Width)
	if err := engine.Fill(t.Context(), table, formulas); err != nil {
		t.Fatal(err)
	}
	for cell, row := range table.Rows {
		if row < 0 {
			continue
		}
		got := table.Values[int(row)*table.Width:][:table.Width]
		if got[0] != untouched || got[1] != untouched || got[table.Width-1] != untouched {
			t.Fatalf("row %d was written outside its channels", row)
		}
		for i, text := range texts {
			value := float64(float32(want[i][cell]))
			if !sameBits(float64(got[table.First+i]), either(math.IsInf(value, 0), nan, value)) {
				t.Fatalf("%s is %v in cell %d, want %v", text, got[table.First+i], cell, value)
			}
		}
	}
}

// tableOf has a row for each bar that passes a test.
func (w world) tableOf(width int, hasRow func(bar framework.Bar) bool) Table {
	table := Table{Width: width}
	rows := 0
	for _, series := range w.market.Series {
		for _, bar := range series.Bars {
			table.Rows = append(table.Rows, -1)
			if hasRow(bar) {
				table.Rows[len(table.Rows)-1] = int32(rows)
				rows++
			}
		}
	}
	table.Values = make([]float32, rows*width)
	return table
}

// Fill leaves out the bars that no row needs, and that must not move even a rounding.
func TestLeavingOutEarlierBarsChangesNoBit(t *testing.T) {
	const steps = 700
	w := untidy(3, 7, steps)
	w.market.Series = slices.Delete(w.market.Series, 4, 5) // The weekly symbol would send every start back to 0.
	for name, field := range w.fields {
		w.fields[name] = framework.Field{Values: slices.Delete(field.Values, 4, 5)}
	}
	engine := NewEngine(w.market, w.fields)
	texts := append(everyOperator(3, 400), "Mean($a, 65)", "Std($a, 128)", "CSRank(Mean(CSRank(Slope($a, 99)), 80))")
	shortened := 0
	for i, f := range labelsOf(t, texts...) {
		want, err := engine.Values(t.Context(), f)
		if err != nil {
			t.Fatal(err)
		}
		from := int32(steps - 1 - i*7%400)
		rows := w.tableOf(1, func(bar framework.Bar) bool { return bar.Step >= from }).Rows
		stretches := engine.stretchesFor([]Formula{f}, rows)
		shortened += int(oneIf(stretches[0].skipped > 0))
		p := newPlan([]Formula{f})
		got := make([]float64, len(want[0])+steps)
		keep := func(s *stretch, x [][]float64) { copy(got[s.firstCell():], x[0]) }
		p.add(instruction{along: keep}, p.arguments([]*node{f.root}))
		if err := engine.run(t.Context(), p, []Formula{f}, stretches); err != nil {
			t.Fatal(err)
		}
		for cell, row := range rows {
			if row >= 0 && !sameBits(got[cell], want[0][cell]) {
				t.Errorf("from step %d, %s is %v in cell %d, want %v", from, texts[i], got[cell], cell, want[0][cell])
				break
			}
		}
	}
	if shortened < len(texts)/2 {
		t.Errorf("only %d of %d formulas left out any bar", shortened, len(texts))
	}
}

func TestACancelledEngineStops(t *testing.T) {
	w := untidy(1, 3, 50)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := NewEngine(w.market, w.fields).Values(ctx, Must("CSRank($a)")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDependOnLevels(t *testing.T) {
	w := untidy(1, 20, 300)
	cases := map[string]bool{
		"-$close": true, "$a / $raw_close": true, "Log($volume)": true, "CSRank($close)": true, "$raw_close < 20": true,
		"Delta($close, 5)": true, "Corr(CSRank($open), CSRank($volume), 10)": true, "Std($close, 20)": true,
		"$amount": false, "$close * $volume": false, "Mean($close, 5) / $close": false, "$a": false, "NaN": false,
		"Rank($close, 20)": false, "$close > Mean($close, 50)": false, "Corr($close, $volume, 10)": false,
		"CSRank(Return($close, 20))": false, "Benchmark($close)": false, "RSI($close, 2)": false,
	}
	for _, name := range IndicatorNames() {
		cases[name] = false
	}
	for text, want := range cases {
		got, err := NewEngine(w.market, w.fields).DependOnLevels(t.Context(), labelsOf(t, text))
		if err != nil || got[0] != want {
			t.Errorf("%s: %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestTimingOfALabel(t *testing.T) {
	for text, want := range map[string]string{
		"Ref($close, -6) / Ref($close, -1) - 1": "next-close 5", "Ref($open, -3) / Ref($open, -1)": "next-open 2",
		"Return($close, -4)": "same-close 4", "Ref(Max($high, 7), -7)": "same-close 7",
	} {
		if timing, horizon := labelsOf(t, text)[0].Timing(); fmt.Sprint(timing, " ", horizon) != want {
			t.Errorf("%s: %v %d, want %s", text, timing, horizon, want)
		}
	}
}
