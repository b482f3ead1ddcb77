package config

import (
	"maps"

	"github.com/candlebench/candlebench/framework"
)

// node is a JSON Schema, or its map of properties.
type node map[string]any

// place says whether a value merges with earlier files, and so may be partial or null, or lies in a list, which
// replaces.
type place bool

const (
	merged place = true
	listed place = false
)

var mapTypes = []string{"object", "null"}

func closed(keys node) node {
	return node{"type": mapTypes, "properties": keys, "additionalProperties": false}
}

func described(schema node, help string) node {
	schema = maps.Clone(schema)
	if help != "" {
		schema["description"] = help
	}
	return schema
}

func properties(params []framework.Param) node { return propertiesAt(params, merged) }

func propertiesAt(params []framework.Param, at place) node {
	keys := node{}
	for _, p := range params {
		schema := described(valueOf(p, at), p.Help)
		if p.Default != nil && p.Kind != framework.Object {
			schema["default"] = p.Default
		}
		keys[p.Name] = schema
	}
	return keys
}

// valueOf allows what Document.check does, short of the syntax of dates and their like.
func valueOf(p framework.Param, at place) node {
	schema := node{}
	var types []string
	switch p.Kind {
	case framework.Object:
		schema = closed(propertiesAt(p.Fields, at))
		types = []string{"object"}
		if mayBePath(p) {
			types = append(types, "string")
		}
		for _, field := range p.Fields {
			if required, _ := schema["required"].([]string); field.Required && at == listed {
				schema["required"] = append(required, field.Name)
			}
		}
	case framework.Map:
		schema["additionalProperties"] = valueOf(*p.Elem, at)
		types = []string{"object"}
	case framework.List:
		item := valueOf(*p.Elem, listed)
		schema["items"] = item
		// One word is a list of one.
		schema["if"] = node{"type": []string{"array", "null"}}
		schema["else"] = item
		types = []string{"array", "string", "number", "boolean"}
	case framework.Int:
		types = []string{"integer"}
	case framework.Float:
		types = []string{"number"}
	case framework.Bool:
		types = []string{"boolean"}
	default:
		// Text stays as typed, though an editor takes 0700 for a number, and TRUE and NULL for what they say.
		types = []string{"string", "number"}
		if at == listed {
			types = append(types, "boolean", "null")
		}
	}
	var choices []any
	for _, choice := range p.Choices {
		choices = append(choices, choice)
	}
	if at == merged {
		types = append(types, "null")
	}
	if choices != nil && at == merged {
		choices = append(choices, nil)
	}
	schema["type"] = types
	if choices != nil {
		schema["enum"] = choices
	}
	bounds := map[string]*float64{
		"minimum":          p.Min,
		"maximum":          p.Max,
		"exclusiveMinimum": p.Above,
		"exclusiveMaximum": p.Below,
	}
	for keyword, bound := range bounds {
		if bound != nil {
			schema[keyword] = *bound
		}
	}
	return schema
}
