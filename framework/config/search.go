package config

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/dataset"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/learn/formula"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

const (
	maxTrials = 1000
	// maxLabels bounds the memory, since each label is kept for every bar.
	maxLabels = 50
)

// BySharpe is the metric that trades each candidate on the validation part.
const BySharpe = "sharpe"

// The sections that a search may vary, beside a model's own parameters.
const (
	inFeatures = "features"
	inLabel    = "label"
	inStrategy = "strategy"
)

// Search is the `search` of a model or of the ensemble.
type Search struct {
	SearchSettings
	// Candidates are the designs to try.
	Candidates []Design
	// written is the search as a config gives it.
	written framework.Named[any]
}

// SearchSettings sit beside the parameters that are searched.
type SearchSettings struct {
	Method string `json:"method" choices:"grid,random" help:"grid, unless trials is set or a range has no steps"`
	Trials int    `json:"trials" min:"1" max:"1000" help:"candidates in a random search"`
	Metric string `json:"metric" choices:"auc,accuracy,ic,icir,rank_ic,mean_bps,sharpe" help:"what candidates are judged by, on the validation part"`
}

// Design is a model's parameters and features, and whatever else a search chose.
type Design struct {
	Params   json.RawMessage
	Features features.Settings
	// Score is set for `use: formula`.
	Score *formula.Formula
	// Label and Strategy are nil unless they are searched.
	Label    *Labelling
	Strategy *Part[portfolio.Limits]
	// Fit is the place of the first candidate with the same scores: one that differs at most in its strategy.
	Fit int
	// Searched lists the values that a search chose.
	Searched framework.Named[any]
}

// Labelling is a label, with its formulas unless it is plain.
type Labelling struct {
	dataset.Label
	Target *dataset.Target
}

// String gives the values that a search chose.
func (d Design) String() string { return result.DescribeSettings(d.Searched) }

// Searched records that a config's settings came from a search.
type Searched struct {
	Until  framework.Time `json:"until" required:"true" help:"the last date that the search saw"`
	Trials int            `json:"trials" min:"0" help:"how many candidates were tried"`
}

// span is a range of numbers to search.
type span struct {
	From  float64 `json:"from" required:"true" help:"the least value"`
	To    float64 `json:"to" required:"true" help:"the greatest value"`
	Log   bool    `json:"log" help:"space the values by ratio"`
	Steps *int    `json:"steps" min:"2" max:"1000" help:"the number of values; by default any, in a random search"`
}

// dimension is one searched parameter: a list of values, or a continuous range.
type dimension struct {
	// section is "" for the model's own.
	section, name string
	values        []any
	at            func(share float64) any
}

var usualSearch = SearchSettings{Trials: 20, Metric: "auc"}

// searchable lists the parameters of a model that a search may vary.
func searchable(spec framework.Spec) []framework.Param {
	settings := paramNames(part.Params(usualSearch))
	return slices.DeleteFunc(slices.Clone(spec.Params), func(p framework.Param) bool {
		return slices.Contains(settings, p.Name) || p.Name == "output"
	})
}

