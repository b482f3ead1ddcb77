package portfolio

import (
	"cmp"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// absences keeps the score of each symbol whose exchange is shut while others trade. Without it, a holiday would
// change the ranks and the weights of all the rest.
type absences struct {
	// coming are those that have not begun, in order, and current those of symbols that had a score.
	coming, current []absence
	// dropped are the weights that the latest decision gave to those.
	dropped []framework.Weight
	// scores and place are working space.
	scores []framework.Score
	place  map[int]int
}

// absence is the steps between a symbol's bar at one step and its next.
type absence struct {
	symbol, last, next int
	score              framework.Score
}

func findAbsences(setup *Setup) absences {
	var found []absence
	for symbol := range setup.Market.Series {
		series := &setup.Market.Series[symbol]
		if len(series.Bars) == 0 { // as in a market that is cut before the symbol starts
			continue
		}
		first, _ := series.Search(setup.First)
		found = appendGaps(found, symbol, series.Bars[first:])
		// That a symbol will never trade again is not known at the time, unless its delisting is listed.
		if last := int(series.Bars[len(series.Bars)-1].Step); last >= setup.First && series.Delisted == nil {
			found = append(found, absence{symbol: symbol, last: last, next: len(setup.Market.Calendar)})
		}
	}
	slices.SortStableFunc(found, func(a, b absence) int { return cmp.Compare(a.last, b.last) })
	return absences{coming: found, place: map[int]int{}}
}

// appendGaps searches by halves, since most symbols miss few steps.
func appendGaps(found []absence, symbol int, bars []framework.Bar) []absence {
	n := len(bars)
	switch {
	case n < 2 || int(bars[n-1].Step-bars[0].Step) == n-1:
		return found
	case n == 2:
		return append(found, absence{symbol: symbol, last: int(bars[0].Step), next: int(bars[1].Step)})
	}
	return appendGaps(appendGaps(found, symbol, bars[:n/2+1]), symbol, bars[n/2:])
}

// scoresAt gives a step's scores, with those that absent symbols had at their last bars. Steps must not go back.
func (a *absences) scoresAt(setup *Setup, step int) []framework.Score {
	if setup.listsWeights() {
		return setup.Scores[step-setup.First]
	}
	for len(a.coming) > 0 && a.coming[0].last < step {
		// Where scores are further apart than bars, the latest may be from before a symbol's last bar.
		scored := a.coming[0].last - setup.First
		earliest := max(0, scored-2*(max(setup.Spacing, setup.Period())-1))
		for setup.Scores[scored] == nil && scored > earliest {
			scored--
		}
		a.begin(setup.Scores[scored])
	}
	calendar := setup.Market.Calendar
	a.current = slices.DeleteFunc(a.current, func(away absence) bool {
		return away.next <= step || calendar[step]-calendar[away.last] > longestWait
	})
	own := setup.Scores[step-setup.First]
	// With no scores of its own, the step is one on which nothing was asked.
	if len(a.current) == 0 || len(own) == 0 {
		return own
	}
	a.scores = append(a.scores[:0], own...)
	for _, away := range a.current {
		a.scores = append(a.scores, away.score)
	}
	slices.SortStableFunc(a.scores, func(a, b framework.Score) int { return cmp.Compare(a.Symbol, b.Symbol) })
	// A score that the step has itself comes first, and so is kept.
	return slices.CompactFunc(a.scores, func(a, b framework.Score) bool { return a.Symbol == b.Symbol })
}

// begin starts the absences that follow the earliest step to come, given that step's scores.
func (a *absences) begin(scores []framework.Score) {
	clear(a.place)
	n := 0
	for ; n < len(a.coming) && a.coming[n].last == a.coming[0].last; n++ {
		a.place[a.coming[n].symbol] = n
	}
	for _, score := range scores {
		if i, absent := a.place[score.Symbol]; absent {
			a.coming[i].score = score
			a.current = append(a.current, a.coming[i])
		}
	}
	a.coming = a.coming[n:]
}

// withoutAbsent drops the weights of the symbols whose scores were kept.
func (a *absences) withoutAbsent(weights []framework.Weight) []framework.Weight {
	a.dropped = a.dropped[:0]
	if len(a.current) == 0 {
		return weights
	}
	clear(a.place)
	for i, away := range a.current {
		a.place[away.symbol] = i
	}
	return slices.DeleteFunc(weights, func(w framework.Weight) bool {
		_, absent := a.place[w.Symbol]
		if absent {
			a.dropped = append(a.dropped, w)
		}
		return absent
	})
}
