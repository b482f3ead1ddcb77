package market

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/xuri/excelize/v2"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
)

// marketAt has the symbols AAA and BRK-B, with a bar at each time.
func marketAt(times ...framework.Time) *framework.Market {
	m := &framework.Market{Calendar: times, Series: []framework.Series{{Symbol: "AAA"}, {Symbol: "BRK-B"}}}
	for i := range m.Series {
		for step, t := range times {
			m.Series[i].Bars = append(m.Series[i].Bars, framework.Bar{Time: t, Step: int32(step), Close: 10, Factor: 1})
		}
	}
	return m
}

// marketOfFiveDays runs from Wednesday 10 January 2024 to Tuesday the 16th.
func marketOfFiveDays() *framework.Market {
	day := func(n int) framework.Time { return framework.Date(2024, 1, n) }
	return marketAt(day(10), day(11), day(12), day(15), day(16))
}

// tableSettings has the table t.csv, with further keys as in JSON.
func tableSettings(t testing.TB, keys string) Settings {
	table := Table{Path: "t.csv"}
	if err := json.Unmarshal([]byte("{"+keys+"}"), &table); err != nil {
		t.Fatal(err)
	}
	return Settings{Synthetic: &Synthetic{}, Tables: []Table{table}}
}

// spelt shows a field symbol by symbol, with a dot for no value.
func spelt(field framework.Field) string {
	var words []string
	for _, values := range field.Values {
		for _, value := range values {
			switch {
			case math.IsNaN(value):
				words = append(words, ".")
			case field.Categories != nil:
				words = append(words, field.Categories[int(value)])
			default:
				words = append(words, fmt.Sprintf("%.6g", value))
			}
		}
		words = append(words, "|")
	}
	return strings.Join(words[:len(words)-1], " ")
}

const (
	reports = "symbol,period_end,filed,x\n"
	mondays = "date,open,close,x\n2023-12-18,7,7,1\n2023-12-25,7,7,2\n2024-01-01,7,7,3\n2024-01-08,7,7,4\n"
)

