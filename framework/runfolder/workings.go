package runfolder

import (
	"cmp"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/stats"
)

// Workings is what the details need of one model that its summary does not keep.
type Workings struct {
	// Epochs and Exhibits are those of the last fold's first fit.
	Epochs   []framework.Epoch
	Exhibits []framework.Exhibit
	Bands    []Band
	// RankICs has a value for each of RankICSteps.
	RankICs     []float64
	RankICSteps []int32
}

// Band is the labelled test samples in a range of scores.
type Band struct {
	N   int `json:"n"`
	Ups int `json:"ups"`
	// Score, less the neutral one, and Return are sums.
	Score  stats.Figure `json:"score"`
	Return stats.Figure `json:"return"`
}

// Plus joins two bands.
func (b Band) Plus(other Band) Band {
	return Band{b.N + other.N, b.Ups + other.Ups, b.Score + other.Score, b.Return + other.Return}
}

// Merge joins neighbouring bands into at most the given number, as equal in size as they allow.
func Merge(bands []Band, most int) (merged []Band) {
	total, seen, previous := 0, 0, -1
	for _, band := range bands {
		total += band.N
	}
	for _, band := range bands {
		if band.N == 0 {
			continue
		}
		if place := (2*seen + band.N) * most / (2 * total); place != previous {
			merged, previous = append(merged, Band{}), place
		}
		merged[len(merged)-1], seen = merged[len(merged)-1].Plus(band), seen+band.N
	}
	return merged
}

// NewBands divides outcomes by score, lowest first. It counts them into fine bins, which is much quicker than sorting.
func NewBands(o *stats.Outcomes) []Band {
	const bins, bands = 1 << 12, 50
	var sample []float64
	for i := 0; i < len(o.Scores); i += 1 + len(o.Scores)/bins {
		sample = append(sample, o.Scores[i])
	}
	if len(sample) == 0 {
		return nil
	}
	// A few wild scores must not crowd the rest into one bin.
	low, high := stats.Quantile(sample, 0.01), stats.Quantile(sample, 0.99)
	fine, scale := make([]Band, bins), (bins-2)/(high-low)
	for i, score := range o.Scores {
		at := 0
		if score > high {
			at = bins - 1
		} else if score > low {
			at = int(min((score-low)*scale, bins-2))
		}
		fine[at] = fine[at].Plus(Band{1, int(o.Classes[i]), stats.Figure(score), stats.Figure(o.Returns[i])})
	}
	return Merge(fine, bands)
}

// Lesson is how one model's last fit went, and what it learned.
type Lesson struct {
	Name string `json:"name"`
	// Epochs has the number of the pass, and its training and validation losses.
	Epochs   [][3]stats.Figure   `json:"epochs"`
	Exhibits []framework.Exhibit `json:"exhibits"`
	// Trimmed says that some exhibits, bars or channels were left out.
	Trimmed bool `json:"trimmed,omitempty"`
}

func newLesson(name string, w Workings) Lesson {
	const mostEpochs, mostExhibits = 200, 24
	l := Lesson{Name: name, Trimmed: len(w.Exhibits) > mostExhibits}
	for i, epoch := range w.Epochs {
		if i%(1+len(w.Epochs)/mostEpochs) == 0 || i == len(w.Epochs)-1 {
			l.Epochs = append(l.Epochs, [3]stats.Figure{stats.Figure(i + 1), rounded(epoch.TrainLoss), rounded(epoch.ValidationLoss)})
		}
	}
	for _, whole := range w.Exhibits[:min(len(w.Exhibits), mostExhibits)] {
		part := trim(whole)
		l.Exhibits, l.Trimmed = append(l.Exhibits, part), l.Trimmed || len(part.Values) < len(whole.Values)
	}
	return l
}

// trim keeps an exhibit's latest bars and weightiest channels.
func trim(e framework.Exhibit) framework.Exhibit {
	const mostBars, mostChannels = 30, 16
	width := len(e.Channels)
	weights, kept := make([]float64, width), make([]int, width)
	for i, value := range e.Values {
		weights[i%width], kept[i%width] = weights[i%width]+math.Abs(value), i%width
	}
	slices.SortStableFunc(kept, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	kept = slices.Sorted(slices.Values(kept[:min(width, mostChannels)]))
	part := framework.Exhibit{Name: e.Name, Kind: e.Kind}
	for _, channel := range kept {
		part.Channels = append(part.Channels, e.Channels[channel])
	}
	for bar := max(0, e.Bars()-mostBars); bar < e.Bars(); bar++ {
		for _, channel := range kept {
			part.Values = append(part.Values, float64(rounded(e.Values[bar*width+channel])))
		}
	}
	return part
}
