package nn

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/gpu"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

// Most of these tests share two kernels, on windows of 5 bars by 3 channels.
var (
	smallCNN = batched(200, cnn(7, 2, 0.2, 25))
	smallGRU = batched(200, gru(5, mlp(0, 9)))
)

func smallData(train, validation int) framework.Training {
	all := planted(train+validation, 5, 3, 1)
	part := func(from, to int) framework.Examples {
		return framework.Examples{Samples: all.Slice(from, to), Classes: all.Classes[from:to]}
	}
	return training(part(0, train), part(train, train+validation))
}

// With no dropout and one batch an epoch, nothing is left to chance, so the devices must take the same steps.
func TestGPUFollowsTheCPUStepByStep(t *testing.T) {
	n, data := brief(smallGRU, 30), smallData(200, 70)
	n.LearningRate, n.Patience = 0.02, 0
	want := must(n.Fit(t.Context(), data))
	got := must(onGPU(t, n).Fit(t.Context(), data))
	if len(got.Epochs) != 30 || got.Parameters != want.Parameters || want.Epochs[29].TrainLoss > 0.6 {
		t.Fatalf("got %v, want %v", got.Epochs, want.Epochs)
	}
	for i, epoch := range want.Epochs {
		if !near.Equal(got.Epochs[i].TrainLoss, epoch.TrainLoss, 0.01) ||
			!near.Equal(got.Epochs[i].ValidationLoss, epoch.ValidationLoss, 0.01) {
			t.Errorf("epoch %d: got %v, want %v", i, got.Epochs[i], epoch)
		}
	}
}

// A batch of more than 64 passes is taken in parts, and a loss may be far beyond 32 bits of the kernel's units.
func TestGPUFollowsTheCPUOnLongBatchesAndHugeLosses(t *testing.T) {
	n := batched(9500, brief(mlp(0), 3))
	data := smallData(9500, 50)
	for i := range data.Validation.Scale {
		data.Validation.Scale[i] = 1e7
		data.Validation.Classes[i] ^= 1
	}
	n.LearningRate, n.Patience = 0.1, 0
	got := must(onGPU(t, n).Fit(t.Context(), data)).Epochs
	for i, want := range must(n.Fit(t.Context(), data)).Epochs {
		if !near.Equal(got[i].TrainLoss/want.TrainLoss, 1, 0.01) ||
			!near.Equal(got[i].ValidationLoss/want.ValidationLoss, 1, 0.01) || want.ValidationLoss < 1e5 {
			t.Errorf("epoch %d: got %v, want %v", i, got[i], want)
		}
	}
}

func TestGPUTakesFactorsWithNoPrices(t *testing.T) {
	layout := framework.Layout{Window: 1, Channels: make([]string, 158), Unscaled: 158}
	if err := onGPU(t, mlp(0, 9)).Check(layout); err != nil {
		t.Error(err)
	}
}

func TestGPULearnsAndEitherDeviceScores(t *testing.T) {
	n, test := brief(smallCNN, 8), planted(1000, 5, 3, 2)
	n.LearningRate = 0.01
	fitted := must(onGPU(t, n).Fit(t.Context(), smallData(3000, 0)))
	scorer := must(onGPU(t, n).Load(fitted.State))
	scores := must(scorer.Score(t.Context(), test.Samples))
	right := 0
	for i, want := range must(must(n.Load(fitted.State)).Score(t.Context(), test.Samples)) {
		if !near.Equal(scores[i], want, 0.002) {
			t.Fatalf("sample %d scores %v, and %v on the CPU", i, scores[i], want)
		}
		if scores[i] > 0.5 == (test.Classes[i] == 1) {
			right++
		}
	}
	if right < 920 || !math.IsNaN(fitted.Epochs[0].ValidationLoss) || len(fitted.Exhibits) != 7 {
		t.Errorf("%d of 1000 right after %v, with %d exhibits", right, fitted.Epochs, len(fitted.Exhibits))
	}
	for _, part := range [][2]int{{0, 0}, {0, 1}, {127, 129}, {3, 700}} {
		if got := must(scorer.Score(t.Context(), test.Slice(part[0], part[1]))); !slices.Equal(got,
			scores[part[0]:part[1]]) {
			t.Errorf("samples %v score differently on their own", part)
		}
	}
	_, err := scorer.Score(t.Context(), planted(10, 3, 5, 1).Samples)
	wantError(t, err, "5 bars by 3 channels")
}

