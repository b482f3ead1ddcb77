package features

import (
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// Compiled is the formulas of a features section.
type Compiled struct {
	// Raw has every channel but the prices, before any scaling.
	Raw framework.Named[formula.Formula]
	// Extras has the groups, and then the extras.
	Extras framework.Named[formula.Formula]
	// shown has the channels as a table holds them.
	shown []formula.Formula
}

// All lists the channels' formulas and the extras'.
func (c Compiled) All() framework.Named[formula.Formula] { return slices.Concat(c.Raw, c.Extras) }

// clipped keeps one wild value from swamping a net.
const clipped = "IfMissing(Clip(x, -5, 5), 0)"

// standardised uses the mean and standard deviation of the whole universe's values so far. They are gathered day by
// day along the universe's index, by Welford's method.
var standardised = []string{
	"today = IfMissing(CSCount(x), 0)",
	"count = Sum(today, 0)",
	"mean = Sum(CSSum(x), 0) / count",
	"within = IfMissing(CSStd(x) ** 2 * (today - 1), 0)",
	"between = IfMissing(today * (CSMean(x) - Ref(mean, 1)) * (CSMean(x) - mean), 0)",
	"spread = Sqrt(Sum(within + between, 0) / count)",
	"(x - Universe(mean)) / Universe(If(spread > 1e-12 * Abs(mean), spread, NaN))",
}

// Names returns the scope of the section's formulas.
func (s Settings) Names() *formula.Scope { return s.Scope.With(s.Formulas) }

// Compile needs settings that Validate accepts.
func (s Settings) Compile() (Compiled, error) {
	var c Compiled
	add := func(name string, raw, shown formula.Formula) {
		c.Raw.Add(name, raw)
		c.shown = append(c.shown, shown)
	}
	for _, name := range s.Add {
		indicator := formula.Must(name).Then(clipped)
		add(name, indicator, indicator)
	}
	for _, name := range s.Columns {
		column := formula.Field(name)
		add(name, column, column.Then(standardised...).Then(clipped))
	}
	scope := s.Names()
	for _, name := range s.Ranks {
		of, err := s.rankedBy(name)
		if err != nil {
			return c, fmt.Errorf("ranks: %w", err)
		}
		rank := of.Then("CSRankNorm(x)")
		add(name+"-rank", rank, rank.Then(clipped))
	}
	for _, name := range s.formulaChannels() {
		f, err := scope.Named(name, false)
		if err != nil {
			return c, fmt.Errorf("formulas.%s: %w", name, err)
		}
		add(name, f, f)
	}
	for _, name := range s.Groups {
		group, err := scope.Group(name)
		if err != nil {
			return c, fmt.Errorf("groups: %w", err)
		}
		c.Extras.Add(name, group)
	}
	for _, extra := range s.Extras {
		f, err := scope.Compile(extra.Value)
		if err != nil {
			return c, fmt.Errorf("extras.%s: %w", extra.Name, err)
		}
		c.Extras.Add(extra.Name, f)
	}
	return c, nil
}

// Lookback is the most bars that a channel or an extra reads before its own, or formula.Unlimited.
func (s Settings) Lookback() (bars int) {
	compiled, _ := s.Compile() // A config reports its errors.
	for _, entry := range compiled.All() {
		bars = max(bars, entry.Value.Back())
	}
	return bars
}

func (s Settings) rankedBy(name string) (formula.Formula, error) {
	if slices.Contains(s.Columns, name) {
		return formula.Field(name), nil
	}
	return s.Names().Compile(name)
}
