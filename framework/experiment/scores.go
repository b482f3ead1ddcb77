package experiment

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/learn/split"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Scores is what Predict gives and Evaluate takes.
type Scores struct {
	Folds []Fold
	// Tested is the steps of all test periods together.
	Tested dataset.Range
	// Models are those that did not fail, in the config's order, with any ensemble last.
	Models []*ModelScores
	Failed result.Failures
	// OtherPaths has the same models on the other paths of a combinatorial split.
	OtherPaths []*Scores
	// Trials counts the models and designs that were tried, here and in any search that the config came from.
	Trials int
	// Fits counts those that were asked of the runner.
	Fits              int
	Caveats, Warnings []string
}

// ModelScores is one model's scores for the test, and how it came by them.
type ModelScores struct {
	Name, Use string
	Output    framework.Output
	// Test covers at least the tested rows of the grid.
	Test signal.Column
	// Barless has the scores of a file that are not on the grid.
	Barless []BarlessScore
	// Cuts has the threshold for each tested step.
	Cuts []signal.Cut
	// CutWarnings say where those rest on little.
	CutWarnings []string
	// Ensemble says that the scores combine those of other models, and Outside that some needed no training:
	// they are from a file or a formula.
	Ensemble, Outside bool

	// Choices has one for each fold, if a search varied the strategy or the label.
	Choices []Choice

	Folds         []result.ModelFold
	Search        *result.Search
	Importance    []result.Importance
	Parameters    int
	TrainAccuracy result.Figure
	Seconds       result.ModelSeconds
	// LastFit is the first seed's fit in the last fold.
	LastFit framework.Fitted
	// LastStates has every seed's, and LastScaling is how their inputs were scaled.
	LastStates  [][]byte
	LastScaling *framework.Scaling
	// Untrained has all the scores of the last fold's file or formula, those before the test included.
	Untrained *signal.Column
}

// Choice is what a search chose for one fold's trading.
type Choice struct {
	// Step is the fold's first, and Foreseen the horizon of its label.
	Step, Foreseen int
	// Strategy takes the place of the config's own, unless it is nil.
	Strategy *config.Part[portfolio.Limits]
}

// Model is nil for a model that failed.
func (s *Scores) Model(name string) *ModelScores {
	for _, m := range s.Models {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// addPath fails any model that failed on it.
func (s *Scores) addPath(path *Scores) {
	s.OtherPaths = append(s.OtherPaths, path)
	s.Warnings = path.Warnings
	for _, m := range s.Models {
		if onPath := path.Model(m.Name); onPath != nil {
			m.Seconds.Fit += onPath.Seconds.Fit
		} else {
			why, _ := path.Failed.Get(m.Name)
			s.Failed.Add(m.Name, why)
		}
	}
	s.Models = slices.DeleteFunc(s.Models, func(m *ModelScores) bool { return path.Model(m.Name) == nil })
}

// outcomes is scores beside their labels, with the symbol of each. Scores with no label are left out.
type outcomes struct {
	*stats.Outcomes
	symbols []int32
}

// join sets the scores of one period, whose classes have one boundary, beside their labels.
func join(
	grid *dataset.Grid, labels *dataset.Labels, scores signal.Column, output framework.Output, boundary float64,
) outcomes {
	everyStep := split.Fold{Test: dataset.Range{To: len(grid.Market.Calendar)}}
	return joinFolds(grid, labels, scores, output, []Fold{{Fold: everyStep, Boundary: boundary}})
}

// joinFolds sets test scores beside their labels, each classed by its own fold's boundary.
func joinFolds(
	grid *dataset.Grid, labels *dataset.Labels, scores signal.Column, output framework.Output, folds []Fold,
) outcomes {
	o := outcomes{stats.NewOutcomes(scores.Rows.Len(), labels.Horizon), make([]int32, 0, scores.Rows.Len())}
	neutral := output.Neutral()
	for _, fold := range folds {
		rows := grid.Rows(fold.Test)
		rows.From = max(rows.From, scores.Rows.From)
		rows.To = min(rows.To, scores.Rows.To)
		if rows.From >= rows.To {
			continue
		}
		for row, score := range scores.Within(rows).All {
			if labels.Known(row) {
				o.Add(score-neutral, labels.Class(row, fold.Boundary), labels.Returns[row], grid.Steps[row])
				o.symbols = append(o.symbols, grid.Symbols[row])
			}
		}
	}
	return o
}
