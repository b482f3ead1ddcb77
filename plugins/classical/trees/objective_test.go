package trees

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

// byDate gives each run of some examples a date.
func byDate(e sdk.Examples, size int) sdk.Examples {
	for i := range e.Times {
		e.Times[i] = framework.Time(i/size) * framework.Day
	}
	return e
}

// Half the examples have the value -1 and the return -2, and half 1 and 2. Each side's sum is 200 in size.
func TestPenaltiesAreInLightGBMsUnits(t *testing.T) {
	e := made(1, 200, 1, 1, normal)
	for i := range e.Returns {
		e.Values[i] = float32(2*(i%2) - 1)
		e.Returns[i] = 2 * e.Values[i]
	}
	// With l1 of 50 and l2 of 200, a leaf is 150/300, and the split gains 2 × 150²/300 = 150.
	for params, want := range map[string]float64{
		`"l1": 0`:                              2,
		`"l1": 50, "l2": 200`:                  0.5,
		`"l1": 50, "l2": 200, "min_gain": 149`: 0.5,
		`"l1": 50, "l2": 200, "min_gain": 151`: 0,
		`"l1": 201`:                            0,
	} {
		r := recipe{aBoosting, `{"output": "return", "trees": 1, "learning_rate": 1, "clip": 0, ` + params + `}`}
		_, fitted := r.fit(t, e, sdk.Examples{})
		if got := must(fitted.Score(t.Context(), e.Samples))[1]; !near.Equal(got, want, 1e-4) {
			t.Errorf("%s: got %v, want %v", params, got, want)
		}
	}
}

func TestEachTreeUsesItsShareOfTheFeatures(t *testing.T) {
	_, e := recipe{aBoosting, `{"trees": 30, "feature_share": 0.25}`}.fit(t, made(1, 3000, 4, 3, normal), sdk.Examples{})
	ever := map[int32]bool{}
	for _, tree := range e.trees {
		used := map[int32]bool{}
		for _, n := range tree {
			if n.Left != 0 {
				used[n.Feature], ever[n.Feature] = true, true
			}
		}
		if len(used) > 3 {
			t.Errorf("a tree uses %d features", len(used))
		}
	}
	if len(ever) != 12 {
		t.Errorf("the trees use %d features in all", len(ever))
	}
}

// plainNDCG is that of relevances that are in order of score.
func plainNDCG(relevances []float32, top int) float64 {
	gain := func(order []float32, top int) (sum float64) {
		for i, relevance := range order[:min(top, len(order))] {
			sum += float64(relevance) / math.Log2(float64(i+2))
		}
		return sum
	}
	best := slices.Clone(relevances)
	slices.Sort(best)
	slices.Reverse(best)
	return gain(relevances, top) / gain(best, top)
}

func TestLambdasAreWhatSwapsWouldGain(t *testing.T) {
	scores := []float64{0.9, 0.4, 0.1, -0.2, -0.3, -1}
	relevances := []float32{1, 0, 15, 3, 15, 7}
	want, total := make([]float64, len(scores)), 0.0
	for i := range scores {
		for j := range scores {
			if relevances[i] <= relevances[j] {
				continue
			}
			swapped := slices.Clone(relevances)
			swapped[i], swapped[j] = swapped[j], swapped[i]
			change := math.Abs(plainNDCG(swapped, 6) - plainNDCG(relevances, 6))
			pull := change / (0.01 + math.Abs(scores[i]-scores[j])) / (1 + math.Exp(scores[i]-scores[j]))
			want[i] += pull
			want[j] -= pull
			total += 2 * pull
		}
	}
	shuffled := []int32{3, 0, 5, 1, 4, 2}
	r := ranker{top: 6}
	r.rank(framework.Pick(scores, shuffled), framework.Pick(relevances, shuffled))
	residuals, curvatures := make([]float32, 6), make([]float32, 6)
	r.derive(residuals, curvatures)
	for i, row := range shuffled {
		if want := want[row] * math.Log2(1+total) / total; !near.Equal(float64(residuals[i]), want, 1e-6) {
			t.Errorf("row %d is pulled by %v, want %v", row, residuals[i], want)
		}
	}
	if got := (&ranker{top: 3}).rank(scores, relevances); !near.Equal(got, plainNDCG(relevances, 3), 1e-12) {
		t.Errorf("the NDCG of the top three is %v, want %v", got, plainNDCG(relevances, 3))
	}
}

// Each date's returns share a large move, which says nothing of their order.
func TestLambdarankLearnsTheOrderWithinDates(t *testing.T) {
	train, test := byDate(made(1, 6000, 2, 2, normal), 50), byDate(made(2, 2000, 2, 2, normal), 50)
	for i := range train.Returns {
		train.Returns[i] += float32(i / 50 % 9)
	}
	r := recipe{aBoosting, `{"output": "return", "loss": "lambdarank", "trees": 30, "leaves": 4}`}
	fitted, e := r.fit(t, train, test)
	if ic, _ := test.IC(must(e.Score(t.Context(), test.Samples))); ic < 0.5 ||
		fitted.Epochs[20].ValidationLoss >= fitted.Epochs[0].ValidationLoss {
		t.Errorf("the IC is %v, after %v", ic, fitted.Epochs)
	}
	if _, err := r.build().Fit(t.Context(), training(byDate(train, 1), test)); !framework.IsInput(err) {
		t.Errorf("lone symbols gave %v", err)
	}
}

