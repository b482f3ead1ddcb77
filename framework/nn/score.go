package nn

import (
	"context"
	"slices"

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
	// The work in hand is to find each sample's result from its log-odds of up.
	samples framework.Samples
	results []float64
	finish  func(margins []float64)

	validation []float64
}

func newScorer(n Net, g *Graph, weights []float32) *scorer {
	s := &scorer{}
	s.workerPool = newWorkerPool(n, g, weights, s.share)
	return s
}

// Score returns P(up) for each sample.
func (s *scorer) Score(ctx context.Context, samples framework.Samples) ([]float64, error) {
	scores := make([]float64, samples.Len())
	if err := s.run(ctx, samples, scores, logistic); err != nil {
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

// loss is the mean weighted cross-entropy.
func (s *scorer) loss(ctx context.Context, examples framework.Examples) (float64, error) {
	s.validation = slices.Grow(s.validation[:0], examples.Len())[:examples.Len()]
	if err := s.run(ctx, examples.Samples, s.validation, func([]float64) {}); err != nil {
		return 0, err
	}
	for i, class := range examples.Classes {
		s.validation[i] *= sign(float32(class))
	}
	return weightedCrossEntropy(s.validation, examples.Weights) / float64(examples.Len()), nil
}

func (s *scorer) run(ctx context.Context, samples framework.Samples, results []float64, finish func([]float64)) error {
	layout := s.programs[0].graph.Layout
	shares := ceil(samples.Len(), shareRows)
	if shares == 0 {
		return nil
	}
	if err := checkLayout(layout, samples.Layout); err != nil {
		return err
	}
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

func (s *scorer) share(ctx context.Context, p *program, index int) error {
	rows, first := p.graph.Rows, index*shareRows
	results := s.results[first:min(first+shareRows, len(s.results))]
	p.views = simd.AppendViews(p.views[:0], s.samples, first, first+len(results))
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
