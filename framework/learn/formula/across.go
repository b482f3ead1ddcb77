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
	// cells are the places of the bars in a column, and members says which are in the universe.
	cells   []int32
	members []bool

	// The symbols of the group in hand that have every value: their cells, each argument's values, and whether
	// they count towards the group's figures. The others are only compared with those that do.
	group  []int32
	values [][]float64
	counts []bool
	// lacking has the cells of the group's other symbols.
	lacking []int32

	sorter, groupSorter stats.Sorter
	places              []int32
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
	d.places = d.places[:0]
	d.keys = d.keys[:0]
	for i, cell := range d.cells {
		for _, result := range out {
			result[cell] = math.NaN()
		}
		if groups == nil {
			d.places = append(d.places, int32(i))
		} else if isFinite(groups[cell]) {
			d.places = append(d.places, int32(i))
			d.keys = append(d.keys, groups[cell])
		}
	}
	run := func(places []int32) {
		if d.gather(places, counted, args) {
			compute()
		}
	}
	if groups == nil {
		run(d.places)
		return
	}
	stats.Ties(d.keys, d.groupSorter.Order(d.keys), func(ties []int32) {
		for j, at := range ties {
			ties[j] = d.places[at]
		}
		run(ties)
	})
}

// gather takes a group in hand, and reports whether any of its bars counts.
func (d *day) gather(places []int32, counted []float64, args [][]float64) bool {
	d.group = d.group[:0]
	d.lacking = d.lacking[:0]
	d.counts = d.counts[:0]
	for _, i := range places {
		cell := d.cells[i]
		complete := true
		for _, arg := range args {
			complete = complete && isFinite(arg[cell])
		}
		if complete {
			d.group = append(d.group, cell)
			d.counts = append(d.counts, d.members[i] && (counted == nil || counted[cell] == 1))
		} else {
			d.lacking = append(d.lacking, cell)
		}
	}
	for len(d.values) < len(args) {
		d.values = append(d.values, nil)
	}
	for j, arg := range args {
		d.values[j] = pickInto(d.values[j], arg, d.group)
	}
	return slices.Contains(d.counts, true)
}

func pickInto(into, values []float64, places []int32) []float64 {
	into = slices.Grow(into[:0], len(places))[:len(places)]
	for i, at := range places {
		into[i] = values[at]
	}
	return into
}

// setAll gives a figure of the group to all its symbols, even those that have no value of their own.
func (d *day) setAll(result []float64, value float64) {
	for _, cell := range d.lacking {
		result[cell] = value
	}
	for _, cell := range d.group {
		result[cell] = value
	}
}

// counted copies the values that count.
func (d *day) counted(values []float64) []float64 {
	d.scratch = d.scratch[:0]
	for i, value := range values {
		if d.counts[i] {
			d.scratch = append(d.scratch, value)
		}
	}
	return d.scratch
}

// groupRank is the mean rank of a value's ties, from 1, over the count.
func groupRank(x, group *node) *node {
	return acrossGroups("rank", 1, func(d *day, out [][]float64) {
		values := d.values[0]
		count := float64(len(d.counted(values)))
		order := d.sorter.Order(values)
		below := 0
		for from, to := 0, 0; from < len(order); from = to {
			tied := 0
			for ; to < len(order) && values[order[to]] == values[order[from]]; to++ {
				if d.counts[order[to]] {
					tied++
				}
			}
			rank := (float64(below) + float64(tied+1)/2) / count
			for _, i := range order[from:to] {
				out[0][d.group[i]] = rank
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
				if counts {
					sum += a[i] * b[i]
				}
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
		for i, cell := range d.group {
			out[0][cell] = left[i]
			if explained && d.counts[i] { // Ranking what rounding leaves would make a factor of nothing.
				out[0][cell] = 0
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
		at, _ := slices.BinarySearch(d.cells, int32(d.engine.first[symbol]))
		if at < len(d.cells) && int(d.cells[at]) < d.engine.first[symbol+1] {
			value = x[1][d.cells[at]]
		}
		for _, cell := range d.cells {
			x[0][cell] = value
		}
	}
	return n
}
