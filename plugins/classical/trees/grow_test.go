package trees

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework/sdk"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func TestABinIsTheNumberOfEdgesBelow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		draw  func(*rand.Rand) float32
		least int // bins in use
	}{
		"normal":      {normal, bins},
		"gaps":        {gappy(normal), bins},
		"tied":        {tied, 7},
		"constant":    {func(*rand.Rand) float32 { return 3 }, 1},
		"mostly zero": {func(r *rand.Rand) float32 { return normal(r) * float32(oneIf(r.IntN(5) == 0)) }, 100},
		"heavy tails": {func(r *rand.Rand) float32 { return float32(math.Exp(15 * r.NormFloat64())) }, 250},
		"neighbours":  {func(r *rand.Rand) float32 { return math.Float32frombits(r.Uint32N(9)) }, 9},
		"vast":        {func(r *rand.Rand) float32 { return tied(r) * (math.MaxFloat32 / 2) }, 6},
	} {
		values := make([]float32, 5000)
		for i := range values {
			values[i] = c.draw(random)
		}
		var b binning
		b.fit(values)
		values = slices.Concat(values, []float32{-1e30, 1e30, float32(math.NaN())}, b.edges[:])
		got := make([]uint8, len(values))
		b.apply(values, got)
		for i, value := range values {
			if value != value && !b.missing {
				value = 0
			}
			if want := slices.IndexFunc(b.edges[:],
				func(edge float32) bool { return !(edge < value) }); int(got[i]) != want {
				t.Fatalf("%s: %v is in bin %d, want %d", name, value, got[i], want)
			}
		}
		if used := len(slices.Compact(got[:5000])); used < c.least {
			t.Errorf("%s: %d bins in use, want %d", name, used, c.least)
		}
	}
}

// gainOf is the fall in penalised squared error from dividing rows at a threshold, or 0 if that is not allowed.
func gainOf(
	e sdk.Examples, targets []float64, rows []int, l limits, n node,
) (gain float64, sides [2][]int) {
	for _, row := range rows {
		value := e.Raw(row)[n.Feature]
		side := oneIf(value > n.Value || value != value && n.MissingRight)
		sides[side] = append(sides[side], row)
	}
	cost := func(rows []int) (cost float64) {
		value := 0.0
		for _, row := range rows {
			value += targets[row]
		}
		value = math.Copysign(max(0, math.Abs(value)-l.l1), value) / (float64(len(rows)) + l.penalty)
		for _, row := range rows {
			cost += (targets[row] - value) * (targets[row] - value)
		}
		return cost + l.penalty*value*value + 2*l.l1*math.Abs(value)
	}
	if min(len(sides[0]), len(sides[1])) < int(l.minLeaf) {
		return 0, sides
	}
	return cost(rows) - cost(sides[0]) - cost(sides[1]), sides
}

func TestEverySplitIsTheBestByBruteForce(t *testing.T) {
	for seed := range uint64(48) {
		random := rand.New(rand.NewPCG(seed, 3))
		draw := []func(*rand.Rand) float32{normal, tied}[seed%2]
		if seed >= 24 {
			draw = gappy(draw)
		}
		e := made(seed, 20+random.IntN(80), 1+random.IntN(4), 3, draw)
		l := limits{
			features: e.Width(),
			minLeaf:  1 + random.Int64N(8),
			penalty:  float64(random.IntN(3)),
			depth:    random.IntN(5),
			l1:       float64(50 * random.IntN(3)),
			minGain:  float64(5000 * random.IntN(2)),
		}
		m := must(newMatrix(t.Context(), e.Samples, newBinnings(e.Samples, random)))
		var rows *slabs
		if seed/2%2 == 1 {
			rows = newSlabs(m, &workerPool{threads: 1 + random.IntN(3)})
		}
		g := newGrower(m, rows, l, newWorkerPool())
		g.afresh = random.IntN(2) == 0
		g.allow(drawShare(random, g.allowed, 1+random.IntN(e.Width())))
		targets := make([]float64, e.Len())
		all := make([]int, e.Len())
		g.random = random
		for i := range all {
			g.targets[i] = newTally(random.Int64N(200) - 100)
		}
		g.grow(t.Context(), countUp(g.rows)) // An earlier tree must leave no trace.
		for i := range all {
			all[i], targets[i] = i, float64(random.IntN(200)-100)
			g.targets[i] = newTally(int64(targets[i]))
		}
		grown, _ := g.grow(t.Context(), countUp(g.rows))
		var check func(n node, rows []int, depth int)
		check = func(n node, rows []int, depth int) {
			want, got := 0.0, 0.0
			for i := 0; i < e.Width()*len(rows) && (l.depth == 0 || depth < l.depth); i++ {
				tried := node{Feature: int32(i % e.Width()), Value: e.Raw(rows[i/e.Width()])[i%e.Width()]}
				for _, tried.MissingRight = range []bool{false, true} {
					gain, _ := gainOf(e, targets, rows, l, tried)
					if gain > l.minGain && slices.Contains(g.allowed, tried.Feature) {
						want = max(want, gain)
					}
				}
			}
			if n.Left != 0 {
				var sides [2][]int
				got, sides = gainOf(e, targets, rows, l, n)
				check(grown[n.Left], sides[0], depth+1)
				check(grown[n.Left+1], sides[1], depth+1)
			}
			if !near.Equal(got, want, 1e-6) {
				t.Fatalf("seed %d, depth %d: gained %v, want %v", seed, depth, got, want)
			}
		}
		check(grown[0], all, 0)
	}
}

