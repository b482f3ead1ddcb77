package e2e

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/cmd/bt/internal/e2e/bttest"
	"github.com/candlebench/candlebench/costmodels"
	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/experiment"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/runfolder"
	"github.com/candlebench/candlebench/framework/testkit/near"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
	"github.com/candlebench/candlebench/plugins/classical"
	"github.com/candlebench/candlebench/strategies"
)

var (
	searchMarket = []string{
		"market.synthetic={symbols: 20, bars: 1000, pattern: reversal, effect: 0.15}",
		"split={test_from: 2012-01-01, test: 6m, validation: 0.3}", "features.window=3", "report.sweep_bps=[0]",
		"strategy={use: top-k, k: 4}", "costs={fee: {use: proportional, bps: 1}, borrow: {use: borrow, rate: 0.003}}",
	}
	reversal      = "models.rule={use: formula, score: '-Return($close, 1)'}"
	everySearched = []string{
		"models.fit={use: classical/logistic, search: {label: {horizon: [1, 5]}, strategy: {k: [2, 6]}}}",
		"models.rule={use: formula, search: {score: ['Return($close, 5)', '-Return($close, 1)', " +
			"'-Return($close, 3)'], strategy: {rebalance: [1, week]}}}",
		"ensemble={use: rank-mean, search: {strategy: {k: [2, 4], hold: [1, 3], band: [0.05, 0.2]}}}",
	}
)

func openSearch(t *testing.T, sets ...string) *experiment.Data {
	return bttest.InProcess(classical.Models()).Open(t, slices.Concat(searchMarket, sets)...)
}

func runSearch(t *testing.T, sets ...string) *experiment.Result {
	return must(openSearch(t, sets...).Run(t.Context(), experiment.Transfer{}))
}

func TestEachStrategysRowIsItsOwnRunButForTheTrials(t *testing.T) {
	t.Parallel()
	written := map[string]string{
		"strategy": "{use: top-k, k: 4}", "slow": "{use: top-k, k: 2, hold: 5}", "monthly": "{rebalance: month}",
	}
	other := "models.other={use: formula, score: 'Return($close, 9)'}"
	run := runSearch(t, reversal, other, "strategies.slow="+written["slow"], "strategies.monthly="+written["monthly"])
	s := run.Summary
	if len(s.Strategies) != 6 || s.Trials != 6 || len(s.Pairs) != 1 {
		t.Fatalf("%d rows, %d trials and %d pairs", len(s.Strategies), s.Trials, len(s.Pairs))
	}
	for _, row := range s.Strategies {
		alone := runSearch(t, reversal, other, "strategy={}", "strategy="+written[row.Name])
		want, _ := alone.Summary.Models.Get(row.Model)
		if fmt.Sprint(row.Portfolio) != fmt.Sprint(want.Portfolio) || row.Own != (row.Name == "strategy") ||
			row.Evidence.UniverseAlpha != want.Evidence.UniverseAlpha {
			t.Errorf("%s under %s has %+v, and alone %+v", row.Model, row.Name, row.Portfolio, want.Portfolio)
		}
		if row.Evidence.DeflatedSharpe > want.Evidence.DeflatedSharpe || row.Evidence.Level == "" {
			t.Errorf("%s under %s: more trials gave %+v", row.Model, row.Name, row.Evidence)
		}
	}
	if own := s.Strategies[0]; s.Verdict.Model != own.Model || s.Verdict.Level != own.Evidence.Level {
		t.Errorf("the verdict is %+v, and its row's %s", s.Verdict, own.Evidence.Level)
	}
}

func TestARivalsEdgeIsNotTheRuns(t *testing.T) {
	t.Parallel()
	s := runSearch(t, reversal, "market.synthetic.effect=0.5", "strategy=null",
		"strategies.slow={use: top-k, k: 4, rebalance: 900}", "strategies.fast={use: top-k, k: 4}").Summary
	slow, fast := s.Strategies[0], s.Strategies[1]
	if s.Trials != 2 || !slow.Own || slow.Name != "slow" || s.Verdict.Level == result.Edge ||
		fast.Evidence.Level != result.Edge {
		t.Errorf("%d trials gave %+v, and fast is %s", s.Trials, s.Verdict, fast.Evidence.Level)
	}
}

