package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/judge/evidence"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// findTooGood marks each model that rests on the user's files, if its columns, scores or calls cannot be believed.
func (e *evaluator) findTooGood(ctx context.Context, models []*evaluated) error {
	rows := e.grid.Rows(e.tested)
	steps := e.grid.Steps[rows.From:rows.To]
	symbols := e.grid.Symbols[rows.From:rows.To]
	// A leak may know the return that is labelled, or the one that is traded.
	onEither := func(by *evaluator, test func(returns []float64, horizon int) (string, bool)) string {
		for _, labels := range []*dataset.Labels{e.labels, by.traded} {
			if why, found := test(labels.Returns[rows.From:rows.To], labels.Horizon); found {
				return why
			}
		}
		return ""
	}
	columns := map[string]string{}
	var inputs []formula.Formula
	for _, m := range models {
		inputs = append(inputs, e.inputsOf(m).Values()...)
	}
	for _, name := range usersFields(inputs...) {
		values, categories, err := e.byRow(ctx, name, formula.Field(name))
		if err != nil {
			return err
		}
		if categories != nil {
			continue
		}
		why := onEither(e, func(returns []float64, horizon int) (string, bool) {
			return evidence.ImplausibleColumn(values[rows.From:rows.To], returns, steps, symbols, horizon)
		})
		if why != "" {
			columns[name] = fmt.Sprintf("the column %q knows too much: %s", name, why)
		}
	}

	for _, m := range models {
		fields := usersFields(e.inputsOf(m).Values()...)
		if len(fields) == 0 && !slices.ContainsFunc(e.Data.config.Sources(m.Name), config.Model.Outside) {
			continue
		}
		scores := slices.Clone(m.Test.Within(rows).Scores)
		floats.AddConst(-m.Output.Neutral(), scores)
		sides := make([]int8, rows.Len())
		for _, call := range m.calls {
			sides[int(call.Row)-rows.From] = call.Side
		}
		var reasons []string
		for _, name := range fields {
			reasons = append(reasons, columns[name])
		}
		reasons = append(reasons,
			onEither(m.by, func(returns []float64, horizon int) (string, bool) {
				return evidence.Implausible(scores, returns, steps, horizon)
			}),
			onEither(m.by, func(returns []float64, horizon int) (string, bool) {
				return evidence.ImplausibleCalls(sides, returns, steps, horizon)
			}),
		)
		if why := cmp.Or(reasons...); why != "" {
			m.tooGood = why +
				", far beyond any known model of prices; check that each value is dated at the close when it was known"
		}
	}
	return nil
}

// findHindsight marks each model that has a formula which knows what symbols will do well.
func (e *evaluator) findHindsight(ctx context.Context, models []*evaluated) error {
	found := map[formula.ID]string{}
	for _, m := range models {
		inputs := e.inputsOf(m)
		untried := slices.DeleteFunc(slices.Clone(inputs), func(entry framework.Entry[formula.Formula]) bool {
			_, tried := found[entry.Value.ID()]
			return tried
		})
		reasons, err := e.hindsight(ctx, untried)
		if err != nil {
			return err
		}
		for i, entry := range untried {
			found[entry.Value.ID()] = reasons[i]
		}
		for _, entry := range inputs {
			m.hindsight = cmp.Or(m.hindsight, found[entry.Value.ID()])
		}
	}
	return nil
}

// inputsOf lists the formulas that a model's account rests on.
func (e *evaluator) inputsOf(m *evaluated) named {
	return slices.Concat(e.Data.config.InputsOf(m.Name), m.by.read)
}
