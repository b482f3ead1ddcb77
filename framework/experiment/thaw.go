package experiment

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/learn/split"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/result/frozen"
)

// thawing is the state of one call of Thaw.
type thawing struct {
	*Data
	file *frozen.File
	log  *runLog
	// fresh is the steps that are scored now. The frozen model has the scores of those before it, if of any.
	fresh dataset.Range
}

// Thaw gives a frozen model's calls up to the last bar of a market, and fits nothing. The config is the model's own.
func Thaw(ctx context.Context, f *frozen.File, c *config.Config, env Env) (Signals, error) {
	if env.Observer == nil {
		env.Observer = unobserved{}
	}
	if err := checkCode(ctx, f, c, env); err != nil {
		return Signals{}, err
	}
	d, err := read(ctx, c, env)
	if err != nil {
		return Signals{}, err
	}
	if err := d.checkUnsealed(); err != nil {
		return Signals{}, err
	}
	t := &thawing{Data: d, file: f, log: newRunLog(d.Observer, d.report.Warnings)}
	tested, err := t.placeOnCalendar()
	if err != nil {
		return Signals{}, err
	}
	d.Observer.Stage("Scoring")
	m, err := t.score(ctx, tested)
	if err != nil {
		return Signals{}, err
	}
	t.warnOfAge()
	s, err := d.signalsOf(ctx, &Scores{
		Folds:    []Fold{{Fold: split.Fold{Test: tested}}},
		Tested:   tested,
		Models:   []*ModelScores{m},
		Warnings: t.log.warnings,
	})
	s.file, s.ModelID = f, f.ID
	return s, err
}

func checkCode(ctx context.Context, f *frozen.File, c *config.Config, env Env) error {
	for _, m := range c.Models {
		if m.Value.Broken != nil {
			return fmt.Errorf("models.%s: %w", m.Name, m.Value.Broken)
		}
	}
	now := env.hashPlugins(ctx, slices.Collect(maps.Keys(f.Pinned)))
	for _, family := range slices.Sorted(maps.Keys(f.Pinned)) {
		if now[family] != f.Pinned[family] {
			return framework.Inputf("the code of plugin %s has changed since this model was frozen, "+
				"so its orders would not be those that were tested; restore that code, or run bt freeze again", family)
		}
	}
	return nil
}

// placeOnCalendar finds the steps to score, and those to simulate. The simulation starts where the backtest did if
// the data goes back so far. Otherwise it starts as early as there are scores, in step with the backtest's decisions.
func (t *thawing) placeOnCalendar() (tested dataset.Range, _ error) {
	f, calendar := t.file, t.market.Calendar
	if calendar[len(calendar)-1] < f.TestFrom {
		return tested, framework.Inputf("the data ends on %v, and the model is for dates from %v on; update it",
			calendar[len(calendar)-1], f.TestFrom)
	}
	afterFreezing := t.market.StepAt(f.Data[1] + 1)
	// The last frozen dates are scored again, since their bars may have been mended since. A file is all read again.
	const mostAgain = 20
	again := min(f.StrategyBars, mostAgain)
	if len(scoringFormulas(t.config)) == 0 && len(f.Members) == 0 {
		again = len(calendar)
	}
	t.fresh = dataset.Range{From: max(afterFreezing-again, t.market.StepAt(f.FitFrom)), To: len(calendar)}
	switch {
	case calendar[0] <= f.Data[0] || again == len(calendar):
	case f.Bars == 0:
		return tested, framework.Inputf("%s depends on every bar since %v, and the data starts on %v; "+
			"give the whole history", f.Endless, f.Data[0], calendar[0])
	default:
		t.fresh.From = min(max(t.fresh.From, f.Bars-1), len(calendar))
	}
	tested = dataset.Range{From: t.market.StepAt(f.TestFrom), To: len(calendar)}
	if t.fresh.From > afterFreezing { // Some dates have neither kind of score.
		tested.From = t.fresh.From
	}
	if calendar[0] <= f.TestFrom && t.fresh.From <= afterFreezing {
		return tested, nil
	}
	if every := int(t.config.Strategy.Harness.Rebalance); every > 1 {
		if afterFreezing == 0 {
			return tested, framework.Inputf("the strategy rebalances every %d bars, so it must count those since it "+
				"was frozen; give the bars from %v on", every, f.Data[1])
		}
		// The data's last frozen date is so many bars into the backtest.
		bars := t.pastAt(calendar[afterFreezing-1]) - t.pastAt(f.TestFrom)
		tested.From += ((afterFreezing-1-bars-tested.From)%every + every) % every
	}
	return tested, t.checkLength(tested)
}

