package tabular

import (
	"fmt"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

var candleColumns = []Column{
	{Name: "date", Kind: Time, Required: true, Fallbacks: []string{"t"}},
	{Name: "time", Kind: Clock},
	{Name: "symbol", Kind: Text, Synonyms: []string{"ticker"}},
	{Name: "open", Kind: Number, Role: Open, Fallbacks: []string{"o"}},
	{Name: "high", Kind: Number, Role: High, Fallbacks: []string{"h"}},
	{Name: "low", Kind: Number, Role: Low, Fallbacks: []string{"l"}},
	{Name: "close", Kind: Number, Role: Main, Required: true, Fallbacks: []string{"c", "price"}},
	{Name: "volume", Kind: Number, Role: Volume, Fallbacks: []string{"v"}},
}

// candles returns the rows of all a file's tables, parted by |, or the error. A row is its symbol, time and numbers.
func candles(t testing.TB, file string, format Format) string {
	reader, err := NewReader(candleColumns, format)
	if err != nil {
		return err.Error()
	}
	var rows []string
	err = reader.each(t.Context(), "f", strings.NewReader(file), func(table *Table) error {
		for i, time := range table.Times(0) {
			row := table.Name
			if ids, names := table.Texts(2); table.Has(2) {
				row = names[ids[i]]
			}
			row += " " + strings.TrimPrefix(time.String(), "2024-")
			for column := 3; column < len(candleColumns); column++ {
				if table.Has(column) {
					row += fmt.Sprint(" ", table.Numbers(column)[i])
				}
			}
			rows = append(rows, row)
		}
		if table.Doubtful {
			rows = append(rows, "doubtful")
		}
		return nil
	})
	if err != nil {
		if !framework.IsInput(err) {
			t.Errorf("%v is not an input error", err)
		}
		return err.Error()
	}
	return strings.Join(rows, "|")
}

// check compares what is read with want, in which ... stands for any text.
func check(t *testing.T, name, file string, format Format, want string) {
	t.Helper()
	got := candles(t, file, format)
	parts := strings.Split(want, "...")
	ok := strings.HasPrefix(got, parts[0]) && strings.HasSuffix(got, parts[len(parts)-1]) &&
		(len(parts) > 1 || got == want)
	for _, part := range parts {
		ok = ok && strings.Contains(got, part)
	}
	if !ok {
		t.Errorf("%s: got %.400q; want %q", name, got, want)
	}
}

func TestWideTables(t *testing.T) {
	const byField, bySymbol = "2024-01-02,1,,10,\n2024-01-03,2,3,20,30\n", "2024-01-02,1,10,,\n2024-01-03,2,20,3,30\n"
	for name, text := range map[string]string{
		"fields above":  "Price,Close,Close,Volume,Volume\nTicker,C,V,C,V\nDate,,,,\n" + byField,
		"symbols above": "Ticker,C,C,V,V\nPrice,Close,Volume,Close,Volume\nDate,,,,\n" + bySymbol,
		"two rows":      "A title\nDate,Close,Close,Volume,Volume\n,C,V,C,V\n" + byField,
		"two, reversed": "Date,C,C,V,V\n,Close,Volume,Close,Volume\n" + bySymbol,
		"merged":        ",C,,V,\nDate,Close,Volume,Close,Volume\n" + bySymbol,
		"field first":   "Date,Close_C,Close_V,Volume_C,Volume_V\n" + byField,
		"symbol first":  ",C.Close,C.Volume,V.Close,V.Volume\n" + bySymbol,
		"Python's pairs": `Date;('Close', 'C');('Close', 'V');('Volume', 'C');('Volume', 'V')` + "\n" +
			strings.ReplaceAll(byField, ",", ";"),
	} {
		check(t, name, text, Format{}, "C 01-02 1 10|C 01-03 2 20|V 01-03 3 30")
	}
	for text, want := range map[string]string{
		"Date,AAPL,C,LOW,0700.HK\n2024-01-02,1,2,3,4\n": "AAPL 01-02 1|C 01-02 2|LOW 01-02 " +
			"3|0700.HK 01-02 4",
		",000001,600519\n2024-01-02,1,2\n":                 "000001 01-02 1|600519 01-02 2",
		"A,Date,B,D\n1,2024-01-02,2,3\n":                   "A 01-02 1|B 01-02 2|D 01-02 3",
		"n,Date,A,B\n0,2024-01-02,2,\n1,2024-01-03,,3\n":   "A 01-02 2|B 01-03 3",
		"C,AAPL,Date\n1,2,2024-01-02\n":                    "C 01-02 1|AAPL 01-02 2",
		"Date,A,B\n,USD,USD\n2024-01-02,1,2\n":             "A 01-02 1|B 01-02 2",
		"Date,Close,Volume\n,USD,shares\n2024-01-02,1,2\n": "f 01-02 1 2",
		"Date,o,h,l,c,v,n\n2024-01-02,2,4,1,3,5,6\n":       "f 01-02 2 4 1 3 5",
		"Date,AAPL,C,Note\n2024-01-02,1,2,hello\n":         "f:1: ...may be the close or a symbol...",
		"Date,AAPL,C\n2024-01-02,1,2\n2024-01-03,x,2\n":    `f:3: column "close of AAPL"...`,
		"Date,Settle,Volume\n2024-01-02,1,2\n": "f:1: found no header with a column " +
			"for close...",
		"Date,Close,Close\n2024-01-02,1,2\n":                             "f:1: ...could both be the close...",
		"Datum,Erster,Hoch,Tief,Schluss\n" + walk("%[1]s,%d,%d,%d,%d\n"): "f:1: found no header with a column for...",
	} {
		check(t, text, text, Format{}, want)
	}
}

// walk writes twelve days of date, open, high, low, close and volume, each open being the close before.
func walk(layout string) string {
	var text strings.Builder
	for day, open := 1, 100; day <= 12; day++ {
		end := open + 7 - 12*(day%2)
		line, _, _ := strings.Cut(fmt.Sprintf(layout, fmt.Sprintf("2024-01-%02d", day), open, max(open, end)+1,
			min(open, end)-1, end, 1000*(1+day%3)), "%!")
		text.WriteString(line)
		open = end
	}
	return text.String()
}

func TestHeaderless(t *testing.T) {
	const first, refusal = "f 01-01 100 101 94 95 2000|...", "f:1: found no header, ...set columns: {date: ..."
	for layout, want := range map[string]string{
		"%s,%d,%d,%d,%d,%d\n":                   first,
		"%s;00:00;%d;%d;%d;%d;%d\n":             first,
		"%s,0,%d,%d,%d,%d,%d\n":                 first,
		"%s,%[5]d,%[3]d,%[4]d,%[2]d,%[6]d\n":    first,
		"%s,%[4]d,%[3]d,%[2]d,%[5]d,%[6]d\n":    first,
		"A,%s,%d,%d,%d,%d,%d\n":                 "A 01-01 100 101 94 95 2000|...",
		"%s,%[5]d\n":                            "f 01-01 95|...",
		"%s,%d,%d,%d,%d,%[5]d.5,%[6]d\n":        refusal,
		"%s,%[5]d,%[6]d\n":                      refusal,
		"%[6]d,%[1]s,%[2]d,%[3]d,%[4]d,%[5]d\n": refusal,
	} {
		check(t, layout, walk(layout), Format{}, want)
	}
	numbered := Format{Columns: map[string]string{"date": "1", "close": "3", "volume": "2"}}
	check(t, "numbered", "2024-01-02,5,6\n2024-01-03,7,8\n", numbered, "f 01-02 6 5|f 01-03 8 7")
	check(t, "numbered below a header", "Tag,Stück,Kurs\n2024-01-02,5,6\n", numbered, "f 01-02 6 5")
	check(t, "one number beside headings", "date,close,close\n2024-01-02,5,6\n",
		Format{Columns: map[string]string{"close": "3"}}, "f 01-02 6")
}

func TestDailyBarsStampedInUTC(t *testing.T) {
	const sydney = "date,close\n2024-01-04T13:00:00Z,1\n2024-01-07T13:00:00Z,2\n2024-01-09T00:00:00Z,3\n"
	check(t, "refused", sydney, Format{}, "f:3: ...set timezone...")
	check(t, "cured", sydney, Format{Timezone: "Australia/Sydney"}, "f 01-05 1|f 01-08 2|f 01-09 3")
	check(t, "kept", sydney, Format{Timezone: "UTC"}, "f 01-04 1|f 01-07 2|f 01-09 3")
	check(t, "every day", sydney+"2024-01-12T13:00:00Z,4\n", Format{}, "f 01-04 1|f 01-07 2|...")
	check(t, "a plain date", "date,close\n2024-01-09T00:00:00Z,3\n", Format{Timezone: "America/New_York"}, "f 01-09 3")
	check(t, "no such zone", sydney, Format{Timezone: "Sydney"}, "timezone: ...")
}

func TestLastCellCutOff(t *testing.T) {
	const decimals, volumes = "date,close\n" + "20240102,1.250000\n20240103,1.500000\n20240104,1.750000\n",
		"date,close,volume\n20240102,1,9000\n20240103,1,8000\n20240104,1,7000\n"
	for text, want := range map[string]string{
		decimals + "20240105,1.2":      "f:5: ...truncated...",
		decimals + "20240105,1.2\n":    "...01-05 1.2",
		decimals + "20240105,1.250000": "...01-05 1.25",
		volumes + "20240105,1,750":     "...01-05 1 750|doubtful",
		volumes + "20240105,1,6500":    "...01-05 1 6500",
	} {
		check(t, text, text, Format{}, want)
	}
}

func TestLongTable(t *testing.T) {
	const rows = 3 * longTable
	var text, want strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "S%d,2024-01-%02d,%d\n", i%7, 1+i%31, i)
		fmt.Fprintf(&want, "|S%d 01-%02d %d", i%7, 1+i%31, i)
	}
	file := "symbol,date,close\n" + text.String()
	check(t, "whole", file, Format{}, want.String()[1:])
	check(t, "a bad cell", file+"S,2024-01-02,x\n"+text.String(), Format{},
		fmt.Sprintf("f:%d: ...not a number...", rows+2))
	check(t, "a bad line", file+"\x00", Format{}, fmt.Sprintf("f:%d: ...binary...", rows+2))
}

func FuzzLayout(f *testing.F) {
	f.Add("Price,Close,Close\nTicker,A,B\nDate,,\n2024-01-02,1,2\n")
	f.Add("Date,Close_A,A.Open\n2024-01-02,10:00,2\n")
	f.Add("A,20240102,2,4,1,3,9\nB,20240102,2,4,1,3,9")
	f.Add(chart)
	f.Add(`{"a":{"2024-01-02":{"close":1}},"b":[[1704153600,2]],"t":[1],"c":[2]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if candles(t, text, Format{}) == "" {
			t.Error("got neither rows nor an error")
		}
	})
}

func TestATickerInPythonsPairsIsNoField(t *testing.T) {
	const text = "Date;('LOW', 'Low');('LOW', 'Close');('btc', 'Low');('btc', 'Close')\n2024-01-02;1;2;3;4\n"
	check(t, "pairs", text, Format{}, "LOW 01-02 1 2|btc 01-02 3 4")
}
