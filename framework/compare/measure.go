package compare

import (
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
)

// commonPeriod is the dates on which every market is tested.
func commonPeriod(runs []*experiment.Result) (common result.Period, err error) {
	for i, run := range runs {
		own := result.Period{run.Market.Calendar[run.First], run.Summary.Data.Period[1]}
		if i == 0 {
			common = own
		}
		common = result.Period{max(common[0], own[0]), min(common[1], own[1])}
		if common[0] >= common[1] {
			return common, framework.Inputf("%s is tested from %v to %v, "+
				"which leaves the markets no dates in common; set split.test_from earlier",
				run.Market.Name, own[0], own[1])
		}
	}
	return common, nil
}

// performance is how one model did on one market over the common dates.
type performance struct {
	result.Row
	// outside says that its scores come from a file, so that it has nothing to transfer.
	outside bool
	// The steps of these estimates are days from the first common date, so that different markets' can be paired.
	// The Row's intervals are on the market's own calendar.
	auc, meanBPS, sharpe stats.Estimate
}

func measure(run *experiment.Result, common result.Period) (models []performance) {
	steps := dataset.Range{From: run.Market.StepAt(common[0]), To: run.Market.StepAt(common[1] + 1)}
	byDay := func(e stats.Estimate) stats.Estimate {
		days := make([]float64, (common[1]-common[0])/framework.Day+1)
		for step := steps.From; step < min(steps.To, len(e.ByStep)); step++ {
			days[(run.Market.Calendar[step]-common[0])/framework.Day] += e.ByStep[step]
		}
		// Calendar days outnumber bars by seven to five.
		return stats.Estimate{Value: e.Value, ByStep: days, Lags: (7*e.Lags + 4) / 5}
	}
	for i, entry := range run.Summary.Models {
		account := run.Accounts[i].Value
		earned, at := run.Earned(i, steps)
		excess := account.Excess()
		from := min(steps.From-run.First, len(excess))
		to := min(max(steps.From, steps.To-1)-run.First, len(excess))
		auc := run.Outcomes(i, steps).AUC()
		meanBPS := stats.Mean(earned, at, run.TradingOf(i).LongestHolding())
		sharpe := stats.SharpeEstimate(excess[from:to], steps.From+1, run.Market.BarsPerYear)
		if account.Ruined && !account.Additive {
			sharpe.Value = result.Undefined()
		}
		first := steps.From - run.First
		if first > 0 {
			first++ // so that returns start from the first common close
		}
		models = append(models, performance{
			Row: result.Row{
				Market:       run.Market.Name,
				Model:        entry.Name,
				Parameters:   entry.Value.Parameters,
				Calls:        len(earned),
				AUC:          auc.Measured(),
				MeanBPS:      meanBPS.Measured(),
				Sharpe:       sharpe.Measured(),
				CAGR:         account.Between(first, steps.To-run.First).CAGR,
				BreakEvenBPS: entry.Value.Portfolio.BreakEvenBPS,
			},
			outside: entry.Value.Use == config.UseScores,
			auc:     byDay(auc),
			meanBPS: byDay(meanBPS),
			sharpe:  byDay(sharpe),
		})
	}
	return models
}

// find looks a model up by name.
func find(models []performance, name string) (performance, bool) {
	for _, model := range models {
		if model.Model == name {
			return model, true
		}
	}
	return performance{}, false
}

// difference tests a - b, with their errors paired day by day.
func difference(a, b stats.Estimate, leastLags int) result.Difference {
	gap := a.Plus(-1, b)
	gap.Lags = max(gap.Lags, leastLags)
	return gap.Difference()
}

// differences tests each model between each two markets.
func differences(markets [][]performance) []result.MarketDifference {
	// One market's day is echoed in another's next, which over a weekend is three days later.
	const echo = 3
	found := []result.MarketDifference{}
	for i, first := range markets {
		for _, second := range markets[i+1:] {
			for _, a := range first {
				b, shared := find(second, a.Model)
				if !shared {
					continue
				}
				found = append(found, result.MarketDifference{
					Model:   a.Model,
					Markets: [2]string{a.Market, b.Market},
					AUC:     difference(a.auc, b.auc, echo),
					MeanBPS: difference(a.meanBPS, b.meanBPS, echo),
					Sharpe:  difference(a.sharpe, b.sharpe, echo),
				})
			}
		}
	}
	stats.CorrectByHolm(found, func(d *result.MarketDifference) *result.Difference { return &d.AUC })
	stats.CorrectByHolm(found, func(d *result.MarketDifference) *result.Difference { return &d.MeanBPS })
	stats.CorrectByHolm(found, func(d *result.MarketDifference) *result.Difference { return &d.Sharpe })
	return found
}
