package formula

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// Engine computes formulas on one market. It may be used by several goroutines.
//
// A cell is the number of a bar, counted symbol after symbol.
type Engine struct {
	// Scratch says which of its large arrays live in files. Memo, if not nil, keeps costly channels between runs.
	// Set them before its first use.
	Scratch large.Scratch
	Memo    framework.Memo

	market *framework.Market
	fields map[string]framework.Field
	// series has the market's symbols, and then the benchmark and the universe's index.
	series []*framework.Series
	// first is each series' first cell, and the number of cells at its end.
	first     []int
	stretches []stretch
	days      func() dayIndex
	// periods are those by which channels are remembered, of about periodBars each.
	periods    func() []period
	periodBars int
	// universeReturns and peerDates are by step, and peers keeps the answer to each peerChoice.
	universeReturns []float64
	peerDates       func() []int
	peers           sync.Map
}

// stretch is a run of one symbol's bars. No window reaches outside it.
type stretch struct {
	engine   *Engine
	series   *framework.Series
	symbol   int
	from, to int
	// skipped counts the bars before from that were left out, since no wanted value reads them.
	skipped int
}

// startingAt leaves out the bars before one.
func (s stretch) startingAt(bar int) stretch {
	s.skipped += max(0, bar-s.from)
	s.from = max(s.from, bar)
	return s
}

func (s *stretch) bars() []framework.Bar { return s.series.Bars[s.from:s.to] }
func (s *stretch) firstCell() int        { return s.engine.first[s.symbol] + s.from }

// NewEngine is given the Fields of the formulas that it will compute. Windows start afresh after each long hole.
func NewEngine(market *framework.Market, fields map[string]framework.Field) *Engine {
	return NewEngineWith(market, fields, func(_, bar *framework.Bar) bool { return bar.AfterHole })
}

// NewEngineWith takes a test of whether windows start afresh at a bar.
func NewEngineWith(
	market *framework.Market, fields map[string]framework.Field, restarts func(before, bar *framework.Bar) bool,
) *Engine {
	e := &Engine{market: market, fields: fields, first: []int{0}, periodBars: periodBars}
	for symbol := range market.Series {
		e.series = append(e.series, &market.Series[symbol])
	}
	e.universeReturns = market.UniverseReturns()
	e.series = append(e.series, cmp.Or(market.Benchmark, &framework.Series{}), e.universeIndex())
	bySymbol := make([][]stretch, len(e.series))
	parallel.Each(len(e.series), func(symbol int) {
		bars := e.series[symbol].Bars
		from := 0
		for to := 1; to <= len(bars); to++ {
			if to == len(bars) || restarts(&bars[to-1], &bars[to]) {
				bySymbol[symbol] = append(bySymbol[symbol], stretch{e, e.series[symbol], symbol, from, to, 0})
				from = to
			}
		}
	})
	e.stretches = slices.Concat(bySymbol...)
	for symbol, series := range e.series {
		e.first = append(e.first, e.first[symbol]+len(series.Bars))
	}
	e.days = sync.OnceValue(e.indexDays)
	e.peerDates = sync.OnceValue(e.findPeerDates)
	e.periods = sync.OnceValue(e.findPeriods)
	return e
}

// universeIndex holds the universe in equal weights. It has only closes.
func (e *Engine) universeIndex() *framework.Series {
	market := e.market
	index := &framework.Series{Bars: make([]framework.Bar, len(market.Calendar))}
	level := 1.0
	none := math.NaN()
	for step, r := range e.universeReturns {
		level *= 1 + r
		index.Bars[step] = framework.Bar{
			Time: market.Calendar[step], Step: int32(step), Factor: 1,
			Open: none, High: none, Low: none, Close: level, Volume: none,
		}
	}
	return index
}

// Market is the one that the engine was made for.
func (e *Engine) Market() *framework.Market { return e.market }

// Cell is the number of a symbol's bar.
func (e *Engine) Cell(symbol, bar int) int { return e.first[symbol] + bar }

// Cells counts the bars of the market's symbols.
func (e *Engine) Cells() int { return e.first[len(e.market.Series)] }

// Categories is nil unless the formula is a column of text.
func (e *Engine) Categories(f Formula) framework.Categories { return e.fields[f.root.field].Categories }

// BySymbol cuts what Values gives into the values of each symbol, and then of the benchmark.
func (e *Engine) BySymbol(values []float64) [][]float64 {
	bySymbol := make([][]float64, len(e.market.Series)+1)
	for symbol := range bySymbol {
		bySymbol[symbol] = values[e.first[symbol]:e.first[symbol+1]]
	}
	return bySymbol
}

// Values returns each formula's value in each cell. It is NaN where it is missing, and may be infinite.
// The benchmark's bars have the cells after the last symbol's.
func (e *Engine) Values(ctx context.Context, formulas ...Formula) ([][]float64, error) {
	p := newPlan(formulas)
	values := make([][]float64, len(formulas))
	for i, f := range formulas {
		values[i] = large.Make[float64](e.first[len(e.market.Series)+1])
		p.add(instruction{along: func(s *stretch, x [][]float64) {
			if s.symbol <= len(e.market.Series) {
				copy(values[i][s.firstCell():], x[0])
			}
		}}, p.arguments([]*node{f.root}))
	}
	return values, e.run(ctx, p, formulas, e.stretchesFor(formulas, nil))
}
