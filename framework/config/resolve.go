package config

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/dataset"
	"github.com/candlebench/candlebench/framework/host"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/portfolio"
	"github.com/candlebench/candlebench/framework/signal"
	"github.com/candlebench/candlebench/framework/split"
)

// Registry is the parts that a config may use, besides those of the framework itself.
type Registry struct {
	Strategies part.Set[framework.Strategy]
	Costs      part.Set[framework.CostModel]
	// Runner knows the models.
	Runner framework.Runner
}

var sections = []string{"market", "features", "label", "split", "models", "ensemble", "threshold", "strategy", "execution", "costs", "plugins"}

// Plugins returns the plugins section, which is needed to start the Runner that Resolve takes.
// Resolve reports any problem with it.
func (d *Document) Plugins() map[string]host.Plugin {
	var plugins map[string]host.Plugin
	k := key{"plugins"}
	families, _ := d.asMap(k, d.merged.Raw()["plugins"])
	for _, family := range d.names(k, families) {
		// Where the command was written is where a relative one is found.
		dir, _ := filepath.Abs(d.originOf(k.child(family).child("command")).dir)
		plugin := host.Plugin{Dir: dir}
		if section(d, k.child(family), families[family], &plugin) {
			if plugins == nil {
				plugins = map[string]host.Plugin{}
			}
			plugins[family] = plugin
		}
	}
	return plugins
}

// Resolve checks every value and fills in the defaults. Its error lists all the problems.
func (d *Document) Resolve(ctx context.Context, registry Registry) (*Config, error) {
	values := d.merged.Raw()
	c := &Config{
		General:  General{Name: d.name, Seed: 1, Device: "auto"},
		Features: dataset.DefaultFeatures, Label: dataset.DefaultLabel, Execution: portfolio.DefaultExecution, Plugins: d.Plugins(),
	}
	d.findHomes(c, registry)
	section(d, nil, values, &c.General, append([]string{"include"}, sections...)...)
	if c.Device == "cuda" {
		d.problem(key{"device"}, "this build has no GPU back end; use cpu or auto")
	}
	section(d, key{"market"}, values["market"], &c.Market)
	section(d, key{"features"}, values["features"], &c.Features)
	section(d, key{"execution"}, values["execution"], &c.Execution)
	if err := d.models(ctx, c, values["models"], registry.Runner); err != nil {
		return nil, err
	}
	section(d, key{"label"}, values["label"], &c.Label)
	if !c.Trains() {
		// There are no training returns to take a median of.
		c.Label.Boundary = "zero"
	}
	var splitter split.Splitter
	c.Split, splitter = usePart(d, key{"split"}, values["split"], split.Parts, "walk-forward", struct{}{})
	if value, ok := values["ensemble"]; ok {
		d.ensemble(c, value, values["models"])
	}
	if section(d, key{"threshold"}, values["threshold"], &c.Threshold) {
		d.threshold(c, splitter == nil || splitter.Validates())
	}
	c.Strategy, _ = usePart(d, key{"strategy"}, values["strategy"], registry.Strategies, "equal-weight", portfolio.Limits{})
	d.costs(c, values["costs"], registry)
	if err := d.problems.err(); err != nil {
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
	for _, s := range []Entry[any]{
		{"market", c.Market}, {"features", c.Features}, {"label", c.Label}, {"split", split.WalkForward{}}, {"models.NAME", Fitting{}},
		{"threshold", c.Threshold}, {"strategy", portfolio.Limits{}}, {"execution", c.Execution},
	} {
		add(s.Name, part.Params(s.Value))
	}
	for _, cost := range registry.Costs {
		add("costs.NAME", cost.Params)
	}
}

// section fills a tagged struct, whose present values are the defaults, and reports whether all was well.
func section[T any](d *Document, k key, value any, into *T, others ...string) bool {
	before := d.faults
	values, ok := d.asMap(k, value)
	if !ok {
		return false
	}
	d.decode(k, d.object(k, values, part.Params(*into), others...), into)
	if v, ok := any(into).(part.Validator); ok && d.faults == before {
		if err := v.Validate(); err != nil {
			d.problem(k, "%v", err)
		}
	}
	return d.faults == before
}

func (d *Document) decode(k key, checked Named[any], into any) {
	text, err := json.Marshal(checked)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		d.problem(k, "%v", err)
	}
}

