package experiment

import (
	"context"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/judge/live"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/learn/split"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/frozen"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Signals is a model's calls, ready to simulate.
type Signals struct {
	portfolio.Setup
	Output   framework.Output
	Warnings []string
	// Device and DeviceReason are as in a run's summary.
	Device, DeviceReason string
	// Refit says why models were fitted, or is empty if none was.
	Refit string
	// ModelID is the same for the same recipe and fits.
	ModelID string

	data *Data
	// One of these is where the calls came from.
	scores *Scores
	file   *frozen.File
}

// Signals runs a config as far as its last model's calls.
func (d *Data) Signals(ctx context.Context) (Signals, error) {
	if err := d.checkUnsealed(); err != nil {
		return Signals{}, err
	}
	s, err := d.predictSignals(ctx)
	if err == nil && d.config.Trains() {
		s.Refit = d.explainRefit(ctx, s.scores)
	}
	return s, err
}

func (d *Data) checkUnsealed() error {
	if seal := d.inputs.sealing.closed; seal != nil {
		return framework.Inputf("orders need the latest bar, and %s", describeSeal(seal))
	}
	return nil
}

func (d *Data) predictSignals(ctx context.Context) (Signals, error) {
	if d.config.Threshold.From == signal.FromTest {
		return Signals{}, framework.Inputf("threshold.from: test uses scores that have not happened yet, " +
			"so it cannot be traded; use validation, train or cv")
	}
	splitter, _ := d.splitter()
	if _, recombines := splitter.(split.Recombiner); recombines {
		return Signals{}, split.ErrLaterData
	}
	scores, err := d.planAndPredict(ctx, Transfer{})
	if err != nil {
		return Signals{}, err
	}
	if err := result.Failure(scores.Failed); err != nil {
		return Signals{}, err
	}
	s, err := d.signalsOf(ctx, scores)
	s.scores = scores
	recipe := d.lastRecipe(scores).Recipe()
	var states []uint64
	for _, m := range scores.Models {
		for _, state := range m.LastStates {
			states = append(states, hashOf(state))
		}
	}
	s.ModelID = hashText(recipe, states)[:16]
	return s, err
}

// signalsOf follows the last model.
func (d *Data) signalsOf(ctx context.Context, scores *Scores) (Signals, error) {
	trading, err := newTrading(ctx, d, d.config, scores.Tested)
	if err != nil {
		return Signals{}, err
	}
	log := newRunLog(d.Observer, scores.Warnings)
	trading.warnOfCuts(log, d.config, scores)
	log.warnAll(trading.warnings)
	last := scores.Models[len(scores.Models)-1]
	if last.Choices != nil {
		if err := trading.follow(ctx, d.config, last.Choices); err != nil {
			return Signals{}, err
		}
	}
	return Signals{
		Setup:        trading.simulationOf(last, scores.Folds),
		Output:       last.Output,
		Warnings:     appendNew(log.warnings, d.inputs.found().Warnings...),
		Device:       d.placement.device(),
		DeviceReason: d.placement.reason,
		data:         d,
	}, nil
}

// Config is the one that gave the calls.
func (s *Signals) Config() *config.Config { return s.data.config }

// Frozen is the model that gave the calls.
func (s *Signals) Frozen(ctx context.Context) (_ *frozen.File, err error) {
	if s.file == nil {
		s.file, err = s.data.freeze(ctx, s)
	}
	return s.file, err
}

// Readings sums up the score, and each channel of the trained models, on the last date.
func (s *Signals) Readings(ctx context.Context, about frozen.About) (latest framework.Named[live.Reading], _ error) {
	c := s.data.config
	if s.scores != nil {
		c = s.data.lastRecipe(s.scores)
	}
	last := len(s.Market.Calendar) - 1
	recent, err := s.data.recentFor(ctx, c, last, about.Bars)
	if err != nil {
		return nil, err
	}
	readings := framework.Named[[]live.Reading]{{Name: scoreInput, Value: readScores(s.Scores, 1)}}
	for _, m := range trainedModels(c) {
		samples, err := recent.allSamples(ctx, m.Value.Harness.Features)
		if err != nil {
			return nil, err
		}
		readings = recent.readChannels(readings, samples, 1)
	}
	for _, input := range readings {
		if len(input.Value) > 0 {
			latest.Add(input.Name, input.Value[0])
		}
	}
	return latest, nil
}
