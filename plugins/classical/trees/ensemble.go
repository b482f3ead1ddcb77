package trees

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/candlebench/candlebench/framework/sdk"
)

// node sends a sample to Left if its Feature is at most Value, and otherwise to Left+1.
// A leaf has a Left of zero, and its Value is the tree's answer.
type node struct {
	Feature, Left int32
	Value         float32
	// MissingRight sends NaN to Left+1.
	MissingRight bool
}

// child is where a node sends a value of its feature.
func (n node) child(value float32) int32 {
	return n.Left + int32(oneIf(value > n.Value)|oneIf(n.MissingRight)&oneIf(value != value))
}

// tree has its root first, and children after their parents.
type tree []node

func (t tree) leaves() int { return (len(t) + 1) / 2 }

// answer walks one sample down from a node.
func (t tree) answer(at int32, sample []float32) float32 {
	for t[at].Left != 0 {
		at = t[at].child(sample[t[at].Feature])
	}
	return t[at].Value
}

// route takes rows down from a node together, until they reach a leaf or are fewer than least, and hands them over
// there. Unlike a walk for each row, it has no step that waits for the one before.
func (t tree) route(at int32, rows []int32, least int, divide func(node, []int32) int, stop func(int32, []int32)) {
	for t[at].Left != 0 && len(rows) >= least {
		left := divide(t[at], rows)
		t.route(t[at].Left, rows[:left], least, divide, stop)
		at = t[at].Left + 1
		rows = rows[left:]
	}
	stop(at, rows)
}

// walker is a row that is on its own way down a tree.
type walker struct{ row, at int32 }

// walk moves each walker down a level in turn, so that none waits for its last step, and adds its answer to its sum.
// The walkers start above the leaves, and columns has len(sums) values of each feature.
func (t tree) walk(walkers []walker, columns []float32, sums []float64) {
	arrived := 0
	for arrived < len(walkers) {
		for i := arrived; i < len(walkers); i++ {
			w := walkers[i]
			n := &t[w.at]
			w.at = n.child(columns[int(n.Feature)*len(sums)+int(w.row)])
			// It is swapped to the front in any case, since a branch would be mispredicted.
			walkers[i] = walkers[arrived]
			walkers[arrived] = w
			arrived += oneIf(t[w.at].Left == 0)
		}
	}
	for _, w := range walkers {
		sums[w.row] += float64(t[w.at].Value)
	}
}

// link says how the sum of the trees' answers becomes a score.
type link uint32

const (
	meanLink link = iota + 1
	logisticLink
	identityLink
)

// ensemble is a fitted model.
type ensemble struct {
	link  link
	width int
	base  float64 // added to the sum
	trees []tree
}

// fewestRouted is the number of rows below which dividing them at a node takes longer than walking each.
const fewestRouted = 8

// Score implements sdk.Scorer.
func (e *ensemble) Score(ctx context.Context, samples sdk.Samples) ([]float64, error) {
	if samples.Width() != e.width {
		return nil, fmt.Errorf("the trees were fitted on samples of %d values, and these have %d",
			e.width, samples.Width())
	}
	scores := make([]float64, samples.Len())
	return scores, eachBlock(ctx, samples, func(from, to int, columns []float32) {
		sums := scores[from:to]
		rows := countUp(make([]int32, len(sums)))
		spare := make([]int32, len(sums))
		divide := func(n node, rows []int32) int {
			at := cut[float32]{limit: n.Value, missingRight: n.MissingRight}
			return partition(rows, spare, columns[int(n.Feature)*len(sums):], at)
		}
		walkers := make([]walker, 0, len(sums))
		for _, t := range e.trees {
			walkers = walkers[:0]
			t.route(0, rows, fewestRouted, divide, func(at int32, rows []int32) {
				if t[at].Left == 0 {
					for _, row := range rows {
						sums[row] += float64(t[at].Value)
					}
					return
				}
				for _, row := range rows {
					walkers = append(walkers, walker{row, at})
				}
			})
			t.walk(walkers, columns, sums)
		}
		for i, sum := range sums {
			sums[i] = e.score(e.base + sum)
		}
	})
}

func (e *ensemble) score(sum float64) float64 {
	switch e.link {
	case meanLink:
		return sum / float64(len(e.trees))
	case logisticLink:
		return 1 / (1 + math.Exp(-sum))
	}
	return sum
}

// header starts a saved ensemble. The size of each tree follows, and then the nodes of each.
type header struct {
	Format       [4]byte
	Link         link
	Width, Trees uint32
	Base         float64
}

var format = [4]byte{'t', 'r', 'e', '2'}

// fitted saves the ensemble. Each node counts as one parameter: a threshold or an answer.
func (e *ensemble) fitted() (sdk.Fitted, error) {
	sizes := make([]uint32, len(e.trees))
	nodes := 0
	for i, t := range e.trees {
		sizes[i] = uint32(len(t))
		nodes += len(t)
	}
	parts := []any{header{format, e.link, uint32(e.width), uint32(len(sizes)), e.base}, sizes}
	for _, t := range e.trees {
		parts = append(parts, t)
	}
	fitted := sdk.Fitted{Parameters: nodes}
	if nodes == len(e.trees) {
		fitted.Notes = append(fitted.Notes, "No tree found a split, so every score is the same: "+
			"there may be one class only, or too few examples for min_leaf.")
	}
	var err error
	for _, part := range parts {
		fitted.State, err = binary.Append(fitted.State, binary.LittleEndian, part)
		if err != nil {
			return sdk.Fitted{}, err
		}
	}
	return fitted, nil
}

var errDamaged = errors.New("the saved trees are damaged, or are those of another model")

// load reads an ensemble that has the expected link, and refuses any that could not be scored safely.
func load(state []byte, expected link) (sdk.Scorer, error) {
	read := func(into any) bool {
		n, err := binary.Decode(state, binary.LittleEndian, into)
		state = state[n:]
		return err == nil
	}
	var h header
	if !read(&h) || h.Format != format || h.Link != expected || h.Trees == 0 || int(h.Trees) > len(state) ||
		!finite(h.Base) || h.Link == meanLink && h.Base != 0 {
		return nil, errDamaged
	}
	e := &ensemble{link: h.Link, width: int(h.Width), base: h.Base}
	sizes := make([]uint32, h.Trees)
	if !read(sizes) {
		return nil, errDamaged
	}
	for _, size := range sizes {
		if size == 0 || int(size) > len(state)/binary.Size(node{}) {
			return nil, errDamaged
		}
		t := make(tree, size)
		if !read(t) || !e.sound(t) {
			return nil, errDamaged
		}
		e.trees = append(e.trees, t)
	}
	if len(state) > 0 {
		return nil, errDamaged
	}
	return e, nil
}

func (e *ensemble) sound(t tree) bool {
	for i, n := range t {
		switch {
		case !finite(float64(n.Value)), n.Feature < 0, int(n.Feature) >= e.width,
			n.Left != 0 && (int(n.Left) <= i || int(n.Left)+1 >= len(t)),
			n.Left == 0 && e.link == meanLink && (n.Value < 0 || n.Value > 1):
			return false
		}
	}
	return true
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
