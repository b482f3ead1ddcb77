package classical

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/plugintest"
	"github.com/candlebench/candlebench/framework/sdk"
)

// must is for calls whose failure needs no explaining.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// learners are the models that learn, with a market and window that suit each. A build with cgo adds to them.
var learners = []learnerCase{
	{"ar", `{"order": 2}`, "reversal", 5, 0},
	{"ar", `{"output": "return"}`, "reversal", 5, 0},
	{"logistic", ``, "candle", 20, 0},
	{"ridge", ``, "candle", 5, 0},
	{"lasso", ``, "candle", 5, 0},
	{"svm-linear", ``, "candle", 5, 0},
	{"svm-rbf", ``, "candle", 2, 1000},
	{"knn", `{"k": 25}`, "candle", 2, 0},
}

type learnerCase struct {
	name, params, pattern string
	window, most          int
}

func definition(name string) sdk.Definition {
	all := Models()
	return all[slices.IndexFunc(all, func(d sdk.Definition) bool { return d.Info.Name == name })]
}

func build(name, params string) sdk.Model {
	if params == "" {
		params = "{}"
	}
	return must(definition(name).New([]byte(params)))
}

func training(train sdk.Examples) sdk.Training {
	return sdk.Training{Train: train, Seed: 1, Progress: silent}
}

func fitAndScore(t testing.TB, model sdk.Model, data sdk.Training, test sdk.Samples) (sdk.Fitted, []float64) {
	fitted := must(model.Fit(t.Context(), data))
	return fitted, must(must(model.Load(fitted.State)).Score(t.Context(), test))
}

// synthetic returns the examples of the earlier and the later half of a generated market of 20 symbols.
func synthetic(pattern string, effect float64, window, bars int) (train, test sdk.Examples) {
	const symbols = 20
	all := plugintest.Market{
		Pattern: pattern,
		Effect:  effect,
		Symbols: symbols,
		Days:    bars - window,
		Window:  window,
	}.Examples()
	half := (bars/2 - window) * symbols
	return plugintest.Slice(all, 0, half), plugintest.Slice(all, half+symbols, all.Len())
}

// examplesOf makes an example, one a day, of each window of a table, with random outcomes.
func examplesOf(values []float32, window int, channels ...string) sdk.Examples {
	e := sdk.Examples{
		Samples: sdk.Samples{
			Table: &framework.Table{Layout: sdk.Layout{Window: window, Channels: channels}, Values: values},
		},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := window - 1; i < len(values)/len(channels); i++ {
		e.Rows = append(e.Rows, int32(i))
		e.Shift = append(e.Shift, 10)
		e.Scale = append(e.Scale, 1)
		e.Times = append(e.Times, framework.Time(i)*framework.Day)
		e.Symbols = append(e.Symbols, 0)
		e.Classes = append(e.Classes, uint8(random.IntN(2)))
		e.Returns = append(e.Returns, random.Float32()-0.5)
	}
	return e
}

// noise makes n examples of random values around 10.
func noise(n, window int, channels ...string) sdk.Examples {
	random := rand.New(rand.NewPCG(uint64(n), 3))
	values := make([]float32, (n+window-1)*len(channels))
	for i := range values {
		values[i] = 10 + float32(random.NormFloat64())
	}
	return examplesOf(values, window, channels...)
}

func windowOf(s sdk.Samples, i int) []float64 {
	narrow := make([]float32, s.Width())
	wide := make([]float64, s.Width())
	s.Read(i, narrow)
	for j, v := range narrow {
		wide[j] = float64(v)
	}
	return wide
}
