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

func (d *Document) formulaModel(c *Config, k key, values map[string]any) (model Model, ok bool) {
	model.Info = FormulaInfo
	// The default threshold is for trained models, and to add one must not change what a rule does.
	model.Info.Params = part.Params(FormulaScore{Thresholded: d.merged.Get("threshold") != nil})
	model.Part, ok = withParams(d, k, values, model.Info.Spec, nil, Fitting{})
	var params FormulaScore
	if ok && json.Unmarshal(model.Params, &params) == nil {
		model.Score = d.compile(c, k.child("score"), params.Score)
		model.Info.Unthresholded = !params.Thresholded
	}
	return model, model.Score != nil
}

// label takes the timing and horizon from a formula, where they are not written.
func (d *Document) label(c *Config, value any) {
	k := key{"label"}
	if !section(d, k, value, &c.Label) || c.Label.IsPlain() {
		return
	}
	if c.Label.Formula != "" && !d.timeLabel(c, value.(map[string]any)) {
		return
	}
	target, err := c.Label.Compile(c.Features.Scope)
	d.formulaProblem(k, err)
	c.Target = &target
}

func (d *Document) timeLabel(c *Config, written map[string]any) bool {
	k := key{"label", "formula"}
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
	if m.Score != nil {
		inputs.Add("score", *m.Score)
	}
	if !m.Trained() || m.Broken != nil {
		return inputs
	}
	designs := []Design{m.Design()}
	if m.Search != nil {
		designs = m.Search.Candidates
	}
	seen := map[formula.ID]bool{}
	for _, design := range designs {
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
