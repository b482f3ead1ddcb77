package attribution

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// verbatim holds the scores as weights.
type verbatim struct{}

func (verbatim) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	for _, score := range day.Scores {
		dst = append(dst, framework.Weight{Symbol: score.Symbol, Weight: score.Value})
	}
	return dst, nil
}

// overnightFee charges a share of what is held.
type overnightFee float64

func (overnightFee) FillCost(*framework.Fill) float64     { return 0 }
func (f overnightFee) HoldCost(h *framework.Hold) float64 { return float64(f) * (h.Long + h.Short) }

func holding(m *framework.Market, timing framework.Timing, weight func(step, symbol int) float64) portfolio.Setup {
	setup := portfolio.Setup{
		Market: m, Horizon: 1, Limits: portfolio.DefaultLimits, Scores: make([][]framework.Score, len(m.Calendar)),
		Execution:   portfolio.Execution{Timing: timing, Capital: 1e4, MaxVolumeShare: new(0.0)},
		NewStrategy: func() (framework.Strategy, error) { return verbatim{}, nil },
	}
	setup.MaxWeight = new(10.0)
	for symbol, series := range m.Series {
		for _, bar := range series.Bars {
			score := framework.Score{Symbol: symbol, Value: weight(int(bar.Step), symbol)}
			setup.Scores[bar.Step] = append(setup.Scores[bar.Step], score)
		}
	}
	return setup
}

func grouped(m *framework.Market, group func(symbol, bar int) float64) Groups {
	var field framework.Field
	for symbol, series := range m.Series {
		field.Values = append(field.Values, nil)
		for bar := range series.Bars {
			field.Values[symbol] = append(field.Values[symbol], group(symbol, bar))
		}
	}
	groups, _ := NewGroups("sector", field, 10)
	return groups
}

func simulate(t *testing.T, setup portfolio.Setup, groups Groups) (own, universe *Ledger, _ *portfolio.Result) {
	t.Helper()
	own, universe = NewLedger(&setup, groups), NewLedger(&setup, groups)
	setup.Watch = universe.Watch
	if _, err := portfolio.NewUniverse(t.Context(), setup); err != nil {
		t.Fatal(err)
	}
	setup.Watch = own.Watch
	account, err := portfolio.Simulate(t.Context(), setup)
	if err != nil {
		t.Fatal(err)
	}
	return own, universe, account
}

// The groups return 6% and -2%, and so the universe 2%. The account has 60% in the first and is 20% short of the
// second, so the market gives 40% × 2%, the bets 40% × 4% twice, and the picks 60% × 4% and 20% × 2%.
func TestPartsOnPaper(t *testing.T) {
	m := markettest.Of(markettest.Closes("A", 100, 110), markettest.Closes("B", 100, 102),
		markettest.Closes("C", 100, 100), markettest.Closes("D", 100, 96))
	setup := holding(m, framework.SameClose, func(_, symbol int) float64 { return []float64{0.6, 0, 0, -0.2}[symbol] })
	setup.Costs = []framework.CostModel{overnightFee(0.001)}
	// A symbol's group is the one that was known before the bar, so the change at the last counts for nothing.
	own, universe, account := simulate(t, setup, grouped(m, func(symbol, bar int) float64 {
		return float64(symbol / 2 * (1 - bar))
	}))
	a, _ := Split(own, universe, account.Account)
	for name, want := range map[string]float64{"market": 80, "groups": 320, "picks": 280, "costs": -8} {
		got, _ := a.Parts.Get(name)
		if !near.Equal(float64(got.Profit), want, 1e-9) || !near.Equal(float64(got.Return.Value), 252*want/1e4, 1e-9) {
			t.Errorf("%s is %+v, and should have made %v", name, got, want)
		}
	}
	first := a.Groups[0].Value
	got := []float64{
		float64(first.Exposure), float64(first.Active),
		float64(first.Return / 252), float64(first.Bet / 252), float64(first.Picks / 252),
	}
	if !slices.EqualFunc(got, []float64{0.6, 0.4, 0.06, 0.016, 0.024}, same) || len(a.Groups) != 2 {
		t.Errorf("the groups are %+v", a.Groups)
	}
}

func same(a, b float64) bool { return near.Equal(a, b, 1e-9*max(1, math.Abs(b))) }

func bySymbol(symbol, _ int) float64 { return []float64{0, 1, 2, 0, 1, math.NaN()}[symbol] }

