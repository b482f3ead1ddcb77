package dataset

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func standardised(grid *Grid, window int) Set {
	settings := features.Settings{Window: window, Encoding: features.Standardised}
	table, err := features.Build(context.Background(), formula.NewEngine(grid.Market, nil), settings)
	if err != nil {
		panic(err)
	}
	return NewSet(grid, table, window)
}

func TestSamplesAreStandardisedWindows(t *testing.T) {
	market := markettest.Random(1, 7, 90)
	grid := NewGrid(market)
	for _, window := range []int{1, 5, 20} {
		set := standardised(grid, window)
		if want := market.Bars() - 7*(window-1); set.Len() != want || !slices.IsSorted(set.Times) {
			t.Fatalf("window %d: %d samples, want %d in order of time", window, set.Len(), want)
		}
		got := make([]float32, set.Width())
		for i, row := range set.GridRows {
			bars := market.Until(int(grid.Steps[row])).Bars(int(grid.Symbols[row]), window)
			var prices []float64
			for _, b := range bars {
				prices = append(prices, b.Open*b.Factor, b.High*b.Factor, b.Low*b.Factor, b.Close*b.Factor)
			}
			mean, spread := stat.PopMeanStdDev(prices, nil)
			set.Read(i, got)
			for j, price := range prices {
				if want := (price - mean) / spread; !near.Equal(float64(got[j]), want, 1e-3) ||
					bars[window-1].Time != set.Times[i] {
					t.Fatalf("window %d, sample %d, value %d is %v, want %v", window, i, j, got[j], want)
				}
			}
		}
	}
}

func TestScalingIgnoresTheFuture(t *testing.T) {
	for _, future := range []float64{100, 4} {
		set := standardised(NewGrid(markettest.Of(markettest.Closes("A", 1, 2, 3, future))), 3)
		got := make([]float32, 12)
		set.Read(0, got)
		// The population deviation of 1, 2, 3 is sqrt(2/3).
		if set.Shift[0] != 2 || got[4] != 0 || !near.Equal(float64(got[8]), math.Sqrt(1.5), 1e-6) || got[0] != -got[8] {
			t.Errorf("before %v, the window is %v", future, got)
		}
	}
}

func TestFlatWindowIsZeros(t *testing.T) {
	set := standardised(NewGrid(markettest.Of(markettest.Closes("A", slices.Repeat([]float64{33.3}, 20)...))), 20)
	got := make([]float32, 80)
	set.Read(0, got)
	if slices.ContainsFunc(got, func(v float32) bool { return v != 0 }) {
		t.Errorf("got %v", got)
	}
}

func TestReturnsOfEachTiming(t *testing.T) {
	a := markettest.Closes("A", 100, 110, 60, 66)
	for i, open := range []float64{99, 105, 56, 63} {
		a.Bars[i].Open = open
	}
	a.Bars[2].Factor, a.Bars[3].Factor = 2, 2 // a split
	grid := NewGrid(markettest.Of(a))
	for timing, want := range map[framework.Timing][2]float64{
		framework.SameClose: {110.0 / 100, 120.0 / 100}, framework.NextOpen: {112.0 / 105, 126.0 / 105},
		framework.OpenToClose: {110.0 / 105, 120.0 / 105}, framework.NextClose: {120.0 / 110, 132.0 / 110},
	} {
		for h := 1; h <= 2; h++ {
			got := NewLabels(grid, Label{Horizon: h, Timing: timing, Boundary: "zero"}, 1).Returns[0]
			if !near.Equal(got+1, want[h-1], 1e-12) {
				t.Errorf("%s over %d bars is %v, want %v", timing, h, got, want[h-1]-1)
			}
		}
	}
}

func TestALabelCountsItsSymbolsOwnBars(t *testing.T) {
	a := markettest.Closes("A", 1, 0, 2, 3, 0, 4)
	a.Bars[3].AfterHole = true
	grid := NewGrid(markettest.Of(a, markettest.Closes("B", 1, 1, 1, 1, 1, 1)))
	labels := NewLabels(grid, DefaultLabel, 1)
	for step, want := range map[int]string{0: "1", 2: "0.5", 3: "NaN", 5: "NaN"} {
		if row, _ := grid.Row(0, step); fmt.Sprint(labels.Returns[row]) != want {
			t.Errorf("step %d: the label is %v, want %s", step, labels.Returns[row], want)
		}
	}
	// A's first label is known at step 2, which is one later than the purge after step 0 allows for.
	for _, c := range []struct {
		symbol, to int
		want       bool
	}{{0, 1, false}, {0, 2, true}, {1, 1, true}} {
		if row, _ := grid.Row(c.symbol, 0); labels.KnownWithin(Range{To: c.to})(row) != c.want {
			t.Errorf("%+v is wrong", c)
		}
	}
}

