package factors

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

var nan = math.NaN()

// full is an input with no factors yet, in which every symbol has every bar. Its row is step*symbols + symbol.
func full(symbols, steps int) Input {
	var all []framework.Series
	for i := range symbols {
		all = append(all, markettest.Closes(fmt.Sprintf("S%04d", i), slices.Repeat([]float64{1}, steps)...))
	}
	return Input{Grid: dataset.NewGrid(markettest.Of(all...)), Steps: steps, Quantiles: 5, Alike: 0.7}
}

func (in *Input) each(value func(row int) float64) []float64 {
	values := make([]float64, in.Grid.Len())
	for row := range values {
		values[row] = value(row)
	}
	return values
}

func (in *Input) add(name string, values []float64) {
	f := Factor{Name: name, Stride: 1, FromFiles: true}
	for _, value := range values {
		f.Values = append(f.Values, float32(value))
	}
	in.Factors = append(in.Factors, f)
}

// hold compounds the returns of single bars, on a full input.
func (in *Input) hold(returns []float64, horizons ...int) {
	symbols := len(in.Grid.Market.Series)
	for _, bars := range horizons {
		in.Horizons = append(in.Horizons, Horizon{bars, in.each(func(row int) float64 {
			if row+(bars-1)*symbols >= len(returns) {
				return nan
			}
			growth := 1.0
			for bar := range bars {
				growth *= 1 + returns[row+bar*symbols]
			}
			return growth - 1
		}), [][]float64{returns}})
	}
}

func run(t testing.TB, in Input) map[string]result.Factor {
	t.Helper()
	study, err := Run(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]result.Factor{}
	for _, f := range study.Factors {
		byName[f.Name] = f
	}
	return byName
}

func TestOnPaper(t *testing.T) {
	in := full(6, 2)
	in.Quantiles = 3
	in.add("f", []float64{1, 2, 3, 4, 5, 6, 1, 3, 2, 4, 5, 6})
	// The last symbol's return is missing at first, and yet the fourth does not move up to the top.
	in.hold([]float64{-0.02, 0, 0.01, -0.01, 0.02, nan, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06}, 1)
	got := run(t, in)["f"].Tests[0]
	for name, pair := range map[string][2]result.Figure{
		"rank IC":    {got.RankIC.Value, (0.7 + 1 - 12.0/210) / 2},
		"bottom":     {got.Quantiles[0], (-100 - 150) / 2},
		"top":        {got.Quantiles[2], 200},
		"spread":     {got.Spread.Value, 325},
		"turnover":   {got.Turnover, 0.25},
		"break-even": {got.BreakEven, 325},
	} {
		if !near.Equal(pair[0], pair[1], 1e-4) {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}

// plainRanks gives each row's excess, rank and quantile by counting, or nothing if its group's values are all the same.
func plainRanks(in Input, step int, values, groups []float64) map[int][3]float64 {
	out := map[int][3]float64{}
	rows := in.Grid.Rows(dataset.Range{From: step, To: step + 1})
	for row := rows.From; row < rows.To; row++ {
		var below, above, n, sum float64
		for other := rows.From; other < rows.To; other++ {
			if groups[other] != groups[row] || math.IsNaN(values[other]) {
				continue
			}
			n++
			sum += values[other]
			if values[other] < values[row] {
				below++
			} else if values[other] > values[row] {
				above++
			}
		}
		if below+above == 0 {
			continue
		}
		middle := (below + n - above - 1) / 2
		quantile := math.Ceil(middle*float64(in.Quantiles)/(n-1)) - 1
		if below == 0 {
			quantile = 0
		} else if above == 0 {
			quantile = float64(in.Quantiles - 1)
		}
		out[row] = [3]float64{values[row] - sum/n, (below - above) / (2 * n), quantile}
	}
	return out
}

func TestAgainstAPlainVersion(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 1))
		in := Input{Grid: dataset.NewGrid(markettest.Random(seed, 50+25*int(seed), 60)), Steps: 55, Alike: 0.7}
		in.Quantiles = 2 + int(seed)
		// Ties, gaps, zeros of both signs, and values that float32 holds exactly.
		draw := func(levels float64) []float64 {
			return in.each(func(int) float64 {
				if random.IntN(10) == 0 {
					return nan
				}
				return math.Round(levels*random.NormFloat64()) / 1024
			})
		}
		values, returns := draw([]float64{0.7, 3, 1000, 1e5}[seed]), draw(20)
		in.Groups = in.each(func(row int) float64 { return []float64{0, 1, 2, 5, nan}[in.Grid.Symbols[row]%5] })
		in.add("f", values)
		in.Horizons = []Horizon{{3, returns, [][]float64{returns}}}
		for i, groups := range [][]float64{make([]float64, len(values)), in.Groups} {
			var ic, rankIC, spread, turnover []float64
			var sides [][2]map[int32]float64
			for step := range in.Steps {
				var x, y, u, v []float64
				ends := map[float64][]float64{}
				members := map[float64][]int32{}
				outcomes := plainRanks(in, step, returns, groups)
				for row, f := range plainRanks(in, step, values, groups) {
					members[f[2]] = append(members[f[2]], in.Grid.Symbols[row])
					if o, known := outcomes[row]; known {
						x, y, u, v = append(x, f[0]), append(y, o[0]), append(u, f[1]), append(v, o[1])
						ends[f[2]] = append(ends[f[2]], o[0])
					}
				}
				last := float64(in.Quantiles - 1)
				ic = append(ic, stat.Correlation(x, y, nil))
				rankIC = append(rankIC, stat.Correlation(u, v, nil))
				spread = append(spread, 1e4*(stat.Mean(ends[last], nil)-stat.Mean(ends[0], nil)))
				sides = append(sides, [2]map[int32]float64{{}, {}})
				for side, quantile := range []float64{0, last} {
					for _, symbol := range members[quantile] {
						sides[step][side][symbol] = 1 / float64(len(members[quantile]))
					}
					if step >= 3 {
						change := 0.0
						for symbol := range int32(len(in.Grid.Market.Series)) {
							change += math.Abs(sides[step][side][symbol]-sides[step-3][side][symbol]) / 2
						}
						turnover = append(turnover, change)
					}
				}
			}
			got := run(t, in)["f"].Tests[i]
			figures := []result.Figure{got.IC.Value, got.RankIC.Value, got.Spread.Value, got.Turnover}
			for j, series := range [][]float64{ic, rankIC, spread, turnover} {
				if want := stat.Mean(series, nil); !near.Equal(float64(figures[j]), want, 1e-5) {
					t.Errorf("seed %d, view %d, figure %d: got %v, want %v", seed, i, j, figures[j], want)
				}
			}
		}
	}
}