// pastAt is the place of the first frozen date at or after a time.
func (t *thawing) pastAt(time framework.Time) int {
	at, _ := slices.BinarySearchFunc(t.file.Past, time, func(d frozen.Date, time framework.Time) int {
		return int(d.Time - time)
	})
	return at
}

func (t *thawing) checkLength(tested dataset.Range) error {
	f := t.file
	enough := f.Bars + f.StrategyBars
	if tested.Len() == 0 {
		return framework.Inputf("the data has %s, and the model needs %d; give at least that many",
			framework.Count(len(t.market.Calendar), "bar"), enough)
	}
	if tested.Len() < f.StrategyBars && t.market.Calendar[tested.From] > f.TestFrom {
		t.log.warn("The strategy remembers about %d bars, and the data lets it see %d, so its orders may differ "+
			"from the backtest's; give %d bars or more.", f.StrategyBars, tested.Len(), enough)
	}
	return nil
}

// score gives the followed model's scores and thresholds: those that were frozen, and then fresh ones.
func (t *thawing) score(ctx context.Context, tested dataset.Range) (*ModelScores, error) {
	f := t.file
	m := &ModelScores{
		Name:    f.Name,
		Test:    signal.NewColumn(dataset.Range{To: t.grid.Len()}),
		Cuts:    slices.Repeat([]signal.Cut{cutOf(f.Cut)}, tested.Len()),
		Folds:   make([]result.ModelFold, 1),
		Choices: []Choice{{Step: tested.From, Foreseen: f.Foreseen}},
		Outside: slices.ContainsFunc(t.config.Sources(f.Name), func(m config.Model) bool { return !m.Trained() }),
	}
	t.recall(m, tested)
	files, err := t.readOutsideScores(t.log)
	if err != nil {
		return nil, err
	}
	members, err := t.scoreMembers(ctx, files.Outside)
	if err != nil {
		return nil, err
	}
	m.Output, m.Barless = t.config.Sources(f.Name)[0].Output(), files.Barless[f.Name]
	fresh := members[f.Name]
	if settings := t.config.Ensemble; settings != nil {
		ensemble, err := signal.Ensembles.New(settings.Use, settings.Params)
		if err != nil {
			return nil, err
		}
		var columns []signal.Column
		for _, name := range settings.Harness.Of {
			columns = append(columns, members[name])
		}
		m.Ensemble, m.Output = true, ensemble.Output(m.Output)
		fresh = ensemble.Combine(columns, t.grid.Steps, f.Weights)
	}
	copy(m.Test.Within(fresh.Rows).Scores, fresh.Scores)
	if keepsEarlier(t.config, f.Name) && t.fresh.Len() > 0 {
		t.keepEarlier(m, tested)
	}
	return m, nil
}

// recall places the frozen scores and thresholds on today's grid.
func (t *thawing) recall(m *ModelScores, tested dataset.Range) {
	today := map[string]int{}
	for symbol, series := range t.market.Series {
		today[series.Symbol] = symbol + 1
	}
	// Both lists are in order of name, as are a date's rows.
	symbols := make([]int32, len(t.file.Symbols))
	shared := 0
	for i, name := range t.file.Symbols {
		symbols[i] = int32(today[name] - 1)
		shared += min(1, today[name])
	}
	if 2*shared < len(t.market.Series) {
		t.log.warn("Only %d of the market's %s were in the backtest, which so says little of them.",
			shared, framework.Count(len(t.market.Series), "symbol"))
	}
	for _, date := range t.file.Past {
		step, found := slices.BinarySearch(t.market.Calendar, date.Time)
		if !found || step < tested.From {
			continue
		}
		m.Cuts[step-tested.From] = cutOf(date.Cut)
		rows := t.grid.Rows(dataset.Range{From: step, To: step + 1})
		row := rows.From
		for i, symbol := range date.Symbols {
			for row < rows.To && t.grid.Symbols[row] < symbols[symbol] {
				row++
			}
			if row < rows.To && t.grid.Symbols[row] == symbols[symbol] {
				m.Test.Scores[row] = date.Scores[i]
			}
		}
	}
}

