// Package plugintest checks that a model or a strategy keeps the promises on which a backtest relies. It runs them as
// bt does, in processes of its own, on small synthetic markets.
package plugintest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/runner/host"
)

// Verdict is how a check ended.
type Verdict string

// The verdicts. Only Fail is a fault.
const (
	Pass Verdict = "pass"
	Skip Verdict = "skip"
	Warn Verdict = "warn"
	Fail Verdict = "FAIL"
)

// Result is one check. After a failure, Detail says what to fix.
type Result struct {
	Check   string
	Verdict Verdict
	Detail  string
}

// Subject is a model to check.
type Subject struct {
	// Model's parameters that are left out have their defaults.
	Model framework.ModelRef
	// Features are those to give it, though on a shorter window if it accepts one.
	Features features.Settings
	// NewHost returns a host that knows the model's family.
	NewHost func(workers int) *host.Host
}

// Check runs the checks, and reports each as it ends. An error means that they could not be run.
func Check(ctx context.Context, subject Subject, report func(Result)) error {
	c := &checker{Subject: subject, ctx: ctx, home: subject.NewHost(1)}
	defer c.home.Close()
	if err := c.prepare(); err != nil {
		return err
	}
	return runChecks(ctx, report, []check{
		{"fits", c.fits, true},
		{"loads in a new process, and gives valid scores", c.loads, true},
		{"recovers from a cancelled fit", c.cancels, true},
		{"same seed, same scores", c.repeats, false},
		{"same scores on more threads", c.ignoresThreads, false},
		{"same scores after other jobs", c.forgets, false},
		{"scores samples independently", c.isIndependent, false},
		{"takes missing values", c.takesMissing, false},
		{"uses weights", c.usesWeights, false},
		{"passes over samples with no outcome", c.skipsUnlabelled, false},
		{"learns a planted effect", c.learns, false},
		{"finds nothing in noise", c.findsNothing, false},
	})
}

type check struct {
	name string
	run  func() Result
	// vital checks leave nothing to compare with if they fail.
	vital bool
}

func runChecks(ctx context.Context, report func(Result), checks []check) error {
	for _, check := range checks {
		result := check.run()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		result.Check = check.name
		report(result)
		if check.vital && result.Verdict == Fail {
			break
		}
	}
	return nil
}

// checker holds what one check leaves for the next.
type checker struct {
	Subject
	ctx  context.Context
	info framework.ModelInfo
	// home has one worker, so an independent model's jobs all go to one process.
	home *host.Host
	// trials are the markets whose windows the model accepts. Most checks use the first, as planted.
	trials         []Market
	planted, noise parts

	// first is the fit on planted, and scores are those that a new process gives with it on planted.probe.
	first  framework.FitResult
	scores []float64
	// again are the scores of a second fit.
	again []float64
	// These say that the same job gave different results, and so that a difference proves nothing more.
	randomFits, randomScores bool
}

func (c *checker) prepare() error {
	family, name, _ := strings.Cut(c.Model.Use, "/")
	models, err := c.home.Models(c.ctx, family)
	if err != nil {
		return err
	}
	// If there is no such model, the host says so below.
	if at := slices.IndexFunc(models, func(m framework.ModelInfo) bool { return m.Name == name }); at >= 0 {
		c.info = models[at]
	}
	c.Model.Params, err = withDefaults(c.Model.Use, "models", c.Model.Params, c.info.Params)
	if err != nil {
		return err
	}
	var objection error
	for _, trial := range trials(c.Features.Window) {
		settings := c.Features
		settings.Window = trial.Window
		objection = c.home.Check(c.ctx, c.Model, settings.Layout())
		if objection == nil {
			c.trials = append(c.trials, trial)
		} else if !framework.IsInput(objection) {
			return objection
		}
	}
	if len(c.trials) == 0 {
		return objection
	}
	noise := c.trials[0]
	noise.Effect = 0
	c.planted = c.split(c.trials[0])
	c.noise = c.split(noise)
	return nil
}

// withDefaults is told the section of a config in which a missing parameter belongs.
func withDefaults(use, section string, given json.RawMessage, declared []framework.Param) (json.RawMessage, error) {
	params := map[string]json.RawMessage{}
	if len(given) > 0 {
		if err := json.Unmarshal(given, &params); err != nil || params == nil {
			return nil, framework.Inputf("the parameters of %s are not a JSON object: %s", use, given)
		}
	}
	for _, p := range declared {
		switch {
		case params[p.Name] != nil:
		case p.Required:
			return nil, framework.Inputf("%s needs the parameter %s; set it under %s: in a config, "+
				"or in the parameters of a Go test", use, p.Name, section)
		case p.Default != nil:
			params[p.Name], _ = json.Marshal(p.Default) // It was decoded from JSON.
		}
	}
	return json.Marshal(params)
}

func (c *checker) fit(h *host.Host, p parts) framework.FitResult {
	return h.Fit(c.ctx, []framework.FitJob{{Model: c.Model, Data: p.training}}, nil)[0]
}

func (c *checker) score(h *host.Host, state []byte, samples framework.Samples) ([]float64, error) {
	result := h.Score(c.ctx, []framework.ScoreJob{{Model: c.Model, State: state, Samples: samples}}, nil)[0]
	return result.Scores, result.Err
}

func (c *checker) fitAndScore(h *host.Host, p parts, samples framework.Samples) ([]float64, error) {
	fitted := c.fit(h, p)
	if fitted.Err != nil {
		return nil, fitted.Err
	}
	return c.score(h, fitted.State, samples)
}

func conclude(verdict Verdict, format string, args ...any) Result {
	return Result{Verdict: verdict, Detail: fmt.Sprintf(format, args...)}
}

var passed = Result{Verdict: Pass}
