package formula

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework/learn/candle"
	"github.com/candlebench/candlebench/framework/learn/formula/kernels"
)

// The operators here go along a symbol's bars one at a time, since their windows cannot be merged from pieces.

// exponential is a mean in which each bar weighs 1-alpha times the next, as pandas' ewm gives.
func exponential(x *node, alpha float64) *node {
	return alongBars(fmt.Sprint("EMA ", alpha), Unlimited, func(_ *stretch, x [][]float64) {
		mean, weight := math.NaN(), 0.0
		for k, value := range x[1] {
			weight *= 1 - alpha
			if isFinite(value) {
				if weight == 0 {
					mean = value
				}
				weight++
				mean += (value - mean) * (1 / weight)
			}
			x[0][k] = mean
		}
	}, x)
}

// wilder is the plain mean of the first n values, and then moves 1/n of the way to each new one.
func wilder(x *node, n float64) *node {
	return alongBars(fmt.Sprint("Wilder ", n), Unlimited, func(_ *stretch, x [][]float64) {
		mean, count := math.NaN(), 0.0
		for k, value := range x[1] {
			if isFinite(value) {
				if count == 0 {
					mean = value
				}
				count++
				mean += (value - mean) * (1 / min(n, count))
			}
			x[0][k] = mean
		}
	}, x)
}

// overLags adds up a kernel's figure of each of the last n values and of today's other value.
func overLags(name string, kernel kernels.Kernel, x, today *node, n int) *node {
	return alongBars(fmt.Sprint(name, " ", n), reach(n), func(_ *stretch, x [][]float64) {
		out, values, todays := x[0], x[1], x[2]
		clear(out)
		x = append(x, nil)
		// A strip of bars stays in the nearest cache while all its lags are added.
		const strip = 1024
		for from := 0; from < len(out); from += strip {
			to := min(len(out), from+strip)
			for lag := 0; lag < to && (lag < n || n == 0); lag++ {
				x[0], x[1], x[2], x[3] = out[lag:], values, todays[lag:], out[lag:]
				kernel(x, max(0, from-lag), to-lag)
			}
		}
	}, finite(x), today)
}

// barrier gives x at the first of the next n bars at which it is at or beyond one of today's levels, or else at the
// last of them, and how many bars away that is. If the bars end first, the value is missing.
func barrier(x, lower, upper *node, n int) []*node {
	return alongBars(fmt.Sprint("barrier ", n), 0, func(_ *stretch, x [][]float64) {
		touched := x[0]
		waited := x[1]
		path := x[2]
		lower := x[3]
		upper := x[4]
		for k := range path {
			at := k + 1
			for at < min(k+n, len(path)) && !(path[at] <= lower[k] || path[at] >= upper[k]) {
				at++
			}
			touched[k], waited[k] = math.NaN(), float64(n)
			if at < len(path) {
				waited[k] = float64(at - k)
				if !math.IsNaN(lower[k]) && !math.IsNaN(upper[k]) {
					touched[k] = path[at]
				}
			}
		}
	}, x, lower, upper).leading(n).parts(2)
}

// match is the cosine between the latest bars and a template, both standardised.
func match(template candle.Template) *node {
	shape := template.Shape()
	days := template.Days()
	return alongBars(fmt.Sprint("Match ", shape), days-1, func(_ *stretch, x [][]float64) {
		out := x[0]
		fill(out, math.NaN())
		latest := slices.Clone(shape)
		for k := days - 1; k < len(out); k++ {
			for i := range latest {
				latest[i] = x[1+i%4][k+1-days+i/4]
			}
			candle.Normalise(latest)
			out[k] = floats.Dot(latest, shape)
		}
	}, prices["open"], prices["high"], prices["low"], prices["close"])
}

// mapped makes a node of a function that has no kernel.
func mapped(name string, function func(float64) float64, x *node) *node {
	return eachBar(name, func(x [][]float64, from, to int) {
		for k := from; k < to; k++ {
			x[0][k] = function(x[1][k])
		}
	}, x)
}

// power multiplies out a small whole exponent, which is many times faster.
func power(x, exponent *node) *node {
	if e := exponent.constant; e != nil {
		switch *e {
		case 0.5:
			return eachBar("Sqrt", fast.Sqrt, x)
		case 1:
			return x
		case 2, 3, 4, 5:
			return multiply(power(x, constant(*e-1)), x)
		}
	}
	return eachBar("Power", func(x [][]float64, from, to int) {
		for k := from; k < to; k++ {
			x[0][k] = math.Pow(x[1][k], x[2][k])
			if math.IsNaN(x[1][k]) || math.IsNaN(x[2][k]) { // Pow makes 1 of some of these.
				x[0][k] = math.NaN()
			}
		}
	}, x, exponent)
}
