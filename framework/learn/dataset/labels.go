package dataset

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/zeebo/xxh3"
)

// Label is the config's label section.
type Label struct {
	Horizon  int              `json:"horizon" min:"1" max:"1000" help:"bars from entry to exit"`
	Timing   framework.Timing `json:"timing" choices:"same-close,next-open,open-to-close,next-close" help:"the return that models learn and are judged on"`
	Boundary string           `json:"boundary" choices:"median,zero,day-median" help:"up is above this: the median return of the fold's training part, zero, or the median of the day's symbols"`
	Shape
}

// MaxHorizon is the most bars that a label may read ahead.
const MaxHorizon = 1001

// The boundaries between up and down.
const (
	Median    = "median"
	Zero      = "zero"
	DayMedian = "day-median"
)

// DefaultLabel is the papers' label.
var DefaultLabel = Label{Horizon: 1, Timing: framework.SameClose, Boundary: Median}

// Reach is how many of its symbol's bars after its sample the return becomes known.
func (l Label) Reach() int {
	_, leave := l.Timing.Points(l.Horizon)
	return leave.Ahead
}

const (
	// zeroNoise is the standard deviation of the noise that shares unchanged prices between the classes.
	zeroNoise = 0.001
	// roundingError is the most that adjusting two equal prices can move their ratio.
	roundingError = 1e-12
)

// forwardReturn counts the symbol's own bars. It is NaN if they end first, or if a long hole lies among them.
func (g *Grid) forwardReturn(symbol, bar int, enter, leave framework.Point) float64 {
	bars := g.Market.Series[symbol].Bars
	if bar+leave.Ahead >= len(bars) || !g.unbroken(symbol, bar, bar+leave.Ahead) {
		return math.NaN()
	}
	in, out := &bars[bar+enter.Ahead], &bars[bar+leave.Ahead]
	return leave.Price(out)*out.Factor/(enter.Price(in)*in.Factor) - 1
}

// Labels hold each row's outcome, NaN where it is missing.
type Labels struct {
	Label
	Returns []float64
	// jittered is Returns with noise in place of exact zeros. It decides classes and nothing else.
	jittered []float64
	// Labels that a Shape has changed also have how far they read, the step by which each row's is known,
	// and each row's weight for overlap if that is wanted.
	reach      int
	knownAt    []float64
	uniqueness []float64
	// medians has each step's median return for the boundary day-median, and is otherwise zeros.
	// mediansKnown has the step by which each is known.
	medians, mediansKnown []float64
	grid                  *Grid
}

// NewLabels labels a grid with the returns between the two prices that the label's timing names.
func NewLabels(g *Grid, label Label, seed int64) *Labels {
	enter, leave := label.Timing.Points(label.Horizon)
	return LabelsOf(g, label, seed, func(symbol, bar int) float64 { return g.forwardReturn(symbol, bar, enter, leave) })
}

// LabelsOf labels a grid with the return that follows each bar, or NaN. The noise on a zero return depends only on
// the seed, symbol and time.
func LabelsOf(g *Grid, label Label, seed int64, returnAfter func(symbol, bar int) float64) *Labels {
	l := &Labels{
		Label:    label,
		Returns:  large.In[float64](g.arena, g.Len()),
		jittered: large.In[float64](g.arena, g.Len()),
		grid:     g,
	}
	parallel.Each(len(g.Market.Series), func(symbol int) {
		series := g.Market.Series[symbol]
		stream := framework.Seed(seed, "label", series.Symbol)
		source := new(rand.PCG)
		noise := rand.New(source)
		for bar, row := range g.rowsOf[symbol] {
			if row == noRow {
				continue
			}
			r := returnAfter(symbol, bar)
			if math.Abs(r) < roundingError {
				r = 0
			}
			l.Returns[row] = r
			if r == 0 {
				source.Seed(stream, uint64(series.Bars[bar].Time)*scatter)
				r = zeroNoise * noise.NormFloat64()
			}
			l.jittered[row] = r
		}
	})
	l.findMedians()
	return l
}

