package config

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/suggest"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/part"
)

const maxModels = 500

// reservedNames are the other columns of predictions.parquet.
var reservedNames = []string{"date", "symbol", "fold", "label", "return", EnsembleName}

// FormulaInfo describes one of the two models that are not plugins.
var FormulaInfo = framework.ModelInfo{Output: framework.Return, Spec: framework.Spec{
	Name:   UseFormula,
	Help:   "A formula's value as the score, with nothing trained.",
	Params: part.Params(FormulaScore{}),
}}

// ScoresInfo describes the other.
var ScoresInfo = framework.ModelInfo{Spec: framework.Spec{
	Name:   UseScores,
	Help:   "Scores made elsewhere, read from a file.",
	Params: part.Params(ScoresFile{Output: framework.Probability}),
}}

// models returns an error only if it is cancelled.
func (d *Document) models(ctx context.Context, c *Config, value any, runner framework.Runner) error {
	k := key{"models"}
	values, ok := d.asMap(k, value)
	if _, unnamed := scalarText(values["use"]); ok && (len(values) == 0 || unnamed) {
		d.problem(k, "name at least one model, as in models: {cnn1: {use: tacnn/cnn}}")
		return nil
	}
	if len(values) > maxModels {
		d.problem(k, "there are %d models; the limit is %d", len(values), maxModels)
		return nil
	}
	for _, name := range d.names(k, values) {
		if slices.Contains(reservedNames, name) {
			d.problem(k.child(name), "results use this name for something else; rename the model")
		}
		model, ok, err := d.model(ctx, c, k.child(name), values[name], runner)
		switch {
		case framework.IsInput(err):
			d.problem(k.child(name), "%v", err)
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			c.Models.Add(name, d.broken(k.child(name), values[name], err))
		case ok:
			c.Models.Add(name, model)
		}
	}
	return nil
}

func (d *Document) model(
	ctx context.Context, c *Config, k key, value any, runner framework.Runner,
) (model Model, ok bool, err error) {
	values, use, ok := d.use(k, value, "")
	if !ok {
		return model, false, nil
	}
	if strings.EqualFold(use, UseScores) {
		model.Info = ScoresInfo
		if d.scoresAreWeights {
			model.Info.Params = part.Params(ScoresFile{Output: framework.Return})
		}
		model.Part, ok = withParams(d, k, values, model.Info.Spec, nil, Fitting{}, "search")
		if ok && values["search"] != nil {
			model.Search = d.search(c, k.child("search"), values["search"], nil, model.Design())
		}
		return model, ok, nil
	}
	if strings.EqualFold(use, UseFormula) {
		model, ok = d.formulaModel(c, k, values)
		return model, ok, nil
	}
	family, _, qualified := strings.Cut(use, "/")
	if !qualified {
		d.problem(k.child("use"),
			"there is no %q; write FAMILY/MODEL, such as tacnn/cnn or mlp/mlp, or formula, "+
				"or scores for a file of predictions", use)
		return model, false, nil
	}
	infos, err := runner.Models(ctx, family)
	if err != nil {
		return model, false, err
	}
	specs := make([]framework.Spec, len(infos))
	for i, info := range infos {
		specs[i] = info.Spec
	}
	spec, ok := d.findSpec(k, use, family+"/", specs)
	if !ok {
		return model, false, nil
	}
	model.Info = infos[slices.IndexFunc(specs, func(s framework.Spec) bool { return family+"/"+s.Name == spec.Name })]
	if at := slices.Index(paramNames(spec.Params), "templates"); at >= 0 && c.Templates != nil {
		spec.Params = slices.Clone(spec.Params)
		spec.Params[at].Default = c.Templates
	}
	fitting := c.fitting(model.Info)
	model.Part, ok = withParams(d, k, values, spec, part.Params(fitting), fitting, "search")
	if !ok {
		return model, false, nil
	}
	own, _ := values["features"].(map[string]any)
	keepOrder(&model.Harness.Features, c.Features, own)
	// The shared features' own problem has been reported once already.
	if err := model.Harness.Features.Validate(); err != nil {
		if own != nil {
			d.problem(k.child("features"), "%v", err)
		}
		return model, false, nil
	}
	if !d.soundFormulas || own != nil && !d.checkFormulas(k.child("features"), model.Harness.Features) {
		return model, false, nil
	}
	if values["search"] == nil {
		return model, true, checkDesign(ctx, runner, model.Use, model.Design())
	}
	model.Search = d.search(c, k.child("search"), values["search"], searchable(spec), model.Design(),
		inFeatures, inLabel)
	if model.Search == nil {
		return model, false, nil
	}
	for _, design := range model.Designs() {
		if err := checkDesign(ctx, runner, model.Use, design); err != nil {
			return model, false, fmt.Errorf("search: the trial %v: %w", design, err)
		}
	}
	return model, true, nil
}

