package config

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/candle"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/learn/split"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Registry is the parts that a config may use, besides those of the framework itself.
type Registry struct {
	Strategies part.Set[framework.Strategy]
	Costs      part.Set[framework.CostModel]
	// Runner knows the models.
	Runner framework.Runner
	// StrategyHost knows the plugins' strategies. Without one they are left unchecked, and cannot be built.
	StrategyHost framework.StrategyHost
}

var sections = []string{
	"market", "features", "label", "split", "models", "ensemble", "threshold", "strategy", "strategies", "execution",
	"costs", "report", "compare", "factors", "searched", "templates", "plugins", "inputs",
}

var defaultUses = map[string]string{"split": usualSplit, "strategy": usualStrategy, EnsembleName: usualEnsemble}

// harnessKeys are the settings beside a part that are not its own parameters, and so outlast a change of use.
func harnessKeys(k key, use string) []string {
	var harness any = struct{}{}
	switch {
	case k[0] == "split" && strings.EqualFold(use, "combinatorial"):
		harness = split.Combinatorial{}
	case k[0] == "split":
		harness = split.Holdout{}
	case k[0] == "strategy" || k[0] == "strategies":
		harness = portfolio.Limits{}
	case k[0] == EnsembleName:
		harness = Members{}
	case k[0] == "models" && !strings.EqualFold(use, UseScores) && !strings.EqualFold(use, UseFormula):
		harness = Fitting{}
	}
	return paramNames(part.Params(harness))
}

// Plugins returns the plugins section, which is needed to start the Runner that Resolve takes.
// Resolve reports any problem with it.
func (d *Document) Plugins() map[string]framework.Plugin {
	return sectionMap(d, key{"plugins"}, d.merged.Get("plugins"), func(k key) framework.Plugin {
		// Where the command was written is where a relative one is found.
		dir, _ := filepath.Abs(d.originOf(k.child("command")).dir)
		return framework.Plugin{Dir: dir}
	})
}

// Resolve checks every value and fills in the defaults. Its error lists all the problems.
func (d *Document) Resolve(ctx context.Context, registry Registry) (*Config, error) {
	return d.resolve(ctx, registry, true)
}

// ResolveStudy is Resolve for a study of the market alone, which ignores any models.
func (d *Document) ResolveStudy(ctx context.Context, registry Registry) (*Config, error) {
	return d.resolve(ctx, registry, false)
}

// ResolveAnyModels is Resolve for work that needs no models, but uses those that there are.
func (d *Document) ResolveAnyModels(ctx context.Context, registry Registry) (*Config, error) {
	models, _ := d.merged.Raw()["models"].(map[string]any)
	return d.resolve(ctx, registry, len(models) > 0)
}

func defaults() *Config {
	return &Config{
		General:   General{Seed: 1, Device: "auto"},
		Features:  features.Default,
		Label:     dataset.DefaultLabel,
		Execution: portfolio.DefaultExecution,
		Factors:   Factors{Horizons: []int{1, 5, 20}, Quantiles: 5, Alike: 0.7},
		Report:    Report{ReportSettings: ReportSettings{SweepBPS: []float64{0, 1, 2, 5, 10, 20}}},
	}
}

// The parts that are used if none is named.
const (
	usualSplit    = "walk-forward"
	usualEnsemble = "mean"
	usualStrategy = "equal-weight"
)

func (d *Document) resolve(ctx context.Context, registry Registry, withModels bool) (*Config, error) {
	values := d.merged.Raw()
	c := defaults()
	c.Name = d.name
	c.Plugins = d.Plugins()
	d.findHomes(c, registry)
	// The nearest choice by spelling would be cpu.
	if device, _ := scalarText(values["device"]); strings.EqualFold(device, "gpu") {
		values["device"] = "cuda"
	}
	section(d, nil, values, &c.General, append([]string{"include"}, sections...)...)
	section(d, key{"market"}, values["market"], &c.Market)
	section(d, key{"execution"}, values["execution"], &c.Execution)
	c.Templates = sectionMap(d, key{"templates"}, values["templates"], func(key) candle.Template {
		return candle.Template{}
	})
	d.features(c, values["features"])
	if c.Market.Where != "" {
		c.Where = d.compile(c, key{"market", "where"}, c.Market.Where)
	}
	d.strategies(ctx, c, values, registry)
	d.label(c, values["label"])
	if !withModels {
		delete(values, "ensemble")
	} else if err := d.models(ctx, c, values["models"], registry.Runner); err != nil {
		return nil, err
	}
	d.countAccounts(c)
	if !c.Trains() && c.Label.Boundary == dataset.Median {
		// There are no training returns to take a median of.
		c.Label.Boundary = dataset.Zero
	}
	var splitter split.Splitter
	c.Split, splitter = usePart(d, key{"split"}, values["split"], split.Parts, usualSplit, struct{}{})
	if value, ok := values["ensemble"]; ok {
		d.ensemble(c, value, values["models"])
	}
	if section(d, key{"threshold"}, values["threshold"], &c.Threshold) {
		d.threshold(c, splitter == nil || splitter.Validates())
	}
	section(d, key{"compare"}, values["compare"], &c.Compare)
	section(d, key{"factors"}, values["factors"], &c.Factors)
	if value, ok := values["searched"]; ok {
		c.Searched = new(Searched)
		section(d, key{"searched"}, value, c.Searched)
	}
	if value, ok := values["inputs"]; ok {
		c.Inputs = new(result.Inputs)
		section(d, key{"inputs"}, value, c.Inputs)
	}
	d.costs(c, values["costs"], registry)
	d.report(ctx, c, values["report"], registry)
	if splitter != nil && !splitter.Validates() {
		d.needValidation(c)
	}
	if _, recombines := splitter.(split.Recombiner); recombines {
		d.refuseSearches(c, "chooses from dates before its test, and split: combinatorial has none; "+
			"run bt search with walk-forward, and use its winner here")
		if len(c.Models) > 0 && !c.Learns() {
			d.problem(key{"split", "use"}, "no model is trained, so every path would be the same; remove it")
		}
	}
	if err := cmp.Or(ctx.Err(), d.problems.err()); err != nil {
		return nil, err
	}
	return c, nil
}

