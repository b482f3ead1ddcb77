package market

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/clean"
	"github.com/candlebench/candlebench/framework/data/tabular"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

var fiveDays = heading + flat(1, 10) + flat(2, 11) + flat(3, 12) + flat(4, 11) + flat(5, 10)

// included shows each symbol's bars as + or, if excluded, -.
func included(m *framework.Market) (text string) {
	for _, s := range m.Series {
		text += " " + s.Symbol + " "
		for _, b := range s.Bars {
			text += map[bool]string{false: "+", true: "-"}[b.Excluded]
		}
	}
	return text[1:]
}

func TestUniverses(t *testing.T) {
	const members = "ticker,start_date,end_date\n"
	for name, c := range map[string]struct {
		side       string
		settings   Settings
		want, said string
	}{
		"complete": {members + "A,2024-01-01,2024-01-03\nbrk.b,2024-01-03,\nA,2024-01-05\n",
			Settings{Membership: "side.csv"}, "A ++--+ BRK-B --+++", ""},
		"spreadsheet": {"Members\nSymbol;Removed;Added\nA;03/01/2024;13/12/2023\nBRK/B;NULL;\n",
			Settings{Membership: "side.csv"}, "A ++--- BRK-B +++++", ""},
		"coverage": {
			members + "A,2024-01-01,\nBRK.B,2024-01-01,\nGONE,2023-01-01,2024-01-03\nOLD,2020-01-01,2021-01-01\n",
			Settings{Membership: "side.csv"},
			"A +++++ BRK-B +++++", "cover 83.3% of member-days, and there are none for 1 member.",
		},
		"late record": {members + "A,2024-01-03,\n", Settings{Membership: "side.csv"}, "A --+++ BRK-B -----",
			"2 dates before the membership file begins: 2024-01-01 to 2024-01-02"},
		"aliases": {members + "NEW,2024-01-01,2024-01-05\n",
			Settings{Membership: "side.csv", Aliases: map[string]string{"A": "NEW", "BRK.B": "NEW"}},
			"A ++++- BRK-B ++++-", ""},
		"price": {fiveDays, Settings{MinPrice: 11, Symbols: []string{"A"}}, "A -+++-",
			"min_price may choose"},
		"traded": {fiveDays,
			Settings{MinTraded: 110, Symbols: []string{"A"}, From: new(framework.Date(2024, 1, 2))}, "A -+++",
			"Survivorship"},
		"benchmark file": {heading + flat(2, 7) + flat(6, 8), Settings{Benchmark: "side.csv"}, "A +++++ BRK-B +++++",
			"no benchmark price for 4 dates"},
		"benchmark symbol": {fiveDays, Settings{Benchmark: "/configs/side", Symbols: []string{"A"}}, "A +++++",
			"Survivorship"},
	} {
		t.Run(name, func(t *testing.T) {
			files{"A.csv": fiveDays, "BRK-B.csv": fiveDays, "side.csv": c.side}.enter(t)
			c.settings.Path = "."
			m, report := mustLoad(t, c.settings)
			said := strings.Join(append(report.Warnings, report.Caveats...), "\n")
			if included(m) != c.want || !strings.Contains(said, c.said) || c.said == "" && said != "" {
				t.Errorf("got %q and %q; want %q and %q", included(m), said, c.want, c.said)
			}
			if b := m.Benchmark; (b != nil) != (c.settings.Benchmark != "") ||
				b != nil && (b.Symbol != "side" || m.Calendar[b.Bars[0].Step] != b.Bars[0].Time) {
				t.Errorf("the benchmark is %v", b)
			}
		})
	}
}

func TestMinTradedIsTheTrailingMedian(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	bars := make([]framework.Bar, 500)
	for i := range bars {
		bars[i] = framework.Bar{Close: 2, Volume: float64(random.IntN(10))}
	}
	applyFilters(bars, Settings{MinTraded: 8})
	for i, b := range bars {
		var money []float64
		for _, earlier := range bars[max(0, i-19) : i+1] {
			money = append(money, 2*earlier.Volume)
		}
		slices.Sort(money)
		if b.Excluded != (money[(len(money)-1)/2] < 8) {
			t.Fatalf("bar %d, after %v: excluded is %v", i, money, b.Excluded)
		}
	}
}