func TestTablesAreJoinedAsOfTheDateKnown(t *testing.T) {
	const both = "symbol,date,x\n"
	for name, c := range map[string]struct{ text, keys, want string }{
		"by symbol": {"Ticker;X\naaa;1,5\nTicker;X\nBRK.B;n/a\n", "", "1.5 1.5 1.5 1.5 1.5 | . . . . ."},
		"by date, with a title and a footer": {
			"Missing data are -99.99.\n\n,X\n20240109,1\n20240111,-99.99\n20240113,2\n\nCopyright 2025\n", "",
			"1 1 1 2 2 | 1 1 1 2 2",
		},
		"by both, in any order": {
			both + "AAA,2024-01-15,2\nAAA,2024-01-11,1\nAAA,2024-01-11,1\nAAA,2024-01-12,\n,2024-01-12,7\n", "",
			". 1 1 2 2 | . . . . .",
		},
		"lag":             {both + "AAA,2023-12-12,1\n", `"lag":"1m"`, ". . 1 1 1 | . . . . ."},
		"max_age":         {both + "AAA,2024-01-09,1\n", `"lag":"1d","max_age":"2d"`, "1 1 1 . . | . . . . ."},
		"a weekend event": {both + "AAA,2024-01-13,1\nBRK-B,2024-01-08,1\n", `"max_age":"0d"`, ". . . 1 . | . . . . ."},
		"after the close": {both + "AAA,2024-01-11 16:30,1\n", "", ". . 1 1 1 | . . . . ."},
		"a number lapses": {both + "AAA,2023-12-11,1\nAAA,2023-12-18,2\n", "", "2 2 . . . | . . . . ."},
		"unless told":     {both + "AAA,2001-12-11,1\n", `"max_age":"forever"`, "1 1 1 1 1 | . . . . ."},
		"text lasts":      {both + "AAA,2001-12-11,a\nAAA,2001-12-18,b\n", "", "b b b b b | . . . . ."},
		"a quarter":       {"symbol,quarter,x\nAAA,2023Q4,1\n", `"lag":"12d"`, ". . 1 1 1 | . . . . ."},
		"months, then years": {
			",X\n202311,1\n202312,2\n\nAnnual Factors\n,X\n2023,9\n", `"lag":"11d"`, "1 2 2 2 2 | 1 2 2 2 2",
		},
		"restatements": {
			"tic,datadate,rdq,x\nAAA,20230930,20240110,1\nAAA,20230930,20240111,2\nAAA,20231231,20240112,3\n" +
				"AAA,20230930,20240112,4\nAAA,20230930,20240115,5\nBRK.B,20230930,,6\n", "", "1 2 3 3 3 | . . . . .",
		},
		"wide":      {"Date,AAA,BRK.B,ZZZ\n2024-01-11,1,,5\n2024-01-15,2,3,5\n", `"name":"x"`, ". 1 1 2 2 | . . . 3 3"},
		"wide text": {"Date,AAA,BRK.B\n2024-01-11,b,a\n2024-01-15,a,\n", `"name":"x"`, ". b b a a | . a a a a"},
		"renamed": {
			"who,when,Close\nAAA,2024-01-12,1\n", `"columns":{"symbol":"who","date":"2","x":"close"}`,
			". . 1 1 1 | . . . . .",
		},
		"days beside their last report": {
			"symbol,date,ann_date,x\nAAA,2024-01-11,2024-01-05,1\nAAA,2024-01-15,2024-01-05,2\n", "",
			". 1 1 2 2 | . . . . .",
		},
		"spellings": {
			both + "AAA,2024-01-10,\"a\nb\"\nBRK-B,2024-01-16,A B.\n", "", "a b a b a b a b a b | . . . . a b",
		},
		"year and quarter": {
			"symbol,year,quarter,x\nAAA,2023,3,1\nAAA,2023,Q4,2\n", `"lag":"12d"`, "1 1 2 2 2 | . . . . .",
		},
		"year and month":      {"year,month,x\n2023,Nov,1\n2023,12,2\n", `"lag":"12d"`, "1 1 2 2 2 | 1 1 2 2 2"},
		"year, month and day": {"year,month,day,x\n2024,1,12,1\n", "", ". . 1 1 1 | . . 1 1 1"},
		"a fiscal year ahead of the calendar": {
			"symbol,filed,fyear,fqtr,x\nAAA,2024-01-11,2024,2,2\nAAA,2024-01-11,2024,1,1\n", "",
			". 2 2 2 2 | . . . . .",
		},
		"dated by period_lag": {
			reports + "AAA,2023-09-30,2024-01-11,1\nAAA,2023-12-31,1900-01-01,2\nAAA,2032-12-31,2024-01-10,3\n" +
				"BRK-B,2023-12-31,,4\n", `"period_lag":"15d"`, ". 1 1 2 2 | . . . 4 4",
		},
		"a placeholder with no period": {"symbol,filed,x\nAAA,1900-01-01,a\n", "", ". . . . . | . . . . ."},
		"forecasts": {
			reports + "AAA,2024-01-12,2024-01-10,1\nAAA,2024-12-31,2024-01-10,7\nAAA,2024-12-31,2024-01-11,8\n" +
				"AAA,2024-12-31,2024-01-15,9\n", `"forecasts":true`, "1 1 1 9 9 | . . . . .",
		},
		"weeks by their ends": {
			"date,x\n2023-12-22,1\n2023-12-29,2\n2024-01-05,3\n2024-01-12,4\n", "", "3 3 4 4 4 | 3 3 4 4 4",
		},
		"weeks by their starts": {mondays, `"lag":"4d"`, "3 3 4 4 4 | 3 3 4 4 4"},
		"dates that do not matter": {
			"symbol,added,x\nAAA,2024-01-12,1\n", `"columns":{"date":""}`, "1 1 1 1 1 | . . . . .",
		},
		"codes that look like years": {"symbol,x\nAAA,2011\n", "", "2011 2011 2011 2011 2011 | . . . . ."},
		"full-width":                 {both + "AAA,2024-01-16,１２\n", "", ". . . . 12 | . . . . ."},
		"flags":                      {"symbol,x\nAAA,True\nBRK-B,FALSE\n", "", "1 1 1 1 1 | 0 0 0 0 0"},
		"all as text":                {"symbol,x\nAAA,NA\nBRK-B,007\n", `"text":["x"]`, "NA NA NA NA NA | 007 007 007 007 007"},
		"JSON":                       {`[{"symbol":"AAA","filed":"2024-01-15","x":4}]`, "", ". . . 4 4 | . . . . ."},
	} {
		files{"t.csv": c.text}.enter(t)
		fields, err := ReadFields(t.Context(), tableSettings(t, c.keys), marketOfFiveDays(), []string{"x"})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := spelt(fields.ByName["x"]); got != c.want {
			t.Errorf("%s: got %s; want %s", name, got, c.want)
		}
	}
}

