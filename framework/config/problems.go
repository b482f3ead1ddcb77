package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
)

// key is a value's place in the config, such as models, cnn1, epochs.
type key []string

func (k key) String() string { return strings.Join(k, ".") }

func (k key) child(name string) key { return append(slices.Clip(k), name) }

// separator joins a key's names for koanf. It is not a dot, since a name may hold dots.
const separator = "\x00"

func (k key) id() string { return strings.Join(k, separator) }

// origin is where a value was written.
type origin struct {
	// source is a file, or "--set KEY=VALUE", which has no line. It is empty for a config in braces.
	source string
	line   int
	// dir is what a relative path is relative to.
	dir string
	// rank orders keys by their first appearance.
	rank int
}

func (o origin) String() string {
	if o.line == 0 || o.source == "" {
		return o.source
	}
	return fmt.Sprintf("%s:%d", o.source, o.line)
}

type problem struct {
	origin origin
	text   string
}

// problems collects all that is wrong, so that one run reports it.
type problems []problem

func (p *problems) add(at origin, k key, format string, args ...any) {
	parts := []string{at.String(), k.String(), fmt.Sprintf(format, args...)}
	parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" })
	found := problem{at, strings.Join(parts, ": ")}
	if len(*p) <= maxProblems && !slices.Contains(*p, found) {
		*p = append(*p, found)
	}
}

const maxProblems = 100

func (p problems) err() error {
	switch len(p) {
	case 0:
		return nil
	case 1:
		return framework.Inputf("%s", p[0].text)
	}
	count := fmt.Sprint(len(p))
	if len(p) > maxProblems {
		count = fmt.Sprint("over ", maxProblems)
	}
	slices.SortStableFunc(p, func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.origin.source, b.origin.source), cmp.Compare(a.origin.line, b.origin.line))
	})
	var list strings.Builder
	for _, found := range p {
		list.WriteString("\n  " + found.text)
	}
	return framework.Inputf("the config has %s problems:%s", count, list.String())
}
