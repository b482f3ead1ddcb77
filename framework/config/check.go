package config

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/suggest"
)

// headingsKey names the one map where empty text means something: it ignores a column. Elsewhere it is a slip.
const headingsKey = "columns"

// check turns a written value into its declared type, ready for encoding/json. After a problem it returns nil.
func (d *Document) check(k key, value any, p framework.Param) any {
	switch p.Kind {
	case framework.Object:
		if _, isText := scalarText(value); isText && mayBePath(p) {
			value = map[string]any{p.Fields[0].Name: value}
		}
		if values, ok := d.asMap(k, value); ok {
			return d.object(k, values, p.Fields)
		}
	case framework.Map:
		if values, ok := d.asMap(k, value); ok {
			checked := framework.Named[any]{}
			for _, name := range d.names(k, values) {
				value := values[name]
				if value != "" || p.Name != headingsKey {
					value = d.check(k.child(name), value, *p.Elem)
				}
				checked.Add(name, value)
			}
			return checked
		}
	case framework.List:
		return d.list(k, value, *p.Elem)
	default:
		checked, err := d.scalar(k, value, p)
		if err == nil {
			return checked
		}
		d.problem(k, "%v", err)
	}
	return nil
}

// mayBePath reports whether an object may be written as its first field alone, which is a path that it requires.
func mayBePath(p framework.Param) bool {
	return len(p.Fields) > 0 && p.Fields[0].Kind == framework.Path && p.Fields[0].Required
}

// asMap takes a missing value as an empty map.
func (d *Document) asMap(k key, value any) (map[string]any, bool) {
	values, ok := value.(map[string]any)
	if !ok && value != nil {
		d.problem(k, "expected `key: value` settings, found %s", found(value))
	}
	return values, ok || value == nil
}

// object checks the declared fields, fills in their defaults, and refuses other keys unless they are listed.
func (d *Document) object(
	k key, values map[string]any, fields []framework.Param, others ...string,
) framework.Named[any] {
	checked := framework.Named[any]{}
	known := slices.Concat(paramNames(fields), others)
	for _, name := range d.names(k, values) {
		if !slices.Contains(known, name) {
			d.problem(k.child(name), "unknown key; %s", d.cure(k, name, known))
		}
	}
	for _, field := range fields {
		value := field.Default
		if written, ok := values[field.Name]; ok {
			value = d.check(k.child(field.Name), written, field)
		} else if field.Required {
			d.problem(k, "%s is required: %s", field.Name, field.Help)
		}
		if value != nil {
			checked.Add(field.Name, value)
		}
	}
	return checked
}

func paramNames(params []framework.Param) []string {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	return names
}

// cure suggests what an unknown key should be. It also recognises a key that belongs to another section.
func (d *Document) cure(k key, name string, known []string) string {
	home, hasHome := d.homes[name]
	isElsewhere := hasHome && (len(k) == 0 || !strings.Contains(home, k[0]))
	if isElsewhere && suggest.Nearest(name, known) == "" {
		return "did you mean to put it under " + home + "?"
	}
	return suggest.Cure(name, known)
}

func (d *Document) list(k key, value any, elem framework.Param) any {
	items, isList := value.([]any)
	if !isList {
		// One word can only mean a list of one.
		if text, ok := scalarText(value); ok && !strings.ContainsAny(text, ", ;") {
			return []any{d.check(k, value, elem)}
		}
		d.problem(k, "expected a list such as [a, b], found %s", found(value))
		return nil
	}
	checked := make([]any, len(items))
	for i, item := range items {
		checked[i] = d.check(k.child(strconv.Itoa(i)), item, elem)
	}
	return checked
}

func (d *Document) scalar(k key, value any, p framework.Param) (any, error) {
	text, isScalar := scalarText(value)
	_, isBare := value.(bare)
	switch {
	case p.Kind == framework.Int || p.Kind == framework.Float:
		return number(value, p)
	case p.Kind == framework.Bool:
		if word := strings.ToLower(text); isBare && (word == "true" || word == "false") {
			return word == "true", nil
		}
		return nil, fmt.Errorf("expected true or false, found %s", found(value))
	case !isScalar || text == "":
		return nil, fmt.Errorf("expected text, found %s", found(value))
	case p.Kind == framework.Path && isBounded(p) && numeric.MatchString(text):
		p.Kind = framework.Float
		return number(bare(text), p)
	case p.Kind == framework.Path:
		return filepath.Abs(joinPath(d.originOf(k).dir, text))
	case p.Normalise != nil:
		return p.Normalise(d.inMarketZone(k, text))
	case len(p.Choices) > 0:
		return choose(text, p.Choices)
	}
	return text, nil
}

// numeric matches text that is meant as a number, even if it is not written as one must be.
var numeric = regexp.MustCompile(`^[-+]?[.,]?\d[\d.,_]*([eE][-+]?\d+)? ?%?$`)

func isBounded(p framework.Param) bool { return cmp.Or(p.Min, p.Max, p.Above, p.Below) != nil }

func choose(text string, choices []string) (string, error) {
	for _, choice := range choices {
		if strings.EqualFold(text, choice) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("there is no %q; %s", text, suggest.Cure(text, choices))
}

var decimal = regexp.MustCompile(`^[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func number(value any, p framework.Param) (any, error) {
	text, _ := value.(bare)
	digits := strings.ReplaceAll(string(text), "_", "")
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil || !decimal.MatchString(string(text)) {
		return nil, fmt.Errorf("expected a number, found %s; write digits and a decimal point only, with no quotes, "+
			"commas or units (1%% is 0.01)", found(value))
	}
	bounds := []struct {
		limit  *float64
		words  string
		passes func(limit float64) bool
	}{
		{p.Min, "at least", func(limit float64) bool { return x >= limit }},
		{p.Above, "above", func(limit float64) bool { return x > limit }},
		{p.Max, "at most", func(limit float64) bool { return x <= limit }},
		{p.Below, "below", func(limit float64) bool { return x < limit }},
	}
	for _, bound := range bounds {
		if bound.limit != nil && !bound.passes(*bound.limit) {
			limit := strconv.FormatFloat(*bound.limit, 'f', -1, 64)
			return nil, fmt.Errorf("must be %s %s, found %s", bound.words, limit, text)
		}
	}
	if p.Kind == framework.Float {
		return x, nil
	}
	if exact, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return exact, nil
	}
	if math.Abs(x) > 1<<53 {
		return nil, fmt.Errorf("%s is too large", text)
	}
	if x != math.Trunc(x) {
		return nil, fmt.Errorf("expected a whole number, found %s", text)
	}
	return int64(x), nil
}

func found(value any) string {
	switch value := value.(type) {
	case bare:
		return fmt.Sprintf("%.60q", string(value))
	case string:
		return fmt.Sprintf("the quoted text %.60q", value)
	case []any:
		return "a list"
	default:
		return "a map"
	}
}
