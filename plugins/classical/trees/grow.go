package trees

import (
	"context"
	"math/rand/v2"
	"slices"
)

// limits restrain a tree. Zero leaves or depth is no limit, and a negative depth allows no split.
type limits struct {
	leaves, depth int
	features      int // tried at each split
	minLeaf       int64
	penalty       float64 // imaginary rows with a target of zero in each leaf
	l1            float64 // what is taken off the size of each leaf's sum
	minGain       float64
}

// leaf is a node that has no children yet.
type leaf struct {
	node, depth int
	rows        []int32
	total       tally
	best        split
	histograms  []histogram // of every feature, while they may be needed
}

// grower fits least-squares trees to targets. With slabs it keeps every feature's histogram, and
// gets the larger child's by subtraction. Otherwise it tallies only the features that a node tries.
type grower struct {
	limits
	matrix  *matrix
	slabs   *slabs
	pool    *workerPool
	random  *rand.Rand
	targets []tally // by row; zero for those that a tree is not grown on
	rows    []int32 // room for the caller to list the others
	// gains is what the last tree gained from each feature. Each tree has a new one.
	gains []float64

	// The histograms of the last root, and its targets. The next root tallies only what has changed, unless it is
	// cheaper to start afresh.
	afresh      bool
	root        []histogram
	rootTargets []tally

	// allowed lists the features that the next tree may use, and usable has a bit for each. order is a shuffle.
	allowed, order []int32
	usable         []uint8
	spare          []int32
	gathered       []tally
	unused         [][]histogram
	splits         [2][]split
}

func newGrower(m *matrix, s *slabs, l limits, pool *workerPool) *grower {
	l.features = min(l.features, m.width())
	g := &grower{
		limits:   l,
		matrix:   m,
		slabs:    s,
		pool:     pool,
		targets:  make([]tally, m.rows),
		rows:     make([]int32, m.rows),
		usable:   make([]uint8, m.width()/lanes+mostWords),
		spare:    make([]int32, m.rows),
		gathered: make([]tally, m.rows),
		splits:   [2][]split{make([]split, m.width()), make([]split, m.width())},
	}
	g.allow(countUp(make([]int32, m.width())))
	return g
}

func (g *grower) allow(features []int32) {
	g.allowed = features
	clear(g.usable)
	for _, feature := range features {
		g.usable[feature/lanes] |= 1 << (feature % lanes)
	}
}

// grow reorders rows, and returns a tree whose leaves have yet to be given values. It stops short if ctx ends.
func (g *grower) grow(ctx context.Context, rows []int32) (tree, []*leaf) {
	g.order = append(g.order[:0], g.allowed...)
	g.gains = make([]float64, g.matrix.width())
	root := &leaf{rows: rows}
	for _, row := range rows {
		root.total += g.targets[row]
	}
	g.search(root)
	t := tree{{}}
	open := []*leaf{root}
	var closed []*leaf
	for len(open) > 0 {
		at := g.next(open)
		parent := open[at]
		open = slices.Delete(open, at, at+1)
		if parent.best.gain == 0 || t.leaves() == g.leaves || ctx.Err() != nil {
			closed = append(closed, parent)
			if parent.histograms != nil {
				g.unused = append(g.unused, parent.histograms)
			}
			continue
		}
		s := parent.best
		g.gains[s.feature] += s.gain
		t[parent.node] = g.matrix.binnings[s.feature].node(s, len(t))
		n := g.matrix.divide(g.pool, t[parent.node], parent.rows, g.spare)
		small := &leaf{node: len(t), depth: parent.depth + 1, rows: parent.rows[:n], total: s.left}
		large := &leaf{node: len(t) + 1, depth: parent.depth + 1, rows: parent.rows[n:], total: parent.total - s.left}
		if len(small.rows) > len(large.rows) {
			small, large = large, small
		}
		large.histograms = parent.histograms
		t = append(t, node{}, node{})
		open = append(open, large, small)
		if t.leaves() != g.leaves {
			g.search(small, large)
		}
	}
	return t, closed
}

// next picks the leaf with most to gain, or the newest, whose rows are in the cache, if all will have their turn.
func (g *grower) next(open []*leaf) int {
	best := len(open) - 1
	if g.leaves > 0 {
		for i, l := range open {
			if l.best.gain > open[best].best.gain {
				best = i
			}
		}
	}
	return best
}

