package experiment

import (
	"context"
	"fmt"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/judge/attribution"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
	"github.com/candlebench/candlebench/framework/trade/risk"
)

// sources is what a run's returns are attributed to.
type sources struct {
	// field is what the groups were made from.
	field  framework.Field
	groups attribution.Groups
	// factors is nil if there are none.
	factors *attribution.Factors
	// universeLedger is filled in when the universe is simulated.
	universeLedger *attribution.Ledger
}

// findSources reads the groups and the factors' returns.
func (t *trading) findSources(ctx context.Context, c *config.Config) error {
	if name := c.Report.Attribution.Group; name != "" {
		if err := t.findGroups(ctx, c, name); err != nil {
			return fmt.Errorf("report.attribution.group: %w", err)
		}
	} else if len(c.Features.Groups) > 0 {
		// Nobody asked for this split, so it must not stop the run.
		if err := t.findGroups(ctx, c, c.Features.Groups[0]); err != nil {
			t.warn("The return is not split by group: %v.", err)
		}
	}
	if err := t.findFactors(ctx, c); err != nil {
		return fmt.Errorf("report.attribution.factors: %w", err)
	}
	return nil
}

func (t *trading) findGroups(ctx context.Context, c *config.Config, name string) error {
	group, err := c.Features.Scope.Group(name)
	if err != nil {
		return framework.Inputf("%w", err)
	}
	formulas := named{{Name: name, Value: group}}
	engine, err := t.data.inputs.engine(ctx, formulas, true)
	if err != nil {
		return err
	}
	cells, err := engine.Values(ctx, finite(formulas)...)
	if err != nil {
		return err
	}
	field := framework.Field{Categories: engine.Categories(group), Values: engine.BySymbol(cells[0])}
	most := attribution.MostGroups(t.tested.Len())
	groups, few := attribution.NewGroups(strings.TrimPrefix(name, "$"), field, most)
	if !few {
		return framework.Inputf("%s has over %d values; set report.attribution.group to a coarser group", name, most)
	}
	t.sources.field, t.sources.groups = field, groups
	return nil
}

func (t *trading) findFactors(ctx context.Context, c *config.Config) (err error) {
	const leastDailyBars, enoughCover = 150, 0.9
	m, files := t.data.market, c.Report.Attribution.Factors
	if len(files) == 0 {
		return nil
	}
	if m.BarsPerYear < leastDailyBars {
		return framework.Inputf("they need daily or shorter bars, since a longer one's date does not say " +
			"when it closed; use daily prices, with strategy.rebalance: week or month")
	}
	tables := make([]framework.Returns, len(files))
	for i, file := range files {
		if tables[i], err = market.ReadReturns(ctx, file); err != nil {
			return err
		}
	}
	zone := c.Market.Zone()
	intraday := m.Intraday()
	var dates []framework.Time
	for _, time := range m.Calendar[t.tested.From:] {
		if intraday && zone != nil {
			time = time.Local(zone)
		}
		dates = append(dates, framework.Date(time.UTC().Date()))
	}
	t.sources.factors, err = attribution.Align(tables, dates)
	if err == nil && t.sources.factors.Cover() < enoughCover {
		t.warn("The factors' returns cover %.0f%% of the test, and say nothing of the rest; "+
			"give report.attribution.factors tables for all its dates.", 100*t.sources.factors.Cover())
	}
	return err
}

// watchedUniverse is the setup to make the universe like, so that its ledger is kept.
func (t *trading) watchedUniverse() portfolio.Setup {
	setup := t.setup
	t.sources.universeLedger = attribution.NewLedger(&setup, t.sources.groups)
	setup.Watch = t.sources.universeLedger.Watch
	return setup
}

// watch makes a model's simulation keep what its attribution needs. What it returns is for when that has run.
func (e *evaluator) watch(m *evaluated, setup *portfolio.Setup) (attribute func()) {
	if e.rival != "" { // Only the run's own strategy is attributed.
		return func() {}
	}
	ledger := attribution.NewLedger(setup, e.sources.groups)
	setup.Watch = ledger.Watch
	if e.config.Report.Attribution.Risk {
		forecaster := risk.New(e.market, e.sources.field)
		m.diagnostics.Risk = attribution.NewForecasts(func(step int, weights []framework.Weight) float64 {
			return forecaster.At(step).Variance(weights)
		})
		setup.Watch = func(span *portfolio.Span) {
			ledger.Watch(span)
			m.diagnostics.Risk.Watch(span)
		}
	}
	return func() {
		var a *result.Attribution
		a, m.diagnostics.Parts = attribution.Split(ledger, e.sources.universeLedger, m.account.Account)
		if e.sources.factors != nil {
			a.Factors, m.unfitted = e.sources.factors.Regress(m.account.Account, ledger)
		}
		if m.diagnostics.Risk != nil {
			a.Risk = m.diagnostics.Risk.Measure(e.market.BarsPerYear)
		}
		m.summary.Attribution = a
	}
}

// qualifyVerdict says so if the factors may explain the profit that the verdict found.
func qualifyVerdict(s *result.Summary) {
	model, found := s.Models.Get(s.Verdict.Model)
	if !found || s.Verdict.Level != result.Edge && s.Verdict.Level != result.Flattered {
		return
	}
	if doubt := attribution.Doubt(model.Attribution.Factors); doubt != "" {
		s.Verdict.Headline += " The factors may explain its profit."
		s.Verdict.Detail += " " + doubt
	}
}
