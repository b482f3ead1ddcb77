package config

import "github.com/candlebench/candlebench/framework/data/market"

// Attribution is what a run's returns are attributed to, besides the market.
type Attribution struct {
	Group   string               `json:"group,omitempty" help:"a column such as the sector; by default the first of features.groups"`
	Factors []market.ReturnsFile `json:"factors,omitempty" help:"tables of factors' returns by date"`
	Risk    bool                 `json:"risk" help:"set the forecast risk of the holdings against what followed"`
}

// Asked reports whether anything is set.
func (a Attribution) Asked() bool { return a.Group != "" || len(a.Factors) > 0 || a.Risk }
