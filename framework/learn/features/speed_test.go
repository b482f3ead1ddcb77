package features

import (
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
)

// BenchmarkFactorSets compiles and computes each set in configs/factors, for the members of the CSI 300.
func BenchmarkFactorSets(b *testing.B) {
	settings := market.Settings{Path: realdata.Path(b, "cn"), Membership: realdata.Path(b, "membership/csi300.csv")}
	prices, _, err := market.Load(b.Context(), settings, 1)
	if err != nil {
		b.Fatal(err)
	}
	for _, name := range []string{"alpha158", "alpha360", "alpha101"} {
		b.Run(name, func(b *testing.B) {
			s := Settings{Window: 1, Encoding: None, Formulas: readFormulas(b, name)}
			for b.Loop() {
				s.Scope = s.Scope.WithTemplates(nil) // A new scope has nothing compiled.
				if _, err := Build(b.Context(), formula.NewEngine(prices, nil), s); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*prices.Bars()), "ns/bar")
		})
	}
}

func readFormulas(b *testing.B, name string) (formulas framework.Named[string]) {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "configs", "factors", name+".yaml"))
	var file struct{ Features struct{ Formulas yaml.Node } }
	if err == nil {
		err = yaml.Unmarshal(text, &file)
	}
	if err != nil {
		b.Fatal(err)
	}
	pairs := file.Features.Formulas.Content
	for i := 0; i < len(pairs); i += 2 {
		formulas.Add(pairs[i].Value, pairs[i+1].Value)
	}
	return formulas
}
