package trees

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk"
)

// doubleEnsemble is that of Zhang and others (2020). Each member leans towards the examples that the one before was
// still learning, and towards the features that those before it relied on.
type doubleEnsemble struct {
	Members int     `json:"members" min:"1" max:"100" help:"the number of boostings that are averaged"`
	Decay   float64 `json:"decay" above:"0" max:"1" help:"each member's weights are more even than the last one's, by this factor"`
	boosting
}

// Validate implements part.Validator.
func (d doubleEnsemble) Validate() error {
	if d.Loss == lambdarank {
		return errors.New("examples are reweighted by their own losses, which lambdarank does not give; use mse")
	}
	return d.boosting.Validate()
}

// Fit averages the members' sums, so the result is one list of trees.
func (d doubleEnsemble) Fit(ctx context.Context, data sdk.Training) (sdk.Fitted, error) {
	s, err := newBooster(ctx, d.boosting, data)
	if err != nil {
		return sdk.Fitted{}, err
	}
	var members []boosted
	weights, features := data.Train.Weights, s.allFeatures()
	for k := range d.Members {
		if k > 0 {
			together := average(members).ensemble
			weights = s.reweigh(together, members[k-1].trees, math.Pow(d.Decay, float64(k)))
			features = s.redraw(s.reliance(ctx, together))
		}
		member, err := s.boost(ctx, weights, features, func(done float64) {
			data.Progress((float64(k) + done) / float64(d.Members))
		})
		if err != nil {
			return sdk.Fitted{}, err
		}
		members = append(members, member)
	}
	return average(members).fitted(data.Train.Layout)
}

// average has the first member's curve, since the others' losses are weighted.
func average(members []boosted) boosted {
	all := members[0]
	all.trees, all.gains = nil, nil
	for _, member := range members {
		for _, t := range member.trees {
			t = slices.Clone(t)
			for i := range t {
				if t[i].Left == 0 {
					t[i].Value /= float32(len(members))
				}
			}
			all.trees = append(all.trees, t)
		}
		all.gains = append(all.gains, member.gains...)
	}
	return all
}

// lossRanks sums each training example's percentile by loss, after each tree for which counts is true.
func (s *booster) lossRanks(trees []tree, counts func(tree int) bool) []float32 {
	p := newPredictions(s.objective, s.train, s.data.Train)
	rows := make([]int32, s.train.rows)
	losses, sums := make([]float32, len(rows)), make([]float32, len(rows))
	for i, t := range trees {
		p.add(s.pool, t, countUp(rows))
		if !counts(i) {
			continue
		}
		for row, target := range p.targets {
			losses[row] = float32(p.lossOf(target, p.current[row]))
		}
		for row, rank := range percentiles(losses) {
			sums[row] += rank
		}
	}
	return sums
}

// percentiles ranks values from above 0 to 1, to the nearest bin, which needs no sort of them all.
func percentiles(values []float32) []float32 {
	sample := make([]float32, min(len(values), edgeSample))
	for i := range sample {
		sample[i] = values[i*len(values)/len(sample)]
	}
	var b binning
	b.fit(sample)
	binned := make([]uint8, len(values))
	b.apply(values, binned)
	var counts, ranks [bins]float32
	for _, bin := range binned {
		counts[bin]++
	}
	below := float32(0)
	for bin, count := range counts {
		ranks[bin] = (below + (count+1)/2) / float32(len(values))
		below += count
	}
	ranked := make([]float32, len(values))
	for i, bin := range binned {
		ranked[i] = ranks[bin]
	}
	return ranked
}

// reweigh gives less weight to an example that is easy, or that is noise: one whose loss is low under the members
// together, or rose in rank while the last of them learned. Its score is the sum of two percentiles for those, and
// each tenth of the scores' range gets the weight 1 / (0.1 + strength × its mean score).
func (s *booster) reweigh(together ensemble, last []tree, strength float64) []float32 {
	tenth := max(1, len(last)/10)
	final := s.lossRanks(together.trees, func(i int) bool { return i == len(together.trees)-1 })
	early := s.lossRanks(last[:tenth], func(int) bool { return true })
	late := s.lossRanks(last, func(i int) bool { return i >= len(last)-tenth })
	for i := range late {
		late[i] /= early[i]
	}
	scores := make([]float64, len(final))
	for i, rise := range percentiles(late) {
		scores[i] = float64(1 - final[i] + rise)
	}
	weights := make([]float32, len(scores))
	for _, band := range bands(scores, 10) {
		mean := 0.0
		for _, row := range band {
			mean += scores[row] / float64(len(band))
		}
		for _, row := range band {
			weights[row] = float32(s.data.Train.Weight(int(row)) / (0.1 + strength*mean))
		}
	}
	return weights
}

