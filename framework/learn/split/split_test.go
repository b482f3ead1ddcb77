package split

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

func days(n int) *framework.Market {
	return markettest.Of(markettest.Closes("A", slices.Repeat([]float64{1}, n)...))
}

func steps(from, to int) dataset.Range { return dataset.Range{From: from, To: to} }

func folds(t *testing.T, market *framework.Market, reach int, use, params string) []Fold {
	t.Helper()
	splitter, err := Parts.New(use, []byte(params))
	if err != nil {
		t.Fatal(err)
	}
	made, err := splitter.Folds(market, reach)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func TestLabelsThatEndInTheTestArePurged(t *testing.T) {
	got := folds(t, days(10), 2, "holdout", `{"test_from": "2024-01-07", "validation": 0}`)
	if diff := cmp.Diff([]Fold{{steps(0, 4), steps(6, 6), steps(6, 10), markettest.Day(6), nil, 0}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRollingMakesNoExtraFold(t *testing.T) {
	got := folds(t, days(5), 0, "walk-forward",
		`{"test_from": "2024-01-03", "train": "2b", "test": "1b", "validation": 0}`)
	want := []Fold{
		{steps(0, 2), steps(2, 2), steps(2, 3), markettest.Day(2), nil, 0},
		{steps(1, 3), steps(3, 3), steps(3, 4), markettest.Day(3), nil, 0},
		{steps(2, 4), steps(4, 4), steps(4, 5), markettest.Day(4), nil, 0},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestValidationIsTheLatestShare(t *testing.T) {
	got := folds(t, days(120), 1, "holdout", `{"test_from": "2024-04-10"}`)
	want := []Fold{{Train: steps(0, 84), Validation: steps(85, 99), Test: steps(100, 120), Start: markettest.Day(100)}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCalendarPeriods(t *testing.T) {
	for _, c := range []struct {
		days   int
		params string
		want   string
	}{
		{130, `{"test_from": "2024-01-31", "test": "1m"}`, "2024-01-31 2024-02-29 2024-03-31 2024-04-30"},
		{30, `{"test_from": "2024-01-10", "test": "2 weeks"}`, "2024-01-10 2024-01-24"},
		{365 * 7, `{}`, "2029-01-01 2030-01-01"},
		{100, `{}`, "2024-02-20"},
	} {
		market, starts := days(c.days), []string{}
		for _, fold := range folds(t, market, 1, "walk-forward", c.params) {
			starts = append(starts, market.Calendar[fold.Test.From].String())
		}
		if got := strings.Join(starts, " "); got != c.want {
			t.Errorf("%s: tests start on %s, want %s", c.params, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, w := range map[string]WalkForward{
		"the data runs from": {Holdout{TestFrom: new(framework.Date(2040, time.May, 1))},
			framework.Span{Count: 1, Unit: 'y'}},
		"more than 1000": {Holdout{}, framework.Span{Count: 1, Unit: 'b'}},
	} {
		if _, err := w.Folds(days(4000), 1); !framework.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFoldsTileTheTestAndNeverLookAhead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		span := rapid.Custom(func(t *rapid.T) framework.Span {
			return framework.Span{
				Count: rapid.IntRange(1, 40).Draw(t, "count"),
				Unit:  rapid.SampledFrom([]byte("bdwmy")).Draw(t, "unit"),
			}
		})
		n := rapid.IntRange(2, 500).Draw(t, "days")
		reach := rapid.IntRange(1, 6).Draw(t, "reach")
		next := rapid.IntRange(1, n-1).Draw(t, "first")
		w := WalkForward{
			Holdout{
				new(markettest.Day(next)), Memory{span.Draw(t, "train")},
				rapid.Float64Range(0, 0.9).Draw(t, "validation"), nil,
			}, span.Draw(t, "test"),
		}
		made, err := w.Folds(days(n), reach)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range made {
			leaks := func(early, late dataset.Range) bool { return early.Len() > 0 && early.To-1+reach >= late.From }
			if f.Test.From != next || f.Test.Len() == 0 || leaks(f.Train, f.Validation) || leaks(f.Train, f.Test) ||
				leaks(f.Validation, f.Test) {
				t.Fatalf("bad fold %+v", f)
			}
			next = f.Test.To
		}
		if next != n {
			t.Fatalf("tests end at %d of %d", next, n)
		}
	})
}

func TestBlocksPurgeAndEmbargo(t *testing.T) {
	// With blocks 1 and 4 of six held out, a horizon of 2 and an embargo of 1, dates 0-2, 13-17 and 28-29 remain.
	blocks := Blocks(steps(0, 30), 6, 2, 1)
	if diff := cmp.Diff([]Block{{steps(5, 10), steps(3, 13)}, {steps(20, 25), steps(18, 28)}},
		[]Block{blocks[1], blocks[4]}); diff != "" {
		t.Error(diff)
	}
}

func FuzzSpan(f *testing.F) {
	f.Add("250b")
	f.Add("Expanding")
	f.Fuzz(func(t *testing.T, text string) {
		var m, again Memory
		if m.UnmarshalText([]byte(text)) != nil {
			return
		}
		usual, _ := m.MarshalText()
		if err := again.UnmarshalText(usual); err != nil || again != m {
			t.Errorf("%q became %q, then %v, %v", text, usual, again, err)
		}
	})
}

func TestValidationMayBeALength(t *testing.T) {
	got := folds(t, days(120), 1, "holdout", `{"test_from": "2024-04-10", "validation_span": "1m"}`)
	if want := steps(69, 99); got[0].Validation != want || got[0].Train != steps(0, 68) {
		t.Errorf("got %+v, want validation on %v", got, want)
	}
}

func TestAValidationSpanMustLeaveBothParts(t *testing.T) {
	for _, bars := range []int{1, 500} {
		_, err := Holdout{ValidationSpan: &framework.Span{Count: bars, Unit: 'b'}}.Folds(days(120), 1)
		if !framework.IsInput(err) || !strings.Contains(err.Error(), "validation_span") {
			t.Errorf("%d bars: %v", bars, err)
		}
	}
}