// findMedians leaves out the returns that are known later than most of the day's, as Formula.Outcome does.
func (l *Labels) findMedians() {
	l.medians = make([]float64, len(l.grid.Market.Calendar))
	l.mediansKnown = make([]float64, len(l.medians))
	if l.Boundary != DayMedian {
		return
	}
	parallel.Each(len(l.medians), func(step int) {
		rows := l.grid.Rows(Range{step, step + 1})
		if rows.Len() == 0 {
			return
		}
		var steps, prompt []float64
		for row := rows.From; row < rows.To; row++ {
			steps = append(steps, l.knownStep(row))
		}
		l.mediansKnown[step] = stats.Select(slices.Clone(steps), len(steps)/2)
		for i, value := range l.jittered[rows.From:rows.To] {
			if steps[i] <= l.mediansKnown[step] && !math.IsNaN(value) {
				prompt = append(prompt, value)
			}
		}
		l.medians[step] = stats.Quantile(prompt, 0.5)
	})
}

// knownStep is the step by which a row's outcome, or the lack of one, is known. It is infinite if the bars end first.
func (l *Labels) knownStep(row int) float64 {
	bars := l.grid.Market.Series[l.grid.Symbols[row]].Bars
	switch last := int(l.grid.Bars[row]) + l.Reach(); {
	case l.knownAt != nil && !math.IsNaN(l.knownAt[row]):
		return l.knownAt[row]
	case l.knownAt == nil && last < len(bars):
		return float64(bars[last].Step)
	default:
		return math.Inf(1)
	}
}

// Relative returns the same labels with the boundary day-median.
func (l *Labels) Relative() *Labels {
	relative := *l
	relative.Boundary = DayMedian
	relative.findMedians()
	return &relative
}

// Reach is how many of its symbol's bars after its sample a label becomes known.
func (l *Labels) Reach() int { return max(l.reach, l.Label.Reach()) }

// Target is the return that a model learns.
func (l *Labels) Target(row int) float64 { return l.Returns[row] - l.medians[l.grid.Steps[row]] }

// Known reports whether a row has an outcome.
func (l *Labels) Known(row int) bool { return !math.IsNaN(l.Returns[row]) }

// KnownWithin returns a test of whether a row of some purged ranges of steps has an outcome in time to be used with its
// range. The purge allows for Reach steps, and a symbol that misses some of those needs more.
func (l *Labels) KnownWithin(parts ...Range) func(row int) bool {
	first := l.knownWithin(parts[0])
	if len(parts) == 1 {
		return first
	}
	rest := l.KnownWithin(parts[1:]...)
	return func(row int) bool {
		step := int(l.grid.Steps[row])
		return parts[0].Has(step) && first(row) || step >= parts[1].From && rest(row)
	}
}

func (l *Labels) knownWithin(steps Range) func(row int) bool {
	g := l.grid
	reach := l.Reach()
	if steps.Len() == 0 {
		return l.Known
	}
	// A plain label spans no long hole, so only rows this late can overrun.
	const longestGap = 14 * framework.Day
	calendar := g.Market.Calendar
	gap := max(longestGap, 3*(calendar[len(calendar)-1]-calendar[0])/framework.Time(len(calendar)))
	safe := g.Market.StepAt(calendar[steps.To-1] - 2*framework.Time(reach)*gap)
	limit := float64(steps.To + reach)
	return func(row int) bool {
		step := int(g.Steps[row])
		return l.Known(row) && l.mediansKnown[step] < limit &&
			(step < safe && l.knownAt == nil || l.knownStep(row) < limit)
	}
}

// FitBoundary returns the return that divides up from down, given the rows of the training examples.
func (l *Labels) FitBoundary(rows []int32) float64 {
	if l.Boundary != Median {
		return 0
	}
	values := framework.Pick(l.jittered, rows)
	median := stats.Quantile(values, 0.5)
	// Many values of a formula may equal the median, as when it is 0 or 1. They join the smaller class.
	balance := 0
	for _, value := range values {
		balance += cmp.Compare(value, median)
	}
	if l.knownAt != nil && balance < 0 {
		return float64(math.Nextafter32(float32(median), -math.MaxFloat32))
	}
	return median
}

// Class is 1 if a row's outcome is up, else 0.
func (l *Labels) Class(row int, boundary float64) uint8 {
	if l.jittered[row]-l.medians[l.grid.Steps[row]] > boundary {
		return 1
	}
	return 0
}

// Hash differs if anything differs about the outcomes or classes of some rows.
func (l *Labels) Hash(rows Range) string {
	from, to := rows.From, rows.To
	text := fmt.Sprint(l.Horizon)
	for _, column := range [][]byte{
		large.Bytes(l.Returns[from:to]), large.Bytes(l.jittered[from:to]), large.Bytes(l.medians),
		large.Bytes(l.grid.Steps[from:to]), large.Bytes(l.grid.Symbols[from:to]),
	} {
		text += fmt.Sprint(xxh3.Hash128(column))
	}
	return text
}
