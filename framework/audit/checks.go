package audit

import (
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/result"
)

// subject is one model of the unaltered run.
type subject struct {
	name string
	base *experiment.Result
}

// indexIn is the model's place among those of a run.
func (s subject) indexIn(run *experiment.Result) int {
	named := func(m framework.Entry[result.Model]) bool { return m.Name == s.name }
	return slices.IndexFunc(run.Summary.Models, named)
}

func tested(run *experiment.Result) dataset.Range {
	return dataset.Range{From: run.First, To: len(run.Market.Calendar)}
}

// beyondChance reports an AUC that chance seldom gives, however many models are audited.
func (s subject) beyondChance(auc stats.Estimate) bool {
	const sure, enoughSamples = 3e-5, 40
	// A perfect AUC has no standard error, and so no p-value.
	perfect := auc.Value == 1 && s.base.Summary.Models[s.indexIn(s.base)].Value.All.N >= enoughSamples
	return perfect || auc.Above(0.5) < sure
}

// shuffle judges the scores made from mirrored prices against their own labels, which catches a model that reads
// ahead in what it is given, and against the true labels, which catches one that knows them by some other way.
func (s subject) shuffle(shuffled *experiment.Result) outcome {
	if slices.ContainsFunc(s.base.Config.Sources(s.name), config.Model.Outside) {
		return outcome{Skipped, "outside scores cannot be made again"}
	}
	own := shuffled.Outcomes(s.indexIn(shuffled), tested(shuffled)).AUC()
	truth := s.withScoresOf(shuffled).Outcomes(s.indexIn(s.base), tested(s.base)).AUC()
	// The sizes of moves survive the mirroring, and on real markets they say a little about direction.
	const slight = 0.52
	switch {
	case !own.Value.Defined():
		return outcome{Skipped, "it has no AUC"}
	case s.beyondChance(own):
		return outcome{Leak, fmt.Sprintf("with every move's direction drawn at random it still has an AUC of %.3f; "+
			"it sees the bars that it predicts", own.Value)}
	case s.beyondChance(truth) && truth.Value > slight:
		return outcome{Leak, fmt.Sprintf("shown only shuffled prices, it has an AUC of %.3f on the true labels; "+
			"it gets them from somewhere else", truth.Value)}
	}
	before := s.base.Summary.Models[s.indexIn(s.base)].Value.All.AUC
	return outcome{Pass, fmt.Sprintf("the AUC went from %.3f to %.3f", before, own.Value)}
}

// withScoresOf returns the unaltered run with the model's scores from another, matched by symbol and time.
func (s subject) withScoresOf(other *experiment.Result) *experiment.Result {
	run := *s.base
	market := run.Market
	scores := signal.NewColumn(run.Predictions.Grid.Rows(dataset.Range{To: len(market.Calendar)}))
	for row, score := range other.Predictions.Scores[s.indexIn(other)].Value.All {
		at := eventAt(other, row, score)
		symbol, known := findSymbol(market, at.symbol)
		step, dated := slices.BinarySearch(market.Calendar, at.time)
		if !known || !dated {
			continue
		}
		if ownRow, found := run.Predictions.Grid.Row(symbol, step); found {
			scores.Scores[ownRow] = score
		}
	}
	run.Predictions.Scores = slices.Clone(run.Predictions.Scores)
	run.Predictions.Scores[s.indexIn(s.base)].Value = scores
	return &run
}

// delay compares what the calls earn with what they would a bar later.
// It cannot prove a leak, since a true edge may last only one bar.
func (s subject) delay() outcome {
	grid := s.base.Predictions.Grid
	model := s.indexIn(s.base)
	delayed := *s.base
	delayed.Calls = make([][]experiment.Call, len(s.base.Calls))
	for _, call := range s.base.Calls[model] {
		if row, ok := grid.Row(int(grid.Symbols[call.Row]), int(grid.Steps[call.Row])+1); ok {
			later := experiment.NewCall(s.base.TradingOf(model), grid, row, call.Side)
			delayed.Calls[model] = append(delayed.Calls[model], later)
		}
	}
	mean := func(run *experiment.Result) stats.Estimate {
		bps, steps := run.Earned(model, tested(run))
		return stats.Mean(bps, steps, run.Config.Label.Horizon)
	}
	prompt, late := mean(s.base), mean(&delayed)
	if !prompt.Value.Defined() || !late.Value.Defined() {
		return outcome{Skipped, "it made too few calls"}
	}
	detail := fmt.Sprintf("%.1f bp a call becomes %.1f a bar later", prompt.Value, late.Value)
	if prompt.Z(0) > 2 && late.Value < prompt.Value/4 {
		detail += "; the profit needs prompt fills, and would look the same if the scores were dated a bar early"
		return outcome{Warning, detail}
	}
	return outcome{Pass, detail}
}

// plausible is the only check on what comes from the user's files, which cannot be made again from altered prices.
func (s subject) plausible() outcome {
	const unusual = 0.58
	if why, found := s.base.TooGood[s.name]; found {
		return outcome{Leak, why}
	}
	measured := s.base.Diagnostics[s.indexIn(s.base)]
	auc := measured.AUC
	if measured.TradedAUC.Value > auc.Value {
		auc = measured.TradedAUC
	}
	detail := fmt.Sprintf("the AUC is %.3f", auc.Value)
	switch {
	case !auc.Value.Defined():
		return outcome{Skipped, "it has no AUC"}
	case auc.Value > unusual && s.beyondChance(auc) && !s.base.Market.Synthetic:
		return outcome{Warning, detail + ", where sound models of daily prices reach about 0.52"}
	}
	return outcome{Pass, detail}
}
