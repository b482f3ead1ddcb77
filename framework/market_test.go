package framework

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSearchAndHistoryAgreeWithAPlainSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steps := rapid.SliceOfDistinct(rapid.IntRange(0, 60), rapid.ID).Draw(t, "steps")
		slices.Sort(steps)
		var series Series
		for _, step := range steps {
			series.Bars = append(series.Bars, Bar{Step: int32(step)})
		}
		market := &Market{Series: []Series{series}}
		for step := -2; step < 63; step++ {
			want, present := slices.BinarySearch(steps, step)
			if got, found := series.Search(step); got != want || found != present {
				t.Fatalf("step %d is at %d, %v", step, got, found)
			}
			near := rapid.IntRange(-1, len(steps)+1).Draw(t, "near")
			if got, found := series.SearchFrom(near, step); got != want || found != present {
				t.Fatalf("from bar %d, step %d is at %d, %v", near, step, got, found)
			}
			known, _ := slices.BinarySearch(steps, step+1)
			if bars := market.Until(step).Near(near).Bars(0, 100); len(bars) != known || cap(bars) != known {
				t.Fatalf("step %d can reach %d bars, want %d", step, cap(bars), known)
			}
		}
	})
}
