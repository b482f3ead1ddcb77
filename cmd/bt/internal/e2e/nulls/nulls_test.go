// Package nulls tests the whole pipeline on markets and models with no edge, in each of which a backtest can be made
// to find one. The models run in this process, since the tests need thousands of runs.
package nulls

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
)

const from2005 = "split={use: holdout, test_from: 2005-01-01}"

// fromBar tests from a bar of a fairMarket.
func fromBar(bar int) string {
	return fmt.Sprint("split={use: holdout, test_from: ", weekday(bar), "}")
}

func noEdge(t *testing.T, run *experiment.Result) result.Model {
	t.Helper()
	if claimsEdge(run) {
		t.Errorf("%+v", run.Summary.Verdict)
	}
	return run.Summary.Models[0].Value
}

func hasCaveat(run *experiment.Result, words string) bool {
	return slices.ContainsFunc(run.Summary.Caveats, func(caveat string) bool { return strings.Contains(caveat, words) })
}

func TestATightStopEarnsNothingOnCoinFlips(t *testing.T) {
	t.Parallel()
	for _, prices := range [][]string{
		{"market.path=" + realdata.Path(t, "au_yahoo"), from2005},
		{"market.path=" + realdata.Path(t, "us/[A-B]*"), "market.to=1997-12-31",
			"split={use: holdout, test_from: 1994-01-01}"},
	} {
		settings := append(prices, "models.m.use=test/flips", "threshold.keep=1", nearlyFree)
		plain := runInProcess(t, settings...)
		stopped := runInProcess(t, append(settings, "strategy.stop_loss=0.005")...)
		if with, without := noEdge(t, stopped).Portfolio.Sharpe, noEdge(t, plain).Portfolio.Sharpe; !(with < without) {
			t.Errorf("%s: the stop takes the Sharpe ratio from %v to %v", prices[0], without, with)
		}
	}
}

func TestPlacebosCatchWhatTheFillsGiveAway(t *testing.T) {
	t.Parallel()
	// With no slippage and no tick to round to, a stop does fill better than the next trade.
	run := runInProcess(t, "market.path="+fairMarket{symbols: 25, bars: 700}.write(t, 1), fromBar(100),
		"models.m.use=test/flips",
		"threshold.keep=1", "strategy.stop_loss=0.005", "execution.stop_slippage=0", nearlyFree)
	if m := noEdge(t, run); !(m.Portfolio.Sharpe > 3) || m.Evidence.PlaceboP == nil || !(*m.Evidence.PlaceboP > 0.5) {
		t.Errorf("a Sharpe ratio of %v: %s", m.Portfolio.Sharpe, run.Summary.Verdict.Detail)
	}
}

func TestRebalancingAtNoisyOpensDoesNotBeatTheUniverse(t *testing.T) {
	t.Parallel()
	hold := "models.m.use=classical/buy-and-hold"
	noEdge(t, runInProcess(t, "market.path="+realdata.Path(t, "in"), from2005, hold))
	for seed := range uint64(5) {
		noisy := fairMarket{symbols: 20, bars: 800, drift: 0.001, bounce: 0.004}.write(t, seed)
		m := noEdge(t, runInProcess(t, "market.path="+noisy, fromBar(100), hold, nearlyFree))
		if !(math.Abs(float64(m.Portfolio.Alpha)) < 1e-4) {
			t.Errorf("holding the universe has an alpha of %v over it", m.Portfolio.Alpha)
		}
	}
}

func TestRepeatedOpensGiveNoEdge(t *testing.T) {
	t.Parallel()
	for name, m := range map[string]fairMarket{
		"half":      {staleOpens: 0.5},
		"all":       {staleOpens: 1},
		"every day": {staleOpens: 1, daysApart: 1},
		"weekly":    {staleOpens: 1, daysApart: 7},
	} {
		t.Run(name, func(t *testing.T) {
			m.symbols = 25
			m.bars = 1000
			m.bounce = 0.006
			split := fmt.Sprint("split={use: holdout, test_from: ", m.time(100), "}")
			noEdge(t, runInProcess(t, "market.path="+m.write(t, 1), split,
				"models.m={use: classical/reversal, days: 1}", "threshold.keep=0.3"))
		})
	}
}

