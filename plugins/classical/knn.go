package classical

import (
	"context"
	"fmt"
	"math"

	"github.com/candlebench/candlebench/framework/sdk"
)

type neighbours struct {
	K int `json:"k" min:"1" max:"10000" help:"the number of neighbours that vote"`
}

func (m neighbours) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	if err := checkSize(data.Train, math.MaxInt, "keeping them would take over 1 GB"); err != nil {
		return sdk.Fitted{}, err
	}
	return memorise(data.Train, m.K), ctx.Err()
}

// memorise keeps each training window, with its class as its weight, for k of them to vote.
func memorise(train sdk.Examples, k int) sdk.Fitted {
	saved := state{width: train.Width(), weights: asFloats(train.Classes), windows: expand(train.Samples)}
	fitted := sdk.Fitted{State: saved.encode(), Parameters: len(saved.weights) + len(saved.windows)}
	if k >= train.Len() {
		fitted.Notes = []string{fmt.Sprintf("k is %d, and there are only %d training examples to vote; lower it", k, train.Len())}
	}
	return fitted
}

func recall(data []byte) (state, error) {
	saved, err := decodeWindows(data, 0)
	if err == nil && len(saved.weights) == 0 {
		err = errDamaged
	}
	return saved, err
}

func (m neighbours) Load(data []byte) (sdk.Scorer, error) {
	saved, err := recall(data)
	if err != nil {
		return nil, err
	}
	return electorate{newReferences(saved.windows, saved.width), saved.weights, min(m.K, len(saved.weights))}, nil
}

type electorate struct {
	references
	classes []float64
	k       int
}

func (e electorate) Score(ctx context.Context, s sdk.Samples) ([]float64, error) {
	if err := checkWidth(s, e.width); err != nil {
		return nil, err
	}
	return scoreBlocks(ctx, s, func() func(*block, []float64) error {
		scan, found := e.scanner(ctx), make([]neighbour, blockRows*e.k)
		nearestTo := func(query int) nearest { return found[query*e.k:][:e.k] }
		return func(b *block, scores []float64) error {
			for i := range found {
				found[i] = neighbour{distance: float32(math.Inf(1))}
			}
			err := scan(b.x, func(query, first int, partial []float32) { nearestTo(query).offer(first, partial) })
			for query := range scores {
				for _, n := range nearestTo(query) {
					scores[query] += e.classes[n.index]
				}
				scores[query] /= float64(e.k)
			}
			return err
		}
	})
}

type neighbour struct {
	distance float32
	index    int32
}

// nearest is a heap of the closest references so far, with the farthest of them on top.
type nearest []neighbour

func (h nearest) offer(first int, distances []float32) {
	for i := nextBelow(distances, 0, h[0].distance); i < len(distances); i = nextBelow(distances, i+1, h[0].distance) {
		h.replaceTop(neighbour{distances[i], int32(first + i)})
	}
}

// nextBelow finds the first value under the limit from i on, or the end. Nearly all values fail, hence the unrolling.
func nextBelow(values []float32, i int, limit float32) int {
	for ; i+8 <= len(values); i += 8 {
		v := (*[8]float32)(values[i : i+8])
		if v[0] < limit || v[1] < limit || v[2] < limit || v[3] < limit || v[4] < limit || v[5] < limit || v[6] < limit || v[7] < limit {
			break
		}
	}
	for i < len(values) && values[i] >= limit {
		i++
	}
	return i
}

func (h nearest) replaceTop(n neighbour) {
	at := 0
	for child := 1; child < len(h); child = 2*at + 1 {
		if child+1 < len(h) {
			right := 0 // compiles without a branch, which would be mispredicted half the time
			if h[child+1].distance > h[child].distance {
				right = 1
			}
			child += right
		}
		if h[child].distance <= n.distance {
			break
		}
		h[at], at = h[child], child
	}
	h[at] = n
}
