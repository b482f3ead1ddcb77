package live

import (
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Baseline is what a backtest says to expect.
type Baseline struct {
	// Returns are after costs, and RankICs on the returns that the fills earn. Both have a value for each bar.
	Returns, RankICs Usual
	MaxDrawdown      float64
	Inputs           framework.Named[UsualReading]
}

// NewBaseline takes a backtest's simulation and its account, and its inputs' readings on many dates.
func NewBaseline(setup *portfolio.Setup, account *portfolio.Result, readings framework.Named[[]Reading]) (b Baseline) {
	b.Returns = UsualOf(account.Returns())
	b.RankICs = UsualOf(RankICs(setup))
	b.MaxDrawdown = float64(stats.MaxDrawdown(account.Capital, account.Equity))
	for _, input := range readings {
		var usual UsualReading
		for aspect := range aspects {
			usual[aspect] = UsualOf(seriesOf(input.Value, aspect))
		}
		b.Inputs.Add(input.Name, usual)
	}
	return b
}

// RankICs gives each step's Spearman correlation of a simulation's scores with what they went on to earn. It is NaN
// where that is not yet known, or either is constant.
func RankICs(setup *portfolio.Setup) []float64 {
	ics := slices.Repeat([]float64{math.NaN()}, len(setup.Scores))
	_, leave := setup.Timing.Points(setup.LongestHolding())
	parallel.Each(max(0, len(ics)-leave.Ahead), func(i int) {
		var scores, returns []float64
		for _, score := range setup.Scores[i] {
			if bar, found := setup.Market.Series[score.Symbol].Search(setup.First + i); found {
				if earned := setup.Earned(score.Symbol, bar, 0); !math.IsNaN(earned) {
					scores = append(scores, score.Value)
					returns = append(returns, earned)
				}
			}
		}
		oneStep := make([]int32, len(scores))
		ics[i] = framework.Correlation(stats.RanksByStep(scores, oneStep), stats.RanksByStep(returns, oneStep))
	})
	return ics
}

// Reading sums up one input over a date's symbols.
type Reading struct {
	Median result.Figure `json:"median"`
	// Spread is from the 10th to the 90th percentile.
	Spread result.Figure `json:"spread"`
	// Missing is the share of the symbols with no value.
	Missing result.Figure `json:"missing"`
}

// Read takes one date's values, and reorders them.
func Read(values []float64) Reading {
	all := len(values)
	values = slices.DeleteFunc(values, func(value float64) bool { return !result.Figure(value).Defined() })
	r := Reading{Median: result.Undefined(), Spread: result.Undefined(), Missing: stats.Ratio(all-len(values), all)}
	if len(values) > 0 {
		r.Median = result.Figure(stats.Quantile(values, 0.5))
		r.Spread = result.Figure(stats.Quantile(values, 0.9) - stats.Quantile(values, 0.1))
	}
	return r
}

var aspects = [...]string{"median", "spread", "missing"}

// UsualReading has a Reading's median, spread and missing share.
type UsualReading [len(aspects)]Usual

func seriesOf(readings []Reading, aspect int) []float64 {
	series := make([]float64, len(readings))
	for i, r := range readings {
		series[i] = float64([...]result.Figure{r.Median, r.Spread, r.Missing}[aspect])
	}
	return series
}

// Drift is an input that is no longer as it was in the backtest.
type Drift struct {
	Input string `json:"input"`
	// Aspect is median, spread or missing.
	Aspect string `json:"aspect"`
	Standing
}

// Drifts lists the inputs whose later readings are beyond chance, allowing for their number, and far enough out to
// matter.
func (b *Baseline) Drifts(later map[string][]Reading) []Drift {
	const leastShare, leastMissing = 0.1, 0.02
	drifts := []Drift{}
	chance := 0.01 / float64(len(b.Inputs)*len(aspects))
	for _, input := range b.Inputs {
		median, spread := input.Value[0], input.Value[1]
		size := max(leastShare*spread.Mean, 1e-6*math.Abs(median.Mean))
		for aspect, least := range [...]float64{size, size, leastMissing} {
			s := input.Value[aspect].Judge(seriesOf(later[input.Name], aspect), chance)
			if (s.Place == Below || s.Place == Above) && math.Abs(float64(s.Live-s.Backtest)) > least {
				drifts = append(drifts, Drift{input.Name, aspects[aspect], s})
			}
		}
	}
	return drifts
}
