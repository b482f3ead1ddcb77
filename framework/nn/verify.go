package nn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/gpu"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

const (
	// tolerance is the most that a GPU's log-odds, or its gradient of a matrix, may differ from the CPU's, as a
	// share of their length. Tensor cores round each factor to 1 part in 2,000.
	tolerance  = 0.01
	trialDraws = 3
)

// gap is how far one result of a GPU is from the CPU's.
type gap struct {
	what  string
	share float64
}

// verify refuses a kernel that does not compute what the CPU does.
func (c *compiled) verify() error {
	worst, _, err := c.trial(context.Background(), tolerance)
	if err == nil && !(worst.share <= tolerance) {
		err = c.failure(fmt.Sprintf("%s differs from the CPU's by %.3g%%, and %v%% is allowed",
			worst.what, 100*worst.share, 100*tolerance))
	}
	if err != nil {
		return err
	}
	return c.verifyTeams(context.Background())
}

// verifyTeams takes several steps in one launch, so that a block that missed another's writes would show.
func (c *compiled) verifyTeams(ctx context.Context) error {
	data := trialData(c.graph.Layout)
	weights := c.stableWeights(1)
	e := &data.Train
	data.Validation = *e
	e.Rows = slices.Repeat(e.Rows, 3)
	e.Shift = slices.Repeat(e.Shift, 3)
	e.Scale = slices.Repeat(e.Scale, 3)
	e.Classes = slices.Repeat(e.Classes, 3)
	e.Weights = slices.Repeat(e.Weights, 3)
	alone, err := c.epochOnGPU(ctx, weights, data, 1)
	if err != nil {
		return err
	}
	spread, err := c.epochOnGPU(ctx, weights, data, trialSamples)
	if err == nil && (alone.loss != spread.loss || !slices.Equal(alone.weights, spread.weights)) {
		return c.failure("one block and several give different numbers")
	}
	return err
}

func (c *compiled) failure(how string) error {
	return fmt.Errorf("the kernel failed its check on the %v: %s", c.net.gpu.card, how)
}

// trial returns the widest gap of the first draw of weights that is within what is allowed, or else of the last. Behind
// a very narrow layer a sum may nearly cancel by chance, which magnifies rounding; a fault shows in every draw.
func (c *compiled) trial(ctx context.Context, allowed float64) (worst gap, draws int, err error) {
	for draws < trialDraws {
		draws++
		gaps, err := c.compare(ctx, uint64(draws))
		if err != nil {
			return gap{}, draws, err
		}
		// Compare puts NaN first.
		worst = slices.MinFunc(gaps, func(a, b gap) int { return cmp.Compare(-a.share, -b.share) })
		if worst.share <= allowed {
			break
		}
	}
	return worst, draws, nil
}

// compare scores some noise on both devices, and takes a step on it.
func (c *compiled) compare(ctx context.Context, seed uint64) ([]gap, error) {
	data := trialData(c.graph.Layout)
	nonzero := c.nonzeroWeights(seed)
	weights := c.stableWeights(seed)
	margins, err := c.kernel.Margins(ctx, c.toGPU(nonzero), data.Train.Samples)
	if err != nil {
		return nil, err
	}
	wantMargins, err := c.marginsOnCPU(ctx, nonzero, data.Train.Samples)
	if err != nil {
		return nil, err
	}
	got, err := c.epochOnGPU(ctx, weights, data, 1)
	if err != nil {
		return nil, err
	}
	want, err := c.gradientOnCPU(ctx, weights, data)
	if err != nil {
		return nil, err
	}
	gaps := []gap{
		{"the forward pass", distance(margins, wantMargins)},
		{"the loss", distance([]float32{got.loss}, []float32{want.loss})},
	}
	for _, w := range c.graph.Weights {
		gaps = append(gaps, gap{"the gradient of " + w.Node.Name(), distance(w.in(got.gradient), w.in(want.gradient))})
	}
	// The optimiser is given the GPU's gradient, since its first step is only that gradient's sign.
	moved := slices.Clone(weights)
	simd.NewAdam(len(moved), trialSchedule.LearningRate).Step(moved, got.gradient, 1)
	for i, w := range weights {
		moved[i] -= w
		got.weights[i] -= w
	}
	return append(gaps, gap{"the optimiser's step", distance(got.weights, moved)}), nil
}

// distance is the length of the difference as a share of the length of want, unless that is too small to have all its
// digits.
func distance(got, want []float32) float64 {
	var difference, length float64
	for i, w := range want {
		difference += math.Pow(float64(got[i]-w), 2)
		length += math.Pow(float64(w), 2)
	}
	return math.Sqrt(difference / max(length, 1e-50))
}

func (c *compiled) marginsOnCPU(ctx context.Context, weights []float32, samples framework.Samples) ([]float32, error) {
	g, err := c.net.Graph(samples.Layout, Mode{Rows: scoringRows})
	if err != nil {
		return nil, err
	}
	exact := make([]float64, samples.Len())
	margins := make([]float32, samples.Len())
	err = newScorer(c.net, g, weights).run(ctx, samples, exact, func([]float64) {})
	for i, margin := range exact {
		margins[i] = float32(margin)
	}
	return margins, err
}

// step is a mean loss, and the weights that it led to. If it was of one batch, gradient is its mean gradient.
type step struct {
	loss              float32
	gradient, weights []float32
}

func (c *compiled) epochOnGPU(
	ctx context.Context, weights []float32, data framework.Training, blocks int,
) (s step, err error) {
	job := c.job(weights, data, trialSchedule)
	job.Blocks = blocks
	job.Ended = func(losses framework.Epoch, state gpu.State) (more bool, err error) {
		s.loss = float32(losses.TrainLoss)
		s.gradient, err = c.fromGPU(state.Gradient())
		if err == nil {
			s.weights, err = c.fromGPU(state.Weights())
		}
		return false, err
	}
	err = c.kernel.Train(ctx, job)
	return s, err
}

// gradientOnCPU drops the units that the kernel drops.
func (c *compiled) gradientOnCPU(ctx context.Context, weights []float32, data framework.Training) (step, error) {
	kept := c.kernel.Dropout(data.Seed)
	for i, node := range c.nodes {
		if l, ok := kernelOf(node).(*Layer); ok && l.Dropout > 0 {
			width := l.Positions * l.Cols
			l.drops.keep = make([]byte, trialSamples*width/8)
			l.drops.given = true
			for j := range trialSamples * width {
				if kept(j/width, i, j%width) {
					l.drops.keep[j/8] |= 1 << (j % 8)
				}
			}
		}
	}
	p := newProgram(c.graph, weights)
	p.grads = simd.Make(c.graph.size)
	for row, class := range data.Train.Classes {
		p.labels[row] = float32(class)
	}
	c.graph.weighRows(data.Train.Weights)
	err := p.run(ctx, data.Train.Table, simd.AppendViews(nil, data.Train.Samples, 0, trialSamples), nil)
	for i := range p.grads {
		p.grads[i] /= trialSamples
	}
	return step{loss: p.loss[0] / trialSamples, gradient: p.grads}, err
}
