package export

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

func TestDrawdownsOnPaper(t *testing.T) {
	var days []framework.Time
	for day := range 20 {
		days = append(days, framework.Date(2024, 1, 1+day))
	}
	for name, c := range map[string]struct {
		equity []float64
		want   string
	}{
		"only gains": {[]float64{100, 100, 101}, `null`},
		"a rally short of the peak does not end one": {
			[]float64{100, 120, 120, 108, 119, 90, 120, 200, 180, 190},
			`[{"depth":0.25,"peak":"2024-01-03","trough":"2024-01-06","recovery":"2024-01-07","bars":4},` +
				`{"depth":0.1,"peak":"2024-01-08","trough":"2024-01-09","recovery":null,"bars":2}]`,
		},
		"the capital is a peak": {
			[]float64{99, 98, 100},
			`[{"depth":0.02,"peak":"2024-01-01","trough":"2024-01-02","recovery":"2024-01-03","bars":2}]`,
		},
		"debt": {
			[]float64{100, -50, -50},
			`[{"depth":1.5,"peak":"2024-01-01","trough":"2024-01-02","recovery":null,"bars":2}]`,
		},
	} {
		got, err := json.Marshal(listDrawdowns(stats.Account{Capital: 100, Equity: c.equity}, days))
		if err != nil || string(got) != c.want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
	many := []float64{100, 99, 100, 94, 100, 98, 100, 95, 100, 97, 100, 96}
	var depths []result.Figure
	for _, d := range listDrawdowns(stats.Account{Capital: 100, Equity: many}, days) {
		depths = append(depths, d.Depth)
	}
	if want := []result.Figure{0.06, 0.05, 0.04, 0.03, 0.02}; !slices.Equal(depths, want) {
		t.Errorf("the five worst are %v, want %v", depths, want)
	}
}

// spikyAccount is a random walk with a few spikes of one bar, which a regular sample would miss.
func spikyAccount(random *rand.Rand, bars int) stats.Account {
	account := stats.Account{Capital: 1, Equity: []float64{1}}
	level := 1.0
	for range bars - 1 {
		level *= math.Exp(0.002 * random.NormFloat64())
		account.Equity = append(account.Equity, level)
	}
	for range 4 {
		account.Equity[1+random.IntN(bars-1)] *= 0.5 + random.Float64()
	}
	return account
}

func TestThinningKeepsTruePeaksAndTroughs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const first = 7
		bars := rapid.IntRange(mostDates+1, 30_000).Draw(t, "bars")
		late := rapid.IntRange(0, 50).Draw(t, "the benchmark's delay")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		r := run{Result: &experiment.Result{Market: &framework.Market{BarsPerYear: 252}, First: first}}
		for step := range first + bars {
			r.Market.Calendar = append(r.Market.Calendar, framework.Time(step-first)) // a bar's time is its place
		}
		r.Benchmark = portfolio.Benchmark{First: first + late, Account: spikyAccount(random, bars-late)}
		var featured []int
		for model := range rapid.IntRange(1, result.MostFeatured).Draw(t, "models") {
			r.Accounts.Add("", &portfolio.Result{Account: spikyAccount(random, bars)})
			featured = append(featured, model)
		}
		line := newTimeline(r, r.landmarks(featured))
		dates := line.dates()
		if len(dates) > 2*mostDates+200 {
			t.Fatalf("%d bars gave %d dates", bars, len(dates))
		}
		check := func(whole []float64, start int, thinned result.Series) {
			var top, peak, trough int
			for bar, equity := range whole {
				if equity > whole[top] {
					top = bar
				}
				if equity/whole[top] < whole[trough]/whole[peak] {
					peak, trough = top, bar
				}
			}
			for _, bar := range []int{top, slices.Index(whole, slices.Min(whole)), peak, trough} {
				at := slices.Index(dates, framework.Time(start+bar))
				if at < 0 || !near.Equal(float64(thinned[at])/whole[bar], 1, 1e-5) {
					t.Fatalf("bar %d, at %v, was lost", start+bar, whole[bar])
				}
			}
		}
		for _, account := range r.Accounts {
			check(account.Value.Equity, 0, line.equity(account.Value.Account))
		}
		check(r.Benchmark.Equity, late, line.thin(line.from(r.Benchmark.First, r.Benchmark.Equity), last))
	})
}
