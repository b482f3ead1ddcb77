package record

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

// Find takes a run's ID, or its folder. A folder need not be in the record, which may be nil.
func Find(ctx context.Context, r *Record, name string) (*Entry, error) {
	if id, err := strconv.ParseUint(name, 10, 64); err == nil && r != nil {
		if e, err := r.Entry(id); e != nil || err != nil {
			return e, err
		}
	}
	e, err := readFolder(ctx, name)
	if err != nil {
		return nil, framework.Inputf("%s is neither an id that bt runs lists, nor a run's folder: %w", name, err)
	}
	if r == nil {
		return e, nil
	}
	runs, err := r.Runs()
	for _, run := range runs {
		if run.Out == e.Out && reflect.DeepEqual(run.Inputs, e.Inputs) {
			return r.Entry(run.ID)
		}
	}
	return e, err
}

// readFolder gives what a folder can tell, which is all but the hashes of its symbols.
func readFolder(ctx context.Context, dir string) (*Entry, error) {
	text, err := os.ReadFile(filepath.Join(dir, "summary.json"))
	if err != nil {
		return nil, err
	}
	var s result.Summary
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, fmt.Errorf("its summary.json is damaged: %w", err)
	}
	e := &Entry{Run: Run{Name: s.Name, Market: s.Data.Name, Test: s.Data.Period}}
	e.Conclude(&s)
	if s.Inputs != nil {
		e.Inputs = *s.Inputs
	}
	e.Out, _ = filepath.Abs(dir) // It has just been read.
	e.Config, err = os.ReadFile(filepath.Join(dir, "config.yaml"))
	if err != nil || len(s.Folds) == 0 || len(s.Models) == 0 {
		return e, err
	}
	e.Kind = Backtest
	e.BarsPerYear = s.Data.BarsPerYear
	e.Test[0] = s.Folds[0].Start
	e.Accounts, err = readEquity(ctx, filepath.Join(dir, "equity.csv"))
	return e, err
}

// Conclude takes a run's verdict from its summary.
func (run *Run) Conclude(s *result.Summary) {
	run.Verdict, run.Model = s.Verdict.Level, s.Verdict.Model
	run.Trials, run.Looks = s.Trials, s.Looks
	run.Sharpe = result.Undefined()
	if model, found := s.Models.Get(run.Model); found {
		run.Sharpe = model.Portfolio.Sharpe
	}
}

func readEquity(ctx context.Context, path string) (accounts framework.Named[stats.Daily], _ error) {
	reader, err := tabular.NewReader([]tabular.Column{
		{Name: "date", Kind: tabular.Time, Required: true},
		{Name: "model", Kind: tabular.Text, Required: true},
		{Name: "equity", Kind: tabular.Number, Required: true},
	}, tabular.Format{})
	if err != nil {
		return nil, err
	}
	table, err := reader.ReadFile(ctx, path)
	if err != nil {
		return nil, err
	}
	models, names := table.Texts(1)
	times := make([][]framework.Time, len(names))
	equities := make([][]float64, len(names))
	for row, model := range models {
		times[model] = append(times[model], table.Times(0)[row])
		equities[model] = append(equities[model], table.Numbers(2)[row])
	}
	for i, name := range names {
		if len(times[i]) > 0 {
			account := stats.Account{Capital: equities[i][0], Equity: equities[i]}
			accounts.Add(name, stats.DailyOf(times[i][1:], account.Returns()))
		}
	}
	return accounts, nil
}
