package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// trading is a config's strategy, execution and costs, made ready for a market's test period.
type trading struct {
	data   *Data
	tested dataset.Range
	// setup is every model's simulation, but for its scores.
	setup portfolio.Setup
	// beside is the same with the report's second strategy, if there is one.
	beside *portfolio.Setup
	// read has the formulas that the strategy and its limits read.
	read named
	// benchmark has no equity if the market has no usable one.
	benchmark         portfolio.Benchmark
	sources           sources
	caveats, warnings []string
}

// newTrading refuses the rules that the market has no data for.
func newTrading(ctx context.Context, d *Data, c *config.Config, tested dataset.Range) (*trading, error) {
	t := &trading{data: d, tested: tested}
	t.setup = portfolio.Setup{Market: d.market, First: tested.From, Foreseen: c.Label.Horizon, Execution: c.Execution}
	costsErr := t.addCosts(c.Costs)
	t.setup.Planned = t.setup.Costs
	err := t.follow(ctx, c, nil)
	if c.Execution.LotSize > 0 {
		t.caveats = appendNew(t.caveats, portfolio.ShareCountCaveat(d.market))
	}
	t.checkShortBans()
	return t, errors.Join(err, costsErr, t.findBenchmark())
}

// follow takes up a config's strategies, as a search's choices change them from fold to fold.
func (t *trading) follow(ctx context.Context, c *config.Config, choices []Choice) (err error) {
	if choices == nil {
		choices = []Choice{{Step: t.tested.From, Foreseen: c.Label.Horizon}}
	}
	t.setup, t.read, err = t.changing(ctx, c.Strategy, choices)
	t.beside = nil
	if err == nil && c.Report.Beside != nil {
		t.beside = new(portfolio.Setup)
		*t.beside, _, err = t.changing(ctx, *c.Report.Beside, choices)
	}
	return err
}

// under is the same trading with another config's strategy, or with a search's choices.
func (t *trading) under(ctx context.Context, c *config.Config, choices []Choice) (*trading, error) {
	other := *t
	if err := other.follow(ctx, c, choices); err != nil {
		return nil, err
	}
	if other.setup.EverHedged() && !t.coversTest() {
		return nil, t.errNoHedge()
	}
	return &other, nil
}

// changing gives a simulation that changes wherever the choices do. A search varied only the strategy of the config
// that made the scores, so any other keeps its parameters.
func (t *trading) changing(
	ctx context.Context, strategy config.Part[portfolio.Limits], choices []Choice,
) (setup portfolio.Setup, read named, _ error) {
	wasSearched := strategy.Same(t.data.config.Strategy)
	for i, choice := range choices {
		before := strategy
		if wasSearched && choice.Strategy != nil {
			strategy = *choice.Strategy
		}
		if i > 0 && strategy.Same(before) && choice.Foreseen == choices[i-1].Foreseen {
			continue
		}
		next := t.setup
		next.Foreseen, next.Changes = choice.Foreseen, nil
		next, formulas, err := t.data.following(ctx, next, strategy)
		if err != nil {
			return next, nil, err
		}
		read = append(read, formulas...)
		if i == 0 {
			setup = next
		} else {
			setup.Changes = append(setup.Changes, next.ChangeAt(choice.Step))
		}
	}
	return setup, read, nil
}

func (t *trading) addCosts(costs framework.Named[config.Cost]) error {
	var problems []error
	for _, entry := range costs {
		cost, err := t.data.NewCost(entry.Value)
		if err != nil {
			return err
		}
		t.setup.Costs = append(t.setup.Costs, cost.Simplest())
		checker, checks := cost.Terms[0].(framework.MarketChecker)
		if !checks {
			continue
		}
		caveat, err := checker.CheckMarket(t.data.market)
		t.caveats = appendNew(t.caveats, caveat)
		if err != nil {
			problems = append(problems, framework.Inputf("costs.%s: %w", entry.Name, err))
		}
	}
	return errors.Join(problems...)
}

func (t *trading) warn(format string, args ...any) {
	t.warnings = append(t.warnings, fmt.Sprintf(format, args...))
}

func (t *trading) checkShortBans() {
	symbols := market.NewSymbols(t.data.market)
	for _, ban := range t.setup.ShortBans {
		var unknown []string
		for _, name := range ban.Symbols {
			if _, known := symbols.Find(name); !known {
				unknown = append(unknown, name)
			}
		}
		if len(unknown) > 0 {
			t.warn("execution.short_bans names %s not in the market, such as %s.",
				framework.Count(len(unknown), "symbol"), unknown[0])
		}
	}
}

// findBenchmark takes the market's own benchmark, and says if it falls short of the test.
func (t *trading) findBenchmark() error {
	b, usable := portfolio.NewBenchmark(t.setup)
	if usable {
		t.benchmark = b
	}
	if t.data.market.Benchmark == nil || t.coversTest() {
		return nil
	}
	if t.setup.Hedged() {
		return t.errNoHedge()
	}
	covered := t.data.period(t.tested)
	name := portfolio.UniverseName
	if usable {
		name = b.Name
		covered = t.data.period(dataset.Range{From: b.First, To: b.First + len(b.Equity)})
	}
	t.warn("The benchmark does not cover the whole test; comparisons are with %s, from %v to %v.",
		name, covered[0], covered[1])
	return nil
}