// Validation's returns follow the rule but are far smaller, so its loss rises from the first tree while its IC does.
func TestStoppingByIC(t *testing.T) {
	train, validation := made(1, 4000, 2, 2, normal), byDate(made(2, 2000, 2, 2, normal), 50)
	for i := range validation.Returns {
		validation.Returns[i] = (validation.Returns[i] + validation.Raw(i)[0]/100) / 100
	}
	const params = `{"output": "return", "leaves": 2, "learning_rate": 0.3, "patience": 20, "min_trees": 1, "stop_by": `
	_, byLoss := recipe{aBoosting, params + `"loss"}`}.fit(t, train, validation)
	_, byIC := recipe{aBoosting, params + `"ic"}`}.fit(t, train, validation)
	if len(byLoss.trees) != 1 || len(byIC.trees) < 5 {
		t.Errorf("the loss keeps %d trees, and the IC %d", len(byLoss.trees), len(byIC.trees))
	}
}

func TestSwappingEachFeatureMatchesScoringAgain(t *testing.T) {
	e := made(1, 1500, 2, 3, gappy(normal))
	for i := range e.Returns {
		e.Returns[i] = float32(math.Sin(float64(i)))
	}
	_, fitted := recipe{aBoosting, `{"output": "return", "trees": 8}`}.fit(t, e, sdk.Examples{})
	changes := make([]float64, e.Width())
	for row := range 50 {
		own, other := e.Raw(row), e.Raw(row+1)
		sum := fitted.swapEach(changes, own, other)
		for feature, change := range changes {
			kept := own[feature]
			own[feature] = other[feature]
			want := must(fitted.Score(t.Context(), e.Slice(row, row+1)))[0]
			own[feature] = kept
			if !near.Equal(sum+change, want, 1e-9) {
				t.Fatalf("row %d, feature %d: got %v, want %v", row, feature, sum+change, want)
			}
		}
	}
}

func TestDoubleEnsembleKeepsWhatMattersAndLeansFromWhatIsEasy(t *testing.T) {
	e := made(1, 4000, 5, 4, normal)
	b := usualBoosting
	b.Output, b.Trees, b.Leaves = sdk.Return, 20, 4
	s := must(newBooster(t.Context(), b, training(e, sdk.Examples{})))
	first := must(s.boost(t.Context(), nil, s.allFeatures(), func(float64) {}))
	// Only the first feature has a band to itself, and 70% of the other nineteen is fourteen.
	if features := s.redraw(s.reliance(t.Context(), first.ensemble)); !slices.Contains(features, 0) ||
		len(features) < 12 || len(features) > 15 {
		t.Errorf("the features kept are %v", features)
	}
	var easy, hard []float64
	weights := s.reweigh(first.ensemble, first.trees, 0.5)
	for i, score := range must(first.Score(t.Context(), e.Samples)) {
		if miss := math.Abs(score - float64(e.Returns[i])); miss < 0.001 {
			easy = append(easy, float64(weights[i]))
		} else if miss > 0.015 {
			hard = append(hard, float64(weights[i]))
		}
	}
	slices.Sort(easy)
	slices.Sort(hard)
	if easy[len(easy)/2] >= hard[len(hard)/2] {
		t.Errorf("the median weight is %v if easy, and %v if hard", easy[len(easy)/2], hard[len(hard)/2])
	}
}

func TestPercentilesAreNearTheTrueOnes(t *testing.T) {
	const n = 20_000
	values := make([]float32, n)
	for i, rank := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		values[i] = float32(rank * rank)
	}
	for i, got := range percentiles(values) {
		if want := math.Sqrt(float64(values[i])) / n; !near.Equal(float64(got), want, 0.005) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestASplitOfTheMissingFromTheRestCanBeSaved(t *testing.T) {
	var b binning
	b.fit([]float32{float32(math.NaN()), 1, 2})
	n := b.node(split{bin: 2, missingRight: true}, 1)
	if e := (&ensemble{width: 1}); !e.sound(tree{n, {}, {}}) || n.child(2) != 1 || n.child(float32(math.NaN())) != 2 {
		t.Errorf("the node is %+v", n)
	}
}

func TestClippingDoesNotEraseARareLabel(t *testing.T) {
	e := made(1, 10000, 1, 1, normal)
	clear(e.Values)
	clear(e.Returns)
	for i := range 50 {
		e.Values[i], e.Returns[i] = 1, 1
	}
	r := recipe{aBoosting, `{"output": "return", "trees": 1, "learning_rate": 1, "l2": 0, "min_leaf": 20}`}
	_, fitted := r.fit(t, e, sdk.Examples{})
	if got := must(fitted.Score(t.Context(), e.Samples))[0]; !near.Equal(got, 1, 0.02) {
		t.Errorf("got %v", got)
	}
}
