package nn

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/near"
)

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	deep, mixed := mlp(0.25, 5), mlp(0.5, 24)
	deep.Front = func(g *Graph, x Signal) Signal { return g.Conv(g.Conv(g.Conv(x, 27, 2, 0.25), 25, 3, 0), 3, 1, 0) }
	mixed.Front = func(g *Graph, x Signal) Signal { return g.Map(g.Conv(x, 5, 2, 0.5), gorgonia.Tanh) }
	filtered := fronted(func(g *Graph, x Signal) Signal { return g.AttendOverTime(g.Norm(g.Conv(x, 5, 3, 0))) }, mlp(0))
	for name, c := range map[string]struct {
		net                    Net
		rows, window, channels int
	}{
		"mlp":                {mlp(0.5, 64, 64), 9, 20, 4},
		"cnn1":               {cnn(8, 1, 0.5, 64, 64), 7, 20, 4},
		"cnn3":               {cnn(8, 3, 0.5, 64, 64), 7, 20, 4},
		"odd":                {cnn(11, 2, 0.3, 67, 25, 3), 13, 7, 3},
		"pairs":              {cnn(2, 1, 0.5, 2, 9), 9, 3, 11},
		"odd input":          {mlp(0.5, 29), 11, 7, 5},
		"two words":          {mlp(0.1, 25, 25), 70, 3, 1},
		"no hidden layer":    {mlp(0), 5, 3, 5},
		"all ones":           {cnn(1, 1, 0, 1), 1, 1, 1},
		"one position":       {cnn(9, 4, 0, 30), 6, 4, 2},
		"convolutions":       {deep, 3, 6, 2},
		"stacked":            {stacked(8, 3, 0.5, 64), 5, 9, 4},
		"lstm":               {lstm(8, mlp(0.5, 64, 64)), 7, 20, 4},
		"gru":                {gru(8, mlp(0.5, 64, 64)), 7, 20, 4},
		"odd lstm":           {lstm(13, mlp(0.3, 9)), 33, 3, 5},
		"odd gru":            {gru(5, mlp(0)), 64, 4, 3},
		"lstm of ones":       {lstm(1, mlp(0)), 1, 1, 1},
		"gru of ones":        {gru(1, mlp(0)), 1, 1, 1},
		"wide lstm":          {lstm(67, mlp(0)), 2, 2, 2},
		"lstm in chunks":     {lstm(2, mlp(0)), 2*recurrentRows + 3, 3, 1},
		"hybrid lstm":        {lstm(3, cnn(11, 3, 0.3, 25)), 17, 6, 3},
		"hybrid gru":         {gru(9, cnn(8, 2, 0.5, 7)), 9, 5, 4},
		"two recurrent":      {gru(3, lstm(5, mlp(0))), 5, 3, 2},
		"fixed":              {fixed(someFilters, mlp(0.5, 25)), 6, 7, 3},
		"fixed, one place":   {fixed(someFilters, mlp(0)), 6, 3, 2},
		"stock op, one row":  {mixed, 1, 2, 1},
		"mse":                {learning(squaredLoss, mlp(0.5, 25)), 9, 3, 2},
		"huber":              {learning(huberLoss, gru(3, mlp(0))), 19, 3, 2},
		"linked":             {linked(mlp(0.25, 35, 35, 35, 8)), 9, 3, 2},
		"linked to a window": {linked(mlp(0, 8)), 5, 1, 8},
		"attentive":          {attentive(8, mlp(0.5, 9)), 7, 20, 4},
		"odd attentive":      {attentive(19, linked(mlp(0))), 33, 3, 5},
		"attentive of ones":  {attentive(1, mlp(0)), 1, 1, 1},
		"attentive filters":  {filtered, 5, 6, 3},
		"stock op":           {mixed, 6, 5, 3},
	} {
		t.Run(name, func(t *testing.T) {
			onEachPath(t, func(t *testing.T) {
				tr := must(newTrainer(c.net, training(planted(c.rows, c.window, c.channels, 3), framework.Examples{})))
				checkGradient(t, tr)
			})
		})
	}
}

// The dates differ in size, and have weights and samples with no outcome. One has a lone sample.
func TestGradientsOfWholeDates(t *testing.T) {
	onTheWindow := fronted(func(g *Graph, x Signal) Signal { return g.Join(x, g.Mix(x, 2)) }, mlp(0, 5))
	for name, n := range map[string]Net{
		"correlation":         learning(correlationLoss, mlp(0, 25)),
		"mixer":               mixer(16, 8, mlp(0, 9)),
		"odd mixer":           learning(correlationLoss, mixer(11, 27, mlp(0))),
		"mixer on the window": learning(huberLoss, onTheWindow),
		"attention":           learning(squaredLoss, across(32, 2, mlp(0, 9))),
		"odd attention":       across(9, 3, linked(mlp(0))),
	} {
		t.Run(name, func(t *testing.T) {
			onEachPath(t, func(t *testing.T) {
				e := dated(planted(130, 2, 3, 3), 53, 1, 7, 49)
				for i := range e.Len() {
					e.Weights = append(e.Weights, 0.5+float32(i%3)/2)
					if i%9 == 4 {
						e.Returns[i] = float32(math.NaN())
					}
				}
				checkGradient(t, must(newTrainer(n, training(e, none))))
			})
		})
	}
}

func TestGradientsOfADateTooLargeToKeep(t *testing.T) {
	n := across(8, 8, mlp(0))
	n.Batch = 1000
	checkGradient(t, must(newTrainer(n, training(planted(370, 1, 1, 3), none))))
}

