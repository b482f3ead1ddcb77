package export

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func TestThinningKeepsTheEndsAndTheExtremes(t *testing.T) {
	for _, bars := range []int{1, 2, mostDates, mostDates + 1, 100_003} {
		market := &framework.Market{BarsPerYear: 252}
		values := make([]float64, bars)
		for i := range bars {
			market.Calendar = append(market.Calendar, framework.Time(60*i))
		}
		values[bars/3] = 9
		line := newTimeline(run{Result: &experiment.Result{Market: market}}, nil)
		dates := line.dates()
		peaks := line.thin(values, slices.Max)
		if len(dates) > mostDates+1 || bars <= mostDates && len(dates) != bars || len(peaks) != len(dates) ||
			dates[0] != 0 || dates[len(dates)-1] != market.Calendar[bars-1] || slices.Max(peaks) != 9 {
			t.Errorf("%d bars gave %d dates and %d values, up to %v", bars, len(dates), len(peaks), slices.Max(peaks))
		}
	}
}

func TestRollingMeansSkipMissingBars(t *testing.T) {
	line := timeline{first: 2, times: make([]framework.Time, 6), ends: []int{0, 1, 2, 3, 4, 5}, window: 2}
	terms := line.placed([]float64{1, 2, 4, 13}, []int32{2, 3, 4, 7})
	got := line.rolling(terms, func(n, sum, _ float64) float64 { return sum / n })
	want := result.Series{result.Undefined(), result.Undefined(), 3, 4, result.Undefined(), 13}
	if !slices.EqualFunc(got, want, func(a, b result.Figure) bool { return a == b || !a.Defined() && !b.Defined() }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBandsTraceTheAUC(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, score := range map[string]func(float64) float64{
		"normal":      func(x float64) float64 { return x },
		"heavy tails": func(x float64) float64 { return math.Sinh(2 * x) },
		"ties":        math.Round,
		"constant":    func(float64) float64 { return 0 },
	} {
		outcomes := stats.NewOutcomes(0, 1)
		for i := range 20_000 {
			class := random.IntN(2)
			outcomes.Add(score(random.NormFloat64()+0.5*float64(class)), uint8(class), 0, int32(i/100))
		}
		var below result.Band
		wins := 0.0
		for _, band := range outcomes.Bands() {
			wins += float64(band.Ups) * (float64(below.N-below.Ups) + float64(band.N-band.Ups)/2)
			below = below.Plus(band)
		}
		got := wins / float64(below.Ups*(below.N-below.Ups))
		want := float64(outcomes.AUC().Value)
		if below.N != 20_000 || !near.Equal(got, want, 1e-3) ||
			!near.Equal(float64(below.Score)/20_000, stat.Mean(outcomes.Scores, nil), 1e-9) {
			t.Errorf("%s: the bands add up to %+v, with an AUC of %v; want %v", name, below, got, want)
		}
	}
}

func TestALargeExhibitKeepsItsLatestBarsAndWeightiestChannels(t *testing.T) {
	e := framework.Exhibit{Kind: framework.Filter}
	for channel := range 20 {
		e.Channels = append(e.Channels, string(rune('a'+channel)))
	}
	for i := range 40 * 20 {
		e.Values = append(e.Values, -float64(i))
	}
	l := lastFit("m", framework.Fitted{Exhibits: []framework.Exhibit{e}})
	if got := l.Exhibits[0]; !l.Trimmed || !slices.Equal(got.Channels, e.Channels[4:]) || got.Bars() != 30 ||
		got.Values[0] != -204 || last(got.Values) != -799 {
		t.Errorf("got %+v", l)
	}
}

func TestFeaturedModels(t *testing.T) {
	r := run{Result: &experiment.Result{Scores: new(experiment.Scores)}}
	r.Summary.Verdict.Model = "c"
	for i, name := range []string{"a", "b", "c", "d", "e", "f", "g", "constant", config.EnsembleName} {
		var m result.Model
		m.Portfolio.Sharpe = []result.Figure{5, result.Undefined(), 0, 4, 1, 2, 3, 9, -1}[i]
		if name == "constant" {
			m.All.ZByDay = result.Undefined()
		}
		r.Summary.Models.Add(name, m)
		r.Scores.Models = append(r.Scores.Models, &experiment.ModelScores{Ensemble: name == config.EnsembleName})
	}
	if got, want := r.featured(), []int{2, 0, 3, 5, 6, 8}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	r.comparison = &result.Comparison{Rows: []result.Row{{Model: "b"}}}
	if got, want := r.featured(), []int{2, 0, 1, 3, 6, 8}; !slices.Equal(got, want) {
		t.Errorf("as a market of a comparison about b: got %v, want %v", got, want)
	}
}

// BenchmarkBands has as many samples as eleven years of the S&P 500.
func BenchmarkBands(b *testing.B) {
	outcomes := stats.NewOutcomes(0, 1)
	random := rand.New(rand.NewPCG(1, 2))
	for range 1_300_000 {
		outcomes.Add(random.NormFloat64(), uint8(random.IntN(2)), 0, 0)
	}
	for b.Loop() {
		outcomes.Bands()
	}
}