func TestFaultyTablesAreRefusedWithTheCure(t *testing.T) {
	const both = "symbol,date,x\n"
	for _, c := range []struct{ text, keys, want string }{
		{"symbol,period_end,x\nAAA,2023-12-15,1\n", "", `headed "period_end"`},
		{both + "AAA,2023Q4,1\n", "", "lag: 0d"},
		{both + "AAA,202312,1\n", "", "months, quarters or years"},
		{both + "AAA,2023-07-29,1\nAAA,2023-10-28,1\n", "", "ends of months"},
		{"date,x\n2023-11-01,1\n2023-12-01,1\n", "", "starts of months"},
		{both + "AAA,2024-01-10,1\nAAA,2024-01-10,2\n", "", "1 on line 2 and 2 on line 3"},
		{"symbol,x\nBRK.B,a\nBRK-B,b\n", "", `"a" on line 2 and "b" on line 3`},
		{both + "AAA,2024-01-10,1\nAAA,2024-01-11,1.2.x\n", "", `t.csv:3: "x" has the text "1.2.x"`},
		{both + "AAA,2024-13-45,1\n", "", "t.csv:2"},
		{mondays, "", "its dates are Mondays"},
		{"date,open,close,x\n2024-01-08,7,7,1\n2024-01-11,7,7,1\n2024-01-14,7,7,1\n2024-01-17,7,7,1\n", "", "lag: 3d"},
		{reports + "AAA,2023-12-31,2023-12-31,1\n", "", "period_lag: 90d"},
		{reports + "AAA,2023-06-30,2023-08-04,1\nAAA,2023-09-30,1900-01-01,1\n", "", "line 3 is dated 1900-01-01"},
		{reports + "AAA,2032-09-30,2023-11-04,1\n", "", "forecasts: true"},
		{reports + "AAA,2032Q3,2023-11-04,1\n", "", "before its period"},
		{both + "AAA,2024-01-10,1\n", `"period_lag":"90d"`, "another of periods"},
		{"symbol,last_updated,x\nAAA,2024-01-12,1\n", "", `columns: {date: "last_updated"}`},
		{"symbol,last_updated,x\nAAA,20240112,1\n", "", `columns: {date: "last_updated"}`},
		{"symbol,year,quarter,x\nAAA,2023,1,1\nAAA,2023,2,2\n", "", "lag: 90d"},
		{"symbol,year,quarter,x\nAAA,2023,5,1\n", `"lag":"90d"`, `line 2: "5" under "quarter"`},
		{"symbol,x\nAAA,1\n", `"lag":"1d"`, "need dates"},
		{"symbol,x\nAAA,1\n", `"name":"y"`, "to rename a column"},
		{"symbol,x\nAAA,1\n", `"text":["y"]`, `no column "y"`},
		{"symbol,x\nAAA.US,1\n", "", "none of its symbols"},
		{"symbol,xx\nAAA,1\n", "", `did you mean "xx"`},
		{"symbol,GICS Sector\nAAA,1\n", "", "choose from gics_sector"},
		{"symbol,X,X\nAAA,1,2\n", "", "could be"},
		{"who,x\nAAA,1\n", "", "columns: {symbol: HEADING}"},
		{"date,Adj Close\n2024-01-10,1\n", `"columns":{"x":"Adj Close"}`, "an adjusted price"},
	} {
		files{"t.csv": c.text}.enter(t)
		_, err := ReadFields(t.Context(), tableSettings(t, c.keys), marketOfFiveDays(), []string{"x"})
		wantRefusal(t, c.text, err, c.want)
	}
}

