package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/candle"
	"github.com/candlebench/candlebench/framework/learn/signal"
	"github.com/candlebench/candlebench/framework/learn/split"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/result"
	"github.com/candlebench/candlebench/framework/trade/portfolio"
)

// Schema is a JSON Schema of one config file, given each family's models. Files merge, so it requires no key
// outside a list. It is in draft 7, which editors know best.
func Schema(registry Registry, families map[string][]framework.ModelInfo) ([]byte, error) {
	c, defined := defaults(), definitions{}
	settings := func(value any) node { return closed(properties(part.Params(value))) }
	each := func(entry node) node { return node{"type": mapTypes, "additionalProperties": entry} }
	limits := func(framework.Spec) []framework.Param { return part.Params(portfolio.DefaultLimits) }
	strategy := defined.add(defined.parts(registry.Strategies.Specs(), usualStrategy, limits, ofOtherFamily(families)))
	splits := defined.parts(split.Parts.Specs(), usualSplit, func(framework.Spec) []framework.Param { return nil })
	searchedStrategy := defined.add(strategyDimensions(registry))
	models := defined.models(c, families, searchedStrategy)
	ensembles := defined.ensembles(searchedStrategy)
	costs := defined.parts(registry.Costs.Specs(), "", CostDates)
	report := properties(part.Params(c.Report.ReportSettings))
	report["beside"] = described(strategy, "a second strategy for the cost sweep")

	top := properties(append(part.Params(c.General), framework.Param{
		Name: "include",
		Help: "files to merge before this one",
		Kind: framework.List,
		Elem: &framework.Param{Kind: framework.Path},
	}))
	maps.Copy(top, node{
		"market":     described(settings(c.Market), "the prices, read or generated"),
		"features":   described(settings(c.Features), "what a model is shown"),
		"label":      described(settings(c.Label), "what a model is to predict"),
		"split":      described(splits, "the training and test periods"),
		"models":     described(each(models), "the models, each under a name of your choice"),
		"ensemble":   described(ensembles, "a combination of the models"),
		"threshold":  described(settings(c.Threshold), "which scores are calls"),
		"strategy":   described(strategy, "how scores become positions"),
		"strategies": described(each(strategy), "strategies to compare, each under a name of your choice"),
		"execution":  described(settings(c.Execution), "the account, and how its orders are filled"),
		"costs":      described(each(costs), "the costs, each under a name of your choice"),
		"report":     described(closed(report), "what is reported; it changes no result"),
		"compare":    described(settings(c.Compare), "settings of bt compare"),
		"factors":    described(settings(c.Factors), "settings of bt factors"),
		"searched":   described(settings(Searched{}), "the search that these settings came from"),
		"inputs":     described(settings(result.Inputs{}), "the data and code of the run that saved this config"),
		"templates":  described(each(settings(candle.Template{})), "candlestick patterns of your own"),
		"plugins":    described(each(settings(framework.Plugin{})), "how to start each family's plugin"),
	})
	root := closed(top)
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	root["title"] = "candlebench config"
	root["definitions"] = defined
	text, err := json.MarshalIndent(root, "", " ")
	return append(text, '\n'), err
}

// definitions holds the schemas that are used in several places.
type definitions map[string]node

func (d definitions) add(schema node) node {
	name := fmt.Sprint(len(d))
	d[name] = schema
	// Draft 7 ignores whatever stands beside a $ref, such as a description.
	return node{"allOf": []node{{"$ref": "#/definitions/" + name}}}
}

// choice is one value of `use`, and the keys that go with it.
type choice struct {
	use, help string
	keys      node
}

func (d definitions) parts(
	specs []framework.Spec, usual string, harness func(framework.Spec) []framework.Param, otherUses ...node,
) node {
	var choices []choice
	for _, spec := range specs {
		choices = append(choices, choice{spec.Name, spec.Help, properties(slices.Concat(spec.Params, harness(spec)))})
	}
	return d.byUse(choices, usual, otherUses...)
}

