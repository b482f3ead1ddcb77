package stats

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// EffectiveTrials is the number of independent trials whose luckiest would be as lucky as the luckiest of some series.
// Copies of one series count as 1, unrelated series as 1 each, and no series as more. One that is constant counts as 0.
//
// It draws histories with no skill by the Gaussian multiplier bootstrap. Each day gets one normal number g, and a
// series x the score Σ g·(x - mean) / √Σ (x - mean)². The scores are then as correlated as the series' Sharpe ratios.
func EffectiveTrials(series []Daily) float64 {
	// The best of many varies less, and so needs fewer draws.
	draws := min(256, max(64, 100_000/max(1, len(series))))
	multipliers := map[int32][]float64{}
	highest, lowest := make([]float64, draws), make([]float64, draws)
	scores := make([]float64, draws)
	varied := 0
	for _, s := range series {
		mean, size := s.centre()
		if !(size > 0) {
			continue
		}
		clear(scores)
		for i, day := range s.Days {
			if multipliers[day] == nil {
				multipliers[day] = normals(day, draws)
			}
			floats.AddScaled(scores, (float64(s.Returns[i])-mean)/size, multipliers[day])
		}
		if varied == 0 {
			copy(highest, scores)
			copy(lowest, scores)
		}
		varied++
		for i, score := range scores {
			highest[i] = max(highest[i], score)
			lowest[i] = min(lowest[i], score)
		}
	}
	// The lowest score, negated, is the highest of the opposite draw. Using both cancels most of the draws' own noise.
	luckiest := (floats.Sum(highest) - floats.Sum(lowest)) / float64(2*draws)
	return trialsAsLuckyAs(luckiest, float64(varied))
}

// centre gives the mean, and the root of the sum of squares around it.
func (d Daily) centre() (mean, size float64) {
	for _, r := range d.Returns {
		mean += float64(r)
	}
	mean /= float64(len(d.Returns))
	for _, r := range d.Returns {
		size += (float64(r) - mean) * (float64(r) - mean)
	}
	return mean, math.Sqrt(size)
}

func normals(day int32, n int) []float64 {
	random := rand.New(rand.NewPCG(uint64(day)*0x9e3779b97f4a7c15, uint64(day)))
	values := make([]float64, n)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

// trialsAsLuckyAs inverts expectedMaximum, up to a number of trials.
func trialsAsLuckyAs(luckiest, most float64) float64 {
	low, high := min(1, most), most
	for high-low > 1e-4 {
		if middle := (low + high) / 2; expectedMaximum(middle) < luckiest {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// expectedMaximum is that of n independent standard normals, ∫ x·n·φ(x)·Φ(x)ⁿ⁻¹ dx. It holds for any n from 1 up.
func expectedMaximum(n float64) float64 {
	density := func(x float64) float64 {
		return x * n * distuv.UnitNormal.Prob(x) * math.Pow(distuv.UnitNormal.CDF(x), n-1)
	}
	return quad.Fixed(density, -8, 8, 100, nil, 0)
}