// bands cuts the range of some values into equal parts, and lists the places of the values in each, lowest first.
func bands(values []float64, n int) [][]int32 {
	low := slices.Min(values)
	width := cmp.Or(slices.Max(values)-low, 1) / float64(n)
	all := make([][]int32, n)
	for i, value := range values {
		band := min(n-1, int((value-low)/width))
		all[band] = append(all[band], int32(i))
	}
	return all
}

// redraw keeps 80% of the features in the band that is most relied on, 70% of the next, and so on.
func (s *booster) redraw(reliance []float64) (features []int32) {
	tenths := 8
	for _, band := range slices.Backward(bands(reliance, 5)) {
		if len(band) > 0 {
			features = append(features, drawShare(s.random, band, (tenths*len(band)+9)/10)...)
			tenths--
		}
	}
	return features
}

// reliance is, for each feature, the mean rise in the examples' losses when it is shuffled, over the standard
// deviation of that rise.
func (s *booster) reliance(ctx context.Context, e ensemble) []float64 {
	const most, block = 100_000, 1000
	train := s.data.Train
	rows := countUp(make([]int32, train.Len()))
	rows = drawShare(s.random, rows, min(most, len(rows)))
	targets := framework.Pick(s.targets(train), rows)
	type moments struct{ sum, squares float64 }
	byBlock := make([][]moments, (len(rows)+block-1)/block)
	s.pool.each(len(byBlock), func(b int) {
		byBlock[b] = make([]moments, e.width)
		own, other := make([]float32, e.width), make([]float32, e.width)
		changes := make([]float64, e.width)
		for i := b * block; i < min(len(rows), (b+1)*block) && ctx.Err() == nil; i++ {
			train.Read(int(rows[i]), own)
			train.Read(int(rows[(i+1)%len(rows)]), other)
			sum := e.swapEach(changes, own, other)
			loss := s.lossOf(targets[i], s.unlinked(sum))
			for feature, change := range changes {
				if change != 0 {
					rise := s.lossOf(targets[i], s.unlinked(sum+change)) - loss
					byBlock[b][feature].sum += rise
					byBlock[b][feature].squares += rise * rise
				}
			}
		}
	})
	reliance := make([]float64, e.width)
	for feature := range reliance {
		var mean, square float64
		for _, sums := range byBlock {
			mean += sums[feature].sum / float64(len(rows))
			square += sums[feature].squares / float64(len(rows))
		}
		if variance := square - mean*mean; variance > 0 {
			reliance[feature] = mean / math.Sqrt(variance)
		}
	}
	return reliance
}

// swapEach returns the trees' sum for a sample, and finds how it changes if each feature alone is another sample's.
// Only a feature that turns the sample off its path can change a tree's answer, so few need a walk of their own.
func (e *ensemble) swapEach(changes []float64, own, other []float32) float64 {
	clear(changes)
	sum := e.base
	var turned []int32
	for _, t := range e.trees {
		turned = turned[:0]
		n := t[0]
		for n.Left != 0 {
			feature := n.Feature
			next, elsewhere := n.child(own[feature]), n.child(other[feature])
			if next != elsewhere && !slices.Contains(turned, feature) {
				turned = append(turned, feature)
				own[feature], other[feature] = other[feature], own[feature]
				changes[feature] += float64(t.answer(elsewhere, own))
				own[feature], other[feature] = other[feature], own[feature]
			}
			n = t[next]
		}
		sum += float64(n.Value)
		for _, feature := range turned {
			changes[feature] -= float64(n.Value)
		}
	}
	return sum
}
