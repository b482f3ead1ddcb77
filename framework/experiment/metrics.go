package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// This file measures a search's trials on a fold's validation part.

const maxRehearsals = 20_000

// rehearsals is what is needed to trade trials on the validation parts.
type rehearsals struct {
	// setups has each trial's strategy and costs.
	setups map[*model][]portfolio.Setup
	// markets has, for each fold, the market that ends with its validation part.
	markets []*framework.Market
}

// prepareRehearsals refuses a search that is too large, or that the data does not allow, before anything is fitted.
func (p *predictor) prepareRehearsals(ctx context.Context, searched []*model) error {
	traded := slices.DeleteFunc(slices.Clone(searched), func(m *model) bool {
		return m.config.Search.Metric != config.BySharpe
	})
	count := 0
	for _, m := range traded {
		count += len(p.Folds) * len(m.config.Search.Candidates)
	}
	if count > maxRehearsals {
		return framework.Inputf("folds and trials multiply to %d simulations, and the limit is %d; "+
			"list fewer values, or lengthen split.test", count, maxRehearsals)
	}
	for _, m := range searched {
		if err := p.checkValidationScores(m); err != nil {
			return err
		}
	}
	if len(traded) == 0 {
		return nil
	}
	for _, f := range p.Folds {
		if f.Validation.Len() < 2 {
			return framework.Inputf("the validation part before %v is too short to trade; "+
				"raise split.validation, or move split.test_from later", f.Start)
		}
		p.rehearsals.markets = append(p.rehearsals.markets, marketBefore(p.market, f.Validation.To))
	}
	span := p.Tested
	span.From = p.Folds[0].Validation.From
	t, err := newTrading(ctx, p.Data, p.config, span)
	p.rehearsals.setups = map[*model][]portfolio.Setup{}
	for _, m := range traded {
		if err == nil {
			p.rehearsals.setups[m], err = p.trialSetups(ctx, t, m)
		}
	}
	if err != nil {
		return fmt.Errorf("a search by sharpe trades from %v: %w", p.market.Calendar[span.From], err)
	}
	return nil
}

func (p *predictor) trialSetups(ctx context.Context, t *trading, m *model) (setups []portfolio.Setup, _ error) {
	// Trials that read the same formulas share their values.
	inputs := map[string]framework.Named[framework.Field]{}
	for _, design := range m.config.Search.Candidates {
		choice := Choice{t.tested.From, p.labelOf(design).Horizon, design.Strategy}
		trial, err := t.under(ctx, p.config, []Choice{choice})
		if err != nil {
			return nil, fmt.Errorf("%s, in the trial %v: %w", m.Name, design, err)
		}
		var key string
		for _, entry := range trial.read {
			key += fmt.Sprint(entry.Name, entry.Value.ID())
		}
		if inputs[key] == nil {
			inputs[key] = trial.setup.Inputs
		}
		trial.setup.Inputs = inputs[key]
		setups = append(setups, trial.setup)
	}
	return setups, nil
}

// checkValidationScores refuses a search that rests on a file with scores for under half of a validation part.
func (p *predictor) checkValidationScores(m *model) error {
	for _, source := range append([]*model{m}, m.members...) {
		for fold := 0; source.config.Outside() && fold < len(p.Folds); fold++ {
			steps := p.Folds[fold].Validation
			scored := p.scoredSteps(source.Test.Within(p.grid.Rows(steps)))
			if 2*scored.Len() < steps.Len() {
				period := p.period(steps)
				return framework.Inputf("the search of %s needs scores from %v to %v, a validation part, "+
					"and models.%s has too few; move split.test_from later, or lower split.validation",
					m.Name, period[0], period[1], source.Name)
			}
		}
	}
	return nil
}

