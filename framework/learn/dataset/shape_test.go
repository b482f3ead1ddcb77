package dataset

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// shaped puts the symbols in two sectors, by turns.
func shaped(t *testing.T, market *framework.Market, label Label) (*Grid, *Labels) {
	t.Helper()
	var sector framework.Field
	for symbol, series := range market.Series {
		sector.Values = append(sector.Values, slices.Repeat([]float64{float64(symbol % 2)}, len(series.Bars)))
	}
	target, err := label.Compile(nil)
	if err != nil {
		t.Fatal(err)
	}
	grid := NewGrid(market)
	engine := formula.NewEngine(market, map[string]framework.Field{"sector": sector})
	labels, err := NewLabels(grid, label, 1).Shaped(t.Context(), engine, target)
	if err != nil {
		t.Fatal(err)
	}
	return grid, labels
}

// fullMarket has every bar of every symbol.
func fullMarket(symbols, bars int) *framework.Market {
	random := rand.New(rand.NewPCG(1, 1))
	var all []framework.Series
	for symbol := range symbols {
		closes := []float64{100}
		for len(closes) < bars {
			closes = append(closes, closes[len(closes)-1]*math.Exp(0.02*random.NormFloat64()))
		}
		series := markettest.Closes(string(rune('A'+symbol)), closes...)
		for i := range series.Bars {
			series.Bars[i].Open = closes[i] * math.Exp(0.01*random.NormFloat64())
		}
		all = append(all, series)
	}
	return markettest.Of(all...)
}

// lastMoves gives up to n returns that end at a bar, of a symbol and of the universe.
func lastMoves(market *framework.Market, symbol, bar, n int) (own, universe []float64) {
	for at := max(1, bar+1-n); at <= bar; at++ {
		var day []float64
		for _, series := range market.Series {
			day = append(day, series.Bars[at].Close/series.Bars[at-1].Close-1)
		}
		own = append(own, day[symbol])
		universe = append(universe, stat.Mean(day, nil))
	}
	return own, universe
}

func slowSigma(market *framework.Market, symbol, bar, horizon int) float64 {
	moves, _ := lastMoves(market, symbol, bar, 60)
	if len(moves) < 10 {
		return math.NaN()
	}
	return stat.StdDev(moves, nil) * math.Sqrt(float64(horizon))
}

func slowReturn(market *framework.Market, l Label, symbol, bar int) float64 {
	bars := market.Series[symbol].Bars
	enter, leave := l.Timing.Points(l.Horizon)
	if bar+leave.Ahead >= len(bars) {
		return math.NaN()
	}
	entry := enter.Price(&bars[bar+enter.Ahead])
	if l.Barrier != nil {
		sigma := slowSigma(market, symbol, bar, l.Horizon)
		// A barrier waits for as many bars after the entry as its horizon.
		if math.IsNaN(sigma) || bar+enter.Ahead+l.Horizon >= len(bars) {
			return math.NaN()
		}
		for held := 1; held < l.Horizon; held++ {
			_, early := l.Timing.Points(held)
			move := math.Log(early.Price(&bars[bar+early.Ahead]) / entry)
			if move >= l.Barrier.Profit*sigma || move <= -l.Barrier.Loss*sigma {
				return math.Expm1(move)
			}
		}
	}
	return leave.Price(&bars[bar+leave.Ahead])/entry - 1
}

// slowLabels follows docs/labels.md for one day of a full market.
func slowLabels(market *framework.Market, l Label, bar int) (day []float64) {
	for symbol := range market.Series {
		day = append(day, slowReturn(market, l, symbol, bar))
	}
	step := func(change func(symbol int, before []float64) float64) {
		before := slices.Clone(day)
		for symbol := range day {
			day[symbol] = change(symbol, before)
		}
	}
	if slices.Contains(l.NetOf, "beta") {
		step(func(symbol int, x []float64) float64 {
			beta := 1.0
			if own, universe := lastMoves(market, symbol, bar, 252); len(own) >= 60 {
				_, beta = stat.LinearRegression(universe, own, nil, false)
			}
			return x[symbol] - beta*stat.Mean(x, nil)
		})
	}
	if slices.Contains(l.NetOf, "market") {
		step(func(symbol int, x []float64) float64 { return x[symbol] - stat.Mean(x, nil) })
	}
	if slices.Contains(l.NetOf, "sector") {
		step(func(symbol int, x []float64) float64 {
			return x[symbol] - stat.Mean(x, []float64{1, 0, 1, 0, 1, 0, 1}[symbol%2:][:len(x)])
		})
	}
	if l.Scale == "volatility" {
		step(func(symbol int, x []float64) float64 { return x[symbol] / slowSigma(market, symbol, bar, l.Horizon) })
	}
	step(func(symbol int, x []float64) float64 {
		switch {
		case l.WithinDay == "zscore":
			return (x[symbol] - stat.Mean(x, nil)) / stat.StdDev(x, nil)
		case l.WithinDay == "rank" && !math.IsNaN(x[symbol]):
			below := slices.Index(slices.Sorted(slices.Values(x)), x[symbol])
			return ((float64(below)+0.5)/float64(len(x)) - 0.5) * math.Sqrt(12)
		}
		return x[symbol]
	})
	return day
}

