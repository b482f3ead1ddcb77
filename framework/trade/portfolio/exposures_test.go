package portfolio

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

// inSectors limits a market whose symbols are in the given sectors, and all have scores.
func inSectors(limits Limits, sectors ...float64) *limiter {
	setup := &Setup{Market: markettest.Random(1, len(sectors), 90), Limits: limits}
	setup.Hedge = "none"
	var field framework.Field
	var scores []framework.Score
	for symbol, sector := range sectors {
		field.Values = append(field.Values, slices.Repeat([]float64{sector}, 90))
		scores = append(scores, framework.Score{Symbol: symbol})
	}
	setup.Inputs.Add("sector", field)
	l := newLimiter(setup)
	l.allow(scores, 0)
	return &l
}

func limitedBy(l *limiter, wanted []float64) []float64 {
	var weights []framework.Weight
	for symbol, weight := range wanted {
		weights = append(weights, framework.Weight{Symbol: symbol, Weight: weight})
	}
	got := make([]float64, len(wanted))
	for _, w := range l.apply(weights, 70) {
		got[w.Symbol] = w.Weight
	}
	return got
}

func TestLimitsByGroup(t *testing.T) {
	neutral, capped := []string{"sector"}, map[string]float64{"sector": 0.25}
	for name, c := range map[string]struct {
		limits       Limits
		wanted, want []float64
		cash         float64
	}{
		"sides meet at their harmonic mean, and a lone side goes": {
			Limits{NeutralIn: neutral}, []float64{0.2, 0.1, -0.1, -0.3, 0, 0},
			[]float64{0.1, 0.05, -0.15, 0, 0, 0}, 0.4,
		},
		"long only matches the universe, and a missing group stays in cash": {
			Limits{NeutralIn: neutral, LongOnly: true}, []float64{0.15, 0.15, 0, 0.3, 0, 0},
			[]float64{0.15, 0.15, 0, 0.1, 0, 0}, 0.2,
		},
		"no name passes its cap to fill a group": {
			Limits{NeutralIn: neutral, LongOnly: true, MaxWeight: new(0.25)}, []float64{0.2, 0, 0, 0.2, 0.1, 0.1},
			[]float64{0.25, 0, 0, 0.1, 0.1, 0.1}, 0.05,
		},
		"a cap shrinks its group, and the symbols with none are one": {
			Limits{MaxGroup: capped}, []float64{0.3, 0.2, 0, 0.1, -0.2, -0.2},
			[]float64{0.15, 0.1, 0, 0.1, -0.125, -0.125}, 0.4,
		},
	} {
		if c.limits.MaxWeight == nil {
			c.limits.MaxWeight = new(1.0)
		}
		l := inSectors(c.limits, 0, 0, 0, 1, math.NaN(), math.NaN())
		got := append(limitedBy(l, c.wanted), l.idle.Idle[Exposures])
		if diff := cmp.Diff(append(c.want, c.cash), got, cmpopts.EquateApprox(0, 1e-8)); diff != "" {
			t.Error(name, diff)
		}
	}
}

func TestWeightsWithinTheLimitsAreUntouched(t *testing.T) {
	wanted := []float64{0.1 / 3, 0.07, -0.01, 0.09}
	l := inSectors(Limits{MaxGroup: map[string]float64{"sector": 0.25}, MaxBeta: new(1.0)}, 0, 0, 1, 1)
	limitedBy(l, []float64{0.25, 0.25, 0.25, 0.25})
	if got := limitedBy(l, wanted); !slices.Equal(got, wanted) {
		t.Error(got)
	}
}

func TestExposureLimitsHoldAndAddNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 400 {
		limits := Limits{LongOnly: trial%2 == 0, MaxWeight: new(0.2), MaxNet: new(0.5)}
		if trial%4 < 2 {
			limits.NeutralIn = []string{"sector", "beta"}
		} else {
			limits.MaxGroup, limits.MaxBeta = map[string]float64{"sector": 0.1}, new(0.1)
		}
		l := inSectors(limits, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2)
		wanted := make([]float64, 12)
		for i := range wanted {
			wanted[i] = float64(random.IntN(3)-1) * 0.2 * random.Float64()
		}
		got := limitedBy(l, wanted)
		var sums [4]float64
		var added, universeBeta float64
		for i, weight := range got {
			beta := Bounds{l}.Risk(70).Beta[i]
			sums[i%3] += weight
			sums[3] += weight * beta
			universeBeta += beta / 12
			added += math.Abs(weight) - math.Abs(wanted[i])
			if weight*wanted[i] < 0 || wanted[i] == 0 && weight != 0 || math.Abs(weight) > 0.2 {
				t.Fatalf("%v became %v", wanted, got)
			}
		}
		most := [4]float64{0.1, 0.1, 0.1, 0.1}
		if limits.NeutralIn != nil && limits.LongOnly {
			most = [4]float64{0.5 / 3, 0.5 / 3, 0.5 / 3, 0.5 * universeBeta}
		} else if limits.NeutralIn != nil {
			most = [4]float64{}
		}
		for k, sum := range sums {
			if math.Abs(sum) > most[k]+1e-7 || added > 1e-7 {
				t.Fatalf("trial %d: %v became %v, with the exposures %v", trial, wanted, got, sums)
			}
		}
	}
}

func TestWhatIsNoGroupingIsRefused(t *testing.T) {
	many := make([]float64, mostGroups+1)
	for i := range many {
		many[i] = float64(i)
	}
	for want, sectors := range map[string][]float64{"no value": {math.NaN()}, "more than 500": many} {
		err := inSectors(Limits{NeutralIn: []string{"sector"}}, sectors...).checkGroups()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