func TestFairGapsShowNoMomentum(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		prices := fairMarket{symbols: 25, bars: 1000, gaps: 0.03, adjusted: seed%2 == 0}.write(t, seed)
		run := runInProcess(t, "market.path="+prices, fromBar(400), "models.m.use=classical/ar", "label.horizon=3",
			"threshold.keep=0.1")
		if m := noEdge(t, run); m.Portfolio.Sharpe > 1.5 || !hasCaveat(run, ",real,") {
			t.Errorf("a Sharpe ratio of %v, with the caveats %q", m.Portfolio.Sharpe, run.Summary.Caveats)
		}
	}
}

func TestCrashesStandOnClosesAlone(t *testing.T) {
	t.Parallel()
	symbols := []string{"AIG", "GGP", "HIG", "XL"}
	us, _, err := market.Load(t.Context(),
		market.Settings{
			Path:    realdata.Path(t, "us"),
			Symbols: symbols,
			Clean:   new(false),
			To:      new(framework.Date(2008, 12, 31)),
		}, 1)
	if err != nil {
		t.Fatal(err)
	}
	first := us.StepAt(framework.Date(2008, 1, 2))
	want := 1e6
	text := "Date," + strings.Join(symbols, ",") + "\n"
	for step := first - 30; step < len(us.Calendar); step++ {
		text += us.Calendar[step].String()
		growth := 0.0
		for _, series := range us.Series {
			i, _ := series.Search(step)
			text += fmt.Sprint(",", series.Bars[i].Close*series.Bars[i].Factor)
			growth += (1 + series.Bars[i].ReturnFrom(&series.Bars[i-1])) / 4
		}
		text += "\n"
		if step > first {
			want *= growth
		}
	}
	run := runInProcess(t, "market.path="+bttest.WriteFile(t, "wide.csv", text), "models.m.use=classical/buy-and-hold",
		"costs={}",
		"features={encoding: close, window: 2}", "split={use: holdout, test_from: 2008-01-02}",
		"execution.timing=same-close")
	if got := run.Accounts[0].Value.Final(); !(math.Abs(got/want-1) < 1e-9) {
		t.Errorf("it ends at %v, not %v", got, want)
	}
}

func TestAFallThatLaterRecoversKeepsItsBars(t *testing.T) {
	t.Parallel()
	wmb, _, err := market.Load(t.Context(), market.Settings{
		Path: realdata.Path(t, "us/WMB.csv.gz"),
		From: new(framework.Date(2002, 7, 22)),
		To:   new(framework.Date(2002, 7, 29)),
	}, 1)
	if err != nil || wmb.Bars() != 6 {
		t.Errorf("%+v, %v", wmb, err)
	}
}

func TestACollapseOrALastPriceOfZeroIsBorne(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fall, volume float64
		bars         int
	}{"collapse": {0.011, 50, 60}, "quiet collapse": {0.011, 1, 60}, "zero": {0, 1, 41}} {
		all := fairMarket{symbols: 2, bars: 60}.draw(1)
		failing := all[1].Bars[:c.bars]
		for i := range failing {
			failing[i] = framework.Bar{
				Time:   failing[i].Time,
				Open:   100.5,
				High:   101,
				Low:    99,
				Close:  100,
				Volume: 1e6,
				Factor: 1,
			}
			if b := &failing[i]; i >= 40 {
				b.Open = 100 * c.fall
				b.High = 101 * c.fall
				b.Low = 99 * c.fall
				b.Close = 100 * c.fall
				b.Volume = 1e6 * c.volume
			}
		}
		all[1].Bars = failing
		for side, want := range map[float64]float64{1: 1000 * c.fall, -1: 1000} {
			scores := writeScores(t, all[1:], func(_, bar int) float64 { return map[int]float64{39: side}[bar] })
			run := runInProcess(t, "market.path="+writeSeries(t, all, true), scores, "costs={}",
				"strategy.max_weight=1",
				"execution={timing: same-close, capital: 1000}")
			if got := run.Accounts[0].Value.Final(); !(math.Abs(got-want) < 1e-6) {
				t.Errorf("%s: the side %v ends at %v, not %v", name, side, got, want)
			}
		}
	}
}

// growing multiplies a symbol's prices by so much more at each bar.
func growing(series framework.Series, rate float64) {
	for i := range series.Bars {
		b, by := &series.Bars[i], math.Pow(1+rate, float64(i))
		b.Open *= by
		b.High *= by
		b.Low *= by
		b.Close *= by
	}
}

