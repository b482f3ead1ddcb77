package trees

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework/sdk"
)

const (
	bins       = 256
	edgeSample = 32 * bins // rows that the edges are taken from
	gridCells  = 8 * bins
)

// binning maps one feature to bins of about equal counts. A value's bin is the number of edges below it.
type binning struct {
	edges [bins]float32 // ascending, and padded with +Inf
	// missing says that the first bin is kept for NaN. Without it, NaN is taken as 0, as in LightGBM.
	missing bool
	// An even grid over the edges holds the lowest bin of each cell, which leaves little to search.
	origin, scale float32
	lowest        [gridCells]uint8
}

func newBinnings(samples sdk.Samples, random *rand.Rand) []binning {
	n := samples.Len()
	index := make([]int32, min(n, edgeSample))
	for i := range index {
		from, to := i*n/len(index), (i+1)*n/len(index)
		index[i] = int32(from + random.IntN(to-from))
	}
	picked := samples.Pick(index)
	binnings := make([]binning, samples.Width())
	newWorkerPool().each(len(binnings), func(feature int) {
		values := make([]float32, len(index))
		for i := range values {
			values[i] = picked.At(i, feature)
		}
		binnings[feature].fit(values)
	})
	return binnings
}

// fit sorts values and puts edges between them. Few distinct values get a bin each.
func (b *binning) fit(values []float32) {
	slices.Sort(values) // NaN comes first.
	edges := b.edges[:0]
	for len(values) > 0 && math.IsNaN(float64(values[0])) {
		b.missing = true
		values = values[1:]
	}
	if b.missing {
		edges = append(edges, -math.MaxFloat32)
	}
	first := len(edges)
	distinct := len(slices.Compact(slices.Clone(values)))
	start := 0
	for i := 1; i < len(values) && len(edges) < bins-1; i++ {
		below, above := values[i-1], values[i]
		share := (len(values) - start) / (bins - len(edges))
		// A much repeated value starts a new bin, so that it can be told from its neighbours on both sides.
		due := distinct <= bins-first || i-start >= share || values[min(i+share, len(values)-1)] == above
		if below < above && due {
			edge := below/2 + above/2
			if !(below <= edge && edge < above) {
				edge = below
			}
			edges = append(edges, max(edge, -math.MaxFloat32))
			start = i
		}
	}
	for i := len(edges); i < bins; i++ {
		b.edges[i] = float32(math.Inf(1))
	}
	if len(edges) > first+1 {
		b.origin = edges[first]
		b.scale = gridCells / (edges[len(edges)-1] - b.origin)
	}
	bin := 0
	for cell := range b.lowest {
		for bin < len(edges) && b.cell(edges[bin]) < cell {
			bin++
		}
		b.lowest[cell] = uint8(bin)
	}
}

func (b *binning) cell(value float32) int {
	place := (value - b.origin) * b.scale
	switch {
	case place >= gridCells:
		return gridCells - 1
	case place > 0:
		return int(place)
	}
	return 0
}

// apply writes the bin of each value.
func (b *binning) apply(values []float32, dst []uint8) {
	blank := float32(0)
	if b.missing {
		blank = -math.MaxFloat32
	}
	for i, value := range values {
		if value != value {
			value = blank
		}
		bin := b.lowest[b.cell(value)]
		bin += uint8(oneIf(value > b.edges[bin])) // The usual last step, without a branch.
		for value > b.edges[bin] {
			bin++
		}
		dst[i] = bin
	}
}

// matrix holds the bins of samples, feature by feature.
type matrix struct {
	binnings []binning
	rows     int
	bins     []uint8
}

func newMatrix(ctx context.Context, samples sdk.Samples, binnings []binning) (*matrix, error) {
	m := &matrix{binnings: binnings, rows: samples.Len()}
	m.bins = make([]uint8, m.width()*m.rows)
	return m, eachBlock(ctx, samples, func(from, to int, columns []float32) {
		for feature := range binnings {
			binnings[feature].apply(columns[feature*(to-from):][:to-from], m.column(feature)[from:])
		}
	})
}

func (m *matrix) width() int                 { return len(m.binnings) }
func (m *matrix) column(feature int) []uint8 { return m.bins[feature*m.rows:][:m.rows] }

// divide moves to the front the rows that a node sends left, and counts them.
func (m *matrix) divide(pool *workerPool, n node, rows, spare []int32) int {
	b := &m.binnings[n.Feature]
	bin, _ := slices.BinarySearch(b.edges[:], n.Value)
	at := cut[uint8]{limit: uint8(bin)}
	if b.missing && n.MissingRight {
		at = cut[uint8]{limit: uint8(bin - 1), missingRight: true, offset: 1}
	}
	return partitionOn(pool, rows, spare, m.column(int(n.Feature)), at)
}

// node makes a split of the feature into a node, whose children start at left.
func (b *binning) node(s split, left int) node {
	// A split that parts only the missing values from the rest lies beyond the last edge.
	limit := min(b.edges[s.bin], math.MaxFloat32)
	n := node{Feature: int32(s.feature), Left: int32(left), Value: limit, MissingRight: s.missingRight}
	if !b.missing {
		n.MissingRight = n.Value < 0
	}
	return n
}
