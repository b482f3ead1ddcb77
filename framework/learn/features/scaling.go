package features

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
)

// Robust scales each formula by its median and its median absolute deviation.
const Robust = "robust"

// FitScaling fits the scaling of the formulas' channels on training samples. It is nil if they need none.
// Unless a model takes missing values, they become 0, which is then the median.
func (s Settings) FitScaling(train framework.Samples, takesMissing bool) *framework.Scaling {
	count := len(s.formulaChannels())
	if count == 0 || s.Scale != Robust && takesMissing {
		return nil
	}
	scaling := &framework.Scaling{
		First:  len(train.Channels) - s.Markets - count,
		Centre: make([]float32, count),
		Scale:  slices.Repeat([]float32{1}, count),
		Limit:  math.MaxFloat32,
		Fill:   !takesMissing,
	}
	if s.Scale != Robust {
		return scaling
	}
	scaling.Limit = 3
	// So many rows give a median to a hundredth of a standard deviation.
	rows := min(train.Len(), 20_000)
	random := rand.New(rand.NewPCG(1, 1))
	sample := make([]float32, 0, rows*count)
	for i := range rows {
		from, to := i*train.Len()/rows, (i+1)*train.Len()/rows
		row := int(train.Rows[from+random.IntN(to-from)])
		sample = append(sample, train.Values[row*len(train.Channels)+scaling.First:][:count]...)
	}
	parallel.Each(count, func(channel int) {
		values := make([]float64, 0, rows)
		for at := channel; at < len(sample); at += count {
			if value := float64(sample[at]); !math.IsNaN(value) {
				values = append(values, value)
			}
		}
		scaling.Centre[channel], scaling.Scale[channel] = robustScale(values)
	})
	return scaling
}

// robustScale makes normal values standard. Where most values are the same, as for a rule that seldom holds, it uses
// the standard deviation. A channel that never varied in training has the scale 0, since nothing was learned of it.
func robustScale(values []float64) (centre, scale float32) {
	if len(values) < 2 {
		return 0, 0
	}
	const normalMAD = 1.4826
	median := stats.Quantile(values, 0.5)
	for i := range values {
		values[i] -= median
	}
	deviation := stat.StdDev(values, nil)
	for i := range values {
		values[i] = math.Abs(values[i])
	}
	spread := cmp.Or(normalMAD*stats.Quantile(values, 0.5), deviation)
	if spread == 0 {
		return float32(median), 0
	}
	return float32(median), float32(min(1/spread, math.MaxFloat32))
}
