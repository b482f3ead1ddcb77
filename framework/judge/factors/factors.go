// Package factors studies how well each of many factors sorts a day's symbols by their later returns.
package factors

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
)

// Input is what is studied. Its slices go by the rows of the grid, with NaN for what is missing.
type Input struct {
	Grid *dataset.Grid
	// Steps counts the steps that are studied, from the first.
	Steps    int
	Factors  []Factor
	Horizons []Horizon
	// Groups numbers each row's group from 0. If it is nil, nothing is studied within groups.
	Groups    []float64
	Quantiles int
	// Alike is the least size of a correlation that puts two factors in one cluster.
	Alike float64
	// SellsAll says that every position is closed at the end of its horizon, even if it is wanted again.
	SellsAll bool
}

// Factor is a column of a table: its value on a row is Values[row*Stride].
type Factor struct {
	Name   string
	Values []float32
	Stride int
	// FromFiles says that it rests on data of the user's, whose dates cannot be checked.
	FromFiles bool
}

// Horizon is a time for which positions are held.
type Horizon struct {
	Bars int
	// Returns is what a position taken on each row earns in that time.
	Returns []float64
	// BarReturns is what it earns in one bar, under each reading of the prices. A factor must pass under all.
	BarReturns [][]float64
}

const (
	// fewestSymbols is how many a date needs to count, and fewestDates how many a test needs.
	fewestSymbols = 5
	fewestDates   = 30
	// batch is how many factors go through the dates together, so that a line of memory is fetched once for all.
	batch = 8
)

// study is the input, with what all factors share.
type study struct {
	Input
	views []*view
	// years lists the calendar's, and yearOf gives each step's place among them.
	years, yearOf []int
	sample        sample
}

// Run studies the factors. It fills in the horizons, years, number of tests and factors of the result.
func Run(ctx context.Context, in Input) (*result.FactorStudy, error) {
	s := newStudy(in)
	found := make([]result.Factor, len(in.Factors))
	ranks := make([][]float64, len(in.Factors))
	err := parallel.Try(ctx, (len(found)+batch-1)/batch, func(i int) error {
		from, to := i*batch, min((i+1)*batch, len(found))
		s.measure(in.Factors[from:to], found[from:to], ranks[from:to])
		return nil
	})
	if err != nil {
		return nil, err
	}
	out := &result.FactorStudy{Years: s.years, Tests: correct(found)}
	err = parallel.Try(ctx, len(found), func(i int) error {
		found[i].TooGood = s.tooGood(in.Factors[i], found[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	out.Factors = cluster(found, ranks, in.Alike)
	for _, horizon := range in.Horizons {
		out.Horizons = append(out.Horizons, horizon.Bars)
	}
	return out, nil
}

func newStudy(in Input) *study {
	s := &study{Input: in}
	for _, time := range in.Grid.Market.Calendar[:in.Steps] {
		s.years = slices.Compact(append(s.years, time.UTC().Year()))
		s.yearOf = append(s.yearOf, len(s.years)-1)
	}
	s.views = []*view{s.newView(nil)}
	if in.Groups != nil {
		s.views = append(s.views, s.newView(in.Groups))
	}
	s.sample = s.newSample()
	return s
}

func (s *study) rowsAt(step int) dataset.Range {
	return s.Grid.Rows(dataset.Range{From: step, To: step + 1})
}

func (s *study) rows() int { return s.Grid.Rows(dataset.Range{To: s.Steps}).To }

// measure takes some factors through the dates. It gives each one's figures, and its ranks on the sample's rows.
func (s *study) measure(factors []Factor, found []result.Factor, ranks [][]float64) {
	tracks := make([][]*track, len(factors))
	present := make([]int, len(factors))
	for i := range factors {
		ranks[i] = make([]float64, s.sample.size)
		for _, v := range s.views {
			tracks[i] = append(tracks[i], s.newTrack(v))
		}
	}
	var r ranker
	for step := range s.Steps {
		rows := s.rowsAt(step)
		for i, factor := range factors {
			present[i] += r.sort(factor.Values, factor.Stride, rows)
			for j, t := range tracks[i] {
				ranked := r.rank(t.view, s.Quantiles)
				if len(ranked) < fewestSymbols {
					ranked = nil
				}
				t.add(step, ranked)
				if j == 0 {
					s.sample.keep(ranks[i], step, rows, ranked)
				}
			}
		}
	}
	for i, factor := range factors {
		f := result.Factor{Name: factor.Name, Coverage: stats.Ratio(present[i], s.rows())}
		for _, t := range tracks[i] {
			f.Tests = append(f.Tests, t.tests()...)
		}
		f.Untested = whyUntested(f, tracks[i][0].datesRanked)
		found[i] = f
	}
}

func whyUntested(f result.Factor, datesRanked int) string {
	switch {
	case f.Best().P.Defined():
		return ""
	case !(f.Coverage > 0):
		return "it has no values"
	case datesRanked == 0:
		return fmt.Sprintf("on every date it is the same for all symbols, or fewer than %d have it", fewestSymbols)
	}
	return fmt.Sprintf("fewer than %d dates have both its ranks and returns", fewestDates)
}

// correct allows for every test of every factor by Holm's method, and returns their number.
func correct(found []result.Factor) int {
	var p []result.Figure
	for _, f := range found {
		for _, test := range f.Tests {
			p = append(p, test.P)
		}
	}
	corrected := stats.Holm(p)
	for i := range found {
		f := &found[i]
		for j := range f.Tests {
			f.Tests[j].PHolm = corrected[i*len(f.Tests)+j]
		}
		f.Significant = slices.ContainsFunc(f.Tests, result.FactorTest.Significant)
	}
	return len(p)
}

// strongestFirst gives the places of the factors in order of their evidence.
func strongestFirst(found []result.Factor) []int {
	order := make([]int, len(found))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(found[b].Best().Strength(), found[a].Best().Strength())
	})
	return order
}