func TestAYearOfFewDatesHasNoFigure(t *testing.T) {
	s := study{years: []int{2020, 2021}, yearOf: []int{0, 1, 1, 1, 1}}
	got := s.byYear(series{steps: []int32{0, 1, 2, 3, 4}, values: []float64{9, 1, 2, 3, 4}})
	if got[0].Defined() || got[1] != 2.5 {
		t.Errorf("got %v", got)
	}
}

func TestSortingWithOutliers(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	var r ranker
	for range 300 {
		values := make([]float32, 1+random.IntN(600))
		spread := math.Pow(10, -float64(random.IntN(8)))
		for i := range values {
			values[i] = float32(1 + spread*random.NormFloat64())
		}
		values[0] = []float32{1, 0, -math.MaxFloat32, math.MaxFloat32}[random.IntN(4)]
		r.sort(values, 1, dataset.Range{To: len(values)})
		for i, want := range slices.Sorted(slices.Values(values)) {
			if item := r.sorted[i]; values[uint32(item)] != want || valueOf(item) != float64(want) {
				t.Fatalf("place %d of %d has %v, want %v", i, len(values), valueOf(item), want)
			}
		}
	}
}

func TestEachKindOfFactor(t *testing.T) {
	const symbols = 60
	random := rand.New(rand.NewPCG(2, 2))
	in := full(symbols, 400)
	noise := func(int) float64 { return random.NormFloat64() }
	own, bySector := in.each(noise), in.each(noise)
	sector := in.each(func(row int) float64 { return bySector[row-row%symbols+row%6] })
	in.Groups = in.each(func(row int) float64 { return float64(row % 6) })
	returns := in.each(func(row int) float64 { return 0.01 * (noise(row) + 0.1*own[row] + 0.1*sector[row]) })
	in.hold(returns, 1, 5)
	for name, value := range map[string]func(row int) float64{
		"own":      func(row int) float64 { return own[row] },
		"reversed": func(row int) float64 { return 0.5*noise(row) - own[row] },
		"rare":     func(row int) float64 { return math.Floor(min(1, max(0, own[row]/1.5))) },
		"sector":   func(row int) float64 { return sector[row] },
		"noise":    noise,
		"leak":     func(row int) float64 { return -returns[row] },
		"hint":     func(row int) float64 { return returns[row] + 0.02*noise(row) },
		"by date":  func(row int) float64 { return float64(row / symbols) },
		"empty":    func(int) float64 { return math.Inf(1) },
		"brief":    func(row int) float64 { return own[row] + 0*math.Sqrt(float64(10*symbols-row)) },
	} {
		in.add(name, in.each(value))
	}
	got := run(t, in)
	for name, want := range map[string]string{
		"own": "significant", "reversed": "significant", "rare": "significant", "sector": "significant",
		"noise": "no evidence", "leak": "too good", "hint": "too good",
		"by date": "untested", "empty": "untested", "brief": "untested",
	} {
		if got[name].Finding() != want {
			t.Errorf("%s: got %s, want %s", name, got[name].Finding(), want)
		}
	}
	if own, reversed := got["own"], got["reversed"]; own.Cluster != reversed.Cluster ||
		!near.Equal(own.Correlation*reversed.Correlation, -0.87, 0.02) || got["noise"].Cluster != "noise" {
		t.Errorf("clusters %s and %s, at %v", own.Cluster, reversed.Cluster, reversed.Correlation)
	}
	if best := got["reversed"].Best(); !(best.Z < -5 && best.BreakEven > 0) || best.Horizon != 1 {
		t.Errorf("a reversed factor: %+v", best)
	}
	if rare := got["rare"].Tests[0]; !(rare.Spread.Value > 10) || rare.Quantiles[2].Defined() {
		t.Errorf("a factor of two values has the quantiles %v", rare.Quantiles)
	}
	if within := got["sector"].Tests[2]; !within.Within || within.Dates != 0 || within.P.Defined() {
		t.Errorf("a sector's factor within sectors: %+v", within)
	}
	if why := got["by date"].Untested; !strings.Contains(why, "same for all") {
		t.Error(why)
	}
}