// Alone, a net is spread over several blocks. In company it has one, and shares rounds with other kernels.
func TestGPUNumbersDoNotDependOnTheOtherJobs(t *testing.T) {
	nets := []Net{onGPU(t, brief(smallCNN, 2)), onGPU(t, brief(smallGRU, 2))}
	fit := func(job int) framework.Fitted {
		data := smallData(450+job%3*80, 150)
		data.Seed = uint64(job)
		return must(nets[job%2].Fit(t.Context(), data))
	}
	together := make([]framework.Fitted, 19)
	var group sync.WaitGroup
	for job := range together {
		group.Go(func() { together[job] = fit(job) })
	}
	group.Wait()
	for _, job := range []int{0, 1, 2, 17} {
		if alone := fit(job); !bytes.Equal(alone.State, together[job].State) ||
			!slices.Equal(alone.Epochs, together[job].Epochs) {
			t.Errorf("job %d gave %v alone, and %v in company", job, alone.Epochs, together[job].Epochs)
		}
	}
	if bytes.Equal(together[0].State, together[6].State) {
		t.Error("the seed changes nothing")
	}
}

func TestGPUReadsOnlyAJobsOwnWindows(t *testing.T) {
	n := onGPU(t, brief(smallCNN, 2))
	clean := smallData(3000, 3000)
	keep := func(e framework.Examples, from, to int32) framework.Examples {
		var index []int32
		for i, row := range e.Rows {
			if row >= from && row < to {
				index = append(index, int32(i))
			}
		}
		e.Returns = make([]float32, e.Len())
		return e.Pick(index)
	}
	clean.Train = keep(clean.Train, 100, 700)
	clean.Validation = keep(clean.Validation, 800, 1000)
	// poisoned leaves only the rows of the training windows, and of the validation's changed beyond recognition.
	poisoned := clean
	poisoned.Train.Table = &framework.Table{
		Layout: clean.Train.Layout,
		Values: slices.Repeat([]float32{float32(math.NaN())}, len(clean.Train.Values)),
	}
	poisoned.Validation.Table = poisoned.Train.Table
	for i := range clean.Train.Len() {
		copy(poisoned.Train.Raw(i), clean.Train.Raw(i))
	}
	for i := range clean.Validation.Len() {
		clear(poisoned.Validation.Raw(i))
	}
	n.Patience = 0
	want := must(n.Fit(t.Context(), clean))
	got := must(n.Fit(t.Context(), poisoned))
	if !bytes.Equal(got.State, want.State) || got.Epochs[1].ValidationLoss == want.Epochs[1].ValidationLoss {
		t.Errorf("other rows changed the weights, or validation's did not change its loss: %v and %v",
			got.Epochs, want.Epochs)
	}
}

// With a negligible step and no dropout, an epoch's loss is the examples' mean only if it takes each once.
func TestGPUEpochTakesEveryExampleOnce(t *testing.T) {
	c := must(onGPU(t, smallGRU).compile(smallData(1, 0).Train.Layout))
	weights := c.nonzeroWeights(1)
	for _, count := range []int{1, 2, 3, 99, 100, 101, 1025} {
		data, epochs := smallData(count, 0), 0
		data.Validation = data.Train
		job := c.job(weights, data, Schedule{Epochs: 2, Batch: 77, LearningRate: 1e-30})
		job.Ended = func(losses framework.Epoch, _ gpu.State) (bool, error) {
			if losses.TrainLoss != losses.ValidationLoss || losses.TrainLoss < 0.1 {
				t.Errorf("%d examples: shuffled, the loss is %v, and in order %v",
					count, losses.TrainLoss, losses.ValidationLoss)
			}
			epochs++
			return epochs < 2, nil
		}
		if err := c.kernel.Train(t.Context(), job); err != nil || epochs != 2 {
			t.Fatal(epochs, err)
		}
	}
}