func TestRoundedResidualsAreUnbiased(t *testing.T) {
	const n = 3 * chunk
	for _, residual := range []float32{-2, -0.0123, 0, 0.001, 1.777, 2} {
		g := &grower{pool: newWorkerPool(), targets: make([]tally, n)}
		total := tally(0)
		quantise(g, slices.Repeat([]float32{residual}, n), 2)
		for _, target := range g.targets {
			total += target
		}
		if mean := float64(total.sum()) / n * 2 / 64; total.count() != n || !near.Equal(mean, float64(residual), 1e-5) {
			t.Errorf("%d residuals of %v have the mean %v", total.count(), residual, mean)
		}
	}
}

func TestBoostingWorkedOnPaper(t *testing.T) {
	e := made(1, 8, 1, 1, normal)
	e.Values = []float32{0, 0, 0, 0, 1, 1, 1, 1}
	e.Classes = []uint8{0, 0, 0, 1, 1, 1, 1, 0}
	// From even odds the right leaf has residuals of 1 and a curvature of 1, so it steps 1/(1 + l2), halved.
	fitted, model := recipe{aBoosting, `{"trees": 1, "min_leaf": 1, "l2": 1, "learning_rate": 0.5}`}.fit(t, e,
		sdk.Examples{})
	p := 1 / (1 + math.Exp(-0.25))
	scores := must(model.Score(t.Context(), e.Samples))
	loss := -0.75*math.Log(p) - 0.25*math.Log(1-p)
	epoch := fitted.Epochs[0]
	if !near.Equal(scores[7], p, 1e-4) || !near.Equal(scores[0], 1-p, 1e-4) ||
		!near.Equal(epoch.TrainLoss, loss, 1e-4) ||
		!math.IsNaN(epoch.ValidationLoss) || fitted.Parameters != 3 {
		t.Errorf("scores %v, want %v; %+v, want %v; %d parameters", scores, p, epoch, loss, fitted.Parameters)
	}
}

func TestTheLeafWithMostToGainIsSplitFirst(t *testing.T) {
	e := made(1, 8, 1, 1, normal)
	e.Values = []float32{0, 0, 1, 1, 2, 2, 3, 3}
	for _, c := range [][2][]float32{
		{{0, 0, 1, 1, 10, 10, 14, 14}, {0.5, 0.5, 0.5, 0.5, 10, 10, 14, 14}},
		{{0, 0, 4, 4, 13, 13, 14, 14}, {0, 0, 4, 4, 13.5, 13.5, 13.5, 13.5}},
	} {
		e.Returns = c[0]
		_, model := recipe{
			aBoosting, `{"trees": 1, "min_leaf": 1, "leaves": 3, "learning_rate": 1, "output": "return"}`,
		}.fit(t, e, sdk.Examples{})
		got := must(model.Score(t.Context(), e.Samples))
		if !slices.EqualFunc(got, c[1], func(a float64, b float32) bool { return math.Abs(a-float64(b)) < 0.01 }) {
			t.Errorf("got %v, want %v", got, c[1])
		}
	}
}
