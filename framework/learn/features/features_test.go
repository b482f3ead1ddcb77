package features

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

type bySymbol = [][]float64

func build(market *framework.Market, s Settings, own bySymbol) *Table {
	engine := formula.NewEngine(market, map[string]framework.Field{"own": {Values: own}})
	table, err := Build(context.Background(), engine, s)
	if err != nil {
		panic(err)
	}
	return table
}

// window reads the sample that ends at a symbol's bar.
func window(t *Table, symbol, bar int) []float32 {
	row := t.Row(t.Cell(symbol, bar))
	values := make([]float32, t.Width())
	framework.Samples{Table: &t.Table, Rows: []int32{row}, Shift: t.Shift[row:], Scale: t.Scale[row:]}.Read(0, values)
	return values
}

// indicator gives a built-in indicator's values for one symbol.
func indicator(name string, series framework.Series) (values []float64) {
	table := build(markettest.Of(series), Settings{Window: 1, Encoding: None, Add: []string{name}}, nil)
	for _, value := range table.Values {
		values = append(values, float64(value))
	}
	return values
}

func wantNear(t *testing.T, name string, want, got []float32) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-5, 1e-6)); diff != "" {
		t.Errorf("%s:\n%s", name, diff)
	}
}

// TestNoFeatureUsesTheFuture takes the encodings and indicators from their declarations, so that a new one is covered.
func TestNoFeatureUsesTheFuture(t *testing.T) {
	encodings := part.Params(Default)[1].Choices
	rapid.Check(t, func(t *rapid.T) {
		s := Settings{
			Window:   rapid.IntRange(2, 6).Draw(t, "window"),
			Encoding: rapid.SampledFrom(encodings).Draw(t, "encoding"),
			Add:      formula.IndicatorNames(),
			Columns:  []string{"own"},
			Ranks:    append(formula.IndicatorNames(), "own"),
		}
		seed := rapid.Uint64().Draw(t, "seed")
		cut := rapid.Int32Range(20, 55).Draw(t, "cut")
		buildWith := func(future string) (*framework.Market, *Table) {
			market := markettest.Random(seed, 5, 60)
			random := rand.New(rand.NewPCG(seed, 1))
			own := make(bySymbol, len(market.Series))
			for symbol := range market.Series {
				bars := market.Series[symbol].Bars
				for i := range bars {
					bars[i].Excluded = random.IntN(5) == 0
					bars[i].AfterHole = random.IntN(30) == 0
					value := random.NormFloat64()
					if b := &bars[i]; b.Step > cut && future == "changed" {
						b.Open, b.High, b.Low, b.Close, b.Volume, b.Factor, b.Excluded, value = b.Close*3, b.High*4,
							b.Low*2, b.Open*3, 5, 7, !b.Excluded, 1e6
					}
					own[symbol] = append(own[symbol], value)
				}
				if end, _ := market.Series[symbol].Search(int(cut) + 1); future == "missing" {
					market.Series[symbol].Bars, own[symbol] = bars[:end], own[symbol][:end]
				}
			}
			return market, build(market, s, own)
		}
		market, whole := buildWith("kept")
		for _, future := range []string{"changed", "missing"} {
			_, other := buildWith(future)
			for symbol, series := range market.Series {
				for bar := s.Window - 1; bar < len(series.Bars) && series.Bars[bar].Step <= cut; bar++ {
					if series.Bars[bar].Excluded {
						continue
					}
					want := window(whole, symbol, bar)
					if !slices.Equal(want, window(other, symbol, bar)) ||
						slices.ContainsFunc(want, func(v float32) bool { return !(math.Abs(float64(v)) < 10) }) {
						t.Fatalf("with the future %s, symbol %d, bar %d: %v became %v",
							future, symbol, bar, want, window(other, symbol, bar))
					}
				}
			}
		}
	})
}

