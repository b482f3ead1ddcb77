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
	data    framework.Training
	graph   *Graph
	program *program
	judge   *scorer // of the validation examples, on the same weights
	adam    *simd.Adam
	random  *rand.Rand

	weights, grads, labels, loss []float32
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
	chunks := (t.Batch + scoring.chunk - 1) / scoring.chunk
	g, err := n.Graph(data.Train.Layout, Mode{Rows: (t.Batch + chunks - 1) / chunks, Training: true, Seed: data.Seed})
	if err != nil {
		return nil, err
	}
	t.graph, t.weights, t.grads = g, g.initialWeights(t.random), simd.Make(g.size)
	t.program, t.judge, t.adam = newProgram(g, t.weights), newScorer(scoring, t.weights), simd.NewAdam(g.size, t.LearningRate)
	t.labels, t.loss = t.program.compute(g.Labels), t.program.compute(g.Loss)
	for _, w := range slices.Backward(g.Weights) {
		t.program.accumulate(w.in(t.grads), w.Grad)
	}
	t.views = appendViews(make([]simd.View, 0, data.Train.Len()), data.Train.Samples, 0, data.Train.Len())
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
	steps := (samples + s.Batch - 1) / s.Batch
	return min((warmSteps+steps-1)/steps, warmPatiences*s.Patience)
}

func (t *trainer) epoch(ctx context.Context, index int) (framework.Epoch, error) {
	n, epoch := len(t.views), framework.Epoch{ValidationLoss: math.NaN()}
	t.shuffled = 0
	for from := 0; from < n; from += t.Batch {
		if from%reportEvery < t.Batch {
			t.data.Progress((float64(index) + float64(from)/float64(n)) / float64(t.Epochs))
		}
		to := min(from+t.Batch, n)
		loss, err := t.gradient(ctx, from, to)
		if err != nil {
			return epoch, err
		}
		if !finite(loss) {
			return epoch, t.diverged(index)
		}
		t.adam.Step(t.weights, t.grads, 1/float32(to-from))
		epoch.TrainLoss += loss / float64(n)
	}
	if !allFinite(t.weights) {
		return epoch, t.diverged(index)
	}
	if t.data.Validation.Len() == 0 {
		return epoch, nil
	}
	var err error
	if epoch.ValidationLoss, err = t.judge.loss(ctx, t.data.Validation); err == nil && !finite(epoch.ValidationLoss) {
		err = t.diverged(index)
	}
	return epoch, err
}

// gradient adds to grads the gradient of the summed loss of a batch, and returns that loss.
func (t *trainer) gradient(ctx context.Context, from, to int) (float64, error) {
	if err := runAll(t.program.prepare); err != nil {
		return 0, err
	}
	loss := 0.0
	for ; from < to; from += t.graph.Rows {
		end := min(from+t.graph.Rows, to)
		next := min(end+t.graph.Rows, len(t.views))
		t.shuffle(next)
		for row := range t.labels {
			t.labels[row] = -1
		}
		for row, class := range t.classes[from:end] {
			t.labels[row] = float32(class)
		}
		if err := t.program.run(ctx, t.data.Train.Table, t.views[from:end], t.views[end:next]); err != nil {
			return 0, err
		}
		loss += float64(t.loss[0])
	}
	return loss, nil
}

// shuffle carries a Fisher-Yates shuffle on as far as it is needed, so that no epoch starts with a long pause.
// Places are drawn ahead of the swaps, whose cache misses can then overlap.
func (t *trainer) shuffle(to int) {
	var buffer [2 * chunkRows]int
	others := buffer[:0]
	for i := t.shuffled; i < to; i++ {
		others = append(others, i+t.random.IntN(len(t.views)-i))
	}
	views, classes, from := t.views, t.classes, t.shuffled
	for k, j := range others {
		i := from + k
		views[i], views[j], classes[i], classes[j] = views[j], views[i], classes[j], classes[i]
	}
	t.shuffled += len(others)
}

func (t *trainer) diverged(epoch int) error {
	return framework.Inputf("training diverged in epoch %d: the loss or a weight is not a finite number; lower learning_rate (now %v) or use features of a smaller scale",
		epoch+1, t.LearningRate)
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func allFinite(values []float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return !finite(float64(x)) })
}
