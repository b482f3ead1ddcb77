package experiment

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/zeebo/xxh3"
)

// This file remembers what Predict gave, and its measures, for a later run that changes only its trading.

// predictionWork identifies a run's scores. Those that rest on more than the market and the config are left to the
// cache of jobs, as are those of a search, which may trade.
func (d *Data) predictionWork(ctx context.Context, transfer Transfer) (work framework.Work, remembers bool) {
	c := d.config
	if transfer.Sources != nil || transfer.Designs != nil || !c.Trains() || c.Searches() ||
		slices.ContainsFunc(c.Models.Values(), func(m config.Model) bool { return m.Outside() || m.Broken != nil }) {
		return work, false
	}
	// This reads the formulas' columns. It comes first with no memo too, so that the warnings are the same.
	if _, err := d.inputs.engine(ctx, scoringFormulas(c), true); err != nil || d.Memo == nil {
		return work, false
	}
	settings, err := json.Marshal([]any{
		c.Seed, c.Features, c.Label, c.Split, c.Models, c.Ensemble, c.Threshold, c.Searched, c.Templates,
		c.Report.Importance, d.report.Warnings,
	})
	work.Kind = framework.Predictions
	work.Inputs = fmt.Sprint(string(settings), d.hashData(nil))
	for _, m := range trainedModels(c) {
		ref := m.Value.Ref()
		ref.GPU = d.placement.gpus[m.Name]
		work.Models = append(work.Models, ref)
	}
	return work, err == nil
}

// An entry has the number of scores, every model's scores, and then a gob of the rest.
func (d *Data) keepScores(ctx context.Context, work framework.Work, scores *Scores) {
	if len(scores.Failed) > 0 || scores.OtherPaths != nil {
		return
	}
	rest := *scores
	rest.Models = nil
	total := []int{0}
	pieces := [][]byte{large.Bytes(total)}
	for _, m := range scores.Models {
		pieces = append(pieces, large.Bytes(m.Test.Scores))
		total[0] += len(m.Test.Scores)
		outline := *m
		outline.Test.Scores, outline.Untrained = nil, nil
		outline.Seconds = result.ModelSeconds{}
		rest.Models = append(rest.Models, &outline)
	}
	work.Fits = scores.Fits
	var text bytes.Buffer
	if gob.NewEncoder(&text).Encode(rest) == nil {
		d.Memo.Keep(ctx, work, append(pieces, text.Bytes())...)
	}
}

// recallScores is nil if they are not remembered.
func (d *Data) recallScores(ctx context.Context, work framework.Work) *Scores {
	data, found := d.Memo.Recall(ctx, work)
	if !found {
		return nil
	}
	all := large.View[float64](data)[1:][:large.View[int](data)[0]]
	scores := new(Scores)
	if gob.NewDecoder(bytes.NewReader(data[8+8*len(all):])).Decode(scores) != nil {
		return nil
	}
	for _, m := range scores.Models {
		m.Test.Scores, all = all[:m.Test.Rows.Len()], all[m.Test.Rows.Len():]
		if _, isFormula := d.formulaScores[m.Name]; isFormula {
			m.Untrained = &m.Test
		}
	}
	newRunLog(d.Observer, d.report.Warnings).warnAll(scores.Warnings)
	return scores
}

// measured remembers a measure of a model's test scores against some labels, by the values of both.
// Sorting them takes longer than trading them, and no cost changes their order.
func measured[T any](
	ctx context.Context, e *evaluator, m *evaluated, labels *dataset.Labels, measure func() T, settings ...any,
) (value T) {
	memo := e.Memo
	if memo == nil {
		return measure()
	}
	rows := e.grid.Rows(e.tested)
	scores := m.Test.Within(rows)
	work := framework.Work{Kind: framework.Measures}
	work.Inputs = fmt.Sprintf("%T %v %v %v %v %v",
		value, settings, m.Output, scores.Rows, xxh3.Hash128(large.Bytes(scores.Scores)), labels.Hash(rows))
	for _, fold := range e.scores.Folds {
		work.Inputs += fmt.Sprint(fold.Test, fold.Boundary)
	}
	if kept, found := memo.Recall(ctx, work); found && gob.NewDecoder(bytes.NewReader(kept)).Decode(&value) == nil {
		return value
	}
	value = measure()
	var text bytes.Buffer
	if gob.NewEncoder(&text).Encode(value) == nil {
		memo.Keep(ctx, work, text.Bytes())
	}
	return value
}