func TestEachStepOfALabel(t *testing.T) {
	market := fullMarket(6, 270)
	barrier := &Barrier{Profit: 0.8, Loss: 0.4}
	for _, timing := range []framework.Timing{"same-close", "next-open", "open-to-close", "next-close"} {
		for _, shape := range []Shape{
			{Barrier: barrier}, {NetOf: []string{"beta"}}, {NetOf: []string{"market"}}, {NetOf: []string{"sector"}},
			{Scale: "volatility"}, {WithinDay: "rank"}, {WithinDay: "zscore"},
			{Barrier: barrier, NetOf: []string{"sector", "beta"}, Scale: "volatility", WithinDay: "zscore"},
		} {
			label := Label{Horizon: 5, Timing: timing, Boundary: Median, Shape: shape}
			grid, labels := shaped(t, market, label)
		days:
			for bar := range market.Calendar {
				for symbol, want := range slowLabels(market, label, bar) {
					row, _ := grid.Row(symbol, bar)
					if got := labels.Returns[row]; math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-9 {
						t.Errorf("%+v is %v at bar %d of symbol %d, want %v", label, got, bar, symbol, want)
						break days
					}
				}
			}
		}
	}
}

func TestAFormulaAsTheLabel(t *testing.T) {
	label := DefaultLabel
	label.Formula = "Ref(Max($close, 2), -2) - $close"
	_, labels := shaped(t, markettest.Of(markettest.Closes("A", 10, 12, 11, 15, 9)), label)
	if !slices.Equal(labels.Returns[:3], []float64{2, 3, 4}) || labels.Known(3) || labels.Reach() != 2 {
		t.Errorf("got %v, which reach %d bars", labels.Returns, labels.Reach())
	}
}

func TestAHaltKeepsAShapedLabelOutOfItsPeriod(t *testing.T) {
	market := fullMarket(3, 8)
	market.Series[2].Bars = slices.Delete(market.Series[2].Bars, 3, 6)
	label := DefaultLabel
	label.WithinDay = "zscore"
	grid, labels := shaped(t, market, label)
	within := labels.KnownWithin(Range{To: 3})
	for symbol, want := range []bool{true, true, false} {
		row, _ := grid.Row(symbol, 2)
		if !labels.Known(row) || within(row) != want {
			t.Errorf("symbol %d has the label %v; want it within: %v", symbol, labels.Returns[row], want)
		}
		// The two that are known in time are compared only with each other.
		if want && math.Abs(math.Abs(labels.Returns[row])-math.Sqrt(0.5)) > 1e-12 {
			t.Errorf("symbol %d has the label %v", symbol, labels.Returns[row])
		}
	}
}

func TestUniqueness(t *testing.T) {
	series := markettest.Closes("A", 1, 1, 1, 1, 1, 1)
	series.Bars[4].Excluded = true
	// The six bars are spanned by 1, 2, 2, 1, 1 and 1 labels.
	got := uniqueness(formula.NewEngine(markettest.Of(series), nil), []float64{3, 1, 1, 2, 1, 4})
	if want := []float64{2.0 / 3, 0.5, 0.5, 1, 1, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWeights(t *testing.T) {
	market := fullMarket(1, 7)
	halfLife := &framework.Span{Count: 2, Unit: 'b'}
	const root = math.Sqrt2
	for weights, want := range map[Weights][]float32{
		{}:                                  nil,
		{Overlap: true}:                     {0.75, 0.5, 0.5, 0.5, 0.5},
		{HalfLife: halfLife}:                {0.25, root / 4, 0.5, root / 2, 1},
		{HalfLife: halfLife, Overlap: true}: {0.1875, root / 8, 0.25, root / 4, 0.5},
	} {
		label := Label{Horizon: 2, Timing: framework.SameClose, Shape: Shape{Weights: weights}}
		grid, labels := shaped(t, market, label)
		got := labels.WeightsOf(standardised(grid, 1).Within(Range{To: 5}), market.Calendar[4])
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
			t.Errorf("%+v gives %v, want %v", weights, got, want)
		}
	}
}

// Early in a symbol's life, or with no volatility, a barrier has no length. Such bars must not spoil the others.
func TestOverlapOfBarriers(t *testing.T) {
	shape := Shape{Barrier: &Barrier{Profit: 0.5, Loss: 0.5}, Weights: Weights{Overlap: true}}
	grid, labels := shaped(t, fullMarket(2, 80), Label{Horizon: 8, Timing: framework.SameClose, Shape: shape})
	weights := labels.WeightsOf(standardised(grid, 1).Where(labels.Known), 0)
	if least, most := slices.Min(weights), slices.Max(weights); !(least >= 1.0/8 && most <= 1 && most > 2*least) {
		t.Errorf("the weights are from %v to %v", least, most)
	}
}

func TestWeightedExamples(t *testing.T) {
	grid := NewGrid(fullMarket(2, 4001))
	labels := NewLabels(grid, DefaultLabel, 1)
	examples := standardised(grid, 1).Where(labels.Known).Examples(labels, 0)
	examples.Weights = slices.Repeat([]float32{0.1, 0.4}, 4000)
	drawn := Weighted(examples, false, false, 1)
	heavy := 0
	for _, symbol := range drawn.Symbols {
		heavy += int(symbol)
	}
	if light := drawn.Len() - heavy; heavy != 4000 || light < 900 || light > 1100 || drawn.Weights != nil {
		t.Errorf("drew %d heavy and %d light examples, want 4000 and about 1000", heavy, light)
	}
	got := Weighted(examples, true, false, 1).Weights
	if math.Abs(float64(got[0])-0.4)+math.Abs(float64(got[1])-1.6) > 1e-6 {
		t.Errorf("the weights start %v, want 0.4 and 1.6", got[:2])
	}
}
