package experiment

import (
	"fmt"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/result"
)

// model is one source of scores while they are being made: trained here, read from a file, or an ensemble of others.
type model struct {
	ModelScores
	config config.Model
	// gpu is empty for a model that runs on the CPU.
	gpu     string
	members []*model
	// searched has the fits of each fold's chosen trial.
	searched [][]framework.Fitted
	// trials has how each candidate did, by fold.
	trials [][]candidate
	// given has, for a model that is not trained, all the scores of each fold's design.
	given []signal.Column
	// trainRight of trainCount training examples were classified rightly.
	trainRight, trainCount int
	err                    error
}

func (m *model) trained() bool { return !m.Ensemble && !m.Outside }

// design is the one that a fold uses.
func (m *model) design(fold int) config.Design {
	if trial := m.Folds[fold].Trial; trial != nil {
		return m.config.Search.Candidates[*trial]
	}
	return m.config.Design()
}

// recordError fails the model, unless the error is nil. The first error is kept.
func (m *model) recordError(err error) {
	if m.err == nil {
		m.err = err
	}
}

func (p *predictor) listModels() error {
	for _, entry := range p.config.Models {
		m := p.addModel(entry.Name, entry.Value.Use, entry.Value.Output())
		m.config = entry.Value
		m.gpu = p.placement.gpus[entry.Name]
		if m.config.Broken != nil {
			m.recordError(fmt.Errorf("before its first fold: %w", m.config.Broken))
		}
	}
	if p.config.Ensemble == nil {
		return nil
	}
	return p.addEnsemble(*p.config.Ensemble)
}

func (p *predictor) addModel(name, use string, output framework.Output) *model {
	m := &model{searched: make([][]framework.Fitted, len(p.Folds))}
	m.Name = name
	m.Use = use
	m.Output = output
	m.Cuts = make([]signal.Cut, p.Tested.Len())
	m.Folds = make([]result.ModelFold, len(p.Folds))
	m.Test, m.Outside = p.Outside[name]
	m.Barless = p.Barless[name]
	if m.Outside {
		m.given = slices.Repeat([]signal.Column{m.Test}, len(p.Folds))
	} else {
		m.Test = signal.NewColumn(p.grid.Rows(p.Tested))
	}
	p.models = append(p.models, m)
	return m
}

func (p *predictor) addEnsemble(settings config.Part[config.Members]) (err error) {
	p.ensemble, err = signal.Ensembles.New(settings.Use, settings.Params)
	if err != nil {
		return err
	}
	var members []*model
	for _, name := range settings.Harness.Of {
		at := slices.IndexFunc(p.models, func(m *model) bool { return m.Name == name })
		members = append(members, p.models[at])
	}
	m := p.addModel(config.EnsembleName, settings.Use, p.ensemble.Output(members[0].Output))
	m.members = members
	m.Ensemble = true
	m.config.Search = settings.Harness.Search
	m.Outside = slices.ContainsFunc(members, func(member *model) bool { return member.Outside })
	return nil
}

// working returns the models that have not failed. An ensemble fails with any of its members.
func (p *predictor) working() []*model {
	var working []*model
	for _, m := range p.models {
		for _, member := range m.members {
			if member.err != nil {
				m.recordError(fmt.Errorf("its member %s failed", member.Name))
			}
		}
		if m.err == nil {
			working = append(working, m)
		}
	}
	return working
}

// finish gives a model's scores. An ensemble's size and times are those of its members together.
func (m *model) finish() *ModelScores {
	scores := m.ModelScores
	scores.TrainAccuracy = stats.Ratio(m.trainRight, m.trainCount)
	if m.given != nil {
		scores.Untrained = &m.given[len(m.given)-1]
	}
	for _, member := range m.members {
		scores.Parameters += member.Parameters
		scores.Seconds.Fit += member.Seconds.Fit
		scores.Seconds.Predict += member.Seconds.Predict
	}
	return &scores
}