const actionsHeading = "symbol,date,action,value\n"

func TestSideFilesAreRefusedClearly(t *testing.T) {
	for want, c := range map[string]struct {
		side     string
		settings Settings
	}{
		`side.csv:2: "merge" is not an action`: {actionsHeading + "A,2024-01-02,merge,\n",
			Settings{Actions: "side.csv"}},
		`"2:0" is not a split`: {actionsHeading + "A,2024-01-02,split,2:0\n",
			Settings{Actions: "side.csv"}},
		`"" is not a clear amount`: {actionsHeading + "A,2024-01-02,delist,\n",
			Settings{Actions: "side.csv"}},
		`"5%" has a unit`:  {actionsHeading + "A,2024-01-02,dividend,5%\n", Settings{Actions: "side.csv"}},
		`"25¢" has a unit`: {actionsHeading + "A,2024-01-02,dividend,25¢\n", Settings{Actions: "side.csv"}},
		"another delist for 2024-01-02": {actionsHeading + "A,2024-01-02,delist,2\nA,2024-01-02,delist,3\n",
			Settings{Actions: "side.csv"}},
		"market.actions: ": {"", Settings{Actions: "none.csv"}},
		"side.csv:2: A ends on 2024-01-01": {"symbol,start,end\nA,2024-01-02,2024-01-01\n",
			Settings{Membership: "side.csv"}},
		`look like "A.AX" where the market's`: {"symbol,start,end\nA.AX,2024-01-02,\n",
			Settings{Membership: "side.csv"}},
		"has no rows":                         {"symbol,start,end\n", Settings{Membership: "side.csv"}},
		"set membership or tables too":        {"", Settings{Aliases: map[string]string{"A": "B"}}},
		"no bar passes":                       {"", Settings{MinPrice: 50}},
		`no symbol "a"; did you mean "A"`:     {"", Settings{Benchmark: "a"}},
		"no bar at any of the market's times": {heading + flat(9, 1), Settings{Benchmark: "side.csv"}},
		"holds 2 symbols; give a file of one": {longHeading + "X," + flat(2, 1) + "Y," + flat(2, 1),
			Settings{Benchmark: "side.csv"}},
	} {
		files{"A.csv": fiveDays, "side.csv": c.side}.enter(t)
		c.settings.Path = "A.csv"
		if _, _, err := Load(t.Context(), c.settings, 1); !framework.IsInput(err) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestActionsFile(t *testing.T) {
	files{
		"A.csv": heading + flat(1, 100) + flat(2, 50) + flat(3, 7) + flat(3, 8) + flat(4, 48) + flat(5, 480) +
			flat(6, 1),
		"actions.csv": "Date;Ticker;Type;Amount\n2 Jan 2024;a;Split;2-for-1\n2 Jan 2024;A;split;2\n" +
			"3 Jan 2024;A;drop\n4 Jan 2024;A;Dividend;2,00\n" +
			"5 Jan 2024;A;split;1:10\n5 Jan 2024;A;delist;0\n9 Jan 2024;A;real;\n2 Jan 2024;B;real;\n",
	}.enter(t)
	m, report := mustLoad(t, Settings{Path: ".", Actions: "actions.csv"})
	if s := m.Series[0]; closes(m) != "A 100 50 48 480" || s.Delisted == nil || *s.Delisted != 0 ||
		slices.ContainsFunc(s.Bars, func(b framework.Bar) bool { return !near.Equal(b.Close*b.Factor, 100, 1e-9) }) {
		t.Errorf("got %+v", s)
	}
	if len(report.Warnings) != 2 || !strings.Contains(report.Warnings[1], "repeat another exactly") ||
		!strings.Contains(report.Warnings[0], `actions.csv:9 (no symbol "B"), actions.csv:8 (A 2024-01-09 real)`) {
		t.Errorf("the warnings are %q", report.Warnings)
	}
	if m, _ := mustLoad(t,
		Settings{Path: ".", Actions: "actions.csv", To: new(framework.Date(2024, 1, 4))}); m.Series[0].Delisted != nil {
		t.Error("a delisting after the period is known")
	}
}

func FuzzAction(f *testing.F) {
	for _, value := range []string{"2:1", "1 for 10", "0,5", "-2:-1", "1e999", ""} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for word, verb := range verbs {
			a, err := parseAction(word, value, tabular.Format{})
			if err == nil && (!(a.Value >= 0) || math.IsInf(a.Value, 0) || verb == clean.Splits && a.Value == 0) {
				t.Errorf("%s %q is %+v", word, value, a)
			}
		}
	})
}