func TestTablesThatKnowTheFutureAreHindsight(t *testing.T) {
	// Of twelve symbols, the first four end early.
	m := marketAt(framework.Date(2024, 1, 10), framework.Date(2024, 1, 11), framework.Date(2024, 3, 1))
	m.Series = slices.Repeat(m.Series[:1], 12)
	for i := range m.Series {
		m.Series[i].Symbol = fmt.Sprint("S", i)
		if i < 4 {
			m.Series[i].Bars = m.Series[i].Bars[:1]
		}
	}
	each := func(header, cells string) string {
		words := strings.Fields(cells)
		for i := range m.Series {
			header += fmt.Sprintf("\nS%d,%s", i, words[i%len(words)])
		}
		return header + "\n"
	}
	quarter := each("symbol,period_end,x", "2023-09-30,1")
	for _, c := range []struct{ text, keys, want string }{
		{quarter, `"lag":"0d"`, "lag: 0d from the end"},
		{quarter, `"lag":"1w"`, "lag: 1w from the end"},
		{quarter, `"lag":"45d"`, ""},
		{each("symbol,period_end,filed,x", "2023-12-31,,1"), `"period_lag":"1d"`, "period_lag: 1d"},
		{each("symbol,report_date,x", "2023-11-08,1"), `"lag":"0d"`, ""},
		{"date,x\n2023-10-31,1\n2023-11-30,2\n", `"lag":"0d"`, ""},
		{mondays, `"lag":"0d"`, "before it is over"},
		{mondays, `"lag":"4d"`, ""},
		{each("symbol,x", "z z z z a b a b a b a b"), "", `"z" for 4 of the 4`},
		{each("symbol,x", "0 0 0 0 1 2 1 2 1 2 1 2"), "", "0 for 4 of the 4"},
		{each("symbol,x", "Unknown a b a a b a b a b a b"), "", "no value for 1 of the 4"},
		{each("symbol,x", "a b"), "", ""},
		{each("symbol,x", "10 20 30"), "", ""},
		{each("symbol,x", "1.5 2.5"), "", "numbers with no dates"},
		{each("symbol,x", "1 2 3 4 5 6 7 8 9"), "", "numbers with no dates"},
		{each("symbol,x", "1 2 3 4 5 6 7 8 9"), `"text":["x"]`, ""},
	} {
		files{"t.csv": c.text}.enter(t)
		fields, err := ReadFields(t.Context(), tableSettings(t, c.keys), m, []string{"x"})
		got := fields.Hindsight["x"]
		hasCaveat := strings.Contains(fmt.Sprint(fields.Caveats), "Hindsight")
		if err != nil || !strings.Contains(got, c.want) || (got == "") != (c.want == "") || hasCaveat != (got != "") {
			t.Errorf("%s%s: got %q, %q, %v; want %q", c.text, c.keys, got, fields.Caveats, err, c.want)
		}
	}
}

func TestBarsLongerThanAnIntradayMarketsNeedALag(t *testing.T) {
	var times []framework.Time
	for quarterHour := range framework.Time(5) {
		times = append(times, framework.Date(2024, 1, 10)+(40+quarterHour)*framework.Day/96)
	}
	files{
		"t.csv": "date,x\n2024-01-10 09:30,1\n2024-01-10 10:00,2\n2024-01-10 10:30,3\n2024-01-10 11:00,4\n",
	}.enter(t)
	_, err := ReadFields(t.Context(), tableSettings(t, ""), marketAt(times...), []string{"x"})
	wantRefusal(t, "half hours", err, "lag: 30min")
	fields, err := ReadFields(t.Context(), tableSettings(t, `"lag":"30min"`), marketAt(times...), []string{"x"})
	if err != nil || spelt(fields.ByName["x"]) != "1 1 2 2 3 | 1 1 2 2 3" {
		t.Errorf("got %v, %v", fields, err)
	}
}

func TestATableMayBeASheetBesideNotes(t *testing.T) {
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	var content bytes.Buffer
	err = errors.Join(err,
		book.SetSheetRow("Sheet1", "A1", &[]any{"Source", "a vendor"}),
		book.SetSheetRow("Data", "A2", &[]any{"Ticker", "Filed", "X"}),
		book.SetSheetRow("Data", "A3", &[]any{"AAA", framework.Date(2024, 1, 12).UTC(), 1.5}),
		book.Write(&content))
	if err != nil {
		t.Fatal(err)
	}
	files{"t.xlsx": content.String()}.enter(t)
	fields, err := ReadFields(t.Context(), tableSettings(t, `"path":"t.xlsx"`), marketOfFiveDays(), []string{"x"})
	if err != nil || spelt(fields.ByName["x"]) != ". . 1.5 1.5 1.5 | . . . . ." {
		t.Errorf("got %v, %v", fields, err)
	}
}

