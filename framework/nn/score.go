package nn

import (
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

const (
	// scoringRows is a multiple of every tile's height, and small enough to stay in cache.
	scoringRows = 96
	// shareRows is the number of samples that a thread takes at a time.
	shareRows = 32 * scoringRows
)

type scorer struct {
	*workerPool
	units units
	// The work in hand is to find each sample's result from its margin. A thread takes the samples between two cuts.
	samples framework.Samples
	results []float64
	finish  func(margins []float64)
	cuts    []int
}

func newScorer(n Net, g *Graph, weights []float32) *scorer {
	s := &scorer{}
	s.workerPool = newWorkerPool(n, g, weights, s.share)
	return s
}

// Score returns P(up), or a return, for each sample.
func (s *scorer) Score(ctx context.Context, samples framework.Samples) ([]float64, error) {
	scores := make([]float64, samples.Len())
	if err := s.run(ctx, samples, scores, s.units.scores); err != nil {
		return nil, err
	}
	return scores, nil
}

func logistic(margins []float64) {
	simd.Exp(margins)
	for i, odds := range margins {
		margins[i] = odds / (1 + odds)
	}
}

func (s *scorer) run(ctx context.Context, samples framework.Samples, results []float64, finish func([]float64)) error {
	g := s.programs[0].graph
	if samples.Len() == 0 {
		return nil
	}
	if err := checkLayout(g.Layout, samples.Layout); err != nil {
		return err
	}
	s.cuts = s.cuts[:0]
	if g.wholeDates {
		for from := range samples.Dates {
			s.cuts = append(s.cuts, from)
		}
	} else {
		for from := 0; from < samples.Len(); from += shareRows {
			s.cuts = append(s.cuts, from)
		}
	}
	shares := len(s.cuts)
	s.cuts = append(s.cuts, samples.Len())
	s.samples = samples
	s.results = results
	s.finish = finish
	defer func() { s.samples, s.results = framework.Samples{}, nil }()
	if err := s.start(ctx, shares); err != nil {
		return err
	}
	defer s.stop()
	return s.round(ctx, shares)
}

func (s *scorer) share(ctx context.Context, p *program, index int) (err error) {
	first, last := s.cuts[index], s.cuts[index+1]
	if p.graph.wholeDates {
		p, err = s.withRows(p, last-first)
		if err != nil {
			return err
		}
	}
	rows := p.graph.Rows
	results := s.results[first:last]
	p.views = simd.AppendViews(p.views[:0], s.samples, first, last)
	for from := 0; from < len(results); from += rows {
		to := min(from+rows, len(results))
		if err := p.run(ctx, s.samples.Table, p.views[from:to], p.views[to:min(to+rows, len(results))]); err != nil {
			return err
		}
		margins(results[from:to], p.logits)
	}
	s.finish(results)
	return nil
}

func checkLayout(fitted, given framework.Layout) error {
	if given.Window != fitted.Window || len(given.Channels) != len(fitted.Channels) {
		return framework.Inputf("the net was fitted on windows of %d bars by %d channels, and cannot score %d by %d",
			fitted.Window, len(fitted.Channels), given.Window, len(given.Channels))
	}
	return nil
}
