package factors

import (
	"math"
	"math/bits"
	"slices"
)

// track follows one factor through the dates, in one view.
type track struct {
	*study
	view *view
	// recent has the positions of the latest dates, as many as the longest horizon looks back on.
	recent      []positions
	records     []record
	datesRanked int
	// byQuantile is scratch space for one date.
	byQuantile []mean
}

// positions is what a factor says on one date. Its slices go by symbol.
type positions struct {
	// rankSums adds up each symbol's ranks so far, so that a difference gives those of any stretch of dates.
	rankSums []float64
	// bottom and top have a bit for each symbol that is in that quantile.
	bottom, top []uint64
}

// record is a factor's figures at one horizon. Its series go by step, and are NaN where there is none.
type record struct {
	ic, rankIC, spread []float64
	// bets are what the positions of the last horizon earn in each single bar. There are two for each reading of the
	// prices: on returns, and on their ranks.
	bets      [][]float64
	quantiles []mean
	turnover  mean
}

type mean struct{ sum, count float64 }

func (m *mean) add(x float64) {
	m.sum += x
	m.count++
}

// value is NaN if nothing was added.
func (m mean) value() float64 { return m.sum / m.count }

func (s *study) newTrack(v *view) *track {
	t := &track{study: s, view: v, byQuantile: make([]mean, s.Quantiles)}
	series := func() []float64 { return slices.Repeat([]float64{math.NaN()}, s.Steps) }
	symbols := len(s.Grid.Market.Series)
	symbolSet := func() []uint64 { return make([]uint64, symbols/64+1) }
	for _, horizon := range s.Horizons {
		r := record{ic: series(), rankIC: series(), spread: series(), quantiles: make([]mean, s.Quantiles)}
		for range horizon.BarReturns {
			r.bets = append(r.bets, series(), series())
		}
		t.records = append(t.records, r)
		for len(t.recent) <= horizon.Bars {
			t.recent = append(t.recent, positions{make([]float64, symbols), symbolSet(), symbolSet()})
		}
	}
	return t
}

// at gives a recent step's positions. Before the first step there are none.
func (t *track) at(step int) *positions { return &t.recent[(step+len(t.recent))%len(t.recent)] }

// add takes the next step's ranks, which are nil if it has none.
func (t *track) add(step int, today []ranked) {
	t.takePositions(step, today)
	for i, horizon := range t.Horizons {
		r := &t.records[i]
		then := t.at(step - horizon.Bars)
		for j, outcomes := range t.view.barOutcomes[i] {
			r.bets[2*j][step], r.bets[2*j+1][step] = t.bet(step, then, outcomes)
		}
		if today != nil {
			t.compare(r, step, today, t.view.outcomes[i])
			t.addTurnover(r, t.at(step), then)
		}
	}
}

func (t *track) takePositions(step int, today []ranked) {
	now := t.at(step)
	copy(now.rankSums, t.at(step-1).rankSums)
	clear(now.bottom)
	clear(now.top)
	symbols, last := t.Grid.Symbols, int32(t.Quantiles-1)
	for i := range today {
		x := &today[i]
		symbol := uint32(symbols[x.row])
		now.rankSums[symbol] += x.rank
		switch x.quantile {
		case 0:
			now.bottom[symbol/64] |= 1 << (symbol % 64)
		case last:
			now.top[symbol/64] |= 1 << (symbol % 64)
		}
	}
	if today != nil {
		t.datesRanked++
	}
}

// bet is what one bar earns for an account that holds each symbol by the sum of its ranks since an earlier date.
// It is NaN if the account holds nothing.
func (t *track) bet(step int, since *positions, outcomes []outcome) (onReturns, onRanks float64) {
	rows := t.rowsAt(step)
	now := t.at(step).rankSums
	then := since.rankSums[:len(now)]
	symbols := t.Grid.Symbols[rows.From:rows.To]
	staked := 0.0
	for i, y := range outcomes[rows.From:rows.To] {
		if y.missing() {
			continue
		}
		held := now[symbols[i]] - then[symbols[i]]
		onReturns += held * float64(y.excess)
		onRanks += held * float64(y.rank)
		staked += held * held
	}
	if staked == 0 {
		return math.NaN(), math.NaN()
	}
	return onReturns, onRanks
}

// compare sets a date's ranks beside the returns that followed. A symbol with no return keeps its place, and so moves
// no other.
func (t *track) compare(r *record, step int, today []ranked, outcomes []outcome) {
	quantiles := t.byQuantile
	clear(quantiles)
	// These are plain variables so that they stay in registers: x and y are values, and u and v their ranks.
	var sumX, sumY, xx, yy, xy, sumU, sumV, uu, vv, uv float64
	n := 0
	for i := range today {
		factor := &today[i]
		o := outcomes[factor.row]
		if o.missing() {
			continue
		}
		n++
		x, y := factor.excess, float64(o.excess)
		quantiles[factor.quantile].add(y)
		sumX, sumY, xx, yy, xy = sumX+x, sumY+y, xx+x*x, yy+y*y, xy+x*y
		u, v := factor.rank, float64(o.rank)
		sumU, sumV, uu, vv, uv = sumU+u, sumV+v, uu+u*u, vv+v*v, uv+u*v
	}
	if n < fewestSymbols {
		return
	}
	r.ic[step] = correlation(float64(n), sumX, sumY, xx, yy, xy)
	r.rankIC[step] = correlation(float64(n), sumU, sumV, uu, vv, uv)
	r.spread[step] = quantiles[len(quantiles)-1].value() - quantiles[0].value()
	for i, quantile := range quantiles {
		if quantile.count > 0 {
			r.quantiles[i].add(quantile.value())
		}
	}
}

// correlation is Pearson's, from the sums of n pairs and of their products. It is NaN if x or y is constant.
func correlation(n, x, y, xx, yy, xy float64) float64 {
	const rounding = 1e-12
	spreadX, spreadY := xx-x*x/n, yy-y*y/n
	if spreadX <= rounding*xx || spreadY <= rounding*yy {
		return math.NaN()
	}
	return (xy - x*y/n) / math.Sqrt(spreadX*spreadY)
}

// addTurnover adds half the sum of the changes in equal weights, as a mean over the top and the bottom.
func (t *track) addTurnover(r *record, now, then *positions) {
	if t.SellsAll {
		r.turnover.add(1)
		return
	}
	addSide := func(now, then []uint64) {
		var kept, sizeNow, sizeThen int
		for i := range now {
			kept += bits.OnesCount64(now[i] & then[i])
			sizeNow += bits.OnesCount64(now[i])
			sizeThen += bits.OnesCount64(then[i])
		}
		if sizeThen > 0 {
			r.turnover.add(1 - float64(kept)/float64(max(sizeNow, sizeThen)))
		}
	}
	addSide(now.bottom, then.bottom)
	addSide(now.top, then.top)
}