func TestIntradayBarsKnowADateOnceItsDayHasEnded(t *testing.T) {
	const hour = framework.Day / 24
	midnight := framework.Date(2024, 1, 11) + 5*hour // in New York
	m := marketAt(midnight-2*hour, midnight-hour, midnight, midnight+hour)
	files{"t.csv": "symbol,date,x\nAAA,2024-01-10,1\nBRK-B,2024-01-10 22:30,2\n"}.enter(t)
	s := tableSettings(t, "")
	s.Timezone = "America/New_York"
	fields, err := ReadFields(t.Context(), s, m, []string{"x"})
	if err != nil || spelt(fields.ByName["x"]) != ". . 1 1 | . 2 2 2" {
		t.Errorf("got %v, %v", fields, err)
	}
}

// The slow answer looks through every row for each bar, and the cut table has only the rows known by the cut.
func TestTheJoinMatchesASlowOneAndIgnoresLaterRows(t *testing.T) {
	const days, lag, maxAge = 60, 3, 9
	var times []framework.Time
	for day := range days {
		times = append(times, framework.Date(2024, 1, 1+day))
	}
	read := func(text, keys string, bars int) Fields {
		files{"t.csv": text}.enter(t)
		fields, err := ReadFields(t.Context(), tableSettings(t, keys), marketAt(times[:bars]...), []string{"x", "kind"})
		if err != nil {
			t.Fatal(err)
		}
		return fields
	}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		cut := 1 + random.IntN(days)
		whole := "symbol,filed,x,kind\nAAA,2020-01-01,,\n"
		early := whole
		want := blankValues(marketAt(times...))
		for i, symbol := range []string{"AAA", "BRK-B"} {
			dated := random.Perm(days + 20)[:8]
			for _, day := range dated {
				day -= 20
				row := fmt.Sprintf("%s,%v,%d,k%d\n", symbol, framework.Date(2024, 1, 1+day), day, random.IntN(9))
				whole += row
				if day+lag < cut {
					early += row
				}
				for bar := max(0, day+lag); bar < days && bar <= day+lag+maxAge; bar++ {
					if !(want[i][bar] > float64(day)) {
						want[i][bar] = float64(day)
					}
				}
			}
		}
		got := read(whole, `"lag":"3d","max_age":"9d"`, days).ByName["x"].Values
		if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
		all := read(whole, `"lag":"3d"`, days)
		part := read(early, `"lag":"3d"`, cut)
		for name, field := range part.ByName {
			for i, values := range field.Values {
				if diff := cmp.Diff(all.ByName[name].Values[i][:cut], values, cmpopts.EquateNaNs()); diff != "" {
					t.Fatalf("seed %d: a cut changes %s: %s", seed, name, diff)
				}
			}
		}
	}
}

func TestTablesAmongPricesAndTextInPrices(t *testing.T) {
	files{
		"A.csv":      "Date,Close,Rating,Size\n2024-01-10,5,sell,1\n2024-01-11,5,,1\n2024-01-12,5,buy,1\n",
		"B.csv":      "Date,Close\n2024-01-10,5\n2024-01-11,5\n2024-01-12,5\n",
		"t.csv":      "Symbol,GICS Sector,size\nA,Oil,1\nBEE,Banks,2\nZ,Oil,3\n",
		"margin.csv": "Date,A,B\n2024-01-11,1,2\n",
	}.enter(t)
	s := Settings{Path: ".", Tables: []Table{{Path: "t.csv"}, {Path: "margin.csv"}}}
	s.Aliases = map[string]string{"B": "BEE"}
	m, _, err := Load(t.Context(), s, 0)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		"rating": "sell sell buy | . . .", "Rating": "sell sell buy | . . .",
		"gics_sector": "Oil Oil Oil | Banks Banks Banks", "margin": ". 1 1 | . 2 2",
	}
	fields, err := ReadFields(t.Context(), s, m, []string{"rating", "Rating", "gics_sector", "margin"})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range want {
		if got := spelt(fields.ByName[name]); got != want {
			t.Errorf("%s: got %s; want %s", name, got, want)
		}
	}
	got := fmt.Sprint(fields.ByName["rating"].Categories, fields.ByName["gics_sector"].Categories)
	if got != "[sell buy] [Banks Oil]" {
		t.Errorf("the categories are %s", got)
	}
	if len(fields.Warnings) != 1 || !strings.Contains(fields.Warnings[0], `"Z"`) || len(fields.Caveats) != 1 {
		t.Errorf("got %q and %q", fields.Warnings, fields.Caveats)
	}
	_, err = ReadFields(t.Context(), s, m, []string{"size"})
	wantRefusal(t, "in two places", err, `"size" in t.csv or a column of A.csv`)
	if names, err := TableFields(t.Context(), s, m); !slices.Equal(names, []string{"gics_sector", "size", "margin"}) {
		t.Errorf("the fields are %q: %v", names, err)
	}
	report, err := CheckTables(t.Context(), s, m)
	if err != nil || report.Summaries[1].Fields[0] != (FieldSummary{"margin", "numbers from 1 to 2", 4.0 / 6}) {
		t.Errorf("got %v, %v", report, err)
	}
}

