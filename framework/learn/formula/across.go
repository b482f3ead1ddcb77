package formula

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/candlebench/candlebench/framework/judge/stats"
)

// day is one step's bars, for an operator across symbols. It also has room to work in, which one goroutine keeps.
type day struct {
	engine *Engine
	step   int
	// For each bar: its symbol, and 1 if that is in the universe or else 0.
	symbols []int32
	members []uint8

	// The group in hand is the places of its bars. Of those, complete have every argument, whose values are gathered.
	// counts is 1 for those that count towards the group's figures. The others are only compared with them.
	group, complete []int32
	values          [][]float64
	counts          []uint8
	count           int

	sorter, groupSorter stats.Sorter
	all, places         []int32
	keys, scratch       []float64
}

// acrossGroups makes a node that is computed for each group of each day. A bar outside the universe gets a value,
// so that it has a history when it joins, but moves no other's.
//
// Its first argument is the group, and its second is 0 for a further bar that must not count: see Outcome.
func acrossGroups(name string, results int, compute func(d *day, out [][]float64), group *node, args ...*node) *node {
	n := newNode(name, slices.Concat([]*node{group, constant(1)}, args)...)
	n.grouped = true
	n.results = results
	n.across = func(d *day, x [][]float64) {
		out := x[:results]
		d.eachGroup(out, x[results], x[results+1], x[results+2:], func() { compute(d, out) })
	}
	return n
}

// eachGroup gathers each group in turn. A constant argument's array is nil.
func (d *day) eachGroup(out [][]float64, groups, counted []float64, args [][]float64, compute func()) {
	for _, result := range out {
		fill(result, math.NaN())
	}
	run := func(places []int32) {
		d.gather(places, counted, args)
		if d.count > 0 {
			compute()
		}
	}
	if groups == nil {
		for len(d.all) < len(d.members) {
			d.all = append(d.all, int32(len(d.all)))
		}
		run(d.all[:len(d.members)])
		return
	}
	d.places = d.places[:0]
	d.keys = d.keys[:0]
	for i, group := range groups {
		if isFinite(group) {
			d.places = append(d.places, int32(i))
			d.keys = append(d.keys, group)
		}
	}
	stats.Ties(d.keys, d.groupSorter.Order(d.keys), func(ties []int32) {
		for j, at := range ties {
			ties[j] = d.places[at]
		}
		run(ties)
	})
}

// gather takes a group in hand.
func (d *day) gather(group []int32, counted []float64, args [][]float64) {
	d.group = group
	complete := append(d.complete[:0], group...)
	for _, arg := range args {
		kept := 0
		for _, i := range complete {
			complete[kept] = i
			if isFinite(arg[i]) {
				kept++
			}
		}
		complete = complete[:kept]
	}
	d.complete = complete
	for len(d.values) < len(args) {
		d.values = append(d.values, nil)
	}
	for j, arg := range args {
		d.values[j] = pickInto(d.values[j], arg, complete)
	}
	d.counts = pickInto(d.counts, d.members, complete)
	count := 0
	for j, counts := range d.counts {
		if counted != nil && counted[complete[j]] != 1 {
			d.counts[j] = 0
		} else {
			count += int(counts)
		}
	}
	d.count = count
}

func pickInto[T any](into, values []T, places []int32) []T {
	into = slices.Grow(into[:0], len(places))[:len(places)]
	for i, at := range places {
		into[i] = values[at]
	}
	return into
}

// setAll gives a figure of the group to all its symbols, even those that have no value of their own.
func (d *day) setAll(result []float64, value float64) {
	for _, i := range d.group {
		result[i] = value
	}
}

// counted copies the values that count.
func (d *day) counted(values []float64) []float64 {
	d.scratch = slices.Grow(d.scratch[:0], len(values))[:len(values)]
	kept := 0
	for i, value := range values {
		d.scratch[kept] = value
		kept += int(d.counts[i])
	}
	return d.scratch[:kept]
}