func TestHoldingAMoneyFundIsNoEdge(t *testing.T) {
	t.Parallel()
	all := fairMarket{symbols: 10, bars: 800}.draw(1)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range all[0].Bars {
		b := &all[0].Bars[i]
		b.Open = 100 + 0.01*random.Float64()
		b.High = 100.01
		b.Low = 100
		b.Close = 100 + 0.01*random.Float64()
	}
	growing(all[0], 0.0002)
	prices := "market.path=" + writeSeries(t, all, true)
	for _, held := range []func(bar int) float64{
		func(int) float64 { return 1 },
		func(bar int) float64 { return float64(min(1, bar/100%3)) },
		func(bar int) float64 { return float64(min(1, bar/500)) },
	} {
		noEdge(t, runInProcess(t, prices, writeScores(t, all[:1], func(_, bar int) float64 { return held(bar) }),
			"strategy.max_weight=1"))
	}
	always := writeScores(t, all[:1], func(int, int) float64 { return 1 })
	if sharpe := noEdge(t, runInProcess(t, prices, always, "market.risk_free=0.0515")).Portfolio.Sharpe; !(sharpe < 1) {
		t.Errorf("over the risk-free rate, its Sharpe ratio is %v", sharpe)
	}
}

func TestShortsPayToBorrow(t *testing.T) {
	t.Parallel()
	all := fairMarket{symbols: 20, bars: 1000}.draw(1)
	for _, series := range all[:10] {
		growing(series, -0.002)
	}
	settings := []string{
		"market.path=" + writeSeries(t, all, true), writeScores(t, all[:10], func(int, int) float64 { return -1 }),
	}
	m := noEdge(t, runInProcess(t, settings...))
	if borrow, _ := m.Portfolio.Costs.Get("borrow"); !(borrow.Paid > 0 && m.Portfolio.Sharpe > 2) {
		t.Errorf("%+v", m.Portfolio)
	}
	if !hasCaveat(runInProcess(t, append(settings, "costs.borrow=null")...), "no fee is paid to borrow") {
		t.Error("free borrowing has no caveat")
	}
}

func TestNoFillExceedsATenthOfTheVolume(t *testing.T) {
	t.Parallel()
	run := runInProcess(t, "market.path="+realdata.Path(t, "au_yahoo"), from2005, "models.m.use=classical/logistic",
		"threshold.keep=0.1")
	capped := 0
	for trade := range run.Accounts[0].Value.Trades {
		series := run.Market.Series[trade.Symbol]
		i, _ := series.Search(int(trade.Step))
		if share := math.Abs(trade.Shares) / series.Bars[i].Volume; share > 0.1001 && i+1 < len(series.Bars) &&
			!series.Bars[i].Has(framework.UnknownVolume) {
			t.Fatalf("%+v is %v of the volume", trade, share)
		} else if share > 0.0999 {
			capped++
		}
	}
	// Close to close, much of what it predicts is the bounce between bid and ask.
	if m := noEdge(t, run); capped < 1000 || !(m.All.AUC > 0.52 && m.Traded.AUC < 0.51) {
		t.Errorf("%d fills were capped; the AUC is %v on the label and %v traded", capped, m.All.AUC, m.Traded.AUC)
	}
}

func TestAnEdgeMustSurviveTheHoldingsWhosePricesStop(t *testing.T) {
	t.Parallel()
	// Each symbol soars for the last 30 bars before its prices stop, and the model holds it just then.
	all := fairMarket{symbols: 25, bars: 800}.draw(1)
	doomed, actions := all[:20], "symbol,date,action,value\n"
	for i := range doomed {
		doomed[i].Bars = doomed[i].Bars[:100+35*i]
		growing(framework.Series{Bars: doomed[i].Bars[70+35*i:]}, 0.01)
		last := doomed[i].Bars[99+35*i]
		actions += fmt.Sprintf("%s,%v,delist,%v\n", doomed[i].Symbol, last.Time, last.Close)
	}
	settings := []string{
		"market.path=" + writeSeries(t, all, true), writeScores(t, doomed, func(symbol, bar int) float64 {
			return float64(min(1, bar/(70+35*symbol)))
		}),
	}
	run := runInProcess(t, settings...)
	if m := noEdge(t, run); m.Portfolio.Stopped.Held != 20 || m.Evidence.WorstCase == nil ||
		!hasCaveat(run, "20 holdings whose prices stop") {
		t.Errorf("%+v, %q", m.Portfolio.Stopped, run.Summary.Caveats)
	}
	listed := runInProcess(t, append(settings, "market.actions="+bttest.WriteFile(t, "actions.csv", actions))...)
	if !claimsEdge(listed) {
		t.Errorf("with what they fetched listed: %+v", listed.Summary.Verdict)
	}
}