// try measures every trial that has some validation scores. Those that collapsed to one score are left with no value,
// since they must not win by being small.
func (p *predictor) try(ctx context.Context, m *model, fold, fit int, scores signal.Column) {
	// A rule may mean to say the same of every symbol, and then its strategies still differ.
	byRule := m.Outside || m.config.Info.Unthresholded
	traded := m.config.Search.Metric == config.BySharpe
	if scores.Count() == 0 || scores.Constant() && (!byRule || !traded) {
		return
	}
	if !traded {
		m.trials[fold][fit].Estimate = p.metric(m, &p.Folds[fold], scores)
		return
	}
	byStep := p.validationCalls(m, &p.Folds[fold], scores)
	trials := m.sharing(fit)
	parallel.Each(len(trials), func(i int) {
		c := &m.trials[fold][trials[i]]
		setup := p.rehearsals.setups[m][trials[i]]
		setup.Market = p.rehearsals.markets[fold]
		setup.First = p.Folds[fold].Validation.From
		setup.Scores = byStep
		setup.Listed = p.fromFile(&m.ModelScores) && !m.Ensemble
		setup.Neutral = m.Output.Neutral()
		setup.Spacing = p.spacing(&setup, &m.ModelScores, scores)
		account, err := portfolio.Simulate(ctx, setup)
		switch {
		case err != nil:
			c.err = fmt.Errorf("trading the validation part before %v: %w", p.Folds[fold].Start, err)
		case !account.Ruined || account.Additive:
			c.Estimate = stats.SharpeEstimate(account.Excess(), setup.First+1, p.market.BarsPerYear)
		}
	})
}

// validationCut is the config's threshold. One that keeps a share is set by the same scores.
func (p *predictor) validationCut(m *model, scores signal.Column) signal.Cut {
	switch t := p.config.Threshold; {
	case m.config.Info.Unthresholded:
		return signal.Cut{}
	case t.Keep != nil:
		return signal.Keep(scores, m.Output, *t.Keep)
	default:
		return signal.Cut{Alpha: *t.Alpha}
	}
}

// validationCalls arranges scores by the steps of the validation part.
func (p *predictor) validationCalls(m *model, f *Fold, scores signal.Column) [][]framework.Score {
	cut := p.validationCut(m, scores)
	byStep := make([][]framework.Score, f.Validation.Len())
	for row, score := range scores.All {
		step := int(p.grid.Steps[row]) - f.Validation.From
		byStep[step] = append(byStep[step], framework.Score{
			Symbol: int(p.grid.Symbols[row]),
			Value:  score - m.Output.Neutral(),
			Call:   cut.Call(score, m.Output),
		})
	}
	if !p.fromFile(&m.ModelScores) {
		p.markUnscored(byStep, f.Validation.From)
	}
	return byStep
}

// metric sets scores against the config's own label, whatever the trial learned.
func (p *predictor) metric(m *model, f *Fold, scores signal.Column) stats.Estimate {
	known := p.targets.KnownWithin(f.Validation)
	scores.Scores = slices.Clone(scores.Scores)
	for row := range scores.All {
		if !known(row) {
			scores.Scores[row-scores.Rows.From] = math.NaN()
		}
	}
	outcomes := join(p.grid, p.labels, scores, m.Output, f.Boundary)
	outcomes.FlatIsZero = true
	switch m.config.Search.Metric {
	case "accuracy":
		return outcomes.Accuracy()
	case "rank_ic":
		return outcomes.RankIC()
	case "ic":
		ic, _ := outcomes.IC()
		return ic
	case "icir":
		_, icir := outcomes.IC()
		return icir
	case "auc":
		return outcomes.AUC()
	}
	// At the label's timing, since the fold was purged for no other.
	cut := p.validationCut(m, scores)
	var earned []float64
	var steps []int32
	for row, score := range scores.All {
		if side := cut.Call(score, m.Output); side != 0 {
			earned = append(earned, 1e4*float64(side)*p.labels.Returns[row])
			steps = append(steps, p.grid.Steps[row])
		}
	}
	return stats.Mean(earned, steps, p.labels.Horizon)
}
