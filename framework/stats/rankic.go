package stats

import "gonum.org/v1/gonum/stat"

// RankIC is the mean over steps of the Spearman correlation of scores and returns across symbols.
// A step at which either is constant is skipped.
func (o *Outcomes) RankIC() Figure {
	if len(o.Steps) == 0 {
		return Undefined()
	}
	scoreRanks, returnRanks := o.ranksByStep(o.Scores, o.byScore()), o.ranksByStep(o.Returns, Order(o.Returns))
	var sum, steps float64
	for from := 0; from < len(o.Steps); {
		to := from + 1
		for to < len(o.Steps) && o.Steps[to] == o.Steps[from] {
			to++
		}
		if ic := stat.Correlation(scoreRanks[from:to], returnRanks[from:to], nil); Figure(ic).Defined() {
			sum, steps = sum+ic, steps+1
		}
		from = to
	}
	return Ratio(sum, steps)
}

// ranksByStep ranks each value among those of its own step, from 1; ties share their mean rank.
func (o *Outcomes) ranksByStep(values []float64, order []int32) []float64 {
	steps := o.Steps[len(o.Steps)-1] + 1
	below, tied := make([]int32, steps), make([]int32, steps)
	ranks := make([]float64, len(values))
	ties(values, order, func(run []int32) {
		for _, i := range run {
			tied[o.Steps[i]]++
		}
		for _, i := range run {
			ranks[i] = float64(below[o.Steps[i]]) + float64(tied[o.Steps[i]]+1)/2
		}
		for _, i := range run {
			below[o.Steps[i]]++
			tied[o.Steps[i]] = 0
		}
	})
	return ranks
}
