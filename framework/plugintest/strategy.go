package plugintest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// StrategySubject is a strategy to check.
type StrategySubject struct {
	// Use is FAMILY/NAME. Parameters that are left out have their defaults.
	Use    string
	Params json.RawMessage
	// Features have its groups, and the names that its formulas may use.
	Features features.Settings
	Host     framework.StrategyHost
}

// CheckStrategy runs a strategy's checks, and reports each as it ends. An error means that they could not be run.
func CheckStrategy(ctx context.Context, subject StrategySubject, report func(Result)) error {
	c := &strategyChecker{StrategySubject: subject, ctx: ctx}
	if err := c.prepare(); err != nil {
		return err
	}
	return runChecks(ctx, report, []check{
		{"gives valid weights", c.decides, true},
		{"same scores, same weights", c.repeats, true},
		{"same weights after other simulations", c.forgets, false},
		{"takes few scores, equal scores and none", c.takesAwkwardDates, false},
		{"holds something", c.holds, false},
	})
}

// The test follows enough bars for a year's window. Its last symbol lists, and its first ends, within it.
const (
	tradedSymbols = 30
	warmUpBars    = 300
	tradedBars    = 120
)

type strategyChecker struct {
	StrategySubject
	ctx   context.Context
	setup portfolio.Setup
	// first has the decisions of the first simulation.
	first []decided
}

// decided is one date's weights, by symbol.
type decided struct {
	time    framework.Time
	weights map[int]float64
}

func (c *strategyChecker) build() (framework.Strategy, error) {
	family, name, _ := strings.Cut(c.Use, "/")
	return c.Host.Strategy(c.ctx, family, name, c.Params)
}

func (c *strategyChecker) prepare() error {
	family, name, _ := strings.Cut(c.Use, "/")
	specs, err := c.Host.Strategies(c.ctx, family)
	// If there is no such strategy, the plugin says so below.
	if at := slices.IndexFunc(specs, func(s framework.Spec) bool { return s.Name == name }); at >= 0 {
		c.Params, err = withDefaults(c.Use, "strategy", c.Params, specs[at].Params)
	}
	if err != nil {
		return err
	}
	strategy, err := c.build()
	if err != nil {
		return err
	}
	spec := &market.Synthetic{Symbols: tradedSymbols, Bars: warmUpBars + tradedBars, Pattern: "reversal"}
	prices, _, err := market.Load(c.ctx, market.Settings{Synthetic: spec}, 1)
	if err != nil {
		return err
	}
	ended, listed := &prices.Series[0], &prices.Series[tradedSymbols-1]
	ended.Bars = ended.Bars[:warmUpBars+tradedBars/2]
	listed.Bars = listed.Bars[warmUpBars+tradedBars/3:]
	prices.Benchmark = &prices.Series[1]
	c.setup = portfolio.Setup{
		Market: prices, First: warmUpBars, Horizon: 1, Foreseen: 1,
		Execution: portfolio.DefaultExecution, Limits: portfolio.DefaultLimits,
	}
	c.setup.Inputs, err = c.inputs(framework.TraitsOf(strategy))
	return err
}

// inputs computes what the traits ask for, with stand-ins for the user's columns.
func (c *strategyChecker) inputs(traits framework.Traits) (fields framework.Named[framework.Field], _ error) {
	read, err := c.Features.StrategyInputs(traits)
	if err != nil || len(read) == 0 {
		return nil, err
	}
	engine := formula.NewEngine(c.setup.Market, standIns(c.setup.Market, read.Values(), c.Features.Groups))
	cells, err := engine.Values(c.ctx, read.Values()...)
	if err != nil {
		return nil, err
	}
	for i, entry := range read {
		field := framework.Field{Categories: engine.Categories(entry.Value), Values: engine.BySymbol(cells[i])}
		fields.Add(entry.Name, field)
	}
	return fields, nil
}

