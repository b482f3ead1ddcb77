package plugintest

import (
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/scorediff"
)

// isIndependent compares scores in bulk with those of the same samples in other circumstances.
func (c *checker) isIndependent() Result {
	if !c.info.Independent {
		return notIndependent
	}
	const cure = "A score may use only its own window and the fitted state, so work out any mean or scale in Fit. " +
		"Or do not declare the model independent, and it will be scored date by date."
	if c.randomScores {
		return conclude(Fail,
			"Its scores are random, so its claim to be independent cannot be checked. Seed them, "+
				"or do not make the claim.")
	}
	for _, v := range variations(c.planted.probe, c.noise.probe) {
		scores, err := c.score(c.home, c.first.State, v.samples)
		if err != nil {
			return conclude(Fail, "%s Scoring %s ended with: %v", cure, v.name, err)
		}
		// The spread of all the scores, not of the few compared, sets what counts as rounding.
		got := slices.Clone(c.scores)
		for i, place := range v.inProbe {
			got[place] = scores[v.inSamples[i]]
		}
		if gap := scorediff.Largest(c.scores, got); gap.BeyondRounding() {
			return conclude(Fail, "It claims to be independent, but %s when scored %s. That is look-ahead. %s",
				gap, v.name, cure)
		}
	}
	return passed
}

// variation is a job that holds some of the probe's samples, at the listed places.
type variation struct {
	name               string
	samples            framework.Samples
	inProbe, inSamples []int32
}

// variations is given the same dates and symbols of two markets.
func variations(probe, other framework.Samples) []variation {
	some := func(name string, places []int32) variation {
		return variation{name, probe.Pick(places), places, every(len(places), len(places))}
	}
	var all []variation
	for _, place := range every(7, probe.Len()) {
		only := []int32{place}
		changed := transplant(other, probe, place)
		all = append(all, variation{"with every row outside its window changed", changed, only, only})
	}
	all = append(all, some("without the later dates", every(probe.Len()/2, probe.Len()/2)))
	all = append(all, some("among fewer samples", every(probe.Len()/7, probe.Len())))
	for _, place := range every(7, probe.Len()) {
		all = append(all, some("alone", []int32{place}))
	}
	return all
}

// transplant returns a copy of into, in which one sample is that of from.
func transplant(into, from framework.Samples, i int32) framework.Samples {
	into.Table = &framework.Table{Layout: into.Layout, Values: slices.Clone(into.Values), Scaling: from.Scaling}
	into.Shift = slices.Clone(into.Shift)
	into.Scale = slices.Clone(into.Scale)
	copy(into.Raw(int(i)), from.Raw(int(i)))
	into.Shift[i], into.Scale[i] = from.Shift[i], from.Scale[i]
	into.Extras = slices.Clone(into.Extras)
	for k, own := range from.Extras {
		// Two markets' categories need not match, so the samples keep those of from.
		if own.Categories == nil {
			own.Values = slices.Clone(into.Extras[k].Values)
			own.Values[i] = from.Extras[k].Values[i]
		}
		into.Extras[k] = own
	}
	return into
}
