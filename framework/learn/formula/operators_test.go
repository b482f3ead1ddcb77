package formula

import (
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/candle"
)

// check compares a formula with a slow version at each bar. On a long market it skips most bars.
func (w world) check(t *testing.T, text string, slow func(symbol, bar int) float64) {
	t.Helper()
	got := w.values(t, labelsOf(t, text)...)[0]
	for symbol, series := range w.market.Series {
		for bar, value := range got[series.Symbol] {
			if len(series.Bars) > 1000 && bar%97 != 0 && (bar < 1022 || bar > 1028) {
				continue
			}
			if want := slow(symbol, bar); !closeTo(value, want, 1e-8) {
				t.Errorf("%s is %v at bar %d of %s (%v, outside: %v), want %v",
					text, value, bar, series.Symbol, w.at("a", symbol, bar), series.Bars[bar].Excluded, want)
				return
			}
		}
	}
}

func (w world) at(field string, symbol, bar int) float64 { return w.fields[field].Values[symbol][bar] }

// between gives a column's values between the long holes around a bar, and the bar's place among them.
func (w world) between(field string, symbol, bar int) (values []float64, at int) {
	from, to := stretchOf(w.market.Series[symbol].Bars, bar)
	return w.fields[field].Values[symbol][from:to], bar - from
}

