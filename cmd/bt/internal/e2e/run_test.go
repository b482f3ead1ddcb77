package e2e

import (
	"bytes"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/testkit/markettest"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/testkit/realdata"
)

func TestDemoFindsThePlantedEffectAndNothingInNoise(t *testing.T) {
	t.Parallel()
	planted := btRun(t, starter("demo.yaml"))
	noise := btRun(t, starter("demo.yaml"), "market.synthetic.effect=0")
	for name, m := range planted.Models {
		if m.All.AUC < 0.58 || m.All.ZByDay < 10 || m.Portfolio.TotalReturn <= 0 {
			t.Errorf("%s missed the effect: %+v", name, m.All)
		}
		if z := noise.Models[name].All.ZByDay; !near.Equal(float64(z), 0, 3) {
			t.Errorf("%s found a Z by day of %v in noise", name, z)
		}
	}
	if len(planted.Models) != 4 || !planted.Data.Synthetic || !strings.Contains(planted.Caveats[0], "synthetic") {
		t.Errorf("got %d models and the caveats %q", len(planted.Models), planted.Caveats)
	}
}

// small is a quick walk-forward of both net families on files.
func small(prices string, more ...string) []string {
	return append([]string{
		starter("models/three-cnns.yaml"), "market.path=" + prices, "split={test_from: 2024-09-01, test: 2m}",
		"threshold.keep=0.2",
		"models={cnn1: {epochs: 2, seeds: 2}, cnn2: {epochs: 2}, cnn3: {epochs: 2, train_samples: 500}, dense: " +
			"{use: mlp/mlp, epochs: 2}}",
	}, more...)
}

var resultFiles = []string{"predictions.parquet", "equity.csv", "trades.csv"}

func TestWorkersAndTheResolvedConfigChangeNoNumber(t *testing.T) {
	t.Parallel()
	prices := writePrices(t, markettest.Random(3, 12, 400))
	one := btRun(t, small(prices, "seed=7", "--workers=1")...)
	for name, other := range map[string]summary{
		"four workers":    btRun(t, small(prices, "seed=7", "--workers=4")...),
		"resolved config": btRun(t, filepath.Join(one.dir, "config.yaml")),
	} {
		for _, file := range append(resultFiles, "config.yaml") {
			if !bytes.Equal(one.file(t, file), other.file(t, file)) {
				t.Errorf("%s: %s differs", name, file)
			}
		}
	}
	if bytes.Equal(one.file(t, "trades.csv"), btRun(t, small(prices, "seed=8")...).file(t, "trades.csv")) {
		t.Error("another seed gave the same trades")
	}
}

type prediction struct {
	Date     int32   `parquet:"date"`
	Symbol   string  `parquet:"symbol"`
	Dense    float64 `parquet:"dense,optional"`
	Ensemble float64 `parquet:"ensemble,optional"`
}

func TestLaterPricesChangeNothingEarlier(t *testing.T) {
	t.Parallel()
	market := markettest.Random(4, 12, 400)
	cutoff := framework.Date(2024, 11, 20)
	before := btRun(t, small(writePrices(t, market))...)
	random := rand.New(rand.NewPCG(1, 1))
	for _, series := range market.Series {
		for i := range series.Bars {
			if b, by := &series.Bars[i], 0.9+0.2*random.Float64(); b.Time > cutoff {
				b.Open *= by
				b.High *= by
				b.Low *= by
				b.Close *= by
			}
		}
	}
	after := btRun(t, small(writePrices(t, market))...)

	read := func(s summary) []prediction {
		rows, err := parquet.ReadFile[prediction](filepath.Join(s.dir, "predictions.parquet"))
		if err != nil {
			t.Fatal(err)
		}
		return rows
	}
	early, changed := 0, read(after)
	for i, row := range read(before) {
		if isEarly := framework.Time(row.Date)*framework.Day <= cutoff; isEarly != (row == changed[i]) {
			t.Fatalf("%+v became %+v", row, changed[i])
		} else if isEarly {
			early++
		}
	}
	until := func(s summary) (kept string) {
		for line := range strings.Lines(string(s.file(t, "trades.csv"))) {
			if line[:10] <= cutoff.String() {
				kept += line
			}
		}
		return kept
	}
	if early < 500 || until(before) == "" || until(before) != until(after) {
		t.Errorf("after %d equal scores, the earlier trades differ or are missing", early)
	}
}