// usePart checks and builds one of a set of parts. After a problem the built part is nil.
func usePart[T, H any](d *Document, k key, value any, parts part.Set[T], fallback string, harness H) (p Part[H], built T) {
	values, use, ok := d.use(k, value, fallback)
	if !ok {
		return p, built
	}
	spec, ok := d.findSpec(k, use, "", parts.Specs())
	if !ok {
		return p, built
	}
	if p, ok = withParams(d, k, values, spec, part.Params(harness), harness); ok {
		var err error
		if built, err = parts.New(p.Use, p.Params); err != nil {
			d.problem(k, "%v", err)
		}
	}
	return p, built
}

// use returns a part's settings and what it names in `use`.
func (d *Document) use(k key, value any, fallback string) (values map[string]any, use string, ok bool) {
	if text, isScalar := scalarText(value); isScalar {
		d.problem(k, "expected settings; write {use: %s}", text)
		return nil, "", false
	}
	if values, ok = d.asMap(k, value); !ok {
		return nil, "", false
	}
	written, given := values["use"]
	if !given {
		if fallback == "" {
			d.problem(k, "use is required, to say which part this is; found the keys %v", slices.Sorted(maps.Keys(values)))
		}
		return values, fallback, fallback != ""
	}
	use, ok = d.check(k.child("use"), written, framework.Param{Kind: framework.String}).(string)
	return values, use, ok
}

// findSpec looks a part up by its name, with a prefix such as a model's family.
func (d *Document) findSpec(k key, use, prefix string, specs []framework.Spec) (framework.Spec, bool) {
	names := make([]string, len(specs))
	for i, spec := range specs {
		names[i] = prefix + spec.Name
	}
	name, err := choose(use, names)
	if err != nil {
		d.problem(k.child("use"), "%v", err)
		return framework.Spec{}, false
	}
	spec := specs[slices.Index(names, name)]
	spec.Name = name
	return spec, true
}

// withParams sorts a part's settings into its own parameters and the harness's.
func withParams[H any](d *Document, k key, values map[string]any, spec framework.Spec, declared []framework.Param, harness H) (Part[H], bool) {
	before := d.faults
	p := Part[H]{Use: spec.Name, Harness: harness}
	var own, harnessed Named[any]
	for _, entry := range d.object(k, values, slices.Concat(spec.Params, declared), "use") {
		if slices.Contains(paramNames(declared), entry.Name) {
			harnessed = append(harnessed, entry)
		} else {
			own = append(own, entry)
		}
	}
	d.decode(k, own, &p.Params)
	d.decode(k, harnessed, &p.Harness)
	return p, d.faults == before
}

func (d *Document) threshold(c *Config, validates bool) {
	t, k := &c.Threshold, key{"threshold"}
	probabilities := slices.ContainsFunc(c.Models, func(m Entry[Model]) bool { return m.Value.Output() == framework.Probability })
	returns := slices.ContainsFunc(c.Models, func(m Entry[Model]) bool { return m.Value.Output() == framework.Return })
	switch {
	case t.Alpha != nil && probabilities && !returns && (*t.Alpha < 0.5 || *t.Alpha > 1) && *t.Alpha != 0:
		d.problem(k.child("alpha"), "the confidence of a probability is from 0.5 to 1, found %v; to keep a share of the scores, use keep", *t.Alpha)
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
		d.problem(k.child("from"), "split.validation is 0, so there are no validation scores; use train or cv, or set split.validation")
	}
}

func (d *Document) costs(c *Config, value any, registry Registry) {
	k := key{"costs"}
	if value == nil {
		value = map[string]any{"commission": map[string]any{"use": "proportional", "bps": bare("5")}}
	}
	values, _ := d.asMap(k, value)
	if _, unnamed := scalarText(values["use"]); unnamed {
		d.problem(k, "each cost needs a name, as in costs: {commission: {use: proportional, bps: 5}}")
		return
	}
	for _, name := range d.names(k, values) {
		// Changing the default cost's rate should not need its use repeated.
		fallback := map[string]string{"commission": "proportional"}[name]
		cost, _ := usePart(d, k.child(name), values[name], registry.Costs, fallback, struct{}{})
		c.Costs = append(c.Costs, Entry[Part[struct{}]]{name, cost})
	}
}
