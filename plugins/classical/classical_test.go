package classical

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/plugintest"
	"github.com/candlebench/candlebench/framework/sdk"
)

func eachLearner(t *testing.T, test func(t *testing.T, c learnerCase, model sdk.Model)) {
	for _, c := range learners {
		t.Run(c.name, func(t *testing.T) { test(t, c, build(c.name, c.params)) })
	}
}

func (c learnerCase) market(effect float64, bars int) (sdk.Training, sdk.Examples) {
	train, test := synthetic(c.pattern, effect, c.window, bars)
	if c.most > 0 {
		train = subset(train, c.most, 1)
	}
	return training(train), test
}

func TestLearnersFindAPlantedEffectAndNothingInNoise(t *testing.T) {
	eachLearner(t, func(t *testing.T, c learnerCase, model sdk.Model) {
		// With 5,000 examples, the AUC of a score with no skill has a standard deviation of about 0.01.
		for effect, want := range map[float64][2]float64{0: {0.465, 0.535}, 0.8: {0.58, 1}} {
			data, test := c.market(effect, 500)
			fitted, scores := fitAndScore(t, model, data, test.Samples)
			got := plugintest.AUC(scores, test.Classes)
			t.Logf("effect %v: AUC %.3f", effect, got)
			if got < want[0] || got > want[1] || fitted.Parameters == 0 {
				t.Errorf("effect %v: AUC %.3f with %d parameters, want within %v", effect, got, fitted.Parameters, want)
			}
		}
	})
}

func TestResultsDependOnNeitherThreadsNorBatches(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	eachLearner(t, func(t *testing.T, c learnerCase, model sdk.Model) {
		data, test := c.market(0.8, 500)
		samples := test.Slice(0, 500)
		runtime.GOMAXPROCS(1)
		first, scores := fitAndScore(t, model, data, samples)
		runtime.GOMAXPROCS(5)
		if seeded := definition(c.name).Info.Caveat == ""; seeded &&
			!bytes.Equal(first.State, must(model.Fit(t.Context(), data)).State) {
			t.Error("the fit depends on the threads")
		}
		scorer := must(model.Load(first.State))
		for _, part := range []span{{0, 500}, {7, 8}, {101, 398}, {3, 3}} {
			if !slices.Equal(must(scorer.Score(t.Context(), samples.Slice(part.from, part.to))),
				scores[part.from:part.to]) {
				t.Errorf("the scores of %v change when they are asked for alone", part)
			}
		}
	})
}

func TestAwkwardExamplesGiveValidScores(t *testing.T) {
	allUp := noise(60, 3, "close")
	oneDay := noise(60, 3, "close")
	allUp.Classes = slices.Repeat([]uint8{1}, 60)
	clear(oneDay.Times)
	separable := noise(60, 3, "close")
	for i := range separable.Classes {
		separable.Classes[i] = uint8(min(1, max(0, math.Ceil(windowOf(separable.Samples, i)[2]))))
	}
	cases := map[string]sdk.Examples{
		"one class":       allUp,
		"one date":        oneDay,
		"separable":       separable,
		"one example":     noise(1, 3, "close"),
		"two examples":    noise(2, 3, "close"),
		"five examples":   noise(5, 3, "close"),
		"constant":        examplesOf(slices.Repeat([]float32{10}, 60), 3, "close"),
		"odd channels":    noise(400, 7, "a", "close", "b"),
		"wider than long": noise(20, 101, "close", "a", "b"),
	}
	eachLearner(t, func(t *testing.T, c learnerCase, model sdk.Model) {
		output := definition(c.name).Info.OutputWith([]byte(c.params))
		learnsClasses := output != sdk.Return && c.name != "ar"
		for name, e := range cases {
			_, scores := fitAndScore(t, model, training(e), e.Samples)
			for _, score := range scores {
				if !(score >= 0 && score <= 1 || output == sdk.Return && math.Abs(score) < 10) {
					t.Fatalf("%s: a score is %v", name, score)
				}
			}
			if name == "one class" && learnsClasses && (slices.Min(scores) != slices.Max(scores) || scores[0] <= 0.5) {
				t.Errorf("one class: the scores run from %v to %v", slices.Min(scores), slices.Max(scores))
			}
		}
	})
}

func TestCancellingStopsFitAndScore(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	e := noise(300, 3, "close")
	eachLearner(t, func(t *testing.T, _ learnerCase, model sdk.Model) {
		if _, err := model.Fit(ctx, training(e)); !errors.Is(err, context.Canceled) {
			t.Errorf("Fit gave %v", err)
		}
		scorer := must(model.Load(must(model.Fit(t.Context(), training(e))).State))
		if _, err := scorer.Score(ctx, e.Samples); !errors.Is(err, context.Canceled) {
			t.Errorf("Score gave %v", err)
		}
	})
}

func TestATruncatedStateIsRefused(t *testing.T) {
	eachLearner(t, func(t *testing.T, _ learnerCase, model sdk.Model) {
		saved := must(model.Fit(t.Context(), training(noise(30, 3, "close")))).State
		for _, size := range []int{0, 15, 16, len(saved) - 1} {
			if _, err := model.Load(saved[:size]); err == nil {
				t.Errorf("%d of %d bytes were accepted", size, len(saved))
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(state{2, []float64{1}, []float64{3}, []float32{4, 5}}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := decodeWindows(data, 1); err == nil && len(s.encode()) != len(data) {
			t.Errorf("%d bytes came back as %d", len(data), len(s.encode()))
		}
	})
}

func wantRefusal(t *testing.T, err error, cure string) {
	t.Helper()
	if !framework.IsInput(err) || !strings.Contains(fmt.Sprint(err), cure) {
		t.Errorf("got %v, want an input error with %q", err, cure)
	}
}

func TestTooManyExamplesAreRefused(t *testing.T) {
	_, err := build("svm-rbf", "").Fit(t.Context(), training(noise(20_001, 1, "close")))
	wantRefusal(t, err, "train_samples to 20000")
	_, err = build("knn", "").Fit(t.Context(), training(noise(62_501, 1000, "a", "b", "c", "d")))
	wantRefusal(t, err, "train_samples to 62500")
}

// BenchmarkModels uses the sizes on which the models are compared with scikit-learn's.
func BenchmarkModels(b *testing.B) {
	train, test := synthetic("candle", 0.05, 20, 20_100)
	for _, c := range []struct {
		name        string
		train, test int
	}{
		{"ar", 200_000, 200_000}, {"logistic", 200_000, 200_000}, {"svm-linear", 200_000, 200_000},
		{"svm-rbf", 10_000, 20_000}, {"knn", 100_000, 50_000},
	} {
		model := build(c.name, "")
		data := training(subset(train, c.train, 1))
		b.Run(c.name+"/fit", func(b *testing.B) {
			for b.Loop() {
				must(model.Fit(b.Context(), data))
			}
		})
		b.Run(c.name+"/score", func(b *testing.B) {
			scorer := must(model.Load(must(model.Fit(b.Context(), data)).State))
			for b.Loop() {
				must(scorer.Score(b.Context(), test.Slice(0, c.test)))
			}
		})
	}
}
