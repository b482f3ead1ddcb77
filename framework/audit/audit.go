// Package audit runs a config again on altered prices, to find look-ahead in its models, strategy or scores.
package audit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/evidence"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/portfolio"
	"github.com/candlebench/candlebench/framework/runfolder"
	"github.com/candlebench/candlebench/framework/stats"
)

// Report is an audit's summary.json.
type Report struct {
	runfolder.Header
	Checks []Check            `json:"checks"`
	Leaks  int                `json:"leaks"`
	Failed runfolder.Failures `json:"failed,omitempty"`
}

// Check is one test of one model.
type Check struct {
	Model  string `json:"model"`
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
}

// Result is how a check came out.
type Result string

// The results of a check. Only a leak fails the audit.
const (
	Pass    Result = "pass"
	Warning Result = "warning"
	Leak    Result = "leak"
	Skipped Result = "skipped"
)

// Run makes three backtests: as it is, with the later half of the test scrambled, and with every label shuffled.
func Run(ctx context.Context, data *experiment.Data) (*Report, error) {
	market, seed := data.Market(), framework.Seed(data.Config().Seed, "audit")
	base, err := data.Run(ctx, experiment.Teaching{})
	if err != nil {
		return nil, err
	}
	cut := cutOf(base)
	scrambled, err := data.Labelled("Scrambled").With(scramble(market, cut, seed)).Run(ctx, experiment.Teaching{})
	if err != nil {
		return nil, err
	}
	shuffled, err := data.Labelled("Shuffled").With(mirror(market, seed)).Run(ctx, experiment.Teaching{})
	if err != nil {
		return nil, err
	}

	report := &Report{Header: base.Summary.Header, Checks: []Check{}}
	for _, run := range []*runfolder.Run{base, scrambled, shuffled} {
		for _, failed := range run.Summary.Failed {
			if _, listed := report.Failed.Get(failed.Name); !listed {
				report.Failed = append(report.Failed, failed)
			}
		}
	}
	for _, model := range base.Summary.Models {
		if _, failed := report.Failed.Get(model.Name); failed {
			continue
		}
		s := subject{model.Name, base}
		add := func(name string) func(Result, string) {
			return func(result Result, detail string) {
				if report.Checks = append(report.Checks, Check{model.Name, name, result, detail}); result == Leak {
					report.Leaks++
				}
			}
		}
		add("scrambled future")(s.future(scrambled, cut))
		add("shuffled labels")(s.shuffle(shuffled))
		add("delayed fill")(s.delay())
		add("too good")(s.plausible())
	}
	return report, nil
}

// cutOf is a step inside a fold, since a model is shown no bar of a later one anyway.
func cutOf(run *runfolder.Run) int {
	test := run.Summary.Folds[(len(run.Summary.Folds)-1)/2].Test
	return (run.Market.StepAt(test[0]) + run.Market.StepAt(test[1])) / 2
}

// subject is one model of the unaltered run.
type subject struct {
	name string
	base *runfolder.Run
}

func (s subject) in(run *runfolder.Run) int {
	return slices.IndexFunc(run.Summary.Models, func(m config.Entry[runfolder.Model]) bool { return m.Name == s.name })
}

func (s subject) tested() dataset.Range {
	return dataset.Range{From: s.base.First, To: len(s.base.Market.Calendar)}
}

func (s subject) future(scrambled *runfolder.Run, cut int) (Result, string) {
	grid, date := s.base.Predictions.Grid, s.base.Market.Calendar[cut]
	rows := grid.Rows(dataset.Range{From: s.base.First, To: cut + 1})
	before, after := s.base.Predictions.Scores[s.in(s.base)].Value.Within(rows), scrambled.Predictions.Scores[s.in(scrambled)].Value.Within(rows)
	for row, score := range before.All {
		if now := after.Scores[row-rows.From]; !(math.Abs(now-score) <= 1e-9*math.Abs(score)) {
			changed := fmt.Sprintf("changing the prices after %v moved the score of %s on %v from %.6g to %.6g", date, s.base.Market.Series[grid.Symbols[row]].Symbol, s.base.Market.Calendar[grid.Steps[row]], score, now)
			if slices.ContainsFunc(s.base.Config.Sources(s.name), func(m config.Model) bool { return m.Info.Caveat != "" }) {
				return Warning, changed + "; the model has a caveat, and may simply not repeat itself"
			}
			return Leak, changed + "; run `bt plugin test` on the model"
		}
	}
	early := func(run *runfolder.Run) (trades []portfolio.Trade) {
		for trade := range run.Accounts[s.in(run)].Value.Trades {
			if int(trade.Step) <= cut {
				trades = append(trades, trade)
			}
		}
		return trades
	}
	earlyCalls := func(run *runfolder.Run) []runfolder.Call {
		calls := slices.DeleteFunc(slices.Clone(run.Calls[s.in(run)]), func(c runfolder.Call) bool { return int(c.Row) >= rows.To })
		for i := range calls {
			calls[i].Right = 0 // the last labels lie in the scrambled part
		}
		return calls
	}
	sameFill := func(a, b portfolio.Trade) bool {
		return a.Step == b.Step && a.Symbol == b.Symbol && math.Abs(a.Shares-b.Shares) <= 1e-6*math.Abs(a.Shares) && math.Abs(a.Cost-b.Cost) <= 1e-6*a.Cost
	}
	switch trades := early(s.base); {
	case before.Count() == 0:
		return Skipped, fmt.Sprintf("it has no score up to %v", date)
	case !slices.Equal(earlyCalls(s.base), earlyCalls(scrambled)):
		return Leak, fmt.Sprintf("changing the prices after %v changed which earlier scores were calls; take the threshold from validation, train or cv", date)
	case !slices.EqualFunc(trades, early(scrambled), sameFill):
		return Leak, fmt.Sprintf("changing the prices after %v changed earlier trades; look at the strategy and the costs", date)
	default:
		return Pass, fmt.Sprintf("%d scores and %d trades up to %v stood", before.Count(), len(trades), date)
	}
}

