package nn

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

var none framework.Examples

func brief(n Net, epochs int) Net {
	n.Epochs = epochs
	return n
}

func TestLearnsAPlantedRule(t *testing.T) {
	train := planted(3000, 5, 3, 1)
	test := planted(1000, 5, 3, 2)
	onEachPath(t, func(t *testing.T) {
		for name, n := range map[string]Net{"mlp": mlp(0.5, 32, 32), "cnn": cnn(7, 2, 0.2, 25)} {
			n.Epochs = 6
			n.Batch = 70
			n.LearningRate = 0.005
			fitted := must(n.Fit(t.Context(), training(train, none)))
			right := 0
			for i, p := range must(must(n.Load(fitted.State)).Score(t.Context(), test.Samples)) {
				if p > 0.5 == (test.Classes[i] == 1) {
					right++
				}
			}
			if right < 920 || len(fitted.Epochs) != 6 || !math.IsNaN(fitted.Epochs[0].ValidationLoss) {
				t.Errorf("%s: %d of 1000 right after %v", name, right, fitted.Epochs)
			}
		}
	})
}

func TestTheSeedAloneDecides(t *testing.T) {
	n := brief(cnn(8, 2, 0.5, 32), 2)
	data := training(planted(300, 6, 4, 1), planted(50, 6, 4, 2))
	states := make([][]byte, 4)
	var group errgroup.Group
	for i := range states {
		group.Go(func() error {
			data := data
			data.Seed = uint64(i / 3)
			fitted, err := n.Fit(t.Context(), data)
			states[i] = fitted.State
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(states[0], states[1]) || !bytes.Equal(states[0], states[2]) || bytes.Equal(states[0], states[3]) {
		t.Error("want equal states from equal seeds, and only from those")
	}
}

func TestPathsTrainAlike(t *testing.T) {
	var losses []float64
	simd.EachPath(func(string) {
		losses = append(losses,
			must(brief(cnn(8, 1, 0.3, 32), 2).Fit(t.Context(),
				training(planted(300, 5, 4, 1), none))).Epochs[1].TrainLoss)
	})
	if slices.Max(losses)-slices.Min(losses) > 1e-5 {
		t.Errorf("losses %v", losses)
	}
}

func TestEachEpochShufflesEveryExampleOnce(t *testing.T) {
	examples := planted(700, 2, 1, 1)
	tr := must(newTrainer(mlp(0), training(examples, none)))
	classOf := map[simd.View]uint8{}
	for i, view := range tr.views {
		classOf[view] = examples.Classes[i]
	}
	for epoch := range 2 {
		before := slices.Clone(tr.views)
		seen := map[simd.View]uint8{}
		unmoved := 0
		must(tr.pass(t.Context(), epoch))
		for i, view := range tr.views {
			seen[view] = uint8(tr.targets[i])
			if view == before[i] {
				unmoved++
			}
		}
		if !maps.Equal(seen, classOf) || unmoved > 10 {
			t.Errorf("epoch %d: %d distinct examples, %d unmoved", epoch, len(seen), unmoved)
		}
	}
}

func TestAScoreDoesNotDependOnItsBatch(t *testing.T) {
	examples := planted(2*scoringRows+5, 7, 3, 1)
	onEachPath(t, func(t *testing.T) {
		for _, n := range []Net{
			mlp(0.5, 64, 37), cnn(5, 3, 0.5, 70, 24), lstm(5, mlp(0.5, 9)), gru(13, cnn(3, 2, 0.5)),
			fixed(someFilters, mlp(0, 8)), learning(huberLoss, attentive(5, linked(mlp(0.1, 9, 9)))),
		} {
			scorer := must(n.Load(must(brief(n, 1).Fit(t.Context(), training(examples, none))).State))
			all := must(scorer.Score(t.Context(), examples.Samples))
			for _, part := range [][2]int{{0, 0}, {0, 1}, {95, 96}, {3, 110}, {101, len(all)}} {
				if got := must(scorer.Score(t.Context(), examples.Slice(part[0], part[1]))); !slices.Equal(got,
					all[part[0]:part[1]]) {
					t.Errorf("samples %v score differently on their own", part)
				}
			}
		}
	})
}

func TestEarlyStoppingKeepsTheBestEpoch(t *testing.T) {
	// With a quarter of its classes flipped, validation first improves and then suffers from confidence.
	data := training(planted(500, 3, 2, 1), planted(300, 3, 2, 2))
	for i := range 75 {
		data.Validation.Classes[i] ^= 1
	}
	n := brief(mlp(0, 16), 60)
	n.Batch, n.LearningRate = 50, 0.005
	stopped := must(n.Fit(t.Context(), data))
	best := slices.Index(stopped.Epochs, slices.MinFunc(stopped.Epochs, func(a, b framework.Epoch) int {
		return cmp.Compare(a.ValidationLoss, b.ValidationLoss)
	}))
	if best == 0 || len(stopped.Epochs) != max(best+1, warmPatiences*n.Patience)+n.Patience {
		t.Fatalf("ran %d epochs, and the best was %d", len(stopped.Epochs), best+1)
	}
	want := 0.0
	for i, p := range must(must(n.Load(stopped.State)).Score(t.Context(), data.Validation.Samples)) {
		want -= math.Log([]float64{1 - p, p}[data.Validation.Classes[i]]) / 300
	}
	if got := stopped.Epochs[best].ValidationLoss; !near.Equal(got, want, 1e-7) {
		t.Errorf("the best epoch's loss is %v, but the saved net's is %v", got, want)
	}
	n.Patience = 0
	if all := must(n.Fit(t.Context(), data)); len(all.Epochs) != 60 || bytes.Equal(all.State, stopped.State) {
		t.Errorf("patience 0 ran %d epochs, or did not keep the last", len(all.Epochs))
	}
}

func TestPatienceStartsAfterTheWarmUp(t *testing.T) {
	// Validation's classes are the opposite of training's, so the first epoch is the best.
	validation := planted(100, 1, 2, 2)
	for i := range validation.Classes {
		validation.Classes[i] ^= 1
	}
	for _, c := range []struct{ samples, patience, want int }{
		{10, 1, 5 + 1}, {10, 3, 15 + 3}, {2000, 3, 3 + 3}, {5000, 2, 1 + 2},
	} {
		n := brief(mlp(0), 100)
		n.Batch, n.Patience = 1, c.patience
		if got := len(must(n.Fit(t.Context(),
			training(planted(c.samples, 1, 2, 1), validation))).Epochs); got != c.want {
			t.Errorf("%+v: ran %d epochs", c, got)
		}
	}
}

func TestAnUntrainedNetGivesEvenOdds(t *testing.T) {
	examples := planted(50, 4, 2, 1)
	tr := must(newTrainer(cnn(3, 2, 0.5, 8), training(examples, none)))
	if scores := must(tr.validator.Score(t.Context(), examples.Samples)); slices.Min(scores) != 0.5 ||
		slices.Max(scores) != 0.5 {
		t.Errorf("scores %v", scores)
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for _, n := range []Net{
			mlp(0.5, 32, 32), stacked(5, 2, 0.3, 32), lstm(5, mlp(0.5, 9)), gru(3, cnn(3, 2, 0.5)),
			fixed(someFilters, mlp(0, 8)), learning(huberLoss, attentive(5, linked(mlp(0.1, 9, 9)))),
		} {
			tr := must(newTrainer(n, training(planted(600, 8, 4, 1), planted(200, 8, 4, 2))))
			epoch := func() {
				if _, _, err := tr.epoch(t.Context(), 0); err != nil {
					t.Fatal(err)
				}
			}
			if allocs := testing.AllocsPerRun(2, epoch); allocs != 0 {
				t.Errorf("%v allocations in an epoch", allocs)
			}
		}
	})
}

func TestProgressAndCancelling(t *testing.T) {
	n := brief(mlp(0.5, 8), 4)
	data := training(planted(100, 2, 2, 1), none)
	var reports []float64
	data.Progress = func(done float64) { reports = append(reports, done) }
	scorer := must(n.Load(must(n.Fit(t.Context(), data)).State))
	if want := []float64{0, 0.25, 0.5, 0.75, 1}; !slices.Equal(reports, want) {
		t.Errorf("progress %v, want %v", reports, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	data.Progress = func(float64) { cancel() }
	_, fitErr := n.Fit(ctx, data)
	if _, scoreErr := scorer.Score(ctx, data.Train.Samples); !errors.Is(fitErr, context.Canceled) ||
		!errors.Is(scoreErr, context.Canceled) {
		t.Errorf("after cancelling, Fit gave %v and Score %v", fitErr, scoreErr)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestFitRefuses(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for _, bad := range []float64{math.NaN(), math.Inf(1)} {
			spoilt := planted(100, 4, 4, 1)
			spoilt.Values[50] = float32(bad)
			for _, data := range []framework.Training{training(spoilt, none), training(planted(100, 4, 4, 2), spoilt)} {
				_, err := cnn(8, 1, 0.5, 32).Fit(t.Context(), data)
				wantError(t, err, "diverged in epoch 1")
			}
			for _, n := range []Net{lstm(3, mlp(0)), gru(3, mlp(0))} {
				_, err := n.Fit(t.Context(), training(spoilt, none))
				wantError(t, err, "diverged in epoch 1")
			}
		}
	})
	_, err := mlp(0).Fit(t.Context(), training(none, none))
	wantError(t, err, "no samples")
}

func TestCheckRefuses(t *testing.T) {
	layout := framework.Layout{Window: 1000, Channels: make([]string, 4)}
	for text, n := range map[string]Net{
		"16777216 weights": mlp(0.5, 4096, 4096),
		"262144 units":     cnn(1024, 1, 0.5),
		"100 layers":       mlp(0.5, slices.Repeat([]int{1}, 1e5)...),
		"1001 bars":        cnn(8, 1001, 0.5),
		"span 1001 bars":   stacked(8, 501, 0.5),
		"filters, units":   lstm(64, mlp(0)),
		"have 0 units":     gru(0, mlp(0)),
		"has 5 channels":   fixed([][][]float64{{{1, 2, 3, 4, 5}}}, mlp(0)),
		"dropout 1":        mlp(1, 8),
		"between 3 heads":  across(8, 3, mlp(0)),
		"have 0 states":    mixer(8, 0, mlp(0)),
		"use mse, huber":   learning(crossEntropyLoss, mlp(0)),
		"of one shape":     fronted(func(g *Graph, x Signal) Signal { return g.Add(x, g.Linear(x, 4)) }, mlp(0)),
		"of one width":     fronted(func(g *Graph, x Signal) Signal { return g.Join(x, g.Linear(x, 5)) }, mlp(0)),
	} {
		wantError(t, n.Check(layout), text)
	}
}

func TestLoadRefuses(t *testing.T) {
	n := brief(mlp(0.5, 6), 1)
	saved := must(n.Fit(t.Context(), training(planted(10, 3, 2, 1), none))).State
	for i := range saved {
		flipped := slices.Clone(saved)
		flipped[i] ^= 0x10
		for _, bad := range [][]byte{saved[:i], flipped} {
			_, err := n.Load(bad)
			wantError(t, err, "cannot load")
		}
	}
	_, err := mlp(0.5, 7).Load(saved)
	wantError(t, err, "other layers")
	filtered := must(fixed(someFilters, n).Fit(t.Context(), training(planted(10, 3, 2, 1), none))).State
	_, err = fixed([][][]float64{{{1, 2}}, someFilters[1], someFilters[2]}, n).Load(filtered)
	wantError(t, err, "other layers")
	_, err = must(n.Load(saved)).Score(t.Context(), planted(10, 2, 3, 1).Samples)
	wantError(t, err, "3 bars by 2 channels")
}

func FuzzLoad(f *testing.F) {
	n := brief(cnn(1, 2, 0), 1)
	saved := must(n.Fit(f.Context(), training(planted(10, 2, 1, 1), none))).State
	f.Add(saved[:len(saved)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		loaded, err := n.Load(binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body)))
		if err != nil {
			return
		}
		layout := loaded.(*scorer).programs[0].graph.Layout
		if _, err := loaded.Score(t.Context(), planted(1, layout.Window, len(layout.Channels), 1).Samples); err != nil {
			t.Error(err)
		}
	})
}
