package experiment

import (
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// following returns a simulation with another strategy, and the formulas which that reads. It refuses one that the
// market has no data for.
func (d *Data) following(
	ctx context.Context, setup portfolio.Setup, part config.Part[portfolio.Limits],
) (portfolio.Setup, named, error) {
	setup.Limits = part.Harness
	setup.LongOnly = setup.LongOnly || setup.NeverShorts()
	setup.NewStrategy = func() (framework.Strategy, error) { return d.NewStrategy(ctx, part) }
	strategy, err := setup.NewStrategy()
	if err != nil {
		return setup, nil, err
	}
	setup.Traits = framework.TraitsOf(strategy)
	switch {
	case setup.OwnHold != nil:
		setup.Horizon = *setup.OwnHold
	case setup.Hold != nil:
		setup.Horizon = *setup.Hold
	case setup.Traits.Whole:
		setup.Horizon = 1
	default:
		setup.Horizon = setup.Foreseen
	}
	read, err := d.config.Features.StrategyInputs(setup.Traits, setup.Groups()...)
	if err == nil {
		setup.Inputs, err = d.fieldsOf(ctx, read)
	}
	if err != nil {
		return setup, nil, err
	}
	return setup, withPrefix("strategy: ", read), setup.Check()
}

func (d *Data) fieldsOf(ctx context.Context, formulas named) (fields framework.Named[framework.Field], _ error) {
	if len(formulas) == 0 {
		return nil, nil
	}
	engine, err := d.inputs.engine(ctx, withPrefix("strategy: ", formulas), true)
	if err != nil {
		return nil, err
	}
	cells, err := engine.Values(ctx, finite(formulas)...)
	for i, entry := range formulas {
		fields.Add(entry.Name, framework.Field{
			Categories: engine.Categories(entry.Value),
			Values:     engine.BySymbol(cells[i]),
		})
	}
	return fields, err
}
