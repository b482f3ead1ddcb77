package market

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// Synthetic describes a generated market in which each bar says something, or nothing, about the next.
type Synthetic struct {
	Seed    *int64  `json:"seed" min:"0" help:"the seed of the prices; by default, the run's"`
	Symbols int     `json:"symbols" min:"1" max:"5000" help:"the number of symbols"`
	Bars    int     `json:"bars" min:"2" max:"25000" help:"the number of weekdays, from 2010-01-04"`
	Effect  float64 `json:"effect" min:"0" max:"2" help:"standard deviations by which a typical pattern moves the next return; 0 for pure noise"`
	Pattern string  `json:"pattern" choices:"candle,reversal,peers" help:"what predicts: a lower shadow longer than the upper one, a fall, or shadows that agree with those of other symbols"`
}

// SetDefaults implements part.Defaulter.
func (s *Synthetic) SetDefaults() {
	*s = Synthetic{Symbols: 50, Bars: 2520, Effect: 0.4, Pattern: "candle"}
}

const maxSyntheticBars = 50_000_000

func (s *Synthetic) check() error {
	if s.Symbols < 1 || s.Bars < 1 || s.Symbols > maxSyntheticBars/s.Bars {
		return framework.Inputf("synthetic: symbols (%d) times bars (%d) must be from 1 to %d",
			s.Symbols, s.Bars, maxSyntheticBars)
	}
	return nil
}

func (s *Synthetic) caveat() string {
	if s.Effect == 0 {
		return "The market is synthetic: its prices are pure noise, so any skill shown is luck."
	}
	return fmt.Sprintf("The market is synthetic: its prices are generated with a planted %s effect of strength %g, "+
		"and say nothing about real markets.", s.Pattern, s.Effect)
}

func generate(ctx context.Context, s Settings, seed uint64) (loaded, error) {
	spec := s.Synthetic
	if spec.Seed != nil {
		seed = uint64(*spec.Seed)
	}
	found := loaded{name: "synthetic", report: Report{Caveats: []string{spec.caveat()}}}
	period, wanted := s.period(), s.wanted()
	leaders := map[string]bool{}
	for i := range spec.Symbols {
		symbol := fmt.Sprintf("SYN%04d", i+1)
		found.known = append(found.known, symbol)
		leaders[symbol] = spec.Pattern == "peers" && i%2 == 1
		if wanted(symbol) {
			found.series = append(found.series, framework.Series{Symbol: symbol})
		}
	}
	days := commonDays(seed, spec.Bars)
	err := parallel.Try(ctx, len(found.series), func(i int) error {
		bars := spec.walk(stream(seed, found.series[i].Symbol), days, leaders[found.series[i].Symbol])
		if s.Alter != nil {
			s.Alter(found.series[i].Symbol, bars)
		}
		applyFilters(bars, s)
		found.series[i].Bars = slices.DeleteFunc(bars, func(b framework.Bar) bool { return !period.holds(b.Time) })
		return nil
	})
	return found, err
}

// stream gives each symbol its own random numbers, so that its bars do not depend on the market's size.
func stream(seed uint64, name string) *rand.Rand {
	return rand.New(rand.NewPCG(framework.Seed("synthetic", seed, name), seed))
}

// commonDay is what all symbols share on one day.
type commonDay struct {
	time      framework.Time
	gap, body float64 // standard normal shocks, overnight and from open to close
	mood      float64 // multiplies volatility, and changes slowly
	tide      float64 // 1 or -1
}

func commonDays(seed uint64, n int) []commonDay {
	random, tides := stream(seed, "market"), stream(seed, "tide")
	days := make([]commonDay, n)
	t := framework.Date(2010, time.January, 4)
	logMood := 0.0
	for i := range days {
		logMood = 0.98*logMood + 0.04*random.NormFloat64()
		tide := float64(2*tides.IntN(2) - 1)
		days[i] = commonDay{t, random.NormFloat64(), random.NormFloat64(), math.Exp(logMood), tide}
		t += framework.Day
		if t.UTC().Weekday() == time.Saturday {
			t += 2 * framework.Day
		}
	}
	return days
}

const (
	gapShare, bodyShare    = 0.28, 0.96 // of a day's volatility; their squares add to 1
	commonShare, ownShare  = 0.44, 0.9  // of a shock, likewise
	overnightEffect        = 0.1        // the share of the effect that comes before the open
	shadowDifferenceSpread = 0.4        // its standard deviation, in units of the body's volatility
)

// walk draws one symbol's bars. The gap and the body are symmetric shares of the previous close, and add up. Drawing
// log returns instead would give simple returns either a drift or a sign that volatility predicts.
//
// Under the pattern "peers", a leader's shadows show the day's tide, and nothing predicts its returns. Any other
// symbol's shadows predict as candles do, times the tide. So no symbol's own bars say anything of its next move.
func (s *Synthetic) walk(random *rand.Rand, days []commonDay, leads bool) []framework.Bar {
	usual := 0.01 + 0.015*random.Float64()
	price := 20 + 180*random.Float64()
	volume := 1e6 * math.Exp(random.NormFloat64())
	bars := make([]framework.Bar, len(days))
	score := 0.0 // of the previous bar: symmetric, with a standard deviation of 1
	for i, day := range days {
		volatility, shift := usual*day.mood, s.Effect*score
		gap := commonShare*day.gap + ownShare*random.NormFloat64()
		body := commonShare*day.body + ownShare*random.NormFloat64()
		upper := shadow(random, body)
		lower := shadow(random, body)
		if leads && (lower-upper)*day.tide < 0 {
			lower, upper = upper, lower
		}
		move := func(deviations float64) float64 { return price * max(-0.3, min(0.3, volatility*deviations)) }

		b := framework.Bar{Time: day.time, Factor: 1}
		b.Open = price + move(gapShare*gap+overnightEffect*shift)
		b.Close = b.Open + move(bodyShare*body+(1-overnightEffect)*shift)
		b.High = max(b.Open, b.Close) + move(bodyShare*upper)
		b.Low = min(b.Open, b.Close) - move(bodyShare*lower)
		b.Volume = math.Round(volume * day.mood * (math.Abs(body) + upper + lower) * math.Exp(0.2*random.NormFloat64()))
		bars[i], price = b, b.Close

		score = (lower - upper) / shadowDifferenceSpread
		switch {
		case s.Pattern == "reversal":
			score = -(gapShare*gap + bodyShare*body)
		case leads:
			score = 0
		case s.Pattern == "peers":
			score *= day.tide
		}
	}
	return bars
}

// shadow draws how far a Brownian path of unit variance goes beyond its ends, given the distance between them.
func shadow(random *rand.Rand, body float64) float64 {
	return (math.Sqrt(body*body+2*random.ExpFloat64()) - math.Abs(body)) / 2
}
