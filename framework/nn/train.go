package nn

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

const (
	// chunkRows is the most samples that go through the graph at once. A larger batch is summed over several
	// chunks, so that the activations stay in cache.
	chunkRows = 128
	// recurrentRows replaces it in a net that keeps the values of every time step.
	recurrentRows = 64
	// reportEvery is the number of samples between reports of progress.
	reportEvery = 1 << 16
)

type trainer struct {
	Schedule
	data      framework.Training
	graph     *Graph
	pool      *workerPool
	batch     batch
	validator *scorer // of the validation examples, on the same weights
	adam      *simd.Adam
	random    *rand.Rand

	weights, grads []float32
	// views, classes and any shares, or weights, are the training examples. They are shuffled together, up to
	// the place called shuffled.
	views    []simd.View
	classes  []uint8
	shares   []float32
	shuffled int
}

// newRandom draws the first weights, which are the same on every device.
func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func newTrainer(n Net, data framework.Training) (*trainer, error) {
	t := &trainer{Schedule: n.Schedule, data: data, random: newRandom(data.Seed)}
	t.Batch = min(t.Batch, data.Train.Len())
	scoring, err := n.Graph(data.Train.Layout, Mode{Rows: scoringRows})
	if err != nil {
		return nil, err
	}
	mode := Mode{Rows: ceil(t.Batch, ceil(t.Batch, scoring.chunk)), Training: true, Seed: data.Seed}
	g, err := n.Graph(data.Train.Layout, mode)
	if err != nil {
		return nil, err
	}
	t.graph = g
	t.weights = g.initialWeights(t.random)
	t.grads = simd.Make(g.size)
	t.pool = newWorkerPool(n, g, t.weights, t.part)
	t.batch = newBatch(t.Batch, g)
	t.validator = newScorer(n, scoring, t.weights)
	t.adam = simd.NewAdam(g.size, t.LearningRate)
	t.views = simd.AppendViews(nil, data.Train.Samples, 0, data.Train.Len())
	t.classes = slices.Clone(data.Train.Classes)
	t.shares = slices.Clone(data.Train.Weights)
	return t, nil
}

func (t *trainer) fit(ctx context.Context) (framework.Fitted, error) {
	stopping := newEarlyStopping(t.Schedule, t.data)
	for more := true; more; {
		epoch, err := t.epoch(ctx, len(stopping.curve))
		if err == nil {
			more, err = stopping.record(epoch, func() ([]float32, error) { return slices.Clone(t.weights), nil })
		}
		if err != nil {
			return framework.Fitted{}, err
		}
	}
	return stopping.fitted(t.graph), nil
}

// pass takes a step for each batch, and returns the mean loss.
func (t *trainer) pass(ctx context.Context, epoch int) (float64, error) {
	if err := t.pool.start(ctx, ceil(t.Batch, t.batch.partRows)); err != nil {
		return 0, err
	}
	defer t.pool.stop()
	n, mean := len(t.views), 0.0
	t.shuffled = 0
	for from := 0; from < n; from += t.Batch {
		if from%reportEvery < t.Batch {
			t.data.Progress((float64(epoch) + float64(from)/float64(n)) / float64(t.Epochs))
		}
		to := min(from+t.Batch, n)
		loss, err := t.gradient(ctx, from, to)
		if err != nil {
			return 0, err
		}
		if !finite(loss) {
			return 0, t.diverged(epoch)
		}
		t.adam.Step(t.weights, t.grads, 1/float32(to-from))
		mean += loss / float64(n)
	}
	return mean, nil
}

func (t *trainer) epoch(ctx context.Context, index int) (framework.Epoch, error) {
	loss, err := t.pass(ctx, index)
	epoch := framework.Epoch{TrainLoss: loss, ValidationLoss: math.NaN()}
	if err != nil {
		return epoch, err
	}
	if !allFinite(t.weights) {
		return epoch, t.diverged(index)
	}
	if t.data.Validation.Len() == 0 {
		return epoch, nil
	}
	epoch.ValidationLoss, err = t.validator.loss(ctx, t.data.Validation)
	return epoch, err
}