func TestPartsAddUpToEveryReturn(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		seed := rapid.Uint64().Draw(rt, "seed")
		m := markettest.Random(seed, 6, 60)
		m.Benchmark = &markettest.Random(seed+1, 1, 60).Series[0]
		random := rand.New(rand.NewPCG(seed, 1))
		setup := holding(m, rapid.SampledFrom(framework.Timings).Draw(rt, "timing"), func(int, int) float64 {
			return float64(random.IntN(3)-1) / 6
		})
		setup.Horizon = rapid.IntRange(1, 3).Draw(rt, "horizon")
		setup.Costs = []framework.CostModel{portfolio.FlatCost(10), overnightFee(1e-4)}
		setup.CashRate = new(0.03)
		setup.DelistingReturn = -0.3
		setup.LotSize = rapid.SampledFrom([]float64{0, 1}).Draw(rt, "lot")
		setup.StopLoss = rapid.Ptr(rapid.Just(0.02), true).Draw(rt, "stop")
		setup.Hedge = rapid.SampledFrom([]string{"none", "net"}).Draw(rt, "hedge")
		setup.Rebalance = rapid.SampledFrom([]portfolio.Cadence{1, 3, portfolio.Week}).Draw(rt, "rebalance")
		if rapid.Bool().Draw(rt, "ruinous") {
			setup.Costs = append(setup.Costs, overnightFee(0.6), portfolio.FlatCost(4000))
		}
		own, universe, account := simulate(t, setup, grouped(m, bySymbol))
		a, parts := Split(own, universe, account.Account)
		for i, left := range account.Returns() {
			for _, part := range parts {
				left -= part.Value[i]
			}
			if !near.Equal(left*account.Equity[i], 0, 1e-9) { // in money, as an account may dwindle to rounding
				rt.Fatalf("%v of return %d is unexplained", left, i)
			}
		}
		profit := 0.0
		for _, part := range a.Parts.Values() {
			profit += float64(part.Profit)
		}
		hedge, _ := a.Parts.Get("hedge")
		hedged := account.Sum(func(s portfolio.Step) float64 { return s.Profit[portfolio.Hedge] })
		if !same(setup.Capital+profit, account.Final()) || !near.Equal(float64(hedge.Profit), hedged, 1e-7) {
			rt.Fatalf("%+v does not make %v, with %v from the hedge", a.Parts, account.Final(), hedged)
		}
	})
}

func TestHoldingTheUniverseIsAllMarket(t *testing.T) {
	m := markettest.Random(3, 6, 80)
	for _, timing := range framework.Timings {
		setup := holding(m, timing, func(int, int) float64 { return 0 })
		_, universe, _ := simulate(t, setup, grouped(m, bySymbol))
		held, _ := portfolio.NewUniverse(t.Context(), setup)
		_, parts := Split(universe, universe, held.Account)
		if !slices.EqualFunc(parts[0].Value, held.Returns(), same) {
			t.Errorf("at %s, the market is not all of the universe's return", timing)
		}
	}
}

func TestPartsAddUpWhenASymbolIsBoughtAndDelistedAtOneClose(t *testing.T) {
	m := markettest.Of(markettest.Closes("A", 100, 110, 121), markettest.Closes("B", 0, 50, 0))
	setup := holding(m, framework.SameClose, func(_, symbol int) float64 { return float64(1 - symbol) })
	setup.DelistingReturn = -0.3
	own, universe, account := simulate(t, setup, grouped(m, bySymbol))
	a, _ := Split(own, universe, account.Account)
	sum := 0.0
	for _, part := range a.Parts.Values() {
		sum += float64(part.Profit)
	}
	if !same(sum, 2100) {
		t.Errorf("the parts are %+v", a.Parts)
	}
}

func TestRiskOnPaper(t *testing.T) {
	a := markettest.Closes("A", 100, 100, 100, 100)
	for i, open := range []float64{100, 100, 104, 91} {
		a.Bars[i].Open = open
		a.Bars[i].High, a.Bars[i].Low = 110, 90
	}
	a.Bars[0].Close = 99
	setup := holding(markettest.Of(a), framework.NextOpen, func(step, _ int) float64 {
		return []float64{0.5, -1, 0, 0}[step]
	})
	var asked []int
	forecasts := NewForecasts(func(step int, weights []framework.Weight) float64 {
		asked = append(asked, step)
		return 0.05 * 0.05 * weights[0].Weight * weights[0].Weight
	})
	setup.Watch = forecasts.Watch
	if _, err := portfolio.Simulate(t.Context(), setup); err != nil {
		t.Fatal(err)
	}
	// From open to open it makes 2% against a forecast of 2.5%, and then 12.5% against 5%.
	got := forecasts.Measure(1)
	if !slices.Equal(asked, []int{0, 1}) || !same(float64(got.Ratio.Value), math.Sqrt((0.8*0.8+2.5*2.5)/2)) {
		t.Errorf("%+v, from forecasts at %v", got, asked)
	}
}

// drawn gives 240 rows of a constant and two factors, and returns with autocorrelated errors.
func drawn() (x *mat.Dense, y []float64) {
	x = mat.NewDense(240, 3, nil)
	s, noise := int64(12345), 0.0
	next := func() float64 {
		s = 48271 * s % 2147483647
		return 0.02 * (float64(s)/2147483647 - 0.5)
	}
	for i := range 240 {
		a, b := next(), next()
		noise = 0.5*noise + next()
		x.SetRow(i, []float64{1, a, a + b})
		y = append(y, 0.001+0.8*a-0.3*(a+b)+noise)
	}
	return x, y
}

