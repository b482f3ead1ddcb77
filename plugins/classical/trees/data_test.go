package trees

import (
	"math/rand/v2"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/plugintest"
	"github.com/candlebench/candlebench/framework/sdk"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// made returns n examples whose values come from draw, and whose returns lean on the first value.
func made(seed uint64, n, window, channels int, draw func(*rand.Rand) float32) sdk.Examples {
	random := rand.New(rand.NewPCG(seed, 1))
	e := sdk.Examples{Samples: sdk.Samples{
		Table: &framework.Table{Layout: sdk.Layout{Window: window, Channels: make([]string, channels)}},
		Shift: make([]float32, n), Times: make([]framework.Time, n), Symbols: make([]int32, n),
	}}
	for i := range n {
		for range e.Width() {
			e.Values = append(e.Values, draw(random))
		}
		move := (max(-1, min(1, e.Values[i*e.Width()])) + normal(random)) / 100
		e.Rows = append(e.Rows, int32((i+1)*window-1))
		e.Scale = append(e.Scale, 1)
		e.Returns = append(e.Returns, move)
		e.Classes = append(e.Classes, uint8(oneIf(move > 0)))
	}
	return e
}

func normal(random *rand.Rand) float32 { return float32(random.NormFloat64()) }
func tied(random *rand.Rand) float32   { return float32(random.IntN(7) - 3) }

// synthetic returns about 1000 examples for each symbol of a market in which falls are followed by rises.
func synthetic(symbols, window int, effect float64) sdk.Examples {
	return plugintest.Market{
		Pattern: "reversal",
		Effect:  effect,
		Symbols: symbols,
		Days:    1000,
		Window:  window,
	}.Examples()
}

// recipe is a model by its place in Models, with its parameters.
type recipe struct {
	model  int
	params string
}

const aForest, aBoosting, aDouble = 0, 1, 2

var recipes = []recipe{
	{aForest, `{"trees": 10, "min_leaf": 30}`},
	{aBoosting, `{"trees": 15}`},
	{aBoosting, `{"trees": 15, "output": "return", "subsample": 0.9, "max_features": 3, "l2": 5}`},
	{aBoosting, `{"trees": 15, "feature_share": 0.7, "l1": 0.5, "stop_by": "loss"}`},
	{aDouble, `{"trees": 6, "output": "return"}`},
}

func (r recipe) build() sdk.Model { return must(Models()[r.model].New([]byte(r.params))) }

func training(train, validation sdk.Examples) sdk.Training {
	return sdk.Training{Train: train, Validation: validation, Seed: 1, Progress: func(float64) {}}
}

func (r recipe) fit(tb testing.TB, train, validation sdk.Examples) (sdk.Fitted, *ensemble) {
	tb.Helper()
	fitted := must(r.build().Fit(tb.Context(), training(train, validation)))
	return fitted, must(r.build().Load(fitted.State)).(*ensemble)
}
