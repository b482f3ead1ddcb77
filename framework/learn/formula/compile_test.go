package formula

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

func TestPrecedence(t *testing.T) {
	w := untidy(1, 1, 1)
	for text, want := range map[string]float64{
		"1 + 2 * 3": 7, "(1 + 2) * 3": 9, "8 - 4 - 2": 2, "8 / 4 / 2": 1, "8 / 4 * 2": 4, "2 * 3 ** 2": 18,
		"2 ** 3 ** 2": 512, "2 ^ 3 ^ 2": 512, "-2 ** 2": -4, "2 ** -1": 0.5, "2 - -1": 3, "2 * -3 + 1": -5,
		"1 + 1 > 1": 1, "1 < 2 & 3 < 2": 0, "2 == 2 & 3 == 3": 1, "1 | 1 & 0": 1, "0 & 1 | 1": 1, "~0 & 0": 0,
		"~(1 > 2)": 1, ".5 + 2. + 1e1 + 1E-1": 12.6, "NaN != 1": 0, "mean(3, 2)": 3, "1 +\n\t2": 3,
	} {
		if got := w.values(t, labelsOf(t, text)...)[0]["A"][0]; !closeTo(got, want, 1e-12) {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestErrorsPointAtTheFault(t *testing.T) {
	// The sign § marks the place.
	for marked, words := range map[string]string{
		"§": "", "$close +§": "", "Mean§($close, 5": "not closed",
		"$close §$open": "", "$close §# 2": "", "($a)§)": "",
		"1 + §Quantil($close)": "Quantile", "1 + §close": "$close", "§Mean($close)": "2 arguments",
		"§Rank($close)": "CSRank", "Max($close, §$open)": "Greater", "Mean($close, §2.5)": "whole number",
		"Mean($close, §-5)": "future", "Mean($close, §1000001)": "1000000", "Mean($close, §NaN)": "whole number",
		"Quantile($close, 5, §2)": "from 0 to 1", "CSWinsorize($close, §0.6)": "0.5", "EMA($close, §0)": "span",
		"1 < $a §< 2": "chained", `1 + §"x"`: "text", `Match(§"hamer")`: "hammer", "Mask($a, §3)": "quotes",
		"1 + §Ref($close, -1)": "future", "§_m2($close, 5)": "no operator",
	} {
		_, err := (*Scope)(nil).Compile(strings.Replace(marked, "§", "", 1))
		var fault *Error
		if !errors.As(err, &fault) || fault.Offset != strings.Index(marked, "§") ||
			!strings.Contains(fault.Message, words) {
			t.Errorf("%s gives %v; want the words %q", marked, err, words)
		}
	}
}

func TestNames(t *testing.T) {
	scope := (*Scope)(nil).With(framework.Named[string]{
		{Name: "twice", Value: "2 * later"}, {Name: "later", Value: "$a"}, {Name: "broken", Value: "1 + Maen($a, 2)"},
		{Name: "hen", Value: "egg"}, {Name: "egg", Value: "hen + 1"},
	})
	if f, err := scope.Compile("twice"); err != nil || f.ID() != Must("Mul(2, ($a))").ID() {
		t.Errorf("twice is another formula: %v", err)
	}
	var fault *Error
	if _, err := scope.Compile("broken * 2"); !errors.As(err, &fault) || fault.Name != "broken" || fault.Offset != 4 {
		t.Errorf("broken gives %v", err)
	}
	if _, err := scope.Compile("hen"); err == nil || !strings.Contains(err.Error(), "each other") {
		t.Errorf("hen gives %v", err)
	}
}

func TestLimits(t *testing.T) {
	wrapped := func(open string, depth int) string {
		return strings.Repeat(open, depth) + "$close" + strings.Repeat(")", depth)
	}
	w := untidy(1, 2, 20)
	for text, allowed := range map[string]bool{
		wrapped("(", 100): true, wrapped("(", 101): false, wrapped("Abs(", 100): true, wrapped("(", 9000): false,
		strings.Repeat("$a+", 6666) + "$a": true, strings.Repeat("$a+", 6667) + "$a": false,
		strings.Repeat("$a^", 6000) + "$a": true, strings.Repeat("-", 19_000) + "$a": true,
		"CSResidual($a" + strings.Repeat(", $b", 100) + ")": false, "Mad($a, 1000000) + Med($a, 1000000)": true,
	} {
		f, err := (*Scope)(nil).Compile(text)
		if (err == nil) != allowed {
			t.Errorf("%.30s, of %d bytes, gives %v", text, len(text), err)
		} else if allowed {
			w.values(t, f)
		}
	}
}

// Written out, the last name of a chain that doubles would have 2^200 terms.
func TestChainsOfNames(t *testing.T) {
	w := untidy(1, 2, 20)
	for _, c := range []struct {
		link   string
		length int
	}{{"X + 1", 2000}, {"(X + X) / 2 + 1", 200}, {"Greater(X, Mean(X, 1)) + 1", 200}, {"CSMax(X) * 0 + X + 1", 200}} {
		names := framework.Named[string]{{Name: "x0", Value: "0 * Ref($close, -1)"}}
		for i := range c.length {
			names.Add(fmt.Sprint("x", i+1), strings.ReplaceAll(c.link, "X", fmt.Sprint("x", i)))
		}
		f, err := (*Scope)(nil).With(names).Named(fmt.Sprint("x", c.length), true)
		if err != nil {
			t.Fatal(err)
		}
		f.Timing()
		value, _ := f.Outcome()
		if got := w.values(t, value)[0]["A"][0]; got != float64(c.length) || len(Fields(f)) > 0 {
			t.Errorf("%d of %s give %v", c.length, c.link, got)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, text := range append(randomLabels(1, 20), `$g == "x"`, "1e999", `"`, "é(", "~-+1", "Match()", "\xff") {
		f.Add(text)
	}
	w := untidy(1, 5, 30)
	engine := NewEngine(w.market, w.fields)
	f.Fuzz(func(t *testing.T, text string) {
		label, err := (*Scope)(nil).CompileLabel(text)
		if err != nil {
			var fault *Error
			if !errors.As(err, &fault) || fault.Offset < 0 || fault.Offset > len(text) || err.Error() == "" {
				t.Fatalf("got %#v", err)
			}
			return
		}
		if _, err := (*Scope)(nil).Compile(text); (err != nil) != (label.Ahead() > 0) {
			t.Fatalf("it reads %d bars ahead, and gives %v", label.Ahead(), err)
		}
		if _, err := engine.Check(framework.Named[Formula]{{Name: "f", Value: label}}, false); err == nil {
			value, known := label.Outcome()
			w.values(t, label, value, known)
		}
	})
}
