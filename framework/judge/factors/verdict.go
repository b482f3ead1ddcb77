package factors

import (
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/evidence"
	"github.com/candlebench/candlebench/framework/result"
)

// bestRankIC is the most that is believed of an honest factor.
const bestRankIC = 0.3

// tooGood says why a significant factor cannot be believed, or is "". Only the user's data can leak: a formula of
// prices cannot read ahead.
func (s *study) tooGood(factor Factor, found result.Factor) string {
	if !factor.FromFiles || !found.Significant {
		return ""
	}
	for _, test := range found.Tests {
		ic := test.RankIC
		if ic.Interval[0] > bestRankIC || ic.Interval[1] < -bestRankIC || max(ic.Value, -ic.Value) > 0.99 {
			return fmt.Sprintf("its rank IC over %s is %.2f", framework.Count(test.Horizon, "bar"), ic.Value)
		}
	}
	values := make([]float64, s.rows())
	for row := range values {
		values[row] = float64(factor.Values[row*factor.Stride])
	}
	return s.Implausible(values)
}

// Implausible says how a value for each studied row knows too much of later returns, or is "".
func (in Input) Implausible(values []float64) string {
	for _, horizon := range in.Horizons {
		why, leaks := evidence.ImplausibleColumn(values, horizon.Returns, in.Grid.Steps, in.Grid.Symbols, horizon.Bars)
		if leaks {
			return why
		}
	}
	return ""
}

// Judge sums up a study. Flattered says that its fills, its universe or its data could not be had.
func Judge(s *result.FactorStudy, flattered bool) result.Verdict {
	var tested, significant, tooGood int
	clusters := map[string]bool{}
	for _, f := range s.Factors {
		if f.Untested == "" {
			tested++
		}
		switch {
		case f.TooGood != "":
			tooGood++
		case f.Significant:
			significant++
			clusters[f.Cluster] = true
		}
	}
	if tested == 0 {
		return result.Verdict{Level: result.TooShort, Headline: "No factor could be tested."}
	}
	of := framework.Count(tested, "factor")
	v := result.Verdict{
		Level:    result.NoEdge,
		Headline: fmt.Sprintf("No factor foretells returns beyond luck, of %s tested.", framework.Commas(tested)),
		Detail: fmt.Sprintf("That allows for %s, in either direction, but not for any tried in other studies.",
			framework.Count(s.Tests, "test")),
	}
	if significant > 0 {
		v.Level = result.Found
		v.Headline = fmt.Sprintf("Significant: %s of %s, in %s.",
			framework.Commas(significant), of, framework.Count(len(clusters), "cluster"))
		v.Detail += " It does not show that a factor pays its costs."
	}
	if significant > 0 && flattered {
		v.Level = result.Flattered
		v.Detail += " See the caveats for what may flatter it."
	}
	if tooGood > 0 {
		first := s.Factors[slices.IndexFunc(s.Factors, func(f result.Factor) bool { return f.TooGood != "" })]
		if significant > 0 {
			v.Detail = v.Headline + " " + v.Detail
		}
		v.Level = result.Flattered
		v.Headline = fmt.Sprintf("Too good to be true: %s of %s, led by %s.", framework.Commas(tooGood), of, first.Name)
	}
	return v
}