// disturb moves the weights that start at zero. Those of the last layer would pass no gradient back, and a bias
// would put a unit whose inputs were all dropped on ReLU's corner.
func disturb(tr *trainer, random *rand.Rand) {
	for _, w := range tr.graph.Weights {
		for i := range w.places {
			if w.Limit == 0 {
				tr.weights[i] = random.Float32() - 0.4
			}
		}
	}
}

func checkGradient(t *testing.T, tr *trainer) {
	random := rand.New(rand.NewPCG(4, 4))
	disturb(tr, random)
	weights, padding := make([]float64, len(tr.weights)), slices.Repeat([]bool{true}, len(tr.weights))
	for _, w := range tr.graph.Weights {
		for i := range w.places {
			weights[i], padding[i] = float64(tr.weights[i]), false
		}
	}
	// The first pass leaves every buffer dirty.
	must(tr.gradient(t.Context(), 0, len(tr.views)))
	clear(tr.grads)
	loss := must(tr.gradient(t.Context(), 0, len(tr.views)))
	if want := plainLoss(tr, weights); !sameGradient(loss, want) {
		t.Fatalf("loss %v, want %v", loss, want)
	}
	for i, grad := range tr.grads {
		if padding[i] && grad != 0 {
			t.Fatalf("padding %d has gradient %v", i, grad)
		}
	}
	// The slope in a random direction tests all of a matrix's elements at once.
	for _, w := range slices.Repeat(tr.graph.Weights, 2) {
		const h = 1e-7
		up := slices.Clone(weights)
		down := slices.Clone(weights)
		got := 0.0
		for i := range w.places {
			d := random.NormFloat64()
			up[i] += h * d
			down[i] -= h * d
			got += d * float64(tr.grads[i])
		}
		if want := (plainLoss(tr, up) - plainLoss(tr, down)) / (2 * h); !sameGradient(got, want) {
			t.Errorf("%s: slope %v, want %v", w.Node.Name(), got, want)
		}
	}
}

func sameGradient(got, want float64) bool { return math.Abs(got-want) <= 1e-4*(1+math.Abs(want)) }

func TestChunksSumToTheBatch(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		// The last chunk is short, and in the larger batch a part has two.
		for _, rows := range []int{2*chunkRows + 3, maxParts*chunkRows + 7} {
			n := cnn(3, 2, 0, 24)
			n.Batch = rows
			checkGradient(t, must(newTrainer(n, training(planted(rows, 3, 2, 5), framework.Examples{}))))
		}
	})
}

// Gorgonia's tape machine must get the same gradients from the graph, stock operations and their weights included.
func TestTapeMachineAgrees(t *testing.T) {
	n := mlp(0, 24)
	n.Front = func(g *Graph, x Signal) Signal {
		return g.Map(g.GRU(g.LSTM(g.Conv(x, 3, 2, 0), 5), 8), func(h *gorgonia.Node) (*gorgonia.Node, error) {
			mix := g.Weight("mix", Block{Steps: 1, Channels: 8, Pitch: 8, Cols: 8}, 0.5)
			return gorgonia.Add(h, gorgonia.Must(gorgonia.Mul(h, mix)))
		})
	}
	tr := must(newTrainer(n, training(planted(10, 3, 2, 6), framework.Examples{})))
	disturb(tr, rand.New(rand.NewPCG(1, 1)))
	must(tr.gradient(t.Context(), 0, 10))

	g := must(n.Graph(tr.graph.Layout, tr.graph.Mode))
	values := map[*gorgonia.Node][]float32{
		g.Input:  tr.pool.programs[0].compute(tr.graph.Input),
		g.Labels: tr.pool.programs[0].labels,
	}
	grads := make([]gorgonia.Value, len(g.Weights))
	for i, w := range g.Weights {
		values[w.Node] = w.in(tr.weights)
		gorgonia.Read(w.Grad, &grads[i])
	}
	for node, data := range values {
		if err := gorgonia.Let(node, valueOf(data, node.Shape())); err != nil {
			t.Fatal(err)
		}
	}
	machine := gorgonia.NewTapeMachine(g.ExprGraph)
	defer machine.Close()
	if err := machine.RunAll(); err != nil {
		t.Fatal(err)
	}
	for i, w := range g.Weights {
		got, want := w.in(tr.grads), floatsOf(grads[i])
		if slices.Max(want) == 0 ||
			!slices.EqualFunc(got, want, func(a, b float32) bool { return sameGradient(float64(a), float64(b)) }) {
			t.Errorf("%s: gradient %v, want %v", w.Node.Name(), got, want)
		}
	}
}

func TestCrossEntropySurvivesLongAndExtremeRuns(t *testing.T) {
	odds := append(make([]float64, 5000), 1000, -1000)
	loss := crossEntropy(odds)
	wrong, right := odds[5000], odds[5001]
	if want := 5000*math.Ln2 + 1000; !near.Equal(loss, want, 1e-6) || !sameGradient(wrong, 1) ||
		!sameGradient(right, 0) {
		t.Errorf("loss %v, want %v; slopes %v and %v, want 1 and 0", loss, want, wrong, right)
	}
}

func TestDropoutRates(t *testing.T) {
	const n = 1 << 18
	for _, rate := range []float64{0, 0.001, 0.3, 0.5, 0.75, 0.999} {
		d, kept := newDropout(rate, 1), 0
		d.restart(0)
		first := slices.Clone(d.next(n))
		d.restart(1)
		for _, b := range d.next(n) {
			kept += bits.OnesCount8(b)
		}
		if got := 1 - float64(kept)/n; !near.Equal(got, rate, 4*math.Sqrt(rate*(1-rate)/n)) {
			t.Errorf("dropped %v, want %v", got, rate)
		}
		if rate > 0 && slices.Equal(first, d.keep) {
			t.Errorf("rate %v drops the same units twice", rate)
		}
	}
}
