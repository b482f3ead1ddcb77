package nn

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// lineup is the training examples, in the order of an epoch.
type lineup struct {
	views []simd.View
	// shares are the examples' weights, or nil.
	targets, shares []float32
	random          *rand.Rand
	// shuffled is the place up to which the order is settled.
	shuffled int
	// ends has the end of each date if dates stay together, and is otherwise nil.
	ends []int
}

func newLineup(train framework.Examples, u units, random *rand.Rand) *lineup {
	return &lineup{
		views:   simd.AppendViews(nil, train.Samples, 0, train.Len()),
		targets: u.targets(train),
		shares:  slices.Clone(train.Weights),
		random:  random,
	}
}

// keepDates keeps each date's samples together, in equal groups of at most a given size. It returns the largest.
func (l *lineup) keepDates(samples framework.Samples, most int) (largest int) {
	for from, to := range samples.Dates {
		groups := ceil(to-from, most)
		for i := range groups {
			l.ends = append(l.ends, from+(to-from)*(i+1)/groups)
		}
		largest = max(largest, ceil(to-from, groups))
	}
	return largest
}

// cut is the first place, at or after a given one, at which a batch or a part of it may end.
func (l *lineup) cut(at int) int {
	at = min(at, len(l.views))
	if l.ends == nil {
		return at
	}
	return l.ends[sort.SearchInts(l.ends, at)]
}

// restart begins an epoch.
func (l *lineup) restart() {
	l.shuffled = 0
	if l.ends == nil {
		return
	}
	starts := append([]int{0}, l.ends...)
	order := make([]int32, 0, len(l.views))
	for i, date := range l.random.Perm(len(l.ends)) {
		for at := starts[date]; at < starts[date+1]; at++ {
			order = append(order, int32(at))
		}
		l.ends[i] = len(order)
	}
	l.views = framework.Pick(l.views, order)
	l.targets = framework.Pick(l.targets, order)
	if l.shares != nil {
		l.shares = framework.Pick(l.shares, order)
	}
}

// shuffle carries a Fisher-Yates shuffle on as far as it is needed, so that no epoch starts with a long pause.
// Places are drawn ahead of the swaps, whose cache misses can then overlap.
func (l *lineup) shuffle(to int) {
	var buffer [2 * chunkRows]int
	for l.ends == nil && l.shuffled < to {
		views := l.views
		targets := l.targets
		from := l.shuffled
		others := buffer[:min(len(buffer), to-from)]
		for k := range others {
			others[k] = from + k + l.random.IntN(len(views)-from-k)
		}
		for k, j := range others {
			i := from + k
			views[i], views[j] = views[j], views[i]
			targets[i], targets[j] = targets[j], targets[i]
			if l.shares != nil {
				l.shares[i], l.shares[j] = l.shares[j], l.shares[i]
			}
		}
		l.shuffled += len(others)
	}
}
