package optimise

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/trade/risk"
)

const (
	// Standard scores are cut at mostScore, and standard returns at mostReturn.
	mostScore, mostReturn = 3, 4
	// priorDates is the weight of the prior, in dates whose returns do not overlap. It suits a correlation that is
	// known to within 0.02, and that varies by dateNoise from one date to the next besides what chance gives.
	priorDates, dateNoise = 25, 0.1
	// memoryBars is the half-life of what is learned, and longestLife the most that a position is expected to last.
	memoryBars, longestLife = 750, 63
)

// Returns turns scores into expected returns by Grinold's rule: correlation × volatility × standard score. It learns
// the correlation from earlier scores, once their returns are known.
type Returns struct {
	// Prior is the correlation before anything is learned.
	Prior float64
	// Bars is the span of the returns that are fitted, and Period the usual steps between decisions.
	Bars, Period int
	Timing       framework.Timing

	// Standard has the latest standard scores, in the order of the scores.
	Standard []float64

	waiting      []forecast
	skill, decay mean
	// last has each symbol's latest standard score, with its decision's number.
	last      []remembered
	decisions int
	step      int
}

type remembered struct {
	standard float64
	decision int
}

// forecast is a decision whose returns are not yet known.
type forecast struct {
	step     int
	model    *risk.Model
	symbols  []int
	standard []float64
}

// mean is a weighted mean that forgets.
type mean struct{ sum, weight float64 }

func (m *mean) add(value, weight float64) {
	m.sum += value * weight
	m.weight += weight
}

func (m *mean) fade(kept float64) {
	m.sum *= kept
	m.weight *= kept
}

// Observe takes a decision's scores, and learns from the returns that have come in by its step.
func (r *Returns) Observe(day *framework.Decision, step int, model *risk.Model) {
	kept := math.Exp2(float64(r.step-step) / memoryBars)
	r.skill.fade(kept)
	r.decay.fade(kept)
	r.step = step
	enter, leave := r.Timing.Points(r.Bars)
	for len(r.waiting) > 0 && r.waiting[0].step+leave.Ahead <= step {
		r.learn(r.waiting[0], day.History, enter, leave)
		r.waiting = r.waiting[1:]
	}
	r.Standard = standardise(day.Scores)
	symbols := make([]int, len(day.Scores))
	for i, score := range day.Scores {
		symbols[i] = score.Symbol
	}
	r.waiting = append(r.waiting, forecast{step, model, symbols, r.Standard})
	r.notePersistence(symbols, len(model.Beta))
}

// Correlation is that expected of standard scores with standard returns. It is never negative: scores that have
// failed are not traded, and not reversed.
func (r *Returns) Correlation() float64 {
	return max(0, (priorDates*r.Prior+r.skill.sum)/(priorDates+r.skill.weight))
}

// Life is the bars over which a trade is to repay its cost. It is at least the fitted span. Beyond that it is half
// the time for which scores persist, since a position pays to be left as well as entered.
func (r *Returns) Life() float64 {
	change := (1 + r.decay.sum) / (1 + r.decay.weight)
	return max(float64(r.Bars), min(longestLife, float64(r.Period)/change/2))
}

// notePersistence measures 1 less the scores' correlation with those of the decision before.
func (r *Returns) notePersistence(symbols []int, all int) {
	if r.last == nil {
		r.last = make([]remembered, all)
	}
	r.decisions++
	var changes, squares float64
	for i, symbol := range symbols {
		now, before := r.Standard[i], r.last[symbol]
		if before.decision > 0 && before.decision == r.decisions-1 {
			changes += (now - before.standard) * (now - before.standard)
			squares += now*now + before.standard*before.standard
		}
		r.last[symbol] = remembered{now, r.decisions}
	}
	if squares > 0 {
		r.decay.add(changes/squares, 1)
	}
}

// learn regresses standard returns, net of the market's, on a decision's standard scores.
func (r *Returns) learn(f forecast, history framework.History, enter, leave framework.Point) {
	returns := make([]float64, len(f.symbols))
	var sum, betas, count float64
	for i, symbol := range f.symbols {
		bars := history.Bars(symbol, r.step-f.step+1)
		returns[i] = earned(bars, f.step, enter, leave)
		if !math.IsNaN(returns[i]) {
			sum += returns[i]
			betas += f.model.Beta[symbol]
			count++
		}
	}
	var products, squares float64
	for i, symbol := range f.symbols {
		if !math.IsNaN(returns[i]) && betas > 0 {
			own := returns[i] - f.model.Beta[symbol]*sum/betas
			standard := own / math.Sqrt(f.model.Specific[symbol]*float64(r.Bars))
			products += f.standard[i] * min(max(standard, -mostReturn), mostReturn)
			squares += f.standard[i] * f.standard[i]
		}
	}
	if squares > 0 {
		const noise = dateNoise * dateNoise
		r.skill.add(products/squares, noise/(noise+1/squares)*min(1, float64(r.Period)/float64(r.Bars)))
	}
}

// earned is the return on a position decided at a step, or NaN if it could not be entered. One that cannot be left in
// time is valued at its last close.
func earned(bars []framework.Bar, step int, enter, leave framework.Point) float64 {
	price := func(bar *framework.Bar, at framework.Point) float64 {
		if int(bar.Step) < step+at.Ahead || bar.Has(framework.StaleOpen) {
			return bar.Close * bar.Factor
		}
		return at.Price(bar) * bar.Factor
	}
	series := framework.Series{Bars: bars}
	first, entered := series.Search(step + enter.Ahead)
	if !entered || bars[first].Has(framework.NoBuyers|framework.NoSellers) {
		return math.NaN()
	}
	after, _ := series.Search(step + leave.Ahead + 1)
	return price(&bars[after-1], leave)/price(&bars[first], enter) - 1
}

// standardise gives the scores a mean of 0 and a standard deviation of 1, after cutting any outliers. Scores that
// differ only by rounding all become 0.
func standardise(scores []framework.Score) []float64 {
	const rounds = 3
	values := make([]float64, len(scores))
	for i, score := range scores {
		values[i] = score.Value
	}
	for range rounds {
		mean, deviation := stat.PopMeanStdDev(values, nil)
		if !(deviation > 1e-12*math.Abs(mean)) || math.IsInf(deviation, 1) {
			clear(values)
			break
		}
		for i, value := range values {
			values[i] = min(max((value-mean)/deviation, -mostScore), mostScore)
		}
	}
	return values
}