// coversTest reports whether the benchmark has prices throughout.
func (t *trading) coversTest() bool {
	const holidays = 5 // steps that it may lack at the two ends
	return t.benchmark.Equity != nil && len(t.benchmark.Equity) >= t.tested.Len()-holidays
}

func (t *trading) errNoHedge() error {
	test := t.data.period(t.tested)
	return framework.Inputf("strategy.hedge needs a benchmark for the whole test, from %v to %v; "+
		"give a longer one, or shorten the test", test[0], test[1])
}

// simulationOf is the setup with a model's scores.
func (t *trading) simulationOf(m *ModelScores, folds []Fold) portfolio.Setup {
	setup := t.setup
	setup.Scores = t.byStep(m, folds)
	setup.Listed = t.data.fromFile(m) && !m.Ensemble
	if setup.Traits.Literal {
		t.addBarless(setup.Scores, m)
	}
	setup.Neutral = m.Output.Neutral()
	setup.Spacing = t.spacingOf(m)
	return setup
}

// addBarless adds the weights of symbols that had no bar on their date, and so must wait for one.
func (t *trading) addBarless(byStep [][]framework.Score, m *ModelScores) {
	bySymbol := func(score framework.Score, symbol int) int { return score.Symbol - symbol }
	for _, row := range m.Barless {
		if !t.tested.Has(row.Step) {
			continue
		}
		scores := &byStep[row.Step-t.tested.From]
		if at, listed := slices.BinarySearchFunc(*scores, row.Symbol, bySymbol); !listed {
			score := framework.Score{Symbol: row.Symbol, Value: row.Value - m.Output.Neutral()}
			*scores = slices.Insert(*scores, at, score)
		}
	}
}

// byStep arranges a model's test scores by step, with those that pass its thresholds marked as calls.
func (t *trading) byStep(m *ModelScores, folds []Fold) [][]framework.Score {
	grid := t.data.grid
	byStep := make([][]framework.Score, t.tested.Len())
	all := make([]framework.Score, 0, grid.Rows(t.tested).Len()) // of which each step's are a part
	for i, f := range folds {
		// A strategy that ranks must not trade on a collapsed model's rounding errors.
		if m.Folds[i].Collapsed {
			for step := f.Test.From; step < f.Test.To; step++ {
				byStep[step-t.tested.From] = []framework.Score{}
			}
			continue
		}
		for row, score := range m.Test.Within(grid.Rows(f.Test)).All {
			step := int(grid.Steps[row]) - t.tested.From
			first := len(all) - len(byStep[step])
			all = append(all, framework.Score{
				Symbol: int(grid.Symbols[row]),
				Value:  score - m.Output.Neutral(),
				Call:   m.Cuts[step].Call(score, m.Output),
			})
			byStep[step] = slices.Clip(all[first:])
		}
	}
	if !t.data.fromFile(m) {
		t.data.markUnscored(byStep, t.tested.From)
	}
	return byStep
}

// fromFile reports whether a model's scores may skip dates. Scores that a program made in its own way may too.
func (d *Data) fromFile(m *ModelScores) bool {
	sources := d.config.Sources(m.Name)
	return m.Outside && (len(sources) == 0 || slices.ContainsFunc(sources, config.Model.Outside))
}

// markUnscored gives an empty list to each step on which the symbols that were last scored trade, and none has a
// score. Unlike a file that skips a date, a model then wants nothing, as when a filter has emptied the universe.
func (d *Data) markUnscored(byStep [][]framework.Score, first int) {
	var last []framework.Score
	for i, scores := range byStep {
		trades := func(score framework.Score) bool {
			_, found := d.market.Series[score.Symbol].Search(first + i)
			return found
		}
		if len(scores) > 0 {
			last = scores
		} else if slices.ContainsFunc(last, trades) {
			byStep[i] = []framework.Score{}
		}
	}
}

func (t *trading) spacingOf(m *ModelScores) int {
	return t.data.spacing(&t.setup, m, m.Test.Within(t.data.grid.Rows(t.tested)))
}

// spacing is the median number of steps between a file's scores, if the strategy holds on from one to the next.
func (d *Data) spacing(setup *portfolio.Setup, m *ModelScores, scores signal.Column) int {
	if !setup.Traits.Ranking || !d.fromFile(m) || setup.Timing == framework.OpenToClose {
		return 1
	}
	var gaps []int
	last := -1
	for row := range scores.All {
		step := int(d.grid.Steps[row])
		if last >= 0 && step > last {
			gaps = append(gaps, step-last)
		}
		last = step
	}
	if len(gaps) == 0 { // one date's scores are held to the end
		return max(1, setup.Horizon)
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}
