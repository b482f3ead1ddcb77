package export

import (
	"encoding/json"
	"slices"

	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

func (r run) detailsFile() (runfolder.File, error) {
	text, err := json.Marshal(r.details())
	return runfolder.Text(runfolder.DetailsFile, append(text, '\n')), err
}

func (r run) details() result.Details {
	featured := r.featured()
	t := newTimeline(r, r.landmarks(featured))
	b := r.Benchmark
	d := result.Details{
		Timing:      r.Config.Execution.Timing,
		Strategy:    r.Config.Strategy.Use,
		Dates:       t.dates(),
		Bars:        t.bars(),
		RollingBars: t.window,
		RiskBars:    t.forRisk().window,
		Repairs:     sumUp(r.Repairs),
	}
	if beside := r.Config.Report.Beside; beside != nil {
		d.Beside = beside.Use
	}
	d.Benchmark = t.thin(t.from(b.First, b.Equity), last)
	d.BenchmarkDrawdown = t.thin(t.from(b.First, underwater(b.Account)), slices.Max)
	d.BenchmarkDrawdowns = listDrawdowns(b.Account, r.Market.Calendar[b.First:])
	d.Featured = make([]result.Featured, len(featured))
	parallel.Each(len(featured), func(i int) {
		d.Featured[i] = r.follow(featured[i], t)
		r.addAttribution(&d.Featured[i], featured[i], t)
	})
	for i, account := range r.StrategyAccounts {
		if s := r.Summary.Strategies[i]; s.Model == r.Summary.Verdict.Model {
			d.Strategies.Add(s.Label(), t.equity(account))
		}
	}
	for _, model := range r.Scores.Models {
		d.LastFits = append(d.LastFits, lastFit(model.Name, model.LastFit))
	}
	return d
}

// landmarks lists the tested bars that thinning must keep, for the sake of every equity curve that is drawn.
func (r run) landmarks(featured []int) (bars []int) {
	var accounts []stats.Account
	for _, model := range featured {
		accounts = append(accounts, r.Accounts[model].Value.Account)
	}
	for i, account := range r.StrategyAccounts {
		if r.Summary.Strategies[i].Model == r.Summary.Verdict.Model {
			accounts = append(accounts, account)
		}
	}
	// With a high and a low for each curve in each stretch, these at most double the dates.
	stretches := max(1, mostDates/(2*(len(accounts)+1)))
	for _, account := range accounts {
		bars = append(bars, peaksAndTroughs(account, stretches)...)
	}
	for _, bar := range peaksAndTroughs(r.Benchmark.Account, stretches) {
		bars = append(bars, r.Benchmark.First-r.First+bar)
	}
	if c := r.comparison; c != nil {
		bars = append(bars, r.Market.StepAt(c.Common[0])-r.First, r.Market.StepAt(c.Common[1]+1)-1-r.First)
	}
	return bars
}

func sumUp(repairs []market.Repair) (sum result.Repairs) {
	const examples = 3
	for _, repair := range repairs {
		kind, done := string(repair.Kind), string(repair.Done)
		at := slices.IndexFunc(sum.Counts, func(c result.RepairCount) bool { return c.Kind == kind && c.Done == done })
		if at < 0 {
			at = len(sum.Counts)
			sum.Counts = append(sum.Counts, result.RepairCount{Kind: kind, Done: done})
		}
		sum.Counts[at].Count++
		if sum.Counts[at].Count <= examples {
			sum.First = append(sum.First, result.Repair{
				Symbol: repair.Symbol, Time: repair.Time, Kind: kind, Done: done,
				Detail: repair.Detail, Overrule: repair.Overrule, Settle: repair.Settle,
			})
		}
	}
	return sum
}
