package formula

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// A symbol's peers are those whose prices have moved most like its own, apart from the market's move. They stand in for
// its industry, with no table of sectors and no hindsight.

// peerMean is the mean of x over each symbol's peers.
func peerMean(x *node, history, count int) *node {
	n := acrossGroups(fmt.Sprint("peers ", history, count), 1, func(d *day, out [][]float64) {
		peersOf := d.engine.peersAt(peerChoice{d.engine.peerDates()[d.step], history, count})
		bySymbol := slices.Grow(d.scratch[:0], len(peersOf))[:len(peersOf)]
		d.scratch = bySymbol
		fill(bySymbol, math.NaN())
		for j, at := range d.complete {
			if d.counts[j] == 1 {
				bySymbol[d.symbols[at]] = d.values[0][j]
			}
		}
		for at, symbol := range d.symbols {
			var sum, known float64
			for _, peer := range peersOf[symbol] {
				if value := bySymbol[peer]; !math.IsNaN(value) {
					sum += value
					known++
				}
			}
			out[0][at] = sum / known
		}
	}, zero, x)
	const longestMonth = 31
	n.back = max(n.back, history+longestMonth)
	return n
}

// findPeerDates gives each step the one before which its peers were chosen: the first of its month, or of its day if
// bars are shorter than that. The calendar decides, so that it does not matter where the data starts.
func (e *Engine) findPeerDates() []int {
	calendar := e.market.Calendar
	intraday := e.market.Intraday()
	chosen := make([]int, len(calendar))
	for step := 1; step < len(calendar); step++ {
		year, month, day := calendar[step].UTC().Date()
		lastYear, lastMonth, lastDay := calendar[step-1].UTC().Date()
		chosen[step] = chosen[step-1]
		if year != lastYear || month != lastMonth || intraday && day != lastDay {
			chosen[step] = step
		}
	}
	return chosen
}

// peerChoice asks for so many peers, by the returns of some steps before one.
type peerChoice struct{ before, history, count int }

// peersAt lists each series' peers. All formulas share one choice.
func (e *Engine) peersAt(choice peerChoice) [][]int32 {
	choose, _ := e.peers.LoadOrStore(choice, sync.OnceValue(func() [][]int32 { return e.choosePeers(choice) }))
	return choose.(func() [][]int32)()
}

func (e *Engine) choosePeers(choice peerChoice) [][]int32 {
	from := max(0, choice.before-choice.history)
	market := e.universeReturns[from:choice.before]
	steps := len(market)
	// Each symbol with returns enough has a row of moves. The candidates are those that were last in the universe.
	var symbols, candidates []int32
	var moves []float32
	var candidateRows []int
	for symbol := range e.market.Series {
		series := e.series[symbol]
		first, _ := series.Search(from - 1)
		end, _ := series.Search(choice.before)
		own := ownMoves(series.Bars[first:end], market, from, max(3, choice.history/4))
		if own == nil {
			continue
		}
		if last := &series.Bars[end-1]; int(last.Step) == choice.before-1 && !last.Excluded {
			candidates = append(candidates, int32(symbol))
			candidateRows = append(candidateRows, len(symbols))
		}
		symbols = append(symbols, int32(symbol))
		moves = append(moves, own...)
	}
	peers := make([][]int32, len(e.series))
	if candidates == nil {
		return peers
	}
	width := simd.Pad(len(candidates))
	columns := simd.Dense(make([]float32, steps*width), steps, width)
	for j, row := range candidateRows {
		for k, move := range moves[row*steps:][:steps] {
			columns.Data[k*width+j] = move
		}
	}
	const rowsAtOnce = 64
	correlations := make([]float32, rowsAtOnce*width)
	for first := 0; first < len(symbols); first += rowsAtOnce {
		rows := min(rowsAtOnce, len(symbols)-first)
		simd.Gemm(simd.Dense(correlations, rows, width), simd.Dense(moves[first*steps:], rows, steps), columns,
			simd.Matrix{})
		for i, symbol := range symbols[first:][:rows] {
			peers[symbol] = mostAlike(symbol, candidates, correlations[i*width:], choice.count)
		}
	}
	return peers
}

// ownMoves is a symbol's returns less its beta times the market's, which start at the step from. They are 0 where there
// is no bar, and their squares sum to 1. With fewer than the least returns, or none of its own, it is nil.
func ownMoves(bars []framework.Bar, market []float64, from, least int) []float32 {
	var places []int
	var own, shared []float64
	for i := 1; i < len(bars); i++ {
		if place := int(bars[i].Step) - from; !bars[i].AfterHole {
			places = append(places, place)
			own = append(own, bars[i].ReturnFrom(&bars[i-1]))
			shared = append(shared, market[place])
		}
	}
	if len(own) < least {
		return nil
	}
	floats.AddScaled(own, -floats.Dot(own, shared)/floats.Dot(shared, shared), shared)
	// Two symbols that once leapt on the same day are not peers for that.
	const mostDeviations = 3
	most := mostDeviations * math.Sqrt(floats.Dot(own, own)/float64(len(own)))
	if !(most > 1e-9) {
		return nil
	}
	for i := range own {
		own[i] = min(max(own[i], -most), most)
	}
	norm := math.Sqrt(floats.Dot(own, own))
	moves := make([]float32, len(market))
	for i, place := range places {
		moves[place] = float32(own[i] / norm)
	}
	return moves
}

// mostAlike picks the other candidates with the highest correlations, and the first of ties.
func mostAlike(symbol int32, candidates []int32, correlations []float32, count int) []int32 {
	peers := make([]int32, 0, count+1)
	best := make([]float32, 0, count+1)
	for j, candidate := range candidates {
		if len(best) == count && correlations[j] <= best[count-1] || candidate == symbol {
			continue
		}
		place := sort.Search(len(best), func(i int) bool { return best[i] < correlations[j] })
		best = slices.Insert(best, place, correlations[j])
		peers = slices.Insert(peers, place, candidate)
		best = best[:min(count, len(best))]
		peers = peers[:len(best)]
	}
	return peers
}
