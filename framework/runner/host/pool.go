package host

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/host/watch"
)

// sharing says whether a process may serve more than one job.
type sharing bool

const (
	shared sharing = true
	// alone is for a model that could carry later bars from one job to another.
	alone sharing = false
)

var errClosed = errors.New("the plugin host is closed")

// pool keeps the number of processes, busy or idle, within a limit.
type pool struct {
	ctx     context.Context // ends when the pool closes
	cancel  context.CancelCauseFunc
	log     func(family, line string)
	watched map[string]*watch.Log
	// slots holds a token for each process in use.
	slots chan struct{}

	closing sync.Once
	mutex   sync.Mutex
	idle    []*process
}

func newPool(size int, log func(family, line string), watched map[string]*watch.Log) *pool {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &pool{ctx: ctx, cancel: cancel, log: log, watched: watched, slots: make(chan struct{}, size)}
}

// use lends work a process.
func (pl *pool) use(
	ctx context.Context, family string, plugin framework.Plugin, how sharing, work func(*process) error,
) error {
	p, giveBack, err := pl.borrow(ctx, family, plugin, how)
	if err != nil {
		return err
	}
	return giveBack(work(p))
}

// borrow waits for a turn and returns a process, which is killed if ctx ends. Call giveBack once, with the error that
// ended its use or nil. That returns the error to report.
func (pl *pool) borrow(
	ctx context.Context, family string, plugin framework.Plugin, how sharing,
) (_ *process, giveBack func(error) error, _ error) {
	interrupted := func() error { return cmp.Or(ctx.Err(), context.Cause(pl.ctx)) }
	select {
	case pl.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, interrupted()
	case <-pl.ctx.Done():
		return nil, nil, interrupted()
	}
	if err := interrupted(); err != nil {
		<-pl.slots
		return nil, nil, err
	}
	p := pl.take(family, how)
	isNew := p == nil
	if isNew {
		p = newProcess(pl.ctx, family, plugin, pl.log)
		p.child.loads = pl.watched[family]
	}
	cancelKill := context.AfterFunc(ctx, p.kill)
	giveBack = func(err error) error {
		defer func() { <-pl.slots }()
		alive := cancelKill()
		if alive && err == nil && how == shared && !p.spent {
			pl.mutex.Lock()
			defer pl.mutex.Unlock()
			pl.idle = append(pl.idle, p)
			return nil
		}
		p.stop()
		if err != nil {
			return cmp.Or(interrupted(), p.withStderr(err))
		}
		return nil
	}
	if isNew {
		if err := p.start(); err != nil {
			return nil, nil, giveBack(err)
		}
	}
	return p, giveBack, nil
}

// take returns an idle process of the family, or else makes room for a new one and returns nil.
func (pl *pool) take(family string, how sharing) *process {
	pl.mutex.Lock()
	defer pl.mutex.Unlock()
	for i, p := range pl.idle {
		if how == shared && p.name == family && !p.child.hasExited() {
			pl.idle = slices.Delete(pl.idle, i, i+1)
			return p
		}
	}
	pl.trim(cap(pl.slots) - len(pl.slots))
	return nil
}

// trim stops all but the latest keep idle processes. The caller holds the mutex.
func (pl *pool) trim(keep int) {
	for len(pl.idle) > keep {
		pl.idle[0].stop()
		pl.idle = pl.idle[1:]
	}
}

func (pl *pool) stopIdle() {
	pl.mutex.Lock()
	defer pl.mutex.Unlock()
	pl.trim(0)
}

func (pl *pool) close() {
	pl.closing.Do(func() {
		pl.cancel(errClosed)
		for range cap(pl.slots) {
			pl.slots <- struct{}{}
		}
		pl.stopIdle()
	})
}
