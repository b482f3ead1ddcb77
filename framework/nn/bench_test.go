package nn

import (
	"sync"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

// A million windows in random order on a 17 MB table, so that cache misses count.
var benchData = sync.OnceValue(func() framework.Training { return training(planted(1<<20, 20, 4, 1), framework.Examples{}) })

func benchNets(b *testing.B, work func(b *testing.B, n Net, data framework.Training)) {
	for _, c := range []struct {
		name string
		net  Net
	}{
		{"mlp", mlp(0.5, 64, 64)}, {"cnn1", cnn(8, 1, 0.5, 64, 64)}, {"cnn3", cnn(8, 3, 0.5, 64, 64)}, {"odd", cnn(7, 2, 0.3, 61, 37)},
		{"stacked", stacked(8, 3, 0.5, 64, 64)}, {"hybrid", lstm(8, cnn(8, 1, 0.5, 64, 64))},
		{"lstm8", lstm(8, mlp(0.5, 64, 64))}, {"gru8", gru(8, mlp(0.5, 64, 64))}, {"lstm5", lstm(5, mlp(0.5, 64, 64))}, {"gru13", gru(13, mlp(0.5, 64, 64))},
	} {
		b.Run(c.name, func(b *testing.B) {
			c.net.Epochs = 1
			work(b, c.net, benchData())
			b.ReportMetric(float64(b.N*benchData().Train.Len())/b.Elapsed().Seconds(), "samples/s")
		})
	}
}

func BenchmarkTrain(b *testing.B) {
	benchNets(b, func(b *testing.B, n Net, data framework.Training) {
		for b.Loop() {
			must(n.Fit(b.Context(), data))
		}
	})
}

func BenchmarkScore(b *testing.B) {
	benchNets(b, func(b *testing.B, n Net, data framework.Training) {
		scorer := must(n.Load(must(n.Fit(b.Context(), training(planted(4096, 20, 4, 2), data.Validation))).State))
		// Scoring, unlike training, goes by date and then by symbol.
		const symbols = 500
		samples := data.Train.Samples
		samples.Rows = make([]int32, samples.Len())
		days := samples.Len() / symbols
		for i := range samples.Rows {
			samples.Rows[i] = int32(i%symbols*days + i/symbols + samples.Window - 1)
		}
		for b.Loop() {
			must(scorer.Score(b.Context(), samples))
		}
	})
}
