package configs_test

import (
	"compress/gzip"
	"encoding/csv"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/candlebench/candlebench/configs"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// factorsOf compiles the channels of a set.
func factorsOf(t *testing.T, set string) map[string]formula.Formula {
	t.Helper()
	var file struct {
		Features struct{ Formulas map[string]string }
	}
	if err := yaml.Unmarshal(must(configs.Files.ReadFile("factors/"+set+".yaml")), &file); err != nil {
		t.Fatal(err)
	}
	var texts framework.Named[string]
	for name, text := range file.Features.Formulas {
		texts.Add(name, text)
	}
	scope := (*formula.Scope)(nil).With(texts)
	factors := map[string]formula.Formula{}
	for _, name := range texts.Names() {
		if !strings.HasPrefix(name, "_") {
			factors[name] = must(scope.Named(name, false))
		}
	}
	return factors
}

func TestEachSetHasItsFactors(t *testing.T) {
	for set, want := range map[string]int{
		"alpha158": 158, "alpha360": 360, "alpha101": 52, "alpha101-vwap": 30, "alpha101-industry": 18,
	} {
		factors := factorsOf(t, set)
		if len(factors) != want {
			t.Errorf("%s has %d factors, want %d", set, len(factors), want)
		}
		if fields := formula.Fields(slices.Collect(maps.Values(factors))...); set == "alpha101" && len(fields) > 0 {
			t.Errorf("%s needs %v", set, fields)
		}
	}
}

func TestAlpha158AgreesWithQlib(t *testing.T) {
	file := must(os.Open(realdata.Path(t, "qlib/alpha158.csv.gz")))
	defer file.Close()
	rows := must(csv.NewReader(must(gzip.NewReader(file))).ReadAll())
	names := rows[0][2:160]
	symbols := []string{"SH600000", "SH600519", "SZ000002"}
	prices, _, err := market.Load(t.Context(), market.Settings{Path: realdata.Path(t, "cn"), Symbols: symbols}, 1)
	if err != nil {
		t.Fatal(err)
	}
	factors := factorsOf(t, "alpha158")
	var formulas []formula.Formula
	for _, name := range names {
		formulas = append(formulas, factors[name])
	}
	engine := formula.NewEngine(prices, nil)
	values := must(engine.Values(t.Context(), formulas...))
	compared := 0
	for _, row := range rows[1:] {
		var date framework.Time
		if err := date.UnmarshalText([]byte(row[0])); err != nil {
			t.Fatal(err)
		}
		symbol := slices.Index(symbols, row[1])
		bars := prices.Series[symbol].Bars
		bar, traded := prices.Series[symbol].Search(prices.StepAt(date))
		for i, name := range names {
			if !traded || !isPlain(bars[bar-formulas[i].Back():bar+1]) {
				continue
			}
			compared++
			got, want := values[i][engine.Cell(symbol, bar)], math.NaN()
			if row[2+i] != "" {
				want = must(strconv.ParseFloat(row[2+i], 64))
			}
			// qlib has prices as float32, so that a small move, such as a cent in 16 yuan, has only four digits.
			if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-4*max(1, math.Abs(want)) {
				t.Fatalf("%s of %s on %s is %v, and %v in qlib", name, row[1], row[0], got, want)
			}
		}
	}
	t.Logf("compared %d cells of %d", compared, len(names)*(len(rows)-1))
	if compared < 180_000 {
		t.Error("too few")
	}
}

// isPlain reports whether some bars have no halt or split among them. In qlib a halted day takes a place in a
// window, and these volumes were not adjusted. A dividend moves the factor by less than a split.
func isPlain(bars []framework.Bar) bool {
	first, last := bars[0], bars[len(bars)-1]
	return int(last.Step-first.Step) == len(bars)-1 && math.Abs(last.Factor/first.Factor-1) < 0.09
}
