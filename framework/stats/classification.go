package stats

import "math"

// Outcomes are scores beside what happened, in order of time.
type Outcomes struct {
	// Scores are centred: above zero predicts up, and zero or below predicts down.
	Scores  []float64
	Classes []uint8
	Returns []float64
	// Steps place the samples on the calendar.
	Steps []int32
	// Horizon is the number of steps that a return spans.
	Horizon int

	order []int32
}

// Add appends a sample.
func (o *Outcomes) Add(score float64, class uint8, forward float64, step int32) {
	o.Scores, o.Classes = append(o.Scores, score), append(o.Classes, class)
	o.Returns, o.Steps, o.order = append(o.Returns, forward), append(o.Steps, step), nil
}

// NewOutcomes makes room for n samples.
func NewOutcomes(n, horizon int) *Outcomes {
	return &Outcomes{make([]float64, 0, n), make([]uint8, 0, n), make([]float64, 0, n), make([]int32, 0, n), horizon, nil}
}

func (o *Outcomes) byScore() []int32 {
	if o.order == nil {
		o.order = Order(o.Scores)
	}
	return o.order
}

// Classification is how well scores tell up from down.
type Classification struct {
	N       int    `json:"n"`
	UpShare Figure `json:"up_share"`
	// Precision, Recall and F1 are means over the two classes, weighted by their true counts.
	Accuracy  Figure `json:"accuracy"`
	Precision Figure `json:"precision"`
	Recall    Figure `json:"recall"`
	F1        Figure `json:"f1"`
	// Up has the same figures for the up class alone.
	Up  ClassFigures `json:"up"`
	AUC Figure       `json:"auc"`
	// Z is the Mann-Whitney Z, which takes every sample as independent, and P its one-sided p-value.
	Z Figure `json:"z"`
	P Figure `json:"p"`
	// ZByDay allows for the samples of one step moving together, and for overlapping horizons.
	ZByDay Figure `json:"z_by_day"`
	PByDay Figure `json:"p_by_day"`
}

// ClassFigures are one class's precision, recall and F1, with 0/0 taken as 0.
type ClassFigures struct {
	Precision Figure `json:"precision"`
	Recall    Figure `json:"recall"`
	F1        Figure `json:"f1"`
}

// Classify computes every figure of a Classification.
func (o *Outcomes) Classify() Classification {
	var counts [2][2]int // by class, then prediction
	for i, score := range o.Scores {
		if score > 0 {
			counts[o.Classes[i]][1]++
		} else {
			counts[o.Classes[i]][0]++
		}
	}
	n, ups := len(o.Scores), counts[1][0]+counts[1][1]
	up, down := classFigures(counts[1][1], counts[0][1], counts[1][0]), classFigures(counts[0][0], counts[1][0], counts[0][1])
	share := Ratio(ups, n)
	weighted := func(up, down Figure) Figure { return share*up + (1-share)*down }
	c := Classification{
		N: n, UpShare: share, Accuracy: Ratio(counts[0][0]+counts[1][1], n),
		Precision: weighted(up.Precision, down.Precision), Recall: weighted(up.Recall, down.Recall), F1: weighted(up.F1, down.F1),
		Up: up, AUC: Undefined(), Z: Undefined(), ZByDay: Undefined(),
	}
	if n == 0 {
		c.Up = ClassFigures{Undefined(), Undefined(), Undefined()}
	}
	if ups > 0 && ups < n {
		auc, byStep := o.influence(float64(ups), float64(n-ups))
		c.AUC = Figure(auc)
		c.Z = Figure((auc - 0.5) / math.Sqrt(float64(n+1)/(12*float64(ups)*float64(n-ups))))
		// Rounding leaves a trace of variance where there is none, as when all samples share one step.
		if variance := NeweyWest(byStep, OverlapLags(o.Horizon)); variance > 1e-24 {
			c.ZByDay = Figure((auc - 0.5) / math.Sqrt(variance))
		}
	}
	c.P, c.PByDay = UpperTail(c.Z), UpperTail(c.ZByDay)
	return c
}

func classFigures(hits, falseAlarms, misses int) ClassFigures {
	share := func(a, b int) Figure { return Ratio(a, max(b, 1)) }
	return ClassFigures{share(hits, hits+falseAlarms), share(hits, hits+misses), share(2*hits, 2*hits+falseAlarms+misses)}
}

// influence returns the AUC, a tie counting half, and for each step from the first the sum of its samples'
// DeLong influence values.
func (o *Outcomes) influence(ups, downs float64) (auc float64, byStep []float64) {
	first := o.Steps[0]
	steps := o.Steps[len(o.Steps)-1] - first + 1
	// A sample's placement is the share of the other class that it is correctly ordered against.
	placements, counts := make([][2]float64, steps), make([][2]float64, steps)
	var below [2]float64
	ties(o.Scores, o.byScore(), func(run []int32) {
		var tied [2]float64
		for _, i := range run {
			tied[o.Classes[i]]++
		}
		placement := [2]float64{1 - (below[1]+tied[1]/2)/ups, (below[0] + tied[0]/2) / downs}
		for _, i := range run {
			step, class := o.Steps[i]-first, o.Classes[i]
			placements[step][class] += placement[class]
			counts[step][class]++
		}
		auc += tied[1] * (below[0] + tied[0]/2)
		below[0], below[1] = below[0]+tied[0], below[1]+tied[1]
	})
	auc /= ups * downs
	byStep = make([]float64, steps)
	for step, sum := range placements {
		byStep[step] = (sum[0]-auc*counts[step][0])/downs + (sum[1]-auc*counts[step][1])/ups
	}
	return auc, byStep
}

// OverlapLags is the number of lags for returns that span a horizon. They overlap for horizon - 1 steps, but
// Bartlett weights on so few lags would lose nearly a third of the variance.
func OverlapLags(horizon int) int { return 2 * (horizon - 1) }

// NeweyWest is the variance of the sum of a series of zero-mean terms, with Bartlett weights on the given
// number of lags.
func NeweyWest(terms []float64, lags int) float64 {
	variance := 0.0
	for lag := range min(lags+1, len(terms)) {
		sum := 0.0
		for i := lag; i < len(terms); i++ {
			sum += terms[i] * terms[i-lag]
		}
		if lag > 0 {
			sum *= 2 * (1 - float64(lag)/float64(lags+1))
		}
		variance += sum
	}
	return variance
}
