package nn

import (
	"context"
	"math"

	"github.com/candlebench/candlebench/framework/nn/simd"
)

// maxParts is the most parts that a batch is cut into, and so the most threads that train one net.
const maxParts = 4

// batch is the samples of one step. Each part is a run of chunks with a gradient of its own, and the parts are
// added in order, so the sum does not depend on which thread took which.
type batch struct {
	// cuts has the start of each part, and the end of the last.
	cuts []int
	// turn counts the samples of the steps before. With its place in the batch, it decides a chunk's dropout.
	turn     uint64
	partRows int
	losses   [maxParts]float64
	// spare holds the gradients of the parts after the first.
	spare []float32
}

// newBatch is given the number of rows that a part is a multiple of.
func newBatch(samples, grain int, g *Graph) batch {
	rows := ceil(ceil(samples, grain), min(maxParts, maxWeights/g.size)) * grain
	return batch{partRows: rows, spare: simd.Make((ceil(samples, rows) - 1) * g.size)}
}

func ceil(a, b int) int { return (a + b - 1) / b }

// gradient adds to grads the gradient of the summed loss of a batch, and returns that loss.
func (t *trainer) gradient(ctx context.Context, from, to int) (float64, error) {
	b := &t.batch
	b.cuts = append(b.cuts[:0], from)
	for at := from; at < to; {
		at = min(t.cut(at+b.partRows), to)
		b.cuts = append(b.cuts, at)
	}
	parts := len(b.cuts) - 1
	// What is prefetched must be in its place.
	t.shuffle(min(to+t.pool.extraThreads*b.partRows+t.graph.Rows, len(t.views)))
	if err := t.pool.round(ctx, parts); err != nil {
		return 0, err
	}
	b.turn += uint64(to - from)
	loss := b.losses[0]
	for part := 1; part < parts; part++ {
		loss += b.losses[part]
		if t.pool.extraThreads > 0 {
			simd.Drain(t.grads, t.partGrads(part))
		}
	}
	return loss, nil
}

func (t *trainer) partGrads(part int) []float32 {
	if part == 0 {
		return t.grads
	}
	return t.batch.spare[(part-1)*len(t.grads):][:len(t.grads)]
}

func (t *trainer) part(ctx context.Context, own *program, index int) (err error) {
	b := &t.batch
	last := b.cuts[index+1]
	grads := t.partGrads(index)
	// A lone thread meets the parts in order, so it adds each at once, from one buffer that stays in cache.
	if t.pool.extraThreads == 0 && index > 0 {
		grads = t.partGrads(1)
		defer simd.Drain(t.grads, grads)
	}
	loss := 0.0
	for from, to := b.cuts[index], 0; from < last; from = to {
		p := own
		to = min(from+p.graph.Rows, last)
		if t.ends != nil {
			to = t.cut(from + 1)
			p, err = t.pool.withRows(own, to-from)
			if err != nil {
				return err
			}
		}
		p.grads = grads
		t.label(p, from, to)
		for _, d := range p.graph.drops {
			d.restart(b.turn + uint64(from-b.cuts[0]))
		}
		// This thread's next part is likely to come after one for each of the others.
		next := to
		if to == last {
			next = min(to+t.pool.extraThreads*b.partRows, len(t.views))
		}
		upcoming := t.views[next:min(next+p.graph.Rows, len(t.views))]
		if err := p.run(ctx, t.data.Train.Table, t.views[from:to], upcoming); err != nil {
			return err
		}
		loss += float64(p.loss[0])
	}
	b.losses[index] = loss
	return nil
}

// label gives a program the targets and weights of some samples.
func (l *lineup) label(p *program, from, to int) {
	for row := copy(p.labels, l.targets[from:to]); row < len(p.labels); row++ {
		p.labels[row] = float32(math.NaN())
	}
	if l.shares != nil {
		p.graph.weighRows(l.shares[from:to])
	}
}