// groupRank is the mean rank of a value's ties, from 1, over the count.
func groupRank(x, group *node) *node {
	return acrossGroups("rank", 1, func(d *day, out [][]float64) {
		values := d.values[0]
		counts := d.counts
		places := d.complete
		ranks := out[0]
		order := d.sorter.Order(values)
		twiceCount := float64(2 * d.count)
		below := 0
		for from := 0; from < len(order); {
			first := order[from]
			tied := int(counts[first])
			to := from + 1
			for ; to < len(order) && values[order[to]] == values[first]; to++ {
				tied += int(counts[order[to]])
			}
			rank := float64(2*below+tied+1) / twiceCount
			for ; from < to; from++ {
				ranks[places[order[from]]] = rank
			}
			below += tied
		}
	}, group, x)
}

// meanOf is exact for equal values, whose deviations are then zero.
func meanOf(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value - values[0]
	}
	return values[0] + sum/float64(len(values))
}

// groupMoments gives the count, the mean and the sum of squared deviations.
func groupMoments(x, group *node) []*node {
	return acrossGroups("moments", 3, func(d *day, out [][]float64) {
		values := d.counted(d.values[0])
		mean := meanOf(values)
		floats.AddConst(-mean, values)
		d.setAll(out[0], float64(len(values)))
		d.setAll(out[1], mean)
		d.setAll(out[2], floats.Dot(values, values))
	}, group, x).parts(3)
}

func groupQuantile(x, group *node, level float64) *node {
	return acrossGroups(fmt.Sprint("quantile ", level), 1, func(d *day, out [][]float64) {
		d.setAll(out[0], stats.Quantile(d.counted(d.values[0]), level))
	}, group, x)
}

// upperMedian is always one of the day's values.
func upperMedian(x *node) *node {
	return acrossGroups("upper median", 1, func(d *day, out [][]float64) {
		values := d.counted(d.values[0])
		d.setAll(out[0], stats.Select(values, len(values)/2))
	}, zero, x)
}

// residual is what least squares on the xs leaves of y, with no intercept. It takes them out one at a time, by
// Gram and Schmidt's method, and skips any that those before it explain.
func residual(y *node, xs []*node) *node {
	return acrossGroups("residual", 1, func(d *day, out [][]float64) {
		columns := d.values[:len(xs)+1]
		product := func(a, b []float64) (sum float64) {
			for i, counts := range d.counts {
				sum += a[i] * b[i] * float64(counts)
			}
			return sum
		}
		sizes := make([]float64, len(columns))
		for j, column := range columns {
			sizes[j] = product(column, column)
		}
		const rounding = 1e-20 // of a sum of squares
		for j, x := range columns[:len(xs)] {
			if size := product(x, x); size > rounding*sizes[j] {
				for _, later := range columns[j+1:] {
					floats.AddScaled(later, -product(x, later)/size, x)
				}
			}
		}
		left := columns[len(xs)]
		explained := product(left, left) <= rounding*sizes[len(xs)]
		for i, place := range d.complete {
			out[0][place] = left[i]
			if explained && d.counts[i] == 1 { // Ranking what rounding leaves would make a factor of nothing.
				out[0][place] = 0
			}
		}
	}, zero, append(slices.Clip(xs), y)...)
}

// groupResidual gives each group an intercept of its own, and all of them the same slopes.
func groupResidual(y, group *node, xs []*node) *node {
	complete := present(y)
	for _, x := range xs {
		complete = multiply(complete, present(x))
	}
	demeaned := func(x *node) *node { return subtract(x, groupMoments(choose(complete, x, missing), group)[1]) }
	var others []*node
	for _, x := range xs {
		others = append(others, demeaned(x))
	}
	return residual(demeaned(y), others)
}

// The instruments that a formula can name besides symbols. No symbol is spelt so.
const (
	theBenchmark = "\x00benchmark"
	theUniverse  = "\x00universe"
)

// instrument gives every symbol the value that x has for one instrument, if that has a bar at the step.
func instrument(name string, x *node) *node {
	n := newNode("instrument "+name, x)
	n.instrument = &name
	n.across = func(d *day, x [][]float64) {
		symbol, _ := d.engine.find(name)
		value := math.NaN()
		if at, found := slices.BinarySearch(d.symbols, int32(symbol)); found {
			value = x[1][at]
		}
		fill(x[0], value)
	}
	return n
}
