package config

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/part"
)

// features reads the shared features, whose formulas every other formula can name.
func (d *Document) features(c *Config, value any) {
	k := key{"features"}
	section(d, k, value, &c.Features)
	// Only a model needs to say that it has none.
	for _, list := range []*framework.Named[string]{&c.Features.Formulas, &c.Features.Extras} {
		if len(*list) == 0 {
			*list = nil
		}
	}
	c.Features.Scope = c.Features.Scope.WithTemplates(c.Templates).With(c.Features.Formulas)
	d.soundFormulas = d.checkFormulas(k, c.Features)
}

// keepOrder gives features the formulas that they did not set for themselves. As defaults, those lost their order.
func keepOrder(s *features.Settings, shared features.Settings, own map[string]any) {
	s.Scope = shared.Scope
	if own["formulas"] == nil {
		s.Formulas = shared.Formulas
	}
	if own["extras"] == nil {
		s.Extras = shared.Extras
	}
}

// checkFormulas reports each fault at the line of the formula that has it.
func (d *Document) checkFormulas(k key, s features.Settings) (sound bool) {
	before := d.faults
	scope := s.Names()
	for _, name := range s.Formulas.Names() {
		at := k.child("formulas").child(name)
		if !formula.IsName(name) {
			d.problem(at, "a formula's name is letters, digits and _, and starts with no digit; rename it")
		}
		// One that is no channel may be part of a label.
		_, err := scope.Named(name, strings.HasPrefix(name, "_"))
		d.formulaProblem(at, err)
	}
	for _, extra := range s.Extras {
		_, err := scope.Compile(extra.Value)
		d.formulaProblem(k.child("extras").child(extra.Name), err)
	}
	if d.faults == before && s.Validate() == nil {
		_, err := s.Compile()
		d.formulaProblem(k, err)
	}
	return d.faults == before
}

// formulaProblem leaves out a fault in another formula that this one names, if any problem has been reported.
func (d *Document) formulaProblem(k key, err error) {
	var fault *formula.Error
	if errors.As(err, &fault) && (fault.Name != "" || fault.Text == "") && d.faults > 0 {
		d.faults++
	} else if err != nil {
		d.problem(k, "%v", err)
	}
}

// compile is nil after a problem.
func (d *Document) compile(c *Config, k key, text string) *formula.Formula {
	f, err := c.Features.Scope.Compile(text)
	if err != nil {
		d.formulaProblem(k, err)
		return nil
	}
	return &f
}

// searchedScore is the one parameter of a formula that a search may vary.
var searchedScore = FormulaInfo.Params[:1]

func (d *Document) formulaModel(c *Config, k key, values map[string]any) (model Model, ok bool) {
	model.Info = FormulaInfo
	search, _ := values["search"].(map[string]any)
	// A list of scores to search needs no other.
	if scores, _ := search["score"].([]any); values["score"] == nil && len(scores) > 0 {
		values["score"] = scores[0]
	}
	// The default threshold is for trained models, and to add one must not change what a rule does.
	model.Info.Params = part.Params(FormulaScore{Thresholded: d.merged.Get("threshold") != nil})
	model.Part, ok = withParams(d, k, values, model.Info.Spec, nil, Fitting{}, "search")
	var params FormulaScore
	if ok && json.Unmarshal(model.Params, &params) == nil {
		model.Info.Unthresholded = !params.Thresholded
		model.Score = d.score(c, k.child("score"), model.Params)
	}
	if model.Score == nil || values["search"] == nil {
		return model, model.Score != nil
	}
	k = k.child("search")
	model.Search = d.search(c, k, values["search"], searchedScore, model.Design())
	if model.Search == nil {
		return model, false
	}
	candidates := model.Search.Candidates
	for i := range candidates {
		design := &candidates[i]
		design.Score = candidates[design.Fit].Score
		if design.Fit == i {
			design.Score = d.score(c, k.child("score"), design.Params)
		}
		ok = ok && design.Score != nil
	}
	return model, ok
}

// score compiles the parameters of `use: formula`. It is nil after a problem.
func (d *Document) score(c *Config, k key, params json.RawMessage) *formula.Formula {
	var written FormulaScore
	d.decode(k, params, &written)
	return d.compile(c, k, written.Score)
}

// label takes the timing and horizon from a formula, where they are not written.
func (d *Document) label(c *Config, value any) {
	k := key{"label"}
	if section(d, k, value, &c.Label) {
		written, _ := value.(map[string]any)
		d.shapeLabel(c, k, written)
	}
}

// shapeLabel compiles a label that is not plain.
func (d *Document) shapeLabel(c *Config, k key, written map[string]any) {
	if c.Label.IsPlain() || c.Label.Formula != "" && !d.timeLabel(c, k.child("formula"), written) {
		return
	}
	target, err := c.Label.Compile(c.Features.Scope)
	d.formulaProblem(k, err)
	c.Target = &target
}

func (d *Document) timeLabel(c *Config, k key, written map[string]any) bool {
	f, err := c.Features.Scope.CompileLabel(c.Label.Formula)
	switch {
	case err != nil:
		d.formulaProblem(k, err)
		return false
	case f.Ahead() == 0:
		d.problem(k, "it reads no later bar, so there is nothing to predict; "+
			"a negative Ref looks ahead, as in Ref($close, -5) / $close - 1")
		return false
	case f.Ahead() > dataset.MaxHorizon:
		d.problem(k, "it reads %d bars ahead; the limit is %d", f.Ahead(), dataset.MaxHorizon)
		return false
	}
	timing, horizon := f.Timing()
	if written["timing"] == nil {
		c.Label.Timing = timing
	}
	if written["horizon"] == nil {
		c.Label.Horizon = horizon
	}
	return true
}

// Inputs lists the formulas that a model's scores rest on, in any of its designs, each named by its place.
func (m Model) Inputs() (inputs framework.Named[formula.Formula]) {
	for _, design := range m.Designs() {
		if design.Score != nil {
			inputs = append(inputs, framework.Entry[formula.Formula]{Name: "score", Value: *design.Score})
		}
	}
	if !m.Trained() || m.Broken != nil {
		return inputs
	}
	seen := map[formula.ID]bool{}
	for _, design := range m.Designs() {
		compiled, _ := design.Features.Compile() // Resolve has done so once.
		for _, entry := range compiled.All() {
			if !seen[entry.Value.ID()] {
				seen[entry.Value.ID()] = true
				inputs = append(inputs, entry)
			}
		}
	}
	return inputs
}

// InputsOf is the inputs of a model or of the ensemble's members, and the filter that chose their symbols.
func (c *Config) InputsOf(name string) (inputs framework.Named[formula.Formula]) {
	for _, m := range c.Sources(name) {
		inputs = slices.Concat(inputs, m.Inputs())
	}
	if c.Where != nil {
		inputs.Add("market.where", *c.Where)
	}
	return inputs
}
