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
	// A net's loss is flat until it finds a faint signal, so patience is not spent in its first warmSteps steps.
	// On little data that grace is cut to warmPatiences times the patience.
	warmSteps, warmPatiences = 5000, 5
)

type trainer struct {
	Schedule
	data   framework.Training
	graph  *Graph
	crew   *crew
	batch  batch
	judge  *scorer // of the validation examples, on the same weights
	adam   *simd.Adam
	random *rand.Rand

	weights, grads []float32
	// views and classes are the training examples, shuffled together up to the place called shuffled.
	views    []simd.View
	classes  []uint8
	shuffled int
}

func newTrainer(n Net, data framework.Training) (*trainer, error) {
	t := &trainer{Schedule: n.Schedule, data: data, random: rand.New(rand.NewPCG(data.Seed, 0))}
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
	t.graph, t.weights, t.grads = g, g.initialWeights(t.random), simd.Make(g.size)
	t.crew, t.batch = newCrew(n, g, t.weights, t.part), newBatch(t.Batch, g)
	t.judge, t.adam = newScorer(n, scoring, t.weights), simd.NewAdam(g.size, t.LearningRate)
	t.views = simd.AppendViews(nil, data.Train.Samples, 0, data.Train.Len())
	t.classes = slices.Clone(data.Train.Classes)
	return t, nil
}

func (t *trainer) fit(ctx context.Context) (framework.Fitted, error) {
	var curve []framework.Epoch
	stopping := t.Patience > 0 && t.data.Validation.Len() > 0
	best, kept, lastWarm := 0, t.weights, t.warmEpochs(len(t.views))-1
	for i := 0; i < t.Epochs && (!stopping || i-max(best, lastWarm) <= t.Patience); i++ {
		epoch, err := t.epoch(ctx, i)
		if err != nil {
			return framework.Fitted{}, err
		}
		curve = append(curve, epoch)
		if stopping && (i == 0 || epoch.ValidationLoss < curve[best].ValidationLoss) {
			best, kept = i, slices.Clone(t.weights)
		}
	}
	t.data.Progress(1)
	return framework.Fitted{State: newState(t.graph, kept).encode(), Parameters: t.graph.Parameters(), Epochs: curve, Exhibits: t.graph.exhibits(kept)}, nil
}

// warmEpochs is the number of first epochs that do not count against patience.
func (s Schedule) warmEpochs(samples int) int {
	steps := ceil(samples, s.Batch)
	return min(ceil(warmSteps, steps), warmPatiences*s.Patience)
}

// pass takes a step for each batch, and returns the mean loss.
func (t *trainer) pass(ctx context.Context, epoch int) (float64, error) {
	if err := t.crew.start(ctx, ceil(t.Batch, t.batch.partRows)); err != nil {
		return 0, err
	}
	defer t.crew.stop()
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
	if epoch.ValidationLoss, err = t.judge.loss(ctx, t.data.Validation); err == nil && !finite(epoch.ValidationLoss) {
		err = t.diverged(index)
	}
	return epoch, err
}

func (t *trainer) diverged(epoch int) error {
	return framework.Inputf("training diverged in epoch %d: the loss or a weight is not a finite number; lower learning_rate (now %v) or use features of a smaller scale",
		epoch+1, t.LearningRate)
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func allFinite(values []float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return !finite(float64(x)) })
}
