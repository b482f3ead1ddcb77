// Package audit runs a config again on altered prices, to find look-ahead in its cleaning, models, strategy
// or scores.
package audit

import (
	"context"
	"fmt"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result"
)

// Report is an audit's summary.json.
type Report struct {
	result.Header
	Checks []Check         `json:"checks"`
	Leaks  int             `json:"leaks"`
	Failed result.Failures `json:"failed,omitempty"`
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
// Prices are altered as they come from the files, so that cleaning is tested too.
func Run(ctx context.Context, data *experiment.Data) (*Report, error) {
	// A split that cannot be audited must not waste the time that training takes.
	if _, err := data.TestFrom(); err != nil && data.Config().Learns() {
		return nil, err
	}
	data = data.Unrecorded()
	base, err := data.Run(ctx, experiment.Transfer{})
	if err != nil {
		return nil, err
	}
	seed := framework.Seed(data.Config().Seed, "audit")
	cut := cutOf(base)
	scrambled, err := runScrambled(ctx, data.Labelled("Scrambled"), cut, seed)
	if err != nil {
		return nil, err
	}
	shuffled, err := runAltered(ctx, data.Labelled("Shuffled"), mirror(seed))
	if err != nil {
		return nil, err
	}
	barChange := changedBar(base.Market, scrambled.Market, cut)

	report := &Report{Header: base.Summary.Header, Checks: []Check{}}
	for _, run := range []*experiment.Result{base, scrambled, shuffled} {
		for _, failed := range run.Summary.Failed {
			if _, listed := report.Failed.Get(failed.Name); !listed {
				report.Failed = append(report.Failed, failed)
			}
		}
	}
	for _, failed := range report.Failed {
		if strings.Contains(failed.Value, experiment.ErrNotIndependent.Error()) {
			const detail = "its scores depend on the other samples that it is given"
			report.add(failed.Name, "independence", outcome{Leak, detail})
		}
	}
	for _, model := range base.Summary.Models {
		if _, failed := report.Failed.Get(model.Name); failed {
			continue
		}
		s := subject{model.Name, base}
		report.add(s.name, "scrambled future", s.future(scrambled, cut, barChange))
		report.add(s.name, "shuffled labels", s.shuffle(shuffled))
		report.add(s.name, "delayed fill", s.delay())
		report.add(s.name, "too good", s.plausible())
	}
	return report, nil
}

// outcome is how a check came out, and why.
type outcome struct {
	result Result
	detail string
}

func (r *Report) add(model, check string, o outcome) {
	r.Checks = append(r.Checks, Check{Model: model, Name: check, Result: o.result, Detail: o.detail})
	if o.result == Leak {
		r.Leaks++
	}
}

func runAltered(ctx context.Context, data *experiment.Data, alter alteration) (*experiment.Result, error) {
	altered, err := data.Altered(ctx, alter)
	if err != nil {
		return nil, err
	}
	return altered.Run(ctx, experiment.Transfer{})
}

// runScrambled spares the symbols whose earlier volumes alone would change. Where files restate volumes for later
// splits, undoing that needs those splits, and scrambling can hide or invent one.
func runScrambled(
	ctx context.Context, data *experiment.Data, cut framework.Time, seed uint64,
) (*experiment.Result, error) {
	alter := scramble(cut, seed)
	altered, err := data.Altered(ctx, alter)
	if err != nil {
		return nil, err
	}
	spared := restatedDifferently(data.Market(), altered.Market(), cut)
	if len(spared) == 0 {
		return altered.Run(ctx, experiment.Transfer{})
	}
	data.Observer.Warn(fmt.Sprintf("left %s as in the files, since later splits decide the earlier volumes",
		framework.Count(len(spared), "symbol")))
	return runAltered(ctx, data, func(symbol string, bars []framework.Bar) {
		if !spared[symbol] {
			alter(symbol, bars)
		}
	})
}

// cutOf is the time after which prices are scrambled: half way through the middle fold. It lies inside a fold, since
// a model is shown no bar of a later one anyway.
func cutOf(run *experiment.Result) framework.Time {
	test := run.Summary.Folds[(len(run.Summary.Folds)-1)/2].Test
	return run.Market.Calendar[(run.Market.StepAt(test[0])+run.Market.StepAt(test[1]))/2]
}
