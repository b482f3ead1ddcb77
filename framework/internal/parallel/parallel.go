// Package parallel spreads independent pieces of work over the cores.
package parallel

import (
	"runtime"
	"sync"
)

// Each calls work for 0 to n-1 and waits. A goroutine takes a block of neighbours, since they tend to
// write to the same cache lines.
func Each(n int, work func(i int)) {
	threads := min(n, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for thread := range threads {
		group.Go(func() {
			for i := n * thread / threads; i < n*(thread+1)/threads; i++ {
				work(i)
			}
		})
	}
	group.Wait()
}
