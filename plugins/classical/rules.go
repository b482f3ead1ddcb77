package classical

import (
	"context"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk"
)

// rule is a model that learns nothing.
type rule struct{}

func (rule) Fit(ctx context.Context, _ sdk.Training) (sdk.Fitted, error) {
	return sdk.Fitted{}, ctx.Err()
}

type buyAndHold struct{ rule }

func (buyAndHold) Load([]byte) (sdk.Scorer, error) {
	return formula(func(sdk.Samples, int) float64 { return 1 }), nil
}

type reversal struct {
	rule
	Days int `json:"days" min:"1" max:"999" help:"bars over which the latest return is measured"`
}

func (r reversal) Check(layout sdk.Layout) error { return checkCloses(layout, "days", r.Days) }

func (r reversal) Load([]byte) (sdk.Scorer, error) {
	return formula(func(s sdk.Samples, i int) float64 {
		c := closesOf(s, i)
		return 1 - c.ago(0)/c.ago(r.Days)
	}), nil
}

// closes are a window's closing prices.
type closes struct {
	raw          []float32
	latest, step int
}

func closesOf(s sdk.Samples, i int) closes {
	raw := s.Raw(i)
	step := len(s.Channels)
	return closes{raw, len(raw) - step + slices.Index(s.Channels, "close"), step}
}

func (c closes) ago(bars int) float64 { return float64(c.raw[c.latest-bars*c.step]) }

// checkCloses refuses a layout that lacks the close of so many bars ago, as the named parameter asks.
func checkCloses(layout sdk.Layout, parameter string, bars int) error {
	// Other encodings also have a channel named close, but it does not hold prices.
	holdsPrices := layout.Encoding == "standardised" || layout.Encoding == "close"
	if !holdsPrices || !slices.Contains(layout.Channels, "close") {
		return framework.Inputf("it needs closing prices, and its features, encoded as %s, have none; "+
			"give it features: {encoding: close}", layout.Encoding)
	}
	if bars >= layout.Window {
		return framework.Inputf("%s is %d, which needs a window of %d bars, and features.window is %d; "+
			"lower one or raise the other", parameter, bars, bars+1, layout.Window)
	}
	return nil
}