func TestEncodings(t *testing.T) {
	a := markettest.Closes("A", 100, 55, 49.5)
	a.Bars[1].Factor, a.Bars[2].Factor = 2, 2
	a.Bars[2].Open, a.Bars[2].High = 55, 55
	const r, d = 1.1547005, 1 / 8.9582364 // sqrt(8/6); the root mean square of four 10s and two 11s among eight
	for encoding, want := range map[string][]float32{
		Close:       {1, -1},
		Returns:     {r, r, r, r, 0, 0, -r, -r},
		Differences: {10 * d, 10 * d, 10 * d, 10 * d, 0, 0, -11 * d, -11 * d},
	} {
		wantNear(t, encoding, want, window(build(markettest.Of(a), Settings{Window: 2, Encoding: encoding}, nil), 0, 2))
	}
}

func TestIndicatorsOnPaper(t *testing.T) {
	// Log returns of 0.03 and -0.01 have the root mean square 0.0223607.
	const risk = 0.0223607
	a := markettest.Closes("A", 100, 100*math.Exp(0.03), 100*math.Exp(0.02))
	last := &a.Bars[2]
	last.Open = 100
	last.High = last.Close + 1
	last.Low = 99
	last.Volume = 4e6
	gain, loss := a.Bars[1].Close-100, a.Bars[1].Close-last.Close
	for name, want := range map[string]float64{
		"return":     -0.01 / risk,
		"gap":        -0.03 / risk,
		"body":       0.02 / risk,
		"range":      2 * math.Log(3),
		"position":   1 - 2/(last.High-99),
		"volume":     2 * math.Log(2),
		"volatility": 2 * math.Log(risk/0.02),
		"week":       0.02 / risk / math.Sqrt2,
		"rsi":        (100*gain/(gain+loss) - 50) / 12.5,
		"bollinger":  0.3316 / 1.26522,
	} {
		if got := indicator(name, a); !near.Equal(got[2], want, 2e-4) || got[0] != 0 {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

func TestMACDAfterAJump(t *testing.T) {
	closes := append(slices.Repeat([]float64{100}, 60), 120)
	// Each average moves by its weight times the jump, the signal by 0.2 of the line, and the volatility by its root.
	want := 4 * 0.8 * (2.0/13 - 2.0/27) / math.Sqrt(2.0/41)
	if got := indicator("macd", markettest.Closes("A", closes...)); !near.Equal(got[60], want, 1e-6) ||
		got[59] != 0 {
		t.Errorf("got %v, want %v", got[60], want)
	}
}

func TestAcrossTheDay(t *testing.T) {
	market := markettest.Of(markettest.Closes("A", 10, 11), markettest.Closes("B", 10, 9),
		markettest.Closes("C", 10, 13), markettest.Closes("D", 10, 1))
	market.Series[3].Bars[0].Excluded, market.Series[3].Bars[1].Excluded = true, true
	own := bySymbol{{1, 2}, {1, 2}, {math.NaN(), 4}, {50, 3}}
	table := build(market,
		Settings{
			Window:   1,
			Encoding: Returns,
			Add:      []string{"market"},
			Columns:  []string{"own"},
			Ranks:    []string{"own"},
		}, own)
	// The members' values so far are 1, 1, 2, 2, 4: mean 2, variance 1.2. The market's returns are 0 and 0.1.
	const root3, spread = 1.7320508, 1.0954451
	for symbol, want := range [][]float32{
		{math.Sqrt2, 0, -root3 / 3}, {math.Sqrt2, 0, -root3 / 3}, {math.Sqrt2, 2 / spread, 2 * root3 / 3},
	} {
		wantNear(t, market.Series[symbol].Symbol, want, window(table, symbol, 1)[4:])
	}
}

func TestRefusals(t *testing.T) {
	closeOnly := markettest.Of(markettest.Closes("A", 1))
	closeOnly.CloseOnly, closeOnly.Series[0].Bars[0].Volume = true, 0
	for want, s := range map[string]Settings{
		`did you mean "volume"`: {Add: []string{"volum"}},

		"not listed in columns": {Ranks: []string{"pe"}},

		"twice":                             {Columns: []string{"close"}},
		"use close, returns or differences": Default,

		"gap-rank needs open": {Ranks: []string{"gap"}},

		"needs volumes": {Add: []string{"volume"}},
	} {
		err := s.Validate()
		if err == nil {
			err = s.Check(closeOnly)
		}
		if err == nil {
			compiled, _ := s.Compile()
			_, err = formula.NewEngine(closeOnly, nil).Check(compiled.Raw, false)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
