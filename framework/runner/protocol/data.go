package protocol

import (
	"fmt"

	"github.com/candlebench/candlebench/framework"
)

// NewLayout describes the shape of an input.
func NewLayout(l framework.Layout) *Layout {
	return &Layout{Encoding: l.Encoding, Channels: l.Channels, Window: int32(l.Window), Unscaled: int32(l.Unscaled)}
}

// Decode reverses NewLayout.
func (l *Layout) Decode() framework.Layout {
	return framework.Layout{
		Encoding: l.GetEncoding(),
		Channels: l.GetChannels(),
		Window:   int(l.GetWindow()),
		Unscaled: int(l.GetUnscaled()),
	}
}

// PutTable adds some runs of a table's rows, end to end. Its scaling is applied as they are sent.
func (p *PayloadBuilder) PutTable(table *framework.Table, runs [][]float32) *Table {
	if table.Scaling == nil {
		return &Table{Layout: NewLayout(table.Layout), Values: Put(p, runs...)}
	}
	return &Table{Layout: NewLayout(table.Layout), Values: p.putScaled(table, runs)}
}

// Tables views a request's tables.
func (p *Payload) Tables(tables []*Table) []*framework.Table {
	return each(tables, func(t *Table) *framework.Table {
		return &framework.Table{Layout: t.Layout.Decode(), Values: View[float32](p, t.Values)}
	})
}

// PutSamples adds samples that end at the given rows of the request's first table.
func (p *PayloadBuilder) PutSamples(s framework.Samples, rows []int32, sent *Glossary) *Samples {
	return &Samples{
		Rows: Put(p, rows), Shift: Put(p, s.Shift), Scale: Put(p, s.Scale),
		Times: Put(p, s.Times), Symbols: Put(p, s.Symbols), Details: p.putDetails(s, sent),
	}
}

// Samples reverses PutSamples.
func (p *Payload) Samples(s *Samples, tables []*framework.Table, known *Glossary) framework.Samples {
	names, extras := p.details(s.Details, known)
	return framework.Samples{
		Table: tables[s.Table], Rows: View[int32](p, s.Rows),
		Shift: View[float32](p, s.Shift), Scale: View[float32](p, s.Scale),
		Times: View[framework.Time](p, s.Times), Symbols: View[int32](p, s.Symbols),
		Names: names, Extras: extras,
	}
}

// PutExamples is PutSamples with the outcomes.
func (p *PayloadBuilder) PutExamples(e framework.Examples, rows []int32) *Samples {
	samples := p.PutSamples(e.Samples, rows, new(Glossary))
	samples.Classes = Put(p, e.Classes)
	samples.Returns = Put(p, e.Returns)
	samples.Weights = Put(p, e.Weights)
	return samples
}

// Examples reverses PutExamples.
func (p *Payload) Examples(s *Samples, tables []*framework.Table) framework.Examples {
	return framework.Examples{
		Samples: p.Samples(s, tables, new(Glossary)),
		Classes: View[uint8](p, s.Classes),
		Returns: View[float32](p, s.Returns),
		Weights: View[float32](p, s.Weights),
	}
}

// PutFitted adds the result of a fit.
func (p *PayloadBuilder) PutFitted(f framework.Fitted) *Result {
	epochs := each(f.Epochs, func(e framework.Epoch) *Epoch {
		return &Epoch{TrainLoss: e.TrainLoss, ValidationLoss: e.ValidationLoss}
	})
	return &Result{
		State: Put(p, f.State), Parameters: int64(f.Parameters), Epochs: epochs, Notes: each(f.Notes, validText),
		Exhibits: p.putExhibits(f.Exhibits),
	}
}

// Fitted reverses PutFitted. Unsound exhibits are left out, with a note.
func (p *Payload) Fitted(r *Result) framework.Fitted {
	epochs := each(r.Epochs, func(e *Epoch) framework.Epoch {
		return framework.Epoch{TrainLoss: e.TrainLoss, ValidationLoss: e.ValidationLoss}
	})
	fitted := framework.Fitted{
		State:      View[uint8](p, r.State),
		Parameters: int(r.Parameters),
		Epochs:     epochs,
		Notes:      r.Notes,
	}
	var err error
	fitted.Exhibits, err = p.exhibits(r.Exhibits)
	if err != nil {
		fitted.Notes = append(fitted.Notes, fmt.Sprintf("Not every exhibit will be drawn: %v.", err))
	}
	return fitted
}

// CountError says that a model gave the wrong number of scores for some samples.
func CountError(scores int, asked framework.Samples) error {
	return fmt.Errorf("the model gave %d scores for the %d samples that start on %s",
		scores, asked.Len(), asked.Times[0])
}
