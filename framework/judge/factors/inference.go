package factors

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

const basisPoints = 1e4

// tests sums up the track at each horizon.
func (t *track) tests() (tests []result.FactorTest) {
	for i, r := range t.records {
		bars := t.Horizons[i].Bars
		ic, rankIC := known(r.ic), known(r.rankIC)
		test := result.FactorTest{
			Horizon:      bars,
			Within:       t.view.groups != nil,
			Dates:        len(rankIC.values),
			IC:           ic.measured(bars),
			RankIC:       rankIC.measured(bars),
			ICIR:         ic.ratio(),
			RankICIR:     rankIC.ratio(),
			ICByYear:     t.byYear(ic),
			RankICByYear: t.byYear(rankIC),
			Spread:       known(r.spread).times(basisPoints).measured(bars),
			Turnover:     result.Figure(r.turnover.value()),
		}
		for _, quantile := range r.quantiles {
			test.Quantiles = append(test.Quantiles, result.Figure(basisPoints*quantile.value()))
		}
		direction := result.Figure(math.Copysign(1, float64(test.RankIC.Value)))
		// To replace a position takes a sale and a purchase, at the top and at the bottom.
		test.BreakEven = stats.Ratio(float64(max(0, direction*test.Spread.Value)), float64(4*test.Turnover))
		test.Z, test.P = significance(r, direction, test.Dates)
		tests = append(tests, test)
	}
	return tests
}

// significance tests whether a factor foretells returns, in the direction of its rank IC.
//
// The ICs of successive dates overlap, and for a slow factor no allowance for that is sound. So it tests what each bar
// earns for the positions held during it. Those are fixed before the bar, so on a fair game every term has a mean of
// zero, whatever the factor's memory and however the symbols move together.
//
// The bet must win both on returns and on their ranks, and the weaker counts. Ranks alone are not enough: a volatile
// symbol's return is skewed, and so ranks low even in a fair game. Returns alone can rest on a few wild ones.
func significance(r record, direction result.Figure, dates int) (z, p result.Figure) {
	var bets []series
	for _, bet := range r.bets {
		bets = append(bets, known(bet))
	}
	if dates == 0 || len(bets[0].values) < fewestDates {
		return result.Undefined(), result.Undefined()
	}
	// Late fills and bouncing prices tie a bar to its neighbours.
	const lags = 4
	z = result.Figure(math.Inf(1))
	for _, bet := range bets {
		e := bet.times(float64(direction)).estimate(lags)
		if !e.Error().Defined() && e.Value > 0 {
			continue // it wins the same on every date, as the ranks of a perfect leak do
		}
		if !(e.Value > 0) {
			return 0, 1
		}
		z = min(z, e.Z(0))
		p = max(p, e.Differs())
	}
	if !z.Defined() {
		return result.Undefined(), result.Undefined()
	}
	return direction * z, p
}

// series is values with their steps.
type series struct {
	values []float64
	steps  []int32
}

// known drops the steps that have NaN.
func known(byStep []float64) series {
	s := series{make([]float64, 0, len(byStep)), make([]int32, 0, len(byStep))}
	for step, value := range byStep {
		if !math.IsNaN(value) {
			s.values = append(s.values, value)
			s.steps = append(s.steps, int32(step))
		}
	}
	return s
}

// times scales the values in place.
func (s series) times(factor float64) series {
	floats.Scale(factor, s.values)
	return s
}

// estimate is the mean, with Newey and West's error for lags that count values. Deviations from the series' own mean
// lack about a share b - b²/3 of the variance, for b = lags/n, which is put back.
func (s series) estimate(lags int) stats.Estimate {
	n := float64(len(s.values))
	b := min(1, float64(lags)/n)
	mean := stat.Mean(s.values, nil)
	e := stats.Estimate{Value: result.Figure(mean), ByStep: slices.Clone(s.values), Lags: lags}
	floats.AddConst(-mean, e.ByStep)
	floats.Scale(1/(n*math.Sqrt(1-b+b*b/3)), e.ByStep)
	return e
}

// measured is the mean and its interval. The lags cover the overlap of the returns four times, and grow with the root
// of the number of dates, since a factor has good and bad spells.
func (s series) measured(horizon int) result.Measured {
	none := result.Interval{result.Undefined(), result.Undefined()}
	n := len(s.values)
	if n == 0 {
		return result.Measured{Value: result.Undefined(), Interval: none}
	}
	// A factor that is given only now and then has fewer values in a horizon.
	overlap := max(1, horizon*n/int(s.steps[n-1]-s.steps[0]+1))
	e := s.estimate(max(4*overlap, int(math.Sqrt(float64(n)))))
	const fewestSeparate = 8
	if n < fewestSeparate*overlap {
		return result.Measured{Value: e.Value, Interval: none}
	}
	// Newey and West's weights also lose this share of what the overlap adds.
	lost := float64(overlap*overlap-1) / float64(3*overlap*(e.Lags+1))
	floats.Scale(1/math.Sqrt(1-lost), e.ByStep)
	return e.Measured()
}

// ratio is the mean over the standard deviation.
func (s series) ratio() result.Figure {
	if len(s.values) < 2 {
		return result.Undefined()
	}
	return stats.Ratio(stat.MeanStdDev(s.values, nil))
}

// byYear leaves undefined a year with under a third of the dates of the fullest, as its noise would stand out.
func (s *study) byYear(of series) []result.Figure {
	means := make([]mean, len(s.years))
	for i, value := range of.values {
		means[s.yearOf[of.steps[i]]].add(value)
	}
	fullest := 0.0
	for _, m := range means {
		fullest = max(fullest, m.count)
	}
	figures := make([]result.Figure, len(means))
	for i, m := range means {
		figures[i] = result.Undefined()
		if 3*m.count >= fullest {
			figures[i] = result.Figure(m.value())
		}
	}
	return figures
}
