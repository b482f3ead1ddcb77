package experiment

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/evidence"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/record"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// evaluator holds what every model of one call of Evaluate is measured against. Only its log changes once it is made.
type evaluator struct {
	*Data
	*trading
	// config is the one that is being evaluated, which need not be the one that the data was opened with.
	config *config.Config
	scores *Scores
	log    *runLog
	// universe is the symbols held in equal weights, which is the benchmark too unless the market has a usable one.
	universe, benchmark portfolio.Benchmark
	// traded has the return that a call on each tested row would earn at the fills, and tradedBars that of one bar.
	traded, tradedBars *dataset.Labels
	// trustedBars is tradedBars if stale opens were filled, or nil if there are none.
	trustedBars func() *dataset.Labels
	// rival names the strategy, unless it is the run's own.
	rival string
}

// evaluated is what one model's scores came to.
type evaluated struct {
	*ModelScores
	// by is the evaluator with the strategy that traded it.
	by *evaluator
	// flattered says that its profit can be no evidence of an edge.
	flattered   bool
	summary     result.Model
	diagnostics Diagnostics
	account     *portfolio.Result
	calls       []Call
	// tooGood says why its scores cannot be believed, if they cannot.
	tooGood string
	// hindsight says how its formulas may know the future, if they may.
	hindsight string
	// comparisons counts the dates on which it could have had an IC.
	comparisons int
	// unfitted says why its returns could not be fitted on the factors', if they could not.
	unfitted error
}

// Evaluate trades each model's scores, measures them, and gives the verdict.
// The strategy, execution, costs and report are those of c, which may differ in these from the data's own config.
func Evaluate(ctx context.Context, d *Data, scores *Scores, c *config.Config) (*Result, error) {
	start := time.Now()
	e, err := newEvaluator(ctx, d, scores, c)
	if err != nil {
		return nil, err
	}
	models, flattering, err := e.evaluateAll(ctx)
	if err != nil {
		return nil, err
	}
	for _, m := range models {
		e.warnOfAccount(m)
	}
	caveats := slices.Concat(e.caveats, flattering, e.indexLacksDividends(models), e.doubtsAboutData(models),
		scores.Caveats)
	rivals, caveats, err := e.evaluateRivals(ctx, caveats)
	if err != nil {
		return nil, err
	}
	inputs := d.hashInputs(ctx, c, scores.Models)
	id, looks, unrecorded := e.enter(inputs, slices.Concat(models, rivals))
	findings, err := e.weigh(ctx, slices.Concat(models, rivals), looks)
	if err != nil {
		return nil, err
	}
	run := e.gather(models)
	e.gatherStrategies(run, models, rivals)
	run.Summary.Findings = findings
	qualifyVerdict(&run.Summary)
	if id != 0 {
		if err := d.Record.Amend(id, func(listed *record.Run) { listed.Conclude(&run.Summary) }); err != nil {
			e.log.warn("The record has this run, but not its verdict: %v.", err)
		}
	}
	run.Summary.Header = d.header(c, inputs, append(caveats, unrecorded), e.log.warnings, time.Since(start))
	run.Summary.RecordID = id
	return run, nil
}

// evaluateAll trades every model's scores with the evaluator's strategy, and names what flatters the accounts.
func (e *evaluator) evaluateAll(ctx context.Context) (models []*evaluated, caveats []string, err error) {
	models = make([]*evaluated, len(e.scores.Models))
	progress := e.log.progress(slices.Repeat([]int{1}, len(models)), 0, 1)
	err = parallel.Try(ctx, len(models), func(i int) (err error) {
		defer progress(i, 1)
		by, scores := e, e.scores.Models[i]
		if scores.Choices != nil {
			by, err = e.under(ctx, e.config, scores.Choices)
		}
		if err == nil {
			models[i], err = by.evaluate(ctx, scores)
		}
		return err
	})
	if err == nil {
		err = e.findTooGood(ctx, models)
	}
	if err == nil {
		err = e.findHindsight(ctx, models)
	}
	if err != nil {
		return nil, nil, err
	}
	return models, e.flattering(models), nil
}

