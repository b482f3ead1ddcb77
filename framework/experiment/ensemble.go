package experiment

import (
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/signal"
)

// validatesMembers says that the ensemble needs its members' validation scores.
func (p *predictor) validatesMembers() bool {
	_, weighs := p.ensemble.(signal.Weigher)
	return weighs || p.config.SearchOf(config.EnsembleName) != nil
}

// combine fills in an ensemble's test scores for a fold, and returns its others.
func (p *predictor) combine(ensemble *model, fold int, scores map[*model]*foldScores) *foldScores {
	f := &p.Folds[fold]
	testRows := p.grid.Rows(f.Test)
	members := func(use purpose) (columns []signal.Column) {
		for _, member := range ensemble.members {
			switch {
			case use == forTest:
				columns = append(columns, member.Test.Within(testRows))
			case member.Outside:
				columns = append(columns, member.given[fold].Within(p.grid.Rows(f.Validation)))
			default:
				columns = append(columns, scores[member][use])
			}
		}
		return columns
	}
	if weigher, weighs := p.ensemble.(signal.Weigher); weighs {
		ensemble.Folds[fold].Weights = weigher.Weigh(members(forValidation), p.validationTarget(f, ensemble.Output))
	}
	combine := func(use purpose) signal.Column {
		return p.ensemble.Combine(members(use), p.grid.Steps, ensemble.Folds[fold].Weights)
	}
	copy(ensemble.Test.Within(testRows).Scores, combine(forTest).Scores)
	combined := new(foldScores)
	if ensemble.config.Search != nil {
		combined[forValidation] = combine(forValidation)
	}
	if !ensemble.Outside {
		combined[forThreshold], combined[inSample] = combine(forThreshold), combine(inSample)
	}
	return combined
}

// validationTarget gives what a perfect score would be on each validation row, or NaN if that is not known in time.
func (p *predictor) validationTarget(f *Fold, output framework.Output) func(row int) float64 {
	known := p.labels.KnownWithin(f.Validation)
	return func(row int) float64 {
		switch {
		case !known(row):
			return math.NaN()
		case output == framework.Return:
			return p.labels.Target(row)
		}
		return float64(p.labels.Class(row, f.Boundary))
	}
}