func TestARestatedTableIsKnownByValue(t *testing.T) {
	m := marketOfFiveDays()
	for bar := 3; bar < 5; bar++ {
		m.Series[0].Bars[bar].Factor = 2
	}
	files{"t.csv": "symbol,date,x\nAAA,2024-01-11,0.5\nAAA,2024-01-12,0.5\nAAA,2024-01-15,1\n"}.enter(t)
	_, err := ReadFields(t.Context(), tableSettings(t, `"lag":"1d"`), m, []string{"x"})
	wantRefusal(t, "a factor", err, "by its values")
}

func TestRealSectorsForetellDeparturesAndFactorsAreRead(t *testing.T) {
	side := realdata.Path(t, "side")
	s := Settings{
		Path: filepath.Join(filepath.Dir(side), "us*", "[A-C]*.csv.gz"), To: new(framework.Date(2012, 8, 31)),
		Tables: []Table{
			{Path: filepath.Join(side, "sp500_sectors.csv")},
			{Path: filepath.Join(side, "F-F_Momentum_Factor_daily.csv.gz")},
			{Path: filepath.Join(side, "F-F_Research_Data_5_Factors_2x3_daily.csv.gz")},
		},
	}
	m, _, err := Load(t.Context(), s, 0)
	if err != nil {
		t.Fatal(err)
	}
	fields, err := ReadFields(t.Context(), s, m, []string{"sector", "mom", "mkt_rf"})
	if err != nil {
		t.Fatal(err)
	}
	alcoa, _ := NewSymbols(m).Find("AA")
	sector := fields.ByName["sector"]
	got := fmt.Sprint(sector.Categories[int(sector.Values[alcoa][0])], fields.ByName["mom"].Values[alcoa][:2],
		fields.ByName["mkt_rf"].Values[alcoa][:2], slices.Sorted(maps.Keys(fields.Hindsight)))
	if want := "Materials[-0.36 0.49] [-0.3 -0.19] [sector]"; got != want {
		t.Errorf("got %s; want %s", got, want)
	}
}

func FuzzTables(f *testing.F) {
	f.Add("symbol,period,filed,time,x\nAAA,2023Q4,2024-01-11,16:00,1\n")
	f.Add("symbol,year,month,day,x\nAAA,2023,Nov,3,1\n")
	f.Add("title\n,AAA,BRK.B\n202312,a,b\n")
	f.Add("symbol;x\nAAA;1.234\nBRK-B;NA")
	path := filepath.Join(f.TempDir(), "t.csv")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		s := Settings{Synthetic: &Synthetic{}, Tables: []Table{{Path: path}}}
		if _, err := CheckTables(t.Context(), s, marketOfFiveDays()); err != nil && !framework.IsInput(err) {
			t.Errorf("%v is not an input error", err)
		}
	})
}

// BenchmarkQuarterlyTable reads three of a hundred columns, for 5,000 symbols and 80 quarters.
func BenchmarkQuarterlyTable(b *testing.B) {
	var months []framework.Time
	for month := range 240 {
		months = append(months, framework.Date(2000, 1, 20).AddMonths(month))
	}
	m := marketAt(months...)
	m.Series = slices.Repeat(m.Series[:1], 5000)
	text := []byte("symbol,filed")
	for column := range 100 {
		text = fmt.Appendf(text, ",x%d", column)
	}
	for i := range m.Series {
		m.Series[i].Symbol = fmt.Sprint("S", i)
		for quarter := range 80 {
			text = fmt.Appendf(text, "\nS%d,%v%s", i, months[3*quarter], strings.Repeat(",12.34", 100))
		}
	}
	s := Settings{Synthetic: &Synthetic{}, Tables: []Table{{Path: filepath.Join(b.TempDir(), "t.csv")}}}
	if err := os.WriteFile(s.Tables[0].Path, text, 0o600); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := ReadFields(b.Context(), s, m, []string{"x1", "x50", "x99"}); err != nil {
			b.Fatal(err)
		}
	}
}
