package part

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

// Params declares a struct's tagged fields as parameters, with its values as their defaults.
// It panics on a field or tag that it cannot describe, which is a fault in the program.
func Params(defaults any) []framework.Param {
	return fields(reflect.ValueOf(defaults))
}

// fields lets a field hide any of its name that is embedded deeper, as it does in JSON.
func fields(value reflect.Value) (params []framework.Param) {
	all := fieldsAt(value, 0)
	for _, f := range all {
		hides := func(other field) bool { return other.Name == f.Name && other.depth < f.depth }
		if !slices.ContainsFunc(all, hides) {
			params = append(params, f.Param)
		}
	}
	return params
}

type field struct {
	framework.Param
	depth int
}

func fieldsAt(value reflect.Value, depth int) (all []field) {
	for i := range value.NumField() {
		declared := value.Type().Field(i)
		name, _, _ := strings.Cut(declared.Tag.Get("json"), ",")
		switch {
		case declared.Anonymous && name == "":
			all = append(all, fieldsAt(value.Field(i), depth+1)...)
		case !declared.IsExported() || name == "-":
		case name == "":
			panic(fmt.Sprintf("%s.%s needs a json tag to name the parameter", value.Type(), declared.Name))
		default:
			p := describe(value.Field(i), declared.Tag)
			p.Name = name
			p.Help = declared.Tag.Get("help")
			p.Required = declared.Tag.Get("required") == "true"
			if !p.Required {
				p.Default = defaultOf(value.Field(i))
			}
			all = append(all, field{p, depth})
		}
	}
	return all
}

// Defaulter is optional: a struct that is reached through a nil pointer, a list or a map uses it to set
// the defaults of its own fields.
type Defaulter interface {
	SetDefaults()
}

type textual interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

func describe(value reflect.Value, tag reflect.StructTag) framework.Param {
	t := value.Type()
	if _, ok := reflect.New(t).Interface().(textual); ok {
		return framework.Param{Kind: framework.String, Normalise: normaliser(t)}
	}
	if t == reflect.TypeFor[framework.Named[string]]() {
		return framework.Param{Kind: framework.Map, Elem: &framework.Param{Kind: framework.String}}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(blank(t.Elem()), tag)
	case reflect.Struct:
		return framework.Param{Kind: framework.Object, Fields: fields(value)}
	case reflect.Slice:
		return framework.Param{Kind: framework.List, Elem: new(describe(blank(t.Elem()), tag))}
	case reflect.Map:
		return framework.Param{Kind: framework.Map, Elem: new(describe(blank(t.Elem()), tag))}
	case reflect.Bool:
		return framework.Param{Kind: framework.Bool}
	case reflect.Int, reflect.Int64:
		return number(framework.Int, tag)
	case reflect.Float64:
		return number(framework.Float, tag)
	case reflect.String:
		if tag.Get("kind") == "path" {
			return number(framework.Path, tag)
		}
		return framework.Param{
			Kind:    framework.String,
			Choices: strings.FieldsFunc(tag.Get("choices"), func(r rune) bool { return r == ',' }),
		}
	default:
		panic(fmt.Sprintf("a parameter cannot be a %s", t))
	}
}

func blank(t reflect.Type) reflect.Value {
	pointer := reflect.New(t)
	if d, ok := pointer.Interface().(Defaulter); ok {
		d.SetDefaults()
	}
	return pointer.Elem()
}

func number(kind framework.Kind, tag reflect.StructTag) framework.Param {
	bound := func(key string) *float64 {
		text, ok := tag.Lookup(key)
		if !ok {
			return nil
		}
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			panic(fmt.Sprintf("tag %s: %v", tag, err))
		}
		return &value
	}
	return framework.Param{
		Kind:  kind,
		Min:   bound("min"),
		Max:   bound("max"),
		Above: bound("above"),
		Below: bound("below"),
	}
}

func normaliser(t reflect.Type) func(string) (string, error) {
	return func(text string) (string, error) {
		value := reflect.New(t).Interface().(textual)
		if err := value.UnmarshalText([]byte(text)); err != nil {
			return "", err
		}
		usual, err := value.MarshalText()
		return string(usual), err
	}
}

func defaultOf(value reflect.Value) any {
	var plain any
	text, err := json.Marshal(value.Interface())
	if err == nil {
		err = json.Unmarshal(text, &plain)
	}
	if err != nil {
		panic(fmt.Sprintf("default of type %s: %v", value.Type(), err))
	}
	if plain == "" {
		return nil
	}
	return plain
}