func TestZeroReturnsAreSharedBetweenTheClasses(t *testing.T) {
	flat := func() framework.Series { return markettest.Closes("M", slices.Repeat([]float64{7}, 4001)...) }
	alone := NewGrid(markettest.Of(flat()))
	among := NewGrid(markettest.Of(markettest.Closes("A", 1, 1, 1), flat()))
	labels := NewLabels(alone, DefaultLabel, 1)
	others := NewLabels(among, DefaultLabel, 1)
	reseeded := NewLabels(alone, DefaultLabel, 2)
	ups, changed := 0, 0
	for step := range 4000 {
		ups += int(labels.Class(step, 0))
		changed += int(labels.Class(step, 0) ^ reseeded.Class(step, 0))
		if row, _ := among.Row(1, step); others.jittered[row] != labels.jittered[step] || labels.Returns[step] != 0 {
			t.Fatalf("step %d: the noise depends on other symbols, or reached the return", step)
		}
	}
	spread := stat.StdDev(labels.jittered[:4000], nil)
	if ups < 1880 || ups > 2120 || changed < 1880 || !near.Equal(spread, 0.001, 1e-4) {
		t.Errorf("%d ups, %d changed by the seed, spread %v", ups, changed, spread)
	}
}

func TestMedianBoundaryBalancesItsRows(t *testing.T) {
	grid := NewGrid(markettest.Of(markettest.Closes("A", 100, 101, 103.02, 106.1106, 110.355024, 1)))
	if got := NewLabels(grid, DefaultLabel, 1).FitBoundary([]int32{0, 1, 2, 3}); !near.Equal(got, 0.025, 1e-12) {
		t.Errorf("the median of 1%%, 2%%, 3%% and 4%% is %v", got)
	}
}

func TestSubsamplesNest(t *testing.T) {
	set := standardised(NewGrid(markettest.Random(2, 10, 200)), 20)
	small := set.Subsample(50, 9)
	large := set.Subsample(500, 9)
	other := set.Subsample(50, 10)
	if small.Len() != 50 || large.Len() != 500 || !slices.IsSorted(large.GridRows) ||
		slices.Equal(small.GridRows, other.GridRows) {
		t.Fatalf("sizes %d and %d", small.Len(), large.Len())
	}
	if small.Where(func(row int) bool { return slices.Contains(large.GridRows, int32(row)) }).Len() != 50 {
		t.Error("the small subsample is not within the large one")
	}
	if middle := int(large.GridRows[250]); middle < set.Len()*4/10 || middle > set.Len()*7/10 {
		t.Errorf("the subsample's middle is row %d of %d", middle, set.Len())
	}
}

func TestMembershipDecidesSamplesButNotWindowsOrExits(t *testing.T) {
	a := markettest.Closes("A", 1, 2, 3, 6, 5)
	a.Bars[0].Excluded, a.Bars[1].Excluded, a.Bars[3].Excluded = true, true, true
	grid := NewGrid(markettest.Of(a))
	set := standardised(grid, 3)
	labels := NewLabels(grid, DefaultLabel, 1)
	if !slices.Equal(set.Times, []framework.Time{markettest.Day(2), markettest.Day(4)}) || set.Shift[0] != 2 ||
		labels.Returns[0] != 1 {
		t.Errorf("samples on %v, with the returns %v", set.Times, labels.Returns)
	}
}

func TestNoWindowOrLabelSpansAHole(t *testing.T) {
	a := markettest.Closes("A", 1, 2, 3, 4, 5, 6, 7)
	a.Bars[3].AfterHole = true
	grid := NewGrid(markettest.Of(a))
	set := standardised(grid, 2)
	labelled := set.Where(NewLabels(grid, Label{Horizon: 2, Timing: framework.SameClose, Boundary: "zero"}, 1).Known)
	if !slices.Equal(set.GridRows, []int32{1, 2, 4, 5, 6}) || !slices.Equal(labelled.GridRows, []int32{4}) {
		t.Errorf("samples at %v, with labels at %v", set.GridRows, labelled.GridRows)
	}
}

func TestLabelsRelativeToTheDay(t *testing.T) {
	grid := NewGrid(markettest.Of(markettest.Closes("A", 100, 101), markettest.Closes("B", 100, 103),
		markettest.Closes("C", 100)))
	labels := NewLabels(grid, Label{Horizon: 1, Timing: framework.SameClose, Boundary: DayMedian}, 1)
	set := standardised(grid, 1).Where(labels.Known)
	if got := set.Examples(labels, labels.FitBoundary(set.GridRows)); !slices.Equal(got.Classes, []uint8{0, 1}) ||
		!slices.Equal(got.Returns, []float32{-0.01, 0.01}) {
		t.Errorf("got %v and %v", got.Classes, got.Returns)
	}
}

func TestPiecesAreWholeDatesAndCoverTheSet(t *testing.T) {
	set := standardised(NewGrid(markettest.Random(1, 7, 90)), 5)
	for _, size := range []int{1, 7, 50, set.Len(), set.Len() + 1} {
		var rows []int32
		for _, piece := range set.Pieces(size) {
			if n := len(rows); n > 0 && set.Times[n-1] == piece.Times[0] || piece.Len() >= size+7 {
				t.Errorf("size %d: a piece of %d starts at sample %d", size, piece.Len(), n)
			}
			rows = append(rows, piece.GridRows...)
		}
		if !slices.Equal(rows, set.GridRows) {
			t.Errorf("pieces of %d are not the set", size)
		}
	}
}
