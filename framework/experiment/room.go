package experiment

import (
	"fmt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/internal/large"
)

// This file decides what lives in files, and says at the start if a run will not fit.

const (
	// bytesABar is about what a run takes for each bar if nothing is in a file, apart from its features.
	bytesABar = 330
	// leastBytesABar is what it takes when all that can be is.
	leastBytesABar = 100
)

// scratchFor puts a table in a file if it would take much of the memory. Of a large market, it puts all that it can.
func (env Env) scratchFor(m *framework.Market) large.Scratch {
	free := large.FreeMemory()
	scratch := large.Scratch{Dir: env.ScratchDir, Least: min(2<<30, free/4)}
	if bars := int64(m.Bars()); bars*bytesABar > min(2<<30, free/2) {
		scratch.Least = bars // a byte a bar
	}
	return scratch
}

// moveBars puts a market's bars in an arena.
func moveBars(arena *large.Arena, m *framework.Market) {
	all := large.In[framework.Bar](arena, m.Bars())[:0]
	for i := range m.Series {
		start := len(all)
		all = append(all, m.Series[i].Bars...)
		m.Series[i].Bars = all[start:len(all):len(all)]
	}
	if m.Benchmark != nil { // It may share the memory that the others have left.
		m.Benchmark.Bars = append([]framework.Bar(nil), m.Benchmark.Bars...)
	}
}

// checkRoom refuses a run whose tables the disk cannot hold, and warns of one whose largest fit memory may not.
func (d *Data) checkRoom(s *Schedule) error {
	examples := 0
	for _, f := range s.Folds {
		examples = max(examples, f.TrainSamples+f.ValidationSamples)
	}
	var onDisk, largestJob, most int64
	var hungriest string
	tables := map[string]bool{}
	for _, m := range trainedModels(d.config) {
		n := examplesOf(m.Value, examples)
		for _, design := range m.Value.Designs() {
			layout := design.Features.Layout()
			row := int64(4 * len(layout.Channels))
			if key := settingsKey(design.Features); !tables[key] && d.inputs.scratch.Takes(row*int64(d.grid.Len())) {
				tables[key] = true
				onDisk += row * int64(d.grid.Len())
				largestJob = max(largestJob, row*min(int64(n)*int64(layout.Window), int64(examples)))
			}
			if need := m.Value.Info.WorkingBytes(layout, n); need > most {
				most, hungriest = need, m.Name
			}
		}
	}
	if err := d.inputs.scratch.CheckSpace(onDisk + largestJob); err != nil {
		return err
	}
	most += int64(d.market.Bars()) * leastBytesABar
	if free := large.FreeMemory(); most > free && most > 1<<30 {
		cure := "narrow market.from, market.symbols or market.where"
		if hungriest != "" {
			cure = fmt.Sprintf("set models.%s.train_samples or split.train, or %s", hungriest, cure)
		}
		// It is about this machine, and so is no part of the result.
		d.Observer.Warn(fmt.Sprintf("This run may need %s more memory, and %s is free; to need less, %s.",
			framework.Size(most), framework.Size(free), cure))
	}
	return nil
}

func examplesOf(m config.Model, available int) int {
	if most := m.Harness.TrainSamples; most > 0 {
		return min(most, available)
	}
	return available
}
