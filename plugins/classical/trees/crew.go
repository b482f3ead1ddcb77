package trees

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// crew shares out short pieces of work. Its helpers linger for the next piece, since waking a thread takes
// about as long as splitting a small node. One goroutine at a time may call it.
type crew struct {
	threads int
	helpers atomic.Int32
	latest  atomic.Pointer[task]
}

func newCrew() *crew { return &crew{threads: runtime.GOMAXPROCS(0)} }

type task struct {
	left atomic.Int64
	work func(left int)
	done sync.WaitGroup
}

// each calls work for 0 to n-1, and waits.
func (c *crew) each(n int, work func(i int)) {
	t := &task{work: func(left int) { work(n - 1 - left) }}
	t.left.Store(int64(n))
	t.done.Add(n)
	c.latest.Store(t)
	for int(c.helpers.Load()) < min(c.threads, n)-1 {
		c.helpers.Add(1)
		go c.help()
	}
	t.run()
	t.done.Wait()
}

func (c *crew) help() {
	const linger = 300 * time.Microsecond
	for busy := time.Now(); time.Since(busy) < linger; runtime.Gosched() {
		if t := c.latest.Load(); t.left.Load() > 0 {
			t.run()
			busy = time.Now()
		}
	}
	c.helpers.Add(-1)
}

func (t *task) run() {
	for left := t.left.Add(-1); left >= 0; left = t.left.Add(-1) {
		t.work(int(left))
		t.done.Done()
	}
}
