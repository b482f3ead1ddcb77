package backtest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/backtest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/plugintest"
)

// factors returns examples of one bar and no prices, whose class shows in every channel.
func factors(n, channels int) framework.Examples {
	random := rand.New(rand.NewPCG(1, 1))
	var e framework.Examples
	e.Table = &framework.Table{Layout: framework.Layout{Encoding: "none", Window: 1, Unscaled: channels}}
	for i := range channels {
		e.Channels = append(e.Channels, fmt.Sprint("factor", i))
	}
	for i := range n {
		class := random.IntN(2)
		for range channels {
			e.Values = append(e.Values, float32(class)-0.5+float32(random.NormFloat64())/4)
		}
		e.Rows = append(e.Rows, int32(i))
		e.Times = append(e.Times, framework.Time(i)*framework.Day)
		e.Classes = append(e.Classes, uint8(class))
		e.Returns = append(e.Returns, float32(class)-0.5)
	}
	// A scale of 0 would wipe out any channel that a model took for a price.
	e.Shift, e.Scale, e.Symbols = make([]float32, n), make([]float32, n), make([]int32, n)
	return e
}

func TestEveryModelLearnsFromFactorsAloneOrRefusesThem(t *testing.T) {
	needPrices := []string{"reversal", "ar", "chartist", "chartist-mlp"}
	for _, channels := range []int{1, 160} {
		all := factors(700, channels)
		data := framework.Training{
			Train: plugintest.Slice(all, 0, 500), Validation: plugintest.Slice(all, 500, 600),
			Progress: func(float64) {},
		}
		test := plugintest.Slice(all, 600, 700)
		for _, models := range backtest.Families {
			for _, definition := range models() {
				name := definition.Info.Name
				t.Run(fmt.Sprint(name, " on ", channels), func(t *testing.T) {
					model, _ := definition.New([]byte("{}"))
					if checker, ok := model.(framework.Checker); ok {
						if err := checker.Check(all.Layout); err != nil {
							// golearn's models refuse everything in a build without cgo.
							if !slices.Contains(needPrices, name) && !strings.HasPrefix(name, "golearn") {
								t.Error(err)
							}
							t.Log(err)
							return
						}
					}
					if auc, err := fittedAUC(t, model, data, test); err != nil || auc < 0.9 && name != "buy-and-hold" {
						t.Errorf("its AUC is %v: %v", auc, err)
					}
				})
			}
		}
	}
}

func fittedAUC(t *testing.T, model framework.Model, data framework.Training, test framework.Examples) (float64, error) {
	fitted, err := model.Fit(t.Context(), data)
	if err != nil {
		return 0, err
	}
	scorer, err := model.Load(fitted.State)
	if err != nil {
		return 0, err
	}
	scores, err := scorer.Score(t.Context(), test.Samples)
	if err != nil {
		return 0, err
	}
	return plugintest.AUC(scores, test.Classes), nil
}
