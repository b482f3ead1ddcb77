package experiment

import (
	"context"
	"fmt"
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/config"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/result/record"
)

// named is formulas, each under the words with which a message about it begins.
type named = framework.Named[formula.Formula]

// inputs reads the user's columns that a market's formulas need, and keeps them.
type inputs struct {
	settings market.Settings
	market   *framework.Market
	sealing  sealing
	// scratch and memo are for its engines. lasting is nil, or holds what is never freed.
	scratch  large.Scratch
	memo     framework.Memo
	lasting  *large.Arena
	observer Observer
	// expected are the config's other formulas, whose fields are read along with the first that is wanted.
	expected named

	lock sync.Mutex
	read market.Fields
	// doubts are what has been said of formulas, without their names.
	doubts []string
	// latest has all that has been read.
	latest *formula.Engine
}

func newInputs(c *config.Config, m *framework.Market, observer Observer) *inputs {
	var all named
	for _, model := range c.Models {
		all = append(all, withPrefix("models."+model.Name+": ", model.Value.Inputs())...)
	}
	if c.Target != nil {
		all.Add("label", c.Target.Value)
	}
	in := &inputs{settings: c.Market, market: m, observer: observer, expected: all}
	in.read.Hindsight = map[string]string{}
	return in
}

// engine returns one that can compute the formulas. They may be text only if that is allowed.
func (in *inputs) engine(ctx context.Context, formulas named, allowText bool) (*formula.Engine, error) {
	in.lock.Lock()
	defer in.lock.Unlock()
	if err := in.readFields(ctx, formulas); err != nil {
		return nil, err
	}
	if in.latest == nil {
		in.latest = formula.NewEngine(in.market, in.read.ByName)
		in.latest.Scratch, in.latest.Memo = in.scratch, in.memo
	}
	warnings, err := in.latest.Check(formulas, allowText)
	for _, warning := range warnings {
		// One formula may be checked under several names.
		if !slices.Contains(in.doubts, warning.Value) {
			in.doubts = append(in.doubts, warning.Value)
			in.warn([]string{warning.Name + " " + warning.Value})
		}
	}
	return in.latest, err
}

func (in *inputs) readFields(ctx context.Context, formulas named) error {
	isRead := func(name string) bool { return in.read.ByName[name].Values != nil }
	wanted := slices.DeleteFunc(formula.Fields(formulas.Values()...), isRead)
	if len(wanted) == 0 {
		return nil
	}
	readers := slices.Concat(formulas, in.expected)
	names := slices.DeleteFunc(formula.Fields(readers.Values()...), isRead)
	fields, err := market.ReadFields(ctx, in.settings, in.market, names)
	if err != nil {
		return explainUnknown(err, readers)
	}
	// An engine that is in use keeps the map that it has.
	maps.Copy(fields.ByName, in.read.ByName)
	in.read.ByName = fields.ByName
	in.read.Caveats = appendNew(in.read.Caveats, fields.Caveats...)
	hindsight := maps.Clone(in.read.Hindsight)
	maps.Copy(hindsight, fields.Hindsight)
	in.read.Hindsight = hindsight
	in.warn(fields.Warnings)
	in.latest = nil
	return nil
}

func (in *inputs) warn(warnings []string) {
	for _, warning := range warnings {
		if !slices.Contains(in.read.Warnings, warning) {
			in.read.Warnings = append(in.read.Warnings, warning)
			in.observer.Warn(warning)
		}
	}
}

// found is what has been learned of the columns so far.
func (in *inputs) found() market.Fields {
	in.lock.Lock()
	defer in.lock.Unlock()
	return in.read
}

// filter takes the bars for which market.where is not true out of the universe. It comes before any other use.
func (in *inputs) filter(ctx context.Context, where formula.Formula) error {
	engine, err := in.engine(ctx, named{{Name: "market.where", Value: where}}, false)
	if err != nil {
		return err
	}
	values, err := engine.Values(ctx, where)
	if err != nil {
		return err
	}
	left := 0
	for symbol, series := range in.market.Series {
		for i := range series.Bars {
			bar := &series.Bars[i]
			bar.Excluded = bar.Excluded || !(math.Abs(values[0][engine.Cell(symbol, i)]) > 0)
			if !bar.Excluded {
				left++
			}
		}
	}
	in.latest = nil // It knows the universe as it was.
	if left == 0 {
		return framework.Inputf("market.where is true for no bar of the universe; loosen it, or check its values "+
			"with bt features: %s", in.settings.Where)
	}
	return nil
}

// LoadMarket reads a config's market up to any seal in the record, which may be nil. Its universe is as market.where
// leaves it.
func LoadMarket(ctx context.Context, c *config.Config, r *record.Record) (*framework.Market, market.Report, error) {
	in, report, err := loadMarket(ctx, c, Env{Record: r, Observer: unobserved{}})
	if err != nil {
		return nil, report, err
	}
	report.Warnings = append(report.Warnings, in.read.Warnings...)
	return in.market, report, nil
}