// sure is a p-value that chance seldom gives, however many models are audited.
const sure = 3e-5

// shuffle judges the scores made from mirrored prices against their own labels, which catches a model that reads
// ahead in what it is given, and against the true labels, which catches one that knows them by some other way.
func (s subject) shuffle(shuffled *runfolder.Run) (Result, string) {
	if slices.ContainsFunc(s.base.Config.Sources(s.name), config.Model.Outside) {
		return Skipped, "outside scores cannot be made again"
	}
	against := *shuffled
	against.Predictions.Labels = s.base.Predictions.Labels
	own, truth := shuffled.Outcomes(s.in(shuffled), s.tested()).AUC(), against.Outcomes(s.in(shuffled), s.tested()).AUC()
	// The sizes of moves survive the mirroring, and on real markets they say a little about direction.
	const slight = 0.52
	switch {
	case !own.Value.Defined():
		return Skipped, "it has no AUC"
	case own.Above(0.5) < sure:
		return Leak, fmt.Sprintf("with every move's direction drawn at random it still has an AUC of %.3f; it sees the bars that it predicts", own.Value)
	case truth.Above(0.5) < sure && truth.Value > slight:
		return Leak, fmt.Sprintf("shown only shuffled prices, it has an AUC of %.3f on the true labels; it gets them from somewhere else", truth.Value)
	}
	return Pass, fmt.Sprintf("the AUC went from %.3f to %.3f", s.base.Summary.Models[s.in(s.base)].Value.All.AUC, own.Value)
}

// delay cannot prove a leak, since a true edge may last only one bar.
func (s subject) delay() (Result, string) {
	grid, c := s.base.Predictions.Grid, s.base.Config
	delayed := *s.base
	delayed.Calls = make([][]runfolder.Call, len(s.base.Calls))
	for _, call := range s.base.Calls[s.in(s.base)] {
		if row, ok := grid.Row(int(grid.Symbols[call.Row]), int(grid.Steps[call.Row])+1); ok {
			delayed.Calls[s.in(s.base)] = append(delayed.Calls[s.in(s.base)], runfolder.Call{Row: int32(row), Side: call.Side})
		}
	}
	mean := func(run *runfolder.Run) stats.Estimate {
		bps, steps := run.Earned(s.in(run), s.tested())
		return stats.Mean(bps, steps, c.Label.Horizon)
	}
	prompt, late := mean(s.base), mean(&delayed)
	if !prompt.Value.Defined() || !late.Value.Defined() {
		return Skipped, "it made too few calls"
	}
	detail := fmt.Sprintf("%.1f bp a call becomes %.1f a bar later", prompt.Value, late.Value)
	if prompt.Z(0) > 2 && late.Value < prompt.Value/4 {
		return Warning, detail + "; the profit needs prompt fills, and would look the same if the scores were dated a bar early"
	}
	return Pass, detail
}

// plausible is the only check on what comes from the user's files, which cannot be made again from altered prices.
func (s subject) plausible() (Result, string) {
	const unusual = 0.58
	run := s.base
	all, fromFiles := run.Summary.Models[s.in(run)].Value.All, run.Config.FromFiles(s.name)
	// Scores may know the return that is traded, and not the one that is labelled.
	if timing := run.Config.Execution.Timing; timing != run.Config.Label.Timing && fromFiles {
		traded, label := *run, run.Config.Label
		label.Timing = timing
		traded.Predictions.Labels = dataset.NewLabels(run.Predictions.Grid, label, run.Config.Seed)
		if other := traded.Outcomes(s.in(run), s.tested()).Classify(); other.AUC > all.AUC {
			all = other
		}
	}
	detail := fmt.Sprintf("the AUC is %.3f", all.AUC)
	switch {
	case !all.AUC.Defined():
		return Skipped, "it has no AUC"
	case fromFiles && evidence.TooGood(all):
		return Leak, detail + ", far beyond any known model of prices; check that each value is dated at the close when it was known"
	case all.AUC > unusual && all.P < sure && !run.Market.Synthetic:
		return Warning, detail + ", where sound models of daily prices reach about 0.52"
	}
	return Pass, detail
}
