package nn

import (
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// A net's loss is flat until it finds a faint signal, so patience is not spent in its first warmSteps steps.
// On little data that grace is cut to warmPatiences times the patience.
const warmSteps, warmPatiences = 5000, 5

// earlyStopping follows a fit's epochs, on any device. It decides when they stop, and which weights are kept.
type earlyStopping struct {
	Schedule
	data framework.Training
	// steps is the number in an epoch.
	steps int
	curve []framework.Epoch
	// The best epoch has the least fault.
	best  int
	least float64
	kept  []float32
}

func newEarlyStopping(s Schedule, data framework.Training, steps int) *earlyStopping {
	return &earlyStopping{Schedule: s, data: data, steps: steps}
}

// record takes an epoch's losses, its fault and a way to copy its weights, and says whether to run another.
func (e *earlyStopping) record(
	epoch framework.Epoch, fault float64, weights func() ([]float32, error),
) (more bool, err error) {
	i := len(e.curve)
	validates := e.data.Validation.Len() > 0
	if !finite(epoch.TrainLoss) || validates && !finite(epoch.ValidationLoss) {
		return false, e.diverged(i)
	}
	e.curve = append(e.curve, epoch)
	more = i+1 < e.Epochs
	keep := !more
	if e.Patience > 0 && validates {
		keep = i == 0 || fault < e.least
		if keep {
			e.best, e.least = i, fault
		}
		more = more && i-max(e.best, e.warmEpochs()-1) < e.Patience
	}
	if keep {
		e.kept, err = weights()
		if err == nil && !allFinite(e.kept) {
			err = e.diverged(i)
		}
	}
	return more, err
}

// warmEpochs is the number of first epochs that do not count against patience.
func (e *earlyStopping) warmEpochs() int {
	return min(ceil(warmSteps, e.steps), warmPatiences*e.Patience)
}

func (e *earlyStopping) fitted(g *Graph, u units) framework.Fitted {
	e.data.Progress(1)
	return framework.Fitted{
		State:      newState(g, e.kept, u).encode(),
		Parameters: g.Parameters(),
		Epochs:     e.curve,
		Exhibits:   g.exhibits(e.kept),
	}
}

func (s Schedule) diverged(epoch int) error {
	return framework.Inputf("training diverged in epoch %d: the loss or a weight is not a finite number; "+
		"lower learning_rate (now %v) or use features of a smaller scale",
		epoch+1, s.LearningRate)
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func allFinite(values []float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return !finite(float64(x)) })
}
