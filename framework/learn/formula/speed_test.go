package formula

import (
	"fmt"
	"testing"

	"github.com/candlebench/candlebench/framework/testkit/markettest"
)

func BenchmarkOperators(b *testing.B) {
	market := markettest.Random(1, 200, 6000)
	engine := NewEngine(market, nil)
	texts := []string{"$close", "CSRank($close)", "CSZScore($close)", "GroupRank($close, Floor($raw_volume / 1e4))"}
	for _, operator := range []string{"Mean($close", "Max($close", "Corr($close, $open", "Med($close", "Rank($close"} {
		for _, n := range []int{5, 60, 250, 3000} {
			texts = append(texts, fmt.Sprintf("%s, %d)", operator, n))
		}
	}
	for _, text := range texts {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				if _, err := engine.Values(b.Context(), Must(text)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*market.Bars()), "ns/bar")
		})
	}
}