func TestNoPriceAfterAValidationPartChangesItsFoldsSearch(t *testing.T) {
	t.Parallel()
	data := openSearch(t, append(everySearched, "models.fit.search.label.horizon=[1]",
		"costs.impact={use: impact}")...)
	run := must(data.Run(t.Context(), experiment.Transfer{}))
	const fold = 1
	end := run.Summary.Folds[fold].Validation[1]
	altered := must(must(data.Altered(t.Context(), func(symbol string, bars []framework.Bar) {
		for i := range bars {
			if b := &bars[i]; b.Time > end {
				by := 1 + 0.04*math.Sin(float64(i*i+int(symbol[len(symbol)-1])))
				b.Open, b.High, b.Low, b.Close = by*b.Open, by*b.High, by*b.Low, by*b.Close
			}
		}
	})).Run(t.Context(), experiment.Transfer{}))
	for i, m := range run.Summary.Models {
		other := altered.Summary.Models[i].Value
		for j, trial := range m.Value.Search.Trials {
			theirs := other.Search.Trials[j].Folds
			if !slices.Equal(trial.Folds[:fold+1], theirs[:fold+1]) || trial.Folds[fold+1] == theirs[fold+1] {
				t.Errorf("%s, trial %d: %v became %v", m.Name, j, trial.Folds, theirs)
			}
		}
		if *m.Value.Folds[fold].Trial != *other.Folds[fold].Trial {
			t.Errorf("%s chose another trial", m.Name)
		}
	}
}

func TestATrialsSharpeIsThatOfARunOnTheValidationPart(t *testing.T) {
	t.Parallel()
	run := runSearch(t, reversal, "models.rule.search.strategy={k: [2, 6], rebalance: [1, 5]}")
	search, part := run.Summary.Models[0].Value.Search, run.Summary.Folds[1].Validation
	for _, trial := range search.Trials {
		sets := []string{reversal, "split.test_from=" + part[0].String(), "market.to=" + part[1].String()}
		for _, setting := range trial.Settings {
			sets = append(sets, fmt.Sprint(setting.Name, "=", setting.Value))
		}
		want := runSearch(t, sets...).Summary.Models[0].Value.Portfolio.Sharpe
		if !near.Equal(float64(trial.Folds[1]), float64(want), 1e-3) {
			t.Errorf("%v has %v, and a run %v", trial.Settings, trial.Folds[1], want)
		}
	}
}

func TestEachFoldTradesWhatItChose(t *testing.T) {
	t.Parallel()
	data := openSearch(t, reversal, "market.synthetic.effect=0",
		"models.rule.search.strategy={k: [2, 3, 5], rebalance: [1, 5], max_weight: [1]}")
	run := must(data.Run(t.Context(), experiment.Transfer{}))
	m := run.Summary.Models[0].Value
	chosen := map[int]bool{}
	for i, f := range run.Scores.Folds {
		chosen[*m.Folds[i].Trial] = true
		settings := m.Search.Trials[*m.Folds[i].Trial].Settings
		k, _ := settings.Get("strategy.k")
		every, _ := settings.Get("strategy.rebalance")
		traded, sum := 0.0, 0.0
		steps := run.Accounts[0].Value.Steps[f.Test.From+10-run.First : f.Test.To-1-run.First]
		for _, step := range steps {
			sum += step.Gross / step.Largest
			if step.Turnover > 0 {
				traded++
			}
		}
		n := float64(len(steps))
		if !near.Equal(sum/n, float64(k.(int64)), 0.3) || fmt.Sprint(math.Round(n/traded)) != every {
			t.Errorf("fold %d chose %v, holds %.1f names and trades every %.1f bars", i, settings, sum/n, n/traded)
		}
	}
	signals := must(data.Signals(t.Context()))
	if len(chosen) < 2 || len(signals.Changes) != len(run.TradingOf(0).Changes) {
		t.Errorf("%d trials were chosen, and the signals have %d changes", len(chosen), len(signals.Changes))
	}
}

