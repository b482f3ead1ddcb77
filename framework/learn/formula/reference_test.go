package formula

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// This file has a plain, slow version of each operator, written from docs/formulas.md.

func isNumber(x float64) bool  { return !math.IsNaN(x) && !math.IsInf(x, 0) }
func holds(x float64) bool     { return x != 0 && !math.IsNaN(x) }
func oneIf(ok bool) float64    { return either(ok, 1, 0) }
func signOf(x float64) float64 { return either(math.IsNaN(x), nan, oneIf(x > 0)-oneIf(x < 0)) }

func either(ok bool, a, b float64) float64 {
	if ok {
		return a
	}
	return b
}

func known(values ...float64) bool { return !slices.ContainsFunc(values, math.IsNaN) }

var slowOfBar = map[string]func(a, b, c float64) float64{
	"Add":     func(a, b, _ float64) float64 { return a + b },
	"Sub":     func(a, b, _ float64) float64 { return a - b },
	"Mul":     func(a, b, _ float64) float64 { return a * b },
	"Div":     func(a, b, _ float64) float64 { return a / b },
	"Power":   func(a, b, _ float64) float64 { return either(known(a, b), math.Pow(a, b), nan) },
	"Lt":      func(a, b, _ float64) float64 { return oneIf(a < b) },
	"Le":      func(a, b, _ float64) float64 { return oneIf(a <= b) },
	"Gt":      func(a, b, _ float64) float64 { return oneIf(a > b) },
	"Ge":      func(a, b, _ float64) float64 { return oneIf(a >= b) },
	"Eq":      func(a, b, _ float64) float64 { return oneIf(a == b) },
	"Ne":      func(a, b, _ float64) float64 { return oneIf(known(a, b) && a != b) },
	"And":     func(a, b, _ float64) float64 { return oneIf(holds(a) && holds(b)) },
	"Or":      func(a, b, _ float64) float64 { return oneIf(holds(a) || holds(b)) },
	"Not":     func(a, _, _ float64) float64 { return oneIf(!holds(a)) },
	"If":      func(a, b, c float64) float64 { return either(holds(a), b, c) },
	"Greater": func(a, b, _ float64) float64 { return either(known(a, b), max(a, b), nan) },
	"Less":    func(a, b, _ float64) float64 { return either(known(a, b), min(a, b), nan) },
	"Clip":    func(a, b, c float64) float64 { return either(known(a, b, c), min(max(a, b), c), nan) },
	"Abs":     func(a, _, _ float64) float64 { return math.Abs(a) },
	"Sign":    func(a, _, _ float64) float64 { return signOf(a) },
	"Sqrt":    func(a, _, _ float64) float64 { return math.Sqrt(a) },
	"Log":     func(a, _, _ float64) float64 { return math.Log(a) },
	"Exp":     func(a, _, _ float64) float64 { return math.Exp(a) },
	"Tanh":    func(a, _, _ float64) float64 { return math.Tanh(a) },
	"Floor":   func(a, _, _ float64) float64 { return math.Floor(a) },
	"SignedPower": func(a, b, _ float64) float64 {
		return either(known(a, b), signOf(a)*math.Pow(math.Abs(a), b), nan)
	},
	"IsMissing": func(a, _, _ float64) float64 { return oneIf(!isNumber(a)) },
	"IfMissing": func(a, b, _ float64) float64 { return either(isNumber(a), a, b) },
}

// pile is the finite values of a window or a day, of which there is at least one.
type pile struct {
	values []float64
	// others has a second series' values, or else the places in the window, from 1.
	others []float64
	// own and place are the bar's.
	own, place float64
}

func (p pile) count() float64 { return float64(len(p.values)) }
func (p pile) mean() float64  { return slowMean(p.values) }
func (p pile) std() float64   { return math.Sqrt(slowCov(p.values, p.values)) }
func (p pile) slope() float64 { return slowCov(p.values, p.others) / slowCov(p.others, p.others) }

// slowMean of equal values is exactly that value.
func slowMean(x []float64) float64 {
	sum := 0.0
	for _, value := range x {
		sum += value - x[0]
	}
	return x[0] + sum/float64(len(x))
}

func slowCov(x, y []float64) (sum float64) {
	meanX, meanY := slowMean(x), slowMean(y)
	for i := range x {
		sum += (x[i] - meanX) * (y[i] - meanY)
	}
	return sum / float64(len(x)-1)
}

func (p pile) corr() float64 {
	other := math.Sqrt(slowCov(p.others, p.others))
	return either(p.std() > 2e-5 && other > 2e-5, slowCov(p.values, p.others)/p.std()/other, nan)
}

func (p pile) quantile(q float64) float64 {
	inOrder := slices.Sorted(slices.Values(p.values))
	whole, part := math.Modf(q * (p.count() - 1))
	return inOrder[int(whole)]*(1-part) + inOrder[min(int(whole)+1, len(inOrder)-1)]*part
}

