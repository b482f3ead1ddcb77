package market

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func readReturnsText(t *testing.T, file ReturnsFile, text string) (framework.Returns, error) {
	t.Helper()
	file.Path = filepath.Join(t.TempDir(), "factors.csv")
	if err := os.WriteFile(file.Path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadReturns(t.Context(), file)
}

const frenchDaily = `This file was created by using the 202511 CRSP database.
Missing data are indicated by -99.99 or -999.

,Mkt-RF,SMB,RF
19930104,   -0.30,   -0.36,    0.01
19930105,    0.90,  -99.99,    0.01
19930106,   -0.60,    0.45,    0.01

Copyright 2025 Eugene F. Fama and Kenneth R. French
`

const frenchMonthly = `This file was created by using the 202511 CRSP database.

,Mkt-RF,SMB,RF
199301,   -0.30,   -0.36,    0.25
199302,    2.90,    1.10,    0.22
199303,   -2.60,    0.45,    0.23

 Annual Factors: January-December 
,Mkt-RF,SMB,RF
  1993,    8.21,    6.12,    2.90
  1994,   -4.10,   -1.53,    3.90

Copyright 2025 Eugene F. Fama and Kenneth R. French
`

// threeDays has one factor, whose returns are each followed by a suffix.
func threeDays(a, b, c float64, suffix string) string {
	const outOfOrder = "date,Mkt-RF\n2020-01-08,%[3]v%[4]s\n2020-01-06,%[1]v%[4]s\n2020-01-07,%[2]v%[4]s\n"
	return fmt.Sprintf(outOfOrder, a, b, c, suffix)
}

func TestReturnsAreReadAsFractionsOnTheirOwnDates(t *testing.T) {
	monday := framework.Date(2020, 1, 6)
	for name, c := range map[string]struct {
		file      ReturnsFile
		text      string
		frequency framework.Frequency
		first     framework.Time
		columns   int
	}{
		"French's daily":   {ReturnsFile{}, frenchDaily, framework.Daily, framework.Date(1993, 1, 4), 2},
		"French's monthly": {ReturnsFile{}, frenchMonthly, framework.Monthly, framework.Date(1993, 1, 31), 2},
		"one column": {
			ReturnsFile{Only: []string{"mkt_rf"}}, frenchDaily, framework.Daily, framework.Date(1993, 1, 4), 1,
		},
		"fractions":     {ReturnsFile{}, threeDays(-0.003, 0.01, 0.002, ""), framework.Daily, monday, 1},
		"percent signs": {ReturnsFile{}, threeDays(-0.3, 1, 0.2, "%"), framework.Daily, monday, 1},
		"quiet percent": {ReturnsFile{Unit: "percent"}, threeDays(-0.3, -0.2, -0.1, ""), framework.Daily, monday, 1},
	} {
		got, err := readReturnsText(t, c.file, c.text)
		if err != nil || got.Frequency != c.frequency || len(got.Dates) != 3 || got.Dates[0] != c.first ||
			len(got.Columns) != c.columns || !near.Equal(got.Columns[0].Value[0], -0.003, 1e-15) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
	got, _ := readReturnsText(t, ReturnsFile{}, frenchDaily)
	if !math.IsNaN(got.Columns[1].Value[1]) || !slices.Equal(got.RiskFree, []float64{1e-4, 1e-4, 1e-4}) {
		t.Errorf("a missing return or the rate was misread: %+v", got)
	}
}

func TestBadReturnsAreRefused(t *testing.T) {
	for want, c := range map[string]struct {
		file ReturnsFile
		text string
	}{
		"would move by 1260.0%":    {ReturnsFile{Unit: "fraction"}, frenchDaily},
		"would move by 0.1%":       {ReturnsFile{Unit: "percent"}, threeDays(-0.003, 0.01, 0.002, "")},
		"percent or in fractions":  {ReturnsFile{}, threeDays(-0.1, 0, 0.1, "")},
		"and not a price":          {ReturnsFile{}, threeDays(100, 101, 100.5, "")},
		"does not vary":            {ReturnsFile{}, threeDays(1, 1, 1, "")},
		`no column "size"`:         {ReturnsFile{Only: []string{"size"}}, frenchDaily},
		"is also on line 2":        {ReturnsFile{}, "date,a\n2020-01-06,1\n2020-01-06,2\n2020-01-07,1\n"},
		"starts of months":         {ReturnsFile{}, "date,a\n2020-01-01,1\n2020-02-01,2\n2020-03-01,-1\n"},
		"92 days apart":            {ReturnsFile{}, "date,a\n2020-03-31,1\n2020-06-30,2\n2020-09-30,-1\n"},
		"none of symbols":          {ReturnsFile{}, "date,symbol,a\n2020-01-06,A,1\n"},
		"RF is the risk-free rate": {ReturnsFile{Only: []string{"RF"}}, frenchDaily},
		"factors.csv:3":            {ReturnsFile{}, "date,a\n2020-01-06,1\n2020-01-07,up\n2020-01-08,-1\n"},
	} {
		if _, err := readReturnsText(t, c.file, c.text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("wanted %q, got %v", want, err)
		}
	}
}

func FuzzReturns(f *testing.F) {
	f.Add(frenchDaily)
	f.Add(frenchMonthly)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := readReturnsText(t, ReturnsFile{}, text)
		if err == nil && (!slices.IsSorted(got.Dates) || len(got.Columns[0].Value) != len(got.Dates)) {
			t.Errorf("read %+v", got)
		}
	})
}
