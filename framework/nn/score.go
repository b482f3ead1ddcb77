package nn

import (
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// scoringRows is a multiple of every tile's height, and small enough to stay in cache.
const scoringRows = 96

type scorer struct {
	program *program
	logits  []float32
	views   []simd.View
}

func newScorer(g *Graph, weights []float32) *scorer {
	p := newProgram(g, weights)
	return &scorer{program: p, logits: p.compute(g.Logits)}
}

// Score returns P(up) for each sample.
func (s *scorer) Score(ctx context.Context, samples framework.Samples) ([]float64, error) {
	scores := make([]float64, samples.Len())
	err := s.margins(ctx, samples, func(i int, margin float64) { scores[i] = 1 / (1 + exp(-margin)) })
	if err != nil {
		return nil, err
	}
	return scores, nil
}

// loss is the mean cross-entropy.
func (s *scorer) loss(ctx context.Context, examples framework.Examples) (float64, error) {
	var loss crossEntropy
	err := s.margins(ctx, examples.Samples, func(i int, margin float64) { loss.add(margin, float32(examples.Classes[i])) })
	return loss.total() / float64(examples.Len()), err
}

// margins gives visit each sample's log-odds of up.
func (s *scorer) margins(ctx context.Context, samples framework.Samples, visit func(i int, margin float64)) error {
	g, n := s.program.graph, samples.Len()
	if n > 0 && (samples.Window != g.Layout.Window || len(samples.Channels) != len(g.Layout.Channels)) {
		return framework.Inputf("the net was fitted on windows of %d bars by %d channels, and cannot score %d by %d",
			g.Layout.Window, len(g.Layout.Channels), samples.Window, len(samples.Channels))
	}
	if err := runAll(s.program.prepare); err != nil {
		return err
	}
	cols := len(s.logits) / g.Rows
	for from := 0; from < n; from += g.Rows {
		rows := min(g.Rows, n-from)
		s.views = appendViews(s.views[:0], samples, from, min(from+2*g.Rows, n))
		if err := s.program.run(ctx, samples.Table, s.views[:rows], s.views[rows:]); err != nil {
			return err
		}
		for row := range rows {
			visit(from+row, margin(s.logits, row, cols))
		}
	}
	return nil
}

func appendViews(views []simd.View, samples framework.Samples, from, to int) []simd.View {
	channels, window := int64(len(samples.Channels)), int64(samples.Window)
	for i := from; i < to; i++ {
		views = append(views, simd.View{Start: (int64(samples.Rows[i]) + 1 - window) * channels, Shift: samples.Shift[i], Scale: samples.Scale[i]})
	}
	return views
}
