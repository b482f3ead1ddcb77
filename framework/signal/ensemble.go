package signal

import (
	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework/part"
)

// Ensemble combines columns on the same rows. A row that some member did not score gets no score.
type Ensemble interface {
	Combine(members []Column) Column
}

// Ensembles lists the ways to combine models.
var Ensembles = part.Set[Ensemble]{
	part.Define[Ensemble]("mean", "The mean of the members' scores.", Mean{}),
}

// Mean averages scores.
type Mean struct{}

// Combine implements Ensemble.
func (Mean) Combine(members []Column) Column {
	mean := Column{members[0].Rows, make([]float64, members[0].Rows.Len())}
	for _, member := range members {
		floats.Add(mean.Scores, member.Scores)
	}
	for i := range mean.Scores {
		mean.Scores[i] /= float64(len(members))
	}
	return mean
}
