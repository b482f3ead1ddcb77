package stats

import (
	"bytes"
	"math"

	"github.com/candlebench/candlebench/framework/result"
)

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
	// FlatIsZero gives an IC of 0 to a step whose scores are all the same, where by convention it has none.
	// A choice between models needs that, or one that speaks on a few lucky dates would win.
	FlatIsZero bool

	// These are worked out on first use.
	order []int32
	ranks []float64
	soFar []float32
}

// Add appends a sample.
func (o *Outcomes) Add(score float64, class uint8, forward float64, step int32) {
	o.Scores = append(o.Scores, score)
	o.Classes = append(o.Classes, class)
	o.Returns = append(o.Returns, forward)
	o.Steps = append(o.Steps, step)
}

// NewOutcomes makes room for n samples.
func NewOutcomes(n, horizon int) *Outcomes {
	return &Outcomes{
		Scores:  make([]float64, 0, n),
		Classes: make([]uint8, 0, n),
		Returns: make([]float64, 0, n),
		Steps:   make([]int32, 0, n),
		Horizon: horizon,
	}
}

func (o *Outcomes) byScore() []int32 {
	if len(o.order) != len(o.Scores) {
		o.order = Order(o.Scores)
	}
	return o.order
}

// Classified is how well scores tell up from down, with the AUC in a form that can be paired with another's.
type Classified struct {
	result.Classification
	AUCEstimate Estimate `json:"-"`
}

// Classify computes every figure of a Classification. Precision, recall and F1 are the means of the two classes'
// figures, weighted by the classes' sizes. Z is the Mann-Whitney statistic, with no correction for ties:
//
//	Z = (AUC - 1/2) / √((n+1) / (12·ups·downs))
//
// It takes the samples as independent, where ZByDay uses the Error of the AUC. Both p-values are one-sided.
// All the shares are undefined if there are no samples, and the AUC and its tests are if either class has none.
func (o *Outcomes) Classify() Classified {
	var counts [2][2]int // by class, then prediction
	for i, score := range o.Scores {
		if score > 0 {
			counts[o.Classes[i]][1]++
		} else {
			counts[o.Classes[i]][0]++
		}
	}
	n := len(o.Scores)
	ups := counts[1][0] + counts[1][1]
	up := classFigures(counts[1][1], counts[0][1], counts[1][0])
	down := classFigures(counts[0][0], counts[1][0], counts[0][1])
	share := Ratio(ups, n)
	weighted := func(up, down result.Figure) result.Figure { return share*up + (1-share)*down }
	c := result.Classification{
		N:         n,
		UpShare:   share,
		Accuracy:  Ratio(counts[0][0]+counts[1][1], n),
		Precision: weighted(up.Precision, down.Precision),
		Recall:    weighted(up.Recall, down.Recall),
		F1:        weighted(up.F1, down.F1),
		Up:        up,
	}
	if n == 0 {
		c.Up = result.ClassFigures{Precision: result.Undefined(), Recall: result.Undefined(), F1: result.Undefined()}
	}
	auc := o.AUC()
	c.AUC = auc.Value
	c.ZByDay = auc.Z(0.5)
	c.Z = (c.AUC - 0.5) / result.Figure(math.Sqrt(float64(n+1)/(12*float64(ups)*float64(n-ups))))
	c.AUCInterval = o.withForesight(auc.Measured().Interval)
	c.P = UpperTail(c.Z)
	c.PByDay = auc.Above(0.5)
	return Classified{c, auc}
}

// classFigures gives one class's figures. As in scikit-learn, one whose divisor is zero is 0.
//
//	precision = hits / (hits + false alarms)
//	recall    = hits / (hits + misses)
//	F1        = 2·hits / (2·hits + false alarms + misses)
func classFigures(hits, falseAlarms, misses int) result.ClassFigures {
	share := func(a, b int) result.Figure { return Ratio(a, max(b, 1)) }
	return result.ClassFigures{
		Precision: share(hits, hits+falseAlarms),
		Recall:    share(hits, hits+misses),
		F1:        share(2*hits, 2*hits+falseAlarms+misses),
	}
}

// Accuracy estimates right predictions / n, as a Mean. It is undefined if there are no samples.
func (o *Outcomes) Accuracy() Estimate {
	right := make([]float64, len(o.Scores))
	for i, score := range o.Scores {
		if (score > 0) == (o.Classes[i] == 1) {
			right[i] = 1
		}
	}
	return Mean(right, o.Steps, o.Horizon)
}

// AUC estimates the area under the ROC curve, which is 0.5 for scores that know nothing. Over all pairs of an up and
// a down,
//
//	AUC = (pairs in which the up has the higher score + tied pairs / 2) / (ups·downs)
//
// A step's share of the error is the sum of (placement - AUC) / (size of its class) over its samples, after DeLong,
// DeLong and Clarke-Pearson (1988). It is undefined if either class has no samples.
func (o *Outcomes) AUC() Estimate {
	ups := float64(bytes.Count(o.Classes, []byte{1}))
	downs := float64(len(o.Classes)) - ups
	if ups == 0 || downs == 0 {
		return Estimate{Value: result.Undefined()}
	}
	steps := o.Steps[len(o.Steps)-1] + 1
	auc := 0.0
	// A sample's placement is the share of the other class that it is correctly ordered against.
	placements := make([][2]float64, steps)
	counts := make([][2]float64, steps)
	var below [2]float64
	Ties(o.Scores, o.byScore(), func(run []int32) {
		var tied [2]float64
		for _, i := range run {
			tied[o.Classes[i]]++
		}
		placement := [2]float64{1 - (below[1]+tied[1]/2)/ups, (below[0] + tied[0]/2) / downs}
		for _, i := range run {
			step, class := o.Steps[i], o.Classes[i]
			placements[step][class] += placement[class]
			counts[step][class]++
		}
		auc += tied[1] * (below[0] + tied[0]/2)
		below[0] += tied[0]
		below[1] += tied[1]
	})
	auc /= ups * downs
	byStep := make([]float64, steps)
	for step, sum := range placements {
		byStep[step] = (sum[0]-auc*counts[step][0])/downs + (sum[1]-auc*counts[step][1])/ups
	}
	return Estimate{result.Figure(auc), byStep, OverlapLags(o.Horizon)}
}