func (d *Document) findHomes(c *Config, registry Registry) {
	d.homes = map[string]string{"fee": "costs", "fees": "costs", "commission": "costs"}
	add := func(home string, params []framework.Param) {
		for _, p := range params {
			if earlier, shared := d.homes[p.Name]; shared && earlier != home {
				d.homes[p.Name] = earlier + " or " + home
			} else {
				d.homes[p.Name] = home
			}
		}
	}
	for _, s := range []framework.Entry[any]{
		{Name: "market", Value: c.Market}, {Name: "features", Value: c.Features}, {Name: "label", Value: c.Label},
		{Name: "split", Value: split.WalkForward{}}, {Name: "models.NAME", Value: Fitting{}},
		{Name: "threshold", Value: c.Threshold}, {Name: "strategy", Value: portfolio.Limits{}},
		{Name: "execution", Value: c.Execution},
	} {
		add(s.Name, part.Params(s.Value))
	}
	for _, cost := range registry.Costs {
		add("costs.NAME", cost.Params)
	}
}

func (d *Document) threshold(c *Config, validates bool) {
	t, k := &c.Threshold, key{"threshold"}
	probabilities := slices.ContainsFunc(c.Models, func(m framework.Entry[Model]) bool {
		return m.Value.Output() == framework.Probability
	})
	returns := slices.ContainsFunc(c.Models, func(m framework.Entry[Model]) bool {
		return m.Value.Output() == framework.Return
	})
	returns = returns || c.Ensemble != nil && c.Ensemble.Use == "rank-mean"
	switch {
	case t.Alpha != nil && probabilities && !returns && (*t.Alpha < 0.5 || *t.Alpha > 1) && *t.Alpha != 0:
		d.problem(k.child("alpha"),
			"the confidence of a probability is from 0.5 to 1, found %v; to keep a share of the scores, use keep",
			*t.Alpha)
	case t.Alpha != nil || t.Keep != nil:
	case c.Trains():
		t.Keep = new(0.01)
	case returns:
		t.Alpha = new(0.0)
	default:
		t.Alpha = new(0.5)
	}
	switch {
	case t.Keep == nil:
		t.From = ""
	case t.From == "" && validates:
		t.From = signal.FromValidation
	case t.From == "":
		t.From = signal.FromTrain
	case t.From == signal.FromValidation && !validates && c.Trains():
		d.problem(k.child("from"),
			"split.validation is 0, so there are no validation scores; use train or cv, or set split.validation")
	}
}

func (d *Document) report(ctx context.Context, c *Config, value any, registry Registry) {
	k := key{"report"}
	section(d, k, value, &c.Report.ReportSettings, "beside")
	if values, _ := value.(map[string]any); values["beside"] != nil {
		beside, _ := d.useStrategy(ctx, k.child("beside"), values["beside"], registry)
		c.Report.Beside = &beside
	}
}

// needValidation refuses what cannot work without a validation part.
func (d *Document) needValidation(c *Config) {
	const cure = "needs a validation part, and split.validation is 0; raise that"
	d.refuseSearches(c, cure)
	if c.Report.Importance {
		d.problem(key{"report", "importance"}, "it "+cure)
	}
	if c.Ensemble != nil && c.Ensemble.Use == "weighted" {
		d.problem(key{EnsembleName, "use"}, "fitting weights "+cure)
	}
}

func (d *Document) refuseSearches(c *Config, why string) {
	for _, model := range c.Models {
		if model.Value.Search != nil {
			d.problem(key{"models", model.Name, "search"}, "a search %s", why)
		}
	}
	if c.SearchOf(EnsembleName) != nil {
		d.problem(key{EnsembleName, "search"}, "a search %s", why)
	}
}
