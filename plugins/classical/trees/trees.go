// Package trees holds the random forest and gradient boosting, which grow their trees on histograms.
package trees

import (
	"context"
	"errors"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk"
)

// Models lists the tree models.
func Models() []sdk.Definition {
	return []sdk.Definition{
		sdk.Define("forest", "a random forest: the mean share of ups in the leaves of bootstrapped trees",
			forest{Trees: 50, MinLeaf: 100}, sdk.Independent, sdk.Missing, sdk.Weighted),
		sdk.Define("boosting", "gradient-boosted trees, for P(up), the return or a rank", usualBoosting,
			sdk.Independent, sdk.Missing, sdk.Weighted),
		sdk.Define("double-ensemble", "several boostings, each with its examples reweighted and its features redrawn",
			doubleEnsemble{Members: 3, Decay: 0.5, boosting: usualBoosting}, sdk.Independent, sdk.Missing,
			sdk.Weighted),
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

// splitGain is each feature's share of what all the trees' splits gained, or nothing if there was no split.
func splitGain(layout sdk.Layout, byTree [][]float64) []sdk.Exhibit {
	shares := make([]float64, layout.Width())
	total := 0.0
	for _, gains := range byTree {
		for feature, gain := range gains {
			shares[feature] += gain
			total += gain
		}
	}
	if total == 0 {
		return nil
	}
	for feature := range shares {
		shares[feature] /= total
	}
	return []sdk.Exhibit{{Name: "split gain", Kind: sdk.Importance, Channels: layout.Channels, Values: shares}}
}

// eachBlock gives work the samples a block at a time, as one column of to-from values a feature.
func eachBlock(ctx context.Context, samples sdk.Samples, work func(from, to int, columns []float32)) error {
	const mostRows, mostValues, tile = 6000, 1 << 20, 16 // Columns a power of two apart would collide in the cache.
	n, width := samples.Len(), samples.Width()
	size := max(1, min(n, mostRows, mostValues/width))
	buffers := sync.Pool{New: func() any { return new(make([]float32, (size+tile)*width)) }}
	newWorkerPool().each((n+size-1)/size, func(block int) {
		if ctx.Err() != nil {
			return
		}
		buffer := buffers.Get().(*[]float32)
		defer buffers.Put(buffer)
		from, to := block*size, min(n, (block+1)*size)
		read := (*buffer)[:tile*width]
		columns := (*buffer)[tile*width:]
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