func (g *grower) maySplit(l *leaf) bool {
	return l.total.count() >= 2*g.minLeaf && (g.depth == 0 || l.depth < g.depth)
}

// search finds the best splits of the root, or of two siblings, the smaller first.
func (g *grower) search(leaves ...*leaf) {
	if !slices.ContainsFunc(leaves, g.maySplit) {
		return
	}
	if g.slabs != nil {
		g.searchAll(leaves)
		return
	}
	for _, l := range leaves {
		if g.maySplit(l) {
			targets := g.gather(l.rows)
			g.choose(l, func(feature int) split {
				var h histogram
				h.add(g.matrix.column(feature), l.rows, targets)
				return g.bestSplit(&h, feature, l.total)
			})
		}
	}
}

// searchAll tallies the first leaf. The second, if any, comes with the histograms of their parent.
func (g *grower) searchAll(leaves []*leaf) {
	first := leaves[0]
	fromLastRoot := first.depth == 0 && !g.afresh
	rows := first.rows
	var targets []tally
	if fromLastRoot {
		rows, targets = g.changes()
	} else {
		targets = g.gather(rows)
	}
	if n := len(g.unused); n > 0 {
		first.histograms = g.unused[n-1]
		g.unused = g.unused[:n-1]
	} else {
		first.histograms = make([]histogram, g.slabs.count*g.slabs.features())
	}
	g.pool.each(g.slabs.count, func(slab int) {
		from, to := slab*g.slabs.features(), (slab+1)*g.slabs.features()
		tallied := first.histograms[from:to]
		if fromLastRoot {
			g.slabs.add(g.root[from:to], slab, rows, targets, slices.Repeat([]uint8{everyLane}, g.slabs.width))
			copy(tallied, g.root[from:to])
		} else {
			clear(tallied)
			g.slabs.add(tallied, slab, rows, targets, g.usable[from/lanes:])
		}
		for feature := from; feature < to; feature++ {
			if g.usable[feature/lanes]>>(feature%lanes)&1 == 0 {
				continue
			}
			for i, l := range leaves {
				if l != first {
					l.histograms[feature].subtract(&first.histograms[feature])
				}
				if g.maySplit(l) {
					g.splits[i][feature] = g.bestSplit(&l.histograms[feature], feature, l.total)
				}
			}
		}
	})
	for i, l := range leaves {
		if g.maySplit(l) {
			g.choose(l, func(feature int) split { return g.splits[i][feature] })
		}
	}
}

// bestSplit tries the rows that lack the feature on each side.
func (g *grower) bestSplit(h *histogram, feature int, total tally) split {
	best := h.bestSplit(feature, 0, total, &g.limits)
	if !g.matrix.binnings[feature].missing {
		return best
	}
	if h[0].count() == 0 {
		// With no such rows to learn from, later ones follow the majority.
		best.missingRight = 2*best.left.count() < total.count()
		return best
	}
	if other := h.bestSplit(feature, 1, total, &g.limits); other.gain > best.gain {
		return other
	}
	return best
}

// changes lists the rows whose targets differ from those of the last root, and the differences.
func (g *grower) changes() ([]int32, []tally) {
	if g.root == nil {
		g.root = make([]histogram, g.slabs.count*g.slabs.features())
		g.rootTargets = make([]tally, g.matrix.rows)
	}
	rows := g.spare
	differences := g.gathered
	before := g.rootTargets
	n := 0
	for row, target := range g.targets {
		difference := target - before[row]
		rows[n] = int32(row)
		differences[n] = difference
		before[row] = target
		n += oneIf(difference != 0)
	}
	return rows[:n], differences[:n]
}

// choose gives a leaf the best split of features drawn at random. It draws more only while none can be split.
func (g *grower) choose(l *leaf, splitOn func(feature int) split) {
	for i := 0; i < len(g.order) && (i < g.features || l.best.gain == 0); i++ {
		j := i + g.random.IntN(len(g.order)-i)
		g.order[i], g.order[j] = g.order[j], g.order[i]
		if s := splitOn(int(g.order[i])); s.gain > l.best.gain {
			l.best = s
		}
	}
}

// gather lists the targets of rows in order, so that each feature reads them from one run of memory.
func (g *grower) gather(rows []int32) []tally {
	gathered := g.gathered[:len(rows)]
	targets := g.targets
	for i, row := range rows {
		gathered[i] = targets[row]
	}
	return gathered
}
