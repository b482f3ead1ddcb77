package result

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// Attribution says where an account's return came from. Its returns are means, scaled to a year, so that they add up.
type Attribution struct {
	// Total is the sum of the Parts.
	Total Part `json:"total"`
	// Parts are market, groups, picks, hedge, costs and interest, less those that the run cannot have.
	Parts framework.Named[Part] `json:"parts"`
	// GroupedBy is the column that the Groups come from, if there is one.
	GroupedBy string                 `json:"grouped_by,omitempty"`
	Groups    framework.Named[Group] `json:"groups,omitempty"`
	// Factors and Risk are nil unless they were asked for, and could be measured.
	Factors *Regression `json:"factors,omitempty"`
	Risk    *Risk       `json:"risk,omitempty"`
}

// Part is one source of an account's return. Its Profit is in money.
type Part struct {
	Return Measured `json:"return"`
	Profit Figure   `json:"profit"`
}

// Group is what the symbols of one group, such as a sector, did for an account.
type Group struct {
	// Exposure is its mean net weight. Active is that less its share of the universe times the account's net weight.
	Exposure Figure `json:"exposure"`
	Active   Figure `json:"active"`
	// Return is all that its holdings made before costs, and the sum of the three that follow. Over all groups, Bet
	// and Picks add up to the parts groups and picks.
	Return Figure `json:"return"`
	Market Figure `json:"market"`
	Bet    Figure `json:"bet"`
	Picks  Figure `json:"picks"`
}

// Regression is the least-squares fit of an account's excess returns, after costs, on the returns of factors.
type Regression struct {
	// Periods counts the returns that were fitted, each of one day, week or month, as Frequency says.
	Periods   int                 `json:"periods"`
	Frequency framework.Frequency `json:"frequency"`
	Period    Period              `json:"period"`
	// Cover is the share of the test's bars that lie in those periods.
	Cover Figure `json:"cover"`
	// Excess is Alpha plus the factors' contributions.
	Excess   Figure                   `json:"excess"`
	Alpha    Measured                 `json:"alpha"`
	RSquared Figure                   `json:"r_squared"`
	Loadings framework.Named[Loading] `json:"loadings"`
	// Lags is that of Newey and West's errors, from which the intervals come.
	Lags int `json:"lags"`
}

// Loading is an account's exposure to one factor. Its Contribution is Beta times the factor's mean return.
type Loading struct {
	Beta         Measured `json:"beta"`
	Contribution Figure   `json:"contribution"`
}

// Risk sets the volatility that was forecast for an account's holdings against what they then did.
type Risk struct {
	// Bars counts those with holdings and a forecast. Forecast and Realised are yearly root mean squares over them.
	Bars     int    `json:"bars"`
	Forecast Figure `json:"forecast"`
	Realised Figure `json:"realised"`
	// Ratio is the root mean square of each return over its own forecast. Above 1, the risk was underestimated.
	Ratio Measured `json:"ratio"`
}

// Attributions yields each model's name and attribution, if the folder has them.
func (s *Summary) Attributions(yield func(string, *Attribution) bool) {
	for _, m := range s.Models {
		if m.Value.Attribution != nil && !yield(m.Name, m.Value.Attribution) {
			return
		}
	}
}

// PartNames lists the parts that any model's attribution has.
func (s *Summary) PartNames() (names []string) {
	for _, a := range s.Attributions {
		for _, part := range a.Parts {
			if !slices.Contains(names, part.Name) {
				names = append(names, part.Name)
			}
		}
	}
	return names
}