func TestAWideSearchOnNoiseGivesNoEdge(t *testing.T) {
	t.Parallel()
	for seed := range 4 {
		s := runSearch(t, append(everySearched, "market.synthetic.effect=0", fmt.Sprint("seed=", seed),
			"strategies={a: {}, b: {use: top-k, k: 1}}")...).Summary
		// Three models under three strategies, and the candidates of three searches.
		if s.Trials != 3*3+4+6+8 || len(s.Failed) > 0 || s.Verdict.Level == result.Edge {
			t.Errorf("seed %d: %d trials gave %+v; %v", seed, s.Trials, s.Verdict, s.Failed)
		}
		for _, row := range s.Strategies {
			if row.Evidence.Level == result.Edge {
				t.Errorf("seed %d: %s under %s has an edge", seed, row.Model, row.Name)
			}
		}
	}
}

func TestSearchWritesTheWinningStrategyAndLabel(t *testing.T) {
	t.Parallel()
	var s summary
	s.dir = filepath.Join(t.TempDir(), "out")
	file := bttest.WriteFile(t, "rivals.yaml", "strategies: {calls: {use: equal-weight}}")
	btJSON(t, "search", s.dir, &s, slices.Concat([]string{file}, searchMarket, everySearched,
		[]string{"market.synthetic.effect=0.5", "models.fit.search.label={horizon: [2, 3], within_day: [rank]}"}))
	if s.Verdict.Level != result.Edge {
		t.Errorf("the planted effect gave %+v", s.Verdict)
	}
	registry := config.Registry{
		Strategies: strategies.All, Costs: costmodels.All, Runner: bttest.InProcess(classical.Models()),
	}
	winner := must(must(config.Read([]string{filepath.Join(s.dir, runfolder.WinnerFile)}, nil)).
		Resolve(t.Context(), registry))
	search := s.Models[config.EnsembleName].Search
	rule, _ := winner.Models.Get("rule")
	band, _ := search.Trials[search.Winner].Settings.Get("strategy.band")
	if winner.Searches() || winner.Searched.Trials != 18 || winner.Label.WithinDay != "rank" ||
		winner.Label.Horizon == 1 || *winner.Strategy.Harness.Band != band ||
		!strings.Contains(string(rule.Params), "-Return($close, 1)") {
		t.Errorf("the winner is %s", must(winner.YAML()))
	}
	again := btRun(t, filepath.Join(s.dir, "config.yaml"))
	if again.Trials != s.Trials || again.Verdict != s.Verdict {
		t.Errorf("the saved config gave %+v in place of %+v", again.Verdict, s.Verdict)
	}
	page := must(os.ReadFile(filepath.Join(s.dir, "report.html")))
	if !strings.Contains(string(page), "Equity under each") {
		t.Error("the report does not draw the strategies")
	}
}

func TestASearchOnAFileNeedsScoresForTheValidationParts(t *testing.T) {
	t.Parallel()
	market := openSearch(t, reversal).Market()
	text := "date,symbol,score\n"
	for _, series := range market.Series {
		for i, bar := range series.Bars[:999] {
			if bar.Time >= framework.Date(2011, 11, 1) {
				text += fmt.Sprintf("%v,%s,%v\n", bar.Time, series.Symbol, series.Bars[i-1].Close/bar.Close-1)
			}
		}
	}
	file := "models.file={use: scores, output: return, search: {strategy: {hold: [20, 1]}}, path: " +
		bttest.WriteFile(t, "scores.csv", text) + "}"
	_, err := openSearch(t, file).Run(t.Context(), experiment.Transfer{})
	if !framework.IsInput(err) || !strings.Contains(err.Error(), "move split.test_from later") {
		t.Errorf("scores that start too late gave %v", err)
	}
	run := runSearch(t, file, "split.test_from=2013-01-01")
	if search := run.Summary.Models[0].Value.Search; search.Winner != 1 || len(run.Summary.Folds) != 2 {
		t.Errorf("a one-day effect gave %+v", search)
	}
}

