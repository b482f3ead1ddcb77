package export

import (
	"fmt"
	"io"
	"testing"

	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/testkit/fake"
)

// BenchmarkFeatures computes and writes 1,000 channels by 100,000 rows.
func BenchmarkFeatures(b *testing.B) {
	formulas := ""
	for i := range 1000 {
		formulas += fmt.Sprintf(`f%d: "Ref($close, %d) / ($close + %d)", `, i, i%50, i)
	}
	var runner fake.Runner
	c := runner.Config(b, "market.synthetic={symbols: 100, bars: 1000}", "models.m={use: formula, score: $close}",
		"features.formulas={"+formulas+"}")
	data, err := experiment.Open(b.Context(), c, experiment.Env{Registry: runner.Registry()})
	if err != nil {
		b.Fatal(err)
	}
	table, err := data.Features(b.Context(), "", false)
	if err != nil {
		b.Fatal(err)
	}
	for ending, write := range featureWriters {
		b.Run(ending[1:], func(b *testing.B) {
			for b.Loop() {
				if err := write(b.Context(), io.Discard, table); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
