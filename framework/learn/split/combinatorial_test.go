package split

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

func TestCombinatorialPathsOnPaper(t *testing.T) {
	paths, err := Combinatorial{Groups: 4, TestGroups: 2, Validation: 0.25}.Paths(days(404), 2, 5, 0)
	if err != nil {
		t.Fatal(err)
	}
	// The splits test the groups 01, 02, 03, 12, 13 and 23.
	var splits [][]int
	for _, path := range paths {
		splits = append(splits, []int{path[0].Split, path[1].Split, path[2].Split, path[3].Split})
	}
	if diff := cmp.Diff([][]int{{1, 1, 2, 3}, {2, 4, 4, 5}, {3, 5, 6, 6}}, splits); diff != "" {
		t.Error(diff)
	}
	// Groups start at 4, 104, 204 and 304. Split 2 has 91 steps after each of its test groups, and keeps 46 of those.
	want := Fold{
		Train: steps(111, 354), Parts: []dataset.Range{steps(111, 202), steps(311, 354)}, Validation: steps(356, 402),
		Test: steps(204, 304), Start: markettest.Day(204), Split: 2,
	}
	if diff := cmp.Diff(want, paths[0][2]); diff != "" {
		t.Error(diff)
	}
}

func TestNothingLearnedFromTouchesATestGroup(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := Combinatorial{Groups: rapid.IntRange(2, 7).Draw(t, "groups")}
		c.TestGroups = rapid.IntRange(1, c.Groups-1).Draw(t, "tested")
		c.Validation = rapid.Float64Range(0, 0.9).Draw(t, "validation")
		reach, window := rapid.IntRange(1, 5).Draw(t, "reach"), rapid.IntRange(1, 9).Draw(t, "window")
		n := rapid.IntRange(300, 400).Draw(t, "steps")
		paths, err := c.Paths(days(n), reach, window, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			next := window - 1
			for _, f := range path {
				overlaps := f.Validation.Len() > 0 && f.Train.Len() > 0 && f.Train.To+reach > f.Validation.From
				if f.Test.From != next || overlaps {
					t.Fatalf("%+v follows step %d", f, next)
				}
				next = f.Test.To
				// A sample reads a window behind it and its label ahead. The test's labels run past its end.
				touches := func(part dataset.Range) bool {
					return part.Len() > 0 && part.To+reach > f.Test.From && part.From-window < f.Test.To+reach
				}
				if slices.ContainsFunc(append(f.TrainParts(), f.Validation), touches) {
					t.Fatalf("%+v", f)
				}
			}
			if next != n {
				t.Fatalf("a path ends at %d", next)
			}
		}
	})
}

func TestTheEmbargoCoversWhatFormulasRead(t *testing.T) {
	// The first group ends at 104, and its labels at 106. A quarter of a group is 25 steps.
	for lookback, want := range map[int]int{0: 111, 10: 121, 1 << 30: 131} {
		paths, err := Combinatorial{Groups: 4, TestGroups: 1}.Paths(days(404), 2, 5, lookback)
		if err != nil || paths[0][0].Train.From != want {
			t.Errorf("with %d bars more: %v, %v", lookback, paths, err)
		}
	}
}
