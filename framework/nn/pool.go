package nn

import (
	"context"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/candlebench/candlebench/framework/nn/simd"
)

// workerPool shares out rounds of work between copies of a program. One goroutine at a time may call it.
type workerPool struct {
	programs []*program
	net      Net
	weights  []float32
	// work must give the same result on any of the programs.
	work func(ctx context.Context, p *program, piece int) error

	// extraThreads is the number of goroutines at work besides the caller's.
	extraThreads, pieces  int
	unclaimed, unfinished atomic.Int64
	failure               atomic.Pointer[error]
	stopping              atomic.Bool
	workers               sync.WaitGroup
	started, finished     notifier
}

// notifier wakes goroutines that have stopped spinning and gone to sleep.
type notifier chan struct{}

// await spins at first, since waking a thread takes as long as a step of training. Then it sleeps, because the
// thread that it waits for may be waiting for a core.
func (n notifier) await(ready func() bool) {
	const spinTime = 100 * time.Microsecond
	for since := time.Now(); !ready(); runtime.Gosched() {
		if time.Since(since) > spinTime {
			<-n
			since = time.Now()
		}
	}
}

// notify must be called after any change that await may be waiting for.
func (n notifier) notify() {
	for range cap(n) {
		select {
		case n <- struct{}{}:
		default:
		}
	}
}

// newWorkerPool takes one of the net's graphs. It builds more when there are threads for them.
func newWorkerPool(n Net, g *Graph, weights []float32, work func(context.Context, *program, int) error) *workerPool {
	return &workerPool{programs: []*program{newProgram(g, weights)}, net: n, weights: weights, work: work}
}

// start sets workers going for rounds of some pieces. Together the programs stay within the limits of one net.
func (pool *workerPool) start(ctx context.Context, pieces int) error {
	g := pool.programs[0].graph
	room := min(maxValues/g.values, maxDateValues/(g.values*g.Rows), maxWeights/g.size)
	threads := max(1, min(pieces, runtime.GOMAXPROCS(0), room))
	for len(pool.programs) < threads {
		another, err := pool.net.Graph(g.Layout, g.Mode)
		if err != nil {
			return err
		}
		pool.programs = append(pool.programs, newProgram(another, pool.weights))
	}
	pool.extraThreads = threads - 1
	if pool.extraThreads > 0 {
		pool.started = make(notifier, pool.extraThreads)
		pool.finished = make(notifier, 1)
	}
	pool.stopping.Store(false)
	for _, p := range pool.programs[1:threads] {
		pool.workers.Go(func() {
			for !pool.stopping.Load() {
				pool.started.await(func() bool { return pool.unclaimed.Load() > 0 || pool.stopping.Load() })
				pool.claim(ctx, p)
			}
		})
	}
	return nil
}

// withRows gives a thread a program with room for a date's samples, and little to spare. There are four sizes
// to each doubling, so that few are ever built.
func (pool *workerPool) withRows(p *program, samples int) (*program, error) {
	grain := max(simd.Lanes, 1<<bits.Len(uint(samples-1))/8)
	mode := p.graph.Mode
	mode.Rows = min(ceil(samples, grain)*grain, max(samples, maxDateValues/p.graph.values))
	if samples <= p.graph.Rows && p.graph.Rows <= mode.Rows {
		return p, nil
	}
	if i := slices.IndexFunc(p.resized, func(other *program) bool { return other.graph.Mode == mode }); i >= 0 {
		return p.resized[i], nil
	}
	g, err := pool.net.Graph(p.graph.Layout, mode)
	if err != nil {
		return nil, err
	}
	p.resized = append(p.resized, newProgram(g, pool.weights))
	return p.resized[len(p.resized)-1], nil
}

func (pool *workerPool) stop() {
	pool.stopping.Store(true)
	if pool.extraThreads > 0 {
		close(pool.started)
	}
	pool.workers.Wait()
	pool.extraThreads = 0
	pool.started = nil
}

// round does pieces 0 to n-1, of which there is at least one, on the weights as they are now.
func (pool *workerPool) round(ctx context.Context, n int) error {
	for _, p := range pool.programs {
		p.prepared = false
		for _, other := range p.resized {
			other.prepared = false
		}
	}
	pool.pieces = n
	pool.unfinished.Store(int64(n))
	pool.unclaimed.Store(int64(n - 1))
	pool.started.notify()
	pool.do(ctx, pool.programs[0], 0)
	pool.claim(ctx, pool.programs[0])
	pool.finished.await(func() bool { return pool.unfinished.Load() == 0 })
	failure := pool.failure.Swap(nil)
	if failure != nil {
		return *failure
	}
	return nil
}

func (pool *workerPool) claim(ctx context.Context, p *program) {
	for left := pool.unclaimed.Load(); left > 0; left = pool.unclaimed.Load() {
		if pool.unclaimed.CompareAndSwap(left, left-1) {
			pool.do(ctx, p, pool.pieces-int(left))
		}
	}
}

func (pool *workerPool) do(ctx context.Context, p *program, piece int) {
	if err := pool.work(ctx, p, piece); err != nil {
		pool.failure.CompareAndSwap(nil, new(err))
	}
	if pool.unfinished.Add(-1) == 0 {
		pool.finished.notify()
	}
}
