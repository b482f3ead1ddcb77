package optimise

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// sumsOf works out the active exposures and the limits' sums afresh.
func sumsOf(p *Problem, weights []float64) (exposures, sums []float64) {
	exposures, sums = make([]float64, p.Factors), make([]float64, len(p.Limits))
	for i, name := range p.Names {
		floats.AddScaled(exposures, weights[i]-name.Benchmark, name.Loadings)
		sums[Gross] += math.Abs(weights[i])
		sums[Turnover] += math.Abs(weights[i] - name.Held)
		for _, term := range name.Terms {
			sums[term.Limit] += term.Times * weights[i]
		}
	}
	return exposures, sums
}

// checkOptimal checks the conditions of Karush, Kuhn and Tucker: the limits hold, only those that bind have a price,
// and at those prices no weight gains by a nudge.
func checkOptimal(t *testing.T, p *Problem, weights, prices []float64) {
	t.Helper()
	exposures, sums := sumsOf(p, weights)
	for j, limit := range p.Limits {
		if sums[j] > limit.Max+1e-8 || prices[j] < 0 && sums[j] > limit.Min+1e-8 ||
			sums[j] < limit.Min-1e-8 || prices[j] > 0 && sums[j] < limit.Max-1e-8 {
			t.Fatalf("%+v has the sum %v and the price %v", limit, sums[j], prices[j])
		}
	}
	for i, n := range p.Names {
		net := n.Return - p.Aversion*floats.Dot(n.Loadings, exposures)
		for _, term := range n.Terms {
			net -= term.Times * prices[term.Limit]
		}
		worth := func(w float64) float64 {
			active := w - n.Benchmark
			traded := math.Abs(w - n.Held)
			return net*w - p.Aversion/2*n.Variance*active*active - n.Borrow*max(0, -w) -
				n.Buy*max(0, w-n.Held) - n.Sell*max(0, n.Held-w) - n.Impact*math.Pow(traded, 1.5) -
				prices[Gross]*math.Abs(w) - prices[Turnover]*traded
		}
		w := weights[i]
		for _, nudged := range []float64{min(n.Max, w+1e-5), max(n.Min, w-1e-5)} {
			if !(w >= n.Min && w <= n.Max) || worth(nudged) > worth(w)+1e-14 {
				t.Fatalf("name %d has %v, and %v is better", i, w, nudged)
			}
		}
	}
}

func TestRandomProblemsAreSolvedFromAnyStart(t *testing.T) {
	var solver Solver
	for seed := range uint64(3000) {
		p := randomProblem(seed, 4+int(seed%100))
		solution := solver.Solve(p)
		if solution.Conflict != nil || solution.Steps == mostSteps {
			t.Fatalf("seed %d: %v in conflict after %d steps", seed, solution.Conflict, solution.Steps)
		}
		checkOptimal(t, p, solution.Weights, solver.prices[p.Factors:])
	}
}

func TestYesterdaysPricesLeaveFewStepsAndMostNamesUntraded(t *testing.T) {
	for _, longOnly := range []bool{false, true} {
		d := newDays(500, longOnly)
		var solver Solver
		var solution Solution
		var steps, untraded int
		for range 50 {
			d.next(solution.Weights)
			solution = solver.Solve(&d.Problem)
			checkOptimal(t, &d.Problem, solution.Weights, solver.prices[d.Factors:])
			steps += solution.Steps
			for i, name := range d.Names {
				if solution.Weights[i] == name.Held {
					untraded++
				}
			}
		}
		if steps > 50*12 || untraded < 50*250 {
			t.Errorf("in 50 days, %d steps and %d weights untraded", steps, untraded)
		}
	}
}

// The file's weights are those of cvxpy with Clarabel.
func TestWeightsAreCvxpys(t *testing.T) {
	text, err := os.ReadFile("testdata/cvxpy.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []solved
	if err := json.Unmarshal(text, &cases); err != nil || len(cases) == 0 {
		t.Fatal(len(cases), err)
	}
	for i, c := range cases {
		if got := new(Solver).Solve(&c.Problem).Weights; !floats.EqualApprox(got, c.Weights, 1e-6) {
			t.Errorf("problem %d: got %v, want %v", i, got, c.Weights)
		}
	}
}

func TestLimitsInConflictAreNamedAndTurnoverIsKept(t *testing.T) {
	var solver Solver
	for seed := range uint64(500) {
		p := randomProblem(seed, 60)
		p.Limits = p.Limits[:3]
		p.Limits[Gross].Max = inf
		p.Limits[Turnover].Max = 0.01
		net := 0.0
		for i := range p.Names {
			name := &p.Names[i]
			name.Terms = name.Terms[:1]
			name.Min, name.Max = -9, 9
			net += name.Held
		}
		p.Limits[2] = Limit{Key: "net", Min: net + 0.5, Max: net + 0.5}
		solution := solver.Solve(p)
		_, sums := sumsOf(p, solution.Weights)
		if !slices.Equal(solution.Conflict, []string{"max_turnover", "net"}) || solution.Steps == mostSteps ||
			math.Abs(sums[Turnover]-0.01) > 1e-7 || math.Abs(sums[2]-net-0.01) > 1e-7 {
			t.Fatalf("seed %d: %v after %d steps; sums %v from a net of %v",
				seed, solution.Conflict, solution.Steps, sums, net)
		}
	}
}
