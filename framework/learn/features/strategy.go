package features

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// StrategyInputs compiles some groups, then the config's if a strategy asks for them, and then its own formulas.
func (s Settings) StrategyInputs(
	traits framework.Traits, groups ...string,
) (read framework.Named[formula.Formula], _ error) {
	if traits.Groups {
		groups = slices.Concat(groups, s.Groups)
	}
	for _, name := range groups {
		group, err := s.Scope.Group(name)
		if err != nil {
			return nil, framework.Inputf("strategy: the group %s: %w", name, err)
		}
		if !slices.Contains(slices.Concat(read.Names(), traits.Formulas.Names()), name) {
			read.Add(name, group)
		}
	}
	for _, entry := range traits.Formulas {
		f, err := s.Scope.With(traits.Formulas).Named(entry.Name, false)
		if err != nil {
			return nil, framework.Inputf("strategy: its formula %s: %w", entry.Name, err)
		}
		read.Add(entry.Name, f)
	}
	return read, nil
}
