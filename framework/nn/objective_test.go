package nn

import (
	"bytes"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func fitAndScore(t *testing.T, n Net, data framework.Training, samples framework.Samples) []float64 {
	t.Helper()
	return must(must(n.Load(must(n.Fit(t.Context(), data)).State)).Score(t.Context(), samples))
}

func TestEachLossGivesReturnsInTheLabelsUnits(t *testing.T) {
	train, test := dated(planted(3000, 3, 2, 1), 40, 60), planted(500, 3, 2, 2)
	var returns []float64
	for _, r := range test.Returns {
		returns = append(returns, float64(r))
	}
	for _, loss := range []string{"", huberLoss, correlationLoss} {
		n := learning(loss, brief(mlp(0, 16), 8))
		n.Batch, n.LearningRate = 40, 0.005
		scores := fitAndScore(t, n, training(train, none), test.Samples)
		intercept, slope := stat.LinearRegression(scores, returns, nil, false)
		if r := stat.Correlation(scores, returns, nil); r < 0.98 || !near.Equal(slope, 1, 0.05) ||
			!near.Equal(intercept, 0, 0.001) {
			t.Errorf("%q: returns are %v + %v × score, with a correlation of %v", loss, intercept, slope, r)
		}
	}
}

// One return in fifty is a huge rise, which drags the mean of the others far up.
func TestHuberResistsOutliers(t *testing.T) {
	train := planted(2000, 2, 1, 1)
	for i := 0; i < train.Len(); i += 50 {
		train.Returns[i] = 5
	}
	level := func(loss string) float64 {
		n := learning(loss, brief(mlp(0), 20))
		n.HuberDelta, n.Batch = 0.1, 50
		return stat.Mean(fitAndScore(t, n, training(train, none), train.Samples), nil)
	}
	if squared, huber := level(squaredLoss), level(huberLoss); !near.Equal(squared, 0.103, 0.02) ||
		!near.Equal(huber, 0.003, 0.01) {
		t.Errorf("the mean score is %v under mse and %v under Huber", squared, huber)
	}
}

func TestACorrelationIgnoresWhatADateShares(t *testing.T) {
	plain := dated(planted(600, 2, 2, 1), 30)
	moved := dated(planted(600, 2, 2, 1), 30)
	for i := range moved.Returns {
		moved.Returns[i] += float32(i/30%7) / 10
	}
	n := learning(correlationLoss, brief(mlp(0, 8), 3))
	want, got := must(n.Fit(t.Context(), training(plain, plain))), must(n.Fit(t.Context(), training(moved, moved)))
	if !near.Equal(got.Epochs[2].ValidationLoss, want.Epochs[2].ValidationLoss, 1e-3) {
		t.Errorf("the losses are %v, and without the dates' moves %v", got.Epochs, want.Epochs)
	}
}

// Validation's returns follow the rule but are far smaller, so its loss rises while its IC does.
func TestStoppingByIC(t *testing.T) {
	data := training(dated(planted(500, 3, 2, 1), 25), dated(planted(300, 3, 2, 2), 25))
	for i := range data.Validation.Returns {
		data.Validation.Returns[i] /= 100
	}
	ics := map[framework.StopBy]float64{}
	for _, by := range []framework.StopBy{framework.ByLoss, framework.ByIC, framework.ByICIR} {
		n := learning(squaredLoss, brief(mlp(0, 16), 30))
		n.StopBy, n.Batch = by, 100
		ics[by], _ = data.Validation.IC(fitAndScore(t, n, data, data.Validation.Samples))
	}
	if !(ics[framework.ByIC] > ics[framework.ByLoss]+0.1 && ics[framework.ByICIR] > ics[framework.ByLoss]+0.1) {
		t.Errorf("the ICs of the nets that were kept are %v", ics)
	}
}

func TestLoneSymbolsHaveNoCorrelation(t *testing.T) {
	lone := dated(planted(50, 2, 2, 1), 1)
	_, err := learning(correlationLoss, mlp(0)).Fit(t.Context(), training(lone, none))
	wantError(t, err, "no date has more than one")
	n := mlp(0)
	n.StopBy = framework.ByIC
	_, err = n.Fit(t.Context(), training(lone, lone))
	wantError(t, err, "use stop_by: loss")
	n = mlp(0)
	n.Loss = huberLoss
	wantError(t, n.Check(lone.Layout), "add output: return")
}

// Under a steady gradient, Adam moves a weight by the learning rate at each step.
func TestDecayAndAveragingOnPaper(t *testing.T) {
	weights := []float32{1}
	o := newOptimiser(Schedule{LearningRate: 0.1, WeightDecay: 2, Averaging: 1.5}, weights, 2)
	wantWeights := []float64{0.7, 0.46, 0.268, 0.1144}
	wantAverages := []float64{0.7, 0.58, 0.476, 0.476 + (0.1144-0.476)/3}
	for i := range wantWeights {
		o.step([]float32{5}, 1)
		if !near.Equal(float64(weights[0]), wantWeights[i], 1e-5) ||
			!near.Equal(float64(o.average[0]), wantAverages[i], 1e-5) {
			t.Errorf("step %d: the weight is %v and its average %v", i+1, weights[0], o.average[0])
		}
	}
}

func TestTheAverageIsWhatIsValidatedAndKept(t *testing.T) {
	data := training(planted(400, 2, 2, 1), planted(100, 2, 2, 2))
	n := brief(mlp(0, 8), 3)
	n.Batch, n.Patience = 20, 0
	last := must(n.Fit(t.Context(), data))
	n.Averaging = 2
	averaged := must(n.Fit(t.Context(), data))
	loss := 0.0
	for i, p := range must(must(n.Load(averaged.State)).Score(t.Context(), data.Validation.Samples)) {
		loss -= math.Log([]float64{1 - p, p}[data.Validation.Classes[i]]) / 100
	}
	got, unaveraged := averaged.Epochs[2], last.Epochs[2]
	if got.TrainLoss != unaveraged.TrainLoss || got.ValidationLoss <= unaveraged.ValidationLoss ||
		!near.Equal(got.ValidationLoss, loss, 1e-7) {
		t.Errorf("the last epoch is %v, and without averaging %v; the saved net's loss is %v", got, unaveraged, loss)
	}
}

func TestADatesScoresDependOnThatDateAlone(t *testing.T) {
	train := dated(planted(300, 2, 3, 1), 20, 33)
	test := dated(planted(400, 2, 3, 2), 5, 130, 1, 64)
	for _, n := range []Net{mixer(9, 3, mlp(0.2, 8)), across(16, 2, mlp(0.2, 8))} {
		scorer := must(n.Load(must(brief(n, 2).Fit(t.Context(), training(train, none))).State))
		all := must(scorer.Score(t.Context(), test.Samples))
		for from, to := range test.Dates {
			if !slices.Equal(must(scorer.Score(t.Context(), test.Slice(from, to))), all[from:to]) {
				t.Errorf("the date from sample %d scores differently on its own", from)
			}
		}
		if fewer := must(scorer.Score(t.Context(), test.Slice(0, 4))); fewer[0] == all[0] {
			t.Error("a score does not depend on the sample's peers")
		}
		reversed := must(scorer.Score(t.Context(), test.Pick([]int32{4, 3, 2, 1, 0}).Samples))
		if !near.Equal(reversed[4], all[0], 1e-6) {
			t.Errorf("the order of a date's samples changes a score from %v to %v", all[0], reversed[4])
		}
	}
}

func TestWholeDatesTrainAlikeOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	data := training(dated(planted(900, 2, 3, 1), 20, 70, 33), dated(planted(200, 2, 3, 2), 50))
	n := learning(correlationLoss, brief(across(8, 2, mlp(0.3, 8)), 2))
	var states [][]byte
	for _, threads := range []int{1, 3} {
		runtime.GOMAXPROCS(threads)
		states = append(states, must(n.Fit(t.Context(), data)).State)
	}
	if !bytes.Equal(states[0], states[1]) {
		t.Error("one thread and three give different nets")
	}
}

func TestADateTooLargeIsRefused(t *testing.T) {
	n := fronted(func(g *Graph, x Signal) Signal { return g.Mix(g.GRU(x, 256), 2) }, mlp(0))
	_, err := n.Fit(t.Context(), training(planted(800, 100, 1, 1), none))
	wantError(t, err, "at most 73")
}
