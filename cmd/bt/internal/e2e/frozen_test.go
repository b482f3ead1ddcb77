package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result/frozen"
	"github.com/candlebench/candlebench/framework/sdk"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/trade/orders"
	"github.com/candlebench/candlebench/plugins/classical"
)

// withDividends has one every 40 bars, so that most days restate some symbol's adjusted closes.
func withDividends(t *testing.T, bars int) *framework.Market {
	m, _, err := market.Load(t.Context(), market.Settings{Synthetic: &market.Synthetic{Symbols: 12, Bars: bars}}, 3)
	if err != nil {
		t.Fatal(err)
	}
	for symbol, series := range m.Series {
		factor := 1.0
		for i := range series.Bars {
			if i%40 == 3*symbol+1 {
				factor /= 0.99
			}
			b := &series.Bars[i]
			b.Open, b.High, b.Low, b.Close = b.Open/factor, b.High/factor, b.Low/factor, b.Close/factor
			b.Factor = factor
		}
	}
	return m
}

// download writes the bars of some steps, adjusted as of the last.
func download(t *testing.T, m *framework.Market, from, to int) string {
	part := &framework.Market{Series: slices.Clone(m.Series)}
	for i, series := range m.Series {
		part.Series[i].Bars = series.Bars[max(0, from):to]
	}
	return "market.path=" + writePrices(t, part)
}

func thaw(ctx context.Context, runner bttest.InProcess, f *frozen.File, sets ...string) (experiment.Signals, error) {
	c := must(must(config.ReadFrozen("frozen", f.Config, nil, sets)).Resolve(ctx, runner.Env().Registry))
	return experiment.Thaw(ctx, f, c, runner.Env())
}

func TestFollowingAFrozenModelGivesTheBacktestsTrades(t *testing.T) {
	t.Parallel()
	const frozenAt, days = 700, 60
	m := withDividends(t, frozenAt+days+2)
	runner := bttest.InProcess(classical.Models())
	trained := "models.a={use: classical/logistic, seeds: 2}"
	for name, recipe := range map[string][]string{
		"calls held for five bars": {trained, "threshold.keep=0.2", "execution.hold=5"},
		"every seventh bar, with stops": {
			trained, "strategy={use: long-short, quantile: 0.25, rebalance: 7, stop_loss: 0.03}",
		},
		"monthly, from an ensemble with indicators": {
			trained, "models.b.use=classical/ar", "ensemble.use=weighted", "features.add=[rsi, month]",
			"strategy={use: top-k, k: 4, rebalance: month}",
		},
		"dropout, from a search": {
			trained, "models.a.search={features: {window: [3, 6]}}", "strategy={use: top-k, k: 4, drop: 1}",
		},
		"a band, and part of the way": {
			trained, "features.formulas={slow: 'Return($close, 60)'}",
			"strategy={use: long-short, quantile: 0.25, band: 0.2, trade_share: 0.3}",
		},
		"a formula against its own past": {
			"models.a={use: formula, score: '-Return($close, 5)'}", "threshold.keep=0.2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// At the same close, the backtest sizes its orders at the very prices that a signal must use.
			recipe = append([]string{
				"features.window=5", "execution.timing=same-close", "costs={}",
				fmt.Sprint("split={use: holdout, test_from: ", m.Calendar[400], "}"),
			}, recipe...)
			all := runner.Open(t, append(recipe, download(t, m, 0, len(m.Calendar)))...)
			run := must(all.Run(t.Context(), experiment.Transfer{}))
			path := filepath.Join(t.TempDir(), "model")
			f := must(runner.Open(t, append(recipe, download(t, m, 0, frozenAt))...).Freeze(t.Context()))
			if err := f.Write(path); err != nil || f.Bars == 0 || f.Bars > 400 {
				t.Fatalf("it needs %d bars: %v", f.Bars, err)
			}
			f = must(frozen.Read(path))
			compared := 0
			for step := frozenAt; step < frozenAt+days; step++ {
				// Counting bars between rebalances needs the date of freezing.
				first := min(step+1-f.Bars-f.StrategyBars, frozenAt-1)
				compared += followOneDay(t, run, must(thaw(t.Context(), runner, f, download(t, m, first, step+1))),
					step)
			}
			if compared < 8 {
				t.Errorf("only %d trades were compared", compared)
			}
		})
	}
}

