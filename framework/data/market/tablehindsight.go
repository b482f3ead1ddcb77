package market

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

var (
	codeWord    = regexp.MustCompile(`(?i)sector|industry|group|code|gics|naics|(^|_)(h?sic|icb|id$)`)
	unknownWord = regexp.MustCompile(`(?i)^(unknown|unclassified|unassigned|not classified|missing|delisted)$`)
)

// firstValue is NaN if there is none.
func firstValue(values []float64) float64 {
	if i := slices.IndexFunc(values, func(value float64) bool { return !math.IsNaN(value) }); i >= 0 {
		return values[i]
	}
	return missing
}

// areMeasures tells a number for each symbol from the codes of groups, which are whole, and shared or named as such.
func areMeasures(name string, values [][]float64) bool {
	distinct := map[float64]bool{}
	symbols, areWhole := 0, true
	for _, series := range values {
		if value := firstValue(series); !math.IsNaN(value) {
			symbols++
			distinct[value] = true
			areWhole = areWhole && value == math.Trunc(value)
		}
	}
	areCodes := areWhole && (2*len(distinct) <= symbols || codeWord.MatchString(name))
	return len(distinct) > 1 && !areCodes
}

// fates counts the symbols that end early or leave the universe, and the rest.
type fates struct{ leavers, stayers float64 }

func (f fates) plus(other fates) fates {
	return fates{f.leavers + other.leavers, f.stayers + other.stayers}
}

func fateOf(m *framework.Market, series *framework.Series) fates {
	// A download can be a few days late for some symbols.
	const lateness = 14 * framework.Day
	last := len(series.Bars) - 1
	for last >= 0 && series.Bars[last].Excluded {
		last--
	}
	if last < 0 {
		return fates{}
	}
	halted := series.Continues && last == len(series.Bars)-1
	if !halted && series.Bars[last].Time < m.Calendar[len(m.Calendar)-1]-lateness {
		return fates{leavers: 1}
	}
	return fates{stayers: 1}
}

// foretellsLeaving says so if the symbols that never have a value, or that start with a certain one, are those that
// leave, far more often than the rest. A table that was made from today's list of companies is like that.
func foretellsLeaving(m *framework.Market, field framework.Field) string {
	var all, lacking fates
	byValue := map[float64]fates{}
	for i := range m.Series {
		fate := fateOf(m, &m.Series[i])
		all = all.plus(fate)
		value := firstValue(field.Values[i])
		if math.IsNaN(value) || field.Categories != nil && unknownWord.MatchString(field.Categories[int(value)]) {
			lacking = lacking.plus(fate)
		} else {
			byValue[value] = byValue[value].plus(fate)
		}
	}
	foretells := func(some fates, leastShare, leastRatio float64) bool {
		share := some.leavers / all.leavers
		return share >= leastShare && share > leastRatio*some.stayers/all.stayers
	}
	explain := func(what string, some fates) string {
		return fmt.Sprintf("has %s for %.0f of the %.0f symbols that end early or leave the universe, "+
			"against %.0f of the other %.0f, which foretells their fate; give those symbols their real values",
			what, some.leavers, all.leavers, some.stayers, all.stayers)
	}
	if foretells(lacking, 0.1, 2) {
		return explain("no value", lacking)
	}
	// A real sector may have more than its share of failures, so this takes more.
	for _, value := range slices.Sorted(maps.Keys(byValue)) {
		if some := byValue[value]; some.leavers >= 3 && foretells(some, 0.6, 5) {
			if field.Categories != nil {
				return explain(fmt.Sprintf("%.60q", field.Categories[int(value)]), some)
			}
			return explain(fmt.Sprint(value), some)
		}
	}
	return ""
}
