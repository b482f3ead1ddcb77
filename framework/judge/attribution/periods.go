package attribution

import (
	"math"
	"slices"
	"sort"

	"github.com/candlebench/candlebench/framework"
)

// mostFactors is far more than any model of returns has.
const mostFactors = 100

// Factors is the returns of some factors, in the periods of a test for which all are known.
type Factors struct {
	names     []string
	frequency framework.Frequency
	periods   []period
	// bars counts the test's returns.
	bars int
}

// period runs from one of the test's closes to a later one.
type period struct {
	from, to int
	// dates are those of its first and last bars.
	dates    [2]framework.Time
	returns  []float64
	riskFree float64
}

// Align matches tables of returns with a test, given the date of each of its bars. A period that lacks a return is
// left out. So is the day after one that a table skips, since its return may be for one day or for both.
func Align(tables []framework.Returns, dates []framework.Time) (*Factors, error) {
	f := &Factors{frequency: tables[0].Frequency, bars: len(dates) - 1}
	for _, table := range tables {
		if table.Frequency != f.frequency {
			return nil, framework.Inputf("one table has a row a %s, and another a row a %s; give all one frequency",
				f.frequency, table.Frequency)
		}
		for _, column := range table.Columns {
			if slices.Contains(f.names, column.Name) {
				return nil, framework.Inputf("two columns are called %q; choose among them with only, "+
					"or rename one with columns: {NEW_NAME: HEADING}", column.Name)
			}
			f.names = append(f.names, column.Name)
		}
	}
	if len(f.names) > mostFactors {
		return nil, framework.Inputf("there are %d factors, and the limit is %d; choose among them with only",
			len(f.names), mostFactors)
	}
	ends := tables[0].Dates
	if f.frequency == framework.Daily {
		ends = slices.Compact(slices.Clone(dates))
	}
	closeOn := func(date framework.Time) int {
		return sort.Search(len(dates), func(i int) bool { return dates[i] > date }) - 1
	}
	for i := 1; i < len(ends); i++ {
		p := period{from: closeOn(ends[i-1]), to: closeOn(ends[i])}
		years := float64(ends[i]-ends[i-1]) / float64(365*framework.Day)
		skips := f.frequency != framework.Daily && years*f.frequency.PerYear() > 1.5
		inTest := p.from >= 0 && p.to > p.from && ends[i] <= dates[len(dates)-1]
		if inTest && !skips && p.read(tables, ends[i-1], ends[i]) {
			p.dates = [2]framework.Time{dates[p.from+1], dates[p.to]}
			f.periods = append(f.periods, p)
		}
	}
	return f, nil
}

// read compounds the rows after one date and up to another. It reports whether every table has them.
func (p *period) read(tables []framework.Returns, start, end framework.Time) bool {
	for _, table := range tables {
		before, hasStart := slices.BinarySearch(table.Dates, start)
		last, hasEnd := slices.BinarySearch(table.Dates, end)
		if !hasStart || !hasEnd {
			return false
		}
		for _, column := range table.Columns {
			p.returns = append(p.returns, compound(column.Value[before+1:last+1]))
		}
		if table.RiskFree != nil {
			p.riskFree = compound(table.RiskFree[before+1 : last+1])
		}
	}
	return !slices.ContainsFunc(p.returns, math.IsNaN) && !math.IsNaN(p.riskFree)
}

func compound(returns []float64) (total float64) {
	for _, r := range returns {
		total += r + total*r
	}
	return total
}

// Cover is the share of the test's bars that lie in the periods.
func (f *Factors) Cover() float64 { return float64(barsIn(f.periods)) / float64(max(1, f.bars)) }

func barsIn(periods []period) (bars int) {
	for _, p := range periods {
		bars += p.to - p.from
	}
	return bars
}