// followOneDay gives a signal the backtest's account before a close, and wants that close's trades.
func followOneDay(t *testing.T, run *experiment.Result, signals experiment.Signals, step int) (trades int) {
	account := run.Accounts[len(run.Accounts)-1].Value
	held, traded := make([]float64, len(run.Market.Series)), map[string]float64{}
	for trade := range account.Trades {
		series := run.Market.Series[trade.Symbol]
		byStop := trade.Price != series.Bars[trade.Step].Close
		if int(trade.Step) < step || int(trade.Step) == step && byStop {
			held[trade.Symbol] += trade.Shares
		} else if int(trade.Step) == step {
			traded[series.Symbol] += trade.Shares
		}
	}
	cash := account.Equity[step-run.First]
	holdings := []market.Holding{}
	for symbol, series := range run.Market.Series {
		if math.Abs(held[symbol]) > 1e-6 {
			holdings = append(holdings, market.Holding{Symbol: series.Symbol, Shares: held[symbol]})
			cash -= held[symbol] * series.Bars[step].Close
		}
	}
	sheet := must(orders.Make(t.Context(), signals.Setup, signals.Output.Neutral(),
		orders.Account{Holdings: holdings, Cash: &cash}, func(warning string) { t.Error(warning) }))
	trades = len(traded)
	for _, line := range sheet.Lines {
		want := traded[line.Symbol]
		// Over a short download the account is not quite the backtest's, so older tranches differ a little.
		if want == 0 && line.Order != 0 || !near.Equal(line.Order, want, 2e-4*sheet.Equity/line.Price) {
			t.Fatalf("%v: %+v, and the backtest traded %v", sheet.Date, line, want)
		}
		delete(traded, line.Symbol)
	}
	if len(traded) > 0 {
		t.Fatalf("%v: there are no orders for %v", sheet.Date, traded)
	}
	return trades
}

func TestAFrozenModelRefusesTooFewBars(t *testing.T) {
	t.Parallel()
	m := withDividends(t, 700)
	runner := bttest.InProcess(classical.Models())
	for _, c := range []struct {
		set, says string
		first     int
	}{
		{"features.formulas={slow: 'Mean($close, 200) / $close'}", "the data has 150 bars, and the model needs 2", 550},
		{"features.formulas={age: 'Count($close, 0)'}", "the channel age depends on every bar since", 1},
		{"features.formulas={level: '$close'}", "the channel level depends on every bar since", 1},
		{"strategy.rebalance=5", "give the bars from " + m.Calendar[599].String(), 600},
	} {
		data := runner.Open(t, "models.a.use=classical/logistic", "split.use=holdout", c.set, download(t, m, 0, 600))
		f := must(data.Freeze(t.Context()))
		_, err := thaw(t.Context(), runner, f, download(t, m, c.first, 700))
		if !framework.IsInput(err) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v", c.set, err)
		}
		must(thaw(t.Context(), runner, f, download(t, m, 0, 700)))
	}
}

func TestAFrozenModelFollowsWhatWasMendedSinceItWasFrozen(t *testing.T) {
	t.Parallel()
	m, runner := withDividends(t, 300), bttest.InProcess(classical.Models())
	good := m.Series[3].Bars[299]
	m.Series[3].Bars[299].Close, m.Series[3].Bars[299].Low = 0.9*good.Low, 0.9*good.Low
	rule := "models.a={use: formula, score: '$close / $open'}"
	f := must(runner.Open(t, rule, download(t, m, 0, 300)).Freeze(t.Context()))
	m.Series[3].Bars[299] = good
	scores := must(thaw(t.Context(), runner, f, download(t, m, 200, 300))).Scores
	if got := scores[len(scores)-1][3].Value; !near.Equal(got, good.Close/good.Open, 1e-9) {
		t.Errorf("its score is %v", got)
	}
}

// byNumber scores a sample with its symbol's number, as a model that learns something of each symbol would.
type byNumber struct{}

func (byNumber) Fit(context.Context, sdk.Training) (sdk.Fitted, error) { return sdk.Fitted{}, nil }
func (byNumber) Load([]byte) (sdk.Scorer, error)                       { return byNumber{}, nil }
func (byNumber) Score(_ context.Context, s sdk.Samples) (scores []float64, _ error) {
	for _, symbol := range s.Symbols {
		scores = append(scores, float64(symbol))
	}
	return scores, nil
}

func TestAFrozenModelsSymbolsKeepTheirNumbers(t *testing.T) {
	t.Parallel()
	m := withDividends(t, 300)
	runner := bttest.InProcess{sdk.Define("number", "", byNumber{}, sdk.PredictsReturn)}
	f := must(runner.Open(t, "models.a.use=test/number", download(t, m, 0, 250)).Freeze(t.Context()))
	m.Series = m.Series[5:]
	scores := must(thaw(t.Context(), runner, f, download(t, m, 200, 300))).Scores
	if first := scores[len(scores)-1][0]; first.Value != 5 {
		t.Errorf("the sixth symbol has the number %v", first.Value)
	}
}

func TestAFrozenModelRefusesAPluginThatHasChanged(t *testing.T) {
	t.Parallel()
	needPython(t)
	dir := copyReleased(t, "python-plugin")
	code, weight := filepath.Join(dir, "plugin.py"), filepath.Join(dir, "weight.txt")
	write := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	plugin := `
from dataclasses import dataclass
import candlebench as cb

@dataclass
class Model(cb.Model):
    """Scores by a number in a file."""
    def fit(self, data): return cb.Fitted(b"")
    def load(self, state):
        weight = float(open("weight.txt").read())
        return lambda samples: 0.5 + weight * samples.windows()[:, -1, -1] / 100

cb.serve(cb.define("model", "", Model))
`
	write(code, plugin)
	write(weight, "1")
	write(filepath.Join(dir, "small.yaml"), `{market: {synthetic: {symbols: 4, bars: 300}}, models: {a: {use: py/model}},
plugins: {py: {command: [python3, plugin.py]}}}`)
	btIn(t, dir, 0, "freeze", "small.yaml", "--out", "a.frozen")
	signal := []string{"bt", "signal", "a.frozen", "--set", "market.synthetic.bars=305"}
	wantExit(t, dir, 0, signal, "4 symbols scored")
	write(weight, "2")
	wantExit(t, dir, 2, signal, "no longer scores as it did")
	write(weight, "1")
	write(code, plugin+"# changed")
	wantExit(t, dir, 2, signal, "the code of plugin py has changed")
}