// In a fair game a volatile symbol mostly falls a little, and now and then rises much.
func TestVolatilityIsNoFactorInAFairGame(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	in := full(100, 1000)
	volatility := in.each(func(row int) float64 { return 0.01 + 0.001*float64(row%100) })
	in.add("volatility", volatility)
	in.hold(in.each(func(row int) float64 { return volatility[row] * (random.ExpFloat64() - 1) }), 1, 20)
	if f := run(t, in)["volatility"]; f.Significant || !(f.Tests[0].RankIC.Interval[1] < -0.02) {
		t.Errorf("%+v", f.Tests[0])
	}
}

// A price is as slow as a factor can be, and is made of the very returns that it is set against.
func TestSlowFactorsOnRandomWalks(t *testing.T) {
	const markets, symbols = 300, 12
	var alarms, misses int
	for seed := range uint64(markets) {
		random := rand.New(rand.NewPCG(seed, 4))
		in := full(symbols, 500)
		returns := in.each(func(int) float64 { return 0.01 * random.NormFloat64() })
		prices := make([]float64, len(returns))
		for row := symbols; row < len(prices); row++ {
			prices[row] = prices[row-symbols] + returns[row-symbols]
		}
		in.add("price", prices)
		in.hold(returns, 20)
		test := run(t, in)["price"].Tests[0]
		if test.Significant() {
			alarms++
		}
		if !(test.RankIC.Interval[0] < 0 && test.RankIC.Interval[1] > 0) {
			misses++
		}
	}
	t.Logf("%d alarms, and %d intervals miss", alarms, misses)
	if alarms > markets*6/100 || misses > markets*9/100 {
		t.Fail()
	}
}

// BenchmarkRun is of the size of Alpha158 on the CSI 300 over ten years.
func BenchmarkRun(b *testing.B) {
	const factors = 158
	random := rand.New(rand.NewPCG(5, 5))
	in := full(300, 2500)
	in.hold(in.each(func(int) float64 { return 0.02 * random.NormFloat64() }), 1, 5, 20)
	values := make([]float32, factors*in.Grid.Len())
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	for i := range factors {
		in.Factors = append(in.Factors, Factor{Name: fmt.Sprint(i), Values: values[i:], Stride: factors})
	}
	b.Run("universe", func(b *testing.B) {
		for b.Loop() {
			run(b, in)
		}
	})
	in.Groups = in.each(func(row int) float64 { return float64(row % 10) })
	b.Run("and within groups", func(b *testing.B) {
		for b.Loop() {
			run(b, in)
		}
	})
}