func TestThePapersProtocolOnRealPrices(t *testing.T) {
	t.Parallel()
	checkThePapersProtocol(t, "cpu")
}

func checkThePapersProtocol(t *testing.T, device string) {
	s := btRun(t, starter("models/three-cnns.yaml"), starter("protocols/ghoshal-roberts.yaml"),
		"market.path="+realdata.Path(t, "us"), "device="+device)
	ensemble := s.Models["ensemble"]
	t.Logf("on the %s, in %.1f s: AUC %.4f, and calls %.3f right for %.1f bp",
		s.Device, s.Seconds.Total, ensemble.All.AUC, ensemble.Calls.Accuracy, ensemble.Calls.MeanBPS)
	// The counts and the share are those of a pandas program on the same files.
	if !near.Equal(float64(s.Folds[0].TrainSamples)/1_074_825, 1, 0.005) ||
		!near.Equal(float64(ensemble.All.N)/1_309_765, 1, 0.005) ||
		!near.Equal(float64(ensemble.All.UpShare), 0.5126, 0.001) {
		t.Errorf("got %+v and %+v", s.Folds[0], ensemble.All)
	}
	// One seed, whose calls vary a good deal, so the floors lie well under that program's means of 55% and 28 bp.
	if ensemble.All.AUC < 0.513 || ensemble.Calls.Accuracy < 0.52 || ensemble.Calls.MeanBPS < 12 ||
		!near.Equal(float64(ensemble.Calls.Kept), 0.01, 1e-4) {
		t.Errorf("got AUC %v and %+v", ensemble.All.AUC, ensemble.Calls)
	}
	for _, want := range []string{"Survivorship", "same-close", "test scores"} {
		if !strings.Contains(strings.Join(s.Caveats, " "), want) {
			t.Errorf("no caveat about %s in %q", want, s.Caveats)
		}
	}
}

func TestHoldingSurvivorsIsNoEdgeOverAnIndex(t *testing.T) {
	t.Parallel()
	s := btRun(t,
		bttest.WriteFile(t, "hold.yaml",
			"models: {hold: {use: classical/buy-and-hold}}\nsplit: {use: holdout, test_from: 2005-01-01}"),
		"market.path="+realdata.Path(t, "us"), "market.benchmark="+realdata.Path(t, "benchmarks/SPY.csv.gz"))
	if hold := s.Models["hold"]; hold.Portfolio.Alpha < 0.03 || s.Verdict.Level != result.NoEdge {
		t.Errorf("an alpha of %v gave %+v", hold.Portfolio.Alpha, s.Verdict)
	}
}

// The recipe's own models take minutes, so one quick model stands in for them.
func TestTheBestRecipeOwnsUpToItsSearchAndItsSurvivors(t *testing.T) {
	t.Parallel()
	quick := writeConfig(t, "models: {}\nensemble: null")
	s := btRun(t, starter("best.yaml"), quick,
		"models.m={use: classical/reversal, features: {encoding: close, add: [], ranks: []}}",
		"market.path="+realdata.Path(t, "us"),
		"market.membership="+realdata.Path(t, "membership/sp500_ticker_start_end.csv"),
		"market.from=2000-01-01", "market.to=2012-08-31", "split={use: holdout, test_from: 2004-06-01}")
	caveats := strings.Join(s.Caveats, "\n")
	if s.Trials != 71 || !strings.Contains(caveats, "came from a search") ||
		!strings.Contains(caveats, "The test is of survivors") {
		t.Errorf("%d trials, and the caveats %s", s.Trials, caveats)
	}
}

func TestTheNetRecipeRunsNeutralAndLongOnly(t *testing.T) {
	t.Parallel()
	quick := writeConfig(t, `
market: {synthetic: {symbols: 40, bars: 900, effect: 0}}
split: {test_from: 2012-06-01}
models: {path: {epochs: 1, seeds: 1}, factors: {epochs: 1, seeds: 1}}
`)
	for setting, beta := range map[string]float64{"strategy.long_only=false": 0, "strategy.long_only=true": 1} {
		s := btRun(t, starter("net.yaml"), quick, setting)
		account := s.Models["ensemble"].Portfolio
		if math.Abs(float64(account.Beta)-beta) > 0.1 || account.Exposure < 0.05 || s.Verdict.Level != "none" ||
			s.Trials != 163 {
			t.Errorf("%s on noise: %+v after %d trials, with %+v", setting, s.Verdict, s.Trials, account)
		}
	}
}