// broken keeps a model's settings as they were written, since there is nothing to check them against.
func (d *Document) broken(k key, value any, err error) Model {
	written := maps.Clone(value.(map[string]any))
	model := Model{Broken: err}
	model.Use, _ = scalarText(written["use"])
	delete(written, "use")
	d.decode(k, written, &model.Params)
	return model
}

// fitting is the default settings of a model that is trained.
func (c *Config) fitting(info framework.ModelInfo) Fitting {
	return Fitting{Seeds: 1, TrainSamples: info.TrainSamples, Features: c.Features}
}

func checkDesign(ctx context.Context, runner framework.Runner, use string, design Design) error {
	err := design.Features.Validate()
	if err == nil {
		_, err = design.Features.Compile()
	}
	if err != nil {
		return framework.InputError{Err: err}
	}
	if len(design.Features.Layout().Channels) == 0 {
		return framework.Inputf("it has no channels, since features.encoding is none; add features.formulas")
	}
	return runner.Check(ctx, framework.ModelRef{Use: use, Params: design.Params}, design.Features.Layout())
}

// ensemble is given the models as written, so that one with a problem of its own is still a known name.
func (d *Document) ensemble(c *Config, value, models any) {
	k := key{EnsembleName}
	written, _ := models.(map[string]any)
	names := d.names(key{"models"}, written)
	var search any
	if settings, isMap := value.(map[string]any); isMap {
		search = settings["search"]
		delete(settings, "search")
	}
	ensemble, built := usePart(d, k, value, signal.Ensembles, usualEnsemble, Members{Of: slices.Clone(names)})
	if built == nil {
		return
	}
	if search != nil {
		ensemble.Harness.Search = d.search(c, k.child("search"), search, nil, Design{})
	}
	c.Ensemble = &ensemble
	k = k.child("of")
	if len(ensemble.Harness.Of) == 0 && len(names) > 0 {
		d.problem(k, "name at least one model, or remove the ensemble")
	}
	outputs := map[framework.Output]string{}
	for i, member := range ensemble.Harness.Of {
		if model, ok := c.Models.Get(member); ok {
			if model.Broken == nil {
				outputs[model.Output()] = member
			}
			if _, weighs := built.(signal.Weigher); weighs && !model.Trained() {
				d.problem(k, "%s has no validation scores to fit a weight on; use mean or rank-mean", member)
			}
		} else if !slices.Contains(names, member) {
			d.problem(k, "there is no model %q; %s", member, suggest.Cure(member, names))
		}
		if slices.Index(ensemble.Harness.Of, member) < i {
			d.problem(k, "%s is listed twice", member)
		}
	}
	// An ensemble whose output does not depend on that of its members can mix both kinds.
	mixes := built.Output(framework.Probability) == built.Output(framework.Return)
	if !mixes && len(outputs) > 1 {
		d.problem(k,
			"%s gives probabilities and %s gives returns, which cannot be averaged; list models of one kind, "+
				"or use rank-mean", outputs[framework.Probability], outputs[framework.Return])
	}
}

// Only drops the models that the named one does not need, so that it is the last. With no name it takes the
// ensemble, or the only model.
func (c *Config) Only(name string) (string, error) {
	var names []string
	for _, model := range c.Models {
		names = append(names, model.Name)
	}
	if c.Ensemble != nil {
		names = append(names, EnsembleName)
	}
	if name == "" && (c.Ensemble != nil || len(names) == 1) {
		name = names[len(names)-1]
	}
	needed := []string{name}
	switch {
	case name == "":
		return "", framework.Inputf("there are several models and no ensemble; name one with --model: %s",
			strings.Join(names, ", "))
	case !slices.Contains(names, name):
		return "", framework.Inputf("--model: there is no model %q; %s", name, suggest.Cure(name, names))
	case name == EnsembleName:
		needed = c.Ensemble.Harness.Of
	default:
		c.Ensemble = nil
	}
	c.Models = slices.DeleteFunc(c.Models, func(m framework.Entry[Model]) bool {
		return !slices.Contains(needed, m.Name)
	})
	return name, nil
}
