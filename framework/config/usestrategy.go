package config

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// NewStrategy builds any strategy that a config names: a built-in one, the program's own, or a plugin's.
func (r Registry) NewStrategy(ctx context.Context, p Part[portfolio.Limits]) (framework.Strategy, error) {
	parts, err := r.StrategiesFor(ctx, p.Use)
	if err != nil {
		return nil, err
	}
	return parts.New(p.Use, p.Params)
}

// StrategiesFor returns the strategies among which to look for a `use`. For FAMILY/NAME they are that plugin's,
// each under its full name.
func (r Registry) StrategiesFor(ctx context.Context, use string) (parts part.Set[framework.Strategy], _ error) {
	if !r.isServed(use) || r.StrategyHost == nil {
		return r.Strategies, nil
	}
	family, _, _ := strings.Cut(use, "/")
	specs, err := r.StrategyHost.Strategies(ctx, family)
	for _, spec := range specs {
		name := spec.Name
		spec.Name = family + "/" + name
		build := func(params json.RawMessage) (framework.Strategy, error) {
			return r.StrategyHost.Strategy(ctx, family, name, params)
		}
		parts = append(parts, part.Part[framework.Strategy]{Spec: spec, New: build})
	}
	return parts, err
}

// isServed reports whether a strategy is a plugin's. A program may give one of its own a name with a slash.
func (r Registry) isServed(use string) bool {
	isOwn := func(p part.Part[framework.Strategy]) bool { return strings.EqualFold(p.Name, use) }
	return strings.Contains(use, "/") && !slices.ContainsFunc(r.Strategies, isOwn)
}

// useStrategy is usePart for any strategy.
func (d *Document) useStrategy(
	ctx context.Context, k key, value any, registry Registry,
) (Part[portfolio.Limits], framework.Strategy) {
	values, _ := value.(map[string]any)
	use, _ := scalarText(values["use"])
	unchecked := Part[portfolio.Limits]{Use: use, Harness: portfolio.DefaultLimits}
	if !registry.isServed(use) {
		return usePart(d, k, value, registry.Strategies, usualStrategy, portfolio.DefaultLimits)
	}
	if registry.StrategyHost == nil {
		return unchecked, nil
	}
	parts, err := registry.StrategiesFor(ctx, use)
	if err == nil {
		err = checkServed(parts, use)
	}
	if err != nil {
		d.problem(k.child("use"), "%v", err)
		return unchecked, nil
	}
	return usePart(d, k, value, parts, usualStrategy, portfolio.DefaultLimits)
}

// checkServed refuses a family with no strategies, and a parameter whose value would go to a limit instead.
func checkServed(parts part.Set[framework.Strategy], use string) error {
	if len(parts) == 0 {
		return framework.Inputf("the plugin of %s serves no strategy; bt plugin list shows what there is", use)
	}
	taken := append(paramNames(part.Params(portfolio.Limits{})), "use", "search")
	for _, p := range parts {
		for _, name := range paramNames(p.Params) {
			if strings.EqualFold(p.Name, use) && slices.Contains(taken, name) {
				return framework.Inputf("%s has a parameter %s, which is a setting of every strategy; "+
					"rename it in the plugin", use, name)
			}
		}
	}
	return nil
}