// If the batches were not mixed, the net would end an epoch sure of whichever class came last.
func TestGPUShufflesSortedClasses(t *testing.T) {
	n, data := brief(smallGRU, 1), smallData(8000, 0)
	for i := range data.Train.Classes {
		data.Train.Classes[i] = uint8(i / 4000)
	}
	n.LearningRate = 0.03
	if loss := must(onGPU(t, n).Fit(t.Context(), data)).Epochs[0].TrainLoss; !near.Equal(loss, math.Ln2, 0.01) {
		t.Errorf("the loss on classes that cannot be learned is %v", loss)
	}
}

func TestGPUKeepsTheBestEpoch(t *testing.T) {
	// Validation's classes are the opposite of training's, so the first epoch is the best.
	n := onGPU(t, brief(smallGRU, 100))
	data := smallData(400, 0)
	data.Validation = framework.Examples{Samples: data.Train.Samples}
	for _, class := range data.Train.Classes {
		data.Validation.Classes = append(data.Validation.Classes, class^1)
	}
	n.Patience, n.LearningRate = 1, 0.01
	stopped := must(n.Fit(t.Context(), data))
	first := must(brief(n, 1).Fit(t.Context(), data))
	if len(stopped.Epochs) != warmPatiences+1 || !bytes.Equal(stopped.State, first.State) {
		t.Errorf("ran %v, or did not keep the first", stopped.Epochs)
	}
}

func TestGPUFailuresStopNoOtherJob(t *testing.T) {
	n := onGPU(t, brief(smallCNN, 3))
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	group.Go(func() {
		data := smallData(300, 0)
		data.Progress = func(float64) { cancel() }
		if _, err := brief(n, 100000).Fit(ctx, data); !errors.Is(err, context.Canceled) {
			t.Errorf("after cancelling, Fit gave %v", err)
		}
	})
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		group.Go(func() {
			data := smallData(300, 0)
			data.Train.Values[50] = float32(bad)
			_, err := n.Fit(t.Context(), data)
			wantError(t, err, "diverged in epoch 1")
		})
	}
	group.Go(func() {
		data := smallData(300, 0)
		data.Train.Rows[7] = 3
		_, err := n.Fit(t.Context(), data)
		wantError(t, err, "no window of 5 that ends at row 3")
	})
	var reports []float64
	data := smallData(300, 0)
	data.Progress = func(done float64) { reports = append(reports, done) }
	fitted := must(n.Fit(t.Context(), data))
	group.Wait()
	if len(reports) < 3 || !slices.IsSorted(reports) || reports[len(reports)-1] != 1 {
		t.Errorf("progress %v", reports)
	}
	if _, err := must(n.Load(fitted.State)).Score(ctx, data.Train.Samples); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, Score gave %v", err)
	}
}

func TestGPURefusesWhatItHasNoKernelFor(t *testing.T) {
	for want, front := range map[string]func(*Graph, Signal) Signal{
		"no kernel for the operation tanh": func(g *Graph, x Signal) Signal {
			return g.Map(g.Conv(x, 5, 2, 0), gorgonia.Tanh)
		},
		"the operation gru1": func(g *Graph, x Signal) Signal { return g.GRU(g.GRUSteps(x, 4), 4) },
		"another shape": func(_ *Graph, x Signal) Signal {
			x.Steps--
			return x
		},
	} {
		n := mlp(0, 8)
		n.Front = front
		_, _, err := must(n.Graph(layoutOf(5, 3, 0), Mode{Rows: 1})).chain()
		wantError(t, err, want)
		if !framework.IsInput(err) {
			t.Errorf("%v is not an input error", err)
		}
	}
}
