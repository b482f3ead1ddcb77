package experiment

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/internal/parallel"
	"github.com/candlebench/candlebench/framework/judge/live"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/frozen"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Freeze keeps the config's last model as the backtest has it on the last bar.
func (d *Data) Freeze(ctx context.Context) (*frozen.File, error) {
	s, err := d.predictSignals(ctx)
	if err != nil {
		return nil, err
	}
	return s.Frozen(ctx)
}

// lastRecipe is the config as the last fold used it, and for later dates.
func (d *Data) lastRecipe(scores *Scores) *config.Config {
	c := *d.config
	c.Market.To, c.Inputs = nil, nil
	c.Strategies, c.Report = nil, config.Report{}
	c.Models = slices.Clone(c.Models)
	last := len(scores.Folds) - 1
	for i, m := range c.Models {
		if m.Value.Search != nil {
			c.Models[i].Value = m.Value.With(m.Value.Search.Candidates[*scores.Model(m.Name).Folds[last].Trial])
		}
	}
	if c.Ensemble != nil {
		c.Ensemble = new(*c.Ensemble)
		c.Ensemble.Harness.Search = nil
	}
	if choices := scores.Models[len(scores.Models)-1].Choices; choices != nil && choices[last].Strategy != nil {
		c.Strategy = *choices[last].Strategy
	}
	return &c
}

func (d *Data) freeze(ctx context.Context, s *Signals) (*frozen.File, error) {
	d.Observer.Stage("Freezing")
	c := d.lastRecipe(s.scores)
	followed := s.scores.Models[len(s.scores.Models)-1]
	lastFold := len(s.scores.Folds) - 1
	lastStep := len(d.market.Calendar) - 1
	if followed.Folds[lastFold].Collapsed {
		return nil, framework.Inputf("%s collapsed to one score in its last fold, so it would never trade; "+
			"give it more data, or a lower learning rate", followed.Name)
	}
	setup := s.At(lastStep)
	f := &frozen.File{About: frozen.About{
		Format:   frozen.Format,
		ID:       s.ModelID,
		Name:     followed.Name,
		Frozen:   time.Now().Truncate(time.Second),
		Inputs:   *d.hashInputs(ctx, c, s.scores.Models),
		Data:     result.DataOf(d.market).Period,
		TestFrom: d.market.Calendar[s.First],
		FitFrom:  s.scores.Folds[lastFold].Start,
	}}
	f.Pinned = maps.Clone(f.Inputs.Plugins)
	maps.DeleteFunc(f.Pinned, func(family, _ string) bool { return slices.Contains(d.BuiltIn, family) })
	f.Weights = followed.Folds[lastFold].Weights
	f.Foreseen = setup.Foreseen
	d.keepPast(f, s.scores)

	var err error
	f.Config, err = c.YAML()
	if err != nil {
		return nil, err
	}
	f.Bars, f.Endless, err = d.barsNeeded(ctx, c)
	if err != nil {
		return nil, err
	}
	readings := framework.Named[[]live.Reading]{{Name: scoreInput, Value: readScores(s.Scores, baselineDates)}}
	for _, m := range trainedModels(c) {
		samples, err := d.allSamples(ctx, m.Value.Harness.Features)
		if err != nil {
			return nil, err
		}
		member, err := d.freezeMember(ctx, m.Value, s.scores.Model(m.Name), samples)
		if err != nil {
			return nil, fmt.Errorf("models.%s: %w", m.Name, err)
		}
		f.Members = append(f.Members, member)
		readings = d.readChannels(readings, samples, baselineDates)
	}
	whole := s.Setup
	whole.Continues = true
	account, err := portfolio.Simulate(ctx, whole)
	if err != nil {
		return nil, err
	}
	f.StrategyBars = setup.Memory(account.ReadAccount)
	f.Baseline = live.NewBaseline(&whole, account, readings)
	return f, nil
}

