package result

import (
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// FactorStudy is the summary.json of a study of factors.
type FactorStudy struct {
	Header
	Verdict Verdict `json:"verdict"`
	// Studied holds every signal and every return. TestFrom is the first date held out, or nil if none is.
	Studied  Period           `json:"studied"`
	TestFrom *framework.Time  `json:"test_from"`
	Timing   framework.Timing `json:"timing"`
	Horizons []int            `json:"horizons"`
	Years    []int            `json:"years"`
	// Within names the group within which each factor is also studied, if any.
	Within string `json:"within,omitempty"`
	// Backtest is the lines of a config that trades the strongest factor on the dates held out, if any are.
	Backtest []string `json:"backtest,omitempty"`
	// Tests counts the p-values that the correction allows for.
	Tests int `json:"tests"`
	// Factors come with the strongest evidence first.
	Factors []Factor `json:"factors"`
}

// BacktestAdvice introduces a study's Backtest.
const BacktestAdvice = "To backtest on dates that this study did not see, save this as a second config, " +
	"and give bt run both:"

// Factor is what was found of one factor.
type Factor struct {
	Name string `json:"name"`
	// Coverage is the share of the universe's bars that have a value.
	Coverage Figure `json:"coverage"`
	// Significant says that one of its tests is.
	Significant bool `json:"significant"`
	// Untested says why it has no p-value, and TooGood why it cannot be believed.
	Untested string `json:"untested,omitempty"`
	TooGood  string `json:"too_good,omitempty"`
	// Hindsight says how a significant one may know which symbols will do well.
	Hindsight string `json:"hindsight,omitempty"`
	// Cluster names the strongest factor of those that say the same thing, and Correlation is its ranks' with that.
	Cluster     string `json:"cluster"`
	Correlation Figure `json:"correlation"`
	// Tests has an entry for each horizon, and then for each again within groups.
	Tests []FactorTest `json:"tests"`
}

// FactorTest is one factor at one horizon, across the universe or within groups.
type FactorTest struct {
	Horizon int  `json:"horizon"`
	Within  bool `json:"within"`
	// Dates counts those that have a rank IC.
	Dates int `json:"dates"`
	// IC and RankIC are means of each date's correlation, and their IRs are the means over the standard deviations.
	IC       Measured `json:"ic"`
	RankIC   Measured `json:"rank_ic"`
	ICIR     Figure   `json:"icir"`
	RankICIR Figure   `json:"rank_icir"`
	// ICByYear and RankICByYear go with the study's Years. A year with few dates has no figure.
	ICByYear     []Figure `json:"ic_by_year"`
	RankICByYear []Figure `json:"rank_ic_by_year"`
	// Quantiles has each one's return over the horizon, less the universe's or the group's, from the lowest values up.
	Quantiles []Figure `json:"quantiles_bps"`
	// Spread is the top quantile's return less the bottom's, and Turnover the share of each that a horizon replaces.
	Spread   Measured `json:"spread_bps"`
	Turnover Figure   `json:"turnover"`
	// BreakEven is the cost a side that would take all of the spread, traded in the direction of the rank IC.
	BreakEven Figure `json:"break_even_bps"`
	// Z is that of the weakest of the tests, on returns and on their ranks. P is two-sided.
	Z     Figure `json:"z"`
	P     Figure `json:"p"`
	PHolm Figure `json:"p_holm"`
}

// Significant reports whether luck is ruled out, with 5% for a false alarm anywhere in the study.
func (t FactorTest) Significant() bool { return t.PHolm < 0.05 }

// Strength orders tests by their evidence. It is -1 for one that has no p-value.
func (t FactorTest) Strength() float64 {
	if !t.Z.Defined() {
		return -1
	}
	return math.Abs(float64(t.Z))
}

// Best is the factor's test with the strongest evidence.
func (f Factor) Best() FactorTest {
	best := f.Tests[0]
	for _, test := range f.Tests {
		if test.Strength() > best.Strength() {
			best = test
		}
	}
	return best
}

// Finding says in a word or two what to make of the factor.
func (f Factor) Finding() string {
	switch {
	case f.TooGood != "":
		return "too good"
	case f.Hindsight != "":
		return "hindsight"
	case f.Untested != "":
		return "untested"
	case f.Significant:
		return "significant"
	}
	return "no evidence"
}

// Clusters groups the tested factors. The strongest cluster is first, as is the strongest factor of each.
func (s *FactorStudy) Clusters() (clusters [][]Factor) {
	places := map[string]int{}
	for _, f := range s.Factors {
		if f.Untested != "" {
			continue
		}
		place, found := places[f.Cluster]
		if !found {
			place = len(clusters)
			places[f.Cluster] = place
			clusters = append(clusters, nil)
		}
		clusters[place] = append(clusters[place], f)
	}
	return clusters
}

// Strongest chooses as many tested factors as fit on a screen, and says which they are in words that begin a sentence.
func (s *FactorStudy) Strongest() (shown []Factor, which string) {
	const most = 20
	tested := slices.DeleteFunc(slices.Clone(s.Factors), func(f Factor) bool { return f.Untested != "" })
	if len(tested) <= most {
		return tested, "Each factor"
	}
	clusters := s.Clusters()
	for _, cluster := range clusters[:min(len(clusters), most)] {
		shown = append(shown, cluster[0])
	}
	return shown, fmt.Sprintf("The leaders of the strongest %d of %s, each",
		len(shown), framework.Count(len(clusters), "cluster"))
}