// The answers are those of statsmodels' OLS, with cov_type="HAC" and use_correction=True.
func TestLeastSquaresMatchesStatsmodels(t *testing.T) {
	estimates, rSquared, err := leastSquares(drawn())
	if err != nil {
		t.Fatal(err)
	}
	got := []float64{float64(estimates[0].Lags), rSquared}
	for _, e := range estimates {
		got = append(got, float64(e.Value), float64(e.Error()))
	}
	want := []float64{
		9, 0.1954337128, // lags and R², then each coefficient and its error
		0.0008923981091, 0.0005427893967, 0.7951653697, 0.09653712662, -0.3750992609, 0.07675404447,
	}
	if !slices.EqualFunc(got, want, same) {
		t.Errorf("got %v", got)
	}
}

func days(numbers ...int) (dates []framework.Time) {
	for _, n := range numbers {
		dates = append(dates, markettest.Day(n))
	}
	return dates
}

func table(frequency framework.Frequency, dates []framework.Time, values ...float64) []framework.Returns {
	columns := framework.Named[[]float64]{{Name: "a", Value: values}}
	return []framework.Returns{{Frequency: frequency, Dates: dates, Columns: columns}}
}

func TestPeriodsUseOnlyTheirOwnReturns(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct {
		tables []framework.Returns
		dates  []framework.Time
		want   []float64 // from, to and return of each period
	}{
		"a day that the market lacks is compounded": {
			table(framework.Daily, days(0, 1, 2), 0.5, 0.1, 0.2), days(0, 2), []float64{0, 1, 0.32},
		},
		"a day that the table lacks is left out with the next": {
			table(framework.Daily, days(0, 1, 3, 4), 0.5, 0.1, 0.2, 0.3), days(0, 1, 2, 3, 4, 5),
			[]float64{0, 1, 0.1, 3, 4, 0.3},
		},
		"an empty cell is left out": {
			table(framework.Daily, days(0, 1, 2), 0.5, nan, 0.2), days(0, 1, 2), []float64{1, 2, 0.2},
		},
		"intraday bars make a day": {
			table(framework.Daily, days(0, 1), 0.5, 0.1), days(0, 0, 1, 1, 1), []float64{1, 4, 0.1},
		},
		"only whole weeks count": {
			table(framework.Weekly, days(0, 7, 14, 28, 35), 0.5, 0.4, 0.1, 0.2, 0.3), days(2, 6, 8, 13, 20, 28, 30),
			[]float64{1, 3, 0.1},
		},
	} {
		f, err := Align(c.tables, c.dates)
		if err != nil {
			t.Fatal(err)
		}
		var got []float64
		for _, p := range f.periods {
			got = append(got, float64(p.from), float64(p.to), p.returns[0])
		}
		if !slices.EqualFunc(got, c.want, same) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// An account that is half in a fund, and earns nothing on its cash, has half the fund's loading and no alpha.
func TestTheRiskFreeRateIsNotAlpha(t *testing.T) {
	const rate = 2e-4
	random := rand.New(rand.NewPCG(1, 1))
	closes, excess := []float64{100}, []float64{0}
	for i := range 60 {
		excess = append(excess, 0.01*random.NormFloat64())
		closes = append(closes, closes[i]*(1+rate+excess[i+1]))
	}
	m := markettest.Of(markettest.Closes("FUND", closes...))
	ledger, _, account := simulate(t, holding(m, framework.SameClose, func(int, int) float64 { return 0.5 }), Groups{})
	tables := table(framework.Daily, m.Calendar, excess...)
	tables[0].RiskFree = slices.Repeat([]float64{rate}, len(excess))
	f, _ := Align(tables, m.Calendar)
	fit, err := f.Regress(account.Account, ledger)
	if err != nil || !same(float64(fit.Alpha.Value), 0) || !same(float64(fit.Loadings[0].Value.Beta.Value), 0.5) ||
		!same(float64(fit.Loadings[0].Value.Contribution), float64(fit.Excess)) {
		t.Errorf("%+v, %v", fit, err)
	}

	tables[0].Columns.Add("twin", excess)
	f, _ = Align(tables, m.Calendar)
	if _, err := f.Regress(account.Account, ledger); err == nil || !strings.Contains(err.Error(), "sum of the others") {
		t.Errorf("two factors that are one gave %v", err)
	}
	short := stats.Account{Capital: 1e4, Equity: account.Equity[:10]}
	if _, err := f.Regress(short, ledger); err == nil || !strings.Contains(err.Error(), "9 days") {
		t.Errorf("a short test gave %v", err)
	}
}

// BenchmarkLedger holds 500 symbols in ten groups for eleven years, with and without their attribution.
func BenchmarkLedger(b *testing.B) {
	m := markettest.Random(1, 500, 2769)
	setup := holding(m, framework.NextOpen, func(int, int) float64 { return 0.002 })
	groups := grouped(m, func(symbol, _ int) float64 { return float64(symbol % 10) })
	for name, watched := range map[string]bool{"off": false, "on": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ledger := NewLedger(&setup, groups)
				setup.Watch = nil
				if watched {
					setup.Watch = ledger.Watch
				}
				account, err := portfolio.Simulate(b.Context(), setup)
				if err != nil {
					b.Fatal(err)
				}
				if watched {
					Split(ledger, ledger, account.Account)
				}
			}
		})
	}
}