func TestSearchesAndStrategiesThatAreRefused(t *testing.T) {
	t.Parallel()
	env := experiment.Env{Registry: config.Registry{
		Strategies: strategies.All, Costs: costmodels.All, Runner: bttest.InProcess(classical.Models()),
	}}
	var many []string
	for i := range 21 {
		many = append(many, fmt.Sprintf("strategies.s%d.hold=%d", i, i+1))
	}
	for want, sets := range map[string][]string{
		"the limit is 20, so":       many,
		"strategies.b: strategy.he": {"strategies.b.hedge=net"},
		"rename it":                 {"strategies.strategy={use: top-k}"},
		"same for every strategy":   {"models.rule.search={metric: auc, strategy: {k: [1, 2]}}"},
		"search.strategy.kk":        {"models.rule.search.strategy.kk=[1, 2]"},
		"search.label":              {"models.rule.search.label.horizon=[1, 2]"},
		"search.score":              {"models.rule.search.score=['$close', 'Nope(1)']"},
		"in the trial strategy.hed": {"models.rule.search.strategy.hedge=[none, beta]"},
		"needs a validation part":   {"ensemble.search.strategy.k=[1, 2]", "split.validation=0"},
		"60 labels to try": {
			"models.a={use: classical/logistic, search: {label: {horizon: {from: 1, to: 60, steps: 60}}}}",
		},
		"the limit is 20000": {
			"models.rule.search.strategy.k={from: 1, to: 500, steps: 500}", "split.test=5b",
		},
	} {
		doc := must(config.Read(nil, slices.Concat(searchMarket, []string{reversal}, sets)))
		c, err := doc.Resolve(t.Context(), env.Registry)
		if err == nil {
			_, err = experiment.Run(t.Context(), c, env)
		}
		if !framework.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestASymbolThatListsLaterChangesNoEarlierSearch(t *testing.T) {
	t.Parallel()
	market := openSearch(t, reversal).Market()
	firstFolds := func(symbols int) (sharpes []result.Figure) {
		text := "date,symbol,open,high,low,close,volume\n"
		for i, series := range market.Series[:symbols] {
			for _, b := range series.Bars {
				if i < 10 || b.Time >= framework.Date(2012, 3, 1) {
					text += fmt.Sprintf("%v,%s,%v,%v,%v,%v,1e6\n",
						b.Time, series.Symbol, b.Open, b.High, b.Low, b.Close)
				}
			}
		}
		run := runSearch(t, reversal, "market.path="+bttest.WriteFile(t, "prices.csv", text),
			"costs.impact.use=impact", "costs.spread={use: spread, estimate: abdi-ranaldo}",
			"models.rule.search.strategy={k: [2, 4], target_volatility: [0.1]}")
		for _, trial := range run.Summary.Models[0].Value.Search.Trials {
			sharpes = append(sharpes, trial.Folds[0])
		}
		return sharpes
	}
	if without, with := firstFolds(10), firstFolds(12); !slices.Equal(without, with) {
		t.Errorf("%v became %v", without, with)
	}
}

func TestDropoutThatInheritsTooManyHoldingsStartsAfresh(t *testing.T) {
	t.Parallel()
	wide := must(openSearch(t, reversal, "strategy={k: 16, drop: 1}").Signals(t.Context())).Setup
	narrow := must(openSearch(t, reversal, "strategy={k: 5, drop: 1}").Signals(t.Context())).Setup
	at := wide.First + 50
	wide.Changes = []portfolio.Change{narrow.ChangeAt(at)}
	for _, step := range must(portfolio.Simulate(t.Context(), wide)).Steps[51:80] {
		if step.Largest > 0.3 || step.Gross < 0.95 {
			t.Fatalf("five names of about a fifth each came to %+v", step)
		}
	}
}