func loadMarket(ctx context.Context, c *config.Config, env Env) (*inputs, market.Report, error) {
	loaded, report, sealing, err := loadUnsealed(ctx, c, env.Record, env.Memo)
	if err != nil {
		return nil, report, err
	}
	report.Warnings = appendNew(report.Warnings, sealing.warning())
	for _, warning := range report.Warnings {
		env.Observer.Warn(warning)
	}
	in := newInputs(c, loaded, env.Observer)
	in.scratch, in.memo = env.scratchFor(loaded), env.Memo
	if env.OneRun && in.scratch.Takes(int64(loaded.Bars())) {
		in.lasting = in.scratch.NewArena()
		moveBars(in.lasting, loaded)
		debug.FreeOSMemory()
	}
	in.sealing = sealing
	if c.Where != nil {
		err = in.filter(ctx, *c.Where)
	}
	return in, report, err
}

func withPrefix(prefix string, formulas named) (renamed named) {
	for _, entry := range formulas {
		renamed.Add(prefix+entry.Name, entry.Value)
	}
	return renamed
}

// finite makes each formula's infinities missing.
func finite(formulas named) (changed []formula.Formula) {
	for _, entry := range formulas {
		changed = append(changed, entry.Value.Then("IfMissing(x, NaN)"))
	}
	return changed
}

// engineOf refuses features that the market has no data for.
func (d *Data) engineOf(ctx context.Context, settings features.Settings) (*formula.Engine, features.Compiled, error) {
	compiled, err := settings.Compile()
	if err == nil {
		_, err = d.inputs.engine(ctx, withPrefix("features: ", compiled.All()), true)
	}
	if err != nil {
		return nil, compiled, err
	}
	engine, err := d.inputs.engine(ctx, withPrefix("features: ", compiled.Raw), false)
	return engine, compiled, err
}

// channelValues gives every channel but the prices, before scaling and NaN where missing, with a row for each row of
// the grid.
func (d *Data) channelValues(
	ctx context.Context, settings features.Settings,
) (names []string, values []float32, err error) {
	engine, compiled, err := d.engineOf(ctx, settings)
	if err != nil {
		return nil, nil, err
	}
	width := len(compiled.Raw)
	table := formula.Table{Width: width, Rows: d.grid.RowsOfCells()}
	arena := engine.Scratch.NewArena()
	d.freeLater(arena)
	table.Values, err = large.Try[float32](arena, d.grid.Len()*width)
	if err != nil {
		return nil, nil, err
	}
	return compiled.Raw.Names(), table.Values, engine.Fill(ctx, table, compiled.Raw.Values())
}

// byRow gives a formula's value in each row of the grid, NaN where it is missing or infinite. Its name begins any
// message. There are categories if it is text.
func (d *Data) byRow(ctx context.Context, name string, f formula.Formula) ([]float64, framework.Categories, error) {
	engine, err := d.inputs.engine(ctx, named{{Name: name, Value: f}}, true)
	if err != nil {
		return nil, nil, err
	}
	cells, err := engine.Values(ctx, finite(named{{Value: f}})...)
	if err != nil {
		return nil, nil, err
	}
	return d.grid.ByRow(engine, cells[0]), engine.Categories(f), nil
}

// usersFields lists the columns that some formulas read, whose dates cannot be checked.
func usersFields(formulas ...formula.Formula) []string {
	return slices.DeleteFunc(formula.Fields(formulas...), func(name string) bool { return name == framework.RawVWAP })
}

// hindsight says, for each of some formulas, how it knows which symbols will do well, or is empty.
func (d *Data) hindsight(ctx context.Context, formulas named) ([]string, error) {
	reasons := make([]string, len(formulas))
	if len(formulas) == 0 {
		return nil, nil
	}
	engine, err := d.inputs.engine(ctx, formulas, true)
	if err != nil {
		return nil, err
	}
	onLevels := make([]bool, len(formulas))
	if !d.market.AsTraded && len(d.market.Series) > 1 {
		onLevels, err = engine.DependOnLevels(ctx, formulas.Values())
		if err != nil {
			return nil, err
		}
	}
	foretelling := d.inputs.found().Hindsight
	for i, entry := range formulas {
		if onLevels[i] {
			reasons[i] = fmt.Sprintf("%s depends on the level of prices or volumes, and the files may be restated "+
				"for later splits, which makes future winners look cheap; "+
				"use ratios or $amount, or set market.as_traded if they are not restated", entry.Name)
		}
		for _, field := range formula.Fields(entry.Value) {
			if why := foretelling[field]; why != "" {
				reasons[i] = fmt.Sprintf("%s reads $%s, and %s", entry.Name, field, why)
			}
		}
	}
	return reasons, nil
}

// scoreFormulas computes the models that are formulas, together so that they share their parts.
func (d *Data) scoreFormulas(ctx context.Context) error {
	var names []string
	var formulas named
	for _, m := range d.config.Models {
		if m.Value.Score != nil {
			names = append(names, m.Name)
			formulas.Add("models."+m.Name+".score", *m.Value.Score)
		}
	}
	d.formulaScores = map[string]signal.Column{}
	if len(names) == 0 {
		return nil
	}
	engine, err := d.inputs.engine(ctx, formulas, false)
	if err != nil {
		return err
	}
	cells, err := engine.Values(ctx, finite(formulas)...)
	if err != nil {
		return err
	}
	for i, name := range names {
		scores := signal.Column{Rows: dataset.Range{To: d.grid.Len()}, Scores: d.grid.ByRow(engine, cells[i])}
		if d.scoredSteps(scores).Len() == 0 {
			return framework.Inputf("%s is missing for every bar of the universe; "+
				"shorten its windows, or look at its parts with bt features", formulas[i].Name)
		}
		d.formulaScores[name] = scores
	}
	return nil
}
