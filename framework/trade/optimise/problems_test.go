package optimise

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

var inf = math.Inf(1)

// randomProblem has limits that some portfolio keeps, and mixes every kind of cost and bound.
func randomProblem(seed uint64, most int) *Problem {
	r := rand.New(rand.NewPCG(seed, 1))
	sometimes := func(value, otherwise float64) float64 {
		if r.IntN(2) == 0 {
			return value
		}
		return otherwise
	}
	n := 2 + r.IntN(most-1)
	p := &Problem{Aversion: math.Exp(5 * r.Float64()), Factors: r.IntN(6)}
	p.Reset(inf, inf)
	longOnly := r.IntN(2) == 0
	cost, impact := sometimes(2e-3*r.Float64(), 0), sometimes(0.01*r.Float64(), 0)
	known := make([]float64, n)
	var gross, turnover float64
	for i := range n {
		name := Name{
			Symbol: i, Return: 1e-3 * r.NormFloat64(), Variance: 1e-4 * math.Exp(r.NormFloat64()),
			Held: sometimes(r.NormFloat64()/float64(n), 0), Min: -3 / float64(n), Max: 3 / float64(n),
			Buy: cost * r.Float64(), Sell: cost * r.Float64(), Impact: impact * r.Float64(), Borrow: cost / 10,
		}
		for range p.Factors {
			name.Loadings = append(name.Loadings, 0.005*r.NormFloat64()+0.002)
		}
		if longOnly {
			name.Min, name.Held, name.Benchmark = 0, math.Abs(name.Held), 1/float64(n)
		}
		if r.IntN(15) == 0 {
			name.Min, name.Max = name.Held, name.Held
		}
		known[i] = name.Min + (name.Max-name.Min)*r.Float64()
		gross += math.Abs(known[i])
		turnover += math.Abs(known[i] - name.Held)
		p.Add(name)
	}
	p.Limits[Gross].Max = sometimes(gross, inf)
	p.Limits[Turnover].Max = sometimes(turnover, inf)
	bound := func(times func(int) float64) {
		sum, width := 0.0, sometimes(0.05*r.Float64(), 0)
		for i, weight := range known {
			sum += times(i) * weight
		}
		p.Bound(Limit{Key: fmt.Sprint("limit ", len(p.Limits)), Min: sum - width, Max: sum + width}, times)
	}
	bound(func(int) float64 { return 1 })
	bound(func(i int) float64 { return 1 + 0.4*math.Sin(float64(i*i)) })
	groups := r.IntN(5)
	for group := range groups {
		bound(func(i int) float64 { return float64(1 - min(1, (i+group)%groups)) })
	}
	return p
}

// days is a run of problems like a backtest's: 20 factors, 11 neutral sectors, a neutral beta, and costs of 5 bp.
// Returns change daily, and the risk model every 21 days.
type days struct {
	Problem
	random *rand.Rand
	day    int
}

func newDays(names int, longOnly bool) *days {
	const sectors = 11
	d := &days{Problem: Problem{Aversion: 30, Factors: 20}, random: rand.New(rand.NewPCG(1, 2))}
	d.Reset(1, inf)
	for i := range names {
		name := Name{Symbol: i, Buy: 1e-4, Sell: 1e-4, Min: -0.1, Max: 0.1, Return: 1e-4 * d.random.NormFloat64()}
		name.Variance = 2.5e-4 * math.Exp(0.6*d.random.NormFloat64())
		name.Loadings = make([]float64, d.Factors)
		if longOnly {
			name.Min, name.Benchmark = 0, 1/float64(names)
		}
		d.Add(name)
	}
	beta := func(i int) float64 { return 1 + 0.4*math.Sin(float64(i*i)) }
	var limits [sectors + 1]Limit
	for i := range d.Names {
		name := &d.Names[i]
		name.Terms = []Term{{len(d.Limits) + i%sectors, 1}, {len(d.Limits) + sectors, beta(i)}}
		limits[i%sectors].Max += name.Benchmark
		limits[sectors].Max += name.Benchmark * beta(i)
	}
	for _, limit := range limits {
		d.Limits = append(d.Limits, Limit{Min: limit.Max, Max: limit.Max})
	}
	if longOnly {
		d.Limits[Gross].Max = inf
	}
	return d
}

// next makes a day's problem from the weights chosen the day before.
func (d *days) next(weights []float64) {
	for i := range d.Names {
		name := &d.Names[i]
		name.Return = 0.9*name.Return + 1e-4*math.Sqrt(1-0.9*0.9)*d.random.NormFloat64()
		if weights != nil {
			name.Held = weights[i] * (1 + 0.015*d.random.NormFloat64())
		}
		if d.day%21 == 0 {
			for k := range name.Loadings {
				name.Loadings[k] = 0.0015 * d.random.NormFloat64()
			}
			name.Loadings[0] = 0.01 * name.Terms[1].Times
		}
	}
	d.day++
}

// An operation is one day, from the prices of the day before. Making its problem is counted too.
func BenchmarkADay(b *testing.B) {
	for _, names := range []int{500, 3000} {
		for _, longOnly := range []bool{false, true} {
			b.Run(fmt.Sprintf("names=%d/long-only=%v", names, longOnly), func(b *testing.B) {
				d := newDays(names, longOnly)
				var solver Solver
				var solution Solution
				steps := 0
				for b.Loop() {
					d.next(solution.Weights)
					solution = solver.Solve(&d.Problem)
					steps += solution.Steps
				}
				b.ReportMetric(float64(steps)/float64(b.N), "steps/op")
			})
		}
	}
}

// solved is a problem with its weights, for exchange with other solvers. JSON has no infinity, so 1e9 stands for it.
type solved struct {
	Problem
	Weights []float64
}

// BenchmarkExport writes problems and their solutions, a line each, to the folder in BT_EXPORT_PROBLEMS.
func BenchmarkExport(b *testing.B) {
	folder := os.Getenv("BT_EXPORT_PROBLEMS")
	if folder == "" {
		b.Skip("BT_EXPORT_PROBLEMS is not set")
	}
	export := func(name string, count int, next func(i int, last []float64) *Problem) {
		file, err := os.Create(filepath.Join(folder, name+".jsonl"))
		if err != nil {
			b.Fatal(err)
		}
		defer file.Close()
		var solver Solver
		var s solved
		for i := range count {
			s.Problem = *next(i, s.Weights)
			s.Weights = solver.Solve(&s.Problem).Weights
			s.Limits = slices.Clone(s.Limits)
			for j, limit := range s.Limits {
				s.Limits[j].Min, s.Limits[j].Max = max(limit.Min, -1e9), min(limit.Max, 1e9)
			}
			if err := json.NewEncoder(file).Encode(s); err != nil {
				b.Fatal(err)
			}
		}
	}
	export("random", 300, func(i int, _ []float64) *Problem { return randomProblem(uint64(i), 200) })
	export("small", 8, func(i int, _ []float64) *Problem { return randomProblem(uint64(i), 25) })
	for _, longOnly := range []bool{false, true} {
		d := newDays(500, longOnly)
		export(fmt.Sprint("days-long-only-", longOnly), b.N, func(_ int, last []float64) *Problem {
			d.next(last)
			return &d.Problem
		})
	}
}
