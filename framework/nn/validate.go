package nn

import (
	"context"

	"github.com/candlebench/candlebench/framework"
)

// validator measures a net on the validation examples.
type validator struct {
	*scorer
	examples framework.Examples
	targets  []float32
	margins  []float64
	labelled labelled
}

func newValidator(s *scorer, examples framework.Examples) *validator {
	return &validator{
		scorer: s, examples: examples, targets: s.units.targets(examples), margins: make([]float64, examples.Len()),
	}
}

// measure gives the mean loss, and what early stopping is to minimise.
func (v *validator) measure(ctx context.Context) (loss, fault float64, _ error) {
	if err := v.run(ctx, v.examples.Samples, v.margins, func([]float64) {}); err != nil {
		return 0, 0, err
	}
	count := 0
	add := func(from, to int) {
		weights := v.examples.Weights
		if weights != nil {
			weights = weights[from:to]
		}
		v.labelled.pick(v.margins[from:to], v.targets[from:to], weights)
		loss += v.net.sum(v.labelled)
		count += len(v.labelled.rows)
	}
	if v.net.loss() == correlationLoss {
		for from, to := range v.examples.Dates {
			add(from, to)
		}
	} else {
		add(0, v.examples.Len())
	}
	loss /= float64(max(1, count))
	return loss, v.net.StopBy.Fault(loss, v.examples, v.margins), nil
}
