// Package trees holds the random forest and gradient boosting, which grow their trees on histograms.
package trees

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk"
)

// Models lists the tree models.
func Models() []sdk.Definition {
	return []sdk.Definition{
		sdk.Define("forest", "a random forest: the mean share of ups in the leaves of bootstrapped trees",
			forest{Trees: 50, MinLeaf: 100}, sdk.Independent),
		sdk.Define("boosting", "gradient-boosted trees, for P(up) or the return",
			boosting{Trees: 100, LearningRate: 0.1, Leaves: 31, MinLeaf: 20, Subsample: 1, Patience: 20, Output: sdk.Probability},
			sdk.Independent),
	}
}

func checkSize(train sdk.Examples) error {
	switch n := train.Len(); {
	case n == 0:
		return errors.New("there are no training examples")
	case n > maxRows:
		return framework.Inputf("trees fit on at most %d examples, and there are %d: set train_samples", maxRows, n)
	}
	return nil
}

// each calls work for 0 to n-1 on up to threads goroutines, and waits. It tells work which goroutine it is on.
func each(threads, n int, work func(thread, i int)) {
	var next atomic.Int64
	run := func(thread int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(thread, i)
		}
	}
	var group sync.WaitGroup
	for thread := 1; thread < min(threads, n); thread++ {
		group.Go(func() { run(thread) })
	}
	run(0)
	group.Wait()
}

// eachBlock gives work the samples a block at a time, as one column of to-from values a feature.
func eachBlock(ctx context.Context, samples sdk.Samples, work func(from, to int, columns []float32)) error {
	const mostRows, mostValues, tile = 2000, 1 << 20, 16 // Columns a power of two apart would collide in the cache.
	n, width, threads := samples.Len(), samples.Width(), runtime.GOMAXPROCS(0)
	size := max(1, min(n, mostRows, mostValues/width))
	buffers := make([][]float32, threads)
	each(threads, (n+size-1)/size, func(thread, block int) {
		if ctx.Err() != nil {
			return
		}
		if buffers[thread] == nil {
			buffers[thread] = make([]float32, (size+tile)*width)
		}
		from, to := block*size, min(n, (block+1)*size)
		read, columns := buffers[thread][:tile*width], buffers[thread][tile*width:]
		for first := from; first < to; first += tile {
			rows := min(tile, to-first)
			for i := range rows {
				samples.Read(first+i, read[i*width:])
			}
			for feature := range width {
				column := columns[feature*(to-from)+first-from:][:rows]
				for i := range column {
					column[i] = read[i*width+feature]
				}
			}
		}
		work(from, to, columns)
	})
	return ctx.Err()
}