func TestSlowScoresShowNoSkillInNoise(t *testing.T) {
	t.Parallel()
	const markets = 100
	for _, c := range [][2]int{{1, 1}, {1, 20}, {30, 1}, {30, 20}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			claims, covered := 0, map[string]int{}
			for seed := range markets {
				run := runInProcess(t,
					fmt.Sprintf("market.synthetic={symbols: %d, bars: 1040, effect: 0, seed: %d}", c[0], seed),
					"split={use: holdout, test_from: 2012-01-01}", "features={window: 253, encoding: close}",
					"threshold.alpha=0",
					"models.m={use: classical/reversal, days: 252}", fmt.Sprint("label.horizon=", c[1]), nearlyFree)
				if run.Summary.Verdict.Level != result.NoEdge {
					claims++
				}
				m := run.Summary.Models[0].Value
				for name, figure := range map[string]struct {
					interval result.Interval
					truth    result.Figure
				}{
					"AUC": {m.All.AUCInterval, 0.5}, "traded AUC": {m.Traded.AUCInterval, 0.5},
					"Sharpe": {m.Evidence.Sharpe.Interval, 0}, "bp a call": {m.Evidence.MeanBPS.Interval, 0},
				} {
					if figure.interval[0] <= figure.truth && figure.truth <= figure.interval[1] {
						covered[name]++
					}
				}
			}
			t.Logf("skill or an edge in %d of %d; intervals cover in %v", claims, markets, covered)
			for _, count := range covered {
				if claims > 9 || count < 90 {
					t.Fail()
				}
			}
		})
	}
}

func TestAUniverseOfSurvivorsIsAtBestFlattered(t *testing.T) {
	t.Parallel()
	all := fairMarket{symbols: 30, bars: 1400, reversal: 0.2}.draw(1)
	membership := func(missing int) string {
		text := "symbol,start,end\n"
		for i := range len(all) + missing {
			text += fmt.Sprintf("S%03d,2000-01-01,\n", i)
		}
		return "market.membership=" + bttest.WriteFile(t, "members.csv", text)
	}
	oneEnds := slices.Clone(all)
	oneEnds[0].Bars = oneEnds[0].Bars[:1000]
	for setting, want := range map[string]result.Level{
		"seed=1":               result.Flattered,
		"market.to=2014-01-01": result.Edge,
		membership(3):          result.Edge,
		membership(4):          result.Flattered,
		"market.path=" + writeSeries(t, oneEnds, true): result.Edge,
	} {
		run := runInProcess(t, "market.path="+writeSeries(t, all, true), fromBar(50),
			"models.m={use: classical/reversal, days: 1}", "threshold.keep=0.3", setting)
		if run.Summary.Verdict.Level != want || hasCaveat(run, "of survivors") != (want == result.Flattered) {
			t.Errorf("with %s: %+v", setting, run.Summary.Verdict)
		}
	}
}

func TestRealSkillAtTimingIsFound(t *testing.T) {
	t.Parallel()
	for _, symbols := range []int{1, 10} {
		found := 0
		for seed := range uint64(20) {
			// The scores know a little of the whole market's next move, and nothing of which symbol will do best.
			all := fairMarket{symbols: symbols, bars: 1500, drift: 0.0003}.draw(seed)
			random := rand.New(rand.NewPCG(seed, 2))
			views := make([]float64, 1500)
			for bar := range views[:1498] {
				for _, series := range all {
					views[bar] += series.Bars[bar+2].Open/series.Bars[bar+1].Open - 1
				}
			}
			spread := math.Sqrt(stats.NeweyWest(views, 0) / 1500)
			for bar := range views {
				views[bar] = 0.15*views[bar]/spread + random.NormFloat64()
			}
			scores := writeScores(t, all, func(_, bar int) float64 { return views[bar] })
			run := runInProcess(t, "market.path="+writeSeries(t, all, true), scores, nearlyFree)
			if run.Summary.Verdict.Level == result.Edge {
				found++
			}
		}
		t.Logf("%d symbols: found in %d of 20", symbols, found)
		if found < 18 {
			t.Fail()
		}
	}
}

