package protocol

import (
	"fmt"

	"github.com/candlebench/candlebench/framework"
)

// NewStrategyInfo describes a strategy.
func NewStrategyInfo(s framework.Spec) *StrategyInfo {
	return &StrategyInfo{Name: s.Name, Help: s.Help, Params: each(s.Params, newParam)}
}

// DecodeStrategies reverses NewStrategyInfo for each strategy.
func (d *DescribeReply) DecodeStrategies() []framework.Spec {
	return each(d.Strategies, func(s *StrategyInfo) framework.Spec {
		return framework.Spec{Name: s.Name, Help: s.Help, Params: each(s.Params, (*Param).decode)}
	})
}

// NewTraits describes traits.
func NewTraits(t framework.Traits) *Traits {
	formulas := each(t.Formulas, func(f framework.Entry[string]) *Formula {
		return &Formula{Name: validText(f.Name), Text: validText(f.Value)}
	})
	return &Traits{
		Additive: t.Additive, Ranking: t.Ranking, Whole: t.Whole, LongOnly: t.LongOnly, Literal: t.Literal,
		MaxWeight: t.MaxWeight, Groups: t.Groups, Formulas: formulas,
	}
}

// Decode reverses NewTraits. Any plugin is Slow, since each decision is a round trip.
func (t *Traits) Decode() framework.Traits {
	formulas := each(t.Formulas, func(f *Formula) framework.Entry[string] {
		return framework.Entry[string]{Name: f.Name, Value: f.Text}
	})
	return framework.Traits{
		Additive: t.Additive, Ranking: t.Ranking, Whole: t.Whole, LongOnly: t.LongOnly, Literal: t.Literal,
		MaxWeight: t.MaxWeight, Groups: t.Groups, Formulas: formulas, Slow: true,
	}
}

// PutWeights adds the symbols of some weights, and their sizes.
func (p *PayloadBuilder) PutWeights(weights []framework.Weight) (symbols, sizes *Array) {
	numbers := make([]int32, len(weights))
	values := make([]float64, len(weights))
	for i, w := range weights {
		numbers[i] = int32(w.Symbol)
		if int(numbers[i]) != w.Symbol { // It must not wrap round to a real symbol.
			numbers[i] = -1
		}
		values[i] = w.Weight
	}
	return Put(p, numbers), Put(p, values)
}

// Weights reverses PutWeights, and appends to dst.
func (p *Payload) Weights(symbols, sizes *Array, dst []framework.Weight) []framework.Weight {
	numbers := View[int32](p, symbols)
	values := View[float64](p, sizes)
	if len(numbers) != len(values) {
		p.err = fmt.Errorf("there are %d weights for %d symbols", len(values), len(numbers))
		return dst
	}
	for i, number := range numbers {
		dst = append(dst, framework.Weight{Symbol: int(number), Weight: values[i]})
	}
	return dst
}
