// Package patterns studies what follows the bars that best match each candlestick template.
package patterns

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/candle"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
)

// population is the samples in order of return, so that any subset of them is sorted too.
// Its returns are in basis points.
type population struct {
	grid    *dataset.Grid
	lags    int
	returns []float64
	steps   []int32
	// places gives each grid row's sample, or -1.
	places []int32
	all    result.Returns
	// byStep is each step's share of the error in the mean of all returns.
	byStep []float64
}

// Run studies every labelled bar that ends a full window, or the longest template if that is longer.
func Run(
	ctx context.Context, grid *dataset.Grid, labels *dataset.Labels, window int, templates []candle.Template,
) (*result.Study, error) {
	byDays := map[int][]int{}
	for i, template := range templates {
		window = max(window, template.Days())
		byDays[template.Days()] = append(byDays[template.Days()], i)
	}
	p := newPopulation(grid, labels, window)
	if p == nil {
		return nil, framework.Inputf("no symbol has the %d bars that a window and its label need; use more data, "+
			"or shorten features.window", window+labels.Reach())
	}
	study := &result.Study{
		Horizon:  labels.Horizon,
		Timing:   labels.Timing,
		All:      p.all,
		Patterns: make([]result.Pattern, len(templates)*len(result.Tops)),
	}
	for days, group := range byDays {
		shapes := p.shapes(days)
		parallel.Each(len(group), func(i int) {
			if ctx.Err() == nil {
				p.match(templates[group[i]], shapes, study.Patterns[group[i]*len(result.Tops):])
			}
		})
	}
	for top := range result.Tops {
		values := make([]result.Figure, len(templates))
		for i := range values {
			values[i] = study.Patterns[i*len(result.Tops)+top].P
		}
		for i, adjusted := range stats.Holm(values) {
			study.Patterns[i*len(result.Tops)+top].PHolm = adjusted
		}
	}
	return study, ctx.Err()
}

func newPopulation(grid *dataset.Grid, labels *dataset.Labels, window int) *population {
	rows := make([]int32, 0, grid.Len())
	for row := range grid.Len() {
		if labels.Known(row) && grid.HasWindow(row, window) {
			rows = append(rows, int32(row))
		}
	}
	if len(rows) == 0 {
		return nil
	}
	rows = framework.Pick(rows, stats.Order(framework.Pick(labels.Returns, rows)))
	p := &population{
		grid:    grid,
		lags:    stats.OverlapLags(labels.Horizon),
		returns: framework.Pick(labels.Returns, rows),
		steps:   framework.Pick(grid.Steps, rows),
		places:  slices.Repeat([]int32{-1}, grid.Len()),
	}
	for place, row := range rows {
		p.places[row] = int32(place)
	}
	floats.Scale(1e4, p.returns)
	p.all, p.byStep = p.describe(p.returns, p.steps)
	return p
}

// shapes returns each sample's latest bars, normalised, one after another.
func (p *population) shapes(days int) []float32 {
	width := 4 * days
	shapes := make([]float32, width*len(p.returns))
	parallel.Each(len(p.grid.Market.Series), func(symbol int) {
		prices := make([]float64, 0, width)
		bars := p.grid.Market.Series[symbol].Bars
		for end, bar := range bars {
			row, found := p.grid.Row(symbol, int(bar.Step))
			if !found || p.places[row] < 0 {
				continue
			}
			prices = prices[:0]
			for _, b := range bars[end+1-days : end+1] {
				prices = append(prices, b.Open*b.Factor, b.High*b.Factor, b.Low*b.Factor, b.Close*b.Factor)
			}
			candle.Normalise(prices)
			for i, price := range prices {
				shapes[int(p.places[row])*width+i] = float32(price)
			}
		}
	})
	return shapes
}

// match fills in a template's result for each of Tops. A sample's similarity to the template is the correlation of
// their prices, from -1 to 1, and 0 if its own are flat. The matches are the samples at or above its 1 - top quantile.
func (p *population) match(template candle.Template, shapes []float32, results []result.Pattern) {
	// Many bars have exactly the same shape, and rounding must not split them.
	const tie = 1e-6
	shape := template.Shape()
	similarities := make([]float64, len(p.returns))
	for i := range similarities {
		sum := 0.0
		for j, value := range shapes[i*len(shape):][:len(shape)] {
			sum += shape[j] * float64(value)
		}
		similarities[i] = sum
	}
	scratch := slices.Clone(similarities)
	for i, top := range result.Tops {
		least := stats.Quantile(scratch, 1-top)
		var returns []float64
		var steps []int32
		for place, similarity := range similarities {
			if similarity >= least-tie {
				returns = append(returns, p.returns[place])
				steps = append(steps, p.steps[place])
			}
		}
		results[i] = p.compare(returns, steps)
		results[i].Name = template.Name
		results[i].Days = template.Days()
		results[i].Direction = template.Direction
		results[i].Bars = template.Bars
		results[i].Top = top
		results[i].Similarity = least
	}
}

// compare sets the matches' returns against all returns. Excess is the difference of their means, in basis points,
// and ZByDay is that over its standard error. The intervals and tests are undefined for matches on fewer than 20 dates.
func (p *population) compare(returns []float64, steps []int32) result.Pattern {
	described, byStep := p.describe(returns, steps)
	pattern := result.Pattern{
		Returns: described,
		KS:      stats.KolmogorovSmirnov(returns, p.returns),
		Excess:  described.Mean - p.all.Mean,
	}
	pattern.NotchApart = described.Notch[0] > p.all.Notch[1] || described.Notch[1] < p.all.Notch[0]
	// The error cannot be judged from a handful of dates, and would be understated.
	const leastDates = 20
	mean := stats.Estimate{Value: result.Figure(described.Mean), ByStep: byStep, Lags: p.lags}
	if floats.Count(func(term float64) bool { return term != 0 }, byStep) < leastDates {
		mean.Value = result.Undefined()
	}
	excess := mean.Plus(-1, stats.Estimate{Value: result.Figure(p.all.Mean), ByStep: p.byStep})
	pattern.MeanInterval = mean.Measured().Interval
	pattern.ExcessInterval = excess.Measured().Interval
	pattern.ZByDay = excess.Z(0)
	pattern.P = excess.Differs()
	return pattern
}

// describe summarises one or more returns, in basis points. SD is undefined for a single one.
// It also returns each step's share of the error in the mean: Σ (r - mean) / n over the step's returns.
func (p *population) describe(sorted []float64, steps []int32) (result.Returns, []float64) {
	box := stats.NewBox(sorted)
	mean, spread := stat.MeanStdDev(sorted, nil)
	byStep := make([]float64, len(p.grid.Market.Calendar))
	for i, r := range sorted {
		byStep[steps[i]] += (r - mean) / float64(len(sorted))
	}
	return result.Returns{
		N:         len(sorted),
		Mean:      mean,
		Median:    box.Quartiles[1],
		SD:        result.Figure(spread),
		Quartiles: [2]float64{box.Quartiles[0], box.Quartiles[2]},
		Notch:     box.Notch,
		Whiskers:  box.Whiskers,
	}, byStep
}
