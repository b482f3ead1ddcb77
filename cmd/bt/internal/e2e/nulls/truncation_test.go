package nulls

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// spoil sows a symbol's bars with spikes, splits, changes of unit, false adjustments, fillers and nulls.
func spoil(bars []framework.Bar, random *rand.Rand) {
	for range len(bars) / 25 {
		i := random.IntN(len(bars))
		ratio := []float64{0.01, 0.1, 0.5, 0.6, 2.0 / 3, 1.7, 2, 10, 100}[random.IntN(9)]
		run := bars[i:min(len(bars), i+1+random.IntN(6))]
		b := &bars[i]
		scale := func(bars []framework.Bar, factor, volume float64) {
			for j := range bars {
				b := &bars[j]
				b.Open *= ratio
				b.High *= ratio
				b.Low *= ratio
				b.Close *= ratio
				b.Factor *= factor
				b.Volume *= volume
			}
		}
		switch random.IntN(7) {
		case 0, 1:
			scale(run, 1, 1)
		case 2:
			scale(bars[i:], 1, 1/ratio)
		case 3:
			scale(bars[i:], 1/ratio, 1/ratio)
		case 4:
			b.Factor *= ratio
		case 5:
			b.Open = b.Close
			b.High = b.Close
			b.Low = b.Close
			b.Volume = 0
		default:
			price := []*float64{&b.Open, &b.High, &b.Low, &b.Close}[random.IntN(4)]
			*price *= []float64{math.NaN(), ratio}[random.IntN(2)]
		}
	}
}

// past is all of a run that comes before a time.
type past struct {
	Bars   map[string][]framework.Bar
	Scores map[string]float64
	Trades []portfolio.Trade
	Equity []float64
}

// pastOf has the bars and scores up to one time, and the account before another.
func pastOf(run *experiment.Result, cut, settled framework.Time) past {
	p := past{Bars: map[string][]framework.Bar{}, Scores: map[string]float64{}}
	for _, series := range run.Market.Series {
		for _, bar := range series.Bars {
			if bar.Time <= cut {
				p.Bars[series.Symbol] = append(p.Bars[series.Symbol], bar)
			}
		}
	}
	grid := run.Predictions.Grid
	for row, score := range run.Predictions.Scores[0].Value.All {
		if time := run.Market.Calendar[grid.Steps[row]]; time <= cut {
			p.Scores[fmt.Sprint(run.Market.Series[grid.Symbols[row]].Symbol, time)] = score
		}
	}
	steps := run.Market.StepAt(settled)
	p.Equity = run.Accounts[0].Value.Equity[:max(0, steps-run.First)]
	p.Trades = slices.DeleteFunc(slices.Collect(run.Accounts[0].Value.Trades), func(t portfolio.Trade) bool {
		return int(t.Step) >= steps
	})
	return p
}

func TestCuttingTheFilesChangesNothingEarlier(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		seed := rapid.Uint64().Draw(rt, "seed")
		all := fairMarket{symbols: 6, bars: 200, bounce: 0.003, staleOpens: 0.3, gaps: 0.01, halts: 0.003}.draw(seed)
		for i, series := range all {
			spoil(series.Bars, rand.New(rand.NewPCG(seed, uint64(i))))
		}
		cut := weekday(rapid.IntRange(110, 195).Draw(rt, "cut"))
		adjusted := rapid.Bool().Draw(rt, "adjusted")
		short := slices.Clone(all)
		for i := range short {
			short[i].Bars = slices.DeleteFunc(slices.Clone(all[i].Bars), func(b framework.Bar) bool {
				return b.Time > cut
			})
		}
		// What comes from the data as a whole is set: the first date tested.
		settings := []string{
			"split={use: walk-forward, test: 30b, test_from: " + weekday(90).String() + "}", "threshold.keep=0.5",
			"execution.capital=1000",
			"features={window: 3, add: [return, market]}", "models.m.use=classical/logistic",
			"strategy.max_weight=0.05",
			fmt.Sprint("label.horizon=", rapid.IntRange(1, 4).Draw(rt, "horizon")),
			fmt.Sprint("execution.timing=", rapid.SampledFrom(framework.Timings).Draw(rt, "timing")),
			rapid.SampledFrom([]string{
				"seed=1", "strategy.stop_loss=0.02", "execution.price_limit=0.03", "strategy.use=top-k",
			}).Draw(rt, "rule"),
			rapid.SampledFrom([]string{
				"seed=1", "label.boundary=day-median", "label.within_day=zscore", "label.barrier={}",
				"label={net_of: [beta], scale: volatility, weights: {half_life: 20b, overlap: true}}",
				"label.formula=CSRank(Max(Ref($high, -5), 5) / $close)", "market.where=CSRank(Mean($amount, 5)) > 0.2",
				"features.formulas.f=CSResidual(Return($close, 3), Log($amount)) / Std($close, 0)",
				"models.m={use: formula, score: 'CSDemean(Corr($close, $volume, 8))'}",
			}).Draw(rt, "formula"),
		}
		whole := runInProcess(t, append(settings, "market.path="+writeSeries(t, all, adjusted))...)
		part := runInProcess(t, append(settings, "market.path="+writeSeries(t, short, adjusted))...)
		if whole.Market.RestatedVolumes || part.Market.RestatedVolumes {
			rt.Skip("volumes that allow for later splits are the files' own look-ahead, " +
				"which only those splits can undo")
		}
		// The cut ends the market, and any symbol that is halted at the time. Those holdings are then sold.
		settled := part.Market.Calendar[len(part.Market.Calendar)-1]
		for _, series := range part.Market.Series {
			if series.Unconfirmed == nil || series.Unconfirmed.Time < cut {
				settled = min(settled, series.Bars[len(series.Bars)-1].Time)
			}
		}
		if diff := cmp.Diff(pastOf(whole, cut, settled), pastOf(part, cut, settled), cmpopts.EquateApprox(1e-9, 0),
			cmpopts.EquateEmpty()); diff != "" {
			rt.Fatal(diff)
		}
	})
}