// search is given the part's own parameters, and the sections that it may vary besides the strategy.
// It returns nil after a problem.
func (d *Document) search(
	c *Config, k key, value any, params []framework.Param, base Design, sections ...string,
) *Search {
	before := d.faults
	seed := framework.Seed(c.Seed, "search", k[:len(k)-1])
	// A model's own parameter keeps its name.
	sections = slices.DeleteFunc(append(sections, inStrategy), func(name string) bool {
		return slices.Contains(paramNames(params), name)
	})
	s := &Search{SearchSettings: usualSearch}
	values, _ := d.asMap(k, value)
	variesStrategy := slices.Contains(sections, inStrategy) && values[inStrategy] != nil
	if variesStrategy {
		s.Metric = BySharpe
	}
	section(d, k, values, &s.SearchSettings, slices.Concat(paramNames(params), sections)...)
	if variesStrategy && d.strategy.build == nil {
		return nil // The strategy's own problem has been reported.
	}
	declared := map[string][]framework.Param{
		inFeatures: part.Params(base.Features),
		inLabel:    part.Params(c.Label),
		inStrategy: d.strategy.params,
	}
	var space []dimension
	s.written, space = d.dimensions(k, values, params, "")
	for _, name := range sections {
		nested, _ := d.asMap(k.child(name), values[name])
		if nested == nil {
			continue
		}
		d.object(k.child(name), nested, nil, paramNames(declared[name])...)
		written, more := d.dimensions(k.child(name), nested, declared[name], name)
		s.written.Add(name, written)
		space = append(space, more...)
	}
	if d.faults > before {
		return nil
	}

	combinations := 1.0
	for _, dim := range space {
		combinations *= float64(len(dim.values))
	}
	if s.Method == "" {
		s.Method = "random"
		if combinations > 0 && values["trials"] == nil {
			s.Method = "grid"
		}
	}
	switch {
	case len(space) == 0:
		d.problem(k, "list values or a range for a parameter, as in search: {filters: [4, 8, 16]} "+
			"or search: {strategy: {rebalance: [1, 5]}}")
	case variesStrategy && s.Metric != BySharpe:
		d.problem(k.child("metric"), "%s is the same for every strategy; use %s, or remove search.strategy",
			s.Metric, BySharpe)
	case s.Method == "random":
		s.written.Add("trials", s.Trials)
		s.Candidates = d.designs(c, k, base, space, randomPoints(space, s.Trials, seed))
	case combinations == 0:
		d.problem(k, "a grid needs steps in each range; add them, or set method: random")
	case combinations > maxTrials:
		d.problem(k,
			"the grid has %.0f points and the limit is %d; list fewer values, or set trials for a random search",
			combinations, maxTrials)
	default:
		s.Candidates = d.designs(c, k, base, space, gridPoints(space))
	}
	s.written.Add("method", s.Method)
	s.written.Add("metric", s.Metric)
	if d.faults > before {
		return nil
	}
	return s
}

func (d *Document) dimensions(
	k key, values map[string]any, params []framework.Param, within string,
) (written framework.Named[any], space []dimension) {
	for _, p := range params {
		value, searched := values[p.Name]
		if !searched {
			continue
		}
		k := k.child(p.Name)
		dim := dimension{section: within, name: p.Name}
		if _, isMap := value.(map[string]any); isMap && (p.Kind == framework.Int || p.Kind == framework.Float) {
			var r span
			if section(d, k, value, &r) {
				d.fill(k, &dim, r, p)
			}
			written.Add(p.Name, r)
		} else {
			dim.values, _ = d.list(k, value, p).([]any)
			if dim.values != nil && len(dim.values) == 0 {
				d.problem(k, "list at least one value")
			}
			written.Add(p.Name, dim.values)
		}
		space = append(space, dim)
	}
	return written, space
}

// fill gives a dimension the values of a range.
func (d *Document) fill(k key, dim *dimension, r span, p framework.Param) {
	for _, end := range []float64{r.From, r.To} {
		d.check(k, bare(strconv.FormatFloat(end, 'f', -1, 64)), p)
	}
	if r.From >= r.To || r.Log && r.From <= 0 {
		d.problem(k, "from must be less than to, and above 0 with log")
	}
	dim.at = func(share float64) any {
		x := r.From + share*(r.To-r.From)
		if r.Log {
			x = r.From * math.Pow(r.To/r.From, share)
		}
		if p.Kind == framework.Int {
			return int64(math.Round(x))
		}
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
		return max(r.From, min(r.To, rounded))
	}
	for i := 0; r.Steps != nil && i < *r.Steps; i++ {
		dim.values = append(dim.values, dim.at(float64(i)/float64(*r.Steps-1)))
	}
}

func gridPoints(space []dimension) [][]any {
	points := [][]any{nil}
	for _, dim := range space {
		var longer [][]any
		for _, point := range points {
			for _, value := range dim.values {
				longer = append(longer, append(slices.Clip(point), value))
			}
		}
		points = longer
	}
	return distinct(points, len(points))
}

// randomPoints gives fewer than n if the space is that small.
func randomPoints(space []dimension, n int, seed uint64) [][]any {
	random := rand.New(rand.NewPCG(seed, 0))
	points := make([][]any, 20*n)
	for i := range points {
		for _, dim := range space {
			if dim.values != nil {
				points[i] = append(points[i], dim.values[random.IntN(len(dim.values))])
			} else {
				points[i] = append(points[i], dim.at(random.Float64()))
			}
		}
	}
	return distinct(points, n)
}

func distinct(points [][]any, most int) (kept [][]any) {
	seen := map[string]bool{}
	for _, point := range points {
		if text := fmt.Sprintf("%#v", point); !seen[text] && len(kept) < most {
			seen[text] = true
			kept = append(kept, point)
		}
	}
	return kept
}
