package nn

import (
	"cmp"
	"fmt"
	"sync"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/cuda/cudatest"
)

var usual = mlp(0.5, 64, 64)

// wide is the number of samples for a table of many channels.
const wide = 300 << 9

func recurring(r Recurrence) Net {
	n := learning(squaredLoss, mlp(0))
	return fronted(func(g *Graph, x Signal) Signal { return r.Stack(g, x, "gru", n.Head) }, n)
}

// A size that is left out is the default one.
var benchShapes = []struct {
	name                                       string
	net                                        Net
	window, channels, unscaled, batch, samples int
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
	{name: "ranker", net: learning(squaredLoss, mlp(0.1, 256, 256)), window: 1, channels: 158, samples: wide},
	{name: "linked", net: learning(huberLoss, linked(mlp(0.1, 64, 64, 64))), window: 1, channels: 158, samples: wide},
	{name: "correlated", net: learning(correlationLoss, mlp(0.1, 64, 64)), window: 1, channels: 158, samples: wide},
	{name: "deep", net: recurring(Recurrence{Units: 64, Layers: 2}), window: 60, channels: 6, samples: 1 << 13},
	{name: "attentive", net: recurring(Recurrence{16, 2, true}), channels: 6, samples: 1 << 17},
	{name: "mixer", net: learning(correlationLoss, mixer(32, 8, mlp(0.1, 32))), window: 1, channels: 158,
		samples: wide},
	{name: "across", net: learning(correlationLoss, across(32, 2, mlp(0.1, 32))), window: 1, channels: 158,
		samples: wide},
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
			samples := cmp.Or(c.samples, 1<<20)
			examples := dated(planted(samples, cmp.Or(c.window, 20), cmp.Or(c.channels, 4), 1), 300)
			examples.Unscaled = c.unscaled
			c.net.Epochs = 1
			c.net.Batch = cmp.Or(c.batch, c.net.Batch)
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

// BenchmarkGPU needs a real card. Its rates are summed over the nets, and leave out compilation.
func BenchmarkGPU(b *testing.B) {
	if !cudatest.HasCard() {
		b.Skip("there is no GPU")
	}
	examples := planted(1<<20, 20, 4, 1)
	for name, n := range map[string]Net{
		"mlp":   usual,
		"cnn1":  cnn(8, 1, 0.5, 64, 64),
		"lstm8": lstm(8, usual),
		"gru8":  gru(8, usual),
	} {
		n = onGPU(b, brief(n, 4))
		scorer := must(n.Load(must(n.Fit(b.Context(), training(examples, none))).State))
		for _, nets := range []int{1, 128} {
			b.Run(fmt.Sprint(name, "/train/", nets), func(b *testing.B) {
				for b.Loop() {
					var group sync.WaitGroup
					for seed := range nets {
						data := training(examples, none)
						data.Seed = uint64(seed)
						group.Go(func() { must(n.Fit(b.Context(), data)) })
					}
					group.Wait()
				}
				b.ReportMetric(float64(b.N*nets*n.Epochs*examples.Len())/b.Elapsed().Seconds(), "samples/s")
			})
		}
		b.Run(name+"/score", func(b *testing.B) {
			for b.Loop() {
				must(scorer.Score(b.Context(), examples.Samples))
			}
			b.ReportMetric(float64(b.N*examples.Len())/b.Elapsed().Seconds(), "samples/s")
		})
	}
}
