package host_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/host"
)

// detailed names the symbols, and gives each sample a size and a sector, of which a new one comes every ten days.
func detailed(s framework.Samples) framework.Samples {
	sector := framework.Extra{Name: "sector"}
	size := framework.Extra{Name: "size"}
	for i := range 200 {
		s.Names = append(s.Names, fmt.Sprint("symbol ", i))
		sector.Categories = append(sector.Categories, fmt.Sprint("sector ", i))
	}
	for i, time := range s.Times {
		sector.Values = append(sector.Values, float64((time-day(0))/framework.Day/10))
		size.Values = append(size.Values, 1e12+float64(i))
	}
	sector.Values[1], size.Values[2] = math.NaN(), math.NaN()
	s.Extras = []framework.Extra{sector, size}
	return s
}

func TestAPluginSeesScaledRowsNamesExtrasAndWeights(t *testing.T) {
	h := start(t, host.Options{Workers: 1})
	// The table takes several frames, and its rows do not divide them.
	s := detailed(market([]int{1500, 900, 30}, 2, 131, func(symbol, day int) bool { return (symbol+day)%100 > 3 }))
	for i := 0; i < len(s.Values); i += 7 {
		s.Values[i] = float32(math.NaN())
	}
	before := digests(s)
	for _, fill := range []bool{false, true} {
		s.Table = &framework.Table{Layout: s.Layout, Values: s.Values, Scaling: &framework.Scaling{
			First: 128, Centre: []float32{500, 700}, Scale: []float32{0.01, 0.02}, Limit: 5, Fill: fill,
		}}
		scaled := s
		scaled.Table = &framework.Table{Layout: s.Layout, Values: slices.Clone(s.Values)}
		s.Scaling.Apply(scaled.Values, len(s.Channels))
		want := digests(scaled)
		for _, model := range []framework.ModelRef{ref("bulk", ""), ref("dated", ""), onCard("")} {
			if !slices.Equal(score(t, h, model, s), want) {
				t.Errorf("%s scored other samples", model.Use)
			}
		}
	}
	if !slices.Equal(digests(s), before) {
		t.Error("the shared values were changed")
	}

	s = detailed(small())
	want := s
	want.Table = &framework.Table{Layout: s.Layout, Values: slices.Clone(s.Values)}
	s.Scaling = &framework.Scaling{First: 1, Centre: []float32{3}, Scale: []float32{2}, Limit: 5}
	s.Scaling.Apply(want.Values, len(s.Channels))
	for _, model := range []framework.ModelRef{ref("bulk", ""), onCard("")} {
		job := fitJob(model, s)
		job.Data.Train.Weights = s.Scale
		got := fit(t, h, job)[0]
		if !slices.Equal(got.Digests, digests(want)) || !slices.Equal(got.Weights, s.Scale) {
			t.Errorf("%s was fitted on other samples or weights", model.Use)
		}
	}
}

func TestAPluginLearnsNoLaterNameOrCategory(t *testing.T) {
	h := start(t, host.Options{Workers: 1})
	// Symbol k is listed on day 10k, when sector k is too.
	s := detailed(market([]int{30, 30, 30, 30}, 1, 1, func(symbol, day int) bool { return day >= 10*symbol }))
	for i, got := range score(t, h, ref("dated", "texts"), s) {
		if want := 2 * (1 + int(s.Times[i]-day(0))/int(10*framework.Day)); int(got) != want {
			t.Fatalf("on %s it knew %v texts, want %d", s.Times[i], got, want)
		}
	}
	if got := score(t, h, ref("bulk", "texts"), s.Slice(0, 20))[0]; got != 4 {
		t.Errorf("a job on two symbols and two sectors knew %v texts", got)
	}
}

func TestDetailsThatDoNotFitAreRefused(t *testing.T) {
	h := start(t, host.Options{})
	for want, spoil := range map[string]func(*framework.Samples){
		"names for only some": func(s *framework.Samples) { s.Names = s.Names[:1] },
		"a value of sector":   func(s *framework.Samples) { s.Extras[0].Values[0] = 200 },
		"a value of size":     func(s *framework.Samples) { s.Extras[1].Values = nil },
		"scaling":             func(s *framework.Samples) { s.Scaling = &framework.Scaling{First: 3} },
	} {
		s := detailed(small())
		spoil(&s)
		result := h.Score(t.Context(), []framework.ScoreJob{{Model: ref("bulk", ""), Samples: s}}, nil)[0]
		wantError(t, result.Err, false, want)
	}
}