func TestPenceAndMixedBases(t *testing.T) {
	files{
		"A.csv": heading + flat(2, 600) + flat(3, 610) + flat(4, 5.9),
		"B.csv": heading + "2024-01-03,49,52,48,100,50,1\n",
	}.enter(t)
	m, report := mustLoad(t, Settings{Path: "."})
	if r, b := move(m.Series[0].Bars, 2)-1, m.Series[1].Bars[0]; !near.Equal(r+0.990328, 0, 1e-6) ||
		!near.Equal(b.Close/b.Open, 1.020408, 1e-6) {
		t.Errorf("the last return is %g, and the mixed bar is %+v", r, b)
	}
	want := Repair{
		Symbol: "A", Time: framework.Date(2024, 1, 4), Kind: clean.Jump, Done: clean.Kept, Source: "A.csv:4",
		Detail:   "a move of x0.00967, as between pence and pounds, but the adjusted close shows no split",
		Overrule: "A,2024-01-04,split,100:1", Settle: "A,2024-01-04,real,",
	}
	if len(report.Repairs) != 2 || report.Repairs[0] != want ||
		!strings.Contains(report.Repairs[1].Detail, "inconsistent") {
		t.Errorf("the repairs are %+v", report.Repairs)
	}
	files{
		"A.csv":       heading + flat(2, 600) + flat(3, 610) + flat(4, 5.9),
		"actions.csv": "symbol,date,action,value\n" + want.Overrule,
	}.enter(t)
	m, _ = mustLoad(t, Settings{Path: "A.csv", Actions: "actions.csv"})
	if !(math.Abs(move(m.Series[0].Bars, 2)-1+0.032787) < 1e-6) {
		t.Errorf("once it is settled, the bars are %v", m.Series)
	}
	m, report = mustLoad(t, Settings{Path: "A.csv", Clean: new(false)})
	if move(m.Series[0].Bars, 2) > 0.01 || len(report.Warnings) != 1 {
		t.Errorf("with cleaning off, the bars are %v and the warnings %q", m.Series, report.Warnings)
	}
}

func TestThePeriodChangesNoDecision(t *testing.T) {
	text := "date,open,high,low,close,volume\n"
	for day := 1; day <= 28; day++ {
		price := 100.0
		if day >= 20 {
			price = map[bool]float64{false: 50, true: 500}[day == 24]
		}
		text += fmt.Sprintf("2024-01-%02d,%g,%g,%g,%[2]g,%[5]g\n", day, price, price+1, price-1, 1e5/price)
	}
	files{"A.csv": text}.enter(t)
	_, whole := mustLoad(t, Settings{Path: "."})
	_, part := mustLoad(t, Settings{
		Path: ".",
		From: new(framework.Date(2024, 1, 19)),
		To:   new(framework.Date(2024, 1, 24)),
	})
	if diff := cmp.Diff(whole.Repairs[:2], part.Repairs); diff != "" || len(whole.Repairs) != 3 {
		t.Error(whole.Repairs, diff)
	}
}