// keepPast keeps the last model's scores and thresholds. Earlier scores than the test's are wanted only where they set
// the threshold.
func (d *Data) keepPast(f *frozen.File, scores *Scores) {
	m := scores.Models[len(scores.Models)-1]
	column, first := m.Test, scores.Tested.From
	if m.Untrained != nil {
		column = *m.Untrained
		if keepsEarlier(d.config, m.Name) {
			first = 0
		}
	}
	for _, series := range d.market.Series {
		f.Symbols = append(f.Symbols, series.Symbol)
	}
	fold := 0
	for step := first; step < scores.Tested.To; step++ {
		if step >= scores.Folds[fold].Test.To {
			fold++
		}
		date := frozen.Date{Time: d.market.Calendar[step]}
		if scores.Tested.Has(step) {
			cut := m.Cuts[step-scores.Tested.From]
			date.Cut = frozen.Cut{Alpha: cut.Alpha, Strict: cut.Strict}
			f.Cut = date.Cut
		}
		for row, score := range column.Within(d.grid.Rows(dataset.Range{From: step, To: step + 1})).All {
			if !m.Folds[fold].Collapsed {
				date.Symbols = append(date.Symbols, d.grid.Symbols[row])
				date.Scores = append(date.Scores, score)
			}
		}
		f.Past = append(f.Past, date)
	}
}

// keepsEarlier reports whether a model's threshold is set on each date by its scores so far.
func keepsEarlier(c *config.Config, name string) bool {
	model, _ := c.Models.Get(name)
	untrained := slices.ContainsFunc(c.Sources(name), func(m config.Model) bool { return !m.Trained() })
	return untrained && !model.Info.Unthresholded && c.Threshold.Keep != nil
}

func (d *Data) freezeMember(
	ctx context.Context, model config.Model, fitted *ModelScores, samples dataset.Set,
) (frozen.Member, error) {
	const witnesses = 32
	member := frozen.Member{Name: fitted.Name, States: fitted.LastStates, Scaling: fitted.LastScaling}
	first := samples.GridRows[max(0, samples.Len()-witnesses)]
	member.Witness = isolate(samples.Within(dataset.Range{From: int(first), To: d.grid.Len()}))
	scores, err := d.scoreWith(ctx, model, member, member.States[:1], member.Witness)
	member.Scores = scores
	return member, err
}

// scoreWith gives the mean of some of a member's fits' scores. It always uses the CPU.
func (d *Data) scoreWith(
	ctx context.Context, model config.Model, member frozen.Member, states [][]byte, samples framework.Samples,
) ([]float64, error) {
	samples.Table = &framework.Table{Layout: samples.Layout, Values: samples.Values, Scaling: member.Scaling}
	var jobs []framework.ScoreJob
	for _, state := range states {
		jobs = append(jobs, framework.ScoreJob{Model: model.Ref(), State: state, Samples: samples})
	}
	var bySeed [][]float64
	for _, done := range d.Runner.Score(ctx, jobs, func(int, float64) {}) {
		if done.Err != nil {
			return nil, done.Err
		}
		bySeed = append(bySeed, done.Scores)
	}
	return meanOfSeeds(bySeed), nil
}

const (
	// scoreInput is what readings call the score. No channel can have that name.
	scoreInput = "(score)"
	// baselineDates show what is usual for an input.
	baselineDates = 500
)

// readScores reads up to some number of the last steps, if they have scores.
func readScores(byStep [][]framework.Score, steps int) (readings []live.Reading) {
	for _, scores := range byStep[max(0, len(byStep)-steps):] {
		var values []float64
		for _, score := range scores {
			values = append(values, score.Value)
		}
		if values != nil {
			readings = append(readings, live.Read(values))
		}
	}
	return readings
}

// readChannels adds the channels that have no readings yet, at the samples' latest bars, on the last steps.
func (d *Data) readChannels(
	readings framework.Named[[]live.Reading], samples dataset.Set, steps int,
) framework.Named[[]live.Reading] {
	end := len(d.market.Calendar)
	samples = samples.Within(d.grid.Rows(dataset.Range{From: max(0, end-steps), To: end}))
	byChannel := make([][]live.Reading, len(samples.Channels))
	parallel.Each(len(byChannel), func(channel int) {
		if _, read := readings.Get(samples.Channels[channel]); read {
			return
		}
		var values []float64
		for from, to := range samples.Dates {
			values = values[:0]
			for i := from; i < to; i++ {
				values = append(values, float64(samples.At(i, samples.Width()-len(byChannel)+channel)))
			}
			byChannel[channel] = append(byChannel[channel], live.Read(values))
		}
	})
	for channel, read := range byChannel {
		if read != nil {
			readings.Add(samples.Channels[channel], read)
		}
	}
	return readings
}

// cutOf is a frozen threshold.
func cutOf(c frozen.Cut) signal.Cut { return signal.Cut{Alpha: c.Alpha, Strict: c.Strict} }
