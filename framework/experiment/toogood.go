package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/judge/evidence"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// findTooGood marks each model that rests on the user's files, if its columns, scores or calls cannot be believed.
func (e *evaluator) findTooGood(ctx context.Context, models []*evaluated) error {
	rows := e.grid.Rows(e.tested)
	steps := e.grid.Steps[rows.From:rows.To]
	symbols := e.grid.Symbols[rows.From:rows.To]
	longer := map[int]*dataset.Labels{}
	over := func(horizon int, test func(returns []float64, horizon int) (string, bool)) string {
		if longer[horizon] == nil {
			label := dataset.Label{Horizon: horizon, Timing: framework.SameClose}
			longer[horizon] = dataset.NewLabels(e.grid, label, e.config.Seed)
		}
		if why, found := test(longer[horizon].Returns[rows.From:rows.To], horizon); found {
			return fmt.Sprintf("over %d bars, %s", horizon, why)
		}
		return ""
	}
	// A leak may know the return that is labelled, the one that is traded, or a longer one of which those are a part.
	onAny := func(by *evaluator, test func(returns []float64, horizon int) (string, bool)) string {
		for _, labels := range []*dataset.Labels{e.labels, by.traded} {
			if why, found := test(labels.Returns[rows.From:rows.To], labels.Horizon); found {
				return why
			}
		}
		return cmp.Or(over(10, test), over(63, test))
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
		why := onAny(e, func(returns []float64, horizon int) (string, bool) {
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
		if m.by.setup.Traits.Literal {
			zeroUnlisted(scores, steps)
		}
		sides := make([]int8, rows.Len())
		for _, call := range m.calls {
			sides[int(call.Row)-rows.From] = call.Side
		}
		var reasons []string
		for _, name := range fields {
			reasons = append(reasons, columns[name])
		}
		reasons = append(reasons,
			onAny(m.by, func(returns []float64, horizon int) (string, bool) {
				return evidence.Implausible(scores, returns, steps, horizon)
			}),
			onAny(m.by, func(returns []float64, horizon int) (string, bool) {
				return evidence.ImplausibleCalls(sides, returns, steps, horizon)
			}),
		)
		if fresh, spacing := onChanges(scores, steps, symbols); spacing > m.by.traded.Horizon {
			reasons = append(reasons, over(spacing, func(returns []float64, horizon int) (string, bool) {
				return evidence.Implausible(fresh, returns, steps, horizon)
			}))
		}
		if why := cmp.Or(reasons...); why != "" {
			m.tooGood = why +
				", far beyond any known model of prices; check that each value is dated at the close when it was known"
		}
	}
	return nil
}

// zeroUnlisted gives a weight of 0 to each symbol that a step with weights leaves out.
func zeroUnlisted(weights []float64, steps []int32) {
	listed := map[int32]bool{}
	for i, weight := range weights {
		if !math.IsNaN(weight) {
			listed[steps[i]] = true
		}
	}
	for i, weight := range weights {
		if math.IsNaN(weight) && listed[steps[i]] {
			weights[i] = 0
		}
	}
}

// onChanges keeps the scores of the steps on which any changes, and gives the median time between those. A file
// that repeats a month's scores every day is then judged as one with a row a month.
func onChanges(scores []float64, steps, symbols []int32) (fresh []float64, spacing int) {
	last := map[int32]float64{}
	var changes []int32
	for i, score := range scores {
		if math.IsNaN(score) {
			continue
		}
		if before, seen := last[symbols[i]]; seen && before != score {
			changes = append(changes, steps[i])
		}
		last[symbols[i]] = score
	}
	changes = slices.Compact(changes)
	var gaps []float64
	for i := 1; i < len(changes); i++ {
		gaps = append(gaps, float64(changes[i]-changes[i-1]))
	}
	if gaps == nil {
		return nil, 0
	}
	fresh = slices.Clone(scores)
	for i, step := range steps {
		if _, changed := slices.BinarySearch(changes, step); !changed {
			fresh[i] = math.NaN()
		}
	}
	return fresh, int(stats.Quantile(gaps, 0.5))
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
