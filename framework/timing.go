package framework

// Timing names the prices at which a signal, known at a bar's close, is entered and left.
type Timing string

// The timings, for a signal at step t and a horizon of h bars.
const (
	SameClose   Timing = "same-close"    // close t to close t+h
	NextOpen    Timing = "next-open"     // open t+1 to open t+1+h
	OpenToClose Timing = "open-to-close" // open t+1 to close t+h
	NextClose   Timing = "next-close"    // close t+1 to close t+1+h
)

// Timings lists them all, from the earliest entry to the latest.
var Timings = []Timing{SameClose, NextOpen, OpenToClose, NextClose}

// Point is the open or the close of a bar some steps after a signal.
type Point struct {
	Ahead int
	Open  bool
}

// Price returns the as-traded price at the point's end of a bar.
func (p Point) Price(bar *Bar) float64 {
	if p.Open {
		return bar.Open
	}
	return bar.Close
}

// Points returns where a position is entered and left.
func (t Timing) Points(horizon int) (enter, leave Point) {
	switch t {
	case SameClose:
		return Point{0, false}, Point{horizon, false}
	case NextOpen:
		return Point{1, true}, Point{1 + horizon, true}
	case OpenToClose:
		return Point{1, true}, Point{horizon, false}
	case NextClose:
		return Point{1, false}, Point{1 + horizon, false}
	default:
		panic("unknown timing " + t)
	}
}