func TestAColumnThatKnowsTheTradedReturnIsTooGood(t *testing.T) {
	t.Parallel()
	run := runInProcess(t, "market.path="+bttest.PricesWithHints(t), "split={use: holdout, test_from: 2025-01-01}",
		"features={window: 1, columns: [hint]}", "models.m.use=classical/logistic", "label.timing=next-open",
		"threshold.keep=0.05")
	if m := run.Summary.Models[0].Value; run.Summary.Verdict.Level != result.Flattered ||
		!hasCaveat(run, `"hint" knows too much`) || m.All.AUC > 0.6 {
		t.Errorf("with an AUC of %v: %+v", m.All.AUC, run.Summary.Verdict)
	}
}

// The scores are coin flips, made only when a symbol's highs and lows are false.
func TestScoresThatPickTheFaultsInTheDataHaveNoEdge(t *testing.T) {
	t.Parallel()
	all := fairMarket{symbols: 12, bars: 1500}.draw(1)
	random := rand.New(rand.NewPCG(1, 1))
	spoilt := func(symbol, bar int) bool { return framework.Seed(symbol, bar/25)%5 == 0 }
	for symbol, series := range all {
		for i := range series.Bars {
			if b := &series.Bars[i]; spoilt(symbol, i) {
				b.High, b.Low = 1.1*b.High, 0.9*b.Low
			}
		}
	}
	scores := writeScores(t, all, func(symbol, bar int) float64 {
		if !spoilt(symbol, bar) {
			return 0
		}
		return random.NormFloat64()
	})
	run := runInProcess(t, "market.path="+writeSeries(t, all, true), scores, "strategy.take_profit=0.05")
	if m := noEdge(t, run); m.Evidence.PlaceboP == nil {
		t.Errorf("a Sharpe ratio of %v needed no placebo", m.Portfolio.Sharpe)
	}
}

func TestAnOrderCannotDodgeWhatCleaningLaterFinds(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		bar         framework.Bar
		level, want float64
	}{
		// The short is sold at 86, though the close shows that open to be stray.
		"a stray open": {framework.Bar{Open: 86, High: 100, Low: 86, Close: 100}, 100, 1000 - 2*14},
		// The short is sold at 100, though the bar's close is held back.
		"a leap after the open": {framework.Bar{Open: 100, High: 350, Low: 100, Close: 350}, 350, 1000 - 2*250},
	} {
		all := fairMarket{symbols: 1, bars: 50}.draw(1)
		for i := range all[0].Bars {
			level := 100.0
			if i > 30 {
				level = c.level
			}
			bar := framework.Bar{Open: level, High: 1.01 * level, Low: 0.99 * level, Close: 1.001 * level}
			if i == 30 {
				bar = c.bar
			}
			bar.Time = weekday(i)
			bar.Volume = 1e6
			bar.Factor = 1
			all[0].Bars[i] = bar
		}
		scores := writeScores(t, all, func(_, bar int) float64 { return map[int]float64{29: -1}[bar] })
		run := runInProcess(t, "market.path="+writeSeries(t, all, true), scores, "costs={}", "strategy.max_weight=0.2",
			"execution.capital=1000")
		if got := run.Accounts[0].Value.Final(); !(math.Abs(got-c.want) < 1e-6) {
			t.Errorf("%s: it ends at %v, not %v", name, got, c.want)
		}
	}
}

func TestPassingOverStaleOpensIsNoEdge(t *testing.T) {
	t.Parallel()
	// These opens repeat the close by chance, whenever both are on one side of the spread.
	prices := fairMarket{symbols: 60, bars: 1500, bounce: 0.01, tick: 0.01}.write(t, 1)
	run := runInProcess(t, "market.path="+prices, nearlyFree, "strategy={use: long-short, quantile: 0.3}",
		"models.m={use: formula, score: 'Log($close / $open)'}", "execution.timing=open-to-close")
	model := noEdge(t, run)
	if !(model.Portfolio.Sharpe > 1) || run.Summary.Verdict.Level != result.NoEdge {
		t.Errorf("the Sharpe ratio is %v, and the verdict %+v", model.Portfolio.Sharpe, run.Summary.Verdict)
	}
}
