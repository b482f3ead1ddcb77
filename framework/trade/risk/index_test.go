package risk_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
	"github.com/candlebench/candlebench/framework/trade/risk"
)

// indexed gives a market a benchmark that holds some shares of its first symbols, which must have every bar.
// It returns the benchmark's true weights at a step.
func indexed(m *framework.Market, shares []float64) func(step int) []float64 {
	values := func(step int) []float64 {
		held := make([]float64, len(m.Series))
		for symbol, count := range shares {
			held[symbol] = count * m.Series[symbol].Bars[step].Close
		}
		return held
	}
	var closes []float64
	for step := range m.Calendar {
		closes = append(closes, floats.Sum(values(step)))
	}
	m.Benchmark = &markettest.Of(markettest.Closes("INDEX", closes...)).Series[0]
	return func(step int) []float64 {
		held := values(step)
		floats.Scale(1/floats.Sum(held), held)
		return held
	}
}

func TestAnIndexsWeightsAreFoundFromItsReturns(t *testing.T) {
	m, _ := planted(40, 500)
	// A new listing has hardly a return that differs from the index's, and must not be mistaken for it.
	listed := make([]float64, 501)
	for day := 460; day < len(listed); day++ {
		listed[day] = 100 + 2*float64(day%2)
	}
	m = markettest.Of(append(m.Series, markettest.Closes("ZNEW", listed...))...)
	truth := indexed(m, []float64{30, 20, 10, 10, 5, 5, 5, 5, 2, 2, 2, 2, 1, 1})
	for _, step := range []int{483, 500} { // the day of a fit, and long after it
		got, want := risk.IndexWeights(m, step), truth(step)
		if floats.Distance(got, want, 1) > 0.35 || got[40] > 0.045 || slices.Min(got) < 0 ||
			!near.Equal(floats.Sum(got), 1, 1e-12) {
			t.Errorf("step %d: got %.3f, want %.3f", step, got, want)
		}
	}
}

func TestIndexWeightsReadNothingLater(t *testing.T) {
	const step = 110
	whole, _ := planted(20, 200)
	cut, _ := planted(20, step)
	for _, m := range []*framework.Market{whole, cut} {
		indexed(m, []float64{3, 2, 1})
	}
	got, want := risk.IndexWeights(whole, step), risk.IndexWeights(cut, step)
	if got == nil || !slices.Equal(got, want) {
		t.Errorf("got %v with later bars, and %v without", got, want)
	}
	if early := risk.IndexWeights(whole, 5); early != nil {
		t.Errorf("five bars gave %v", early)
	}
}

// The docs quote what this logs.
func TestIndexWeightsTrackTheRealCSI300(t *testing.T) {
	m, _, err := market.Load(t.Context(), market.Settings{
		Path:       realdata.Path(t, "cn"),
		Membership: realdata.Path(t, "membership/csi300.csv"),
		Benchmark:  realdata.Path(t, "benchmarks/SH000300.csv.gz"),
		From:       new(framework.Date(2011, 6, 1)),
		To:         new(framework.Date(2016, 12, 31)),
	}, 1)
	if err != nil {
		t.Fatal(err)
	}
	move := func(symbol, step int) float64 {
		return m.Until(step+1).Bars(symbol, 1)[0].ReturnFrom(&m.Until(step).Bars(symbol, 1)[0])
	}
	universe := m.UniverseReturns()
	var inferred, equal, days float64
	for step := m.StepAt(framework.Date(2013, 1, 4)); step+1 < len(m.Calendar); step++ {
		index := move(len(m.Series), step)
		miss := -index
		for symbol, weight := range risk.IndexWeights(m, step) {
			if weight > 0 {
				miss += weight * move(symbol, step)
			}
		}
		inferred += miss * miss
		equal += (universe[step+1] - index) * (universe[step+1] - index)
		days++
	}
	inferred = math.Sqrt(inferred / days * m.BarsPerYear)
	equal = math.Sqrt(equal / days * m.BarsPerYear)
	t.Logf("tracking error: %.3f, and %.3f in equal weights", inferred, equal)
	if !(inferred < 0.02) {
		t.Errorf("the tracking error is %v", inferred)
	}
}