func newEvaluator(ctx context.Context, d *Data, scores *Scores, c *config.Config) (*evaluator, error) {
	trading, err := newTrading(ctx, d, c, scores.Tested)
	if err == nil {
		err = trading.findSources(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	e := &evaluator{Data: d, trading: trading, config: c, scores: scores, log: newRunLog(d.Observer, scores.Warnings)}
	trading.warnOfCuts(e.log, c, scores)
	e.log.warnAll(trading.warnings)
	d.Observer.Stage("Simulating")
	return e, e.setStandards(ctx)
}

// setStandards finds what the accounts are measured against. It is all traded when the strategy would be.
func (e *evaluator) setStandards(ctx context.Context) (err error) {
	like := e.watchedUniverse()
	var holding sync.WaitGroup
	var universe portfolio.Benchmark
	holding.Go(func() { universe, err = portfolio.NewUniverse(ctx, like) })
	e.labelFills()
	holding.Wait()
	e.universe, e.benchmark = universe, universe
	if e.trading.benchmark.Equity != nil {
		e.benchmark = e.trading.benchmark
	}
	return err
}

// under is the same evaluator with another config's strategy, or with a search's choices.
func (e *evaluator) under(ctx context.Context, c *config.Config, choices []Choice) (_ *evaluator, err error) {
	other := *e
	other.config = c
	other.trading, err = e.trading.under(ctx, c, choices)
	if err != nil {
		return nil, err
	}
	return &other, other.setStandards(ctx)
}

func (e *evaluator) evaluate(ctx context.Context, scores *ModelScores) (*evaluated, error) {
	m := &evaluated{ModelScores: scores, by: e}
	m.summary = result.Model{
		Use:           scores.Use,
		Output:        scores.Output,
		Parameters:    scores.Parameters,
		TrainAccuracy: scores.TrainAccuracy,
		Seconds:       scores.Seconds,
		Search:        scores.Search,
		Importance:    scores.Importance,
		Folds:         scores.Folds,
	}
	e.measureScores(ctx, m)
	if err := e.trade(ctx, m); err != nil {
		return nil, err
	}
	return m, e.tradePaths(ctx, m)
}

func (e *evaluator) warnOfAccount(m *evaluated) {
	account := m.account
	if account.Turnover() == 0 {
		e.log.warn("%s: nothing was traded; %s passed the threshold.", m.Name, framework.Count(len(m.calls), "score"))
	}
	if dates := len(m.diagnostics.RankICs); dates > 0 && 10*dates < 9*m.comparisons {
		e.log.warn("%s: its scores differ between symbols on only %d of %d dates, and its IC is of those alone.",
			m.Name, dates, m.comparisons)
	}
	if m.unfitted != nil {
		e.log.warn("%s has no attribution to the factors: %v.", m.Name, m.unfitted)
	}
	if 20*account.Unfilled > account.Entries {
		e.log.warn("%s: %d of its %d entries were not filled, because the symbol had no bar then.",
			m.Name, account.Unfilled, account.Entries)
	}
	if account.Ruined && account.Additive {
		e.log.warn("%s: equity fell below zero, where a real account would have been closed; "+
			"the figures go on as if it had not.", m.Name)
	} else if account.Ruined {
		e.log.warn("%s: the account was ruined, and traded no further.", m.Name)
	}
}

// weigh says how much of the models' results could be luck, and adds each one's evidence to its summary.
func (e *evaluator) weigh(ctx context.Context, models []*evaluated, looks record.Looks) (result.Findings, error) {
	test := evidence.Test{
		Market:    e.market,
		First:     e.tested.From,
		Benchmark: e.benchmark,
		Universe:  e.universe,
		Trials:    e.scores.Trials,
		Earlier:   looks.Trials,
		Looks:     looks.Runs,
		Seals:     e.inputs.sealing.history(e.market.Calendar[e.tested.To-1]),
		Seed:      e.config.Seed,
		Placebos:  e.config.Report.Placebos,
	}
	// Each model, failed or not, was tried with each strategy.
	_, rivals := e.config.Rivals()
	test.Trials += len(rivals) * (len(e.scores.Models) + len(e.scores.Failed))
	var subjects []evidence.Subject
	for _, m := range models {
		test.HoldingBars = max(test.HoldingBars, m.by.setup.LongestHolding())
		subjects = append(subjects, evidence.Subject{
			Name:      m.Name,
			Ensemble:  m.Ensemble,
			Benchmark: &m.by.benchmark,
			Universe:  &m.by.universe,
			Account:   m.account,
			Portfolio: m.summary.Portfolio,
			Traded:    *m.summary.Traded,
			MeanBPS:   m.summary.Calls.MeanBPS,
			AUC:       m.diagnostics.AUC,
			Skill:     m.diagnostics.Skill,
			Flattered: m.flattered,
			Rival:     m.by.rival != "",
			Earned: func(steps dataset.Range) ([]float64, []int32) {
				return earned(m.calls, steps, e.grid)
			},
			Setup: func() portfolio.Setup {
				e.Observer.Stage("Trading placebos of " + m.Name)
				return m.by.simulationOf(m.ModelScores, e.scores.Folds)
			},
		})
	}
	findings, found, err := evidence.Weigh(ctx, test, subjects)
	for i, m := range models {
		found[i].TimingAUC = m.diagnostics.TimingAUC
		found[i].PickingAUC = m.diagnostics.PickingAUC
		m.summary.Evidence = found[i]
	}
	return findings, err
}

// gather puts the models' results together.
func (e *evaluator) gather(models []*evaluated) *Result {
	run := &Result{
		Config:      e.config,
		Market:      e.market,
		Predictions: e.predictions(),
		Scores:      e.scores,
		First:       e.tested.From,
		Trading:     e.setup,
		Benchmark:   e.benchmark,
		Universe:    e.universe,
		Repairs:     e.report.Repairs,
		TooGood:     map[string]string{},
	}
	for _, m := range models {
		run.Summary.Models.Add(m.Name, m.summary)
		run.Accounts.Add(m.Name, m.account)
		run.tradings = append(run.tradings, &m.by.setup)
		run.Calls = append(run.Calls, m.calls)
		run.Diagnostics = append(run.Diagnostics, m.diagnostics)
		if m.tooGood != "" {
			run.TooGood[m.Name] = m.tooGood
		}
	}
	for i, f := range e.scores.Folds {
		var parts []result.Period
		for _, part := range f.Parts {
			parts = append(parts, *e.period(part))
		}
		run.Summary.Folds = append(run.Summary.Folds, result.Fold{
			TrainParts:        parts,
			Start:             f.Start,
			Train:             e.period(f.Train),
			Validation:        e.period(f.Validation),
			Test:              e.period(f.Test),
			TrainSamples:      f.TrainSamples,
			ValidationSamples: f.ValidationSamples,
			TestSamples:       len(run.Predictions.Folds[i].Rows),
			Boundary:          f.Boundary,
		})
	}
	b := e.benchmark
	covered := dataset.Range{From: b.First, To: b.First + len(b.Equity)}
	run.Summary.Benchmark = result.Benchmark{Name: b.Name, Period: *e.period(covered), Performance: b.Performance()}
	if e.trading.benchmark.Equity != nil {
		relative := e.relative(e.universe.Excess())
		run.Summary.Universe = &result.Universe{Performance: e.universe.Performance(), Relative: relative}
	}
	run.Summary.Assumed = e.assumed()
	run.Summary.Failed = e.scores.Failed
	return run
}

func (e *evaluator) predictions() Predictions {
	p := Predictions{Grid: e.grid, Labels: e.labels}
	for _, m := range e.scores.Models {
		p.Scores.Add(m.Name, m.Test)
	}
	for _, f := range e.scores.Folds {
		rows := e.grid.Rows(f.Test)
		scored := make([]int32, 0, rows.Len())
		for row := rows.From; row < rows.To; row++ {
			hasScore := func(m *ModelScores) bool { return !math.IsNaN(m.Test.At(row)) }
			if slices.ContainsFunc(e.scores.Models, hasScore) {
				scored = append(scored, int32(row))
			}
		}
		p.Folds = append(p.Folds, PredictionFold{Rows: scored, Boundary: f.Boundary})
	}
	return p
}
