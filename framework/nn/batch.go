package nn

import (
	"context"

	"github.com/candlebench/candlebench/framework/nn/simd"
)

// maxParts is the most parts that a batch is cut into, and so the most threads that train one net.
const maxParts = 4

// batch is the samples of one step. Each part is a run of chunks with a gradient of its own, and the parts are
// added in order, so the sum does not depend on which thread took which.
type batch struct {
	from, to int
	// turn counts the samples of the steps before. With its place in the batch, it decides a chunk's dropout.
	turn     uint64
	partRows int
	losses   [maxParts]float64
	// spare holds the gradients of the parts after the first.
	spare []float32
}

func newBatch(samples int, g *Graph) batch {
	chunks := ceil(samples, g.Rows)
	rows := ceil(chunks, min(maxParts, maxWeights/g.size)) * g.Rows
	return batch{partRows: rows, spare: simd.Make((ceil(samples, rows) - 1) * g.size)}
}

func ceil(a, b int) int { return (a + b - 1) / b }

// gradient adds to grads the gradient of the summed loss of a batch, and returns that loss.
func (t *trainer) gradient(ctx context.Context, from, to int) (float64, error) {
	b := &t.batch
	parts := ceil(to-from, b.partRows)
	b.from, b.to = from, to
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

func (t *trainer) part(ctx context.Context, p *program, index int) error {
	b := &t.batch
	rows := p.graph.Rows
	loss := 0.0
	first := b.from + index*b.partRows
	last := min(first+b.partRows, b.to)
	p.grads = t.partGrads(index)
	// A lone thread meets the parts in order, so it adds each at once, from one buffer that stays in cache.
	if t.pool.extraThreads == 0 && index > 0 {
		p.grads = t.partGrads(1)
		defer simd.Drain(t.grads, p.grads)
	}
	for from := first; from < last; from += rows {
		to := min(from+rows, last)
		for row := range p.labels {
			p.labels[row] = -1
		}
		for row, class := range t.classes[from:to] {
			p.labels[row] = float32(class)
		}
		if t.shares != nil {
			p.graph.weighRows(t.shares[from:to])
		}
		for _, d := range p.graph.drops {
			d.restart(b.turn + uint64(from-b.from))
		}
		// This thread's next part is likely to come after one for each of the others.
		next := to
		if to == last {
			next = min(to+t.pool.extraThreads*b.partRows, len(t.views))
		}
		upcoming := t.views[next:min(next+rows, len(t.views))]
		if err := p.run(ctx, t.data.Train.Table, t.views[from:to], upcoming); err != nil {
			return err
		}
		loss += float64(p.loss[0])
	}
	b.losses[index] = loss
	return nil
}

// shuffle carries a Fisher-Yates shuffle on as far as it is needed, so that no epoch starts with a long pause.
// Places are drawn ahead of the swaps, whose cache misses can then overlap.
func (t *trainer) shuffle(to int) {
	var buffer [2 * chunkRows]int
	for t.shuffled < to {
		views := t.views
		classes := t.classes
		from := t.shuffled
		others := buffer[:min(len(buffer), to-from)]
		for k := range others {
			others[k] = from + k + t.random.IntN(len(views)-from-k)
		}
		for k, j := range others {
			i := from + k
			views[i], views[j] = views[j], views[i]
			classes[i], classes[j] = classes[j], classes[i]
			if t.shares != nil {
				t.shares[i], t.shares[j] = t.shares[j], t.shares[i]
			}
		}
		t.shuffled += len(others)
	}
}