// randomScores scores every bar of the test, and calls about a third.
func (c *strategyChecker) randomScores(seed uint64) [][]framework.Score {
	random := rand.New(rand.NewPCG(seed, 0))
	scores := make([][]framework.Score, tradedBars)
	for symbol, series := range c.setup.Market.Series {
		from, _ := series.Search(warmUpBars)
		for _, bar := range series.Bars[from:] {
			score := framework.Score{Symbol: symbol, Value: 0.6*random.Float64() - 0.3}
			score.Call = int8(score.Value / 0.2)
			scores[bar.Step-warmUpBars] = append(scores[bar.Step-warmUpBars], score)
		}
	}
	return scores
}

func (c *strategyChecker) simulate(scores [][]framework.Score) ([]decided, error) {
	strategy, err := c.build()
	if err != nil {
		return nil, err
	}
	r := &recorder{served: strategy.(served)}
	setup := c.setup
	setup.Scores = scores
	setup.NewStrategy = func() (framework.Strategy, error) { return r, nil }
	_, err = portfolio.Simulate(c.ctx, setup)
	return r.decisions, err
}

// served is a strategy as a host gives it.
type served interface {
	framework.Strategy
	framework.Declarer
	framework.Process
}

// recorder notes a strategy's weights before any limit changes them.
type recorder struct {
	served
	decisions []decided
}

func (r *recorder) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	weights, err := r.served.Weights(day, dst)
	d := decided{day.Time, map[int]float64{}}
	for _, w := range weights {
		if w.Weight != 0 {
			d.weights[w.Symbol] = w.Weight
		}
	}
	r.decisions = append(r.decisions, d)
	return weights, err
}

func (c *strategyChecker) decides() Result {
	var err error
	c.first, err = c.simulate(c.randomScores(1))
	if err != nil {
		return conclude(Fail, "Make it work on %d symbols, of which one lists late and one ends early. "+
			"It ended with: %v", tradedSymbols, err)
	}
	return passed
}

// again repeats the first simulation, and says how it differed.
func (c *strategyChecker) again() error {
	decisions, err := c.simulate(c.randomScores(1))
	if err != nil {
		return err
	}
	for i, first := range c.first {
		if i == len(decisions) || !maps.Equal(first.weights, decisions[i].weights) {
			return fmt.Errorf("the weights of %v differ", first.time)
		}
	}
	return nil
}

func (c *strategyChecker) repeats() Result {
	if err := c.again(); err != nil {
		return conclude(Fail, "Seed any randomness from a parameter, and take none from the clock, a file that it "+
			"writes, or the order of a map or set. In a second simulation of the same scores, %v", err)
	}
	return passed
}

func (c *strategyChecker) forgets() Result {
	_, err := c.simulate(c.randomScores(2))
	if err == nil {
		err = c.again()
	}
	if err != nil {
		return conclude(Fail, "Keep nothing in files, which could carry later dates to earlier ones. "+
			"After a simulation of other scores, %v", err)
	}
	return passed
}

func (c *strategyChecker) takesAwkwardDates() Result {
	scores := c.randomScores(3)
	for step, day := range scores {
		switch step % 6 {
		case 0: // as from a model that has collapsed
			scores[step] = day[:0]
		case 2:
			scores[step] = day[:1]
		case 4:
			for i := range day {
				day[i] = framework.Score{Symbol: day[i].Symbol}
			}
		}
	}
	if _, err := c.simulate(scores); err != nil {
		return conclude(Fail, "A date may have no scores, one score, or scores that are all 0 with no call. "+
			"It ended with: %v", err)
	}
	return passed
}

func (c *strategyChecker) holds() Result {
	if slices.ContainsFunc(c.first, func(d decided) bool { return len(d.weights) > 0 }) {
		return passed
	}
	return conclude(Warn, "It gave no weight on any of %d dates, so the other checks show little.", len(c.first))
}
