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
	caveats, warnings []string
}

// newTrading refuses the rules that the market has no data for.
func newTrading(ctx context.Context, d *Data, c *config.Config, tested dataset.Range) (*trading, error) {
	t := &trading{data: d, tested: tested}
	t.setup = portfolio.Setup{Market: d.market, First: tested.From, Foreseen: c.Label.Horizon, Execution: c.Execution}
	costsErr := t.addCosts(c.Costs)
	t.setup.Planned = t.setup.Costs
	var err error
	t.setup, t.read, err = d.following(ctx, t.setup, c.Strategy)
	if err == nil && c.Report.Beside != nil {
		t.beside = new(portfolio.Setup)
		*t.beside, _, err = d.following(ctx, t.setup, *c.Report.Beside)
	}
	if c.Execution.LotSize > 0 {
		t.caveats = appendNew(t.caveats, portfolio.ShareCountCaveat(d.market))
	}
	t.checkShortBans()
	return t, errors.Join(err, costsErr, t.findBenchmark())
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
	const holidays = 5 // steps that it may lack at the two ends
	b, usable := portfolio.NewBenchmark(t.setup)
	t.benchmark = b
	if t.data.market.Benchmark == nil || usable && len(b.Equity) >= t.tested.Len()-holidays {
		return nil
	}
	covered := t.data.period(t.tested)
	if t.setup.Hedged() {
		return framework.Inputf("strategy.hedge needs a benchmark for the whole test, from %v to %v; "+
			"give a longer one, or shorten the test", covered[0], covered[1])
	}
	name := portfolio.UniverseName
	if usable {
		name = b.Name
		covered = t.data.period(dataset.Range{From: b.First, To: b.First + len(b.Equity)})
	}
	t.warn("The benchmark does not cover the whole test; comparisons are with %s, from %v to %v.",
		name, covered[0], covered[1])
	return nil
}

// simulationOf is the setup with a model's scores.
func (t *trading) simulationOf(m *ModelScores, folds []Fold) portfolio.Setup {
	setup := t.setup
	setup.Scores = t.byStep(m, folds)
	setup.Neutral = m.Output.Neutral()
	setup.Spacing = t.spacing(m)
	return setup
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
	if !t.fromFile(m) {
		t.markUnscored(byStep)
	}
	return byStep
}

// fromFile reports whether a model's scores may skip dates. Scores that a program made in its own way may too.
func (t *trading) fromFile(m *ModelScores) bool {
	sources := t.data.config.Sources(m.Name)
	return m.Outside && (len(sources) == 0 || slices.ContainsFunc(sources, config.Model.Outside))
}

// markUnscored gives an empty list to each step on which the symbols that were last scored trade, and none has a
// score. Unlike a file that skips a date, a model then wants nothing, as when a filter has emptied the universe.
func (t *trading) markUnscored(byStep [][]framework.Score) {
	var last []framework.Score
	for i, scores := range byStep {
		trades := func(score framework.Score) bool {
			_, found := t.data.market.Series[score.Symbol].Search(t.tested.From + i)
			return found
		}
		if len(scores) > 0 {
			last = scores
		} else if slices.ContainsFunc(last, trades) {
			byStep[i] = []framework.Score{}
		}
	}
}

// spacing is the median number of steps between a model's scores, if the strategy holds on from one to the next.
func (t *trading) spacing(m *ModelScores) int {
	if !t.setup.Traits.Ranking || !t.fromFile(m) || t.setup.Timing == framework.OpenToClose {
		return 1
	}
	var gaps []int
	last := -1
	for row := range m.Test.Within(t.data.grid.Rows(t.tested)).All {
		step := int(t.data.grid.Steps[row])
		if last >= 0 && step > last {
			gaps = append(gaps, step-last)
		}
		last = step
	}
	if len(gaps) == 0 { // one date's scores are held to the end
		return max(1, t.setup.Horizon)
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}