// byUse allows the keys of the part that `use` names. With no `use` an earlier file may have named any of them.
func (d definitions) byUse(choices []choice, usual string, otherUses ...node) node {
	uses := append(otherUses, node{"type": "null"})
	var rules, anyPart []node
	for _, c := range choices {
		c.keys["use"] = true
		keys := d.add(closed(c.keys))
		uses = append(uses, node{"const": c.use, "description": c.help})
		anyPart = append(anyPart, keys)
		rules = append(rules, node{"if": usesOne(node{"const": c.use}), "then": keys})
	}
	use := node{"description": "which part this is", "anyOf": uses}
	if usual != "" {
		use["default"] = usual
	}
	rules = append(rules, node{"if": usesOne(node{"type": "string"}), "else": node{"anyOf": anyPart}})
	return node{"type": mapTypes, "properties": node{"use": use}, "allOf": rules}
}

func usesOne(use node) node { return node{"required": []string{"use"}, "properties": node{"use": use}} }

// searchOf allows a search of a part's own parameters, and of some sections.
func searchOf(params []framework.Param, sections node) node {
	search := maps.Clone(sections)
	maps.Copy(search, dimensions(params))
	maps.Copy(search, properties(part.Params(usualSearch)))
	return described(closed(search), "values to try, as a list or a range for each parameter")
}

// strategyDimensions is open, since the strategy that a search varies may be named in another file.
func strategyDimensions(registry Registry) node {
	params := part.Params(portfolio.DefaultLimits)
	for _, spec := range registry.Strategies.Specs() {
		params = append(params, spec.Params...)
	}
	return node{"type": mapTypes, "properties": dimensions(params)}
}

func (d definitions) ensembles(searchedStrategy node) node {
	var choices []choice
	for _, spec := range signal.Ensembles.Specs() {
		keys := properties(slices.Concat(spec.Params, part.Params(Members{})))
		keys["search"] = searchOf(nil, node{inStrategy: searchedStrategy})
		choices = append(choices, choice{spec.Name, spec.Help, keys})
	}
	return d.byUse(choices, usualEnsemble)
}

func (d definitions) models(c *Config, families map[string][]framework.ModelInfo, searchedStrategy node) node {
	scores, formula := properties(ScoresInfo.Params), properties(FormulaInfo.Params)
	scores["search"] = searchOf(nil, node{inStrategy: searchedStrategy})
	formula["search"] = searchOf(searchedScore, node{inStrategy: searchedStrategy})
	choices := []choice{{UseScores, ScoresInfo.Help, scores}, {UseFormula, FormulaInfo.Help, formula}}
	ownFeatures := d.add(properties(part.Params(c.fitting(framework.ModelInfo{})))["features"].(node))
	sections := node{
		inFeatures: d.add(closed(dimensions(part.Params(c.Features)))),
		inLabel:    d.add(closed(dimensions(part.Params(c.Label)))),
		inStrategy: searchedStrategy,
	}
	for _, family := range slices.Sorted(maps.Keys(families)) {
		for _, info := range families[family] {
			keys := properties(slices.Concat(info.Params, part.Params(c.fitting(info))))
			keys["features"] = ownFeatures
			keys["search"] = searchOf(searchable(info.Spec), sections)
			choices = append(choices, choice{family + "/" + info.Name, info.Help, keys})
		}
	}
	return d.byUse(choices, "", ofOtherFamily(families))
}

// ofOtherFamily is the `use` of a plugin that the schema was made without, of which nothing can be said.
func ofOtherFamily(families map[string][]framework.ModelInfo) node {
	var known []string
	for _, family := range slices.Sorted(maps.Keys(families)) {
		known = append(known, regexp.QuoteMeta(family))
	}
	return node{
		"type":    "string",
		"pattern": "^[^/]+/.",
		"not":     node{"pattern": "^(" + strings.Join(known, "|") + ")/"},
	}
}

// dimensions allows a list of each parameter's values, or a range if it is a number.
func dimensions(params []framework.Param) node {
	keys := node{}
	for _, p := range params {
		forms := []node{valueOf(framework.Param{Kind: framework.List, Elem: &p}, merged)}
		if p.Kind == framework.Int || p.Kind == framework.Float {
			ends := properties(part.Params(span{}))
			for _, end := range []string{"from", "to"} {
				ends[end] = described(valueOf(p, merged), ends[end].(node)["description"].(string))
			}
			forms = append(forms, closed(ends))
		}
		keys[p.Name] = described(node{"anyOf": forms}, p.Help)
	}
	return keys
}
