package market

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
	"github.com/candlebench/candlebench/framework/part"
)

const (
	heading     = "Date,Open,High,Low,Close,Adj Close,Volume\n"
	longHeading = "Ticker,Date,Open,High,Low,Close,Adj Close,Volume\n"
)

type files map[string]string

// enter writes the files into a new working directory.
func (f files) enter(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range f {
		if err := os.WriteFile(filepath.FromSlash(name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// flat is a row of one price on a day of January 2024.
func flat(day int, price float64) string {
	return fmt.Sprintf("2024-01-%02d,%[2]g,%[2]g,%[2]g,%[2]g,%[2]g,10\n", day, price)
}

func closes(m *framework.Market) string {
	var all []string
	for _, s := range m.Series {
		all = append(all, s.Symbol)
		for _, b := range s.Bars {
			all = append(all, fmt.Sprint(b.Close))
		}
	}
	return strings.Join(all, " ")
}

func TestBarsAreAsTradedAndAnchoredAtTheFirstKept(t *testing.T) {
	files{
		"A.csv": heading + "2024-01-04,49,52,48,50,25,7\n2024-01-03,99,104,96,100,25,5\n" + flat(2, 9) + flat(5, 9),
	}.enter(t)
	first := framework.Date(2024, 1, 3)
	last := framework.Date(2024, 1, 4)
	m, report, err := Load(t.Context(), Settings{Path: "A.csv", From: &first, To: &last}, 1)
	want := &framework.Market{
		Name:        "A",
		Calendar:    []framework.Time{first, last},
		BarsPerYear: 252,
		AsTraded:    true,
		Series: []framework.Series{{Symbol: "A", Continues: true, Bars: []framework.Bar{
			{Time: first, Open: 99, High: 104, Low: 96, Close: 100, Volume: 5, Factor: 1},
			{Time: last, Open: 49, High: 52, Low: 48, Close: 50, Volume: 7, Factor: 2, Step: 1},
		}, Actions: []framework.Action{{Time: last, Split: 2}}}},
	}
	if diff := cmp.Diff(want, m, cmpopts.IgnoreUnexported(framework.Market{})); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if len(report.Warnings) != 0 || len(report.Caveats) != 1 || !strings.HasPrefix(report.Caveats[0], "Survivorship") {
		t.Errorf("the report is %v", report)
	}
}

func TestLoads(t *testing.T) {
	for name, c := range map[string]struct {
		files        files
		settings     Settings
		want, warned string
	}{
		"identical rows": {
			files:  files{"A.csv": heading + flat(2, 1) + flat(3, 2) + flat(2, 1)},
			want:   "A 1 2",
			warned: "1 duplicate (A 2024-01-02)",
		},
		"nulls": {
			files: files{
				"A.csv": heading + flat(2, 1) + "2024-01-03,null,null,null,null,null,null\n2024-01-04,1,1,1,1,,1",
			},
			want:   "A 1 1",
			warned: "1 no-close (A 2024-01-03)",
		},
		"not positive": {
			files:  files{"A.csv": heading + flat(2, 1) + flat(3, 0) + "2024-01-04,1,1,1,1,-1,1"},
			want:   "A 1 1",
			warned: "1 bad-adj-close (A 2024-01-04)",
		},
		"no volume": {
			files:  files{"A.csv": heading + "2024-01-04,1,1,1,1,1,-1"},
			want:   "A 1",
			warned: "1 bad-volume",
		},
		"no adjustment": {
			files:  files{"A.csv": heading + "2024-01-04,1,1,1,1,,1"},
			want:   "A 1",
			warned: "1 symbol have no adjusted close",
		},
		"lookalikes": {
			files:  files{"x.csv": longHeading + "A," + flat(2, 1) + "a," + flat(3, 2)},
			want:   "A 1 a 2",
			warned: `"A" and "a"`,
		},
		"clutter": {
			files:  files{"BRK.B.CSV": heading + flat(2, 1), "README.txt": "hello", "._A.csv": "\x00", "B.pdf": "\x00"},
			want:   "BRK.B 1",
			warned: "1 item of the folder, not named as a table: B.pdf",
		},
		"a file a day": {
			files: files{
				"1.csv": longHeading + "NA," + flat(3, 2) + "0700," + flat(3, 5),
				"2.csv": longHeading + "NA," + flat(2, 1),
				"x.csv": "",
			},
			settings: Settings{Path: "[12].csv"},
			want:     "0700 5 NA 1 2",
		},
		"unlisted files are not read": {files: files{
			"A.csv": heading + flat(2, 1), "B.csv": heading + "2024-01-02,x\n"},
			settings: Settings{Symbols: []string{"A"}}, want: "A 1"},
		"an unreadable spare file": {files: files{"A.csv": heading + flat(2, 1), "B.csv": "\x00"},
			settings: Settings{Symbols: []string{"A"}}, want: "A 1", warned: "B.csv:1: this is binary"},
		"more rows in another file": {files: files{
			"A.csv": heading + flat(2, 1), "2024.csv": longHeading + "A," + flat(3, 1.1)},
			settings: Settings{Symbols: []string{"A"}}, want: "A 1 1.1"},
		"listed in a long table": {files: files{"x.csv": longHeading + "A," + flat(2, 0) + "B," + flat(2, 2)},
			settings: Settings{Symbols: []string{"B"}}, want: "B 2"},
		"to includes its whole day": {
			files: files{
				"A.csv": "time,o,h,l,c,adjusted\n2024-01-02 10:00,1,1,1,1,1\n2024-01-02 23:59,2,2,2,2,2\n" +
					"2024-01-03 00:00,3,3,3,3,3\n",
			},
			settings: Settings{To: new(framework.Date(2024, 1, 2))},
			want:     "A 1 2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.files.enter(t)
			if c.settings.Path == "" {
				c.settings.Path = "."
			}
			m, report, err := Load(t.Context(), c.settings, 1)
			if err != nil {
				t.Fatal(err)
			}
			said := strings.Join(append(report.Warnings, report.Caveats[1:]...), "\n")
			if closes(m) != c.want || !strings.Contains(said, c.warned) || c.warned == "" && said != "" {
				t.Errorf("got %q and %q; want %q and %q", closes(m), said, c.want, c.warned)
			}
		})
	}
}

func TestLoadRefuses(t *testing.T) {
	apple := files{"AAPL.csv": heading + flat(2, 1)}
	broken := files{}
	for i := range 25 {
		broken[fmt.Sprintf("%02d.csv", i)] = ""
	}
	later := new(framework.Date(2025, 1, 1))
	for want, c := range map[string]struct {
		files    files
		settings Settings
	}{
		"A.csv:4: A has two different rows for 2024-01-03, here and at A.csv:3": {
			files{"A.csv": heading + flat(2, 100) + flat(3, 101) + flat(3, 102)}, Settings{Path: "."},
		},
		"x.csv:3: A has two different rows for 2024-01-02, here and at A.csv:2": {
			files{"A.csv": heading + flat(2, 1), "x.csv": longHeading + "B," + flat(2, 1) + "A," + flat(2, 2)},
			Settings{Path: "."},
		},
		"only one has an adjusted close": {
			files{"A.csv": heading + flat(2, 1), "A.txt": "date,o,h,l,c\n20240103,1,1,1,1"}, Settings{Path: "."},
		},
		"one interval": {
			files{
				"A.csv": heading + flat(2, 1),
				"B.csv": "date,o,h,l,c\n20240103 10:00,1,1,1,1\n20240103 11:00,1,1,1,1",
			}, Settings{Path: "."},
		},
		"and 5 more problems":       {broken, Settings{Path: "."}},
		`did you mean "AAPL"`:       {apple, Settings{Path: ".", Symbols: []string{"APPL"}}},
		"no usable bars between":    {apple, Settings{Path: ".", From: later}},
		`"AAPL" has no usable bars`: {apple, Settings{Path: ".", From: later, Symbols: []string{"AAPL"}}},
		"holds no price files":      {nil, Settings{Path: "."}},
		"no folder or file":         {nil, Settings{Path: "missing"}},
		"set path":                  {nil, Settings{}},
		"both set":                  {nil, Settings{Path: ".", Synthetic: synthetic(1, 2, 0)}},
		"is after to": {nil,
			Settings{Path: ".", From: later, To: new(framework.Date(2024, 12, 31))}},
		"times bars": {nil, Settings{Synthetic: synthetic(5000, 25000, 0)}},
	} {
		c.files.enter(t)
		if _, _, err := Load(t.Context(), c.settings, 1); !framework.IsInput(err) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestSettingsDeclareTheirKeys(t *testing.T) {
	var names []string
	for _, p := range part.Params(Settings{}) {
		names = append(names, p.Name)
	}
	if got := strings.Join(names, " "); got != "name path from to symbols columns date_format decimal timezone "+
		"charset rows year_offset volume_unit clean actions membership aliases min_price min_traded where "+
		"as_traded benchmark risk_free tables synthetic holidays actions_format membership_format" {
		t.Error(got)
	}
}

func TestCalendarIsTheUnionOfTimes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var series []framework.Series
		all := map[framework.Time]bool{}
		for i, days := range rapid.SliceOfN(rapid.SliceOfDistinct(rapid.IntRange(-9, 9), rapid.ID), 0, 7).Draw(t,
			"days") {
			s := framework.Series{Symbol: fmt.Sprint(9 - i)}
			for _, day := range days {
				s.Bars = append(s.Bars, framework.Bar{Time: framework.Time(day) * framework.Day})
				all[framework.Time(day)*framework.Day] = true
			}
			series = append(series, s)
		}
		m := Assemble("m", series)
		if !slices.Equal(m.Calendar, slices.Sorted(maps.Keys(all))) {
			t.Fatalf("the calendar is %v", m.Calendar)
		}
		for i, s := range m.Series {
			if len(s.Bars) == 0 || !increasing(s.Bars) || i > 0 && s.Symbol < m.Series[i-1].Symbol ||
				slices.ContainsFunc(s.Bars, func(b framework.Bar) bool { return m.Calendar[b.Step] != b.Time }) {
				t.Fatalf("series %d is %v", i, s)
			}
		}
	})
}

func TestBarsPerYear(t *testing.T) {
	for _, c := range []struct {
		daysAWeek, barsADay, daysApart int
		want                           float64
	}{{5, 1, 1, 252}, {7, 1, 1, 365}, {5, 7, 1, 1764}, {7, 24, 1, 8760}, {7, 1, 7, 52}, {7, 1, 30, 12}} {
		var calendar []framework.Time
		for day := 0; day < 200; day += c.daysApart {
			for hour := 0; hour < c.barsADay && day%7 < c.daysAWeek; hour++ {
				calendar = append(calendar, framework.Date(2024, 1, 1+day)+framework.Time(hour*3600))
			}
		}
		if got := barsPerYear(calendar); got != c.want {
			t.Errorf("%+v: got %g", c, got)
		}
	}
}

func TestReadScores(t *testing.T) {
	files{
		"good.csv": "Ticker;Prediction;Date\nNULL;0,6;3 Jan 2024\n0700;-0,1;2 Jan 2024\nNULL;NaN;4 Jan 2024\n" +
			"NULL;0,5;2 Jan 2024\nNULL;0,6;3 Jan 2024\n",
		"clash.csv": "date,symbol,score\n2024-01-02,A,0.5\n2024-01-02,A,0.6\n",
		"null.csv":  "date,symbol,score\n2024-01-02,A,\n",
	}.enter(t)
	day := framework.Date(2024, 1, 2)
	got, err := ReadScores("good.csv", tabular.Format{}, false)
	if want := []Score{
		{day, "0700", -0.1, 3}, {day, "NULL", 0.5, 5}, {day + framework.Day, "NULL", 0.6, 2},
	}; !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for path, want := range map[string]string{
		"clash.csv": "clash.csv:3: A has two scores for 2024-01-02",
		"null.csv":  "every score",
		"none.csv":  "none.csv",
		".":         "folder",
	} {
		if _, err := ReadScores(path, tabular.Format{}, false); !framework.IsInput(err) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
