package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// This file trades the config's other strategies, its rivals, on the same scores as its own.

func withStrategy(c *config.Config, strategy config.Part[portfolio.Limits]) *config.Config {
	other := *c
	other.Strategy = strategy
	other.Report.Beside = nil
	return &other
}

// checkTrading refuses any strategy of the config's that the market has no data for.
func (d *Data) checkTrading(ctx context.Context, tested dataset.Range) error {
	t, err := newTrading(ctx, d, d.config, tested)
	if err == nil {
		err = t.findSources(ctx, d.config)
	}
	if err != nil {
		return err
	}
	_, rivals := d.config.Rivals()
	for _, rival := range rivals {
		if _, err := t.under(ctx, withStrategy(d.config, rival.Value), nil); err != nil {
			return fmt.Errorf("strategies.%s: %w", rival.Name, err)
		}
	}
	return nil
}

// evaluateRivals gives each rival's account of each model. It adds to the run's caveats those that only they have.
func (e *evaluator) evaluateRivals(ctx context.Context, shared []string) (all []*evaluated, caveats []string, _ error) {
	caveats = shared
	_, rivals := e.config.Rivals()
	for _, rival := range rivals {
		e.Observer.Stage("Simulating " + rival.Name)
		by, err := e.under(ctx, withStrategy(e.config, rival.Value), nil)
		var models []*evaluated
		var flattering []string
		if err == nil {
			by.rival = rival.Name
			models, flattering, err = by.evaluateAll(ctx)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("strategies.%s: %w", rival.Name, err)
		}
		for _, caveat := range flattering {
			if !slices.Contains(shared, caveat) {
				caveats = append(caveats, "Under "+rival.Name+": "+caveat)
			}
		}
		for _, m := range models { // They are large, and have been used.
			m.account.DropTrades()
			m.by.traded, m.by.tradedBars, m.by.trustedBars = nil, nil, nil
		}
		all = append(all, models...)
	}
	return all, caveats, nil
}

// gatherStrategies lists the accounts of each model together, with the run's own strategy first.
func (e *evaluator) gatherStrategies(run *Result, models, rivals []*evaluated) {
	if len(rivals) == 0 {
		return
	}
	own, _ := e.config.Rivals()
	all := slices.Concat(models, rivals)
	for i := range models {
		for at := i; at < len(all); at += len(models) {
			m := all[at]
			name := cmp.Or(m.by.rival, own)
			if m.by.rival == "" && m.Choices != nil && m.Choices[0].Strategy != nil {
				name += " (searched)"
			}
			run.Summary.Strategies = append(run.Summary.Strategies, result.Strategy{
				Model:     m.Name,
				Name:      name,
				Use:       m.by.config.Strategy.Use,
				Own:       m.by.rival == "",
				Portfolio: m.summary.Portfolio,
				Evidence:  m.summary.Evidence,
			})
			run.StrategyAccounts = append(run.StrategyAccounts, m.account.Account)
		}
	}
}
