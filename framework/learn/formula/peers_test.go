package formula

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

// slowOwnMoves gives a symbol's clipped returns net of the market, by step, or nil if they are too few.
func (w world) slowOwnMoves(symbol, before, history int) map[int]float64 {
	market := w.market.UniverseReturns()
	bars := w.market.Series[symbol].Bars
	moves := map[int]float64{}
	var products, squares, own float64
	for i := 1; i < len(bars) && int(bars[i].Step) < before; i++ {
		if step := int(bars[i].Step); int(bars[i-1].Step) >= before-history-1 && !bars[i].AfterHole {
			moves[step] = bars[i].Close*bars[i].Factor/(bars[i-1].Close*bars[i-1].Factor) - 1
			products += moves[step] * market[step]
			squares += market[step] * market[step]
		}
	}
	if len(moves) < history/4 {
		return nil
	}
	for step := range moves {
		moves[step] -= products / squares * market[step]
		own += moves[step] * moves[step] / float64(len(moves))
	}
	for step, move := range moves {
		moves[step] = max(-3*math.Sqrt(own), min(move, 3*math.Sqrt(own)))
	}
	return moves
}

func slowCosine(a, b map[int]float64) float64 {
	dot := func(a, b map[int]float64) (sum float64) {
		for step := range a {
			sum += a[step] * b[step]
		}
		return sum
	}
	return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b))
}

func TestPeerMeanMatchesASlowOne(t *testing.T) {
	const history, count = 40, 3
	w := untidy(6, 9, 150)
	member := func(symbol, step int) (bar int, isMember bool) {
		bar, found := w.market.Series[symbol].Search(step)
		return bar, found && !w.market.Series[symbol].Bars[bar].Excluded
	}
	compared := 0
	w.check(t, "PeerMean($a, 40, 3)", func(symbol, bar int) float64 {
		today := w.market.Series[symbol].Bars[bar]
		firstOfMonth := int(today.Step) + 1 - today.Time.UTC().Day()
		own := w.slowOwnMoves(symbol, firstOfMonth, history)
		var peers []int
		alike := map[int]float64{}
		for other := range w.market.Series {
			moves := w.slowOwnMoves(other, firstOfMonth, history)
			_, wasMember := member(other, firstOfMonth-1)
			if wasMember && other != symbol && own != nil && moves != nil {
				peers = append(peers, other)
				alike[other] = slowCosine(own, moves)
			}
		}
		slices.SortFunc(peers, func(a, b int) int { return cmp.Compare(alike[b], alike[a]) })
		var values []float64
		for _, peer := range peers[:min(count, len(peers))] {
			if bar, isMember := member(peer, int(today.Step)); isMember && isNumber(w.at("a", peer, bar)) {
				values = append(values, w.at("a", peer, bar))
			}
		}
		if values == nil {
			return nan
		}
		compared++
		return slowMean(values)
	})
	if compared < 500 {
		t.Errorf("only %d values were compared", compared)
	}
}

func TestPeersAreOfTheSameIndustryWhateverTheirBetas(t *testing.T) {
	const symbols, industries, steps = 100, 10, 300
	random := rand.New(rand.NewPCG(1, 2))
	market := &framework.Market{Series: make([]framework.Series, symbols)}
	industry := framework.Field{Values: make([][]float64, symbols)}
	prices := slices.Repeat([]float64{100}, symbols)
	for step := range steps {
		time := framework.Date(2000, 1, 1) + framework.Time(step)*framework.Day
		market.Calendar = append(market.Calendar, time)
		var shocks [industries + 1]float64
		for i := range shocks {
			shocks[i] = 0.01 * random.NormFloat64()
		}
		for i := range market.Series {
			beta := float64(1 + i%3)
			prices[i] *= 1 + beta*shocks[industries] + shocks[i%industries] + 0.01*random.NormFloat64()
			series := &market.Series[i]
			series.Symbol = string(rune('A' + i))
			series.Bars = append(series.Bars, framework.Bar{Time: time, Step: int32(step), Close: prices[i], Factor: 1})
			industry.Values[i] = append(industry.Values[i], float64(i%industries))
		}
	}
	w := world{market, map[string]framework.Field{"a": industry}}
	for symbol, errors := range w.values(t, labelsOf(t, "PeerMean($a, 250, 9) - $a")...)[0] {
		if errors[steps-1] != 0 || !math.IsNaN(errors[40]) {
			t.Errorf("%s: its peers' industry is off by %v at first, and %v at last",
				symbol, errors[40], errors[steps-1])
		}
	}
}