func TestASignalSaysWhyItRefits(t *testing.T) {
	t.Parallel()
	m, dir := withDividends(t, 400), t.TempDir()
	recipe := writeConfig(t, "{split: {use: holdout, test_from: 2011-01-01}, models: {a: {use: classical/logistic}}}")
	refit := func(bars int) string {
		out := wantExit(t, dir, 0, []string{
			"env", "BT_RECORD=record", "BT_CACHE=cache", "bt", "signal", recipe, "--json", "--set",
			download(t, m, 0, bars),
		})
		var signal struct{ Refit string }
		if err := json.NewDecoder(strings.NewReader(out[strings.Index(out, "{"):])).Decode(&signal); err != nil {
			t.Fatal(err)
		}
		return signal.Refit
	}
	// No dividend falls on bars 395 to 399.
	wantWords(t, refit(396), "has given no signal before")
	if again := refit(397); again != "" {
		t.Errorf("after one more bar: %s", again)
	}
	m.Series[7].Bars[100].Close = m.Series[7].Bars[100].Open
	wantWords(t, refit(398), "the earlier bars of "+m.Series[7].Symbol+" were restated or revised", "bt freeze")
}

func TestAJournalKeepsWhatWasGivenAndFindsWhatChanged(t *testing.T) {
	t.Parallel()
	m, dir := withDividends(t, 520), t.TempDir()
	bt := func(status int, line, market string, says ...string) string {
		return wantExit(t, dir, status, append(strings.Fields("bt "+line), "--set", market), says...)
	}
	recipe := writeConfig(t, `
split: {use: holdout, test_from: 2011-01-01}
features: {window: 2, formulas: {size: Log($amount)}}
models: {a: {use: classical/logistic}}
strategy: {use: long-short, quantile: 0.25, rebalance: 2}
`)
	bt(0, "freeze "+recipe+" --out a.frozen", download(t, m, 0, 500), "Froze a")
	// A vendor starts to give volumes in other units.
	for _, series := range m.Series {
		for i := 500; i < len(series.Bars); i++ {
			series.Bars[i].Volume *= 1000
		}
	}
	for bars := 501; bars <= 508; bars++ {
		bt(0, "signal a.frozen --journal live", download(t, m, 400, bars))
	}
	type review struct {
		Days, Missed, Late int
		Total              float64 `json:"total_return"`
		Simulated          float64 `json:"simulated_return"`
		Drifts             []struct{ Input, Aspect string }
		Revised            struct {
			Bars []struct{ Symbol string }
		}
	}
	read := func() (r review) {
		out := bt(0, "journal live --json", download(t, m, 0, 509))
		if err := json.Unmarshal([]byte(out[strings.Index(out, "{"):]), &r); err != nil {
			t.Fatal(err)
		}
		return r
	}
	// Its first day was one to hold, when the backtest had bought already.
	first := read()
	if first.Days != 8 || first.Missed != 0 || first.Late != 8 || len(first.Revised.Bars) != 0 || first.Total == 0 ||
		!near.Equal(first.Total, first.Simulated, 0.004) ||
		!strings.Contains(fmt.Sprint(first.Drifts), "{size median}") {
		t.Errorf("%+v", first)
	}
	kept := readTree(t, filepath.Join(dir, "live"))
	bar := &m.Series[2].Bars[507]
	bar.Close *= 1.1
	bar.High = bar.Close
	bt(0, "signal a.frozen --journal live", download(t, m, 400, 508))
	if fmt.Sprint(readTree(t, filepath.Join(dir, "live"))) != fmt.Sprint(kept) {
		t.Error("the journal was changed")
	}
	if revised := read().Revised.Bars; len(revised) != 1 || revised[0].Symbol != m.Series[2].Symbol {
		t.Errorf("%+v", revised)
	}
	bt(0, "journal live", download(t, m, 0, 520), "the backtest's range", "1 has since been revised",
		"not live results")
	bt(2, "journal live", download(t, m, 400, 505), "give prices that cover it")
	// The latest signal's costs are the account's.
	bt(0, "signal a.frozen --journal live --set costs.commission.bps=200", download(t, m, 400, 509))
	if dear := read(); !(dear.Total < first.Total-0.05) {
		t.Errorf("at 200 bp it made %v", dear.Total)
	}
	m.Series = m.Series[:6]
	bt(2, "journal live", download(t, m, 0, 520), "the data has lost bars of")
}
