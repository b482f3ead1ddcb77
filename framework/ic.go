package framework

import (
	"math"
	"slices"
)

// StopBy is what early stopping watches on the validation examples.
type StopBy string

// The measures for early stopping. The empty one is the loss.
const (
	ByLoss StopBy = "loss"
	ByIC   StopBy = "ic"
	ByICIR StopBy = "icir"
)

// NeedsScores is false for the loss.
func (by StopBy) NeedsScores() bool { return by == ByIC || by == ByICIR }

// Check refuses validation examples that no scores could be measured on.
func (by StopBy) Check(validation Examples) error {
	if !by.NeedsScores() || validation.Len() == 0 {
		return nil
	}
	varied := make([]float64, validation.Len())
	for i := range varied {
		varied[i] = math.Sin(float64(i))
	}
	if math.IsInf(by.Fault(0, validation, varied), 1) {
		return Inputf("stop_by: %s compares the symbols of a date, and too few dates of the validation part have "+
			"several; use stop_by: loss, or more symbols", by)
	}
	return nil
}

// Fault is lower for a better fit, given its validation loss and scores. It is infinite where the IC is undefined.
func (by StopBy) Fault(loss float64, validation Examples, scores []float64) float64 {
	if !by.NeedsScores() {
		return loss
	}
	merit, icir := validation.IC(scores)
	if by == ByICIR {
		merit = icir
	}
	if math.IsNaN(merit) {
		return math.Inf(1)
	}
	return -merit
}

// IC measures one score for each example, as a model does to stop early. The information coefficient is the mean over
// dates of Pearson's correlation of scores and Returns, and icir is that mean over its standard deviation.
//
// A date whose Returns are all the same is skipped. One whose scores are counts as 0, so that a fit which says nothing
// on most dates does not win by the rest. IC is NaN with no date left, and icir unless the dates differ.
func (e Examples) IC(scores []float64) (ic, icir float64) {
	var daily []float64
	var given []float64
	var returns []float32
	for from, to := range e.Dates {
		given, returns = given[:0], returns[:0]
		for i := from; i < to; i++ {
			if e.Labelled(i) {
				given = append(given, scores[i])
				returns = append(returns, e.Returns[i])
			}
		}
		if r := Correlation(given, returns); !math.IsNaN(r) {
			daily = append(daily, r)
		} else if len(returns) > 0 && slices.Min(returns) < slices.Max(returns) {
			daily = append(daily, 0)
		}
	}
	ic = mean(daily)
	squares := 0.0
	for _, r := range daily {
		squares += (r - ic) * (r - ic)
	}
	if squares == 0 {
		return ic, math.NaN()
	}
	return ic, ic / math.Sqrt(squares/float64(len(daily)-1))
}

// Correlation is Pearson's, of two lists with one length. It is NaN if either is constant or empty.
func Correlation[T float32 | float64](x []float64, y []T) float64 {
	// Sums start from the first value, so that rounding cannot make a constant seem to vary.
	var sx, sy, xx, yy, xy float64
	for i := range x {
		dx := x[i] - x[0]
		dy := float64(y[i]) - float64(y[0])
		sx += dx
		sy += dy
		xx += dx * dx
		yy += dy * dy
		xy += dx * dy
	}
	n := float64(len(x))
	return (xy - sx*sy/n) / math.Sqrt(xx-sx*sx/n) / math.Sqrt(yy-sy*sy/n)
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
