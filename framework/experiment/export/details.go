package export

import (
	"encoding/json"
	"slices"

	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
)

func (r run) detailsFile() (runfolder.File, error) {
	text, err := json.Marshal(r.details())
	return runfolder.Text(runfolder.DetailsFile, append(text, '\n')), err
}

func (r run) details() result.Details {
	t, b := newTimeline(r), r.Benchmark
	d := result.Details{
		Timing:      r.Config.Execution.Timing,
		Strategy:    r.Config.Strategy.Use,
		Dates:       t.dates(),
		RollingBars: t.window,
		RiskBars:    t.forRisk().window,
		Repairs:     sumUp(r.Repairs),
	}
	if beside := r.Config.Report.Beside; beside != nil {
		d.Beside = beside.Use
	}
	d.Benchmark = t.thin(t.from(b.First, b.Equity), last)
	d.BenchmarkDrawdown = t.thin(t.from(b.First, drawdowns(b.Account)), slices.Max)
	featured := r.featured()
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
