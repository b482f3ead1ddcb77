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
	// correlatedRows is the most samples that a correlation is taken over, unless the net needs whole dates.
	correlatedRows = 1024
	// reportEvery is the number of samples between reports of progress.
	reportEvery = 1 << 16
)

type trainer struct {
	Params
	*lineup
	data      framework.Training
	graph     *Graph
	pool      *workerPool
	batch     batch
	validator *validator
	optimiser *optimiser

	weights, grads []float32
	// labelled counts the training examples that have an outcome, and parts is how many a batch usually has.
	labelled, parts int
}

// newRandom draws the first weights, which are the same on every device.
func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func newTrainer(n Net, data framework.Training) (*trainer, error) {
	scoring, err := n.Graph(data.Train.Layout, Mode{Rows: scoringRows})
	if err != nil {
		return nil, err
	}
	random := newRandom(data.Seed)
	units := n.unitsOf(data.Train)
	t := &trainer{Params: n.Params, lineup: newLineup(data.Train, units, random), data: data}
	t.Batch = min(t.Batch, data.Train.Len())
	for i := range data.Train.Len() {
		if data.Train.Labelled(i) {
			t.labelled++
		}
	}
	rows := t.chooseRows(scoring)
	if err := t.checkData(); err != nil {
		return nil, err
	}
	g, err := n.Graph(data.Train.Layout, Mode{Rows: rows, Training: true, Seed: data.Seed})
	if err != nil {
		return nil, err
	}
	t.graph = g
	t.weights = g.initialWeights(random)
	t.grads = simd.Make(g.size)
	t.pool = newWorkerPool(n, g, t.weights, t.part)
	if t.ends == nil {
		t.batch = newBatch(t.Batch, g.Rows, g)
		t.parts = ceil(t.Batch, t.batch.partRows)
	} else {
		t.batch = newBatch(t.Batch, 1, g)
		t.parts = min(maxParts, ceil(t.Batch*len(t.ends), len(t.views)))
	}
	t.optimiser = newOptimiser(t.Schedule, t.weights, t.steps())
	scorer := newScorer(n, scoring, t.optimiser.average)
	scorer.units = units
	t.validator = newValidator(scorer, data.Validation)
	return t, nil
}

// chooseRows says how many samples go through the graph at once, and keeps dates together if they must be.
func (t *trainer) chooseRows(scoring *Graph) int {
	switch train := t.data.Train.Samples; {
	case scoring.wholeDates:
		return t.keepDates(train, train.Len())
	case t.loss() == correlationLoss:
		return t.keepDates(train, min(correlatedRows, maxDateValues/scoring.values))
	}
	return ceil(t.Batch, ceil(t.Batch, scoring.chunk))
}

func (t *trainer) checkData() error {
	switch {
	case t.labelled == 0:
		return errNoSamples
	case t.loss() == correlationLoss && len(t.ends) == len(t.views):
		return framework.Inputf("loss: correlation compares the symbols of a date, and no date has more than one; " +
			"use mse or huber, or more symbols")
	case t.Patience == 0:
		return nil
	}
	return t.StopBy.Check(t.data.Validation)
}

// steps is about the number in an epoch.
func (t *trainer) steps() int {
	steps := ceil(len(t.views), t.Batch)
	if t.ends != nil {
		return min(steps, len(t.ends))
	}
	return steps
}

func (t *trainer) fit(ctx context.Context) (_ framework.Fitted, err error) {
	stopping := newEarlyStopping(t.Schedule, t.data, t.steps())
	weights := func() ([]float32, error) { return slices.Clone(t.optimiser.average), nil }
	for more := true; more; {
		epoch, fault, err := t.epoch(ctx, len(stopping.curve))
		if err == nil {
			more, err = stopping.record(epoch, fault, weights)
		}
		if err != nil {
			return framework.Fitted{}, err
		}
	}
	units := t.validator.units
	if t.loss() == correlationLoss {
		copy(t.optimiser.average, stopping.kept)
		units, err = t.validator.calibrate(ctx, t.data.Train)
	}
	return stopping.fitted(t.graph, units), err
}

// pass takes a step for each batch, and returns the mean loss.
func (t *trainer) pass(ctx context.Context, epoch int) (float64, error) {
	if err := t.pool.start(ctx, t.parts); err != nil {
		return 0, err
	}
	defer t.pool.stop()
	n, mean := len(t.views), 0.0
	t.restart()
	for from, to := 0, 0; from < n; from = to {
		to = t.cut(from + t.Batch)
		if from%reportEvery < to-from {
			t.data.Progress((float64(epoch) + float64(from)/float64(n)) / float64(t.Epochs))
		}
		loss, err := t.gradient(ctx, from, to)
		if err != nil {
			return 0, err
		}
		if !finite(loss) {
			return 0, t.diverged(epoch)
		}
		t.optimiser.step(t.grads, to-from)
		mean += loss / float64(t.labelled)
	}
	return mean, nil
}

// epoch also returns what early stopping is to minimise.
func (t *trainer) epoch(ctx context.Context, index int) (_ framework.Epoch, fault float64, _ error) {
	loss, err := t.pass(ctx, index)
	epoch := framework.Epoch{TrainLoss: loss, ValidationLoss: math.NaN()}
	if err == nil && !allFinite(t.weights) {
		err = t.diverged(index)
	}
	if err == nil && t.data.Validation.Len() > 0 {
		epoch.ValidationLoss, fault, err = t.validator.measure(ctx)
	}
	return epoch, fault, err
}
