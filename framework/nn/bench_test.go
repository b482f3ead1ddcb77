package nn

import (
	"cmp"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

var usual = mlp(0.5, 64, 64)

// A size that is left out is the default one.
var benchShapes = []struct {
	name                              string
	net                               Net
	window, channels, unscaled, batch int
}{
	{name: "mlp", net: usual},
	{name: "cnn1", net: cnn(8, 1, 0.5, 64, 64)},
	{name: "cnn3", net: cnn(8, 3, 0.5, 64, 64)},
	{name: "odd", net: cnn(7, 2, 0.3, 61, 37)},
	{name: "stacked", net: stacked(8, 3, 0.5, 64, 64)},
	{name: "hybrid", net: lstm(8, cnn(8, 1, 0.5, 64, 64))},
	{name: "lstm8", net: lstm(8, usual)},
	{name: "gru8", net: gru(8, usual)},
	{name: "lstm5", net: lstm(5, usual)},
	{name: "gru13", net: gru(13, usual)},
	{name: "window5", net: usual, window: 5},
	{name: "window250", net: usual, window: 250},
	{name: "channels13", net: usual, channels: 13, unscaled: 9},
	{name: "narrow", net: mlp(0.5, 16)},
	{name: "wide", net: mlp(0.2, 512, 512)},
	{name: "batch16", net: usual, batch: 16},
	{name: "batch4096", net: usual, batch: 4096},
}

func benchNets(b *testing.B, work func(b *testing.B, n Net, data framework.Training)) {
	for _, c := range benchShapes {
		b.Run(c.name, func(b *testing.B) {
			// A million windows in random order, so that cache misses count.
			examples := planted(1<<20, cmp.Or(c.window, 20), cmp.Or(c.channels, 4), 1)
			examples.Unscaled, c.net.Epochs, c.net.Batch = c.unscaled, 1, cmp.Or(c.batch, c.net.Batch)
			work(b, c.net, training(examples, none))
			b.ReportMetric(float64(b.N*examples.Len())/b.Elapsed().Seconds(), "samples/s")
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
		samples := data.Train.Samples
		few := planted(4096, samples.Window, len(samples.Channels), 2)
		scorer := must(n.Load(must(n.Fit(b.Context(), training(few, none))).State))
		// Scoring, unlike training, goes by date and then by symbol.
		const symbols = 500
		days := samples.Len() / symbols
		for i := range samples.Rows {
			samples.Rows[i] = int32(i%symbols*days + i/symbols + samples.Window - 1)
		}
		for b.Loop() {
			must(scorer.Score(b.Context(), samples))
		}
	})
}