func (p pile) rank() float64 {
	rank := 0.5
	for _, value := range p.values {
		rank += oneIf(value < p.own) + oneIf(value == p.own)/2
	}
	return either(isNumber(p.own), rank/p.count(), nan)
}

func (p pile) distance(from float64) (sum float64) {
	for _, value := range p.values {
		sum += math.Abs(value - from)
	}
	return sum
}

// testLevel is the q and the tail that operators are tried with.
const testLevel = 0.3

var slowOfWindow = map[string]func(p pile) float64{
	"Count": pile.count, "Mean": pile.mean, "Std": pile.std, "Rank": pile.rank,
	"Slope": pile.slope, "Beta": pile.slope, "Corr": pile.corr,
	"Sum":      func(p pile) float64 { return floats.Sum(p.values) },
	"Max":      func(p pile) float64 { return slices.Max(p.values) },
	"Min":      func(p pile) float64 { return slices.Min(p.values) },
	"Med":      func(p pile) float64 { return p.quantile(0.5) },
	"Quantile": func(p pile) float64 { return p.quantile(testLevel) },
	"Var":      func(p pile) float64 { return slowCov(p.values, p.values) },
	"Cov":      func(p pile) float64 { return slowCov(p.values, p.others) },
	"ZScore":   func(p pile) float64 { return (p.own - p.mean()) / p.std() },
	"Skew":     func(p pile) float64 { return either(p.count() > 2 && p.std() > 0, stat.Skew(p.values, nil), nan) },
	"Kurt": func(p pile) float64 {
		return either(p.count() > 3 && p.std() > 0, stat.ExKurtosis(p.values, nil), nan)
	},
	"Mad":     func(p pile) float64 { return p.distance(p.mean()) / p.count() },
	"IdxMax":  func(p pile) float64 { return p.others[floats.MaxIdx(p.values)] },
	"IdxMin":  func(p pile) float64 { return p.others[floats.MinIdx(p.values)] },
	"Resi":    func(p pile) float64 { return p.own - p.mean() - p.slope()*(p.place-slowMean(p.others)) },
	"Rsquare": func(p pile) float64 { return p.corr() * p.corr() },
	"WMA":     func(p pile) float64 { return stat.Mean(p.values, p.others) },
}

// slowOfDay has the operators that follow CS or Group.
var slowOfDay = map[string]func(p pile) float64{
	"Count": pile.count, "Mean": pile.mean, "Std": pile.std, "Rank": pile.rank,
	"Sum": slowOfWindow["Sum"], "Min": slowOfWindow["Min"], "Max": slowOfWindow["Max"],
	"Median": slowOfWindow["Med"], "Quantile": slowOfWindow["Quantile"], "ZScore": slowOfWindow["ZScore"],
	"RankNorm":  func(p pile) float64 { return (p.rank() - 0.5/p.count() - 0.5) * math.Sqrt(12) },
	"Demean":    func(p pile) float64 { return p.own - p.mean() },
	"Scale":     func(p pile) float64 { return p.own / p.distance(0) },
	"Winsorize": func(p pile) float64 { return min(max(p.own, p.quantile(testLevel)), p.quantile(1-testLevel)) },
}

func lagged(x []float64, at int) float64 {
	if at < 0 || at >= len(x) {
		return nan
	}
	return x[at]
}

// slowOfLag is given all the values between two long holes.
var slowOfLag = map[string]func(x []float64, at, n int) float64{
	"Ref":   func(x []float64, at, n int) float64 { return lagged(x, at-n) },
	"Delta": func(x []float64, at, n int) float64 { return x[at] - lagged(x, at-n) },
	"Return": func(x []float64, at, n int) float64 {
		return either(n < 0, lagged(x, at-n)/x[at], x[at]/lagged(x, at-n)) - 1
	},
}

// slowOfPast is given all the values so far.
var slowOfPast = map[string]func(x []float64, n float64) float64{
	"EMA": func(x []float64, span float64) float64 {
		var sum, weights float64
		for i, value := range x {
			if isNumber(value) {
				weight := math.Pow(1-either(span < 1, span, 2/(span+1)), float64(len(x)-1-i))
				sum, weights = sum+weight*value, weights+weight
			}
		}
		return sum / weights
	},
	"Wilder": slowWilder,
	"RSI": func(x []float64, n float64) float64 {
		var rises, moves []float64
		for i := 1; i < len(x); i++ {
			if move := x[i] - x[i-1]; isNumber(move) {
				rises = append(rises, max(move, 0))
				moves = append(moves, math.Abs(move))
			}
		}
		return 100 * slowWilder(rises, n) / slowWilder(moves, n)
	},
}

func slowWilder(x []float64, n float64) float64 {
	x = slices.DeleteFunc(slices.Clone(x), func(value float64) bool { return !isNumber(value) })
	if len(x) == 0 {
		return nan
	}
	first := min(len(x), int(n))
	mean := slowMean(x[:first])
	for _, value := range x[first:] {
		mean += (value - mean) / n
	}
	return mean
}
