package plugintest

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/scorediff"
)

// takesMissing fits and scores on a table with gaps. The host fails any score that is not finite.
func (c *checker) takesMissing() Result {
	if !c.info.Missing {
		return conclude(Skip, "it does not claim to, so it is given 0 in their place")
	}
	p := c.planted
	table := withGaps(p.probe.Table)
	if err := c.home.Check(c.ctx, c.Model, table.Layout); err != nil {
		return conclude(Skip, "it refuses a channel that could have any: %v", err)
	}
	p.training.Train.Table = table
	p.training.Validation.Table = table
	p.probe.Table = table
	if _, err := c.fitAndScore(c.home, p, p.probe); err != nil {
		return conclude(Fail, "Make it work with NaN among its inputs, or do not declare that it takes missing "+
			"values. It ended with: %v", err)
	}
	return passed
}

// withGaps copies a table, with NaN for a fifth of its values. Prices are never missing, so a table of nothing
// else gets one more channel.
func withGaps(table *framework.Table) *framework.Table {
	gappy := &framework.Table{Layout: table.Layout, Scaling: table.Scaling}
	if table.Unscaled == 0 {
		gappy.Channels = append(slices.Clone(table.Channels), "gaps")
		gappy.Unscaled = 1
	}
	if table.Scaling != nil {
		gappy.Scaling = new(*table.Scaling)
		gappy.Scaling.Fill = false
	}
	random := rand.New(rand.NewPCG(1, 2))
	for row := range slices.Chunk(table.Values, len(table.Channels)) {
		gappy.Values = append(gappy.Values, row...)
		if table.Unscaled == 0 {
			gappy.Values = append(gappy.Values, random.Float32())
		}
		for back := range gappy.Unscaled {
			if random.IntN(5) == 0 {
				gappy.Values[len(gappy.Values)-1-back] = float32(math.NaN())
			}
		}
	}
	return gappy
}

// usesWeights fits again with the up examples counting four times as much as the others.
func (c *checker) usesWeights() Result {
	if !c.info.Weighted {
		return conclude(Skip, "it does not claim to, so its examples are drawn by their weights")
	}
	if c.randomFits || c.randomScores {
		return conclude(Skip, "its scores differ anyway")
	}
	p := c.planted
	for _, e := range []*framework.Examples{&p.training.Train, &p.training.Validation} {
		e.Weights = make([]float32, e.Len())
		for i, class := range e.Classes {
			e.Weights[i] = 0.4 + 1.2*float32(class)
		}
	}
	scores, err := c.fitAndScore(c.home, p, p.probe)
	if err != nil {
		return conclude(Fail, "Make it work when its examples have weights. It ended with: %v", err)
	}
	if !scorediff.Largest(c.scores, scores).BeyondRounding() {
		return conclude(Fail, "It claims to be weighted, but weights change none of its scores. "+
			"Use the training examples' weights in its loss, or do not make the claim.")
	}
	return passed
}

// skipsUnlabelled takes the outcome from every third example, and fits with each of the two classes in its place.
func (c *checker) skipsUnlabelled() Result {
	if !c.info.WholeDates {
		return conclude(Skip, "it does not ask for whole dates, so it is given none")
	}
	const cure = "In whole dates, an example whose return is NaN has no outcome: leave it out of the loss."
	var scores [2][]float64
	for class := range scores {
		p := c.planted
		for _, e := range []*framework.Examples{&p.training.Train, &p.training.Validation} {
			e.Classes, e.Returns = slices.Clone(e.Classes), slices.Clone(e.Returns)
			for i := 0; i < e.Len(); i += 3 {
				e.Classes[i], e.Returns[i] = uint8(class), float32(math.NaN())
			}
		}
		var err error
		scores[class], err = c.fitAndScore(c.home, p, p.probe)
		if err != nil {
			return conclude(Fail, "%s It ended with: %v", cure, err)
		}
	}
	if !c.randomFits && !c.randomScores && scorediff.Largest(scores[0], scores[1]).BeyondRounding() {
		return conclude(Fail, "Its scores depend on the classes of such examples. %s", cure)
	}
	return passed
}