// scoreMembers gives each model's fresh scores. Those of files have been read.
func (t *thawing) scoreMembers(ctx context.Context, files map[string]signal.Column) (map[string]signal.Column, error) {
	rows := t.grid.Rows(t.fresh)
	recent, err := t.recentFor(ctx, t.config, min(t.fresh.From, t.fresh.To-1), t.file.Bars)
	if err != nil {
		return nil, err
	}
	// The recent grid's rows are the last of the whole one's.
	recentRows := dataset.Range{From: recent.grid.Len() - rows.Len(), To: recent.grid.Len()}
	if err := recent.scoreFormulas(ctx); err != nil {
		return nil, err
	}
	scores := map[string]signal.Column{}
	for name, column := range files {
		scores[name] = column.Within(rows)
	}
	for name, column := range recent.formulaScores {
		scores[name] = signal.Column{Rows: rows, Scores: column.Within(recentRows).Scores}
	}
	sets := map[string]dataset.Set{}
	for _, member := range t.file.Members {
		model, _ := t.config.Models.Get(member.Name)
		key := settingsKey(model.Harness.Features)
		if _, made := sets[key]; !made {
			all, err := recent.allSamples(ctx, model.Harness.Features)
			if err != nil {
				return nil, err
			}
			sets[key] = all.Within(recentRows)
		}
		column := signal.NewColumn(recentRows)
		if err := t.scoreMember(ctx, model, member, sets[key], column); err != nil {
			return nil, fmt.Errorf("models.%s: %w", member.Name, err)
		}
		scores[member.Name] = signal.Column{Rows: rows, Scores: column.Scores}
	}
	return scores, nil
}

func (t *thawing) scoreMember(
	ctx context.Context, model config.Model, member frozen.Member, samples dataset.Set, into signal.Column,
) error {
	again, err := t.scoreWith(ctx, model, member, member.States[:1], member.Witness)
	if err != nil {
		return err
	}
	size := max(slices.Max(member.Scores), -slices.Min(member.Scores))
	// Another processor rounds in another way.
	if !slices.EqualFunc(again, member.Scores, func(a, b float64) bool { return math.Abs(a-b) <= 1e-3*size }) {
		return framework.Inputf("it no longer scores as it did when it was frozen, so a library or a file that it " +
			"loads has changed; restore that, or run bt freeze again")
	}
	if samples.Len() == 0 {
		return nil
	}
	scores, err := t.scoreWith(ctx, model, member, member.States, numberedAs(member.Witness, samples.Samples))
	if err == nil {
		into.Set(samples.GridRows, scores)
	}
	return err
}

// numberedAs gives symbols and categories the numbers that they had in training, which a shorter download changes.
func numberedAs(trained, samples framework.Samples) framework.Samples {
	samples.Symbols, samples.Names = renumber(samples.Symbols, samples.Names, trained.Names)
	samples.Extras = slices.Clone(samples.Extras)
	for i := range samples.Extras {
		if extra := &samples.Extras[i]; extra.Categories != nil {
			extra.Values, extra.Categories = renumber(extra.Values, extra.Categories, trained.Extras[i].Categories)
		}
	}
	return samples
}

// renumber makes numbers that stand for texts into places in another list, to which any new texts are added.
func renumber[T int32 | float64](numbers []T, texts, known []string) ([]T, []string) {
	known = slices.Clone(known)
	places := map[string]int{}
	for place, text := range known {
		places[text] = place
	}
	numbers = slices.Clone(numbers)
	for i, number := range numbers {
		if math.IsNaN(float64(number)) {
			continue
		}
		text := texts[int(number)]
		if _, has := places[text]; !has {
			places[text] = len(known)
			known = append(known, text)
		}
		numbers[i] = T(places[text])
	}
	return numbers, known
}

// keepEarlier sets each fresh date's threshold from all the scores before it.
func (t *thawing) keepEarlier(m *ModelScores, tested dataset.Range) {
	var periods []signal.Column
	for _, date := range t.file.Past[:t.pastAt(t.market.Calendar[t.fresh.From])] {
		periods = append(periods, signal.Column{Scores: date.Scores})
	}
	for step := t.fresh.From; step < t.fresh.To; step++ {
		periods = append(periods, m.Test.Within(t.grid.Rows(dataset.Range{From: step, To: step + 1})))
	}
	cuts := signal.KeepEarlier(periods, m.Output, *t.config.Threshold.Keep)
	steps := min(t.fresh.Len(), tested.Len())
	copy(m.Cuts[len(m.Cuts)-steps:], cuts[len(cuts)-steps:])
}

// warnOfAge says when the backtest would have other models by now.
func (t *thawing) warnOfAge() {
	splitter, _ := t.splitter()
	if refitter, refits := splitter.(split.Refitter); refits && len(t.file.Members) > 0 {
		if next := refitter.Next(t.market, t.file.FitFrom); next <= t.market.Calendar[len(t.market.Calendar)-1] {
			t.log.warn("The backtest refits on %v, and this model is from before; run bt freeze again to follow it.",
				next)
		}
	}
}
