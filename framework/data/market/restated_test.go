package market

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

// splitDay is a day of a stock that splits two for one half-way through 200 days.
type splitDay struct {
	n                     int
	close, factor, volume float64
	random                *rand.Rand
}

// readBesideSplit reads a column that lies beside prices, whose adjusted close is headed Restated.
func readBesideSplit(t *testing.T, heading, name string, value func(splitDay) float64, restatedVolumes bool) error {
	random := rand.New(rand.NewPCG(1, 1))
	text := "Date,Close,Restated,Volume," + heading + "\n"
	adjusted := 20.0
	for n := range 200 {
		adjusted *= math.Exp(0.02 * random.NormFloat64())
		d := splitDay{n: n, factor: 0.5 + 0.5*float64(n/100), random: random}
		d.close = adjusted / d.factor
		d.volume = math.Round(1e6 * d.factor * (1 + 0.2*random.Float64()))
		text += fmt.Sprintf("%v,%v,%v,%v,%v\n", framework.Date(2020, 1, 1+n), d.close, adjusted, d.volume, value(d))
	}
	files{"A.csv": text}.enter(t)
	s := Settings{Path: "A.csv", Format: tabular.Format{Columns: map[string]string{"adj_close": "3"}}}
	m, _, err := Load(t.Context(), s, 0)
	if err != nil {
		t.Fatal(err)
	}
	m.RestatedVolumes = restatedVolumes
	_, err = ReadFields(t.Context(), s, m, []string{name})
	return err
}

func wantRefusal(t *testing.T, name string, err error, want string) {
	t.Helper()
	if want == "" && err != nil || want != "" && (!framework.IsInput(err) || !strings.Contains(err.Error(), want)) {
		t.Errorf("%s: got %v; want %q", name, err, want)
	}
}

func TestRestatedColumnsAreKnownByHeading(t *testing.T) {
	noise := func(d splitDay) float64 { return d.random.NormFloat64() }
	for want, names := range map[string][]string{
		"an adjusted price":    {"Adj Close", "adjOpen", "close_adj", "Adjusted Price", "Adj. Low (USD)", "adjusted"},
		"an adjustment factor": {"cfacshr", "adj_factor", "Cumulative Adjustment Factor"},
		"a volume":             {"adj_volume"},
		"":                     {"adj_eps", "risk_adjusted_return", "unadjusted close", "factor", "sentiment"},
	} {
		for _, name := range names {
			wantRefusal(t, name, readBesideSplit(t, name, name, noise, false), want)
		}
	}
	wantRefusal(t, "named in the settings", readBesideSplit(t, "x", "restated", noise, false), "an adjusted price")
	wantRefusal(t, "restated volumes", readBesideSplit(t, "x", "volume", noise, true), "features.add: [volume]")
	wantRefusal(t, "volumes as traded", readBesideSplit(t, "x", "volume", noise, false), "")
}

func TestRestatedColumnsAreKnownByValue(t *testing.T) {
	for name, c := range map[string]struct {
		value func(splitDay) float64
		want  string
	}{
		"scaled, in cents": {func(d splitDay) float64 { return math.Round(7*d.close*d.factor) / 100 },
			"adjusted price"},
		"the factor":        {func(d splitDay) float64 { return d.factor }, "an adjustment factor"},
		"its inverse":       {func(d splitDay) float64 { return 1 / d.factor }, "an adjustment factor"},
		"a restated volume": {func(d splitDay) float64 { return d.volume / d.factor }, "a volume"},
		"the close":         {func(d splitDay) float64 { return d.close }, ""},
		"a constant":        {func(splitDay) float64 { return 3 }, ""},
		"a rating":          {func(d splitDay) float64 { return float64(1 + d.n/20%4) }, ""},
		"a split's ratio":   {func(d splitDay) float64 { return max(1, 2-math.Abs(float64(d.n-100))) }, ""},
		"shares in issue":   {func(d splitDay) float64 { return 1e8 * d.factor }, ""},
		"market value":      {func(d splitDay) float64 { return d.close * d.factor * float64(100+d.n/60) }, ""},
	} {
		wantRefusal(t, name, readBesideSplit(t, "x", "x", c.value, false), c.want)
	}
}