// written is an operator with $a, $b and $c as its series.
func written(name string, n any) string {
	series := []string{"$a", "$b", "$c"}
	var args []string
	for _, param := range operators[strings.ToLower(name)].params {
		switch param {
		case "n", "lag", "span", "length", "bars":
			args = append(args, fmt.Sprint(n))
		case "history":
			args = append(args, "12")
		case "peers":
			args = append(args, "2")
		case "q", "tail":
			args = append(args, fmt.Sprint(testLevel))
		case "group":
			args = append(args, "$g")
		case "symbol":
			args = append(args, `"B"`)
		case "template":
			args = append(args, `"hammer"`)
		default:
			args, series = append(args, series[0]), series[1:]
		}
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

func TestEveryOperatorIsTestedAndDocumented(t *testing.T) {
	tested := slices.Concat(
		slices.Collect(maps.Keys(slowOfBar)), slices.Collect(maps.Keys(slowOfWindow)),
		slices.Collect(maps.Keys(slowOfLag)), slices.Collect(maps.Keys(slowOfPast)),
		// These have tests of their own, below.
		strings.Fields("Last CSResidual GroupResidual Barrier BarsToBarrier Match PeerMean"),
		strings.Fields("Benchmark Universe ChangeInstrument Mask"))
	for name := range slowOfDay {
		tested = append(tested, "CS"+name, "Group"+name)
	}
	manual, err := os.ReadFile("../../../docs/formulas.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range operatorNames() {
		if !slices.Contains(tested, name) {
			t.Errorf("%s has no slow version", name)
		}
		if !regexp.MustCompile("`" + strings.Replace(name, "Group", "CS", 1) + "[`(]").Match(manual) {
			t.Errorf("%s is not in the manual", name)
		}
	}
}

func TestOperatorsOfOneBar(t *testing.T) {
	w := untidy(1, 8, 900)
	for name, slow := range slowOfBar {
		w.check(t, written(name, 0), func(symbol, bar int) float64 {
			return slow(w.at("a", symbol, bar), w.at("b", symbol, bar), w.at("c", symbol, bar))
		})
		// Constants are folded, and some have kernels of their own.
		for _, number := range []float64{0, 1, -1, 2, 0.5, nan} {
			w.check(t, strings.Replace(written(name, 0), "$b", fmt.Sprint(number), 1), func(symbol, bar int) float64 {
				if name == "Power" && number == 0.5 {
					return math.Sqrt(w.at("a", symbol, bar)) // as in NumPy, which matters for -Inf
				}
				return slow(w.at("a", symbol, bar), number, w.at("c", symbol, bar))
			})
			text := strings.NewReplacer("$a", fmt.Sprint(number), "$b", "2", "$c", "3").Replace(written(name, 0))
			w.check(t, text, func(int, int) float64 { return slow(number, 2, 3) })
		}
	}
}

// figure is missing for an empty pile, save for the Count of a window.
func (p pile) figure(name string, slow func(pile) float64) float64 {
	if len(p.values) == 0 {
		return either(name == "Count", 0, nan)
	}
	return slow(p)
}

func TestOperatorsOfAWindow(t *testing.T) {
	short, long := untidy(2, 5, 330), untidy(3, 2, 5200)
	for name, slow := range slowOfWindow {
		isPair := strings.Contains(written(name, 0), "$b")
		for _, n := range []int{0, 1, 2, 3, 5, 8, 21, 63, 64, 65, 128, 100, 101, 250, 1025, 2500, 1_000_000} {
			w := short
			if n > 2000 {
				w = long
			}
			w.check(t, written(name, n), func(symbol, bar int) float64 {
				x, at := w.between("a", symbol, bar)
				y, _ := w.between("b", symbol, bar)
				first := int(either(n == 0, 0, float64(max(0, at-n+1))))
				p := pile{own: x[at], place: float64(at - first + 1)}
				for i := first; i <= at; i++ {
					if other := either(isPair, y[i], float64(i-first+1)); isNumber(x[i]) && isNumber(other) {
						p.values = append(p.values, x[i])
						p.others = append(p.others, other)
					}
				}
				return p.figure(name, slow)
			})
		}
	}
}

func TestLagsAndSmoothing(t *testing.T) {
	w := untidy(4, 5, 200)
	for name, slow := range slowOfLag {
		for _, n := range []int{-500, -65, -2, -1, 0, 1, 2, 64, 500} {
			w.check(t, written(name, n), func(symbol, bar int) float64 {
				x, at := w.between("a", symbol, bar)
				return slow(x, at, n)
			})
		}
	}
	w.check(t, "Last($a)", func(symbol, bar int) float64 {
		x, at := w.between("a", symbol, bar)
		for _, value := range slices.Backward(x[:at+1]) {
			if isNumber(value) {
				return value
			}
		}
		return nan
	})
	for name, slow := range slowOfPast {
		for _, n := range []float64{either(name == "EMA", 0.25, 1), 2, 14, 500} {
			w.check(t, written(name, n), func(symbol, bar int) float64 {
				x, at := w.between("a", symbol, bar)
				return slow(x[:at+1], n)
			})
		}
	}
}

// peers visits the bars in the universe on the day of a bar.
func (w world) peers(symbol, bar int, visit func(symbol, bar int)) {
	for other, series := range w.market.Series {
		if at, found := series.Search(int(w.market.Series[symbol].Bars[bar].Step)); found && !series.Bars[at].Excluded {
			visit(other, at)
		}
	}
}

func TestOperatorsAcrossSymbols(t *testing.T) {
	for _, w := range []world{untidy(5, 3, 200), untidy(6, 12, 100), untidy(7, 90, 15)} {
		for name, slow := range slowOfDay {
			for _, prefix := range []string{"CS", "Group"} {
				w.check(t, written(prefix+name, 0), func(symbol, bar int) float64 {
					group := w.at("g", symbol, bar)
					if prefix == "Group" && !isNumber(group) {
						return nan
					}
					p := pile{own: w.at("a", symbol, bar)}
					w.peers(symbol, bar, func(other, at int) {
						if x := w.at("a", other, at); isNumber(x) && (prefix == "CS" || w.at("g", other, at) == group) {
							p.values = append(p.values, x)
						}
					})
					return p.figure(prefix+name, slow)
				})
			}
		}
	}
}

func TestResiduals(t *testing.T) {
	w := untidy(8, 70, 20)
	for text, groups := range map[string]float64{"CSResidual($a, $b, $c)": 1, "GroupResidual($a, $g, $b, $c)": 2} {
		row := func(symbol, bar int) (x []float64, ok bool) {
			group := either(groups == 1, 0, w.at("g", symbol, bar))
			x = []float64{1, w.at("b", symbol, bar), w.at("c", symbol, bar), group}[:2+int(groups)]
			return x, isNumber(w.at("a", symbol, bar) + x[1] + x[2] + group)
		}
		w.check(t, text, func(symbol, bar int) float64 {
			own, ok := row(symbol, bar)
			if !ok {
				return nan
			}
			var xs, ys []float64
			w.peers(symbol, bar, func(other, at int) {
				if x, ok := row(other, at); ok {
					xs = append(xs, x...)
					ys = append(ys, w.at("a", other, at))
				}
			})
			var fit mat.VecDense
			if err := fit.SolveVec(mat.NewDense(len(ys), len(own), xs), mat.NewVecDense(len(ys), ys)); err != nil {
				t.Fatal(err)
			}
			return w.at("a", symbol, bar) - mat.Dot(&fit, mat.NewVecDense(len(own), own))
		})
	}
}

func adjusted(bar framework.Bar) float64 { return bar.Close * bar.Factor }

func TestBarriers(t *testing.T) {
	w := untidy(9, 5, 200)
	for _, n := range []int{1, 2, 10, 70} {
		slow := func(symbol, bar int) (value, bars float64) {
			series := w.market.Series[symbol].Bars
			_, end := stretchOf(series, bar)
			start := adjusted(series[bar])
			for k := 1; bar+n < end; k++ {
				if x := adjusted(series[bar+k]); x <= start*0.95 || x >= start*1.03 || k == n {
					return x, float64(k)
				}
			}
			return nan, nan
		}
		args := fmt.Sprintf("($close, $close * 0.95, $close * 1.03, %d)", n)
		for i, f := range labelsOf(t, "Barrier"+args, "BarsToBarrier"+args) {
			value, _ := f.Outcome()
			got := w.values(t, value)[0]
			for symbol, series := range w.market.Series {
				for bar, value := range got[series.Symbol] {
					if price, bars := slow(symbol, bar); !closeTo(value, either(i == 0, price, bars), 1e-12) {
						t.Fatalf("%s: %v at bar %d of %s, want %v or %v", args, value, bar, series.Symbol, price, bars)
					}
				}
			}
		}
	}
}

func TestOtherInstruments(t *testing.T) {
	w := untidy(10, 6, 120)
	index := framework.Series{}
	level := 1.0
	for step, move := range w.market.UniverseReturns() {
		level *= 1 + move
		index.Bars = append(index.Bars, framework.Bar{Step: int32(step), Close: level, Factor: 1})
	}
	for text, other := range map[string]framework.Series{
		"Benchmark(%s)": *w.market.Benchmark, `Mask(%s, "INDEX")`: *w.market.Benchmark, "Universe(%s)": index,
		`ChangeInstrument("B", %s)`: w.market.Series[1], `Mask(%s, "E")`: w.market.Series[4],
	} {
		w.check(t, fmt.Sprintf(text, "Return($close, 2)"), func(symbol, bar int) float64 {
			at, found := other.Search(int(w.market.Series[symbol].Bars[bar].Step))
			if !found {
				return nan
			}
			if from, _ := stretchOf(other.Bars, at); at-2 < from {
				return nan
			}
			return adjusted(other.Bars[at])/adjusted(other.Bars[at-2]) - 1
		})
	}
}

func TestPrices(t *testing.T) {
	w := untidy(11, 3, 200)
	for text, slow := range map[string]func(b framework.Bar) float64{
		"$CLOSE":                   adjusted,
		"$open + 2*$high + 4*$low": func(b framework.Bar) float64 { return (b.Open + 2*b.High + 4*b.Low) * b.Factor },
		"$raw_open + 2*$raw_high":  func(b framework.Bar) float64 { return b.Open + 2*b.High },
		"$raw_low * $raw_volume":   func(b framework.Bar) float64 { return b.Low * b.Volume },
		"$amount":                  func(b framework.Bar) float64 { return b.Close * b.Volume },
		"$factor":                  func(b framework.Bar) float64 { return b.Factor },
		"$vwap":                    func(framework.Bar) float64 { return nan },
	} {
		w.check(t, text, func(symbol, bar int) float64 { return slow(w.market.Series[symbol].Bars[bar]) })
	}
}

func TestMatch(t *testing.T) {
	w := untidy(12, 3, 100)
	for _, template := range candle.Textbook() {
		w.check(t, fmt.Sprintf("Match(%q)", template.Name), func(symbol, bar int) float64 {
			bars := w.market.Series[symbol].Bars
			first := bar + 1 - len(template.Bars)
			if from, _ := stretchOf(bars, bar); first < from {
				return nan
			}
			var prices []float64
			for _, b := range bars[first : bar+1] {
				prices = append(prices, b.Open*b.Factor, b.High*b.Factor, b.Low*b.Factor, adjusted(b))
			}
			return pile{values: prices, others: slices.Concat(template.Bars...)}.corr()
		})
	}
}
