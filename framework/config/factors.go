package config

import (
	"fmt"
	"slices"
)

// Factors is the config's factors section, which only bt factors reads.
type Factors struct {
	Horizons  []int   `json:"horizons" min:"1" max:"260" help:"the bars over which returns are measured"`
	Quantiles int     `json:"quantiles" min:"2" max:"20" help:"how many equal parts each day's symbols are sorted into"`
	Within    string  `json:"within" help:"the group within which factors are also studied, or none; by default the first of features.groups"`
	Alike     float64 `json:"alike" above:"0" max:"1" help:"the correlation of ranks, of either sign, that puts two factors in one cluster"`
	AllDates  bool    `json:"all_dates,omitempty" help:"study the dates from split.test_from on too, as --all-dates does"`
}

const maxHorizons = 8

// Validate implements part.Validator.
func (f Factors) Validate() error {
	if len(f.Horizons) == 0 || len(f.Horizons) > maxHorizons {
		return fmt.Errorf("horizons lists %d; give from 1 to %d", len(f.Horizons), maxHorizons)
	}
	for i, horizon := range f.Horizons {
		if slices.Index(f.Horizons, horizon) < i {
			return fmt.Errorf("horizons has %d twice; list it once", horizon)
		}
	}
	return nil
}
